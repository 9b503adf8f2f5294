"""An audit's first page, for the whole site or for one segment: its score, its charts and what to fix."""

from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, NamedTuple

from fastapi import Request, Response
from markupsafe import Markup

from siteproof.model.errors import SiteproofError
from siteproof.model.lists.columns import LISTS, column_named
from siteproof.model.lists.query import Query
from siteproof.model.lists.segments import SegmentName
from siteproof.model.results.findings import Severity
from siteproof.model.results.slices import Paging
from siteproof.model.results.structure import PageType
from siteproof.report.html.causes import explain
from siteproof.server.api.routing import Search
from siteproof.server.context import ServerContext
from siteproof.server.core import audits
from siteproof.server.core.history import file_of, open_result
from siteproof.server.dashboard.explorer.bands import Band, bands_of
from siteproof.server.dashboard.explorer.segments import segment_choices
from siteproof.server.dashboard.explorer.state import ListState
from siteproof.server.dashboard.pages import Offset, OrBlank, address, router
from siteproof.server.dashboard.results import result_page
from siteproof.server.records import Run
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.lists.trend import segment_trend
from siteproof.service.stored.browse import BrowsedAudit
from siteproof.store.queries.listings import FindingFilter

_CAUSES_PER_PAGE = 25
_FINDINGS_READ = 5  # How many findings of each cause are read for its evidence.
_AUDITS_IN_TREND = 10
_TEMPLATES_IN_CHART = 5
_CHARTS = {"status": "Status", "indexable": "Indexability", "depth": "Depth", "template_name": "Templates"}


class TrendPoint(NamedTuple):
    run: Run
    score: int
    link: Markup


@router.get("/audits/{audit_id}/causes")
def show_overview(
    request: Request,
    context: RequestContext,
    audit_id: str,
    rule: Search = None,
    severity: Annotated[Severity | None, OrBlank] = None,
    template: Search = None,
    page_type: Annotated[PageType | None, OrBlank] = None,
    segment: Search = None,
    offset: Offset = 0,
) -> Response:
    with open_result(context, audit_id) as audit:
        choices, chosen = segment_choices(audit, segment)
        key = chosen.key if chosen else None
        wanted = audit.checked(FindingFilter(rule, severity, template=template, page_type=page_type))
        part = audit.cause_slice(wanted, Paging(offset, _CAUSES_PER_PAGE), key)
        first = Paging(0, _FINDINGS_READ)
        samples = [
            audit.view("issues", Query(cause=cause.id, segment=key, by_cause=True)).slice(first).items
            for cause in part.items
        ]
        is_filtered = any((rule, severity, template, page_type))
        has_charts = not (is_filtered or offset)
        return result_page(
            request,
            context,
            audit,
            "audit_causes.html",
            part=part,
            wanted=wanted,
            is_filtered=is_filtered,
            explained=[explain(*pair, audit.rule_traits) for pair in zip(part.items, samples, strict=True)],
            open_causes=audit.listings.open_causes(),
            urgent=audit.listings.urgent_causes(),
            rule_help=audit.rule_help(),
            segment_choices=choices,
            segment=chosen,
            segment_info=audit.segment(key) if key else None,
            pages=ListState("pages").having(segment=key),
            bar_charts=_charts(audit, key) if has_charts else {},
            trend=_trend(context, audit_id, chosen) if has_charts else [],
        )


def _charts(audit: BrowsedAudit, segment: str | None) -> dict[str, list[Band]]:
    count_by = partial(audit.page_counts, segment=segment)
    charts = {}
    for name, title in _CHARTS.items():
        if name != "template_name" or audit.template_names:
            most = _TEMPLATES_IN_CHART if name == "template_name" else 6
            charts[title] = bands_of(column_named(name, LISTS["pages"], "pages"), count_by, most)
    return {title: bands for title, bands in charts.items() if bands}


def _trend(context: ServerContext, audit_id: str, segment: SegmentName | None) -> list[TrendPoint]:
    """Return the scores of the site's last audits, or a segment's in them, the oldest first."""
    points = []
    for run in reversed(audits.scored_runs(context, audits.get_run(context, audit_id).site_id, _AUDITS_IN_TREND)):
        score = None if segment else run.summary.score
        if segment:
            with suppress(SiteproofError):  # Its file may be gone, or it may lack the segment.
                path = file_of(context, run.audit_id)
                score = _segment_score(path, path.stat().st_mtime_ns, segment)
        if score is not None:
            link = address(f"/audits/{run.audit_id}/causes", segment=segment and segment.key)
            points.append(TrendPoint(run, score, link))
    return points


@lru_cache(maxsize=1000)
def _segment_score(path: Path, written_at: int, segment: SegmentName) -> int | None:
    """Return a segment's score in one audit. `written_at` only keys the cache, since a resume changes the file."""
    return segment_trend([path], segment.key, [segment.definition] if segment.kind == "custom" else [])[0].segment.score
