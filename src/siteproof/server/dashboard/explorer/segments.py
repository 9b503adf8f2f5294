"""The table of segments, the form that saves one, and the segment that a view of pages stands for."""

from collections.abc import Iterator
from typing import Any

from fastapi import Request, Response

from siteproof.model.config.rule_config import Segment
from siteproof.model.errors import InputError
from siteproof.model.lists.segments import SegmentInfo, SegmentName
from siteproof.model.results.page_kinds import kind_condition
from siteproof.model.results.slices import Paging, Slice
from siteproof.server.api.routing import Search
from siteproof.server.core import audits, segments
from siteproof.server.core.history import open_result
from siteproof.server.dashboard.explorer.filters import all_of, sql_text
from siteproof.server.dashboard.explorer.state import Applied
from siteproof.server.dashboard.forms import Sent, validated
from siteproof.server.dashboard.pages import Offset, go_to, router
from siteproof.server.dashboard.results import result_page
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.stored.browse import BrowsedAudit
from siteproof.store.queries.listings import FindingFilter

_SEGMENTS_PER_PAGE = 30


@router.get("/audits/{audit_id}/segments")
def show_segments(
    request: Request, context: RequestContext, audit_id: str, edit: Search = None, offset: Offset = 0
) -> Response:
    saved = segments.segments_of(context, audits.get_run(context, audit_id).site_id)
    with open_result(context, audit_id) as audit:
        names = sorted(audit.segment_names(), key=lambda one: one.kind == "template")  # They have a tab of their own.
        window = Paging(offset, _SEGMENTS_PER_PAGE)
        rows = [(one, *_scored(audit, one)) for one in names[window.offset : window.end]]
        variables = {
            "part": Slice(rows, len(names), window),
            "own": {one.name: one for one in saved},
            "edited": next((one for one in saved if one.segment_id == edit), None),
        }
        return result_page(request, context, audit, "explorer/segments.html", **variables)


@router.post("/audits/{audit_id}/segments")
@router.post("/audits/{audit_id}/segments/{segment_id}")
def save_segment(
    request: Request, context: RequestContext, audit_id: str, sent: Sent, segment_id: str | None = None
) -> Response:
    with sent, open_result(context, audit_id) as audit:
        if not (sent.lines("url") or sent.text("where")):
            raise InputError("invalid_setting", "A segment needs URL patterns or a condition.", "Give one, or both.")
        new = sent.read(Segment, "name", "where", url=sent.lines("url"))
        segments.save_segment(context, audits.get_run(context, audit_id).site_id, new, audit, segment_id)
        return go_to(f"/audits/{audit_id}/segments", "segment")
    return show_segments(request, context, audit_id, segment_id)


@router.post("/audits/{audit_id}/segments/{segment_id}/delete")
def delete_segment(context: RequestContext, audit_id: str, segment_id: str) -> Response:
    segments.delete_segment(context, audits.get_run(context, audit_id).site_id, segment_id)
    return go_to(f"/audits/{audit_id}/segments")


def segment_choices(audit: BrowsedAudit, asked: str | None) -> tuple[list[SegmentName], SegmentName | None]:
    """Return the segments to choose from, and the one that was asked for. Raise InputError if there is none such."""
    names, chosen = audit.segment_names(), audit.segment_named(asked) if asked else None
    return [*names, chosen] if chosen and chosen not in names else names, chosen


def segment_of_view(audit: BrowsedAudit, applied: Applied, name: str | None) -> Segment:
    """Return a segment of the pages that a view lists, as a condition that holds in later audits too."""
    asked = applied.parameters
    if applied.errors:
        raise InputError("invalid_argument", "A filter of this view is wrong.", "Correct it first.")
    if asked.get("rule") or asked.get("severity"):
        raise InputError("invalid_argument", "A segment cannot depend on a rule or a severity.", "Remove that filter.")
    within = audit.segment_named(asked["segment"]).definition if asked.get("segment") else None
    where = all_of(within.where if within else None, asked.get("where"), *_conditions(audit, asked))
    if not (where or within):
        raise InputError("invalid_argument", "This view has every page.", "Add a filter first.")
    given = {"name": name, "url": within and within.url, "where": where}
    return validated(Segment, {key: value for key, value in given.items() if value})


def _conditions(audit: BrowsedAudit, asked: dict[str, Any]) -> Iterator[str]:
    if template := asked.get("template"):
        yield f"template = {sql_text(audit.checked(FindingFilter(template=template)).template or '')}"
    if page_type := asked.get("page_type"):
        yield f"page_type = {sql_text(page_type.lower())}"
    if kind := asked.get("kind"):
        yield kind_condition(kind)
    if search := asked.get("search"):
        yield f"contains(url, {sql_text(search)}) or contains(title, {sql_text(search)})"


def _scored(audit: BrowsedAudit, segment: SegmentName) -> tuple[SegmentInfo | None, str | None]:
    """Return a segment's figures, or else why this audit has none: it may lack a column that the condition reads."""
    try:
        return audit.segment(segment.key), None
    except InputError as error:
        return None, str(error)
