"""The catalogue of a data directory: the one history of its audits, which the command line and a server both use."""

import errno
import secrets
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from siteproof.model.results.extent import Extent, PastAudit
from siteproof.model.results.records import AuditEntry, Summary
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.text import storable
from siteproof.model.url.secrets import digest_site_name, mask_secrets
from siteproof.store.database import Format, connect, folder_errors, insert, migrate, store_errors, version_of
from siteproof.store.permissions import make_private_folder, restrict_folder_of

if TYPE_CHECKING:
    from siteproof.store.audit.comparison import Identities
    from siteproof.store.queries.outcome import AuditOutcome

_VERSION_1 = """
CREATE TABLE sites (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE audits (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, site_id INTEGER NOT NULL REFERENCES sites,
    start_url TEXT NOT NULL, started_at TEXT NOT NULL, status TEXT NOT NULL, pages INTEGER, score INTEGER
);
CREATE TABLE ownership_tokens (origin TEXT PRIMARY KEY, token TEXT NOT NULL);
CREATE INDEX audits_by_site ON audits (site_id)
"""

_VERSION_2 = """
ALTER TABLE audits ADD COLUMN whole_site INTEGER NOT NULL DEFAULT 0;
ALTER TABLE audits ADD COLUMN extent TEXT;
ALTER TABLE audits ADD COLUMN failed_without_baseline INTEGER NOT NULL DEFAULT 0;
ALTER TABLE audits ADD COLUMN finished_at TEXT;
ALTER TABLE audits ADD COLUMN is_folder INTEGER NOT NULL DEFAULT 0;
ALTER TABLE audits ADD COLUMN baseline_id TEXT;
ALTER TABLE audits ADD COLUMN changes TEXT;
ALTER TABLE audits ADD COLUMN summary TEXT;
ALTER TABLE audits ADD COLUMN events TEXT NOT NULL DEFAULT '[]';
CREATE TABLE failed_findings (
    site_id INTEGER NOT NULL, rule_id TEXT NOT NULL, identities BLOB NOT NULL, PRIMARY KEY (site_id, rule_id)
)
"""


def new_ownership_token() -> str:
    return secrets.token_hex(16)


def _outcome_at(path: Path) -> "AuditOutcome | None":
    from siteproof.store.queries.outcome import outcome_at  # Imported late, so that listing audits stays quick.

    return outcome_at(path)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _outcome_columns(outcome: "AuditOutcome") -> dict[str, Any]:
    """Return what a comparison, pruning and a server's lists need of an audit, so that none has to open its file."""
    changes = outcome.verdicts.changes
    return {
        "extent": _json(outcome.extent),
        "is_folder": outcome.record.folder is not None,
        "baseline_id": outcome.record.baseline_id,
        "changes": _json(changes.counts) if changes else None,
        "summary": _json(outcome.verdicts.summary),
        "events": _json(outcome.events),
    }


def _update(sql: sqlite3.Connection, audit_id: str, columns: dict[str, Any]) -> None:
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    sql.execute(f"UPDATE audits SET {assignments} WHERE id = :id", columns | {"id": audit_id})


def _describe_older_audits(sql: sqlite3.Connection, path: Path) -> None:
    """Fill in the columns of version 2 from each finished audit's file."""
    last_whole: dict[int, Extent] = {}
    query = "SELECT id, site_id, started_at FROM audits WHERE status != 'unfinished' ORDER BY number"
    for audit_id, site_id, started_at in sql.execute(query).fetchall():
        if outcome := _outcome_at(Catalogue(path.parent).path_of(audit_id)):
            if is_whole := outcome.extent.is_whole_site(last_whole.get(site_id)):
                last_whole[site_id] = outcome.extent
            finished_at = _timestamp(
                datetime.fromisoformat(started_at).timestamp() + outcome.verdicts.summary.duration_s
            )
            _update(sql, audit_id, _outcome_columns(outcome) | {"whole_site": is_whole, "finished_at": finished_at})


def _mask_tokens(sql: sqlite3.Connection, path: Path) -> None:
    """Mask the secrets in the site names and start URLs that version 1 stored in full."""
    sql.create_function("digest_site_name", 1, digest_site_name)
    sql.create_function("mask_secrets", 1, mask_secrets)
    sql.execute("UPDATE OR IGNORE sites SET name = digest_site_name(name)")
    sql.execute("UPDATE audits SET start_url = mask_secrets(start_url)")


