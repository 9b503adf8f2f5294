"""Lists a page's elements with their parents and positions, before any reader changes the tree."""

import msgspec
from turbohtml import Element, Node

from siteproof.model.structure.outline import TEXT_MARKUP, Outline, Positions, pack_numbers

_WITHOUT_TEXT_MARKUP = f":not({','.join(TEXT_MARKUP)}),:not(pre,code,dt,em,strong,b,i,span,a)>span"
_MAX_ELEMENTS = 30_000
_MAX_CLASS_CHARS = 600


class OutlineBuilder:
    """Holds the lists that become a page's `Outline`."""

    def __init__(self, root: Element) -> None:
        elements = [root, *root.select(_WITHOUT_TEXT_MARKUP)[:_MAX_ELEMENTS]]
        self.elements: list[Element] = []
        self.tags: list[str] = []
        self.classes: list[str] = []
        self.index: dict[Node | None, int] = {}
        self.ordered = len(elements)
        self._lines: list[int] = []
        self._columns: list[int] = []
        self._append(elements)
        index_of = self.index.get
        self.parents = [index_of(element.parent, -1) for element in elements]
        self.parents[0] = position = 0
        self.holders = self.parents[:]
        """The nearest ancestor of each ordered element that is ordered too."""
        for _ in range(self.holders.count(-1)):
            position = self.holders.index(-1, position)
            holder = self.parents[position] = self.add(elements[position].parent)
            while holder >= self.ordered:
                holder = self.parents[holder]
            self.holders[position] = holder

    def add(self, element: Node | None) -> int:
        """Return an element's index. If it was left out, add it and its ancestors, each with its like siblings."""
        missing = []
        while element not in self.index and isinstance(element, Element):
            missing.append(element)
            element = element.parent
        index = self.index.get(element, 0)
        for one in reversed(missing):
            if len(self.elements) > 2 * _MAX_ELEMENTS:
                break
            siblings = (node for node in one.parent or () if isinstance(node, Element) and node.tag == one.tag)
            added = [sibling for sibling in siblings if sibling not in self.index][:_MAX_ELEMENTS]
            self._append(added)
            self.parents += [index] * len(added)
            index = self.index.get(one, index)
        return index

    def pack(self, outline: Outline) -> tuple[bytes, bytes]:
        """Return the outline and the positions as they are stored."""
        positions = Positions(pack_numbers(self._lines), pack_numbers(self._columns))
        return msgspec.msgpack.encode(outline), msgspec.msgpack.encode(positions)

    def _append(self, elements: list[Element]) -> None:
        start = len(self.elements)
        self.elements += elements
        self.index.update(zip(elements, range(start, len(self.elements)), strict=True))
        self.tags += [element.tag for element in elements]
        self.classes += [(element.attr("class") or "")[:_MAX_CLASS_CHARS] for element in elements]
        self._lines += [element.source_line or 0 for element in elements]
        self._columns += [element.source_col or 0 for element in elements]
