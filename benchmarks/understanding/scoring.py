"""The arithmetic of the measures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import comb

from siteproof import Cause, Issue, PageInfo, Severity

_URGENT = (Severity.CRITICAL, Severity.HIGH)


@dataclass(frozen=True)
class Result:
    """What an audit says: causes by id in their rank, findings by fingerprint, and pages by URL."""

    score: int | None
    causes: Mapping[str, Cause]
    findings: Mapping[str, Issue]
    pages: Mapping[str, PageInfo]


def new_findings(before: Result, after: Result) -> list[Issue]:
    """Returns the findings that a change brought.

    A page that it added or moved has old faults too: the site's, which join an old cause, and those that it had at its
    old URL. They are left out.
    """
    added = after.pages.keys() - before.pages.keys()
    old_causes = {issue.cause_id for key, issue in after.findings.items() if key in before.findings}
    ended = {
        (issue.rule_id, issue.evidence.snippet) for key, issue in before.findings.items() if key not in after.findings
    }

    def is_old(issue: Issue) -> bool:
        return issue.url in added and (issue.cause_id in old_causes or (issue.rule_id, issue.evidence.snippet) in ended)

    return [issue for key, issue in after.findings.items() if key not in before.findings and not is_old(issue)]


def by_cause(findings: Iterable[Issue]) -> dict[str, list[Issue]]:
    groups = defaultdict(list)
    for issue in findings:
        groups[issue.cause_id].append(issue)
    return dict(groups)


def split_pair(rule_id: str, before: Result, first: Result, both: Result) -> tuple[list[Issue], list[Issue]]:
    """Returns the rule's new findings in the audit of two faults: those of the first fault, and those of the second."""
    new = [issue for issue in new_findings(before, both) if issue.rule_id == rule_id]
    return (
        [issue for issue in new if issue.fingerprint in first.findings],
        [issue for issue in new if issue.fingerprint not in first.findings],
    )


def newly_urgent(before: Result, after: Result) -> dict[str, list[Issue]]:
    """Returns the high and critical causes that were not so before, or that gained such findings."""
    was_urgent = {key for key, issue in before.findings.items() if before.causes[issue.cause_id].severity in _URGENT}
    gained = by_cause(issue for issue in new_findings(before, after) if issue.severity in _URGENT)
    return {
        cause_id: gained.get(cause_id, issues)
        for cause_id, issues in by_cause(after.findings.values()).items()
        if after.causes[cause_id].severity in _URGENT
        and (cause_id in gained or was_urgent.isdisjoint(issue.fingerprint for issue in issues))
    }


@dataclass(frozen=True)
class Agreement:
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def pairwise(labels: Iterable[tuple[str, str | None]]) -> Agreement:
    """Compares two groupings, from each page's true and found template. A page with none found is in no pair."""
    pages = list(labels)
    in_both = _pairs(Counter(page for page in pages if page[1] is not None).values())
    true = _pairs(Counter(true for true, _ in pages).values())
    found = _pairs(Counter(found for _, found in pages if found is not None).values())
    return Agreement(in_both / found if found else 1.0, in_both / true if true else 1.0)


def _pairs(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def count_types(labels: Iterable[tuple[str, str | None]]) -> Counter[str]:
    """Counts pages, from their true and found types, as `right`, `other` (no guess) or `wrong`."""
    return Counter(
        "right" if found == true else "other" if found in ("other", None) else "wrong" for true, found in labels
    )
