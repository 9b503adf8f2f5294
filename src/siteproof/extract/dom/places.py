"""Tells which part of a page's layout an element is in."""

from collections.abc import Iterable, Iterator

from turbohtml import Element

from siteproof.extract.dom.document import start_tag
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.model.markup.located import Located, Place

REGIONS: dict[Place, str] = {
    "header": "header,[role=banner],#header,.site-header,#masthead",
    "footer": "footer,[role=contentinfo],#footer,.footer,.site-footer",
    "sidebar": "aside,[role=complementary],#sidebar,.sidebar",
    "navigation": "nav,[role=navigation]",
}
_ANY_REGION = ",".join(REGIONS.values())
_ANY_REGION_WITH_ELEMENTS = f":has(>*):is({_ANY_REGION})"  # Most elements are leaves, and fail the first test.
_MAX_NESTING = 10
_MAX_REGIONS = 200
_MAX_VALUES = 200

CODE_SAMPLES = "pre,code,kbd,samp,tt,textarea"


def place_of(element: Element) -> Place:
    """Return the part of the layout that an element is in.

    The outermost counts: a menu in the footer is in the footer.
    """
    region = element.closest(_ANY_REGION)
    if region is None:
        return ""
    for _ in range(_MAX_NESTING):
        parent = region.parent
        if not isinstance(parent, Element) or (outer := parent.closest(_ANY_REGION)) is None:
            break
        region = outer
    return _place_of_region(region)


def runs_by_place(root: Element, anchors: list[Element]) -> Iterator[tuple[list[Element], Place, Element | None]]:
    """Split a document's anchors into runs, and yield each with its part of the layout and the region that holds it."""
    end = 0
    for region in root.select(_ANY_REGION_WITH_ELEMENTS)[:_MAX_REGIONS]:
        parent = region.parent
        if isinstance(parent, Element) and parent.closest(_ANY_REGION):
            continue
        if not (inside := list(region.iter_elements(("a", "area")))):
            continue
        try:
            start = anchors.index(inside[0], end)
        except ValueError:  # It is past the limit on anchors.
            break
        yield anchors[end:start], "", None
        end = start + len(inside)
        yield anchors[start:end], _place_of_region(region), region if end <= len(anchors) else None
    yield anchors[end:], "", None


def _place_of_region(region: Element) -> Place:
    place = next(place for place, selector in REGIONS.items() if region.matches(selector))
    # An article has a header and asides of its own. Some themes put their menus inside <main>.
    content = "article,main,[role=main]" if place in ("header", "footer") else "article"
    return "" if region.closest(content) else place


def located(parsed: ParsedPage, value: str, element: Element) -> Located:
    """Return a value with the position, start tag and place of an element of the body.

    Finding the place takes some microseconds, so call this only for what may be a fault.
    """
    return Located(value, element.source_line, start_tag(element), place_of(element), parsed.column_of(element))


def first_of_each(parsed: ParsedPage, found: Iterable[tuple[str, Element]]) -> list[Located]:
    """Return evidence for the first element with each value, up to a limit."""
    kept: dict[str, Located] = {}
    for value, element in found:
        if value not in kept:
            kept[value] = located(parsed, value, element)
            if len(kept) == _MAX_VALUES:
                break
    return list(kept.values())
