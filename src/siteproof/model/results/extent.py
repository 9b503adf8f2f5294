"""How much of its site an audit saw. That decides whose score is the site's, and which audits a comparison needs."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from msgspec import Struct

from siteproof.model.results.findings import stable_id

if TYPE_CHECKING:
    from siteproof.model.config.settings import Settings

T = TypeVar("T")

SCOPE_SETTINGS = (
    *("single", "urls", "level", "max_pages", "strategy", "scope", "max_depth", "include", "exclude"),
    *("max_time", "request_budget"),
)
"""The settings that can leave a part of the site unread."""

_MAX_AUDITS_TO_COMPARE = 10
_MIN_SHARE_TO_COMPARE = 0.8  # Two audits with the same limits may still stop at very different points.


class Extent(Struct, kw_only=True, frozen=True):
    """How much of its site one audit saw, and why it did not see more."""

    scope: str  # A hash of its start path and of the settings that limit it.
    target: Literal["site", "included_pages", "named_pages"]
    pages: int  # How many pages had the status 200.
    checks: frozenset[str]  # The optional kinds of check that it made in full.
    has_usual_scope: bool  # Its limits and patterns are the site's saved ones, not given for this audit alone.
    is_limited: bool  # A limit or a pattern left pages unread.
    has_gaps: bool  # It was interrupted, or the site withheld something.
    is_aborted: bool  # It was interrupted, or the site withheld much of itself.
    withheld: int = 0  # How many URLs and sitemaps the site withheld.
    has_every_page: bool = False  # Its limit left only filter, search and tool URLs unread.

    @property
    def is_complete(self) -> bool:
        return not (self.is_limited or self.has_gaps)

    def covers(self, other: "Extent") -> bool:
        """Whether this audit can stand in for the other in a comparison."""
        saw_as_much = not self.has_gaps or (self.pages >= other.pages and self.withheld <= other.withheld)
        is_as_wide = self.scope == other.scope and saw_as_much
        return self.checks >= other.checks and (self.is_complete or is_as_wide)

    def scores_compare_with(self, other: "Extent") -> bool:
        """Whether a step between the two scores is a change in the site, and not in which of its pages were read."""
        if self._read_everything and other._read_everything:
            return True
        is_as_large = min(self.pages, other.pages) >= _MIN_SHARE_TO_COMPARE * max(self.pages, other.pages)
        return self.scope == other.scope and is_as_large and not (self.is_aborted or other.is_aborted)

    @property
    def _read_everything(self) -> bool:
        return not self.is_aborted and (self.has_every_page or not self.is_limited)

    @property
    def read_nothing(self) -> bool:
        """Whether it has nothing to be compared by. Named pages have their statuses, even if none is 200."""
        return not self.pages and self.target != "named_pages"

    def is_whole_site(self, previous: "Extent | None") -> bool:
        """Whether this audit saw enough for its score to be shown as the whole site's score.

        `previous` is the extent of the last audit whose score was the whole site's.

        A site that is larger than its page limit must still have a score. So a limit counts against an audit only if it
        was given for that audit alone, and made it smaller than the previous one.
        """
        if self.target == "named_pages" or self.is_aborted or not self.pages:
            return False
        if not self.is_limited or self.has_usual_scope or self.has_every_page:
            return True
        if self.target == "included_pages":
            return False
        return previous is None or previous.scope == self.scope or self.pages >= previous.pages


class PastAudit(NamedTuple):
    """What the catalogue records of a finished audit. Its extent is None if its file could not be read."""

    audit_id: str
    score: int | None
    whole_site: bool
    extent: Extent | None
    failed_without_baseline: bool = False  # It failed a `new:` gate, as did all before it.
    score_version: int | None = None


def scope_of(settings: "Settings") -> str:
    """Return a hash of the settings that can leave a part of the site unread."""
    return stable_id(repr([getattr(settings, name) for name in SCOPE_SETTINGS]))


def needed_for_comparison(audits: Iterable[tuple[T, Extent]]) -> list[T]:
    """Return the audits that a new one must be compared with: each saw something that the others did not.

    `audits` and the result both have the newest first.
    """
    kept: list[tuple[T, Extent]] = []
    for audit, extent in audits:
        if not any(later.covers(extent) for _, later in kept):
            kept = [one for one in kept if not (extent.is_complete and extent.covers(one[1]))]
            kept.append((audit, extent))
    widest = sorted(range(len(kept)), key=lambda position: -kept[position][1].pages)[:_MAX_AUDITS_TO_COMPARE]
    return [kept[position][0] for position in sorted(widest)]


def with_pages(past: Sequence[PastAudit]) -> list[PastAudit]:
    """Return the audits that a new one can build on, which leaves out any that read no page."""
    return [one for one in past if not (one.extent and one.extent.read_nothing)]


def audits_to_keep(past: Sequence[PastAudit]) -> set[str]:
    """Return the ids that pruning must spare, given a site's finished audits with the newest first.

    They are the newest, which holds every finding that is still open, the newest of the whole site, which holds the
    site's score, and those that a comparison needs.
    """
    whole = [one for one in past if one.whole_site]
    needed = needed_for_comparison((one, one.extent) for one in past if one.extent)
    return {one.audit_id for one in (*past[:1], *with_pages(past)[:1], *whole[:1], *needed)}
