"""A page's outline as a tree that can be walked."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import msgspec

from siteproof.model.structure.class_names import Classes, lasting_name, read_classes
from siteproof.model.structure.outline import Outline, pack_numbers, unpack_numbers
from siteproof.model.structure.skeleton import Step, Steps, key_of

_DECODER = msgspec.msgpack.Decoder(Outline)
_NO_ATTRIBUTES: dict[str, str] = {}

Label = tuple[str, str]
"""An element's tag, and the name that its classes give it."""


class Tree:
    """Elements are known by their index in the outline. The root is 0."""

    def __init__(self, packed: bytes) -> None:
        self.outline = _DECODER.decode(packed)
        self.tags = self.outline.tags
        self.parents = unpack_numbers(self.outline.parents, len(self.tags))
        self._with_tag: dict[str, list[int]] = {}
        self._steps: dict[int, Step] = {}

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children = defaultdict(list)
        for index, parent in enumerate(self.parents):
            children[parent].append(index)
        del children[0][0]
        return children

    @cached_property
    def head(self) -> bytes:
        """The outline of all that comes before the body, which many pages have in common."""
        outline, end = self.outline, self.head_size
        attributes = {index: one for index, one in outline.attributes.items() if index < end}
        parents = pack_numbers(self.parents[:end])
        return msgspec.msgpack.encode(Outline(self.tags[:end], outline.classes[:end], parents, end, attributes))

    @cached_property
    def head_size(self) -> int:
        return self.tags.index("body") if "body" in self.tags else 0

    def description(self, index: int) -> tuple[object, ...]:
        """Return all that the outline says of an element by itself, without the parts of its names that vary."""
        outline = self.outline
        own = (self.tags[index], self.classes(index), outline.marks.get(index), outline.link_groups.get(index))
        if attributes := outline.attributes.get(index):
            id_name = self.id_name(index)
            written_id = attributes["id"] if id_name and id_name == attributes["id"].lower() else ""
            return *own, id_name, written_id, *(item for item in attributes.items() if item[0] != "id")
        return own

    def with_tag(self, tag: str) -> list[int]:
        if tag not in self._with_tag:
            self._with_tag[tag] = [index for index, one in enumerate(self.tags) if one == tag]
        return self._with_tag[tag]

    def path(self, index: int) -> list[int]:
        """Return an element's ancestors from the root down, and then the element."""
        path = [index]
        while index:
            path.append(index := self.parents[index])
        return path[::-1]

    def descendants(self, index: int) -> Iterator[int]:
        """Yield the elements inside one, level by level."""
        level = self.children[index]
        while level:
            yield from level
            level = [child for one in level for child in self.children[one]]

    def attributes(self, index: int) -> dict[str, str]:
        return self.outline.attributes.get(index, _NO_ATTRIBUTES)

    def classes(self, index: int) -> Classes:
        return read_classes(self.outline.classes[index])

    def label(self, index: int) -> Label:
        return self.tags[index], _name_in(self.outline.classes[index])

    def id_name(self, index: int) -> str:
        """Return the part of an element's id that lasts."""
        return lasting_name(self.attributes(index).get("id", "")) or ""

    def names(self, index: int) -> tuple[str, ...]:
        """Return what an element's classes and id call it."""
        id_name = self.id_name(index)
        return (*self.classes(index).names, id_name) if id_name else self.classes(index).names

    def steps(self, path: list[int]) -> list[Step]:
        """Return the zone and features of each element of a path, as they are in the page's skeleton."""
        outline, steps = self.outline, list[Step]()
        within = Steps.at_root(has_main=outline.has_main)
        for index in path:
            if (step := self._steps.get(index)) is None:
                key = key_of(self.tags[index], outline.classes[index], self.attributes(index), outline.marks.get(index))
                step = self._steps[index] = within[key]
            steps.append(step)
            if index < outline.ordered:
                within = step.children
        return steps


@lru_cache(maxsize=4096)
def _name_in(attribute: str) -> str:
    return read_classes(attribute).name
