"""The pages of a finished audit. Each reads only the part that it shows."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Request, Response
from markupsafe import Markup

from siteproof.model.lists.columns import LISTS, column_named
from siteproof.model.lists.query import Query as ListQuery
from siteproof.model.results.findings import Severity
from siteproof.model.results.page_kinds import PageKind, kind_of
from siteproof.model.results.records import Issue
from siteproof.model.results.slices import Paging
from siteproof.model.results.structure import PageType
from siteproof.report.html.causes import explain
from siteproof.report.html.unchecked import ListedRows, UncheckedSummary, listed_rows, unchecked_summary
from siteproof.server.api.routing import Search
from siteproof.server.context import ServerContext
from siteproof.server.core import audits
from siteproof.server.core.history import open_result
from siteproof.server.dashboard.pages import Offset, OrBlank, address, router
from siteproof.server.dashboard.proposals import base_origin, patterns_for
from siteproof.server.dashboard.sites import site_page
from siteproof.server.errors import not_found
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.stored.audit import Audit
from siteproof.service.stored.browse import BrowsedAudit
from siteproof.store.queries.listings import FindingFilter

_CAUSES_PER_PAGE = 25
_FINDINGS_READ = 5  # How many findings of each cause are read for its evidence.
_TABLE_COLUMNS = [
    column_named(name, LISTS["pages"], "pages") for name in ("depth", "inlinks", "equity", "word_count", "response_ms")
]

AnySeverity = Annotated[Severity | None, OrBlank]
AnyPageType = Annotated[PageType | None, OrBlank]


@router.get("/audits/{audit_id}/causes")
def show_causes(
    request: Request,
    context: RequestContext,
    audit_id: str,
    rule: Search = None,
    severity: AnySeverity = None,
    template: Search = None,
    page_type: AnyPageType = None,
    offset: Offset = 0,
) -> Response:
    with open_result(context, audit_id) as audit:
        listings = audit.listings
        wanted = audit.checked(FindingFilter(rule, severity, template=template, page_type=page_type))
        part = listings.cause_slice(wanted, Paging(offset, _CAUSES_PER_PAGE))
        first = Paging(0, _FINDINGS_READ)
        samples = [audit.issue_slice(FindingFilter(cause=cause.id), first).items for cause in part.items]
        return _result_page(
            request,
            context,
            audit,
            "audit_causes.html",
            part=part,
            wanted=wanted,
            explained=[explain(*pair, audit.rule_traits) for pair in zip(part.items, samples, strict=True)],
            open_causes=listings.open_causes(),
            urgent=listings.urgent_causes(),
            rule_help=audit.rule_help(),
        )


@router.get("/audits/{audit_id}/issues")
def show_issues(
    request: Request,
    context: RequestContext,
    audit_id: str,
    rule: Search = None,
    severity: AnySeverity = None,
    cause: Search = None,
    search: Search = None,
    template: Search = None,
    page_type: AnyPageType = None,
    offset: Offset = 0,
) -> Response:
    with open_result(context, audit_id) as audit:
        wanted = audit.checked(FindingFilter(rule, severity, cause, search, template=template, page_type=page_type))
        part = audit.issue_slice(wanted, Paging(offset))
        causes = audit.listings.cause_slice(FindingFilter(cause=wanted.cause), Paging(0, 1)).items if cause else []
        return _result_page(request, context, audit, "audit_issues.html", part=part, wanted=wanted, causes=causes)


@router.get("/audits/{audit_id}/pages")
def show_pages(
    request: Request,
    context: RequestContext,
    audit_id: str,
    search: Search = None,
    kind: Annotated[PageKind | None, OrBlank] = None,
    sort: Search = None,
    descending: bool = False,
    template: Search = None,
    page_type: AnyPageType = None,
    offset: Offset = 0,
) -> Response:
    with open_result(context, audit_id) as audit:
        wanted = ListQuery(
            search=search,
            kind=kind,
            sort=sort or "found",
            descending=descending,
            template=audit.checked(FindingFilter(template=template)).template,
            page_type=page_type,
        )
        part = audit.view("pages", wanted).slice(Paging(offset))
        return _result_page(
            request, context, audit, "audit_pages.html", part=part, wanted=wanted, columns=_TABLE_COLUMNS
        )


@router.get("/audits/{audit_id}/templates")
def show_templates(request: Request, context: RequestContext, audit_id: str, offset: Offset = 0) -> Response:
    with open_result(context, audit_id) as audit:
        part, parameters = audit.template_slice(None, Paging(offset)), list(audit.parameters())
        return _result_page(request, context, audit, "audit_templates.html", part=part, parameters=parameters)


@router.get("/audits/{audit_id}/templates/{template_id}")
def show_template(request: Request, context: RequestContext, audit_id: str, template_id: str) -> Response:
    with open_result(context, audit_id) as audit:
        if template_id not in audit.template_names:
            raise not_found("template in this audit")
        return _result_page(request, context, audit, "audit_template.html", shown=next(audit.templates(template_id)))


@router.get("/audits/{audit_id}/details")
def show_details(request: Request, context: RequestContext, audit_id: str) -> Response:
    with open_result(context, audit_id) as audit:
        unchecked, listed = _cached_details(audit.path, audit.path.stat().st_mtime_ns)
        return _result_page(
            request, context, audit, "audit_details.html", unchecked=unchecked, listed=listed, within=_untruncated
        )


def _untruncated(items: Iterable[Any], kilobytes: int) -> Iterable[Any]:
    """Return every item. This replaces the helper that cuts lists short to bound the HTML report's size."""
    return items


@lru_cache(maxsize=64)
def _cached_details(path: Path, written_at: int) -> tuple[UncheckedSummary, ListedRows]:
    """Return what an audit did not check, and its URL list's rows. Both are slow to read, and so are cached.

    `written_at` only keys the cache, since a resume changes the audit's file.
    """
    with Audit(path) as audit:
        return unchecked_summary(audit), listed_rows(audit)


def _result_page(
    request: Request, context: ServerContext, audit: BrowsedAudit, template: str, **variables: Any
) -> Response:
    run = audits.get_run(context, audit.id)
    links = _Links(audit, run.site_id)
    variables |= {"audit": audit, "summary": audit.summary, "origin": audit.origin, "run": run, "kind_of": kind_of}
    variables |= {"detail_of": links.detail, "to_accept": links.accept, "template_page": links.template}
    variables.setdefault("source_of", links.source)
    return site_page(request, context, run.site_id, template, **variables)


class _Links:
    """Builds the links from a finding to its page's details, to a template, and to the form that accepts it."""

    def __init__(self, audit: BrowsedAudit, site_id: str) -> None:
        self._audit = audit
        self._site_id = site_id
        self._has_html = not audit.html_notice

    def detail(self, url: str) -> Markup | None:
        return address(f"/audits/{self._audit.id}/page", url=url) if self._audit.origins.contains(url) else None

    def source(self, issue: Issue) -> Markup | None:
        """Return the address of a finding's line."""
        at = issue.evidence
        if not self._has_html or not self._audit.origins.contains(issue.url):
            return None
        return address(f"/audits/{self._audit.id}/source", url=issue.url, line=at.line, column=at.column) + "#marked"

    def template(self, template_id: str) -> Markup:
        return address(f"/audits/{self._audit.id}/templates/{template_id}")

    def accept(self, issue: Issue) -> Markup:
        url, target = patterns_for(base_origin(self._audit), [issue])
        return address(f"/sites/{self._site_id}/accepted", rule=issue.rule_id, url=url, target=target)
