"""Reads what a comparison needs of an audit: its findings, how its rules ran, and what it saw of each URL."""

from collections.abc import Iterator
from enum import IntFlag
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from siteproof.model.results.findings import Severity
from siteproof.store.audit.comparison import FindingFields, Identities, Mark, unpack_identities
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Ids, unpack_ids
from siteproof.store.queries.index import finding_kinds


class UrlState(IntFlag):
    """How an audit saw a URL."""

    PAGE = 1  # Its status was 200.
    RENDERED = 2
    AMONG_ALL_RENDERED = 4  # The audit rendered every page.


_CARRIED_COLUMNS = ", ".join(("lines", "paths", "seen_as", *FindingFields._fields))


class FindingRow(NamedTuple):
    """A stored finding, with its line on each of its pages."""

    fields: FindingFields
    lines: Ids
    pages: Ids | list[str]  # Ids of the audit's own URLs, or the paths of a carried finding.
    seen_as: bytes = b""  # For a carried finding: the `UrlState` flags of each path when it was found.
    selector: str | None = None
    columns: Ids | None = None


class RuleRun(NamedTuple):
    """How a rule ran in an audit. `signature` changes when the rule does, and is None if it could not run."""

    signature: str | None
    applies: bool


class RequestedUrl(NamedTuple):
    """A URL that was requested. Its status is 0 if there was no response."""

    url_id: int
    status: int
    is_page: bool
    is_whole: bool  # All its HTML was read.


class PageFacts(NamedTuple):
    """The facts of a page whose changes a comparison reports."""

    status: int | None
    title: str | None
    canonical: str | None
    indexable: bool


class StoredHistory:
    """Reads one of the two audits in a comparison."""

    def __init__(self, file: AuditFile) -> None:
        self._file = file

    def rule_ids(self, *, with_carried: bool) -> list[tuple[int, str]]:
        """Return the severity's rank and the id of each rule that has findings."""
        carried = self._file.rows("SELECT DISTINCT rule_id, severity FROM carried") if with_carried else ()
        return [(Severity(severity).rank, rule_id) for rule_id, severity in {*finding_kinds(self._file), *carried}]

    def cause_sizes(self, *, with_carried: bool) -> Iterator[tuple[str, int]]:
        """Yield each cause's id, with how many findings it has."""
        query = """SELECT cause_id, sum(size) / 4 FROM (
                SELECT cause_id, length(lines) AS size FROM findings
                UNION ALL SELECT cause_id, length(lines) FROM carried WHERE ?
            ) GROUP BY 1"""
        return self._file.rows(query, with_carried)

    def roots_explaining(self, rule_id: str) -> Iterator[tuple[str, str]]:
        """Yield the id and the root's rule of each cause that has taken in findings of this rule."""
        return self._file.rows("SELECT id, rule_id FROM causes WHERE instr(rules, ?)", f" {rule_id}:")

    def root_rule(self, cause_id: str) -> str | None:
        """Return the rule of a cause's root, or None if the audit only carries findings of that cause."""
        return next((one for (one,) in self._file.rows("SELECT rule_id FROM causes WHERE id = ?", cause_id)), None)

    def runs(self) -> dict[str, RuleRun]:
        rows = self._file.rows("SELECT rule_id, signature, applies FROM rule_runs")
        return {rule_id: RuleRun(signature, bool(applies)) for rule_id, signature, applies in rows}

    def verdicts(self, rule_id: str, size: int) -> NDArray[np.uint8]:
        """Return how the rule judged each URL id, as `Judged` values. They are all 0 if the rule did not run."""
        for (packed,) in self._file.rows("SELECT verdicts FROM rule_runs WHERE rule_id = ?", rule_id):
            with self._file.errors():
                return np.frombuffer(self._file.packer.unpack(packed, bytes), np.uint8)
        return np.zeros(size, dtype=np.uint8)

    def count(self, rule_id: str) -> int:
        """Return the number of the rule's findings, including the carried ones."""
        query = """SELECT (SELECT total(length(lines)) FROM findings WHERE rule_id = ?)
            + (SELECT total(length(lines)) FROM carried WHERE rule_id = ?)"""
        return int(next(self._file.rows(query, rule_id, rule_id))[0]) // 4

    def count_accepted(self) -> int:
        """Return the number of accepted findings that this audit saw itself."""
        return (
            int(next(self._file.rows("SELECT total(length(lines)) FROM findings WHERE accepted IS NOT NULL"))[0]) // 4
        )

    def findings(self, rule_id: str) -> Iterator[FindingRow]:
        """Yield the rule's findings that this audit saw itself."""
        query = """SELECT lines, findings.pages, findings.selector, columns, findings.rule_id, findings.severity,
                cause_id, target, key, detail, snippet, findings.accepted, title, signature
            FROM findings JOIN causes ON causes.id = cause_id JOIN rule_runs ON rule_runs.rule_id = findings.rule_id
            WHERE findings.rule_id = ? ORDER BY findings.id"""
        for lines, pages, selector, columns, *fields in self._file.rows(query, rule_id):
            located = (selector, unpack_ids(columns) if columns else None)
            yield FindingRow(FindingFields(*fields), unpack_ids(lines), unpack_ids(pages), b"", *located)

    def carried(self, rule_id: str) -> Iterator[FindingRow]:
        """Yield the rule's findings that an earlier audit saw, and that this one could not recheck."""
        query = f"SELECT {_CARRIED_COLUMNS} FROM carried WHERE rule_id = ? ORDER BY id"
        for lines, paths, seen_as, *fields in self._file.rows(query, rule_id):
            with self._file.errors():
                yield FindingRow(
                    FindingFields(*fields), unpack_ids(lines), self._file.packer.unpack(paths, list[str]), seen_as
                )

    def marked(self, mark: Mark) -> Identities:
        """Return the findings that this audit's comparison marked for later use, as "failing" or "absent_before"."""
        rows = self._file.rows("SELECT rule_id, identities FROM marked_findings WHERE mark = ?", mark)
        return {rule_id: unpack_identities(packed) for rule_id, packed in rows}

    def failed_gate(self) -> Identities:
        """Return the findings that had failed a gate when this file was exported. A baseline must not excuse them."""
        for (text,) in self._file.rows("SELECT json FROM meta WHERE key = 'failed_gate'"):
            with self._file.errors():
                by_rule = msgspec.json.decode(text, type=dict[str, list[int]])
            return {rule_id: np.array(identities, np.uint64) for rule_id, identities in by_rule.items()}
        return {}

    def requested_urls(self) -> Iterator[RequestedUrl]:
        """Yield each URL that was requested, with its status."""
        query = """SELECT url_id, iif(state = 'fetched', status, 0), is_page, ids IS NOT NULL
            FROM visits JOIN facts USING (url_id)"""
        return (RequestedUrl(*row) for row in self._file.rows(query))

    def rendered(self) -> list[int]:
        """Return the ids of the pages that were rendered."""
        return [url_id for (url_id,) in self._file.rows("SELECT url_id FROM visits WHERE rendered")]

    def page_facts(self, url_id: int) -> PageFacts:
        query = "SELECT status, title, canonical, indexable FROM visits WHERE url_id = ?"
        status, title, canonical, indexable = next(self._file.rows(query, url_id))
        return PageFacts(status, title, canonical, bool(indexable))

    def refers_to(self, page_id: int, target_id: int) -> bool:
        """Whether the page links to the URL or loads it."""
        rows = self._file.rows("SELECT targets, assets FROM links WHERE url_id = ?", page_id)
        return any(target_id in unpack_ids(packed) for row in rows for packed in row)
