"""Lists a page's elements with their parents and positions, before any reader changes the tree.

Most elements of a page are in its menus and its text, and say no more than the first few. So those parts are folded:
the outline has only their start, and what a reader adds later as its evidence.
"""

from collections.abc import Sequence
from itertools import islice

from turbohtml import Element, Node

from siteproof.extract.dom.running_text import document_around, mark_text
from siteproof.model.structure.outline import LIST_MARKUP, TEXT_MARKUP, Mark, Positions, pack_numbers

_WITHOUT_TEXT_MARKUP = f":not({','.join(TEXT_MARKUP)}),:not(pre,code,dt,em,strong,b,i,span,a)>span"
_MORE_THAN_LINKS = f":not({','.join((*LIST_MARKUP, *TEXT_MARKUP))})"
_WITH_ATTRIBUTES = "[id],[role],a[hreflang],a[rel]"
_LISTS = ("ul", "ol")
_ALWAYS_TEXT = frozenset({"section", "dl", "pre", "table", "blockquote"})
_NEVER_TEXT = frozenset({"h1", "form", "header", "footer", "nav", "aside"})
_MAX_ELEMENTS = 20_000
_MAX_CLASS_CHARS = 600
_MAX_FOLDS = 200
_MIN_FOLDED_LIST = 16  # These three count the elements inside.
_MIN_FOLDED_TEXT = 80
_MIN_INDEX = 200
_KEPT_OF_LIST = 6


class OutlineBuilder:
    """Holds the lists that become a page's `Outline`."""

    def __init__(self, root: Element, titles: Sequence[Element], *, may_fold: bool) -> None:
        self.elements: list[Element] = []
        self.tags: list[str] = []
        self.classes: list[str] = []
        self.index: dict[Node | None, int] = {}
        self._lines: list[int] = []
        self._columns: list[int] = []
        folder = _Folder(root, may_fold=may_fold)
        marks = folder.fold(titles)
        elements = [root, *root.select(_WITHOUT_TEXT_MARKUP)[:_MAX_ELEMENTS]]
        self.with_attributes = root.select(_WITH_ATTRIBUTES)[:_MAX_ELEMENTS]
        """The elements that may have an id, a role or the attributes of a link."""
        elements = folder.unfold(elements, self.with_attributes)
        self.ordered = len(elements)
        self._append(elements)
        index_of = self.index.get
        self.marks = {index: mark for element, mark in marks.items() if (index := index_of(element))}
        self.folds = {index: links for element, links in folder.links.items() if (index := index_of(element))}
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
        if (index := self.index.get(element)) is not None:
            return index
        missing = []
        while element not in self.index and isinstance(element, Element):
            missing.append(element)
            element = element.parent
        index = self.index.get(element, 0)
        for one in reversed(missing):
            if len(self.elements) > 3 * _MAX_ELEMENTS:
                break
            tag = one.tag
            siblings = [node for node in one.parent or () if isinstance(node, Element) and node.tag == tag]
            added = [sibling for sibling in siblings[: 2 * _MAX_ELEMENTS] if sibling not in self.index]
            self._append(added)
            self.parents += [index] * len(added)
            index = self.index.get(one, index)
        return index

    def positions(self) -> Positions:
        return Positions(pack_numbers(self._lines), pack_numbers(self._columns))

    def _append(self, elements: list[Element]) -> None:
        start = len(self.elements)
        self.elements += elements
        self.index.update(zip(elements, range(start, len(self.elements)), strict=True))
        self.tags += [element.tag for element in elements]
        self.classes += [(element.attr("class") or "")[:_MAX_CLASS_CHARS] for element in elements]
        self._lines += [element.source_line or 0 for element in elements]
        self._columns += [element.source_col or 0 for element in elements]


class _Folder:
    """Takes long texts and lists of links out of the tree for a moment, so that a search of it passes them by."""

    def __init__(self, root: Element, *, may_fold: bool) -> None:
        self.links: dict[Element, int] = {}  # Each folded element, with its number of links if it is a list.
        self._root = root
        self._room = _MAX_FOLDS if may_fold else 0
        self._stand_ins: dict[Element, Element] = {}

    def fold(self, titles: Sequence[Element]) -> dict[Element, Mark]:
        """Fold the tree, and return the marks of its running text."""
        marks = {document: Mark.TEXT_HOLDER for title in titles if (document := document_around(title)) is not None}
        self._fold_texts(marks)
        found = mark_text(self._root, titles)
        self._fold_texts(found)
        for holder in list(islice(self._root.iter_elements(_LISTS), 5 * _MAX_FOLDS)):
            if self._may_fold(holder, _MIN_FOLDED_LIST) and _is_list_of_links(holder):
                self._take_out(holder, max(1, len(list(holder.iter_elements("a")))))
        return found | marks

    def unfold(self, elements: list[Element], with_attributes: list[Element]) -> list[Element]:
        """Put the folded parts back into the tree, and return the elements with what is kept of each part."""
        for stand_in, holder in reversed(self._stand_ins.items()):
            stand_in.replace_with(holder)
            if stand_in not in elements:
                continue
            position = elements.index(stand_in)
            if self.links[holder]:
                kept = list(islice(holder.iter_elements(), _KEPT_OF_LIST))
                with_attributes += (holder, *islice(holder.iter_elements("a"), 2))
            else:
                kept = _kept_of_text(holder, _MAX_ELEMENTS - len(elements))
                with_attributes.append(holder)
            elements[position : position + 1] = (holder, *kept)
        return elements

    def _fold_texts(self, marks: dict[Element, Mark]) -> None:
        holders = [element for element, mark in marks.items() if mark is Mark.TEXT_HOLDER][:_MAX_FOLDS]
        for holder in holders:
            if self._may_fold(holder, _MIN_FOLDED_TEXT) and set(holders).isdisjoint(holder.ancestors):
                self._take_out(holder, 0)

    def _may_fold(self, holder: Element, size: int) -> bool:
        if len(self._stand_ins) >= self._room or not _has_more_than(holder, size):
            return False
        return holder.closest("html") is not None  # Or else it is in a part that has been taken out.

    def _take_out(self, holder: Element, links: int) -> None:
        stand_in = Element("slot")
        holder.replace_with(stand_in)
        self._stand_ins[stand_in] = holder
        self.links[holder] = links


def _is_list_of_links(holder: Element) -> bool:
    """Whether a list has only links. Items with several are cards, unless there are as many as in an index."""
    if holder.select_one(f"{_MORE_THAN_LINKS},a~a") is None:
        return True
    return holder.select_one(_MORE_THAN_LINKS) is None and _has_more_than(holder, _MIN_INDEX)


def _has_more_than(holder: Element, elements: int) -> bool:
    return next(islice(holder.iter_elements(), elements, None), None) is not None


def _kept_of_text(holder: Element, room: int) -> list[Element]:
    """Return a text's blocks, with the inside of those that a template may have put there, such as a share bar."""
    kept: list[Element] = []
    for child in holder:
        if isinstance(child, Element) and len(kept) < room:
            kept.append(child)
            tag = child.tag
            is_named = tag not in _ALWAYS_TEXT and child.attr("class")
            if tag in _NEVER_TEXT or (is_named and not _has_more_than(child, _MIN_FOLDED_TEXT)):
                kept += child.select(_WITHOUT_TEXT_MARKUP)[:room]
    return kept
