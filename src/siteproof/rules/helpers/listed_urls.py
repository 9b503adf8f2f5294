"""Judges a row of a URL list or of a migration map."""

from typing import NamedTuple
from urllib.parse import unquote

from siteproof.model.facts.outcomes import NO_CONTENT_STATUSES, BlockReason, Route, Verdict
from siteproof.model.facts.page import Page
from siteproof.model.known.error_titles import reports_missing_page
from siteproof.model.results.findings import Seen
from siteproof.model.results.records import ListedVerdict
from siteproof.model.text import shorten
from siteproof.model.url.parsing import is_web, origin_of, path_and_query, same_page
from siteproof.rules.helpers.evidence import describe_route, noindex_mechanism
from siteproof.rules.helpers.redirect_chains import TEMPORARY_STATUSES
from siteproof.rules.site import Site

_ARTICLE_WORDS = 500


class Judgement(NamedTuple):
    """The verdict on one row of a URL list or a migration map."""

    verdict: ListedVerdict
    fault: str = ""  # A clause that follows "The URL should lead to /a, but".
    evidence: Seen | None = None  # It is given where the redirects alone do not show the fault.


def judge_row(route: Route, expected: str | None, site: Site) -> Judgement:
    """Return the row's worst fault. Only a map's row, which has `expected`, must end at an indexable page."""
    if route.loops:
        return Judgement("broken", "it redirects in a circle")
    if route.verdict is Verdict.BROKEN:
        return Judgement("broken", f"it {describe_route(route, site)}")
    is_seen = route.verdict is Verdict.OK
    if expected is None:
        return (_soft_404(route, site) or Judgement("ok")) if is_seen else Judgement("not_checked")
    # Every expected origin is in scope, so a redirect out of scope has the wrong target.
    has_left = route.hops and route.blocked_by is BlockReason.OFF_ORIGIN
    if has_left or (is_seen and unquote(route.final_url) != unquote(expected)):
        if route.hops:
            return Judgement("wrong_target", f"it redirects to {site.short(route.final_url)}")
        return Judgement("not_redirected", f"it answers {route.status}")
    page = site.page(route.final_url) if is_seen else None
    return (
        _soft_404(route, site)
        or (_refreshing(page, site) if page else None)
        or _disallowed(route, site)
        or (_not_indexable(page, site) if page else None)
        or _temporary(route, site)
        or Judgement("ok" if is_seen else "not_checked")
    )


def _soft_404(route: Route, site: Site) -> Judgement | None:
    """Return the verdict "soft_404" if the route ends at a page that is empty, or says that it is missing."""
    if route.status in NO_CONTENT_STATUSES:
        return Judgement("soft_404", f"that page answers {route.status}, with no content")
    if (page := site.page(route.final_url)) is None or not page.is_html:
        return None
    for name, text in (("title", page.title), ("h1", page.h1)):
        if text and reports_missing_page(text.value, is_long=page.html.word_count >= _ARTICLE_WORDS):
            return Judgement("soft_404", f'the {name} of that page is "{shorten(text.value, 100)}"', Seen(text.snippet))
    return None


def _refreshing(page: Page, site: Site) -> Judgement | None:
    if page.is_html and (refresh := page.html.refresh):
        fault = f"that page redirects to {site.short(refresh.value)} with a refresh"
        return Judgement("meta_refresh", fault, Seen(refresh.snippet))
    return None


def _disallowed(route: Route, site: Site) -> Judgement | None:
    for url in route.urls:
        if line := site.robots_line(url, "Googlebot"):
            return Judgement("disallowed", f"robots.txt keeps Googlebot from {site.short(url)}", Seen(line.snippet))
    return None


def _not_indexable(page: Page, site: Site) -> Judgement | None:
    """Return a verdict if the page is noindex, or its canonical is another URL."""
    if tag := page.noindex:
        return Judgement("noindex", f"that page is noindex, by {noindex_mechanism(tag)}", Seen(tag.snippet))
    if not (canonical := page.canonical) or not is_web(named := canonical.value):
        return None
    if site.record.is_preview:  # Its pages name the addresses that they will be published at.
        named = origin_of(page.url) + path_and_query(named)
    # A map may add parameters, such as a campaign's, that the canonical rightly leaves out.
    if same_page(named, page.url) or same_page(named, page.url.partition("?")[0]):
        return None
    fault = f"that page's canonical is {site.short(canonical.value)}"
    return Judgement("canonical_elsewhere", fault, Seen(canonical.snippet))


def _temporary(route: Route, site: Site) -> Judgement | None:
    for url in route.urls[:-1]:
        if (status := site.route(url).first_status) in TEMPORARY_STATUSES:
            return Judgement("temporary_redirect", f"{site.short(url)} redirects with {status}, which is temporary")
    return None
