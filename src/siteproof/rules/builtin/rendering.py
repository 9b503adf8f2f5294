"""What a browser shows of a page that its HTML does not. Timings and layout shift are lab figures."""

import re

from siteproof.model.facts.page import Page
from siteproof.model.markup.rendering import Lab, Rendering
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.text import shorten
from siteproof.model.url.parsing import same_page
from siteproof.rules.helpers.audit_kinds import published
from siteproof.rules.helpers.sources import CRAWLING
from siteproof.rules.helpers.stylesheets import check_stylesheet
from siteproof.rules.helpers.subjects import for_search, html_page
from siteproof.rules.rule import Findings, cross_page_rule, page_rule
from siteproof.rules.site import Site

_BASICS = f"{CRAWLING}/javascript/javascript-seo-basics"
_PROBLEMS = f"{CRAWLING}/javascript/fix-search-javascript"
_NOT_RENDERED = NotChecked("the page was not rendered")
_REQUEST_BLOCKED = NotChecked("a request of the page was refused by this audit, or went unanswered")
_NOT_TIMED = NotChecked("the page could not be timed")
_VARYING = re.compile(r"[0-9a-f]{8,}|\d{4,}")
_NO_MEDIA = re.compile(r"NotSupportedError: .*supported source")  # Video and audio are never fetched.
# What a page throws when it uses a tracker's script that never came. The last two do not say what was missing.
_NO_TRACKER = re.compile(
    r"""\b( ga | gtag | _gaq | _gat | dataLayer | google\w* | adsbygoogle | fbq | FB | uetq | UET | clarity | hj
        | analytics | mixpanel | amplitude | plausible | fathom | newrelic | ym | Ya | lintrk | ttq | twq | Criteo
        | apstag | apntag | _taboola | OBR | COMSCORE | _paq | Matomo | Piwik | va | si
    )\b[\w.]*\ is\ not\ (defined|a\ function|a\ constructor)
    | properties\ of\ undefined | (?i:(failed|unable)\ to\ (load|fetch))""",
    re.VERBOSE,
)


def _sent_to_browser(page: Page) -> bool | NotChecked:
    """Whether rendering was tried. A page that needs scripts and was not rendered is not checked."""
    if page.facts.rendering:
        return True
    return _NOT_RENDERED if page.is_html and page.html.is_shell else False


def rendered_page(page: Page) -> bool | NotChecked:
    """Whether the page was rendered, so that its facts exist both before and after scripts."""
    if (rendering := page.facts.rendering) is None:
        return _sent_to_browser(page)
    return _NOT_RENDERED if rendering.failure else page.facts.raw is not None


def _has_lab_figures(page: Page) -> bool | NotChecked:
    return _lab_of(page) is not None or rendered_page(page)


def _timed(page: Page) -> bool | NotChecked:
    """Whether the page was timed in a browser, as --vitals does."""
    vitals = page.facts.vitals
    return vitals is not None and (vitals.largest_paint_ms is not None or _NOT_TIMED) and html_page(page)


def _vitals_enabled(site: Site) -> bool | NotChecked:
    """Whether the audit timed the pages of a live site."""
    return published(site) and (site.settings.vitals or NotChecked("timings need --vitals"))


@page_rule(
    "render-failed",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=_sent_to_browser,
    source=_PROBLEMS,
    traits=Traits(needs_browser=True),
)
def render_failed(page: Page) -> Findings:
    """The page could not be rendered.

    It hung or crashed a browser, as it may a visitor's and Google's. Its other findings come from its HTML alone.

    Fix: open the page with the browser's developer tools, and look for a loop without end or a huge document.
    """
    if why := _rendering(page).failure:
        yield Finding(f"The page could not be rendered: {why}.", Seen(why), gap=f"{{where}} fails in a browser: {why}")


