"""The measures that change a site: single faults, pairs of faults, and standard remedies."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from benchmarks.understanding.auditor import Auditor
from benchmarks.understanding.describe import describe_causes
from benchmarks.understanding.scoring import Result, by_cause, new_findings, newly_urgent, split_pair


@dataclass(frozen=True)
class Case:
    """One trial. With `no effect`, the audit did not show a fault, which is not a pass."""

    name: str
    verdict: Literal["pass", "FAIL", "no effect"]
    note: str
    details: Iterable[str] = ()


def try_faults(auditor: Auditor, wanted: str) -> Iterator[Case]:
    """One change, one cause."""
    for fault in auditor.application.faults:
        if wanted in fault.name:
            before, after = auditor.small(), auditor.small(fault)
            groups = by_cause(new_findings(before, after))
            verdict = "no effect" if not groups else "pass" if len(groups) == 1 else "FAIL"
            note = f"{sum(map(len, groups.values()))} new findings in {len(groups)} causes"
            yield Case(fault.name, verdict, note, describe_causes(after, groups))


def try_pairs(auditor: Auditor, wanted: str) -> Iterator[Case]:
    """One cause, one change."""
    for pair in auditor.application.pairs:
        if wanted in (name := f"{pair.first.name} + {pair.second.name}"):
            both = auditor.small(pair.first, pair.second)
            first, second = split_pair(pair.rule_id, auditor.small(), auditor.small(pair.first), both)
            shared = by_cause(first).keys() & by_cause(second).keys()
            verdict = "no effect" if not (first and second) else "FAIL" if shared else "pass"
            note = f"{len(first)} and {len(second)} findings of {pair.rule_id}, {len(shared)} shared causes"
            details = (line for side in (first, second) for line in describe_causes(both, by_cause(side)))
            yield Case(name, verdict, note, details)


def try_remedies(auditor: Auditor, wanted: str) -> Iterator[Case]:
    """Good practice is not punished."""
    for remedy in auditor.application.remedies:
        if wanted in remedy.name:
            before, after = auditor.small(), auditor.small(remedy)
            urgent = newly_urgent(before, after)
            has_fallen = (after.score or 0) < (before.score or 0)
            verdict = "FAIL" if urgent or has_fallen else "pass"
            note = f"score {before.score} to {after.score}, {len(urgent)} new high or critical causes"
            note += "; no page or finding changed" if _seen(before) == _seen(after) else ""
            details = describe_causes(after, by_cause(new_findings(before, after)) | urgent)
            yield Case(remedy.name, verdict, note, details)


def _seen(result: Result) -> object:
    """Returns what a remedy usually changes. One that only marks links as nofollow changes none of it."""
    pages = {(p.url, p.status, p.indexable, p.canonical, p.blocked_by, p.in_sitemap) for p in result.pages.values()}
    return pages, result.findings.keys()
