"""Routes that read the HTML that an audit kept. It is only ever sent as a string in JSON, never as a page."""

import sys
from typing import Annotated

from fastapi import Query, Response

from siteproof.model.results.slices import Paging, Slice
from siteproof.model.results.sources import Match, PageSource, SearchedPart
from siteproof.report.formats.matches import write_matches
from siteproof.report.formats.view import VIEW_FORMATS, format_of_view
from siteproof.server.api.downloads import add_download_route, download, file_name
from siteproof.server.api.routing import Paged, Search, Warned, route
from siteproof.server.api.shapes import Part, paging_fields
from siteproof.server.core.history import open_result
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.sources.search import MAX_QUERY_CHARS, search_query
from siteproof.service.sources.served import search_audit


class Matches(Part):
    searched: int
    not_searched: int
    matches: list[Match]


@route("GET", "/v1/audits/{audit_id}/source")
def get_source(
    context: RequestContext, audit_id: str, url: Annotated[str, Query(max_length=8192)], rendered: bool = False
) -> PageSource:
    """One page's HTML, by its URL or its path, with secrets masked. `rendered` gives the DOM that a browser made."""
    with open_result(context, audit_id) as audit:
        return audit.source(url, rendered=rendered)


@route("GET", "/v1/audits/{audit_id}/search")
def search_pages(
    context: RequestContext,
    audit_id: str,
    paging: Paged,
    query: Annotated[str, Query(max_length=MAX_QUERY_CHARS)],
    within: SearchedPart = "source",
    regex: bool = False,
    selector: bool = False,
    xpath: bool = False,
    absent: bool = False,
    segment: Search = None,
) -> Warned[Matches]:
    """The pages that have a phrase or a match for an expression or, with `absent`, that have none."""
    wanted = search_query(query, within=within, regex=regex, selector=selector, xpath=xpath, absent=absent)
    with open_result(context, audit_id) as audit:
        found = search_audit(audit, wanted, paging, segment)
    part = Slice(list(found), found.total, paging)
    return Warned(Matches(found.searched, found.not_searched, part.items, **paging_fields(part)), found.warnings)


def export_search(
    context: RequestContext,
    audit_id: str,
    query: Annotated[str, Query(max_length=MAX_QUERY_CHARS)],
    format: Annotated[str, Query(json_schema_extra={"enum": list(VIEW_FORMATS)})] = "csv",
    within: SearchedPart = "source",
    regex: bool = False,
    selector: bool = False,
    xpath: bool = False,
    absent: bool = False,
    segment: Search = None,
) -> Response:
    """Every match of a search, as a file."""
    format_name = format_of_view(format)
    wanted = search_query(query, within=within, regex=regex, selector=selector, xpath=xpath, absent=absent)
    with open_result(context, audit_id) as audit:
        found = search_audit(audit, wanted, Paging(0, sys.maxsize), segment)
    name = file_name(context, audit_id, f"search.{format_name}", segment)
    return download(name, format_name, lambda out: write_matches(out, found, format_name))


add_download_route("/v1/audits/{audit_id}/search-export", export_search)
