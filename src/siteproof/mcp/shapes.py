"""The `data` of each tool's result. The output schemas are made from these."""

from typing import Any, Literal

from msgspec import Struct

from siteproof.model.results.changes import Change, ChangedIssue, Changes, PageChange
from siteproof.model.results.records import Cause, Issue, PageDetail, PageInfo, Progress, RuleInfo, Summary
from siteproof.model.results.structure import ParameterInfo, TemplateInfo


class Unchecked(Struct, kw_only=True):
    """Rules that could not judge the site, for one reason. They did not pass."""

    reason: str
    count: int
    examples: list[str]


class AuditData(Struct, kw_only=True):
    """An audit. Until it ends it has only an id, a status and its progress.

    `changes` counts findings against the site's audit before it.
    """

    audit_id: str
    status: Literal["queued", "running", "complete", "partial"]
    next_action: str
    progress: Progress | None = None
    summary: Summary | None = None
    causes: list[Cause] = []
    more_causes: bool = False
    issues: list[Issue] = []
    changes: dict[Change, int] | None = None
    not_checked: list[Unchecked] = []
    limitations: list[str] = []


class IssuesData(Struct, kw_only=True):
    """Findings and the causes that they belong to, or causes alone. With `columns`, a finding has only those."""

    audit_id: str
    causes: list[Cause]
    issues: list[dict[str, Any]]


class PageData(Struct, kw_only=True):
    """One URL. `detail.linked_from` holds the first 20 of its `page.inlinks`."""

    audit_id: str
    page: PageInfo
    detail: PageDetail
    issues: list[Issue]


class TemplatesData(Struct, kw_only=True):
    """Templates, each with its first causes. The first part of the whole list also has the first 20 parameters."""

    audit_id: str
    templates: list[TemplateInfo]
    parameters: list[ParameterInfo]


class RuleData(Struct, kw_only=True):
    """One rule's help, or the ids of all rules by category."""

    rule: RuleInfo | None = None
    rule_ids: dict[str, list[str]] = {}


class DiffData(Struct, kw_only=True):
    """An audit against an earlier one. `issues` are those of one kind of change, and `pages_changed` the first 20."""

    audit_id: str
    score: int | None
    changes: Changes
    change: Change
    issues: list[ChangedIssue]
    pages_changed: list[PageChange]
