"""What robots meta tags and X-Robots-Tag headers ask of search engines."""

from datetime import datetime
from difflib import get_close_matches
from functools import lru_cache

from siteproof.model.facts.directive_dates import KNOWN_DIRECTIVES, WITH_VALUES, expiry_of, split_dates
from siteproof.model.facts.outcomes import BlockReason
from siteproof.model.facts.page import Page
from siteproof.model.facts.response import RobotsTag
from siteproof.model.results.findings import Category, Finding, NotChecked, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.text import shorten
from siteproof.rules.causes import Remedy
from siteproof.rules.helpers.evidence import noindex_mechanism
from siteproof.rules.helpers.shared_causes import robots_line_cause
from siteproof.rules.helpers.sources import NOINDEX, ROBOTS_META
from siteproof.rules.helpers.subjects import HEAD_CUT_SHORT, for_search, html_page
from siteproof.rules.rule import Findings, cross_page_rule, page_rule
from siteproof.rules.site import Site

SEARCH_ENGINES = ("robots", "googlebot", "bingbot")
_MAX_TAGS = 50
_OPPOSITES = {"index": ("noindex", "none"), "follow": ("nofollow", "none"), "all": ("noindex", "nofollow", "none")}


def has_directives(page: Page) -> bool | NotChecked:
    """Whether the page is HTML, and has a robots meta tag or an X-Robots-Tag header."""
    if (subject := html_page(page)) is not True:
        return subject
    return bool(page.facts.robots) if page.html.head_complete else HEAD_CUT_SHORT


def _may_expire(page: Page) -> bool | NotChecked:
    """Whether a page or a file has an unavailable_after date. A page that is noindex is left to noindex-on-200."""
    if page.noindex:
        return False
    if (
        page.status == 200
        and page.is_internal(page.url)
        and any(split_dates(tag.directives)[1] for tag in page.facts.robots)
    ):
        return True
    return (subject := has_directives(page)) is not True and subject


def _may_be_noindex(page: Page) -> bool | NotChecked:
    if page.blocked_by is BlockReason.ROBOTS:
        return NotChecked("robots.txt kept this audit from the page")
    return page.noindex is not None and page.status == 200


@cross_page_rule(
    "noindex-hidden-by-robots",
    Severity.HIGH,
    Category.INDEXING,
    applies=for_search(_may_be_noindex),
    source=NOINDEX,
    traits=Traits(quotes_disallow=True),
    remedy=Remedy("robots"),
)
def noindex_hidden_by_robots(page: Page, site: Site) -> Findings:
    """A page is noindex, but robots.txt keeps Googlebot from seeing that.

    Google never reads the noindex, so links alone can still put the URL in search results.

    Fix: allow the URL in robots.txt, so that the noindex can take effect.
    """
    if line := site.robots_line(page.url, "Googlebot"):
        yield Finding(
            "The page is noindex, but robots.txt keeps Googlebot from reading it.",
            at=line,
            cause=f'"{line.snippet}" in robots.txt hides a noindex from Googlebot',
            shared=robots_line_cause(line.snippet),
        )


@page_rule("robots-directive-conflict", Severity.MEDIUM, Category.INDEXING, applies=has_directives, source=ROBOTS_META)
def robots_directive_conflict(page: Page) -> Findings:
    """The page has robots directives that contradict each other.

    Search engines obey the stricter one, whichever was meant. A tag for one crawler may be stricter than the tag for
    all, but cannot be looser.

    Fix: keep the directive that you mean, and remove the other from the markup or the X-Robots-Tag header.
    """
    tags = page.facts.robots[:_MAX_TAGS]
    for allowing in tags:
        for word in filter(_OPPOSITES.__contains__, allowing.directives):
            for refusing in (tag for tag in tags if tag.agent in ("robots", allowing.agent)):
                if opposite := next((one for one in _OPPOSITES[word] if one in refusing.directives), None):
                    detail = f"The page says both {word}, in {noindex_mechanism(allowing)}, and {opposite}."
                    yield Finding(detail, at=refusing, key=opposite, gap=f"{{where}} has both {word} and {opposite}")


