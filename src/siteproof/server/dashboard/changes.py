"""What changed in an audit since an earlier one."""

from typing import Annotated, Any

from fastapi import Request, Response
from markupsafe import Markup

from siteproof.model.errors import SiteproofError
from siteproof.model.results.changes import Change
from siteproof.model.results.slices import Paging
from siteproof.report.phrases import changed_groups
from siteproof.server.api.routing import Search
from siteproof.server.core.history import earlier_results, files_to_compare, open_result
from siteproof.server.dashboard.pages import Offset, OrBlank, address, router
from siteproof.server.dashboard.results import result_page
from siteproof.server.errors import with_server_advice
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.stored.browse import diff_part


@router.get("/audits/{audit_id}/changes")
def show_changes(
    request: Request,
    context: RequestContext,
    audit_id: str,
    old: Search = None,
    change: Annotated[Change | None, OrBlank] = None,
    cause: Search = None,
    offset: Offset = 0,
) -> Response:
    def changed_findings(change: Change, cause: str | None = None) -> Markup:
        return address(f"/audits/{audit.id}/changes", old=old, change=change, cause=cause)

    with open_result(context, audit_id) as audit:
        earlier = earlier_results(context, audit_id) if audit.summary.pages else []
        changes, diff, refusal = audit.changes, None, None
        old = old or (changes.old_audit_id if changes else earlier[0].audit_id if earlier else None)
        # An audit holds the figures of its comparison with the one before. Anything more needs both files.
        if old and (change or changes is None or changes.old_audit_id != old):
            try:
                diff = diff_part(*files_to_compare(context, old, audit_id), change or "new", Paging(offset), cause)
                changes = diff.changes
            except SiteproofError as error:  # It was deleted, or has nothing in common with this one.
                refusal = with_server_advice(error)
                changes = changes if changes and changes.old_audit_id == old else None
        links: dict[str, Any] = {"changed_findings": changed_findings}
        if change in ("fixed", "not_rechecked"):  # Their lines are those of the earlier audit's source.
            links["source_of"] = None
        groups = (group for group in changed_groups(changes) if group.change == change) if changes else ()
        return result_page(
            request,
            context,
            audit,
            "audit_changes.html",
            earlier=earlier,
            old=old,
            change=change,
            changes=changes,
            diff=diff,
            refusal=refusal,
            cause=next((one for group in groups for one in group.causes if one.id == cause), None),
            **links,
        )
