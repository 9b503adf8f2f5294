"""Which pages a rule judges. The runner calls each predicate once a page, however many rules use it."""

from collections.abc import Callable
from functools import cache

from siteproof.model.facts.outcomes import State
from siteproof.model.facts.page import Page
from siteproof.model.results.findings import NotChecked
from siteproof.model.results.structure import UTILITY_TYPES, PageType

NO_RESPONSE = NotChecked("the page gave no answer")
NOT_REQUESTED = NotChecked("the page was not requested")
NOT_READ = NotChecked("the page's markup was not read")
NEEDS_SCRIPTS = NotChecked("the page is empty until its scripts run")
TOO_MANY_ELEMENTS = NotChecked("the page has more such elements than are looked at")
PAGE_CUT_SHORT = NotChecked("the page was read only in part")
HEAD_CUT_SHORT = NotChecked("the page's head was read only in part")


def requested_page(page: Page) -> bool:
    """Whether the URL was requested as a page, whatever came of it."""
    return page.visit is not None and page.visit.is_page and page.state not in (State.BLOCKED, State.UNVISITED)


def answered_page(page: Page) -> bool | NotChecked:
    """Whether the page was requested and gave a response. One that failed or turned us away is not checked."""
    return requested_page(page) and (page.state is State.FETCHED or NO_RESPONSE)


def html_page(page: Page) -> bool | NotChecked:
    """Whether the page is HTML with status 200."""
    if page.is_html:
        return True
    if (answered := answered_page(page)) is not True:
        return answered
    return page.status == 200 and NOT_READ


def content_page(page: Page) -> bool | NotChecked:
    """Whether the page is HTML with status 200, and no meta refresh. One that needs scripts is not checked."""
    if not page.is_html:
        return html_page(page)
    if page.html.refresh:
        return False
    return NEEDS_SCRIPTS if page.html.is_shell else True


def not_noindex(page: Page) -> bool | NotChecked:
    """Whether the page is a content page that is not noindex, nor of a type that should be."""
    return not (page.noindex or is_utility(page)) and content_page(page)


def searchable(page: Page) -> bool | NotChecked:
    """Whether the page is a content page that can appear in search results under its own URL, and may be meant to."""
    return page.meant_for_search is not False and (page.indexable or not page.is_html) and content_page(page)


@cache
def for_search(applies: Callable[[Page], bool | NotChecked]) -> Callable[[Page], bool | NotChecked]:
    """Narrow a predicate to the pages that may be meant for search. A rule about search has nothing to tell others."""
    return lambda page: page.meant_for_search is not False and applies(page)


def is_utility(page: Page) -> bool:
    """Whether the page is a facet, a search, an account page or a tool, and the site has not made it a landing page."""
    return page.meant_for_search is False and page.page_type in UTILITY_TYPES


def is_main_content(page: Page) -> bool:
    """Whether the page is an article, a product or a home page that is meant for search."""
    return page.meant_for_search is True and page.page_type in (PageType.ARTICLE, PageType.PRODUCT, PageType.HOME)


def sitemap_url(page: Page) -> bool | NotChecked:
    """Whether a sitemap lists the URL. It is not checked while its status is unknown."""
    if not page.in_sitemap:
        return False
    if page.state in (State.BLOCKED, State.UNVISITED):
        return NOT_REQUESTED
    return page.state is State.FETCHED or NO_RESPONSE


def is_file(page: Page) -> bool:
    """Whether the URL is known to hold no markup, so that its headers say all there is to know."""
    content_type = page.visit.content_type if page.visit else None
    return not page.is_html and bool(content_type) and "html" not in (content_type or "")
