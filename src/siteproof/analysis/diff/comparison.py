"""Says of each finding whether it is new, persisting, fixed or not rechecked, one rule at a time."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby

import numpy as np
from msgspec import Struct, structs

from siteproof.analysis.diff.losses import with_losses
from siteproof.analysis.diff.pages import page_changes, pages_added, pages_removed
from siteproof.analysis.diff.proof import first_seen, is_comparable, is_same_rule, proven_fixed
from siteproof.analysis.diff.side import Hashes, Occurrences, Partition, Side, traits_of
from siteproof.analysis.id_sets import among
from siteproof.model.results.changes import CHANGES, Change, ChangedCause, ChangedIssue, Changes
from siteproof.model.results.findings import Severity, fingerprint
from siteproof.model.results.records import Evidence
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.url.parsing import are_twins_either_way, origin_of, relative_to
from siteproof.model.url.secrets import mask_secrets
from siteproof.store.audit.comparison import Identities, Mark, carry_finding
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Mask
from siteproof.store.queries.history import FindingRow

_MAX_CAUSES_SHOWN = 20
_MIN_SHARED_IF_RELATED = 0.2
_MAX_FINDINGS_IN_A_PART = 1_000_000  # Fifty broken links in the footer of a large site would not fit in memory at once.


class _Classified(Struct, frozen=True):
    """The findings of one partition, as masks that say how each changed.

    The "new" and "persisting" masks, `first_seen` and `unresolved` select from the new audit's findings.
    The other masks select from the old audit's.
    """

    masks: dict[Change, Mask]
    first_seen: Mask
    to_carry: Mask
    unresolved: Mask
    marks: dict[Mark, Hashes]


class Background(Struct, frozen=True):
    """What a comparison needs to know of the site's history, beyond its two audits."""

    older: Sequence[tuple[AuditFile, CrawlRecord]] = ()  # Audits that saw what the old one did not, the newest first.
    absent_before: Identities = {}  # Findings that those audits showed to be absent, if already recorded.
    failed: Identities = {}  # Findings that have failed a gate.
    has_no_baseline: bool = False  # Every audit so far has failed a `new:` gate.


