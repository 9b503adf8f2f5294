"""Describes an element by the components that hold it, and by its slot: the place in the site's code that wrote it."""

from functools import cached_property

from siteproof.analysis.structure.components.parts import CARD, Part, block_name, card_at, named_parts
from siteproof.analysis.structure.components.prose import Usage, is_prose
from siteproof.analysis.structure.components.selectors import Selectors
from siteproof.analysis.structure.components.tree import Label, Tree
from siteproof.model.results.findings import stable_id
from siteproof.model.results.locations import Component, Location
from siteproof.model.structure.skeleton import Step, Zone

_ID_CHARS = 8
_MAX_WRITTEN_OUT = 3  # A loop is likely to have written any more like elements than this.
_MAX_WRITTEN_OUT_IN_LAYOUT = 12
_LOOPS = frozenset({"breadcrumb", "pager", "language switcher", "table of contents", "filter panel", "tag list"})
_OUTER_PARTS = frozenset({"header", "footer", "sidebar"})


class PageParts:
    """Describes the elements of one outline, which several pages of a template may share."""

    def __init__(self, tree: Tree, usage: Usage) -> None:
        self.tree = tree
        self._usage = usage
        self._selectors = Selectors(tree)
        self._cards: dict[int, Part | None] = {}
        self._components: dict[Part, Component] = {}
        self._alike: dict[tuple[int, tuple[Label, ...]], dict[int, int]] = {}
        self._locations: dict[int, Location] = {}
        self._unique: dict[int, str] = {}

    def locate(self, index: int) -> Location:
        """Return an element's location, without its column and selector."""
        if (location := self._locations.get(index)) is None:
            location = self._locations[index] = self._locate(index)
        return location

    def locate_in_fold(self, fold: int) -> Location:
        """Return the location of a link that the outline left out. In a list, it is that of the list's first link."""
        tree = self.tree
        if tree.outline.folds[fold]:
            return self.locate(min((one for one in tree.descendants(fold) if tree.tags[one] == "a"), default=fold))
        return self.locate(fold) if tree.steps(tree.path(fold))[-1].zone is Zone.LAYOUT else Location(in_prose=True)

    def selector(self, index: int) -> str:
        """Return a selector for the element alone. For one in a shadow root, it selects the host."""
        if (selector := self._unique.get(index)) is None:
            selector = self._unique[index] = self._selectors.of_element(self.outside_shadow_roots(index))
        return selector

    def is_component(self, index: int) -> bool:
        """Whether an element that has been located is a component itself, as a card that is one link is."""
        card = self._cards.get(index)
        return card is not None and card.element == index

    def outside_shadow_roots(self, index: int) -> int:
        hosts = self.tree.outline.shadow_hosts
        return next((one for one in self.tree.path(index) if one in hosts), index) if hosts else index

    def _locate(self, index: int) -> Location:
        tree, selectors = self.tree, self._selectors
        path = tree.path(index)
        in_head = len(path) > 1 and tree.tags[path[1]] == "head"
        if in_head or len(path) < 3:
            step = selectors.step(index)
            repeats = sum(selectors.step(one) == step for one in tree.with_tag(tree.tags[index])[:200])
            return Location(slot=_id("head", step), slot_selector=step, in_head=in_head, repeats=max(repeats, 1))
        steps = tree.steps(path)
        parts = named_parts(tree, path)
        card = self._card(path, steps, parts)
        is_in_part = any(part.kind in _LOOPS or part.kind == "share bar" for part in parts)
        if not is_in_part and is_prose(tree, path, steps, self._usage, in_card=card is not None):
            return Location(in_prose=True)
        if card:  # A card's own header and footer are not the site's.
            inner = path[path.index(card.element) :]
            parts = [part for part in parts if part.element not in inner or part.kind not in _OUTER_PARTS]
            parts = sorted([*parts, card], key=lambda part: path.index(part.element))
        parts = parts or self._unnamed_parts(path, steps)
        return self._in_slot(path, steps, parts)

    def _in_slot(self, path: list[int], steps: list[Step], parts: list[Part]) -> Location:
        tree, selectors, index = self.tree, self._selectors, path[-1]
        components = tuple(map(self._component, reversed(parts)))
        # A card is the same code wherever it is listed, so the slot starts there. Other slots start at their part.
        owner = next((part for part in reversed(parts) if part.kind == CARD), parts[-1] if parts else None)
        start = path.index(owner.element) if owner else self._frame(path)
        alike = self._like_elements(path[start:])
        is_layout = steps[-1].zone is Zone.LAYOUT
        tags = {tree.tags[one] for one in path[start + 1 :]}
        in_list = bool(tags & {"li", "tr"}) and not (owner and owner.kind in (CARD, "share bar"))
        limit = _MAX_WRITTEN_OUT_IN_LAYOUT if is_layout else _MAX_WRITTEN_OUT
        is_loop = in_list or len(alike) > limit or any(part.kind in _LOOPS for part in parts[-1:])
        # Wrappers without a name are left out, so that adding one changes no slot.
        labels = [tree.label(one) for one in path[start + 1 :]]
        route = [".".join(label) for label in labels if label not in (("div", ""), ("span", ""))]
        # In a menu or a footer, items that someone gave an id each were also written each by itself.
        has_ids = is_layout and not (owner and (owner.kind == CARD or owner.kind in _LOOPS))
        ids = [name for one in path[start + 1 :][-2:] if has_ids and (name := tree.id_name(one))]
        scope = self._component(owner).id if owner else "" if is_layout else self._usage.template_id
        slot = _id(scope, *route, *ids, "" if is_loop or not alike[index] else str(alike[index]))

        everywhere = self._like_elements(path)
        repeats = len(everywhere) if is_loop else max(1, len(everywhere) // len(alike))
        repeats = max(repeats, *(tree.outline.folds.get(one, 0) for one in path))
        own = selectors.of_kind(index)
        if owner and owner.element != index:
            own = f"{self._component(owner).selector} {selectors.within(path[start + 1 :])}"
        return Location(components=components, slot=slot, slot_selector=own, repeats=repeats)

    def _frame(self, path: list[int]) -> int:
        """Return the position in a path of the main landmark, or else of the body."""
        tree = self.tree
        mains = (at for at, one in enumerate(path) if "main" in (tree.tags[one], tree.attributes(one).get("role")))
        return next(mains, 1)

    def _like_elements(self, path: list[int]) -> dict[int, int]:
        """Number the elements that the same tags and names lead to from the start of the path."""
        tree = self.tree
        labels = tuple(map(tree.label, path[1:]))
        if (found := self._alike.get((path[0], labels))) is None:
            level = path[:1]
            for label in labels:
                children = (child for one in level for child in tree.children[one])
                level = [child for child in children if tree.tags[child] == label[0] and tree.label(child) == label]
            found = self._alike[path[0], labels] = {one: number for number, one in enumerate(level)}
        return found

    def _card(self, path: list[int], steps: list[Step], parts: list[Part]) -> Part | None:
        """Return the innermost card along a path. The items of a menu or a pager are no cards."""
        if any(part.kind in _LOOPS or part.kind in ("menu", "header", "footer") for part in parts):
            return None
        for position in range(len(path) - 1, 1, -1):
            index = path[position]
            if index not in self._cards:
                repeats = self._usage.repeated_share(steps[position]) > 0.3
                self._cards[index] = card_at(
                    self.tree, path, position, repeats_elsewhere=repeats, in_layout=steps[position].zone is Zone.LAYOUT
                )
            if (card := self._cards[index]) and card.element in path and not self._is_in_a_card(path, position):
                return card
        return None

    def _is_in_a_card(self, path: list[int], position: int) -> bool:
        """Whether what looks like a single card is a piece of one, since it has no like sibling and an ancestor has."""
        tree = self.tree
        if card_at(tree, path, position, repeats_elsewhere=False):
            return False
        return any(card_at(tree, path, above, repeats_elsewhere=False) for above in range(2, position))

    def _unnamed_parts(self, path: list[int], steps: list[Step]) -> list[Part]:
        """Return the outermost recurring block beside the title. A site-wide one is the header or the footer."""
        tree, usage = self.tree, self._usage
        for index, step in zip(path[2:-1], steps[2:-1], strict=True):
            if index in self._around_title or usage.pages_with(step) < 2:
                continue
            if name := block_name(tree, index):
                return [Part(index, "block", name)]
            is_outside = step.zone is Zone.LAYOUT or not tree.outline.has_main
            if is_outside and self._around_title and usage.is_site_wide(step) and usage.is_site_wide(steps[-1]):
                return [Part(index, "header" if index < max(self._around_title) else "footer")]
        return []

    @cached_property
    def _around_title(self) -> set[int]:
        """The main heading and its ancestors."""
        titles = self.tree.with_tag("h1") or self.tree.with_tag("main")
        return set(self.tree.path(titles[-1])) if titles else set()

    def _component(self, part: Part) -> Component:
        if (component := self._components.get(part)) is None:
            selector = self._selectors.of_kind(self.outside_shadow_roots(part.element))
            component = self._components[part] = Component(_id(part.kind, part.variant), part.name, selector)
        return component


def _id(*parts: str) -> str:
    return stable_id(*parts)[:_ID_CHARS]
