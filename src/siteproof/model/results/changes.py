"""How an audit differs from an earlier one."""

from typing import Literal

from msgspec import Struct, structs

from siteproof.model.results.findings import Severity
from siteproof.model.results.records import Issue

Change = Literal["new", "persisting", "fixed", "not_rechecked"]
CHANGES: tuple[Change, ...] = ("new", "fixed", "persisting", "not_rechecked")


class ChangedIssue(Issue, kw_only=True, frozen=True):
    """A finding in a diff. A new one is `first_seen` if the earlier audit could not have found it."""

    first_seen: bool


class ChangedCause(Struct, kw_only=True, frozen=True):
    """A cause, and how many of its findings changed in one way. `first_seen` counts some of the new ones.

    `severity` is the worst of those findings. `remaining` counts the cause's other findings, which did not change in
    that way.
    """

    id: str
    rule_id: str
    severity: Severity
    title: str
    count: int
    first_seen: int
    remaining: int = 0


class PageChange(Struct, kw_only=True, frozen=True):
    """One fact of a page that both audits read."""

    url: str
    field: Literal["status", "title", "canonical", "indexable"]
    old: str | int | bool | None
    new: str | int | bool | None


class Loss(Struct, kw_only=True, frozen=True):
    """A part that a template's pages had in the earlier audit and lack now. `cause_ids` are new causes that say so."""

    title: str  # As in "Product pages lost their canonical".
    part: str
    templates: list[str]
    pages: int
    examples: list[str]
    cause_ids: list[str]


class Changes(Struct, kw_only=True, frozen=True):
    """An audit against an earlier one, in figures.

    `counts` are of findings, by change. `regressions` are the new ones, by severity, that are neither first seen nor
    accepted. `causes` has the 20 gravest of new, fixed and not_rechecked. `pages` counts added, removed and changed.
    `unresolved` counts, by severity, other findings that failed a gate before and are neither fixed nor accepted.
    A cause is `fixed` only when all its findings are. `partly_fixed` has the 20 gravest of which only some are.
    `old_score` is null if the audits read different parts of the site.
    With `score_version_changed`, the two scores have different formulas, and `old_score` is null.
    `accepted_change` is how many more findings are accepted than were then, which moves the score with no fix.
    """

    old_audit_id: str
    old_start_url: str
    old_started_at: str
    old_score: int | None
    counts: dict[Change, int]
    first_seen: int
    regressions: dict[str, int]
    causes: dict[Change, list[ChangedCause]]
    pages: dict[str, int]
    unresolved: dict[str, int] = {}
    score_version_changed: bool = False
    losses: list[Loss] = []
    partly_fixed: list[ChangedCause] = []
    accepted_change: int = 0

    def with_old_score(self, score: int | None, old_version: int | None, new_version: int) -> "Changes":
        """Return the changes with the earlier score, unless another formula gave it and the two cannot be compared."""
        has_changed = score is not None and old_version != new_version
        return structs.replace(self, old_score=None if has_changed else score, score_version_changed=has_changed)


class GateResult(Struct, kw_only=True, frozen=True):
    """One condition of --fail-on. `detail` is a sentence on what was found."""

    condition: str
    tripped: bool
    detail: str
