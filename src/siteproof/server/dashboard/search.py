"""The screen that searches an audit's kept HTML."""

from typing import Annotated

from fastapi import Query, Request, Response

from siteproof.model.errors import SiteproofError
from siteproof.model.results.slices import Paging, Slice
from siteproof.model.results.sources import QueryKind, SearchedPart
from siteproof.server.api.routing import Search
from siteproof.server.core.history import open_result
from siteproof.server.dashboard.pages import Offset, router
from siteproof.server.dashboard.results import result_page
from siteproof.server.errors import status_of
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.sources.search import search_query
from siteproof.service.sources.served import search_audit


@router.get("/audits/{audit_id}/search")
def show_search(
    request: Request,
    context: RequestContext,
    audit_id: str,
    query: Annotated[str, Query(max_length=8192)] = "",
    kind: QueryKind = "phrase",
    within: SearchedPart = "source",
    absent: Search = None,
    segment: Search = None,
    offset: Offset = 0,
) -> Response:
    query = query if kind == "regex" else query.strip()  # A space is part of an expression.
    flags = {name: kind == name for name in ("regex", "selector", "xpath")} | {"absent": bool(absent)}
    found = part = refusal = None
    with open_result(context, audit_id) as audit:
        if query and not audit.html_notice:
            try:
                found = search_audit(
                    audit, search_query(query, within=within, **flags), Paging(offset), segment or None
                )
                part = Slice(list(found), found.total, Paging(offset))
            except SiteproofError as error:
                refusal = error
        return result_page(
            request,
            context,
            audit,
            "audit_search.html",
            status=status_of(refusal) if refusal else 200,
            asked={"query": query, "within": within, "segment": segment, **flags},
            kind=kind,
            segments=[(one.key, one.name) for one in audit.segment_names()],
            found=found,
            part=part,
            refusal=refusal,
        )
