"""Pages that differ from the others of their template."""

from collections.abc import Iterator

from siteproof.model.facts.page import Page
from siteproof.model.facts.parts import PART_NAMES, SCHEMA_TYPES, Part, is_whole, parts_of
from siteproof.model.facts.siblings import Siblings
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.results.structure import PageType
from siteproof.model.text import counted
from siteproof.rules.builtin.structured_data.missing import KINDS
from siteproof.rules.causes import Explains
from siteproof.rules.helpers.audit_kinds import published
from siteproof.rules.helpers.sources import WCAG
from siteproof.rules.helpers.subjects import PAGE_CUT_SHORT, searchable
from siteproof.rules.rule import Findings, cross_page_rule
from siteproof.rules.site import Site

# The parts whose absence no other rule reports. A list may be empty, and a product may have no video.
_PARTS = (
    Part.PRICE,
    Part.ANALYTICS,
    Part.BREADCRUMB,
    *(part for part in SCHEMA_TYPES if part not in (*KINDS, Part.LIST_DATA, Part.VIDEO_DATA, Part.FAQ_DATA)),
)
_ANY_PART = sum(part.value for part in _PARTS)
_COSTLY = (Part.PRICE, Part.ANALYTICS)
_MIN_PAGES = 6
_MIN_PAGES_TIMED = 8
_MIN_USUAL_WORDS = 40
_MAX_WORDS_OF_MENUS = 100
_MAX_WORDS_WITH_PRICE = 3000
_MIN_EXTRA_BYTES = 150_000
_MIN_EXTRA_MS = 600


def _is(key: str) -> Explains:
    effects = {"content": ("thin-content", "h1-missing"), "speed": ("slow-response",), "size": ("dom-too-large",)}
    return Explains(*effects[key], when=lambda page, finding, site: finding.key == key)


@cross_page_rule(
    "template-outlier",
    Severity.MEDIUM,
    Category.CONTENT,
    applies=searchable,
    source=f"{WCAG}/consistent-navigation",
    facts_version=2,
    traits=Traits(times_response=True, compares_siblings=True),
    explains=[_is("content"), _is("speed"), _is("size")],
)
def template_outlier(page: Page, site: Site, times: int = 5) -> Findings:
    """The page lacks what the others of its template have, or is far slower or larger.

    A missing price, breadcrumb, analytics tag or text is usually a gap in the page's data, or an error while it was
    made. At least five others, and nine in ten, must have the part. Slower, larger or emptier means by the factor
    `times`, against nine in ten. A page is not slow if others that were requested with it were slow too.

    Fix: compare the page's record with that of a page like it, and fill in or remove what differs.
    """
    siblings = site.siblings(page)
    html, signs = page.html, page.html.signs
    if not (signs.prose or signs.cards) and html.main_word_count < _MAX_WORDS_OF_MENUS:
        # In plain markup, pages of several kinds have one template, and their folders tell them apart.
        folder = site.folder(page)
        if folder and folder.pages >= _MIN_PAGES and not folder.listings and _lacks_content(page, folder, times):
            siblings = folder
    if siblings is None or siblings.pages < _MIN_PAGES:
        return
    if not is_whole(page.html):
        yield PAGE_CUT_SHORT
        return
    if _lacks_content(page, siblings, times):
        words = counted(page.html.main_word_count, "word")
        detail = f"The main content has {words}, where pages of its template have about {siblings.words.median:,}."
        yield Finding(detail, Seen(words), key="content", gap=_gap("has almost no main content"))
        yield from _missing_parts(page, siblings, among=Part.ANALYTICS.value)  # The rest went with the content.
    else:
        yield from _missing_parts(page, siblings, among=_ANY_PART)
    yield from _size(page, siblings, times)
    yield from _speed(page, siblings, site, times)


def _gap(fault: str) -> str:
    return f"{{where}} {fault}, unlike similar pages"


def _lacks_content(page: Page, siblings: Siblings, times: int) -> bool:
    html = page.html
    if page.page_type is PageType.LISTING or siblings.words.low < _MIN_USUAL_WORDS:
        return False
    if html.main_has_media and not siblings.nearly_all_have & Part.MEDIA.value:
        return False  # It shows a picture, a video or a form in place of text.
    if siblings.nearly_all_have & Part.PROSE.value and not html.signs.prose and not html.signs.cards:
        # Without landmarks, the words of the menus count as content.
        return html.main_word_count * 2 <= siblings.words.low and html.main_word_count < _MAX_WORDS_OF_MENUS
    return html.main_word_count * times <= siblings.words.low and html.main_word_count < _MIN_USUAL_WORDS


def _missing_parts(page: Page, siblings: Siblings, among: int) -> Iterator[Finding]:
    usual = siblings.nearly_all_have & among
    if not usual or not (missing := usual & ~page.once(parts_of)):
        return
    # The price of a list is that of its only item, and a very long page is not searched for one.
    if page.page_type is PageType.LISTING or page.html.main_word_count > _MAX_WORDS_WITH_PRICE:
        missing &= ~Part.PRICE.value
    if missing & Part.BREADCRUMB.value:
        missing &= ~Part.BREADCRUMB_DATA.value  # One change brings back both.
    for part in _PARTS:
        if missing & part.value:
            name, having = PART_NAMES[part], siblings.having[part]
            yield Finding(
                f"The page has no {name}, which {having:,} of the {siblings.pages:,} pages of its template have.",
                at=Seen(f"no {name}"),
                key=str(part.name).lower(),
                gap=_gap(f"has no {name}"),
                severity=None if part in _COSTLY else Severity.LOW,
            )


def _size(page: Page, siblings: Siblings, times: int) -> Iterator[Finding]:
    """Report markup that is far larger than usual, unless the page simply has that much more to say."""
    size, usual = page.html.bytes_read, siblings.size
    if size < max(times * usual.high, usual.high + _MIN_EXTRA_BYTES):
        return
    if page.html.main_word_count / max(1, siblings.words.median) * times < size / usual.median:
        detail = f"The HTML is {size // 1000:,} KB, where pages of its template have about {usual.median // 1000:,} KB."
        evidence = Seen(f"{size:,} bytes of HTML")
        yield Finding(detail, evidence, key="size", gap=_gap("has very large HTML"), severity=Severity.LOW)


def _speed(page: Page, siblings: Siblings, site: Site, times: int) -> Findings:
    time, usual = (page.visit.response_ms or 0) if page.visit else 0, siblings.response_ms
    if time < max(times * usual.high, usual.high + _MIN_EXTRA_MS) or siblings.pages < _MIN_PAGES_TIMED:
        return
    if not published(site):
        return
    if site.record.reused:
        yield NotChecked("pages like it were revalidated, and not downloaded and timed")
    elif site.slowest_neighbour(page) * 2 > time:
        yield NotChecked("other requests were slow at the same time")
    else:
        detail = f"The server took {time:,} ms, where pages of its template take about {usual.median:,} ms."
        evidence = Seen(f"{time:,} ms to the first byte")
        yield Finding(detail, evidence, key="speed", gap=_gap("is slow to answer"), severity=Severity.LOW)
