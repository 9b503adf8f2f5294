"""One URL of an audit: all that is known of it, its source, and its history."""

from typing import Annotated, Any, Literal

from fastapi import Query as Parameter
from fastapi import Request, Response
from markupsafe import Markup, escape

from siteproof.model.errors import SiteproofError
from siteproof.model.lists.query import Query
from siteproof.model.results.slices import Paging, Slice
from siteproof.model.results.sources import PageSource
from siteproof.model.text import printable
from siteproof.server.api.routing import Search
from siteproof.server.context import ServerContext
from siteproof.server.core.history import open_result
from siteproof.server.core.page_history import earlier_source, page_history
from siteproof.server.dashboard.pages import Offset, OrBlank, router
from siteproof.server.dashboard.results import result_page
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.one_page.lines import rows_of, side_by_side, spot_at, spot_of_text
from siteproof.service.stored.browse import BrowsedAudit

_FIRST_ROWS = Paging(0, 15)
_FINDINGS_PER_PAGE = 25
_SOURCE_ROWS_PER_PAGE = 2000
_MAX_MARKS = Paging(0, 200)
_AUDITS_IN_HISTORY = 30

_Url = Annotated[str, Parameter(max_length=8192)]
_Position = Annotated[int | None, Parameter(ge=1, le=2**32)]
_View = Annotated[Literal["html", "rendered", "scripts", "earlier"] | None, OrBlank]


@router.get("/audits/{audit_id}/page")
def show_page(request: Request, context: RequestContext, audit_id: str, url: _Url, offset: Offset = 0) -> Response:
    with open_result(context, audit_id) as audit:
        if (profile := audit.profile(url)) is None:
            return result_page(request, context, audit, "audit_no_page.html", status=404, url=url)
        url = profile.url
        page, detail = audit.page(url) or (None, None)
        variables: dict[str, Any] = {
            "part": audit.view("issues", Query(page=url, by_cause=True)).slice(Paging(offset, _FINDINGS_PER_PAGE)),
            "pointing": audit.findings_about(url, Paging(0, 5)),
            "links_in": audit.view("links", Query(to=url)).slice(_FIRST_ROWS),
            "links_out": audit.view("links", Query(page=url)).slice(_FIRST_ROWS),
            "assets": audit.view("assets", Query(page=url, sort="broken", descending=True)).slice(_FIRST_ROWS),
        }
        variables |= {"page": page, "detail": detail, "profile": profile, "verbatim": _verbatim}
        return result_page(request, context, audit, "audit_page.html", url=url, **variables)


@router.get("/audits/{audit_id}/history")
def show_history(request: Request, context: RequestContext, audit_id: str, url: _Url) -> Response:
    with open_result(context, audit_id) as audit:
        versions = page_history(context, audit_id, url, _AUDITS_IN_HISTORY)
        return result_page(request, context, audit, "page_history.html", url=audit.absolute(url), versions=versions)


@router.get("/audits/{audit_id}/source")
def show_source(
    request: Request,
    context: RequestContext,
    audit_id: str,
    url: _Url,
    view: _View = None,
    line: _Position = None,
    column: _Position = None,
    find: Annotated[str | None, Parameter(max_length=1000)] = None,
    old: Search = None,
    offset: Annotated[int | None, Parameter(ge=0, le=1_000_000_000)] = None,
) -> Response:
    """Show a page's HTML as text. `line`, with a `column` or the text to `find`, is marked."""
    with open_result(context, audit_id) as audit:
        shown: dict[str, Any] = {"source": None, "refusal": None, "view": view or "html"}
        try:
            shown["source"] = source = audit.source(url)
            # The lines of a rendered page's findings are those of its DOM.
            shown["view"] = view = view or ("rendered" if source.has_rendered and line else "html")
            if view in ("scripts", "earlier"):
                shown |= _compared(context, audit, source, view, old, offset or 0)
            else:
                source = audit.source(url, rendered=True) if view == "rendered" else source
                shown |= _marked(audit, source, line, column, find, offset)
        except SiteproofError as error:
            shown["refusal"] = error
        url = audit.absolute(url)
        return result_page(request, context, audit, "page_source.html", url=url, verbatim=_verbatim, **shown)


def _marked(
    audit: BrowsedAudit, source: PageSource, line: int | None, column: int | None, find: str | None, offset: int | None
) -> dict[str, Any]:
    """Return some rows of a document, by default those around the marked spot, and the findings on each."""
    rows, spot = rows_of(source.html), None
    if line:
        spot = spot_of_text(rows, line, find) if find else spot_at(rows, line, column)
    notes: dict[int, list[Any]] = {}
    if source.rendered == source.has_rendered:
        for issue in audit.view("issues", Query(page=source.url)).slice(_MAX_MARKS).items:
            if issue.evidence.line and (at := spot_at(rows, issue.evidence.line, issue.evidence.column)):
                notes.setdefault(at.row, []).append(issue)
    if offset is None:
        offset = spot.row - spot.row % _SOURCE_ROWS_PER_PAGE if spot else 0
    return {"part": _window(rows, offset), "spot": spot, "notes": notes}


def _compared(
    context: ServerContext, audit: BrowsedAudit, source: PageSource, view: str, old_id: str | None, offset: int
) -> dict[str, Any]:
    """Return the rows that differ between the HTML and the DOM, or between an earlier audit's HTML and this one's."""
    if view == "scripts":
        earlier, old, new = None, source, audit.source(source.url, rendered=True)
    else:
        (earlier, old), new = earlier_source(context, audit, source.url, old_id, rendered=False), source
    return {"part": _window(side_by_side(rows_of(old.html), rows_of(new.html)), offset), "earlier": earlier}


def _window(rows: list[Any], offset: int) -> Slice[Any]:
    window = Paging(offset, _SOURCE_ROWS_PER_PAGE)
    return Slice(rows[window.offset : window.end], len(rows), window)


def _verbatim(text: str) -> Markup:
    """Escape a site's code, which templates would shorten, and keep its line ends."""
    return escape("\n".join(printable(line.expandtabs(2)) for line in text.split("\n")))
