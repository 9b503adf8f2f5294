"""A fact with its evidence."""

from typing import Literal

from msgspec import Struct

Place = Literal["", "header", "navigation", "sidebar", "footer"]
"""The part of a page's layout that an element is in. It is "" in the content, and in the head."""


class Located(Struct, array_like=True, frozen=True, gc=False):
    """A value, and the markup or header that it was read from."""

    value: str
    line: int | None
    snippet: str
    place: Place = ""
    column: int | None = None  # Where its element starts in the line, counting from 0.
