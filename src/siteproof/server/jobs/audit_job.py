"""The job that sees one audit to its end, through crashes, lost leases and a database that goes away."""

import logging
import random
import threading
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa

from siteproof.model.errors import SiteproofError
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import host_key
from siteproof.server.core.history import prune_site
from siteproof.server.core.revisions import apply_acceptances
from siteproof.server.db.database import Row
from siteproof.server.db.tables import audits
from siteproof.server.jobs.attempt import Attempt, CrashError
from siteproof.server.jobs.leases import Lease
from siteproof.server.records import ACTIVE

_MAX_FAULTS = 3
_MAX_ATTEMPTS = 30  # An audit that takes its worker down with it must not do so for ever.
_WAIT_SECONDS = 0.5
_WAIT_AFTER_ERROR_SECONDS = 3

log = logging.getLogger("siteproof")


class AuditJob:
    def __init__(self, context: ServerContext, audit_id: str, worker_id: str, folder: Path) -> None:
        self._context = context
        self._audit_id = audit_id
        self._worker_id = worker_id
        self._folder = folder
        self._faults = 0

    def run(self, is_stopping: threading.Event, is_reassigned: Callable[[], bool]) -> bool:
        """Make attempts until the audit ends or is reassigned. Return False if the worker stops first.

        Two workers may run this at once, and the lease lets only one of them work.
        """
        while not is_stopping.is_set():
            try:
                row = self._context.db.first(sa.select(audits).where(audits.c.id == self._audit_id))
                if row is None or row.status not in ACTIVE:
                    self._clean_up(row)
                    return True
                if is_reassigned():
                    return True
                if self._attempt_if_host_is_free(row, is_stopping):
                    continue
            except sa.exc.SQLAlchemyError as error:
                log.warning("Audit %s is waiting. %s", self._audit_id, self._context.db.unavailable(error).message)
                is_stopping.wait(_WAIT_AFTER_ERROR_SECONDS)
            except Exception:  # To raise would end the job, and leave the audit running for ever.
                log.exception("Audit %s is waiting.", self._audit_id)
                is_stopping.wait(_WAIT_AFTER_ERROR_SECONDS)
            is_stopping.wait(_WAIT_SECONDS * random.uniform(1, 2))  # The jitter keeps two jobs from colliding again.
        return False

    def _attempt_if_host_is_free(self, row: Row, is_stopping: threading.Event) -> bool:
        """Take the hosts' lease and make one attempt. Return False if another audit holds a host."""
        lease = Lease(self._context, _hosts_of(row), self._worker_id)
        if not lease.take():
            return False
        with lease.held():
            claim = audits.update().where(audits.c.id == row.id, audits.c.status.in_(ACTIVE))
            claim = claim.values(status="running", attempt=audits.c.attempt + 1)
            with self._context.db.writing() as connection:
                claimed = connection.execute(claim.returning(*audits.c)).first()
            if claimed:
                self._attempt(Attempt(self._context, claimed, lease, self._folder), claimed.attempt, is_stopping)
        return True

    def _attempt(self, attempt: Attempt, number: int, is_stopping: threading.Event) -> None:
        """Run an attempt, and fail the audit if it has crashed or been cut off too often."""
        if number > _MAX_ATTEMPTS:
            attempt.fail(_gave_up(f"it was cut off {_MAX_ATTEMPTS} times"))
            return
        try:
            attempt.run(is_stopping)
        except sa.exc.SQLAlchemyError:
            raise
        except Exception as error:
            is_crash = isinstance(error, CrashError)
            why = str(error) if is_crash else type(error).__name__
            log.warning("An attempt at audit %s failed: %s.", self._audit_id, why, exc_info=not is_crash)
            self._faults += 1
            if self._faults >= _MAX_FAULTS:
                attempt.fail(error if isinstance(error, SiteproofError) else _gave_up(why))

    def _clean_up(self, row: Row | None) -> None:
        """Delete the files of an ended audit's abandoned attempts, and prune its site."""
        if row is None:
            return
        storage = self._context.storage
        of_attempts = {storage.key_for(row.id, number) for number in range(1, row.attempt + 1)}
        try:
            for key in of_attempts - {row.file_key}:  # A worker may die between storing a file and listing it.
                self._context.history.delete(key)
            prune_site(self._context, row.site_id)
        except SiteproofError as error:
            log.warning("Old audits were not deleted. %s", error)
        try:
            if row.file_key:  # Something may have been accepted while it ran.
                apply_acceptances(self._context, row.site_id)
        except SiteproofError as error:
            log.warning("Audit %s lacks what was accepted while it ran. %s", row.id, error)


def _hosts_of(row: Row) -> list[str]:
    """Return every host that a run may crawl, as its lease names them."""
    start = host_key(row.url)
    subdomains = [f"*.{start}"] if row.settings.get("subdomains") else []
    return [start, *subdomains, *(host.removeprefix("www.") for host in row.settings.get("also_host", ()))]


def _gave_up(why: str) -> SiteproofError:
    next_action = "See the worker's log and its memory, and retry."
    return SiteproofError("internal_error", f"The audit could not be finished: {why}.", next_action, True)
