"""Writes a few plain sentences on what to fix first."""

from collections.abc import Iterable

from siteproof.model.results.findings import Severity
from siteproof.model.results.records import Cause, Summary
from siteproof.model.text import counted

_LEAD_INS = ("Fix first", "Then", "After that")


def summary_of(summary: Summary, causes: Iterable[Cause]) -> str:
    first: dict[str, Cause] = {}  # One of each rule, so that three sentences say three things.
    total = 0
    for cause in causes:
        if cause.severity is not Severity.INFO and not cause.accepted:
            total += 1
            if len(first) < len(_LEAD_INS):
                first.setdefault(cause.rule_id, cause)
    pages = summary.coverage or counted(summary.pages, "page")
    is_part = summary.stop_reason and not summary.only_variants_unread
    read = f"{pages}, which is only part of the site" if is_part else pages
    sentences = [f"The audit read {read}" + ("." if summary.score is None else f", and scored {summary.score} of 100.")]
    if total:
        findings = sum(count for severity, count in summary.issue_counts.items() if severity != Severity.INFO)
        verb = "comes" if findings == 1 else "come"
        sentences.append(f"Its {counted(findings, 'finding')} {verb} down to {counted(total, 'cause')}.")
    else:
        sentences.append("It found nothing to fix in what it could check.")
    sentences += [f"{lead}: {cause.title}." for lead, cause in zip(_LEAD_INS, first.values(), strict=False)]
    return " ".join(sentences)
