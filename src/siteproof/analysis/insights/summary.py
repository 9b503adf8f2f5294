"""Writes a few plain sentences on what to fix first."""

from collections import Counter
from collections.abc import Iterable

from siteproof.model.results.findings import Severity
from siteproof.model.results.records import Cause, Summary
from siteproof.model.results.totals import Totals
from siteproof.model.text import counted

_LEAD_INS = ("Fix first", "Then", "After that")


def summary_of(summary: Summary, causes: Iterable[Cause]) -> str:
    if not summary.pages:
        return "The audit read no page, so it checked nothing."
    first: dict[str, Cause] = {}  # One of each rule, so that three sentences say three things.
    open_causes: Counter[str] = Counter()
    for cause in causes:
        if not cause.accepted:
            open_causes[cause.severity] += 1
            if cause.severity is not Severity.INFO and len(first) < len(_LEAD_INS):
                first.setdefault(cause.rule_id, cause)
    pages = summary.coverage or counted(summary.pages, "page")
    is_part = summary.stop_reason and not summary.only_variants_unread
    read = f"{pages}, which is only part of the site" if is_part else pages
    sentences = [f"The audit read {read}" + ("." if summary.score is None else f", and scored {summary.score} of 100.")]
    totals = Totals.of(summary, open_causes)
    if totals.to_fix:
        notes = f", {totals.notes:,} of them {'a note' if totals.notes == 1 else 'notes'}" if totals.notes else ""
        sentences.append(f"{totals.lead}{notes}.")
    else:
        sentences.append("It found nothing to fix in what it could check.")
    sentences += [f"{lead}: {cause.title}." for lead, cause in zip(_LEAD_INS, first.values(), strict=False)]
    return " ".join(sentences)
