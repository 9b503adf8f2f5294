"""Routes for a finished audit's lists and segments, and for exports of a view."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import Depends, Response
from fastapi import Query as Parameter

from siteproof.model.lists.columns import ListName
from siteproof.model.lists.query import Query
from siteproof.model.results.findings import Severity
from siteproof.model.results.page_kinds import PageKind
from siteproof.model.results.slices import Paging, Slice
from siteproof.model.results.structure import PageType
from siteproof.report.formats.view import VIEW_FORMATS, format_of_view
from siteproof.server.api import shapes
from siteproof.server.api.downloads import add_download_route, download, file_name
from siteproof.server.api.routing import Paged, Search, route
from siteproof.server.api.shapes import paging_fields
from siteproof.server.context import ServerContext
from siteproof.server.core.history import open_result
from siteproof.server.web.dependencies import RequestContext

_Url = Annotated[str | None, Parameter(max_length=8192)]
_From = Annotated[str | None, Parameter(max_length=8192, alias="from")]


async def _query(
    where: Annotated[str | None, Parameter(description="An SQL condition over the list's columns.")] = None,
    columns: Annotated[list[str] | None, Parameter(description="Each row has only these, with commas between.")] = None,
    sort: Annotated[str | None, Parameter(max_length=500, description="Any column.")] = None,
    descending: bool = False,
    segment: Search = None,
    search: Search = None,
    template: Search = None,
    page_type: PageType | None = None,
) -> Query:
    return Query(
        where=where,
        columns=columns,
        sort=sort,
        descending=descending,
        segment=segment,
        search=search,
        template=template,
        page_type=page_type,
    )


_Asked = Annotated[Query, Depends(_query)]


@route("GET", "/v1/audits/{audit_id}/issues")
def list_issues(
    context: RequestContext,
    audit_id: str,
    paging: Paged,
    query: _Asked,
    rule: Search = None,
    severity: Severity | None = None,
    cause: Search = None,
    url: _Url = None,
) -> shapes.Issues:
    """Findings, in the order of their causes. `search` is a part of a URL or a target, and `url` is one page's."""
    query = replace(query, rule=rule, severity=severity, cause=cause, page=url, by_cause=True)
    part = _part(context, audit_id, "issues", query, paging)
    return shapes.Issues(part.items, **paging_fields(part))


@route("GET", "/v1/audits/{audit_id}/pages")
def list_pages(
    context: RequestContext,
    audit_id: str,
    paging: Paged,
    query: _Asked,
    kind: PageKind | None = None,
    rule: Search = None,
    severity: Severity | None = None,
) -> shapes.Pages:
    """The site's URLs, read or not. `search` is a part of a URL or of a title."""
    part = _part(context, audit_id, "pages", replace(query, kind=kind, rule=rule, severity=severity), paging)
    return shapes.Pages(part.items, **paging_fields(part))


@route("GET", "/v1/audits/{audit_id}/links")
def list_links(
    context: RequestContext, audit_id: str, paging: Paged, query: _Asked, to: _Url = None, from_: _From = None
) -> shapes.Links:
    """Each page's first link to each URL. `to` and `from` are a URL, a path or a pattern."""
    part = _part(context, audit_id, "links", replace(query, to=to, from_=from_), paging)
    return shapes.Links(part.items, **paging_fields(part))


@route("GET", "/v1/audits/{audit_id}/assets")
def list_assets(
    context: RequestContext, audit_id: str, paging: Paged, query: _Asked, from_: _From = None
) -> shapes.Assets:
    """The files that pages load, broken ones too. `from` is a page's URL or path, or a pattern."""
    part = _part(context, audit_id, "assets", replace(query, from_=from_), paging)
    return shapes.Assets(part.items, **paging_fields(part))


@route("GET", "/v1/audits/{audit_id}/segments")
def list_segments(context: RequestContext, audit_id: str, paging: Paged) -> shapes.Segments:
    """The site's own segments, and then its templates, page types and languages, each with its score."""
    with open_result(context, audit_id) as audit:
        found = list(audit.segments())
    part = Slice(found[paging.offset : paging.end], len(found), paging)
    return shapes.Segments(part.items, **paging_fields(part))


def export_list(
    context: RequestContext,
    audit_id: str,
    list_name: ListName,
    query: _Asked,
    format: Annotated[str, Parameter(json_schema_extra={"enum": list(VIEW_FORMATS)})] = "csv",
    limit: Annotated[int | None, Parameter(ge=0)] = None,
    rule: Search = None,
    severity: Severity | None = None,
    cause: Search = None,
    url: _Url = None,
    kind: PageKind | None = None,
    to: _Url = None,
    from_: _From = None,
) -> Response:
    """A whole view of a list, as a file. It takes the list's own parameters."""
    query = replace(query, limit=limit, rule=rule, severity=severity, cause=cause, page=url, by_cause=True)
    return export_response(context, audit_id, list_name, replace(query, kind=kind, to=to, from_=from_), format)


add_download_route("/v1/audits/{audit_id}/{list_name}/export", export_list)


def export_response(context: ServerContext, audit_id: str, name: ListName, query: Query, format: str) -> Response:
    """Return a view as a download."""
    format_name = format_of_view(format)
    filename = file_name(context, audit_id, f"{name}.{format_name}", query.segment)
    with open_result(context, audit_id) as audit:
        view = audit.view(name, query)
        return download(filename, format_name, lambda out: view.write(out, format_name))


def _part(context: ServerContext, audit_id: str, name: ListName, query: Query, paging: Paging) -> Slice[Any]:
    with open_result(context, audit_id) as audit:
        view = audit.view(name, query)
        part = view.slice(paging)
    return replace(part, items=list(map(view.row_of, part.items))) if view.has_chosen_columns else part
