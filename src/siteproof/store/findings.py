"""Writes what analysis concludes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
import numpy as np
from numpy.typing import NDArray

from siteproof.model.findings import Finding, stable_id
from siteproof.model.results import ListedResult, RuleInfo
from siteproof.model.text import storable
from siteproof.store.audit_file import AuditFile
from siteproof.store.packing import pack_ids

# What is held back so that repeats can be merged. A finding that outlives a flush just takes a further row.
_MAX_DISTINCT = 10_000
_MAX_OCCURRENCES = 500_000


@dataclass(slots=True)
class _Occurrences:
    pages: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # 0 where there is none.
    equity: float = 0.0


class FindingWriter:
    """Stores a finding that repeats once, with the pages that have it."""

    def __init__(self, file: AuditFile, rules: Iterable[RuleInfo], origin: str) -> None:
        self._file = file
        self._rules = {rule.id: rule for rule in rules}
        self._origin = origin
        self._held: dict[tuple[str, str | None, str | None, str, str, str], _Occurrences] = {}
        self._occurrences = 0

    def add(self, rule_id: str, page_id: int, equity: float, finding: Finding) -> None:
        identity = (rule_id, finding.cause, finding.target, finding.key, finding.detail, finding.at.snippet)
        held = self._held.get(identity) or self._held.setdefault(identity, _Occurrences())
        held.pages.append(page_id)
        held.lines.append(finding.at.line or 0)
        held.equity += equity
        self._occurrences += 1
        if len(self._held) >= _MAX_DISTINCT or self._occurrences >= _MAX_OCCURRENCES:
            self.flush()

    def flush(self) -> None:
        sql = self._file.sql
        for (rule_id, cause, target, key, detail, snippet), held in self._held.items():
            rule = self._rules[rule_id]
            cause = storable(cause or "")
            cause_id = stable_id(rule_id, cause.replace(self._origin, ""))
            texts = (target and storable(target), storable(key), storable(detail), storable(snippet))
            sql.execute(
                "INSERT INTO findings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (rule_id, rule.severity.value, cause_id, *texts, pack_ids(held.pages), pack_ids(held.lines)),
            )
            title = cause or rule.summary.removesuffix(".")
            sql.execute(
                """INSERT INTO causes VALUES (?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (id) DO UPDATE SET count = count + excluded.count, equity = equity + excluded.equity""",
                (cause_id, rule_id, rule.severity.value, rule.severity.rank, title, len(held.pages), held.equity),
            )
        self._held.clear()
        self._occurrences = 0

    def discard(self, rule_id: str) -> None:
        """Forgets the findings of a rule that crashed: they cannot be trusted."""
        self.flush()
        self._file.sql.execute("DELETE FROM findings WHERE rule_id = ?", (rule_id,))
        self._file.sql.execute("DELETE FROM causes WHERE rule_id = ?", (rule_id,))

    def record_run(self, rule_id: str, judged: bytes) -> None:
        """`judged` has a byte for each URL id: 1 where the rule saw all that it needed. Proof of a fix rests on it."""
        row = (rule_id, self._rules[rule_id].fix, self._file.packer.pack(judged))
        self._file.sql.execute("INSERT INTO rule_runs VALUES (?, ?, ?)", row)


def save_graph(
    file: AuditFile,
    depth: NDArray[np.int32],
    reached_from: NDArray[np.uint32],
    inlinks: NDArray[np.int64],
    equity: NDArray[np.float64],
) -> None:
    """Each array is indexed by URL id. A depth below 0 means that links do not reach the URL."""
    url_ids = np.flatnonzero((depth >= 0) | (inlinks > 0) | (equity > 0))
    for start in range(0, len(url_ids), 10_000):
        ids = url_ids[start : start + 10_000]
        columns = (ids, depth[ids], reached_from[ids], inlinks[ids], equity[ids].round(4))
        file.sql.executemany(
            "INSERT INTO graph VALUES (?, nullif(?, -1), nullif(?, 0), ?, nullif(?, 0))",
            zip(*(column.tolist() for column in columns), strict=True),
        )


def save_listed_results(file: AuditFile, results: Iterable[ListedResult]) -> None:
    query = "UPDATE url_list SET result = ? WHERE url_id = (SELECT id FROM urls WHERE url = ?)"
    for result in results:
        file.sql.execute(query, (msgspec.json.encode(result).decode(), result.url))
