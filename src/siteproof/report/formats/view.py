"""Writes one view of a list as CSV, XLSX or JSON."""

import io
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any, BinaryIO, Protocol

from siteproof.model.errors import InputError
from siteproof.model.lists.columns import ListColumn, ListName
from siteproof.model.text import printable, shorten
from siteproof.report.formats.csv import write_table
from siteproof.report.formats.json import write_success
from siteproof.report.tables import list_table

VIEW_FORMATS = ("csv", "xlsx", "json")


class Exportable(Protocol):
    """What an export reads from a view."""

    name: ListName
    columns: Sequence[ListColumn]
    has_chosen_columns: bool

    @property
    def audit_id(self) -> str: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def total(self) -> int: ...
    def records(self) -> Iterator[Any]: ...
    def items(self) -> Iterator[Any]: ...


def format_of_view(name: str | None, path: PurePath | None = None) -> str:
    """Return the format with this name, or else the one that the file's name asks for. Raise InputError for another."""
    wanted = (name or (path.suffix[1:] if path else "")).strip().lower()
    if wanted not in VIEW_FORMATS:
        shown = shorten(printable(name or (path.name if path else "")), 60)
        if name:
            raise InputError("unknown_format", f'A list has no format "{shown}".', "Choose csv, xlsx or json.")
        message = f'The name "{shown}" does not give a format that a list can have.'
        raise InputError("unknown_format", message, "End it in .csv, .xlsx or .json.")
    return wanted


def view_data(view: Exportable) -> dict[str, Any]:
    """Return the `data` of a view's JSON, whose rows are still to be read."""
    chosen = {"columns": [column.name for column in view.columns]} if view.has_chosen_columns else {}
    return {"audit_id": view.audit_id, **chosen, view.name: view.items(), "total": view.total}


def write_view(out: BinaryIO, view: Exportable, format_name: str) -> None:
    if format_name == "json":
        text = io.TextIOWrapper(out, "ascii", newline="\n")
        try:
            write_success(text, view_data(view), view.warnings)
        finally:
            text.detach()  # It flushes, and leaves `out` open.
        return
    # Unless it was chosen, a mapping is left to the columns that its keys have.
    columns = [one for one in view.columns if view.has_chosen_columns or one.type != "mapping"]
    table = list_table(view.name, columns, view.records())
    if format_name == "csv":
        write_table(out, table)
    else:
        from siteproof.report.formats import xlsx  # Imported late, as its library is slow to load.

        xlsx.write_table(out, table, view.warnings)
