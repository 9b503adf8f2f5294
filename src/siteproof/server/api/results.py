"""Routes that read a finished audit."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi import Query, Response
from fastapi.responses import FileResponse
from msgspec import Struct
from starlette.background import BackgroundTask

from siteproof.model.results.changes import Change
from siteproof.model.results.findings import Severity
from siteproof.model.results.profile import PageVersion, UrlProfile
from siteproof.model.results.report_options import ReportOptions
from siteproof.model.results.slices import Slice
from siteproof.model.results.structure import PageType, TemplateInfo
from siteproof.report.file_names import download_name
from siteproof.report.registry import BRANDED, FORMATS, format_named
from siteproof.server.api import shapes
from siteproof.server.api.routing import Paged, Search, Warned, route, router
from siteproof.server.api.shapes import paging_fields
from siteproof.server.core.audits import get_run
from siteproof.server.core.branding import report_options
from siteproof.server.core.history import file_of, files_to_compare, open_result
from siteproof.server.core.page_history import page_history
from siteproof.server.errors import not_found
from siteproof.server.jobs.report import write_report
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.stored.browse import diff_part
from siteproof.store.database import folder_errors
from siteproof.store.queries.listings import FindingFilter

_ZIP = "application/zip"
_FILES = {
    "html": ("report.html", "text/html"),
    "pdf": ("report.pdf", "application/pdf"),
    "markdown": ("report.md", "text/markdown"),
    "json": ("audit.json", "application/json"),
    "csv": ("issues.csv", "text/csv"),
    "csv-pages": ("pages.csv", "text/csv"),
    "csv-links": ("links.csv", "text/csv"),
    "csv-redirects": ("redirects.csv", "text/csv"),
    "tickets": ("tickets.csv", "text/csv"),
    "xlsx": ("audit.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "sarif": ("audit.sarif", "application/sarif+json"),
    "junit": ("junit.xml", "application/xml"),
    "sitemap": ("sitemap.xml", "application/xml"),
    "sqlite": ("audit.sqlite", "application/vnd.sqlite3"),
}
_MEDIA_TYPES = [*(media_type for _, media_type in _FILES.values()), _ZIP]


@route("GET", "/v1/audits/{audit_id}/details")
def get_details(context: RequestContext, audit_id: str) -> Warned[shapes.AuditDetails]:
    """How each rule fared, the graph, sitemap coverage, insights, changes, and what was not checked."""
    with open_result(context, audit_id) as audit:
        details = shapes.AuditDetails(**{name: getattr(audit, name) for name in shapes.AuditDetails.__struct_fields__})
        return Warned(details, audit.warnings)


@route("GET", "/v1/audits/{audit_id}/causes")
def list_causes(
    context: RequestContext,
    audit_id: str,
    paging: Paged,
    rule: Search = None,
    severity: Severity | None = None,
    template: Search = None,
    page_type: PageType | None = None,
    segment: Search = None,
) -> shapes.Causes:
    """What to fix, the most important first. `severity` means that or worse, and `template` is an id or a name."""
    with open_result(context, audit_id) as audit:
        wanted = FindingFilter(rule, severity, template=template, page_type=page_type)
        part = audit.cause_slice(wanted, paging, segment)
    return shapes.Causes(part.items, **paging_fields(part))


@route("GET", "/v1/audits/{audit_id}/page")
def get_page(
    context: RequestContext, audit_id: str, url: Annotated[str, Query(max_length=8192)]
) -> shapes.PageWithDetail:
    """One page, by its URL or its path, with what links to it, the click path to it, and the evidence for its type."""
    with open_result(context, audit_id) as audit:
        found = audit.page(url)
    if found is None:
        raise not_found("page in this audit")
    return shapes.PageWithDetail(*found)


@route("GET", "/v1/audits/{audit_id}/profile")
def get_profile(context: RequestContext, audit_id: str, url: Annotated[str, Query(max_length=8192)]) -> UrlProfile:
    """Any URL that the audit met: whether it can be indexed and why, its headers, headings and structured data."""
    with open_result(context, audit_id) as audit:
        found = audit.profile(url)
    if found is None:
        raise not_found("URL in this audit")
    return found


class PageHistory(Struct):
    versions: list[PageVersion]


@route("GET", "/v1/audits/{audit_id}/history")
def get_page_history(
    context: RequestContext,
    audit_id: str,
    url: Annotated[str, Query(max_length=8192)],
    limit: Annotated[int, Query(ge=1, le=100)] = 30,
) -> PageHistory:
    """One page in each of its site's last audits, the newest first, with what changed."""
    return PageHistory(page_history(context, audit_id, url, limit))


