"""An audit that is limited to one segment, so that any report can be written of that segment alone."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from msgspec import structs

from siteproof.analysis.insights.domain import domain_of
from siteproof.analysis.insights.summary import summary_of
from siteproof.analysis.score.segments import SegmentScores
from siteproof.model.results.records import BlockedUrl, FetchError, FindingCount, ListedResult, RedirectInfo
from siteproof.model.results.structure import PageType, TemplateInfo
from siteproof.service.stored.audit import Audit
from siteproof.store.lists.parts import finding_counts, page_figures, rule_results
from siteproof.store.lists.urls import ids_of_url

Row = TypeVar("Row", BlockedUrl, FetchError, ListedResult, RedirectInfo)

_OF_THE_WHOLE_SITE = (
    'This report covers only the segment "{}". Its requests, link graph, sitemap coverage, parameters and '
    "technology are those of the whole site."
)


class LimitedAudit(Audit):
    """The pages of one segment, with their findings, causes and scores. It shares the whole audit's open file."""

    def __init__(self, whole: Audit, name: str) -> None:
        segments = whole._lists.segments
        segment = segments.find(name)
        vars(self).update(vars(whole))
        self._whole = whole  # It owns the file.
        self._limit = self._pages = pages = segment.pages() & (True if whole._limit is None else whole._limit)
        info = segments.describe(segment, pages)
        self.segment_name = info.name
        self.summary = structs.replace(
            whole.summary,
            pages=info.pages,
            rendered=self.pages(where="rendered").total if whole.summary.rendered else 0,
            reused=0,
            score=info.score,
            scores=SegmentScores(self._file, pages).by_category(),
            issue_counts=info.issue_counts,
            accepted=sum(one.count for one in self.finding_counts() if one.accepted),
            whole_site=False,
            coverage=None,
        )
        self.rules = rule_results(self._file, whole.rules, pages)
        self.changes, self.gate = None, []  # The stored comparison is of the whole site.
        self.warnings = [*whole.warnings, *filter(None, [segments.notice(info)])]
        self.limitations = [_OF_THE_WHOLE_SITE.format(info.name), *whole.limitations]
        self.insights = structs.replace(
            whole.insights,
            summary=whole.insights.summary and summary_of(self.summary, self.causes()),
            domain=whole.insights.domain and domain_of(self._file.finished()[0], page_figures(self._file, pages)),
        )
        if len(whole.graph.orphans) == whole.graph.counts["orphans"]:
            orphans = list(filter(self._has, whole.graph.orphans))
            counts = whole.graph.counts | {"orphans": len(orphans)}
            self.graph = structs.replace(whole.graph, orphans=orphans, counts=counts)

    def finding_counts(self) -> Iterator[FindingCount]:
        return iter(finding_counts(self._file, self._pages))

    def templates(self, template: str | None = None, page_type: PageType | str | None = None) -> Iterator[TemplateInfo]:
        """Iterate over the templates of the segment's pages, each with its pages, score and causes in the segment."""
        counts = self.count_by("pages", "template")
        for one in super().templates(template, page_type):
            if counts.get(one.id, 0) == one.pages:
                yield one
            elif one.id in counts:
                yield self._part_of(one, counts[one.id])

    def redirects(self) -> Iterator[RedirectInfo]:
        return self._within(super().redirects)

    def url_list(self) -> Iterator[ListedResult]:
        return self._within(super().url_list)

    def errors(self) -> Iterator[FetchError]:
        return self._within(super().errors)

    def blocked(self) -> Iterator[BlockedUrl]:
        return self._within(super().blocked)

    def _record_failure(self, *, for_new_findings: bool) -> None:
        """Record nothing: a segment's failed gate is not the site's."""

    def _part_of(self, template: TemplateInfo, pages: int) -> TemplateInfo:
        part = LimitedAudit.__new__(LimitedAudit)
        vars(part).update(vars(self))
        part._limit = self._lists.segments.find(f"template:{template.id}").pages() & self._pages
        causes = {one.id: one for one in part.causes() if not one.accepted}
        return structs.replace(
            template,
            pages=pages,
            examples=[page.url for page in part.pages(limit=len(template.examples))],
            score=SegmentScores(self._file, part._limit).overall(),
            cause_count=len(causes),
            causes=[structs.replace(one, pages=causes[one.id].pages) for one in template.causes if one.id in causes],
        )

    def _within(self, rows: Callable[[], Iterator[Row]]) -> Iterator[Row]:
        return (row for row in rows() if self._has(row.url))

    def _has(self, url: str) -> bool:
        return bool(self._pages[ids_of_url(self._file, url)].any())
