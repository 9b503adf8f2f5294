import random

from siteproof.crawl.parsing.markup import PageBytes, PageParser
from siteproof.extract.dom import references
from siteproof.extract.page import extract_page
from siteproof.extract.readers import language_links
from siteproof.extract.readers.menus import MENUS

HREFS = ["/", "/a", "/a", "/b?x=1", "/de/", "https://example.org/c"]
ODD_HREFS = ["/a#part", "#top", "near", "mailto:x", "https://user:secret@example.org/", ""]
TEXTS = ["Home", " more ", "", "Deutsch", "<img src=/flag.png alt=FR>", "<b>Shop</b> now", "long " * 30]
REGIONS = ["<header>{}</header>", "<footer>{}</footer>", "<article><aside>{}</aside></article>", "<p>{}</p>"]


def made_menu(rng):
    hrefs = HREFS + rng.sample(ODD_HREFS, rng.randrange(2))
    anchors = (
        f'<a href="{rng.choice(hrefs)}"{rng.choice(["", "", " rel=NoFollow"])}>{rng.choice(TEXTS)}</a>'
        for _ in range(rng.randrange(6, 14))
    )
    return "".join(anchor + rng.choice(["", "\n"]) for anchor in anchors)


def made_page(rng, menus):
    parts = ("\n" * rng.randrange(3) + rng.choice(REGIONS).format(rng.choice(menus)) for _ in range(3))
    base = rng.choice(["", "", "<base href=//example.net/x/>"])
    url = rng.choice(["https://example.com/", "https://example.com/a/b", "http://example.org/a"])
    return PageBytes(url, [], f"{base}<h1>Title</h1>{''.join(parts)}".encode(), truncated=False)


def forget():
    MENUS.clear()
    language_links._plain_labels.clear()
    references._site_wide_urls.cache_clear()


def test_a_page_reads_the_same_alone_as_in_a_batch_after_other_pages():
    rng = random.Random(14)
    menus = [made_menu(rng) for _ in range(8)]
    pages = [made_page(rng, menus) for _ in range(150)]
    parser, alone = PageParser(1000, None, None), []
    for page in pages:
        forget()
        alone += parser.parse([page])
    assert not any(isinstance(parsed, str) for parsed in alone)
    assert [parsed for start in range(0, 150, 10) for parsed in parser.parse(pages[start : start + 10])] == alone
    assert any(MENUS._menus.values())


def test_a_fragment_is_read_although_an_earlier_page_resolved_the_same_href():
    extract_page("https://example.com/", [], b'<img src="/guide#intro">')
    facts = extract_page("https://example.com/", [], b'<a href="/guide#intro">Guide</a>').facts
    assert [one.names for one in facts.html.anchors.fragments] == [["intro"]]
