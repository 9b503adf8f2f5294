"""Prints any list as a table of columns, and prints segments."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

import msgspec

from siteproof.cli.output.listings import cell, figure
from siteproof.cli.output.screen import Screen, show_total
from siteproof.model.dates import in_utc
from siteproof.model.lists.columns import LIST_SEPARATOR, ListColumn
from siteproof.model.lists.segments import SegmentInfo, SegmentPoint
from siteproof.model.results.records import Summary
from siteproof.model.text import display_width, printable, shorten
from siteproof.model.url.parsing import origin_of, relative_to

_ROWS_MEASURED = 200
_MAX_TEXT_CHARS = 60
_NUMBERS = ("integer", "number")


def show_table(screen: Screen, columns: Sequence[ListColumn], records: Iterable[Any], summary: Summary) -> None:
    """Print records in columns as wide as the first rows need. A URL is never cut, and a pipe gets whole values."""
    origin = origin_of(summary.start_url)

    def text_of(column: ListColumn, value: Any) -> str:
        if isinstance(value, list | dict):
            value = LIST_SEPARATOR.join(value) if isinstance(value, list) else msgspec.json.encode(value).decode()
        text = printable(cell(None if value == "" else value))
        if screen.size is None:
            return text
        if column.type == "url":
            return relative_to(origin, text)
        return shorten(text, _MAX_TEXT_CHARS) if column is not columns[-1] else text

    rows = ([text_of(column, column.value_of(record)) for column in columns] for record in records)
    if not (first := list(islice(rows, screen.size.lines if screen.size else _ROWS_MEASURED))):
        return
    headings = [column.name.upper() for column in columns]
    widths = [max(map(display_width, texts)) for texts in zip(headings, *first, strict=True)]

    def line_of(texts: list[str]) -> str:
        padding = (" " * (width - display_width(text)) for width, text in zip(widths, texts, strict=True))
        cells = zip(columns, texts, padding, strict=True)
        return "  ".join(pad + text if column.type in _NUMBERS else text + pad for column, text, pad in cells).rstrip()

    screen.line((line_of(headings), "bold"))
    for row in screen.screenful(chain(first, rows)):
        screen.line(line_of(row))


def show_columns(columns: Sequence[ListColumn]) -> None:
    screen, width = Screen(), max(len(column.name) for column in columns)
    for column in columns:
        choices = f" One of: {', '.join(filter(None, column.choices))}." if column.choices else ""
        screen.paragraph(column.help + choices, f"{column.name:<{width}}  {column.type:<7}  ")


def show_segments(screen: Screen, segments: Sequence[SegmentInfo], summary: Summary) -> None:
    if segments:
        screen.line((f"{'KIND':<9} {_figures('PAGES', 'SCORE', 'CAUSES', 'FINDINGS')}  NAME", "bold"))
    for one in screen.screenful(segments):
        key = f"  {one.key}" if one.kind == "template" else ""
        screen.line(f"{one.kind.replace('_', ' '):<9} {_figures_of(one)}  ", (one.name, "bold"), (key, "dim"))
    show_total(screen, len(segments), "segment", summary, filtered=False)
    screen.paragraph(
        "Give a name to --segment of causes, issues, pages, links, assets or report, or of audits for its trend."
    )


def show_trend(points: Sequence[SegmentPoint]) -> None:
    screen, width = Screen(), max(len(point.audit_id) for point in points)
    screen.line((f"Segment: {points[0].segment.name}", "bold"))
    figures = _figures("PAGES", "SCORE", "CAUSES", "FINDINGS")
    screen.line((f"{'AUDIT':<{width}}  {'STARTED':<20}  {'STATUS':<10} {figures}", "bold"))
    for point in points:
        started = in_utc(point.started_at)
        screen.line(f"{point.audit_id:<{width}}  {started}  {point.status:<10} {_figures_of(point.segment)}")


def _figures_of(segment: SegmentInfo) -> str:
    return _figures(*map(figure, (segment.pages, segment.score, segment.causes, sum(segment.issue_counts.values()))))


def _figures(pages: str, score: str, causes: str, findings: str) -> str:
    return f"{pages:>7} {score:>5} {causes:>6} {findings:>8}"
