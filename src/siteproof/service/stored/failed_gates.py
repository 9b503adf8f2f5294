"""Records the findings that failed a gate, so that they fail the site's next one too."""

from pathlib import Path

from siteproof.analysis.diff.comparison import Comparison
from siteproof.analysis.diff.side import Side
from siteproof.model.results.changes import Changes
from siteproof.model.results.stored import CrawlRecord
from siteproof.service.stored.finished import opened
from siteproof.store.audit.comparison import Identities
from siteproof.store.audit.file import AuditFile
from siteproof.store.catalogue import Catalogue
from siteproof.store.queries.history import StoredHistory


def record_failure(file: AuditFile, record: CrawlRecord, changes: Changes | None, *, for_new_findings: bool) -> None:
    """Record the audit's failing findings in its site's history. Do nothing for a copy that no catalogue lists."""
    path = file.path.resolve()
    catalogue = Catalogue(path.parent.parent)
    if path != catalogue.path_of(record.audit_id):
        return
    entries = [entry for entry in catalogue.entries(record.site) if entry.status != "unfinished"]
    if all(entry.audit_id != record.audit_id for entry in entries):
        return
    # With nothing to compare with, every finding was new. Once later audits exist, that is no longer news.
    if changes or (for_new_findings and not record.baseline_id and entries[0].audit_id == record.audit_id):
        failing = failing_findings(file, record, changes, for_new_findings=for_new_findings)
        catalogue.add_failure(record.audit_id, failing, compared_with=changes.old_audit_id if changes else None)


def failing_findings(
    file: AuditFile, record: CrawlRecord, changes: Changes | None, *, for_new_findings: bool
) -> Identities:
    """Return the findings with which the audit failed a gate, which must count as new at the next gate too."""
    if changes:
        return StoredHistory(file).marked("failing") or _regressions_of_an_older_format(file, record, changes)
    return Side(file, record, "", with_carried=False).unaccepted() if for_new_findings else {}


def _regressions_of_an_older_format(file: AuditFile, record: CrawlRecord, changes: Changes) -> Identities:
    """Return the findings that failed the gate, by comparing again, since older formats did not store them."""
    old_path: Path = file.path.with_name(f"{changes.old_audit_id}.sqlite")
    if not any(changes.regressions.values()) or not old_path.exists():
        return {}
    with opened(old_path) as old:
        comparison = Comparison((old.file, old.record), (file, record))
        comparison.changes()
        return comparison.marks["failing"]
