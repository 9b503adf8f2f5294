"""The one screen that ends an audit."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from siteproof.cli.invocation import command_line
from siteproof.cli.progress import duration
from siteproof.cli.screen import SEVERITY_STYLES, Screen, Span, Style, severity_label
from siteproof.model.findings import Outcome
from siteproof.model.results import Cause, Summary
from siteproof.model.text import counted, shorten
from siteproof.report.json import Reportable

_INDENT = " " * 10
_MOST_NOTES = 4
_STOPS = {
    "request_budget": "The request budget ran out. To read more, raise --request-budget.",
    "time_limit": "Time ran out. To read more, raise --max-time.",
    "throttled": "The site kept asking us to slow down. Try later, with a slower --pace.",
    "interrupted": "The audit was interrupted.",
}


def show_summary(audit: Reportable, warnings: Sequence[str], stored_as: Sequence[str] | None) -> None:
    """`stored_as` holds the arguments that find the audit again, or is None if it was not stored."""
    screen, summary = Screen(), audit.summary
    if notice := cut_short_notice(summary):
        screen.labelled("Partial audit:", notice, "yellow")
    figures = f"{counted(summary.pages, 'page')}, {counted(summary.requests.total, 'request')}"
    screen.line((summary.start_url, "bold"), f"  {figures}, {duration(summary.duration_s)}")
    screen.line(*_score(summary))
    _show_causes(screen, audit)
    gaps = list(_gaps(audit))
    if gaps or warnings:
        screen.line()
    if gaps:
        screen.line(("Not checked", "bold"))
    for gap in _first_few(gaps):
        screen.paragraph(gap, "  - ")
    screen.warnings(_first_few(warnings))
    screen.line()
    if stored_as is None:
        screen.paragraph("Nothing was stored. To see every finding, run it again with --json, or without --no-store.")
    else:
        listing = "issues" if any(summary.issue_counts.values()) else "pages"
        screen.line(("Next: ", "bold"), command_line(listing, *stored_as))


def cut_short_notice(summary: Summary) -> str | None:
    if summary.status == "complete":
        return None
    known = summary.pages + summary.discovered_not_crawled
    read = f"{counted(summary.pages, 'page')} read."
    if known > summary.pages:
        rounded = round(known, 2 - len(str(known))) if known >= 1000 else known
        read = f"{summary.pages:,} of about {rounded if rounded > summary.pages else known:,} pages."
    if summary.stop_reason == "page_limit":
        # The pages that were not read will link to more, so leave room for them.
        step = 10 ** (len(str(2 * known)) - 1)
        return f"{read} To read them all, pass --max-pages {math.ceil(2 * known / step) * step}."
    return f"{read} {_STOPS.get(summary.stop_reason or '', '')}".strip()


def _score(summary: Summary) -> Iterator[Span]:
    if summary.score is None:
        yield "No score", "bold"
    else:
        style: Style = "green" if summary.score >= 90 else "yellow" if summary.score >= 50 else "red"
        yield f"Score {summary.score}/100", style
    counts = {severity: count for severity, count in summary.issue_counts.items() if count}
    yield f"  {counted(sum(counts.values()), 'finding')}: " if counts else "  No findings."
    for position, (severity, count) in enumerate(counts.items()):
        yield ", " if position else ""
        yield f"{count:,} {severity}", SEVERITY_STYLES[severity]


def _show_causes(screen: Screen, audit: Reportable) -> None:
    causes = iter(audit.causes())
    top = list(islice(causes, 3 if screen.size and screen.size.lines < 32 else 5))
    if not top:
        return
    others = sum(1 for _ in causes)
    screen.line()
    screen.line(("Fix first", "bold"), f" ({len(top)} of {len(top) + others:,} causes)" if others else "")
    for cause in top:
        _show_cause(screen, cause)


def _show_cause(screen: Screen, cause: Cause) -> None:
    screen.paragraph(shorten(cause.title, 200), severity_label(cause.severity), "bold")
    screen.paragraph(cause.fix, _INDENT)
    example = f"{', e.g.' if cause.count > 1 else ':'} {cause.examples[0]}" if cause.examples else ""
    screen.paragraph(f"{cause.rule_id}, {counted(cause.count, 'finding')}{example}", _INDENT, "dim")


def _gaps(audit: Reportable) -> Iterator[str]:
    """What the audit cannot vouch for. Rules that share a reason share a line."""
    by_reason = defaultdict(list)
    for rule_id, result in audit.rules.items():
        if result.outcome is Outcome.ERROR:
            yield f"{rule_id} failed to run, which is a bug in siteproof: {result.reason}"
        elif result.not_checked or result.outcome is Outcome.NOT_CHECKED:
            by_reason[result.reason].append(rule_id)
    yield from audit.limitations
    for reason, rule_ids in by_reason.items():
        names = ", ".join(rule_ids) if len(rule_ids) <= 2 else counted(len(rule_ids), "rule")
        yield f"{names}: {reason}" if reason else names


def _first_few(notes: Sequence[str]) -> list[str]:
    if len(notes) <= _MOST_NOTES + 1:
        return list(notes)
    return [*notes[:_MOST_NOTES], f"{len(notes) - _MOST_NOTES:,} more are in the output of --json."]
