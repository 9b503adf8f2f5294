"""Says what each cause of an audit asks for in plain words, and who would do it."""

from siteproof.model.results.records import Cause
from siteproof.model.results.rule_traits import NO_TRAITS, Role
from siteproof.report.source import Reportable
from siteproof.rules.owner_tasks import role_for, task_of

_FEW_PAGES = 3


class Assignments:
    def __init__(self, audit: Reportable) -> None:
        self.rules = audit.rule_help()
        self.tasks = {one.id: task_of(one, audit.rule_traits.get(one.id, NO_TRAITS)) for one in self.rules.values()}
        self._template_sizes = {one.id: one.pages for one in audit.templates()}

    def role(self, cause: Cause) -> Role:
        """Return who would fix a cause. A fault on few of a template's pages is in their content."""
        kind = cause.where.kind if cause.where else None
        template_pages = sum(self._template_sizes.get(one, 0) for one in cause.templates)
        if kind == "template" and (cause.pages <= _FEW_PAGES or cause.pages < template_pages / 2):
            kind = "page"
        return role_for(self.tasks[cause.rule_id], kind)
