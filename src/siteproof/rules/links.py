"""Whether what a page links to, and what it loads, is there."""

from siteproof.model.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.outcomes import Verdict
from siteproof.model.page import Page
from siteproof.rules.base import Findings, cross_page_rule, site_rule
from siteproof.rules.evidence import ending
from siteproof.rules.site import Site
from siteproof.rules.subjects import NEEDS_SCRIPTS, html_page

_STATUSES = "https://developers.google.com/search/docs/crawling-indexing/http-network-errors"
_URL_STRUCTURE = "https://developers.google.com/search/docs/crawling-indexing/url-structure"
_LINK_UNKNOWN = NotChecked("a link's target was not verified")
_RESOURCE_UNKNOWN = NotChecked("a resource was not verified")


@cross_page_rule(
    "broken-internal-link", Severity.HIGH, Category.LINKS, applies=html_page, source=_STATUSES, whole_page=True
)
def broken_internal_link(page: Page, site: Site) -> Findings:
    """A link leads to an error on this site.

    Visitors and crawlers who follow it reach a dead end. A target that answers 401, 403 or 429, or with a
    challenge, is unverified rather than broken.

    Fix: correct or remove the link, or redirect its target to the page that replaced it.
    """
    return _broken_links(page, site, internal=True)


@cross_page_rule(
    "broken-external-link", Severity.MEDIUM, Category.LINKS, applies=html_page, source=_STATUSES, whole_page=True
)
def broken_external_link(page: Page, site: Site) -> Findings:
    """A link leads to an error on another site.

    Visitors who follow it reach a dead end. A host that turns crawlers away, or does not answer, is unverified
    rather than broken.

    Fix: link to the page's new address or to an archived copy, or remove the link.
    """
    return _broken_links(page, site, internal=False)


@cross_page_rule("broken-resource", Severity.HIGH, Category.LINKS, applies=html_page, source=_STATUSES, whole_page=True)
def broken_resource(page: Page, site: Site) -> Findings:
    """An image, script, stylesheet or other resource of the page is missing.

    The page looks or works wrong without it, for visitors and for search engines that render it.

    Fix: restore the file, correct its URL, or remove the reference.
    """
    has_unknown = False
    for asset in page.html.assets:
        route = site.route(asset.url)
        verdict = route.verdict
        if verdict is Verdict.BROKEN:
            fault = f"The {asset.kind} {site.short(asset.url)} {ending(route, site)}"
            yield Finding(f"{fault}.", at=asset, target=asset.url, cause=fault)
        elif verdict is not Verdict.OK:
            has_unknown = True
    if has_unknown:
        yield _RESOURCE_UNKNOWN
    elif page.html.is_shell:
        yield NEEDS_SCRIPTS


@site_rule("crawl-trap", Severity.MEDIUM, Category.LINKS, source=_URL_STRUCTURE)
def crawl_trap(site: Site) -> Findings:
    """The site makes up URLs without end.

    A path that grows on every visit, an endless calendar or every combination of filters takes the visits that
    crawlers would otherwise spend on real pages. The audit stopped following these URLs.

    Fix: correct the link that makes the URLs, answer 404 for those with nothing to show, or disallow the pattern
    in robots.txt.
    """
    for trap in site.record.traps:
        pattern = site.short(trap.pattern)
        yield Finding(
            f"URLs like {pattern} go on without end ({trap.kind}), so the audit stopped following them.",
            at=Seen(f"{site.short(trap.found_on)} links to {site.short(trap.example)}"),
            target=trap.example,
            key=pattern,
            cause=f"URLs like {pattern} go on without end",
        )


def _broken_links(page: Page, site: Site, *, internal: bool) -> Findings:
    for link, route in site.links(page, internal=internal, verdict=Verdict.BROKEN):
        target = route.urls[0]
        fault = f"{site.short(target)}, which {ending(route, site)}"
        yield Finding(f"The page links to {fault}.", at=link, target=target, cause=f"Links to {fault}")
    if site.has_unknown_links(page, internal=internal):
        yield _LINK_UNKNOWN
    elif page.html.is_shell:
        yield NEEDS_SCRIPTS