class Comparison:
    """Two audits, whose findings are matched by their rule, page, target and key."""

    def __init__(
        self,
        old: tuple[AuditFile, CrawlRecord],
        new: tuple[AuditFile, CrawlRecord],
        background: Background | None = None,
    ) -> None:
        self.marks: dict[Mark, Identities] = {"failing": {}, "absent_before": {}}  # `changes` fills these in.
        self._background = background or Background()
        self.old = Side(*old, origin_of(new[1].start_url), with_carried=True)
        self.new = Side(*new, origin_of(old[1].start_url), with_carried=False)
        ranked = (*self.new.history.rule_ids(with_carried=False), *self.old.history.rule_ids(with_carried=True))
        self._rule_ids = list(dict.fromkeys(rule_id for _, rule_id in sorted(ranked)))

    @property
    def is_related(self) -> bool:
        """Whether both are of one site: by name, by host, or by having paths in common besides the root."""
        old, new = self.old.record, self.new.record
        if old.site == new.site or (not old.is_folder and are_twins_either_way(old.start_url, new.start_url)):
            return True
        old_pages, new_pages = (side.hashes[side.status == 200] for side in (self.old, self.new))
        shared = int(self.old.ids_of(new_pages).astype(bool).sum())
        min_pages = min(len(old_pages), len(new_pages))
        return min_pages <= 1 or shared - 1 >= _MIN_SHARED_IF_RELATED * (min_pages - 1)

    def issues(self, change: Change) -> Iterator[ChangedIssue]:
        """Yield the findings that have one kind of change, the worst first."""
        side = self._side_of(change)
        for part in chain.from_iterable(map(self._parts, self._rule_ids)):
            found = self._classify(part)
            for row, start, positions in _selected_rows(side, part, found.masks[change]):
                for position in positions:
                    is_first = change == "new" and bool(found.first_seen[start + position])
                    yield _issue(side, row, position, is_first)

    def changes(self, *, carry: bool = False) -> Changes:
        """Count the findings by change, and collect in `self.marks` those that later gates and audits need.

        With `carry`, also copy the old findings that were not rechecked into the new audit's file.
        """
        counts: dict[Change, int] = dict.fromkeys(CHANGES, 0)
        changed: dict[Change, dict[str, ChangedCause]] = {"new": {}, "fixed": {}, "not_rechecked": {}}
        regressions = Counter(dict.fromkeys((severity.value for severity in Severity), 0))
        unresolved: Counter[str] = Counter()
        seen_first = 0
        for rule_id in self._rule_ids:
            for part in self._parts(rule_id):
                found = self._classify(part)
                for change, mask in found.masks.items():
                    counts[change] += int(mask.sum())
                seen_first += int((found.masks["new"] & found.first_seen).sum())
                for row, _, positions in _selected_rows(self.new, part, found.masks["new"] & ~found.first_seen):
                    regressions[row.fields.severity] += 0 if row.fields.accepted else len(positions)
                for row, _, positions in _selected_rows(self.new, part, found.unresolved):
                    unresolved[row.fields.severity] += len(positions)
                for mark, identities in found.marks.items():
                    if len(identities):
                        known = self.marks[mark].get(rule_id, identities[:0])
                        self.marks[mark][rule_id] = np.concatenate((known, identities))
                for change, by_id in changed.items():
                    self._count_causes(part, change, found, by_id)
                if carry:
                    self._carry(part, found.to_carry)
        for change, by_id in changed.items():
            self._note_remaining(change, by_id)
        partly_fixed = {one.id: changed["fixed"].pop(one.id) for one in [*changed["fixed"].values()] if one.remaining}
        causes = {change: self._gravest(change, by_id) for change, by_id in changed.items()}
        if carry:
            self.new.carry_traits({rule_id: traits_of(rule_id, self.old, self.new) for rule_id in self._rule_ids})
        losses, causes["new"] = with_losses(self.old, self.new, causes["new"])
        record = self.old.record
        return Changes(
            old_audit_id=record.audit_id,
            old_start_url=mask_secrets(record.start_url),
            old_started_at=record.started_at,
            old_score=None,
            counts=counts,
            first_seen=seen_first,
            regressions=dict(regressions),
            causes=causes,
            pages={
                "added": sum(int(mask.sum()) for _, mask in pages_added(self.earlier, self.new)),
                "removed": sum(int(mask.sum()) for _, mask in pages_removed(self.earlier, self.new)),
                "changed": sum(1 for _ in groupby(change.url for change in page_changes(self.earlier, self.new))),
            },
            unresolved=dict(unresolved),
            losses=losses,
            partly_fixed=self._gravest("fixed", partly_fixed),
            accepted_change=self.new.history.count_accepted() - self.old.history.count_accepted(),
        )

    @cached_property
    def earlier(self) -> list[Side]:
        """The old audit, and then the older ones that saw what it did not."""
        return [self.old, *(Side(*one, self.new.origin, with_carried=False) for one in self._background.older)]

    def _side_of(self, change: Change) -> Side:
        """Return the audit that holds the findings with this kind of change."""
        return self.new if change in ("new", "persisting") else self.old

    def _parts(self, rule_id: str) -> list[Partition]:
        """Split a rule's findings into partitions that are small enough to compare in memory."""
        findings = max(side.history.count(rule_id) for side in (self.old, self.new))
        traits = traits_of(rule_id, self.old, self.new)
        # Rules that compare pages are judged a cause at a time, and have one finding on a page.
        parts = 1 if traits.compares_pages else 1 + findings // _MAX_FINDINGS_IN_A_PART
        return [Partition(rule_id, traits, number, parts) for number in range(parts)]

    def _classify(self, part: Partition) -> _Classified:
        """Match a part's findings in both audits, and decide the change of each."""
        before, after = self.old.occurrences(part), self.new.occurrences(part)
        is_new, is_absent = ~among(after.identity, before.identity), ~among(before.identity, after.identity)
        fixed = outdated = np.zeros_like(is_absent)
        if is_absent.any():
            fixed, outdated = proven_fixed(part, before, is_absent, self.old, self.new)
        unseen = first_seen(part, after, is_new, self.old, self.new) if is_new.any() else is_new
        still_unseen = self._unseen_by_older_audits(part, after, unseen)
        is_regression = is_new & ~still_unseen
        has_failed = self._background.has_no_baseline | _has_identity_in(after, self._background.failed, part)
        return _Classified(
            {"new": is_new, "persisting": ~is_new, "fixed": fixed, "not_rechecked": is_absent & ~fixed},
            still_unseen,
            to_carry=is_absent & ~fixed & ~outdated,
            unresolved=has_failed & ~is_regression & ~after.is_accepted,
            marks={
                "failing": after.identity[(is_regression | has_failed) & ~after.is_accepted],
                "absent_before": after.identity[unseen & ~still_unseen],
            },
        )

    def _unseen_by_older_audits(self, part: Partition, findings: Occurrences, unseen: Mask) -> Mask:
        """Narrow `unseen`, the findings that the old audit could not have made, to those that no earlier one could.

        If an earlier audit made a finding and the old audit does not carry it, it was fixed and has come back. That
        does not hold for a rule whose thresholds have changed, since that drops findings without a fix.
        """
        unseen = unseen & ~_has_identity_in(findings, self._background.absent_before, part)
        old, new = self.old, self.new
        if not unseen.any() or (is_comparable(part.rule_id, old, new) and not is_same_rule(part.rule_id, old, new)):
            return unseen
        for side in self.earlier[1:]:
            if unseen.any():
                unseen = first_seen(part, findings, unseen, side, new)
        return unseen

    def _count_causes(
        self, part: Partition, change: Change, found: _Classified, causes: dict[str, ChangedCause]
    ) -> None:
        """Add a part's findings with one kind of change to the counts of their causes."""
        for row, start, positions in _selected_rows(self._side_of(change), part, found.masks[change]):
            fields = row.fields
            cause = causes.get(fields.cause_id) or ChangedCause(
                id=fields.cause_id,
                rule_id=part.rule_id,
                severity=Severity(fields.severity),
                title=self._side_of(change).masker.mask(fields.title),
                count=0,
                first_seen=0,
            )
            seen_first = int(found.first_seen[start:][positions].sum()) if change == "new" else 0
            causes[cause.id] = structs.replace(
                cause,
                severity=min(cause.severity, Severity(fields.severity), key=lambda one: one.rank),
                count=cause.count + len(positions),
                first_seen=cause.first_seen + seen_first,
            )

    def _note_remaining(self, change: Change, causes: dict[str, ChangedCause]) -> None:
        """Count the findings of each cause that did not change in this way, since its title speaks of them all."""
        side = self._side_of(change)
        for cause_id, count in side.history.cause_sizes(with_carried=side is self.old) if causes else ():
            if (cause := causes.get(cause_id)) and count > cause.count:
                causes[cause_id] = structs.replace(cause, remaining=count - cause.count)

    def _gravest(self, change: Change, causes: dict[str, ChangedCause]) -> list[ChangedCause]:
        """Return the causes to show for one kind of change, each under the rule of its root."""
        shown = heapq.nsmallest(_MAX_CAUSES_SHOWN, causes.values(), lambda cause: (cause.severity.rank, -cause.count))
        root_rule = self._side_of(change).history.root_rule
        return [structs.replace(cause, rule_id=root_rule(cause.id) or cause.rule_id) for cause in shown]

    def _carry(self, part: Partition, mask: Mask) -> None:
        """Copy the old audit's selected findings to the new audit, so that a later one can still recheck them."""
        old = self.old
        for row, _, positions in _selected_rows(old, part, mask):
            seen_as = old.seen_as(row)
            target = row.fields.target and row.fields.target.replace(f"{old.origin}/", f"{self.new.origin}/", 1)
            carry_finding(
                self.new.file,
                row.fields._replace(target=target, key=old.local(row.fields.key)),
                row.lines[positions].tolist(),
                [_path(old, row, position) for position in positions],
                bytes(seen_as[position] for position in positions),
            )


