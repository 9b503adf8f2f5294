"""Two finished audits, compared."""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from msgspec import structs

from siteproof.analysis.diff.comparison import Background, Comparison
from siteproof.analysis.diff.pages import page_changes, pages_added, pages_removed, urls_of
from siteproof.model.errors import InputError
from siteproof.model.results.changes import Change, ChangedIssue, Changes, PageChange
from siteproof.model.url.secrets import mask_secrets
from siteproof.service.stored.finished import open_all, opened
from siteproof.store.queries.extent import extent_of
from siteproof.store.queries.history import StoredHistory


class Diff:
    """What changed between two audits. Get one from `siteproof.diff`.

    Its methods return iterators that read both audits' files as they go.
    """

    def __init__(self, old_path: Path, new_path: Path) -> None:
        files = ExitStack()
        self._close = weakref.finalize(self, files.close)
        old, new = (files.enter_context(opened(path)) for path in (old_path, new_path))
        # Against the audit before it, the new one has recorded what the rest of the site's history showed.
        recorded, background = new.verdicts.changes, None
        if recorded and (recorded.old_audit_id != old.record.audit_id or new.record.baseline_id):
            recorded = None
        if recorded:
            older = open_all((old_path.with_name(name) for name in new.verdicts.older_files), files)
            background = Background(older, absent_before=StoredHistory(new.file).marked("absent_before"))
        self._comparison = Comparison((old.file, old.record), (new.file, new.record), background)
        if not self._comparison.is_related:
            self.close()
            raise InputError(
                "unrelated_audits",
                f"The audits are of unrelated sites: {old.record.site} and {new.record.site} "
                "have almost no path in common.",
                "Give two audits of one site. `siteproof audits` lists them.",
            )
        self.new_audit_id: str = new.record.audit_id
        self.new_site: str = new.record.site
        self.new_start_url: str = mask_secrets(new.record.start_url)
        self.new_score: int | None = new.score
        old_extent, new_extent = (extent_of(one.file, one.record, one.verdicts) for one in (old, new))
        self.changes: Changes = self._comparison.changes().with_old_score(
            old.score if new_extent.scores_compare_with(old_extent) else None,
            old.verdicts.summary.score_version,
            new.verdicts.summary.score_version,
        )
        if recorded:
            kept = ("old_score", "score_version_changed", "unresolved")
            self.changes = structs.replace(self.changes, **{name: getattr(recorded, name) for name in kept})
        self.warnings: list[str] = []
        if self._comparison.old.origin != self._comparison.new.origin:
            self.warnings.append("The audits are of different origins, so pages were compared by path.")
        if old.record.started_at > new.record.started_at:
            self.warnings.append("The first audit is the later one, so what was fixed shows as new.")

    def issues(self, change: Change) -> Iterator[ChangedIssue]:
        """Iterate over the findings that are `new`, `fixed`, `persisting` or `not_rechecked`, the worst first."""
        if change not in self.changes.counts:
            message = f'There is no change "{change}".'
            raise InputError("invalid_argument", message, f"Choose one of {', '.join(self.changes.counts)}.")
        return self._issues(change)

    def pages_added(self) -> Iterator[str]:
        yield from urls_of(pages_added(self._comparison.earlier, self._comparison.new))

    def pages_removed(self) -> Iterator[str]:
        yield from urls_of(pages_removed(self._comparison.earlier, self._comparison.new))

    def pages_changed(self) -> Iterator[PageChange]:
        """Iterate over the pages' changes of status, title, canonical and indexability."""
        yield from page_changes(self._comparison.earlier, self._comparison.new)

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _issues(self, change: Change) -> Iterator[ChangedIssue]:
        yield from self._comparison.issues(change)
