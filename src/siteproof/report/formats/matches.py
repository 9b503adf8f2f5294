"""Writes what a search found as CSV, XLSX or JSON."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO, Protocol

from siteproof.model.results.columns import URL_WIDTH
from siteproof.model.results.sources import Match
from siteproof.report.formats.csv import write_table
from siteproof.report.formats.json import write_success
from siteproof.report.tables import Column, Table

_COLUMNS = (
    Column("url", URL_WIDTH),
    Column("count"),
    Column("line"),
    Column("snippet", 80),
    Column("values", 60),
    Column("status"),
)


class Matches(Protocol):
    """What an export reads from a search."""

    audit_id: str
    total: int
    searched: int
    not_searched: int
    warnings: list[str]

    def __iter__(self) -> Iterator[Match]: ...


def search_data(search: Matches) -> dict[str, Any]:
    """Return the `data` of a search's JSON, whose matches are still to be read."""
    counts = {"total": search.total, "searched": search.searched, "not_searched": search.not_searched}
    return {"audit_id": search.audit_id, **counts, "matches": iter(search)}


def write_matches(out: BinaryIO, search: Matches, format_name: str) -> None:
    rows = ((one.url, one.count, one.line, one.snippet, " | ".join(one.values), one.status) for one in search)
    table = Table("matches", _COLUMNS, rows)
    if format_name == "csv":
        write_table(out, table)
    elif format_name == "xlsx":
        from siteproof.report.formats import xlsx  # Imported late, as its library is slow to load.

        xlsx.write_table(out, table, search.warnings)
    else:
        text = io.TextIOWrapper(out, "ascii", newline="\n")
        write_success(text, search_data(search), search.warnings)
        text.detach()  # It flushes, and leaves `out` open.
