"""Lists that search engines may index and should not: listings with no items, and the site's own search results."""

from siteproof.model.facts.page import Page
from siteproof.model.facts.parts import is_whole
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.results.structure import PageType
from siteproof.rules.causes import Explains, Remedy
from siteproof.rules.helpers.listings import is_empty_listing, may_be_listing
from siteproof.rules.helpers.sources import URL_STRUCTURE
from siteproof.rules.helpers.subjects import HEAD_CUT_SHORT, PAGE_CUT_SHORT, content_page
from siteproof.rules.rule import Findings, cross_page_rule
from siteproof.rules.site import Site

_SHOP_URLS = (
    "https://developers.google.com/search/docs/specialty/ecommerce/designing-a-url-structure-for-ecommerce-sites"
)
_NOINDEX = Remedy(markup='<meta name="robots" content="noindex, follow">')


def _indexable_listing(page: Page) -> bool | NotChecked:
    return page.indexable and may_be_listing(page) and content_page(page)


def _search_page(page: Page) -> bool | NotChecked:
    return page.page_type is PageType.SEARCH and page.is_html and not page.html.refresh


@cross_page_rule(
    "listing-empty",
    Severity.MEDIUM,
    Category.INDEXING,
    applies=_indexable_listing,
    source=_SHOP_URLS,
    facts_version=2,
    traits=Traits(compares_siblings=True),
    explains=[
        Explains(
            "thin-content", "content-duplicate", "content-near-duplicate", "dead-end-page", "page-missing-from-sitemap"
        )
    ],
    remedy=_NOINDEX,
)
def listing_empty(page: Page, site: Site) -> Findings:
    """A listing has no items, and can be indexed.

    A visitor who comes from a search finds nothing, and search engines take the page for a soft 404. It is empty if
    other pages of its template or folder list items, and it links to nothing that they do not all link to.

    Fix: have the template add noindex only while the list is empty, and leave such pages out of the sitemap. If the
    list will stay empty, remove the page and the links to it.
    """
    if not is_whole(page.html):
        yield PAGE_CUT_SHORT
    elif is_empty_listing(page, site):
        yield Finding(
            "The page lists no items, where others like it do, and has no noindex.",
            at=Seen("no items in the main content"),
            cause="{where} lists no items, and can be indexed",
        )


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
