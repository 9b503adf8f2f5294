"""The history of a server with --storage, whose machines share no data directory: each result is in its run's row."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
import sqlalchemy as sa

from siteproof.model.errors import StoreError
from siteproof.model.results.extent import Extent, PastAudit
from siteproof.server.db.database import Database, Row
from siteproof.server.db.tables import audits, newest_first
from siteproof.server.history.base import NewCommandLineSite
from siteproof.server.storage import AuditStorage
from siteproof.service.stored.audit import Audit
from siteproof.store.queries.extent import extent_at

# Such a run ended while the server had no --storage, so its result went to a catalogue.
_LACKS_ITS_RESULT = audits.c.file_key.is_not(None) & audits.c.summary.is_(None)
_RUNS = sa.select(audits).where(~_LACKS_ITS_RESULT).subquery("runs")


class DatabaseHistory:
    def __init__(self, db: Database, storage: AuditStorage) -> None:
        self._db = db
        self._storage = storage

    def prepare(self) -> None:
        for row in self._db.all(sa.select(audits.c.id, audits.c.file_key).where(_LACKS_ITS_RESULT)):
            with suppress(StoreError), Audit(self._storage.path_of(row.file_key)) as audit:
                self._db.write(audits.update().where(audits.c.id == row.id).values(_result_columns(audit)))

    @contextmanager
    def runs(self) -> Iterator[sa.Subquery]:
        yield _RUNS

    def record(self, audit: Audit, key: str) -> dict[str, Any]:
        self._storage.put(audit.path, key)
        return _result_columns(audit)

    def delete(self, key: str) -> None:
        self._storage.delete(key)

    def past_audits(self, site: Row) -> list[PastAudit]:
        query = sa.select(_RUNS.c.id, _RUNS.c.summary, _RUNS.c.whole_site, _RUNS.c.extent, _RUNS.c.file_key)
        query = query.where(_RUNS.c.site_id == site.id, _RUNS.c.file_key.is_not(None)).order_by(*newest_first(_RUNS))
        return [
            PastAudit(
                row.id,
                row.summary["score"],
                bool(row.whole_site),
                self._extent_of(row),
                score_version=row.summary["score_version"],
            )
            for row in self._db.all(query)
        ]

    def baselines(self) -> set[str]:
        return set()  # Only the command line takes a baseline.

    def new_sites(self) -> list[NewCommandLineSite]:
        return []

    def _extent_of(self, row: Row) -> Extent | None:
        """Return a run's extent. If the run is older than that column, read it from the file and save it."""
        extent: Extent | None = msgspec.convert(row.extent, Extent | None)
        with suppress(StoreError):
            if extent is None and (extent := extent_at(self._storage.path_of(row.file_key))):
                self._db.write(audits.update().where(audits.c.id == row.id).values(extent=msgspec.to_builtins(extent)))
        return extent


def _result_columns(audit: Audit) -> dict[str, Any]:
    return {
        "summary": msgspec.to_builtins(audit.summary),
        "changes": audit.changes.counts if audit.changes else None,
        "events": msgspec.to_builtins(audit.events),
        "whole_site": audit.summary.whole_site,
        "extent": msgspec.to_builtins(extent_at(audit.path)),
    }
