"""The page of an audit that has no result, and the routes that cancel, retry and delete an audit."""

from fastapi import Request, Response

from siteproof.server.core import audits, history, sites
from siteproof.server.dashboard import cards
from siteproof.server.dashboard.pages import go_to, router
from siteproof.server.dashboard.sites import site_page
from siteproof.server.web.dependencies import RequestContext


@router.get("/audits/{audit_id}")
def show_audit(request: Request, context: RequestContext, audit_id: str) -> Response:
    run = audits.get_run(context, audit_id)
    if run.has_result:
        return go_to(f"/audits/{run.audit_id}/causes")
    changed = [] if run.is_active else audits.changed_since(context, sites.site_row(context, run.site_id), run.settings)
    variables = {"run": run, "events": audits.events_of(context, audit_id), "changed": cards.labels_of(changed)}
    return site_page(request, context, run.site_id, "progress.html", **variables)


@router.post("/audits/{audit_id}/cancel")
def cancel_audit(context: RequestContext, audit_id: str) -> Response:
    if audits.get_run(context, audit_id).is_active:  # It may have ended since the page was drawn.
        audits.cancel_audit(context, audit_id)
    return go_to(f"/audits/{audit_id}", "cancel")


@router.post("/audits/{audit_id}/retry")
def retry_audit(context: RequestContext, audit_id: str) -> Response:
    return go_to(f"/audits/{audits.retry_audit(context, audit_id)[0].audit_id}")


@router.post("/audits/{audit_id}/retry-current")
def retry_with_current_settings(context: RequestContext, audit_id: str) -> Response:
    return go_to(f"/audits/{audits.retry_audit(context, audit_id, current=True)[0].audit_id}")


@router.post("/audits/{audit_id}/delete")
def delete_audit(context: RequestContext, audit_id: str) -> Response:
    site_id = audits.get_run(context, audit_id).site_id
    history.delete_audit(context, audit_id)
    return go_to(f"/sites/{site_id}")
