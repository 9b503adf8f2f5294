"""Chooses what a short report says of an audit: its first causes, and what it cannot vouch for."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from siteproof.model.config.target import FOLDER_URL
from siteproof.model.results.findings import Outcome, Severity
from siteproof.model.results.records import Cause
from siteproof.model.text import counted
from siteproof.report.phrases import by_severity
from siteproof.report.source import Reportable

_MAX_OF_ONE_RULE = 2

_Group = Literal["now", "later", "notes"]


def subject(audit: Reportable) -> str:
    """Return what was audited: the start URL, or the name of a folder that has no published address."""
    summary = audit.summary
    return summary.site if summary.start_url == FOLDER_URL else summary.start_url


def cut_short_notice(audit: Reportable) -> str | None:
    """Return the notice of an audit that stopped early, which is its first limitation, or None if it did not.

    An audit that left only filter, search and tool URLs unread has none, since it missed nothing that matters.
    """
    is_cut_short = audit.summary.status == "partial" and not audit.summary.only_variants_unread
    return audit.limitations[0] if is_cut_short and audit.limitations else None


class TopCauses(NamedTuple):
    """The causes that a short report shows, with the words that go around them."""

    causes: list[Cause]
    heading: str
    share: str  # As in " (5 of 23 causes)". It is empty if all are shown.
    rest: str  # A sentence or two that count the others.


def top_causes(audit: Reportable, room: int) -> TopCauses:
    """Choose up to `room` causes that are not accepted: those worth doing now, or the first ones if none is.

    Causes of severity info are chosen only if there is no worse one.
    """
    chosen: dict[_Group, list[Cause]] = defaultdict(list)
    counts: dict[_Group, Counter[str]] = defaultdict(Counter)
    for cause in audit.causes():
        if cause.accepted:
            continue
        group: _Group = "now" if cause.urgent else "notes" if cause.severity is Severity.INFO else "later"
        counts[group][cause.severity] += 1
        # A short list says several things, rather than one thing several times.
        if len(top := chosen[group]) < room and sum(one.rule_id == cause.rule_id for one in top) < _MAX_OF_ONE_RULE:
            top.append(cause)
    shown: _Group = "now" if chosen["now"] else "later" if chosen["later"] else "notes"
    top, total = chosen[shown], sum(count.total() for count in counts.values())
    counts[shown] -= Counter(cause.severity for cause in top)
    now, later = counts["now"].total(), counts["later"] + counts["notes"]
    sentences = [f"{now:,} more {'is' if now == 1 else 'are'} worth doing now."] if now else []
    sentences += [f"{later.total():,} can wait: {by_severity(later)}."] if later else []
    share = f" ({len(top)} of {total:,} causes)" if total > len(top) else ""
    return TopCauses(top, "Notes" if shown == "notes" else "Fix first", share, " ".join(sentences))


def unchecked_lines(audit: Reportable) -> Iterator[str]:
    """Yield a line for each thing that was not checked, except the cut-short notice. Rules share a line by reason."""
    by_reason = defaultdict(list)
    for rule_id, result in audit.rules.items():
        if result.outcome is Outcome.ERROR:
            yield f"{rule_id} failed to run: {result.reason}"
        elif result.not_checked or result.outcome is Outcome.NOT_CHECKED:
            for reason in (result.reason or "").split("; "):
                by_reason[reason].append(rule_id)
    yield from (limitation for limitation in audit.limitations if limitation != cut_short_notice(audit))
    for reason, rule_ids in by_reason.items():
        names = ", ".join(rule_ids) if len(rule_ids) <= 2 else counted(len(rule_ids), "rule")
        yield f"{names}: {reason}" if reason else names
