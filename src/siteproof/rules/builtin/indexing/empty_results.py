"""Lists that search engines may index and should not: listings with no items, and the site's own search results."""

from collections import Counter

from siteproof.model.facts.outcomes import Route
from siteproof.model.facts.page import Page
from siteproof.model.facts.parts import Part, is_whole
from siteproof.model.markup.signs import url_keys
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.structure import PageType
from siteproof.model.url.parsing import path_of, same_page
from siteproof.rules.causes import Explains, Remedy
from siteproof.rules.helpers.sources import URL_STRUCTURE
from siteproof.rules.helpers.subjects import HEAD_CUT_SHORT, PAGE_CUT_SHORT, content_page
from siteproof.rules.helpers.url_kinds import split_page_number
from siteproof.rules.rule import Findings, cross_page_rule
from siteproof.rules.site import LinkTrait, Site

_SHOP_URLS = (
    "https://developers.google.com/search/docs/specialty/ecommerce/designing-a-url-structure-for-ecommerce-sites"
)
_NOINDEX = Remedy(markup='<meta name="robots" content="noindex, follow">')
_NEVER_ITEMS = (PageType.HOME, PageType.FACET, PageType.SEARCH, PageType.ACCOUNT, PageType.TOOL)


def _indexable_listing(page: Page) -> bool | NotChecked:
    return page.page_type is PageType.LISTING and page.indexable and content_page(page)


def _search_page(page: Page) -> bool | NotChecked:
    return page.page_type is PageType.SEARCH and page.is_html and not page.html.refresh


@cross_page_rule(
    "listing-empty",
    Severity.MEDIUM,
    Category.INDEXING,
    applies=_indexable_listing,
    source=_SHOP_URLS,
    facts_version=2,
    explains=[Explains("thin-content", "content-duplicate", "content-near-duplicate", "dead-end-page")],
    remedy=_NOINDEX,
)
def listing_empty(page: Page, site: Site) -> Findings:
    """A listing has no items, and can be indexed.

    A visitor who comes from a search finds nothing, and search engines take the page for a soft 404. It is empty if
    other pages of its template list items, and it links to nothing that they do not all link to.

    Fix: have the template add noindex only while the list is empty, and leave such pages out of the sitemap. If the
    list will stay empty, remove the page and the links to it.
    """
    html, siblings = page.html, site.siblings(page)
    if html.signs.priced_cards or html.signs.prices or siblings is None:
        return
    full = tuple(url for url in siblings.examples[Part.ITEMS] if url != page.url)
    if not full or html.main_word_count >= siblings.words.high > siblings.words.low:
        return
    if not is_whole(html):
        yield PAGE_CUT_SHORT
    elif not _has_items(page, site, full):
        yield Finding(
            "The page lists no items, where others of its template do, and has no noindex.",
            at=Seen("no items in the main content"),
            cause="{where} lists no items, and can be indexed",
        )


def _has_items(page: Page, site: Site, full: tuple[str, ...]) -> bool:
    """Whether the content links to an item. This finds a list of one too, which has no like cards to be known by."""
    html = page.html
    routes = _content_links(page, site)
    if html.structured.article_elements and html.main_internal_links > len(routes):
        return True  # Only the first link to a URL is kept, and a sidebar may have named the item before.
    usual, outside_sources = site.once(_usual_links, full)
    if html.anchors.outside_sources > outside_sources:
        return True
    return any(route.urls[0] not in usual and _is_item(page, route, site) for route in routes)


def _content_links(page: Page, site: Site) -> list[Route]:
    return [route for link, route in site.links(page, LinkTrait.INTERNAL) if not link.place]


def _usual_links(site: Site, urls: tuple[str, ...]) -> tuple[set[str], int]:
    """Return what the content of all these listings links to beside its items, and the fewest links to other hosts."""
    pages = [page for url in urls if (page := site.page(url))]
    counts = Counter(
        route.urls[0] for page in pages for route in _content_links(page, site) if not _is_listed(page, route)
    )
    usual = {url for url, count in counts.items() if count + (url in urls) >= len(pages)}
    return usual, min(page.html.anchors.outside_sources for page in pages)


def _is_listed(page: Page, route: Route) -> bool:
    signs = page.html.signs
    return bool(signs.teaser_cards or signs.priced_cards) and _is_card(page, route)


def _is_card(page: Page, route: Route) -> bool:
    return url_keys(route.urls[:1]) in page.html.signs.card_keys


def _is_item(page: Page, route: Route, site: Site) -> bool:
    own_path, path = path_of(split_page_number(page.url)[0]), path_of(split_page_number(route.final_url)[0])
    is_filter = path == own_path and "?" in route.final_url and "?" not in page.url
    if is_filter or same_page(split_page_number(page.url)[0], split_page_number(route.final_url)[0]):
        return False
    if any(link.url == route.urls[0] for link in page.html.anchors.language_links):
        return False
    target = site.page(route.final_url)
    if target and target.page_type is PageType.LISTING:  # It may be a subcategory, or only a step of the breadcrumb.
        return _is_card(page, route) or (path != own_path and path.startswith(own_path.rstrip("/") + "/"))
    if target and target.page_type in _NEVER_ITEMS:
        return False
    return path == own_path or not own_path.startswith(path.rstrip("/") + "/")


@cross_page_rule(
    "search-results-indexable",
    Severity.MEDIUM,
    Category.INDEXING,
    applies=_search_page,
    source=URL_STRUCTURE,
    facts_version=2,
    explains=[Explains("title-duplicate", "meta-description-duplicate", "h1-duplicate", "content-duplicate")],
    remedy=_NOINDEX,
)
def search_results_indexable(page: Page, site: Site) -> Findings:
    """The site's own search results can be indexed.

    Every query makes a new page, which competes with the pages that it lists, and anyone who links to a query can put
    their words on your site in search results. A search page that was read without a query is low.

    Fix: add noindex to the search template only, and take its URLs out of the sitemap. Do not disallow them in
    robots.txt while any is still indexed, or search engines cannot read the noindex.
    """
    if not page.indexable or site.robots_line(page.url, "Googlebot"):
        return
    if not page.html.head_complete:
        yield HEAD_CUT_SHORT
        return
    signs = page.html.signs
    yield Finding(
        "The search page has no noindex, and robots.txt allows it.",
        at=Seen("no noindex in a meta tag or in X-Robots-Tag"),
        cause="The site's search results can be indexed",
        severity=None if "?" in page.url or signs.echoed or signs.cards else Severity.LOW,
    )
