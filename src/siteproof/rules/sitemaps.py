"""Whether the URLs that sitemaps list deserve to be there."""

from siteproof.model.findings import Category, Finding, NotChecked, Severity
from siteproof.model.page import Page
from siteproof.rules.base import Findings, cross_page_rule, page_rule
from siteproof.rules.evidence import noindex_mechanism, redirect_line, status_line
from siteproof.rules.site import Site
from siteproof.rules.subjects import HEAD_CUT_SHORT, NO_ANSWER, NOT_READ, is_file, sitemap_url

_SITEMAPS = "https://developers.google.com/search/docs/crawling-indexing/sitemaps/build-sitemap"
_HEALTHY = (200, 206)  # A status check may ask for one byte, and get 206.


def _healthy_sitemap_url(page: Page) -> bool | NotChecked:
    if (subject := sitemap_url(page)) is not True:
        return subject
    return page.status in _HEALTHY


@page_rule(
    "sitemap-url-noindex",
    Severity.CRITICAL,
    Category.SITEMAPS,
    applies=_healthy_sitemap_url,
    all_sitemaps=True,
    source=_SITEMAPS,
)
def sitemap_url_noindex(page: Page) -> Findings:
    """A sitemap lists a URL that is noindex.

    The sitemap asks search engines to index the URL and the URL refuses, so one of the two is a mistake.

    Fix: remove the noindex if the page should be found, and otherwise take the URL out of the sitemap.
    """
    if tag := page.noindex:
        mechanism = noindex_mechanism(tag)
        yield Finding(
            f"A sitemap lists this URL, but {mechanism} says not to index it.",
            at=tag,
            cause=f"Sitemap URLs are kept out of search results by {mechanism}",
        )
    elif page.is_html:
        if not page.html.head_complete:
            yield HEAD_CUT_SHORT
    elif not is_file(page):
        yield NOT_READ


@cross_page_rule(
    "sitemap-url-not-ok", Severity.HIGH, Category.SITEMAPS, applies=sitemap_url, all_sitemaps=True, source=_SITEMAPS
)
def sitemap_url_not_ok(page: Page, site: Site) -> Findings:
    """A sitemap lists a URL that does not answer 200.

    A sitemap should name the final address of each page. Redirects and errors in it spend a crawler's visits on
    URLs that cannot be indexed.

    Fix: replace a redirecting URL with its destination, and restore or remove one that fails.
    """
    if page.status in _HEALTHY:
        return
    route = site.route(page.url)
    if route.hops:
        yield Finding(
            f"A sitemap lists this URL, but it redirects to {site.short(route.final_url)}.",
            at=redirect_line(route, site),
            target=route.final_url,
            cause="Sitemap URLs redirect",
        )
    elif page.status is None or page.status >= 600:  # Not HTTP: some hosts say 999 to turn crawlers away.
        yield NO_ANSWER
    else:
        yield Finding(
            f"A sitemap lists this URL, but it answers {page.status}.",
            at=status_line(page.status),
            cause=f"Sitemap URLs answer {page.status}",
        )