def _has_identity_in(findings: Occurrences, identities: Identities, part: Partition) -> Mask:
    """Return a mask of the findings whose identity is among `identities`."""
    return among(findings.identity, identities.get(part.rule_id, findings.identity[:0]))


def _selected_rows(side: Side, part: Partition, mask: Mask) -> Iterator[tuple[FindingRow, int, list[int]]]:
    """Yield each row that has findings in the mask, where it starts in the mask, and the positions of those pages."""
    start = 0
    for row in side.rows(part) if mask.any() else ():
        end = start + len(row.pages)
        if positions := np.flatnonzero(mask[start:end]).tolist():
            yield row, start, positions
        start = end


def _path(side: Side, row: FindingRow, position: int) -> str:
    return row.pages[position] if isinstance(row.pages, list) else side.path_of(int(row.pages[position]))


def _issue(side: Side, row: FindingRow, position: int, is_first: bool) -> ChangedIssue:
    """Build the `ChangedIssue` for one page of a stored finding, with its secrets masked."""
    fields, path = row.fields, _path(side, row, position)
    column = None if row.columns is None else row.columns.item(position) or None
    local_target = fields.target and relative_to(side.origin, fields.target)
    return ChangedIssue(
        rule_id=fields.rule_id,
        severity=Severity(fields.severity),
        url=side.masker.mask(side.origin + path if path.startswith("/") else path),
        target=fields.target and side.masker.mask(fields.target),
        detail=side.masker.mask(fields.detail),
        evidence=Evidence(
            int(row.lines[position]) or None,
            side.masker.mask(fields.snippet),
            side.masker.mask_optional(row.selector),
            column,
        ),
        cause_id=fields.cause_id,
        fingerprint=fingerprint(fields.rule_id, path, local_target, fields.key.replace(f"{side.origin}/", "/")),
        accepted=fields.accepted is not None,
        accepted_reason=fields.accepted,
        first_seen=is_first,
    )
