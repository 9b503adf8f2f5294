"""Prints text for people. Only a terminal gets colour and wrapping, and control characters never reach it."""

import codecs
import io
import os
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TextIO, TypeVar

import typer

from siteproof.model.results.findings import Severity
from siteproof.model.text import counted, display_width, printable

if TYPE_CHECKING:
    from siteproof.model.results.records import Summary

T = TypeVar("T")
Style = Literal["bold", "dim", "red", "magenta", "yellow", "green", "cyan"]
StyledText = str | tuple[str, Style]

SEVERITY_STYLES: dict[str, Style] = {
    Severity.CRITICAL: "magenta",
    Severity.HIGH: "red",
    Severity.MEDIUM: "yellow",
    Severity.LOW: "cyan",
    Severity.INFO: "dim",
}
_MAX_WRAP_COLUMNS = 120
_LINES_AFTER_A_LIST = 6
_MIN_SHOWN = 2
_PLAIN_PUNCTUATION = {"…": "...", "“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "-", "→": "->"}


class Screen:
    """Prints styled lines and wrapped paragraphs to a stream, by default stdout."""

    def __init__(self, stream: TextIO | None = None, *, whole: bool = False) -> None:
        """With `whole`, a terminal gets all of a list, as a pipe does."""
        self._stream = stream or sys.stdout
        self.size = terminal_size(self._stream)
        self._coloured = bool(self.size) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._lines_left = self.size.lines - _LINES_AFTER_A_LIST if self.size and not whole else None
        self.shown: int | None = None  # How many items `screenful` has let through.

    def screenful(self, items: Iterable[T]) -> Iterator[T]:
        """Yield items until what was printed for them fills the terminal. A pipe gets them all."""
        self.shown = 0
        for item in items:
            if self._lines_left is not None and self._lines_left <= 0 and self.shown >= _MIN_SHOWN:
                return
            self.shown += 1
            yield item

    def line(self, *spans: StyledText) -> None:
        """Print one line, never wrapped, so that a URL or a command can be copied whole."""
        if self.size and self._lines_left is not None:
            self._lines_left -= max(1, -(-display_width("".join(map(_plain, spans))) // self.size.columns))
        if self._coloured:
            typer.echo("".join(map(_styled, spans)), self._stream, color=True)
        else:
            self._stream.write(printable("".join(map(_plain, spans))).rstrip() + "\n")

    def paragraph(self, text: str, lead: StyledText = "", style: Style | None = None) -> None:
        """Print `lead` and then the text, wrapped to line up after it."""
        indent = len(_plain(lead))
        for row in self._wrap(text, indent):
            self.line(lead, (row, style) if style else row)
            lead = " " * indent

    def labelled(self, label: str, text: str, style: Style = "bold") -> None:
        self.paragraph(text, (f"{label} ", style))

    def warnings(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.labelled("Warning:", warning, "yellow")

    def clipped(self, text: str, used: int) -> str:
        """Return as much of the text as fits on a terminal's line after `used` columns."""
        room = self.size.columns - used if self.size else display_width(text)
        if display_width(text) <= room:
            return text
        text = text[: max(room, 0)]
        while text and display_width(text) >= room:
            text = text[:-1]
        return text and f"{text}…"

    def _wrap(self, text: str, indent: int) -> list[str]:
        if self.size is None:
            return [text]
        width = max(min(self.size.columns, _MAX_WRAP_COLUMNS) - indent, 20)
        return textwrap.wrap(printable(text), width, break_long_words=False, break_on_hyphens=False) or [""]


def severity_label(severity: str) -> StyledText:
    return f"{severity:<10}", SEVERITY_STYLES[severity]


def show_total(
    screen: Screen,
    count: int,
    noun: str,
    summary: "Summary",
    filtered: bool,
    accepted: int = 0,
    can_export: bool = False,
) -> None:
    """Print the lines that end a list: how long it is, of which audit, and how to get the rows that were not shown.

    `accepted` rows are among `count`, and are stated apart.
    """
    if count:
        screen.line()
    amount = counted(count - accepted, f"matching {noun}" if filtered else noun)
    amount += f", and {accepted:,} accepted," if accepted else ""
    screen.paragraph(f"{amount} in audit {summary.audit_id} of {summary.start_url}")
    if screen.shown and screen.shown < count:
        export = ", or write them to a file with -o FILE.csv" if can_export else ""
        screen.paragraph(f"These are the first {screen.shown:,}. For all, add --limit {count}{export}.", style="yellow")


def terminal_size(stream: TextIO) -> os.terminal_size | None:
    """Return the size of the stream's terminal, or None if it is not a terminal."""
    try:
        size = os.get_terminal_size(stream.fileno())
    except (OSError, ValueError):
        return None
    return os.terminal_size((size.columns or 80, size.lines or 24))


def prepare_streams() -> None:
    """Make printing safe: a closed stream discards text, and a character that cannot be shown gets a plainer one."""
    if not (sys.stdout and sys.stderr):
        nowhere = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115 (it lasts as long as the process)
        sys.stdout, sys.stderr = sys.stdout or nowhere, sys.stderr or nowhere
    codecs.register_error("siteproof-plain", _plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="siteproof-plain")


def _plainer(error: UnicodeError) -> tuple[str, int]:
    """Handle an encoding error by replacing punctuation with ASCII, and any other character with "?"."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(_PLAIN_PUNCTUATION.get(char, "?") for char in error.object[error.start : error.end]), error.end


def _plain(span: StyledText) -> str:
    return span if isinstance(span, str) else span[0]


def _styled(span: StyledText) -> str:
    text = printable(_plain(span))
    if isinstance(span, str):
        return text
    if span[1] == "bold":
        return typer.style(text, bold=True)
    if span[1] == "dim":
        return typer.style(text, dim=True)
    return typer.style(text, fg=span[1], bold=True)
