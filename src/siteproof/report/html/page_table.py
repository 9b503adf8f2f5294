"""Chooses the rows of the page table."""

import heapq
from collections import Counter
from dataclasses import dataclass

from msgspec import structs

from siteproof.model.results.findings import Severity
from siteproof.model.results.page_kinds import PageKind, kind_of
from siteproof.model.results.records import PageInfo
from siteproof.model.results.structure import PageType
from siteproof.model.text import shorten
from siteproof.report.source import Reportable

MAX_ROWS = 5000
MAX_COLUMNS = 10
MAX_FINDINGS_COUNTED = 300_000  # Reading more would take longer than all the rest of the report.
_MAX_BROKEN_FIRST = 1000
_MAX_CELL_CHARS = 120
_MAX_URL_CHARS = 1001  # Templates link no URL of over 1,000 characters, so one that is cut is never a link.


@dataclass(slots=True)
class PageTableRow:
    page: PageInfo
    kind: PageKind
    findings: int
    worst: Severity | None
    extracted: dict[str, str]


class PageTable:
    """Keeps the broken pages and then those with the most link equity, in constant memory."""

    def __init__(self, audit: Reportable) -> None:
        self.total = 0
        self.columns: list[str] = []
        self.has_more_columns = False
        self.page_types: set[PageType] = set()
        findings = sum(count for name, count in audit.summary.issue_counts.items() if name != Severity.INFO)
        self.counts_findings = findings <= MAX_FINDINGS_COUNTED
        self._findings: Counter[int] = Counter()  # The two mappings are keyed by the hash of a URL.
        self._worst: dict[int, Severity] = {}
        self._broken = 0
        self._heap: list[tuple[tuple[bool, float, bool, int], PageTableRow]] = []
        if self.counts_findings:
            self._count_findings(audit)

    def add(self, page: PageInfo) -> None:
        self.total += 1
        for name in page.extracted:
            if name not in self.columns:
                if len(self.columns) < MAX_COLUMNS:
                    self.columns.append(name)
                else:
                    self.has_more_columns = True
        if page.page_type:
            self.page_types.add(page.page_type)
        kind = kind_of(page)
        self._broken += kind == "broken"
        comes_first = kind == "broken" and self._broken <= _MAX_BROKEN_FIRST
        rank = (comes_first, page.equity or 0.0, kind != "unread", -self.total)
        if len(self._heap) < MAX_ROWS:
            heapq.heappush(self._heap, (rank, self._row(page, kind)))
        elif rank > self._heap[0][0]:
            heapq.heapreplace(self._heap, (rank, self._row(page, kind)))

    def rows(self) -> list[PageTableRow]:
        return [row for _, row in sorted(self._heap, reverse=True)]

    def _count_findings(self, audit: Reportable) -> None:
        for issue in audit.issues():  # The worst come first.
            if issue.severity is Severity.INFO:
                break
            if not issue.accepted:
                key = hash(issue.url)
                self._findings[key] += 1
                self._worst.setdefault(key, issue.severity)

    def _row(self, page: PageInfo, kind: PageKind) -> PageTableRow:
        key = hash(page.url)
        cells = {name: shorten(", ".join(page.extracted.get(name, ())), _MAX_CELL_CHARS) for name in self.columns}
        slim = structs.replace(
            page,
            url=shorten(page.url, _MAX_URL_CHARS),
            redirects_to=page.redirects_to and shorten(page.redirects_to, _MAX_URL_CHARS),
            title=page.title and shorten(page.title, _MAX_CELL_CHARS),
            description=None,
            canonical=None,
            reached_from=None,
            extracted={},
        )
        return PageTableRow(slim, kind, self._findings[key], self._worst.get(key), cells)
