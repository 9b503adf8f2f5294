"""Writes findings, and how each rule ran."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from siteproof.model.results.findings import Finding, Severity
from siteproof.model.results.locations import Location
from siteproof.model.results.records import RuleInfo
from siteproof.model.text import storable
from siteproof.store.audit.drafts import Drafts, Lead
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import pack_ids, unpack_ids
from siteproof.store.database import insert

# Findings are buffered up to these limits so that repeats can be merged. One that recurs after a flush gets a new row.
_MAX_DISTINCT_FINDINGS = 10_000
_MAX_OCCURRENCES = 250_000
_NUMBERS = 4  # Each occurrence has a page, a line, a column, and the number of like elements on its page.


class FindingWriter:
    """Writes findings and rule runs. A finding that repeats is stored once, with the pages that have it."""

    def __init__(self, file: AuditFile) -> None:
        self.drafts = Drafts(file)
        self._file = file
        self._sql = file.sql
        self._buffer: dict[tuple[Lead, str | None, str, str, str, str | None], list[int]] = {}
        self._occurrences = 0

    def add(self, page_id: int, finding: Finding, location: Location, lead: Lead) -> None:
        """Buffer one finding on one page."""
        at = finding.at
        identity = (lead, finding.target, finding.key, finding.detail, at.snippet, location.selector)
        self._buffer.setdefault(identity, []).extend((page_id, at.line or 0, location.column or 0, location.repeats))
        self._occurrences += 1
        if len(self._buffer) >= _MAX_DISTINCT_FINDINGS or self._occurrences >= _MAX_OCCURRENCES:
            self.flush()

    def flush(self) -> None:
        """Write the buffered findings as drafts, which have no cause yet."""
        for (lead, target, key, detail, snippet, selector), numbers in self._buffer.items():
            pages, lines, columns, repeats = (numbers[start::_NUMBERS] for start in range(_NUMBERS))
            row = {
                "rule_id": lead.rule_id,
                "severity": lead.severity.value,
                "cause_id": "",
                "target": target and storable(target),
                "key": storable(key),
                "detail": storable(detail),
                "snippet": storable(snippet),
                "pages": pack_ids(pages),
                "lines": pack_ids(lines),
                "accepted": lead.accepted,
                "selector": selector and storable(selector),
                "columns": pack_ids(columns) if any(columns) else None,
            }
            self.drafts.add(
                insert(self._sql, "findings", row), lead, sum(1 / (one or 1) for one in repeats) / len(pages)
            )
        self._buffer.clear()
        self._occurrences = 0

    def failing(self, rule_id: str, size: int, severity: Severity | None = None) -> NDArray[np.bool_]:
        """Return, for each URL id, whether the rule has a finding there that is not accepted.

        With `severity`, only findings of exactly that severity count.
        """
        mask = np.zeros(size, dtype=bool)
        query = "SELECT pages FROM findings WHERE rule_id = ? AND accepted IS NULL AND severity = coalesce(?, severity)"
        for (pages,) in self._file.rows(query, rule_id, severity and severity.value):
            mask[unpack_ids(pages)] = True
        return mask

    def counts(self) -> tuple[dict[str, int], int]:
        """Return the number of findings that are not accepted, by severity, and the number of accepted ones."""
        counts, accepted = dict.fromkeys((severity.value for severity in Severity), 0), 0
        query = "SELECT severity, accepted IS NOT NULL, sum(length(pages)) / 4 FROM findings GROUP BY 1, 2"
        for severity, is_accepted, count in self._file.rows(query):
            if is_accepted:
                accepted += count
            else:
                counts[severity] = count
        return counts, accepted

    def record_run(self, rule: RuleInfo, fix: str, signature: str | None, verdicts: bytes, *, applies: bool) -> None:
        """Store how a rule ran. A later audit needs this to prove that a finding is fixed.

        `verdicts` has a `Judged` for each URL id. `signature` changes when the rule does, and is None if the rule could
        not run.
        """
        row = {
            "rule_id": rule.id,
            "fix": fix,
            "help": msgspec.json.encode(rule).decode(),
            "signature": signature,
            "applies": applies,
            "verdicts": self._file.packer.pack(verdicts),
        }
        insert(self._sql, "rule_runs", row)
