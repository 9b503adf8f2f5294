"""A site's schedules, and how many of its audits are kept."""

from urllib.parse import urlencode

from fastapi import Request, Response

from siteproof.model.results.slices import Paging
from siteproof.server.context import ServerContext
from siteproof.server.core import schedules
from siteproof.server.core.inputs import SiteChange
from siteproof.server.core.settings import standing
from siteproof.server.dashboard.forms import Sent
from siteproof.server.dashboard.pages import go_to, page, router
from siteproof.server.dashboard.schedule_picker import picked_schedule, picker, picker_values
from siteproof.server.dashboard.sites import site_page
from siteproof.server.errors import not_found
from siteproof.server.web.dependencies import RequestContext


@router.get("/sites/{site_id}/schedules")
def show_schedules(request: Request, context: RequestContext, site_id: str, change: str | None = None) -> Response:
    listed = schedules.list_schedules(context, Paging(), site_id).items
    edited = next((one for one in listed if one.schedule_id == change), None)
    variables = {"schedules": listed, "edited": edited, "values": picker_values(edited), "picker": picker()}
    return site_page(request, context, site_id, "schedules.html", **variables)


@router.get("/schedule-preview")
def preview_schedule(request: Request, sent: Sent) -> Response:
    return page(request, "schedule_preview.html", picker=picker(), typed=sent.typed)


@router.post("/sites/{site_id}/schedules")
def add_schedule(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        schedules.add_schedule(context, site_id, picked_schedule(sent))
        return go_to(f"/sites/{site_id}/schedules", "schedule")
    return show_schedules(request, context, site_id)


@router.post("/schedules/{schedule_id}")
def change_schedule(request: Request, context: RequestContext, schedule_id: str, sent: Sent) -> Response:
    site_id = _site_of(context, schedule_id)
    with sent:
        schedules.change_schedule(context, schedule_id, picked_schedule(sent))
        return go_to(f"/sites/{site_id}/schedules", "schedule")
    return show_schedules(request, context, site_id, schedule_id)


@router.post("/schedules/{schedule_id}/delete")
def delete_schedule(context: RequestContext, schedule_id: str) -> Response:
    site_id = _site_of(context, schedule_id)
    schedules.delete_schedule(context, schedule_id)
    return go_to(f"/sites/{site_id}/schedules")


@router.post("/sites/{site_id}/keep")
def save_keep(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    edited = sent.text("change")
    with sent:
        standing.save_settings(context, site_id, sent.read(SiteChange, keep=sent.number("keep") or ""))
        if edited:  # The schedule that was being changed stays open.
            return go_to(f"/sites/{site_id}/schedules?{urlencode({'change': edited, 'saved': 'keep'})}#keep")
        return go_to(f"/sites/{site_id}/schedules", "keep")
    return show_schedules(request, context, site_id, edited)


def _site_of(context: ServerContext, schedule_id: str) -> str:
    if (site_id := schedules.get_schedule(context, schedule_id).site_id) is None:
        raise not_found("schedule of a site")
    return site_id