@cross_page_rule(
    "render-changes-indexing",
    Severity.HIGH,
    Category.RENDERING,
    applies=rendered_page,
    source=_BASICS,
    traits=Traits(needs_browser=True),
)
def render_changes_indexing(page: Page, site: Site) -> Findings:
    """A script changes whether, or under which URL, the page is indexed.

    Google may not render a page whose HTML says noindex, and crawlers that run no scripts see only the HTML. A
    canonical that a script adds where there was none is fine.

    Fix: send the final robots directive and canonical in the HTML.
    """
    raw = page.facts.raw
    assert raw is not None
    if (tag := raw.noindex or page.noindex) and not (raw.noindex and page.noindex):
        verb = "removes" if raw.noindex else "adds"
        yield Finding(f"A script {verb} a noindex.", at=tag, key="noindex", gap=f"A script {verb} a noindex")
    if raw.canonicals:
        before = raw.canonicals[0]
        if other := next((one for one in page.facts.canonicals if not same_page(one.value, before.value)), None):
            detail = f"A script changes the canonical from {site.short(before.value)} to {site.short(other.value)}."
            yield Finding(detail, at=other, target=other.value, gap="A script changes the canonical")
        elif not page.canonical and not page.html.stray_canonicals:  # canonical-outside-head reports those.
            yield Finding("A script removes the canonical.", at=before, gap="A script removes the canonical")


@page_rule(
    "render-changes-title",
    Severity.LOW,
    Category.RENDERING,
    applies=for_search(rendered_page),
    source=_BASICS,
    traits=Traits(needs_browser=True),
)
def render_changes_title(page: Page) -> Findings:
    """A script changes the page's title.

    Link previews and crawlers that run no scripts show the one in the HTML.

    Fix: send the final title in the HTML.
    """
    raw = page.facts.raw
    assert raw is not None
    before = raw.html.titles[0].value if raw.html and raw.html.titles else ""
    if (title := page.title) and title.value != before:
        was = f'"{shorten(before, 100)}"' if before else "missing"
        detail = f'The title is {was} in the HTML, and "{shorten(title.value, 100)}" once scripts have run.'
        yield Finding(detail, at=title, gap="A script sets the title")


@cross_page_rule(
    "render-only-links",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=for_search(rendered_page),
    source=_BASICS,
    traits=Traits(needs_browser=True),
)
def render_only_links(page: Page, site: Site) -> Findings:
    """The page has links that exist only once scripts have run.

    Google finds them late, and most other crawlers never.

    Fix: send the links to the site's own pages in the HTML.
    """
    if links := _rendering(page).added_links:
        others = " and others" * (len(links) > 1)
        yield Finding(
            f"The link to {site.short(links[0].value)}{others} {'are' if others else 'is'} not in the HTML.",
            at=Seen(links[0].snippet),
            gap="{where} has links that only scripts add",
        )


@page_rule(
    "javascript-error",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=rendered_page,
    source=_PROBLEMS,
    traits=Traits(needs_browser=True),
)
def javascript_error(page: Page) -> Findings:
    """A script of the page throws an error that nothing catches.

    Whatever it was to do next does not happen. A page that lacked an answer because of this audit is not judged.

    Fix: open the page with the browser's console, and repair the script.
    """
    rendering = _rendering(page)
    for error in rendering.errors:
        if _may_be_caused_by_audit(error.value, rendering):
            yield _REQUEST_BLOCKED
            continue
        kind = _VARYING.sub("…", error.value)  # Times and ids differ from load to load.
        cause = f"A script throws {shorten(kind, 120)}"
        yield Finding(f"A script throws {error.value.removesuffix('.')}.", at=error, key=kind, cause=cause)


@cross_page_rule(
    "render-request-failed",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=rendered_page,
    source=_PROBLEMS,
    traits=Traits(needs_browser=True),
)
def render_request_failed(page: Page, site: Site) -> Findings:
    """A request that a script or a stylesheet makes ends in an error.

    The page lacks the data, code or font. What the markup or the site's stylesheets name is reported by
    broken-resource.

    Fix: restore what is requested, or correct its URL.
    """
    rendering = _rendering(page)
    named = {asset.url for asset in page.html.assets} if rendering.failed_requests else set()
    for url in list(named):
        named.update(missing.url for missing in site.once(check_stylesheet, url).missing)
    for request in rendering.failed_requests:
        if request.value not in named and not request.value.endswith("/favicon.ico"):
            address = request.value.partition("?")[0]  # A query may differ from load to load.
            fault = f"{site.short(address)}, which answers {request.snippet.removeprefix('HTTP ')}"
            gap = "{where} makes requests that fail"
            yield Finding(f"The page requests {fault}.", request, address, cause=f"{{where}} requests {fault}", gap=gap)
    if rendering.was_hindered:
        yield _REQUEST_BLOCKED


