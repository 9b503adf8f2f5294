"""A page's elements without their text, from which the element behind a finding is found and described."""

from array import array
from collections.abc import Iterator, Sequence
from enum import IntEnum

from msgspec import Struct

TEXT_MARKUP = ("span", "code", "em", "strong", "b", "i", "br", "path", "g", "use", "option")
"""The tags that an outline may leave out. They are most of a page of documentation, and say nothing of its template."""
LIST_MARKUP = ("ul", "ol", "li", "a", "svg")
"""A list with only these and text-level markup is a list of links, which an outline may fold."""

_SHORT, _LONG = "H", "I"


class Mark(IntEnum):
    """What an element is known to be from its text or its place, which its own tag and classes do not show."""

    TEXT = 1  # It is a paragraph of running text, or stands between two.
    TEXT_HOLDER = 2  # It holds running text and nothing else, as an article's body does.
    SENTENCE = 3  # It is a short paragraph that ends as a sentence does.
    STREAMED = 4  # It is main content that a script will move into place.


class Outline(Struct, array_like=True):
    """The elements of a page, each known by its index. The root is the first, and its own parent.

    The first `ordered` are in document order. They leave out text-level markup, such as the spans in a code sample,
    and most of what is inside a fold. Where one of those is needed, it follows them, with its siblings of the same tag.
    """

    tags: list[str]
    classes: list[str]
    parents: bytes
    ordered: int
    attributes: dict[int, dict[str, str]]  # The few that identify an element, such as `id`, `role` or `name`.
    marks: dict[int, Mark] = {}
    folds: dict[int, int] = {}  # Each long list, with its number of links, and each long text, with 0.
    link_groups: dict[int, str] = {}  # What a <nav> is by its links, such as "pager".
    shadow_hosts: list[int] = []  # No selector reaches the elements inside these.
    has_main: bool = False


class Positions(Struct, array_like=True):
    """Where each element of an outline starts. The line is 0 for one that the parser supplied."""

    lines: bytes
    columns: bytes


def pack_numbers(numbers: Sequence[int]) -> bytes:
    """Return the numbers in two bytes each, or in four if one needs that."""
    try:
        return array(_SHORT, numbers).tobytes()
    except OverflowError:
        return array(_LONG, numbers).tobytes()


def unpack_numbers(packed: bytes, count: int) -> "array[int]":
    return array(_SHORT if len(packed) == 2 * count else _LONG, packed)


def find_number(numbers: "array[int]", number: int) -> Iterator[int]:
    """Yield each index that has the number. A search of the bytes is many times quicker than `array.index`."""
    size = numbers.itemsize
    if 0 <= number < 256**size:
        packed, wanted, at = numbers.tobytes(), array(numbers.typecode, [number]).tobytes(), -1
        while (at := packed.find(wanted, at + 1)) >= 0:
            if at % size == 0:
                yield at // size
