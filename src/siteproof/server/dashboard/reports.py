"""What is handed to a client: the look of a site's reports, and a cause as Markdown."""

import base64
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import PlainTextResponse
from markupsafe import Markup
from msgspec import structs
from starlette.datastructures import UploadFile

from siteproof.report.client.tickets import cause_markdown
from siteproof.server.core import audits, branding
from siteproof.server.core.history import open_result
from siteproof.server.dashboard.forms import Sent, validated
from siteproof.server.dashboard.pages import go_to, router
from siteproof.server.dashboard.sites import site_page
from siteproof.server.errors import not_found
from siteproof.server.web.dependencies import RequestContext


async def _uploaded_logo(request: Request) -> bytes | None:
    file = (await request.form()).get("logo")
    return await file.read() if isinstance(file, UploadFile) and file.filename else None


@router.get("/sites/{site_id}/report")
def show_branding(request: Request, context: RequestContext, site_id: str) -> Response:
    saved = branding.branding_of(context, site_id)
    logo = Markup(branding.shown_logo(saved.logo)) if saved.logo else None
    values, latest = structs.asdict(saved), audits.results_of(context, site_id, 1)
    return site_page(request, context, site_id, "branding.html", values=values, logo=logo, latest=latest)


@router.post("/sites/{site_id}/report")
def save_branding(
    request: Request,
    context: RequestContext,
    site_id: str,
    sent: Sent,
    logo: Annotated[bytes | None, Depends(_uploaded_logo)],
) -> Response:
    with sent:
        values = {name: sent.text(name) for name in ("title", "author", "colour")}
        if logo is not None:
            values["logo"] = base64.b64encode(logo).decode()
            branding.shown_logo(values["logo"] or "")  # An empty file must be refused, not taken for no logo.
        elif sent.is_on("remove_logo"):
            values["logo"] = None
        change = validated(branding.BrandingChange, {**values, "as_default": sent.is_on("as_default")})
        branding.change_branding(context, site_id, change)
        return go_to(f"/sites/{site_id}/report", "branding")
    return show_branding(request, context, site_id)


@router.get("/audits/{audit_id}/causes/{cause_id}/markdown")
def show_cause_as_markdown(context: RequestContext, audit_id: str, cause_id: str) -> Response:
    with open_result(context, audit_id) as audit:
        if (cause := next((one for one in audit.causes() if one.id == cause_id), None)) is None:
            raise not_found("cause in this audit")
        if summary := audits.get_run(context, audit_id).summary:
            audit.summary = structs.replace(audit.summary, site=summary.site)
        return PlainTextResponse(cause_markdown(audit, cause))
