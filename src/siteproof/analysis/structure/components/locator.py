"""Finds the element behind a finding's evidence, by its line and column."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import msgspec

from siteproof.analysis.structure.components.prose import Usage
from siteproof.analysis.structure.components.selectors import attribute_selector, is_safe
from siteproof.analysis.structure.components.slots import PageParts, Places
from siteproof.analysis.structure.components.tree import Tree
from siteproof.model.facts.response import Facts
from siteproof.model.markup.anchors import MAX_HREF_CHARS, Link
from siteproof.model.markup.structure import Structure
from siteproof.model.results.findings import Source
from siteproof.model.results.locations import NOWHERE, Component, Location
from siteproof.model.structure.outline import Positions, find_number, unpack_numbers

_CACHED_PAGES = 64  # Rules take turns on a batch of this many pages.
_LINK_SNIPPET = re.compile(r'<a href="([^"]*)">')
_BEFORE_SECRET = re.compile(r"[^?#;*]+")
_DECODER = msgspec.msgpack.Decoder(Positions)


class _Page:
    """The elements of one page, with where each starts."""

    def __init__(self, parts: PageParts, packed: bytes) -> None:
        self.parts = parts
        positions, count = _DECODER.decode(packed), len(parts.tree.tags)
        self._lines, self._columns = unpack_numbers(positions.lines, count), unpack_numbers(positions.columns, count)

    def find(self, line: int, column: int) -> int | None:
        """Return the element that starts here. Where the parser repeated an element, it is the first."""
        # Few elements share a high line, or a high column of minified HTML.
        for index in find_number(self._lines, line) if line > column else find_number(self._columns, column):
            if self._lines[index] == line and self._columns[index] == column:
                return index
        return None

    def fold_at(self, line: int, column: int) -> int | None:
        """Return the fold that an element which the outline left out is in: the last that starts before it."""
        folds = self.parts.tree.outline.folds
        return max((one for one in folds if (self._lines[one], self._columns[one]) < (line, column)), default=None)


class Locator:
    def __init__(self, structures: Callable[[int], list[Structure]], usages: Sequence[Usage]) -> None:
        """`structures` reads those of a page by its id. There is a usage for each template."""
        self._structures = structures
        self._usages = usages
        self._places: Places = {}
        self._at_hand: dict[int, list[Structure]] = {}
        self._pages = lru_cache(maxsize=_CACHED_PAGES)(self._read)
        self._parts = lru_cache(maxsize=_CACHED_PAGES)(self._parts_of)

    def remember(self, page_id: int, facts: Facts) -> None:
        """Keep the structure of a page that the rules are about to judge, which spares reading it again."""
        if len(self._at_hand) >= 2 * _CACHED_PAGES:
            del self._at_hand[next(iter(self._at_hand))]
        self._at_hand[page_id] = [one.html.structure for one in (facts, facts.raw) if one and one.html]

    def locate(self, page_id: int, template: int, at: Source) -> Location:
        line, column = at.line, getattr(at, "column", None)
        if not line or not isinstance(column, int):
            return NOWHERE
        pages = self._pages(page_id, template)
        found = [(page.parts, index) for page in pages if (index := page.find(line, column)) is not None]
        if not found:
            return _left_out(pages[0], at, line, column) if pages else Location(column + 1)
        if len(found) > 1:  # The evidence of a rendered page may come from the HTML that the server sent.
            found.sort(key=lambda one: not at.snippet.startswith(f"<{one[0].tree.tags[one[1]]}"))
        parts, index = found[0]
        if index < parts.tree.head_size:
            parts = self._parts(parts.tree.head, 0)
        location = parts.locate(index)
        is_link = parts.tree.tags[index] == "a" and not parts.tree.outline.shadow_hosts
        if is_link and isinstance(at, Link) and _is_exact(at.href):
            holders = [one for one in location.components if one.selector != location.slot_selector]
            return Location(column + 1, _by_href(holders, at.href), *location[2:])
        return Location(column + 1, parts.selector(index), *location[2:])

    def _read(self, page_id: int, template: int) -> list[_Page]:
        structures = self._at_hand.get(page_id) or self._structures(page_id)
        return [_Page(self._parts(one.outline, template), one.positions) for one in structures if one.outline]

    def _parts_of(self, outline: bytes, template: int) -> PageParts:
        return PageParts(Tree(outline), self._usages[template], self._places)


def _left_out(page: _Page, at: Source, line: int, column: int) -> Location:
    """Locate a link in a fold. Of all evidence, only links are too many to be added to the outline."""
    fold = page.fold_at(line, column)
    location = NOWHERE if fold is None else page.parts.locate_in_fold(fold)
    if isinstance(at, Link):
        href: str | None = at.href
    else:
        href = written[1] if (written := _LINK_SNIPPET.match(at.snippet)) else None
    return Location(column + 1, None if href is None else _by_href(location.components, href), *location[2:])


def _by_href(components: Sequence[Component], href: str) -> str:
    """Return a selector for a link by its href, which is easy to read and the same on every page.

    The evidence is the page's first link to its URL, so it is the first match. Any other has the same fault.
    """
    if _is_exact(href):
        link = f"a{attribute_selector('href', href)}"
    else:  # Only the part before a secret, or before the cut, can be shown.
        start = _BEFORE_SECRET.match(href, 0, MAX_HREF_CHARS // 2)
        link = f"a{attribute_selector('href^', start[0])}" if start and is_safe(start[0]) else "a[href]"
    return f"{components[-1].selector} {link}" if components else link


def _is_exact(href: str) -> bool:
    return len(href) < MAX_HREF_CHARS and is_safe(href)
