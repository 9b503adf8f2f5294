"""A page's kept HTML, and what a search of it asks and finds."""

from typing import Literal

from msgspec import Struct

SearchedPart = Literal["source", "rendered", "text"]
QueryKind = Literal["phrase", "regex", "selector", "xpath"]


class PageSource(Struct, kw_only=True):
    """A page's HTML, with its secrets masked. Each line ends in a line feed alone."""

    url: str
    status: int
    html: str
    rendered: bool  # This is the DOM that a browser made, and not what the server sent.
    has_rendered: bool  # The audit has the page's DOM. Then the lines of its findings are those of the DOM.
    truncated: bool  # Only the start of the page was read.


class Match(Struct, kw_only=True):
    """A page that a search found. `line` and `snippet` are of its first match, and null if it was to have none."""

    url: str
    count: int
    line: int | None = None
    snippet: str | None = None
    values: list[str] = []
    status: int = 200


class SearchQuery(Struct, frozen=True):
    text: str
    kind: QueryKind = "phrase"
    within: SearchedPart = "source"
    absent: bool = False  # Find the pages without a match.
