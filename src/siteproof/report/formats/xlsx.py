"""Writes a workbook: a summary, the causes, and the other tables. Rows go to temporary files, and not to memory."""

import itertools
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap
from typing import Any, BinaryIO

from xlsxwriter import Workbook  # type: ignore[import-untyped]
from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]

from siteproof.model.config.levels import level_label
from siteproof.model.results.totals import Totals
from siteproof.model.text import counted
from siteproof.model.version import VERSION
from siteproof.report import tables
from siteproof.report.digest import cut_short_notice, subject, unchecked_lines
from siteproof.report.escaping import plain
from siteproof.report.phrases import NEW_SCORE_VERSION, unreported_losses
from siteproof.report.source import Reportable
from siteproof.report.tables import Cell, Table

MAX_ROWS = 1_048_575  # Excel's limit, less the header.
_MAX_CELL_UNITS = 32_767  # Excel counts in UTF-16.
_CUT_MARK = "… [cut]"
_FILTER_BUTTON_WIDTH = 4
_SUMMARY_WIDTH = 100
_LINE_POINTS = 15
_TABLES = (
    tables.causes,
    tables.issues,
    tables.pages,
    tables.links,
    tables.redirects,
    tables.templates,
    tables.parameters,
)
_WITH_CSV = ("issues", "pages", "links", "redirects")
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A5F"}
_NUMBER = {"align": "right", "indent": 1}
_BOOLEAN = {"num_format": '"TRUE";"TRUE";"FALSE"', "align": "center"}  # Left to itself, LibreOffice may show 1 and 0.
_WRAPPED = {"text_wrap": True, "valign": "top"}

_SummaryBlock = tuple[str, list[tuple[str, Cell]]]


def write(out: BinaryIO, audit: Reportable) -> None:
    with _workbook(out) as book:
        summary = book.add_worksheet("Summary")  # It comes first, but only the tables can say what they left out.
        left_out = [note for table in _TABLES for note in _add_table(book, table(audit))]
        _fill_summary(book, summary, _sections(audit, left_out))


def write_table(out: BinaryIO, table: Table, warnings: Sequence[str]) -> None:
    """Write one whole table. It goes on in further sheets if it is too long for one. Any notes come last."""
    with _workbook(out) as book:
        notes: list[tuple[str, Cell]] = [("Warning", warning) for warning in warnings]
        rows = table.rows
        for number in itertools.count(1):
            name = table.name if number == 1 else f"{table.name} {number}"
            notes += _add_table(book, Table(name, table.columns, islice(rows, MAX_ROWS)))
            if (following := next(table.rows, None)) is None:
                break
            rows = itertools.chain([following], table.rows)
        if notes:
            _fill_summary(book, book.add_worksheet("Notes"), iter([("Notes", notes)]))


@contextmanager
def _workbook(out: BinaryIO) -> Iterator[Workbook]:
    with TemporaryDirectory(prefix="siteproof-", ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "report.xlsx"
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"title": "Site audit", "comments": f"siteproof {VERSION}"})
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError, as every other format raises it.
        with path.open("rb") as file:
            shutil.copyfileobj(file, out)


def _add_table(book: Workbook, table: Table) -> list[tuple[str, Cell]]:
    """Write a table to a new sheet, and return a line of the summary for each thing that did not fit."""
    name = table.name.capitalize()
    sheet, header = book.add_worksheet(name), book.add_format(_HEADER)
    figure = book.add_format(_NUMBER)
    styles = {int: figure, float: figure, bool: book.add_format(_BOOLEAN)}
    for position, column in enumerate(table.columns):
        sheet.set_column(position, position, max(column.width, len(column.name) + _FILTER_BUTTON_WIDTH))
        _put(sheet, 0, position, column.name, header)
    last = cut = 0
    for last, row in enumerate(islice(table.rows, MAX_ROWS), 1):
        for position, value in enumerate(row):
            cut += _put(sheet, last, position, value, styles.get(type(value)))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, last, len(table.columns) - 1)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)

    whole = f"The CSV of {table.name}" if table.name in _WITH_CSV else "The JSON report"
    label = f"{name} sheet"
    notes: list[tuple[str, Cell]] = []
    if next(table.rows, None) is not None:
        notes.append((label, f"The sheet has the first {last:,} rows, which is Excel's limit. {whole} has them all."))
    if cut:
        limit = f"Excel's limit of {_MAX_CELL_UNITS:,} characters"
        notes.append((label, f"{counted(cut, 'cell')} had to be cut at {limit}. {whole} has the whole text."))
    return notes