@route("GET", "/v1/audits/{audit_id}/templates")
def list_templates(
    context: RequestContext, audit_id: str, paging: Paged, page_type: PageType | None = None
) -> Warned[shapes.Templates]:
    """The sets of pages that one piece of the site's code made, the largest first, each with its causes."""
    with open_result(context, audit_id) as audit:
        part = audit.template_slice(page_type, paging)
    return Warned(shapes.Templates(part.items, **paging_fields(part)), list(filter(None, [audit.structure_notice])))


@route("GET", "/v1/audits/{audit_id}/templates/{template_id}")
def get_template(context: RequestContext, audit_id: str, template_id: str) -> TemplateInfo:
    """One template, with its causes."""
    with open_result(context, audit_id) as audit:
        if template_id not in audit.template_names:
            raise not_found("template in this audit")
        return next(audit.templates(template_id))


@route("GET", "/v1/audits/{audit_id}/parameters")
def list_parameters(context: RequestContext, audit_id: str, paging: Paged) -> Warned[shapes.Parameters]:
    """The parameters of the site's URLs, and what each does to a page."""
    with open_result(context, audit_id) as audit:
        found = list(audit.parameters())
    part = Slice(found[paging.offset : paging.end], len(found), paging)
    return Warned(shapes.Parameters(part.items, **paging_fields(part)), list(filter(None, [audit.structure_notice])))


@route("GET", "/v1/audits/{audit_id}/diff")
def diff_audits(
    context: RequestContext,
    audit_id: str,
    paging: Paged,
    old_audit_id: Search = None,
    change: Change = "new",
    cause: Search = None,
) -> Warned[shapes.DiffPart]:
    """What changed since `old_audit_id`, which is by default the site's one before. `cause` is a whole id."""
    part = diff_part(*files_to_compare(context, old_audit_id, audit_id), change, paging, cause)
    return Warned(shapes.DiffPart(part.changes, part.issues.items, **paging_fields(part.issues)), part.warnings)


@router.get(
    "/v1/audits/{audit_id}/report",
    operation_id="get_report",
    response_class=FileResponse,
    responses={200: {"description": "The file.", "content": {media_type: {} for media_type in _MEDIA_TYPES}}},
)
def get_report(
    context: RequestContext,
    audit_id: str,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})] = "html",
    segment: Search = None,
) -> Response:
    """The audit, or one segment, in any format of `siteproof report`. A sitemap of several files is a ZIP archive."""
    format_name, audit_file = format_named(format), file_of(context, audit_id)
    (name, media_type), run = _FILES[format_name], get_run(context, audit_id)
    limit = None
    if segment:
        with open_result(context, audit_id) as audit:
            limit = audit.segment_named(segment)
    with folder_errors(Path("the temporary folder")):
        folder = Path(tempfile.mkdtemp(prefix="siteproof-"))
    try:
        with folder_errors(folder):
            options = report_options(context, run.site_id, folder) if format_name in BRANDED else ReportOptions()
        write_report(audit_file, format_name, folder / name, run.summary.site, options, limit)
        # A large sitemap is an index and its parts.
        if format_name == "sitemap" and len(files := sorted(folder.glob("*.xml"))) > 1:
            name, media_type = "sitemap.zip", _ZIP
            with folder_errors(folder), ZipFile(folder / name, "w", ZIP_DEFLATED) as archive:
                for file in files:
                    archive.write(file, file.name)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    clean_up = BackgroundTask(shutil.rmtree, folder, ignore_errors=True)
    filename = download_name(run.summary.site, run.summary.started_at, name, limit.name if limit else None)
    return FileResponse(folder / name, media_type=media_type, filename=filename, background=clean_up)
