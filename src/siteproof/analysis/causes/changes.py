"""Gives each change an id that lasts from audit to audit."""

from siteproof.model.results.findings import stable_id
from siteproof.store.audit.drafts import Change, Drafts, Scope


class Changes:
    """Numbers the changes of one audit. Findings whose changes have the same identity share a cause."""

    def __init__(self, drafts: Drafts, origin: str) -> None:
        self.drafts = drafts
        self._origin = origin

    def number(
        self,
        scope: Scope,
        identity: tuple[str, str, str],
        accepted: str | None,
        text: str = "",
        fix: str = "",
        part: int = 0,
    ) -> int:
        """Return the number of a change, whose `identity` is its rule, its fault, and the part of the site that has it.

        The id leaves out the site's origin and all counts, so it is the same on a preview and after the site has grown.
        """
        rule_id, fault, where = (one.replace(self._origin, "") for one in identity)
        cause_id = stable_id(rule_id, fault, where, "", accepted or "")
        return self.drafts.number_of(Change(cause_id, scope, text, fix, part))