def _put(sheet: Any, row: int, column: int, value: Cell, style: Any) -> bool:
    """Write a cell, and return whether its value was cut. Text never becomes a formula or a link."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, int | float):
        sheet.write_number(row, column, value, style)
    elif value:
        text = plain(value)
        fitted = _fitted(text)
        sheet.write_string(row, column, fitted, style)
        return fitted != text
    return False


def _fitted(text: str) -> str:
    """Return the text, cut and marked if it is too long for a cell."""
    if len(text) * 2 <= _MAX_CELL_UNITS or len(units := text.encode("utf-16-le")) <= _MAX_CELL_UNITS * 2:
        return text
    return units[: (_MAX_CELL_UNITS - len(_CUT_MARK)) * 2].decode("utf-16-le", "ignore") + _CUT_MARK


def _fill_summary(book: Workbook, sheet: Any, sections: Iterator[_SummaryBlock]) -> None:
    header, label = book.add_format(_HEADER), book.add_format(_WRAPPED)
    value_style = book.add_format(_WRAPPED | {"align": "left"})
    sheet.set_column(0, 0, 24)
    sheet.set_column(1, 1, _SUMMARY_WIDTH)
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    row = 0
    for heading, lines in sections:
        if not lines:
            continue
        _put(sheet, row, 0, heading, header)
        sheet.write_blank(row, 1, None, header)
        for name, value in lines:
            row += 1
            # LibreOffice does not always fit a row to its wrapped text.
            sheet.set_row(row, _LINE_POINTS * len(wrap(str(value), _SUMMARY_WIDTH, max_lines=20) or [""]))
            _put(sheet, row, 0, name, label)
            _put(sheet, row, 1, value, value_style)
        row += 2


def _sections(audit: Reportable, left_out: list[tuple[str, Cell]]) -> Iterator[_SummaryBlock]:
    summary, changes, notice = audit.summary, audit.changes, cut_short_notice(audit)
    overview: list[tuple[str, Cell]] = [
        ("Site", subject(audit)),
        ("Score, of 100", "No score" if summary.score is None else summary.score),
        ("Pages", summary.pages),
        ("Status", f"{summary.status}. {notice}" if notice else summary.status),
        ("Level", level_label(summary.level, summary.level_changes)),
        ("Started", summary.started_at),
        ("Audit id", summary.audit_id),
    ]
    overview += [("Segment", audit.segment_name)] if audit.segment_name else []
    overview += [("Read", summary.coverage)] if summary.coverage else []
    overview += [("Templates", audit.structure_notice)] if audit.structure_notice else []
    yield "Site audit", overview
    yield "Left out of this workbook", left_out
    yield "Gate", [(one.condition, f"{'Failed' if one.tripped else 'Passed'}. {one.detail}") for one in audit.gate]
    totals = Totals.of(summary, Counter(cause.severity for cause in audit.causes() if not cause.accepted))
    yield (
        "Totals, less accepted",
        [
            ("All findings", totals.findings),
            ("All causes", totals.causes),
            ("Things to fix", totals.to_fix),
            ("Notes", totals.notes),
        ],
    )
    yield "Findings", [*summary.issue_counts.items(), ("accepted", totals.accepted)]
    if changes:
        counts: list[tuple[str, Cell]] = [(name.replace("_", " "), count) for name, count in changes.counts.items()]
        counts += [("lost", line) for line in unreported_losses(changes)]
        since = f"{changes.old_start_url} at {changes.old_started_at}"
        old_score = NEW_SCORE_VERSION if changes.score_version_changed else changes.old_score
        yield "Changes", [("compared with", since), ("earlier score", old_score), *counts]
    yield "Scores by category", [*summary.scores.items()]
    yield "Not checked", [("", line) for line in unchecked_lines(audit)]
    yield "Warnings", [("", warning) for warning in audit.warnings if warning != notice]
