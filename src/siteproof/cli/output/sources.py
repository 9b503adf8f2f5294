"""Prints a page's HTML, and what a search found."""

import sys
from itertools import islice

from siteproof.cli.output.screen import Screen
from siteproof.model.results.records import Summary
from siteproof.model.results.sources import Match, PageSource
from siteproof.model.text import counted, printable
from siteproof.service.sources.search import Search

_MAX_SHOWN_VALUES = 5
_LINES_PER_MATCH = 3


def notices_of(page: PageSource) -> list[str]:
    """Return what a reader of the HTML could not tell from it."""
    notices = ["Only the start of this page was read."] if page.truncated else []
    if page.has_rendered and not page.rendered:
        notices.append("This page was rendered, so its findings name lines of what --rendered prints.")
    return notices


def show_source(page: PageSource) -> None:
    """Print the HTML. Of its control characters, only tabs and line feeds are left."""
    for line in page.html.removesuffix("\n").split("\n"):
        sys.stdout.write("\t".join(map(printable, line.split("\t"))) + "\n")


def show_search(search: Search, summary: Summary, *, absent: bool, with_values: bool, written_to: str | None) -> None:
    """Print the pages found, of which a terminal gets a screenful, and then how many there are."""
    screen, shown = Screen(), 0
    room = max(screen.size.lines - 5, 15) // (1 if absent else _LINES_PER_MATCH) if screen.size else None
    for match in islice(search, 0 if written_to else room):
        _show_match(screen, match, with_values=with_values)
        shown += 1
    if shown:
        screen.line()
    verb = ("lacks" if absent else "has") if search.total == 1 else ("lack" if absent else "have")
    screen.paragraph(
        f"{search.total:,} of {counted(search.searched, 'page')} {verb} it, "
        f"in audit {summary.audit_id} of {summary.start_url}"
    )
    if written_to:
        screen.line(f"Wrote {written_to}")
    elif shown < search.total:
        screen.paragraph(f"Shown: the first {shown:,}." + (" -o FILE writes them all." if shown == room else ""))


def _show_match(screen: Screen, match: Match, *, with_values: bool) -> None:
    notes = [f"{match.count:,} {'match' if match.count == 1 else 'matches'}"] if match.count else []
    notes += [f"line {match.line}"] if match.line else []
    notes += [f"status {match.status}"] if match.status != 200 else []
    screen.line((match.url, "bold"), (f"  {', '.join(notes)}", "dim"))
    if match.snippet:
        screen.line("    ", screen.clipped(match.snippet, 4))
    values = [value for value in dict.fromkeys(match.values) if value]
    if with_values and values and values != [match.snippet]:
        text = " | ".join([*values[:_MAX_SHOWN_VALUES], *(["…"] if len(values) > _MAX_SHOWN_VALUES else [])])
        screen.line(("    values: ", "dim"), screen.clipped(text, 12))
