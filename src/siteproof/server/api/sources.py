"""Routes that read the HTML that an audit kept. It is only ever sent as a string in JSON, never as a page."""

from typing import Annotated

from fastapi import Query

from siteproof.model.results.slices import Slice
from siteproof.model.results.sources import Match, PageSource, SearchedPart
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
