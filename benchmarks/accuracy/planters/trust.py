"""What AI crawlers may read, and the signs of who stands behind a site."""

from benchmarks.accuracy import markup
from benchmarks.accuracy.edits import body, everywhere, file, fresh, head, header, meta, robots, social, swap, swap_all
from benchmarks.accuracy.planters.items import ARTICLE, as_type, script, without
from benchmarks.accuracy.plot import Edit, Planter, Plot, edit
from benchmarks.accuracy.site import entry

NO_AUTHOR_LINK = swap_all(markup.tag("link", "rel", "author"))  # Sphinx writes one on every page.
POST = fresh("/blog/notes-on-$slug/") + social("og:type", "article") + NO_AUTHOR_LINK
DATED = head('<meta property="article:published_time" content="2024-03-14T09:30:00Z">')
SIGNED = meta("author", "The editor")
LLMS = "# The manual\n\n> How to install and use it.\n\n## Pages\n\n- [About us]($origin/about/): who writes it\n"


@edit
def move_page(plot: Plot, path: str, new_path: str | None, name: str = "") -> None:
    """Removes a page with every link to it, the theme's own included, and perhaps publishes it elsewhere."""
    del plot.site.resources[path]
    plot.site.listed.remove(entry(path))
    word = "(?:contact|support|mailto:|tel:)" if path == "/contact/" else path.strip("/")
    links = rf"(?i)<a\b(?:[^>]*{word}[^>]*>.*?|[^>]*>\s*[^<]{{0,12}}{word}[^<]{{0,12}}\s*)</a>"
    everywhere(swap_all(links)).apply(plot)
    if new_path:
        fresh(new_path, linked=False).apply(plot)
        for page in plot.site.pages():
            page.text = markup.in_footer(page.text, f'<a href="{new_path}">{name}</a>')


def shell(content: str) -> Edit:
    return fresh() + swap(r"<body\b.*</body>", f'<body>{content}<script src="/planted/app.js"></script></body>')


def expected_page(rule: str, path: str, *other_names: tuple[str, str]) -> Planter:
    return Planter(rule, [move_page(path, None)], [move_page(path, *one) for one in other_names], whole_site=True)


PLANTERS = [
    Planter(
        "ai-search-blocked",
        [
            robots("User-agent: OAI-SearchBot\nDisallow: /"),
            robots("user-agent: GPTBot\nuser-agent: perplexitybot\ndisallow: /"),
            robots("User-agent: Claude-SearchBot\nDisallow: /*"),
        ],
        near=[
            robots("User-agent: GPTBot\nUser-agent: CCBot\nUser-agent: Google-Extended\nDisallow: /"),
            robots("User-agent: OAI-SearchBot\nDisallow: /drafts/"),
        ],
        whole_site=True,
    ),
    Planter(
        "content-needs-javascript",
        [
            shell('<div id="root"></div>'),
            shell('<noscript>You need to enable JavaScript to run this app.</noscript><div id="app"></div>'),
            shell("<app-root>Loading...</app-root>"),
        ],
        near=[body('<div id="root"></div><noscript>Enable JavaScript to see the comments.</noscript>')],
    ),
    Planter(
        "snippet-restricted",
        [meta("robots", "nosnippet"), meta("googlebot", "max-snippet:0"), header("X-Robots-Tag", "NoSnippet")],
        near=[meta("robots", "max-snippet:-1"), header("X-Robots-Tag", "otherbot: nosnippet")],
    ),
    Planter(
        "llms-txt-invalid",
        [file("/llms.txt", "User-agent: *\nAllow: /\n"), file("/llms.txt", LLMS.removeprefix("# The manual\n\n"))],
        near=[file("/llms.txt", LLMS), file("/llms.txt", "\ufeff# The manual\r\n")],
        whole_site=True,
    ),
    Planter(
        "article-author-missing",
        [POST + DATED, POST + script(without(as_type(ARTICLE, "BlogPosting"), "author"))],
        near=[
            POST + DATED + SIGNED,
            POST + script(ARTICLE),
            POST + DATED + body('<p>By <a rel="author" href="/about/">the editor</a></p>'),
        ],
        also=["jsonld-required", "schema-missing"],
        near_also=["schema-missing"],
    ),
    Planter(
        "article-date-missing",
        [POST + SIGNED, POST + script(without(as_type(ARTICLE, "NewsArticle"), "datePublished"))],
        near=[POST + SIGNED + DATED, POST + SIGNED + body('<p><time datetime="2024-03-14">14 March 2024</time></p>')],
        also=["jsonld-required", "schema-missing"],
        near_also=["schema-missing"],
    ),
    expected_page("about-page-missing", "/about/", ("/company/who-we-are/", "Who we are"), ("/ueber-uns/", "Über uns")),
    expected_page(
        "contact-page-missing", "/contact/", ("/kontakt/", "Kontakt"), ("/pages/contact-us.html", "Get in touch")
    ),
    expected_page(
        "privacy-page-missing", "/privacy/", ("/legal/privacy-policy/", "Your data"), ("/datenschutz/", "Datenschutz")
    ),
]