@page_rule(
    "cls-high",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=_has_lab_figures,
    source="https://web.dev/articles/cls",
    traits=Traits(needs_browser=True),
)
def cls_high(page: Page, most: float = 0.1) -> Findings:
    """The page jumps about as it loads.

    Readers lose their place, and tap the wrong thing. The cumulative layout shift is a lab figure, from one load in a
    window of 1280 by 900.

    Fix: reserve the room for images, embeds and banners before they arrive.
    """
    if (lab := _lab_of(page)) and lab.layout_shift > most:
        detail = f"The layout shifts by {lab.layout_shift:.2f} in the lab, which is over {most:g}."
        yield Finding(detail, at=Seen(f"moved: {lab.shifted}"), gap="{where} shifts while loading, in the lab")


@page_rule(
    "lcp-image-lazy",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=_has_lab_figures,
    source="https://web.dev/articles/lcp-lazy-loading",
    traits=Traits(needs_browser=True),
)
def lcp_image_lazy(page: Page) -> Findings:
    """The page loads its largest image lazily.

    The browser waits for the layout before it asks for the very image that the visitor is waiting for.

    Fix: remove loading="lazy" from the images of the first screen.
    """
    if (lab := _lab_of(page)) and lab.largest_is_lazy:
        detail = 'The largest contentful paint is an image with loading="lazy".'
        yield Finding(detail, at=Seen(lab.largest), gap="{where} loads the largest image lazily")


@page_rule(
    "lcp-slow",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=_timed,
    when=_vitals_enabled,
    source="https://web.dev/articles/lcp",
    traits=Traits(needs_browser=True),
)
def lcp_slow(page: Page, most_ms: int = 2500) -> Findings:
    """The page is slow to show its main content.

    The largest contentful paint is a lab figure: one cold load on this machine and its network, of one page of each
    URL pattern. Visitors on phones will often wait longer.

    Fix: name the largest image in the HTML, make it smaller, and remove what holds up rendering.
    """
    vitals = page.facts.vitals
    if vitals and (time := vitals.largest_paint_ms or 0) > most_ms:
        detail = f"The largest contentful paint comes after {time:,} ms in the lab, which is over {most_ms:,}."
        yield Finding(detail, at=Seen(f"largest: {vitals.largest}"), gap="{where} is slow to paint, in the lab")


@page_rule(
    "blocking-time-high",
    Severity.MEDIUM,
    Category.RENDERING,
    applies=_timed,
    when=_vitals_enabled,
    source="https://web.dev/articles/tbt",
    traits=Traits(needs_browser=True),
)
def blocking_time_high(page: Page, most_ms: int = 200) -> Findings:
    """The page's scripts keep it from answering taps and keys.

    The total blocking time is a lab figure: what each task takes over 50 ms, from the first paint until the page
    settles, on this machine.

    Fix: load less script, and split long tasks.
    """
    if (vitals := page.facts.vitals) and vitals.blocking_ms > most_ms:
        detail = f"Scripts block the page for {vitals.blocking_ms:,} ms in the lab, which is over {most_ms:,}."
        evidence = Seen(f"total blocking time {vitals.blocking_ms:,} ms")
        yield Finding(detail, at=evidence, gap="{where} is blocked by long tasks, in the lab")


def _may_be_caused_by_audit(error: str, rendering: Rendering) -> bool:
    """Whether a script's error may come from a request that the audit blocked, such as for a tracker or a video."""
    return bool(
        rendering.was_hindered or _NO_MEDIA.match(error) or (rendering.lacks_tracker and _NO_TRACKER.search(error))
    )


def _rendering(page: Page) -> Rendering:
    assert page.facts.rendering is not None
    return page.facts.rendering


def _lab_of(page: Page) -> Lab | None:
    """Return the page's lab figures: those of its timed load if it had one, and otherwise those of its rendering."""
    vitals, rendering = page.facts.vitals, page.facts.rendering
    return vitals if vitals and vitals.largest_paint_ms is not None else rendering.lab if rendering else None