@page_rule(
    "robots-directive-unknown", Severity.LOW, Category.INDEXING, applies=has_directives, source=ROBOTS_META, version=2
)
def robots_directive_unknown(page: Page) -> Findings:
    """The page has a robots directive that search engines do not know.

    They ignore it, so a misspelt noindex leaves the page in search results.

    Fix: correct the directive, or remove it.
    """
    for tag in page.facts.robots[:_MAX_TAGS]:
        for directive, hint in _unknown_directives(tag.directives) if tag.agent in SEARCH_ENGINES else ():
            fault = f'the unknown robots directive "{directive}"'
            yield Finding(f"The page has {fault}.{hint}", at=tag, key=directive, cause=f"{{where}} has {fault}")


@cross_page_rule(
    "unavailable-after-passed",
    Severity.HIGH,
    Category.INDEXING,
    applies=for_search(_may_expire),
    source=ROBOTS_META,
    traits=Traits(hides_page="always"),
)
def unavailable_after_passed(page: Page, site: Site) -> Findings:
    """A working page has an unavailable_after date that has passed.

    Google drops the page from search results after that date, as it does for noindex. Dates in ISO 8601, RFC 822 and
    RFC 850 are read, and compared with the time that the audit started.

    Fix: remove unavailable_after from the robots meta tag or the X-Robots-Tag header, or move its date. If the page
    has really expired, take it out of the sitemap and answer 404 or 410.
    """
    for tag in page.facts.robots[:_MAX_TAGS]:
        for written in split_dates(tag.directives)[1] if tag.agent in ("robots", "googlebot") else ():
            if (expiry := expiry_of(written)) is None:
                yield NotChecked("an unavailable_after date could not be read")
            elif expiry <= datetime.fromisoformat(site.record.started_at):
                detail = f"The page answers 200, but its unavailable_after date, {written.upper()}, has passed."
                yield Finding(detail, at=tag, gap="{where} has an unavailable_after date that has passed")


@page_rule("nofollow-page", Severity.MEDIUM, Category.INDEXING, applies=for_search(has_directives), source=ROBOTS_META)
def nofollow_page(page: Page) -> Findings:
    """The page tells search engines not to follow its links.

    The pages that it links to get nothing from it, and may not be found. A page that is also noindex is left to
    noindex-on-200.

    Fix: remove nofollow from the robots meta tag or header. Mark single links with rel="nofollow" instead.
    """
    if not page.noindex and (tag := _tag_with(page, "nofollow")):
        yield Finding(f"The page's links are not to be followed, says {noindex_mechanism(tag)}.", at=tag)


def _tag_with(page: Page, directive: str) -> RobotsTag | None:
    """Return the first robots tag that gives search engines the directive."""
    return next((tag for tag in page.facts.robots if tag.agent in SEARCH_ENGINES and directive in tag.directives), None)


@lru_cache(maxsize=256)
def _unknown_directives(directives: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return the directives that search engines do not know, each with a hint at what may have been meant."""
    others, dates = split_dates(directives)
    undated = [date for date in dates if not any(map(str.isdigit, date))]
    unknown = [(shorten(f"unavailable_after:{date}", 40), " It needs a date, such as 2030-01-31.") for date in undated]
    for directive in others:
        name, _, value = directive.partition(":")
        if name == "max-image-preview":
            is_known = value in ("none", "standard", "large")
        else:
            is_known = value.removeprefix("-").isdecimal() if name in WITH_VALUES else directive in KNOWN_DIRECTIVES
        if not is_known:
            near = get_close_matches(name, [*KNOWN_DIRECTIVES, *WITH_VALUES], n=1, cutoff=0.75)
            unknown.append((shorten(directive, 40), f" Did you mean {near[0]}?" if near and near[0] != name else ""))
    return unknown