CATALOGUE_FORMAT = Format(
    name="catalogue",
    application_id=0x53504341,  # "SPCA"
    steps=[_VERSION_1, [_VERSION_2, _describe_older_audits, _mask_tokens]],
    if_damaged="Move it aside, and siteproof starts a new one. Each file in audits/ still opens by its path.",
)


class Catalogue:
    """Reads and writes a data directory's list of audits, its failed gates and its ownership tokens.

    A server also reads the `audits` and `sites` tables with SQL of its own, in `server/history/catalogue.py`.
    """

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "audits"
        self._path = data_dir / "catalogue.sqlite"

    def path_of(self, audit_id: str) -> Path:
        return self._folder / f"{audit_id}.sqlite"

    def exists(self) -> bool:
        return self._path.exists()

    def ensure_current(self) -> Path:
        """Create or upgrade the catalogue's file, and return its path."""
        with store_errors(self._path, CATALOGUE_FORMAT), closing(connect(self._path)) as sql:
            migrate(sql, CATALOGUE_FORMAT, self._path)
        return self._path

    def add(self, record: CrawlRecord | Summary) -> Path:
        """List an audit as unfinished, and return where its file belongs."""
        with folder_errors(self._folder.parent):
            make_private_folder(self._folder.parent)
            make_private_folder(self._folder)
        site = digest_site_name(record.site)
        with self._writing() as sql:
            sql.execute("INSERT OR IGNORE INTO sites (name) VALUES (?)", (site,))
            sql.execute(
                """INSERT OR IGNORE INTO audits (id, site_id, start_url, started_at, status)
                SELECT ?, id, ?, ?, 'unfinished' FROM sites WHERE name = ?""",
                (record.audit_id, mask_secrets(record.start_url), record.started_at, site),
            )
        return self.path_of(record.audit_id)

    def finish(self, summary: Summary) -> None:
        """Record an audit's result. Call this once its file is in place."""
        outcome, is_whole = _outcome_at(self.path_of(summary.audit_id)), summary.whole_site
        if is_whole is None:
            is_whole = outcome is not None and outcome.extent.is_whole_site(None)
        columns = _outcome_columns(outcome) if outcome else {"summary": _json(summary), "extent": None}
        columns |= {name: getattr(summary, name) for name in ("start_url", "status", "pages", "score")}
        with self._writing() as sql:
            _update(sql, summary.audit_id, columns | {"whole_site": is_whole, "finished_at": _timestamp(time.time())})

    def reopen(self, audit_id: str) -> None:
        """List an audit as unfinished again, while it is being resumed."""
        with self._writing() as sql:
            sql.execute(
                "UPDATE audits SET status = 'unfinished', pages = NULL, score = NULL, whole_site = 0 WHERE id = ?",
                (audit_id,),
            )

    def remove(self, audit_id: str) -> None:
        with self._writing() as sql:
            sql.execute("DELETE FROM audits WHERE id = ?", (audit_id,))
            sql.execute("DELETE FROM sites WHERE id NOT IN (SELECT site_id FROM audits)")
            sql.execute("DELETE FROM failed_findings WHERE site_id NOT IN (SELECT id FROM sites)")

    def add_failure(self, audit_id: str, findings: "Identities", *, compared_with: str | None) -> None:
        """Record that the audit failed a gate with these findings. They are kept for as long as its site is."""
        import numpy as np

        from siteproof.store.audit.comparison import pack_identities, unpack_identities

        with self._writing() as sql:
            update = """UPDATE audits SET failed_without_baseline = :old IS NULL
                OR coalesce((SELECT failed_without_baseline FROM audits WHERE id = :old), 0) WHERE id = :id"""
            sql.execute(update, {"id": audit_id, "old": compared_with})
            for (site_id,) in sql.execute("SELECT site_id FROM audits WHERE id = ?", (audit_id,)).fetchall():
                for rule_id, identities in findings.items():
                    query = "SELECT identities FROM failed_findings WHERE site_id = ? AND rule_id = ?"
                    known = sql.execute(query, (site_id, rule_id)).fetchone() or (b"",)
                    packed = pack_identities(np.union1d(unpack_identities(known[0]), identities))
                    row = {"site_id": site_id, "rule_id": rule_id, "identities": packed}
                    insert(sql, "failed_findings", row, replace=True)

    def failed_findings(self, site: str) -> "Identities":
        """Return every finding that has failed one of the site's gates."""
        from siteproof.store.audit.comparison import unpack_identities

        query = "SELECT rule_id, identities FROM failed_findings JOIN sites ON id = site_id WHERE name = :site"
        return {rule_id: unpack_identities(packed) for rule_id, packed in self._read(query, site=storable(site))}

    def past_audits(self, site: str) -> list[PastAudit]:
        """Return the site's finished audits, the newest first."""
        rows = self._read(
            """SELECT audits.id, score, whole_site, extent, failed_without_baseline,
                json_extract(summary, '$.score_version')
            FROM audits JOIN sites ON sites.id = site_id WHERE name = :site AND status != 'unfinished'
            ORDER BY number DESC""",
            site=storable(site),
        )
        decode = msgspec.json.Decoder(Extent).decode
        with store_errors(self._path, CATALOGUE_FORMAT):
            return [
                PastAudit(audit_id, score, bool(whole), decode(extent) if extent else None, bool(failed), version)
                for audit_id, score, whole, extent, failed, version in rows
            ]

    def baselines(self, ignoring: Collection[str] = ()) -> set[str]:
        """Return the id of each audit that serves as the --baseline of another audit which is not in `ignoring`."""
        from siteproof.store.queries.outcome import baseline_id_at

        query = "SELECT id, baseline_id FROM audits WHERE baseline_id IS NOT NULL OR status = 'unfinished'"
        found = (
            baseline_id or baseline_id_at(self.path_of(audit_id))
            for audit_id, baseline_id in self._read(query)
            if audit_id not in ignoring
        )
        return set(filter(None, found))

    def issue_token(self, origin: str, known: str | None = None) -> str:
        """Return the origin's ownership token. If it has none yet, it gets the `known` one, or a new one."""
        with folder_errors(self._path.parent):
            make_private_folder(self._path.parent)
        with self._writing() as sql:
            token = known or new_ownership_token()
            sql.execute("INSERT OR IGNORE INTO ownership_tokens (origin, token) VALUES (?, ?)", (origin, token))
            return str(sql.execute("SELECT token FROM ownership_tokens WHERE origin = ?", (origin,)).fetchone()[0])

    def token_for(self, origin: str) -> str | None:
        rows = self._read("SELECT token FROM ownership_tokens WHERE origin = :origin", origin=origin)
        return rows[0][0] if rows else None

    def tokens(self) -> dict[str, str]:
        """Return every ownership token, by origin."""
        return dict(self._read("SELECT origin, token FROM ownership_tokens"))

    def entries(self, site: str | None = None) -> list[AuditEntry]:
        """Return the audits of one site or of all, the newest first."""
        rows = self._read(
            """SELECT audits.id, name, start_url, started_at, status, pages, score, whole_site,
                iif(score IS NULL, NULL, json_extract(summary, '$.score_version'))
            FROM audits JOIN sites ON sites.id = site_id WHERE :site IS NULL OR name = :site ORDER BY number DESC""",
            site=site and storable(site),
        )
        return [
            AuditEntry(
                audit_id=audit_id,
                site=name,
                start_url=start_url,
                started_at=started_at,
                status=status,
                pages=pages,
                score=score,
                path=str(self.path_of(audit_id)),
                whole_site=bool(whole_site),
                score_version=score_version,
            )
            for audit_id, name, start_url, started_at, status, pages, score, whole_site, score_version in rows
        ]

    def _read(self, query: str, **arguments: str | None) -> list[Any]:
        """Run a query, and return no rows if there is no catalogue, since reading must create nothing."""
        with folder_errors(self._path.parent):
            if self._path.parent.is_file():
                raise NotADirectoryError(errno.ENOTDIR, "it is not a folder")
            if not self._path.exists():
                return []
        restrict_folder_of(self._path)
        if site := arguments.get("site"):
            arguments["site"] = digest_site_name(site)
        with store_errors(self._path, CATALOGUE_FORMAT), closing(connect(self._path)) as sql:
            if version_of(sql, CATALOGUE_FORMAT, self._path) == 0:
                return []
            migrate(sql, CATALOGUE_FORMAT, self._path)
            return sql.execute(query, arguments).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with store_errors(self._path, CATALOGUE_FORMAT), closing(connect(self._path)) as sql:
            migrate(sql, CATALOGUE_FORMAT, self._path)
            sql.execute("BEGIN IMMEDIATE")
            with sql:
                yield sql
