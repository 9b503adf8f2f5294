"""Finds the element behind a finding's evidence, by its line and column."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import msgspec

from siteproof.analysis.structure.components.prose import Usage
from siteproof.analysis.structure.components.selectors import attribute_selector, is_safe
from siteproof.analysis.structure.components.slots import PageParts
from siteproof.analysis.structure.components.tree import Tree
from siteproof.model.markup.anchors import MAX_HREF_CHARS, Link
from siteproof.model.markup.structure import Structure
from siteproof.model.results.findings import Source
from siteproof.model.results.locations import NOWHERE, Location
from siteproof.model.structure.outline import Positions, unpack_numbers

_CACHED_PAGES = 64  # Rules take turns on a batch of this many pages.
_DECODER = msgspec.msgpack.Decoder(Positions)


class _Page:
    """The elements of one page, with where each starts."""

    def __init__(self, parts: PageParts, packed: bytes) -> None:
        self.parts = parts
        positions, count = _DECODER.decode(packed), len(parts.tree.tags)
        self._lines, self._columns = unpack_numbers(positions.lines, count), unpack_numbers(positions.columns, count)
        self._searches = 0
        self._by_position: dict[tuple[int, int], int] = {}

    def find(self, line: int, column: int) -> int | None:
        """Return the element that starts here. Where the parser repeated an element, it is the first."""
        self._searches += 1
        if self._searches < 4:  # Most pages have few findings, and an index costs more than a few searches.
            index = -1
            for _ in range(20):
                try:
                    index = self._columns.index(column, max(index + 1, self._lines.index(line)))
                except ValueError:
                    return None
                if self._lines[index] == line:
                    return index
        if not self._by_position:
            backwards = zip(self._lines[::-1], self._columns[::-1], strict=True)
            self._by_position = dict(zip(backwards, range(len(self._lines) - 1, -1, -1), strict=True))
        return self._by_position.get((line, column))


class Locator:
    def __init__(self, structures: Callable[[int], list[Structure]], usages: Sequence[Usage]) -> None:
        """`structures` reads those of a page by its id. There is a usage for each template."""
        self._structures = structures
        self._usages = usages
        self._pages = lru_cache(maxsize=_CACHED_PAGES)(self._read)
        self._parts = lru_cache(maxsize=_CACHED_PAGES)(self._parts_of)

    def locate(self, page_id: int, template: int, at: Source) -> Location:
        line, column = at.line, getattr(at, "column", None)
        if not line or not isinstance(column, int):
            return NOWHERE
        href = at.href if isinstance(at, Link) and len(at.href) < MAX_HREF_CHARS and is_safe(at.href) else None
        found = [(page.parts, page.find(line, column)) for page in self._pages(page_id, template)]
        if len(found) > 1:  # The evidence of a rendered page may come from the HTML that the server sent.
            found.sort(key=lambda one: one[1] is None or not at.snippet.startswith(f"<{one[0].tree.tags[one[1]]}"))
        for parts, index in found:
            if index is not None:
                location = parts.locate(index)
                selector = _by_href(parts, index, location, href) or parts.selector(index)
                return Location(column + 1, selector, *location[2:])
        return Location(column + 1, href and f":is(a, area){attribute_selector('href', href)}")

    def _read(self, page_id: int, template: int) -> list[_Page]:
        return [_Page(self._parts(one.outline, template), one.positions) for one in self._structures(page_id)]

    def _parts_of(self, outline: bytes, template: int) -> PageParts:
        return PageParts(Tree(outline), self._usages[template])


def _by_href(parts: PageParts, index: int, location: Location, href: str | None) -> str:
    """Return a selector for a link by its href, which is easy to read and the same on every page.

    The evidence is the page's first link to its URL, so it is the first match. Any other has the same fault.
    """
    tag = parts.tree.tags[index]
    if href is None or tag not in ("a", "area") or parts.tree.outline.shadow_hosts:
        return ""
    link = tag + attribute_selector("href", href)
    holder = location.components[-1].selector if location.components else ""
    return f"{holder} {link}" if holder and not parts.is_component(index) else link
