import pytest

from siteproof.extract.page import extract_page
from siteproof.model.markup.anchors import Link

SITE = "https://example.com"


def extract(markup, path="/a/b/page", **options):
    return extract_page(SITE + path, [], markup.encode(), **options)


def html_of(markup, **options):
    return extract(markup, **options).facts.html


def values(located):
    return [one.value for one in located]


def test_metadata_comes_with_its_line_and_markup():
    html = html_of(
        '<html lang=" de ">\n<title> A &amp;\n B </title>\n<META NAME="Description" content=" C  D">\n'
        "<h1>E <b>F</b></h1>"
    )
    assert [(one.value, one.line) for one in (html.lang, *html.titles, *html.descriptions, *html.h1s)] == [
        ("de", 1),
        ("A & B", 2),
        ("C D", 4),
        ("E F", 5),
    ]
    assert html.descriptions[0].snippet == '<meta name="Description" content="C D">'


def test_an_empty_body_is_a_page_with_nothing_on_it():
    page = extract("")
    assert (page.links, page.text, page.facts.html.word_count, page.facts.html.titles) == ({}, "", 0, [])


def test_an_svg_title_is_not_the_title():
    assert values(html_of("<title>Shop</title><svg><title>Cart</title></svg>").titles) == ["Shop"]


def test_a_heading_may_be_an_image_but_not_a_script():
    assert values(html_of('<h1><img alt="Logo"></h1><h1><script>a()</script></h1>').h1s) == ["Logo", ""]


def test_inert_templates_are_not_part_of_the_page():
    page = extract(
        '<template><h1>No</h1><a href="/no">no</a><img src="no.png"></template>'
        '<div><template shadowrootmode="open"><h1>Yes</h1><a href="/yes">yes</a></template></div>'
    )
    assert (values(page.facts.html.h1s), list(page.links), page.facts.html.assets) == (["Yes"], [f"{SITE}/yes"], [])


def test_canonicals():
    facts = extract(
        '<noscript><img src="pixel.gif"></noscript><link rel="Canonical" href="./"><link rel=canonical href="">'
        '<link rel=canonical href="file:///a.html"><body><link rel=canonical href="/late">',
        "/guide/",
    ).facts
    assert values(facts.canonicals) == [f"{SITE}/guide/", "file:///a.html"]
    assert values(facts.html.stray_canonicals) == [f"{SITE}/late"]


def test_alternates_leave_out_feeds():
    facts = extract(
        '<link rel=alternate hreflang=de href="/de"><link rel=alternate href="/print">'
        '<link rel=alternate hreflang=en type="application/rss+xml" href="/feed">'
    ).facts
    assert [(one.language, one.url) for one in facts.alternates] == [("de", f"{SITE}/de")]


@pytest.mark.parametrize(
    ("name", "content", "noindex"),
    [
        ("ROBOTS", "NoIndex,follow", True),
        ("googlebot", "none", True),
        ("robots", "max-image-preview:none", False),
        ("robots", "max-image-preview: none", False),
        ("otherbot", "noindex", False),
        ("keywords", "noindex", False),
    ],
)
def test_robots_tags(name, content, noindex):
    assert bool(extract(f'<meta name="{name}" content="{content}">').facts.noindex) is noindex


@pytest.mark.parametrize(
    ("content", "path"),
    [
        ("0;url=/new", "/new"),
        (" 2.5 , URL = '/new' ignored", "/new"),
        ("0; /new", "/new"),
        ("0;url=/it's", "/it's"),
        ("5", None),
        ("5;", None),
        ("30; ", None),
        ("0;url=", None),
        ("0;url=page", None),
        ("900;url=/signed-out", None),
        ("soon;url=/new", None),
    ],
)
def test_meta_refresh(content, path):
    refresh = html_of(f'<meta http-equiv="Refresh" content="{content}">').refresh
    assert (refresh and refresh.value) == (path and SITE + path)


def test_json_ld_is_kept_as_written():
    html = html_of('<script type="Application/LD+JSON; charset=utf-8">{"a": "&amp;<b>"}</script><script>b()</script>')
    assert values(html.json_ld) == ['{"a": "&amp;<b>"}']


def test_only_images_that_lack_alt_and_are_not_decoration_are_listed():
    html = html_of(
        '<img src=a.png><img src=b.png alt=""><img src=c.png alt><img src=d.png role=presentation>'
        '<img src=e.gif width=1 height=1><img src="data:," data-src=f.png><img>'
    )
    assert values(html.images_without_alt) == [f"{SITE}/a/b/a.png", f"{SITE}/a/b/f.png", ""]


