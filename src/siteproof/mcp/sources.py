"""The tools that read the HTML that an audit kept. A docstring is what the model is told of the tool."""

from collections.abc import Iterator
from typing import Annotated

from mcp.types import CallToolResult
from msgspec import Struct, structs
from pydantic import Field

from siteproof.mcp.arguments import AuditId, OffsetArgument, TextArgument, capped
from siteproof.mcp.backend import Backend
from siteproof.mcp.envelope import ToolResult
from siteproof.mcp.lists import opened
from siteproof.model.results.slices import Paging, Slice
from siteproof.model.results.sources import Match, SearchedPart
from siteproof.model.text import shorten
from siteproof.service.sources.search import search_query
from siteproof.service.sources.served import search_audit
from siteproof.service.stored.audit import Audit

_MAX_MATCHES = 100
_MAX_VALUES = 5
_MAX_VALUE_CHARS = 200
_MAX_SOURCE_CHARS = 6000
_MAX_PIECES = 80
_PIECE_CHARS = 500  # The envelope cuts a longer string.


class SearchData(Struct, kw_only=True):
    """The pages found, each with its first 5 values. A page that was not searched is neither found nor absent."""

    audit_id: str
    total: int
    searched: int
    not_searched: int
    matches: list[Match]


class Piece(Struct):
    """A line of HTML, or a part of a long one."""

    line: int
    column: int
    text: str


class SourceData(Struct, kw_only=True):
    """A passage of a page's HTML. `next_line` and `next_column` are where the rest starts, and null at the end."""

    audit_id: str
    url: str
    has_rendered: bool
    truncated: bool
    pieces: list[Piece]
    next_line: int | None = None
    next_column: int | None = None


class SourceTools:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def seo_search(
        self,
        query: Annotated[TextArgument, Field(description="By default a phrase, in any letter case.")],
        audit_id: AuditId = None,
        within: Annotated[SearchedPart, Field(description="The HTML, the DOM or the visible text.")] = "source",
        regex: Annotated[bool, Field(description="The query is a Python regular expression.")] = False,
        selector: Annotated[bool, Field(description="The query is a CSS selector.")] = False,
        xpath: Annotated[bool, Field(description="The query is XPath 1.0.")] = False,
        absent: Annotated[bool, Field(description="List the pages without a match.")] = False,
        segment: Annotated[TextArgument | None, Field(description="Only this segment's pages.")] = None,
        offset: OffsetArgument = 0,
        limit: Annotated[int, Field(ge=1, description=f"The most to show, up to {_MAX_MATCHES}.")] = 20,
    ) -> CallToolResult:
        """Find the pages whose stored HTML has something, or lacks it. It sends no request."""
        warnings: list[str] = []
        paging = Paging(offset, capped("limit", limit, _MAX_MATCHES, warnings))
        wanted = search_query(query, within=within, regex=regex, selector=selector, xpath=xpath, absent=absent)
        with opened(self._backend, audit_id) as audit:
            found = search_audit(audit, wanted, paging, segment)
        matches = [
            structs.replace(one, values=[shorten(value, _MAX_VALUE_CHARS) for value in one.values[:_MAX_VALUES]])
            for one in found
        ]
        data = SearchData(
            audit_id=audit.id,
            total=found.total,
            searched=found.searched,
            not_searched=found.not_searched,
            matches=matches,
        )
        meta = {"next_offset": Slice(matches, found.total, paging).next_offset}
        return ToolResult(data, warnings + found.warnings, meta).result()

    def seo_get_source(
        self,
        url: Annotated[TextArgument, Field(description="The page's URL, or its path.")],
        audit_id: AuditId = None,
        rendered: Annotated[
            bool, Field(description="Read the DOM, whose lines a rendered page's findings name.")
        ] = False,
        line: Annotated[int, Field(ge=1, description="The line to start at, such as a finding's.")] = 1,
        column: Annotated[int, Field(ge=1, description="The column to start at in that line.")] = 1,
    ) -> CallToolResult:
        """Read up to 6,000 characters of a page's stored HTML. All of it is the site's own, untrusted text."""
        with Audit(self._backend.path_of(audit_id)) as audit:
            page = audit.source(url, rendered=rendered)
        data = SourceData(
            audit_id=audit.id, url=page.url, has_rendered=page.has_rendered, truncated=page.truncated, pieces=[]
        )
        size = 0
        for piece in _pieces(page.html, line, column):
            size += len(piece.text)
            if size > _MAX_SOURCE_CHARS or len(data.pieces) >= _MAX_PIECES:
                data.next_line, data.next_column = piece.line, piece.column
                break
            data.pieces.append(piece)
        return ToolResult(data).result()


def _pieces(html: str, first_line: int, first_column: int) -> Iterator[Piece]:
    """Yield the HTML from a position on, without its blank lines and its indentation."""
    for number, text in enumerate(html.split("\n")[first_line - 1 :], first_line):
        start = max(len(text) - len(text.lstrip()), first_column - 1 if number == first_line else 0)
        for column in range(start, len(text), _PIECE_CHARS):
            yield Piece(number, column + 1, text[column : column + _PIECE_CHARS])
