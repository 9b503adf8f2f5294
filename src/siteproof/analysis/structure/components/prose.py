"""Tells what an author wrote for one page from what its template writes on every page."""

from typing import NamedTuple

from siteproof.analysis.structure.components.parts import block_name
from siteproof.analysis.structure.components.tree import Tree
from siteproof.analysis.structure.templates.features import FeatureTable, Floats
from siteproof.model.structure.outline import Mark
from siteproof.model.structure.skeleton import Step, Zone

_MIN_PAGES = 3  # Fewer pages do not show what their template always has.
_NEARLY_ALL = 0.8
_HARDLY_ANY = 0.15
_OFTEN_TEXT = 0.4
_ITEM_TAGS = frozenset({"a", "span", "ul", "ol", "li", "tbody"})


class Usage(NamedTuple):
    """How one template, and the site as a whole, use each feature."""

    template_id: str
    pages: int
    features: FeatureTable
    shares: Floats  # By feature's column: the share of the template's pages that have it.

    def _column(self, step: Step) -> int:
        return self.features.column(step.features[0]) if step.features else self.features.size - 1

    def pages_with(self, step: Step) -> int:
        return int(self.features.pages[self._column(step)])

    def is_site_wide(self, step: Step) -> bool:
        return bool(self.features.spread[self._column(step)] >= _NEARLY_ALL)

    def is_regular(self, step: Step) -> bool:
        return self.pages >= _MIN_PAGES and bool(self.shares[self._column(step)] >= _NEARLY_ALL)

    def repeated_share(self, step: Step) -> float:
        """Of the site's pages that have such an element, return the share that have several."""
        return float(self.features.repeated_share[self._column(step)])

    def is_often_text(self, step: Step) -> bool:
        return bool(self.features.text_share[self._column(step)] >= _OFTEN_TEXT)


def is_prose(tree: Tree, path: list[int], steps: list[Step], usage: Usage, *, in_card: bool) -> bool:
    """Whether the last element of the path is an author's.

    Running text always is. What stands between or beside the paragraphs is the template's if its pages have it as
    regularly as only code would.
    """
    if steps[-1].zone in (Zone.LAYOUT, Zone.UNSEEN) or "h1" in (tree.tags[one] for one in path):
        return False
    marks = tree.outline.marks
    leaf = steps[-1]
    for index in path:
        if tree.tags[index] == "p" and marks.get(index) in (Mark.TEXT, Mark.SENTENCE):
            is_even = in_card or _is_single(leaf, usage)
            return not (tree.outline.classes[index] and usage.is_regular(leaf) and is_even)
    top = _top_of_text(tree, path, steps, usage)
    if top is None:
        return False
    is_named, step = bool(tree.names(path[top])) and tree.tags[path[top]] != "section", steps[top]
    if is_named and _is_single(step, usage) and usage.pages_with(step) >= _MIN_PAGES:
        return False
    in_body = step.zone is Zone.TEXT and marks.get(path[top]) is not Mark.TEXT
    if in_body or (usage.is_often_text(step) and not in_card and not _is_single(step, usage)):
        return True
    is_even = _is_single(leaf, usage) or usage.repeated_share(leaf) >= _NEARLY_ALL
    return not (in_card or (usage.is_regular(leaf) and is_even))


def _top_of_text(tree: Tree, path: list[int], steps: list[Step], usage: Usage) -> int | None:
    """Return the position of the outermost element that an author may have written, if there is one."""
    for position, step in enumerate(steps):
        if step.zone is Zone.TEXT or (step.zone in (Zone.CONTENT, Zone.PLAIN) and usage.is_often_text(step)):
            return position
    top = len(steps)
    while steps[top - 1].zone is Zone.PLAIN:
        top -= 1
    # An element without a class in a part with one, such as the link of a share bar, is that part's.
    if top == len(steps):
        return None
    is_in_block = tree.tags[path[top]] in _ITEM_TAGS and bool(block_name(tree, path[top - 1]))
    is_fixture = top == len(steps) - 1 and _is_single(steps[top], usage)
    return None if (is_in_block or is_fixture) and usage.pages_with(steps[top]) >= _MIN_PAGES else top


def _is_single(step: Step, usage: Usage) -> bool:
    return usage.repeated_share(step) < _HARDLY_ANY