def test_links_are_web_urls_and_the_first_of_each_is_kept():
    page = extract(
        '<a href="/x#one" rel=nofollow> One\n<style>b{}</style>two </a>\n<a href="../../x#two">again</a>'
        "<a name=here></a>"
        '<map><area href="//example.org"></map><a href="mailto:me@example.com"></a><a href="javascript:go()"></a>'
        '<a href="http://["></a><a href="/cdn-cgi/l/email-protection#a1"></a><link rel=next href=/next>'
        '<noscript><a href="/plain">Plain</a><a href="/x">hidden</a></noscript>'
    )
    assert page.links == {
        f"{SITE}/x": Link("/x#one", "One\ntwo", 1, column=0, rel="nofollow"),
        "https://example.org/": Link("//example.org", "", 3, column=53, rel=""),
        f"{SITE}/plain": Link("/plain", "Plain", 3, column=246, rel=""),  # It has the position of the <noscript>.
    }


@pytest.mark.parametrize(
    ("head", "path"),
    [
        ('<base href="/docs/">', "/docs/intro"),
        ('<base target=_top><base href="/docs/"><base href="/other/">', "/docs/intro"),
        ('<base href="http://[">', "/a/b/intro"),
        ('<base href="javascript:a()">', "/a/b/intro"),
    ],
)
def test_base(head, path):
    assert list(extract(f'{head}<a href="intro">').links) == [SITE + path]


def test_no_password_is_kept():
    url = "https://me:hunter2@example.com/a"
    page = extract(
        f'<link rel=canonical href="{url}"><a href="{url}">a</a><img src="{url}"><style>b{{background:url({url}.png)}}'
        f'</style><script type="application/ld+json">{{"url":"{url}"}}</script>'
    )
    assert len(page.facts.html.assets) == 2
    assert "hunter2" not in repr(page)


def test_words_come_from_the_whole_body_and_text_from_its_main_part():
    page = extract(
        '<title>No</title><nav>one <a href="/nav">two</a></nav><main><p>three</p><p>four\n five</p><script>no</script>'
        '<a href="/nav#a">six</a><a href="/b"></a><a href="/b#c"></a><a href="//example.org"></a></main><img>seven',
        max_text=10,
    )
    html = page.facts.html
    assert (page.text, html.word_count, html.main_internal_links, html.main_has_media) == ("three four", 7, 3, False)


def test_without_a_main_element_the_layout_is_left_out():
    page = extract(
        '<header><a href="/">Site</a></header><article><header>Title</header>Text<img></article><footer>End</footer>'
    )
    html = page.facts.html
    assert (page.text, html.word_count, html.main_internal_links, html.main_has_media) == ("Title Text", 4, 0, True)


def test_the_content_hash_ignores_layout_and_spacing():
    first = html_of("<nav>A</nav><main> same text </main>").content_hash
    assert html_of("<nav>B</nav><main><p>same</p>\n<p>text</p></main>").content_hash == first
    assert html_of("<nav>A</nav><main>other text</main>").content_hash != first


@pytest.mark.parametrize(
    ("markup", "is_shell"),
    [
        ('<div id="root"></div><script src=app.js></script>', True),
        ('<div id="app">Loading…</div><script src=app.js></script>', True),
        ("<p>Shop</p><noscript>Turn on JavaScript</noscript><script src=app.js></script>", True),
        ('<div id="root"><main>A short page, rendered by the server</main></div><script src=app.js></script>', False),
        ('<div id="root"></div><script type="application/ld+json">{}</script>', False),
        ("<p>Short page</p><script src=stats.js></script>", False),
    ],
)
def test_shells(markup, is_shell):
    assert html_of(markup).is_shell is is_shell


def test_a_cut_page_says_whether_its_head_was_whole():
    assert not html_of("<head><title>A</title><meta na", truncated=True).head_complete
    assert html_of("<head><title>A</title></head><p>Te", truncated=True).head_complete


@pytest.mark.parametrize(
    ("title", "codec", "meta", "charset"),
    [
        ("Bücher", "utf-8", "", None),
        ("Bücher", "utf-8", "", "no-such-charset"),
        ("Bücher", "utf-8-sig", "", "iso-8859-1"),
        ("Bücher", "utf-16", "", None),
        ("Bücher €", "cp1252", "utf-8", "iso-8859-1"),
        ("Книги", "koi8-r", "koi8-r", None),
        ("日本語の本", "shift_jis", "", '"Shift_JIS"'),
    ],
)
def test_encodings(title, codec, meta, charset):
    headers = [("content-type", f"text/html; charset={charset}")] if charset else []
    body = f'<meta charset="{meta}"><title>{title}</title>'.encode(codec)
    assert values(extract_page(f"{SITE}/", headers, body).facts.html.titles) == [title]
