"""What a search found in one document."""

from typing import AnyStr, NamedTuple

from siteproof.model.text import collapse

MAX_VALUES = 50

_CONTEXT_CHARS = 60
_MAX_SNIPPET_CHARS = 240


class Hit(NamedTuple):
    """How many matches a document has, the line and the surroundings of the first, and what the first few hold."""

    matches: int
    line: int | None
    snippet: str
    values: list[str]


def line_at(document: AnyStr, position: int) -> int:
    return document.count("\n" if isinstance(document, str) else b"\n", 0, position) + 1


def snippet_around(document: str | bytes, start: int, stop: int) -> str:
    """Return a match with what stands on either side of it, on one line."""
    passage = document[max(0, start - _CONTEXT_CHARS) : min(stop, start + _MAX_SNIPPET_CHARS) + _CONTEXT_CHARS]
    return collapse(passage if isinstance(passage, str) else passage.decode(errors="ignore"), _MAX_SNIPPET_CHARS)
