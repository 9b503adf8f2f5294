"""The totals that every output states."""

from collections.abc import Mapping
from typing import NamedTuple

from siteproof.model.results.findings import Severity
from siteproof.model.results.records import Summary
from siteproof.model.text import counted


class Totals(NamedTuple):
    """A total of findings or of causes counts notes too. It never counts accepted ones, which are stated beside it."""

    findings: int
    causes: int
    notes: int  # The causes of severity info, which ask for no work.
    accepted: int  # Findings.

    @classmethod
    def of(cls, summary: Summary, open_causes: Mapping[str, int]) -> "Totals":
        """`open_causes` counts the causes that are not accepted, by severity."""
        notes = open_causes.get(Severity.INFO, 0)
        return cls(finding_total(summary), sum(open_causes.values()), notes, summary.accepted)

    @property
    def to_fix(self) -> int:
        return self.causes - self.notes

    @property
    def lead(self) -> str:
        """The start of a sentence, as in "Its 40 findings come down to 6 causes"."""
        verb = "comes" if self.findings == 1 else "come"
        return f"Its {counted(self.findings, 'finding')} {verb} down to {counted(self.causes, 'cause')}"


def finding_total(summary: Summary) -> int:
    """Return how many findings an audit has: all that are not accepted, whatever their severity."""
    return sum(summary.issue_counts.values())
