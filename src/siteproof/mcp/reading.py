"""The tools that read stored audits. A docstring is what the model is told of the tool."""

from collections import defaultdict
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from siteproof.mcp import views
from siteproof.mcp.arguments import MAX_ISSUES, AuditId, Limit, OffsetArgument, RuleIds, TextArgument, capped
from siteproof.mcp.backend import Backend
from siteproof.mcp.envelope import ToolResult
from siteproof.mcp.lists import Columns, Descending, IssueCondition, SegmentName, Sort, opened
from siteproof.mcp.shapes import RuleData
from siteproof.model.errors import InputError
from siteproof.model.results.changes import Change
from siteproof.model.results.findings import Severity
from siteproof.model.results.structure import PageType
from siteproof.service.rules import explain_rule, list_rules, load_rules
from siteproof.service.stored.audit import Audit

_Template = Annotated[TextArgument | None, Field(description="Only this template, by its id or its name.")]
_PageType = Annotated[PageType | None, Field(description="Only pages of this type.")]


class ReadingTools:
    """The tools that only read. They block, so the SDK runs them on threads."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def seo_list_issues(
        self,
        audit_id: AuditId = None,
        cause_id: Annotated[TextArgument | None, Field(description="Only this cause's findings.")] = None,
        include_rules: RuleIds = None,
        severity: Annotated[Severity | None, Field(description="Only this severity or worse.")] = None,
        url: Annotated[
            TextArgument | None, Field(description="Only one page's URL, or a pattern such as /blog/*.")
        ] = None,
        by_cause: Annotated[bool, Field(description="List causes, the most important first, not findings.")] = False,
        offset: OffsetArgument = 0,
        limit: Limit = 30,
        template: _Template = None,
        page_type: _PageType = None,
        where: IssueCondition = None,
        columns: Columns = None,
        sort: Sort = None,
        descending: Descending = False,
        segment: SegmentName = None,
    ) -> CallToolResult:
        """List an audit's findings, the worst first, with the markup of each. cause_id gives its cause's whole task."""
        warnings: list[str] = []
        limit = capped("limit", limit, MAX_ISSUES, warnings)
        with opened(self._backend, audit_id) as audit:
            issues = audit.issues(
                include_rules,
                severity,
                url,
                cause_id,
                template=template,
                page_type=page_type,
                where=where,
                columns=columns,
                sort=sort,
                descending=descending,
                segment=segment,
            )
            limited = audit.limited_to(segment) if segment else audit
            if by_cause:
                is_narrowed = url or cause_id or template or page_type or where
                causes = (
                    views.causes_of(limited, issues.records())
                    if is_narrowed
                    else limited.causes(include_rules, severity)
                )
                tool_result = views.causes_part(audit, causes, offset, limit)
            else:
                tool_result = views.issues_part(limited, issues, offset, limit)
        tool_result.warnings += warnings
        return tool_result.result()

    def seo_list_templates(
        self,
        audit_id: AuditId = None,
        template: _Template = None,
        page_type: _PageType = None,
        offset: OffsetArgument = 0,
        limit: Limit = 15,
    ) -> CallToolResult:
        """List a site's templates (the pages that one piece of its code made) and what its URL parameters do."""
        warnings: list[str] = []
        limit = capped("limit", limit, MAX_ISSUES, warnings)
        with Audit(self._backend.path_of(audit_id)) as audit:
            tool_result = views.templates_part(audit, template, page_type, offset, limit)
        tool_result.warnings += warnings
        return tool_result.result()

    def seo_get_page(
        self,
        url: Annotated[TextArgument, Field(description="The page's URL, or its path such as /about.")],
        audit_id: AuditId = None,
    ) -> CallToolResult:
        """Show what an audit saw of one page: status, title, template, type, inlinks, click path and findings."""
        with Audit(self._backend.path_of(audit_id)) as audit:
            return views.page(audit, url).result()

    def seo_explain_rule(
        self, rule_id: Annotated[TextArgument | None, Field(description="Leave it out to list every rule's id.")] = None
    ) -> CallToolResult:
        """Explain a rule: what it finds, why that matters, how to fix it, its thresholds and its source."""
        ruleset = load_rules(self._backend.rules())
        if rule_id:
            return ToolResult(RuleData(rule=explain_rule(ruleset, rule_id))).result()
        by_category = defaultdict(list)
        for rule in list_rules(ruleset):
            by_category[rule.category.value].append(rule.id)
        return ToolResult(RuleData(rule_ids=dict(by_category))).result()

    def seo_diff_audits(
        self,
        old_audit_id: Annotated[AuditId, Field(description="By default the site's audit before the new one.")] = None,
        new_audit_id: AuditId = None,
        change: Annotated[Change, Field(description="Which findings to list. All four kinds are counted.")] = "new",
        offset: OffsetArgument = 0,
        limit: Limit = 20,
    ) -> CallToolResult:
        """Compare two audits of a site. A finding is fixed only if its page was seen again; else not_rechecked."""
        new = self._backend.path_of(new_audit_id)
        with Audit(new) as audit:
            old = self._backend.path_of(old_audit_id) if old_audit_id else self._backend.path_before(audit.id)
        if old is None or old == new:
            message = f"There is no other audit of {audit.summary.site} to compare {audit.id} with."
            raise InputError("audit_not_found", message, "Call seo_crawl_site again, or name two audits.")
        warnings: list[str] = []
        tool_result = views.difference(old, new, change, offset, capped("limit", limit, MAX_ISSUES, warnings))
        tool_result.warnings += warnings
        return tool_result.result()
