"""Writes one table as CSV that a spreadsheet opens rightly, and in which it finds no formula."""

import codecs
import re
from functools import lru_cache
from itertools import chain, islice
from typing import BinaryIO

from siteproof.report import tables
from siteproof.report.escaping import plain
from siteproof.report.source import Reportable
from siteproof.report.tables import Cell, Table

_ROWS_IN_A_CHUNK = 200
_MAX_CACHED_CELLS = 4096
_MAX_CACHED_CELL_CHARS = 250
_SIGNS = "=+-@＝＋－＠"
_FORMULA = re.compile(rf'[\s"]*+[{re.escape(_SIGNS)}]')
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
# Where the comma is the decimal mark, Excel splits a line at its semicolons, whatever the quotes say.
_AFTER_SEMICOLON = re.compile(rf';(?="*+[{re.escape(_SIGNS)}])')


def write_issues(out: BinaryIO, audit: Reportable) -> None:
    write_table(out, tables.issues(audit))


def write_pages(out: BinaryIO, audit: Reportable) -> None:
    write_table(out, tables.pages(audit))


def write_links(out: BinaryIO, audit: Reportable) -> None:
    write_table(out, tables.links(audit))


def write_redirects(out: BinaryIO, audit: Reportable) -> None:
    write_table(out, tables.redirects(audit))


def write_table(out: BinaryIO, table: Table) -> None:
    out.write(codecs.BOM_UTF8)  # Without it, Excel reads the file in the system's code page.
    # Most cells repeat, so each is spelled once. The csv module would look at every character of every row.
    cached_field = lru_cache(maxsize=_MAX_CACHED_CELLS, typed=True)(_field)

    def field(value: Cell) -> str:
        return _field(value) if isinstance(value, str) and len(value) > _MAX_CACHED_CELL_CHARS else cached_field(value)

    rows = chain([tuple(column.name for column in table.columns)], table.rows)
    while lines := [",".join(map(field, row)) for row in islice(rows, _ROWS_IN_A_CHUNK)]:
        out.write("\r\n".join([*lines, ""]).encode())


def _field(value: Cell) -> str:
    """Return a cell as a CSV field: on one line, quoted if need be, and never a formula."""
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    text = without_formula(plain(value))  # It is on one line now.
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def without_formula(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    if ";" in text:
        text = _AFTER_SEMICOLON.sub(";'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text
