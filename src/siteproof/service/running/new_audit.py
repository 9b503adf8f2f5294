"""Starts a new audit: chooses where its file goes, and lists it in the catalogue."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from siteproof.inputs.config.options import Options
from siteproof.model.errors import InputError, StoreError
from siteproof.model.results.extent import scope_of
from siteproof.model.results.records import Event, Summary
from siteproof.service.rules import load_rules
from siteproof.service.running.audit_run import AuditRun, OnProgress
from siteproof.service.running.crawl_setup import new_record, reuse_key
from siteproof.service.running.hosting import Hosting
from siteproof.service.running.targets import TargetText, plan_audit
from siteproof.service.running.unfinished import UnfinishedAudit, final_summary
from siteproof.service.stored.audit import Audit
from siteproof.service.stored.earlier import stored_history
from siteproof.service.stored.history import stored_path
from siteproof.service.stored.scratch import scratch_audit
from siteproof.store.audit.file import AuditFile, remove_audit_file, resume_command
from siteproof.store.catalogue import Catalogue
from siteproof.store.locks import sole_writer

# A server's operator may have withdrawn one of these since the audit began.
_PERMISSIONS = ("allow_private", "allow_network", "require_verification")


class Pipeline:
    """A new audit that is planned and ready to run, from the command line, the API or a server."""

    def __init__(self, options: Options, target: TargetText, *, store: bool, on_progress: OnProgress | None) -> None:
        ruleset, plan = load_rules(options.rules), plan_audit(options, target)
        self._work = work = AuditRun(
            plan, new_record(plan), options.rules, ruleset, options.data_dir, store, on_progress
        )
        work.record.reuse_key = reuse_key(plan.settings, options.rules)
        work.record.is_gated = options.is_gated
        work.record.has_usual_scope = scope_of(options.settings) == options.saved_scope
        work.baseline = None if options.baseline is None else stored_path(options, options.baseline)

    @property
    def audit_id(self) -> str:
        return self._work.record.audit_id

    @property
    def events(self) -> list[Event]:
        """The event log so far. Its secrets are not masked."""
        return self._work.record.events

    def run(self, is_interrupted: Callable[[], bool]) -> Audit:
        """Run the audit and return it. This blocks, and needs a thread with no event loop running."""
        work = self._work
        work.last, work.history = stored_history(work.data_dir, work.record.site)
        with work.explaining_errors():
            if work.store:
                return self._run_stored(is_interrupted)
            return scratch_audit(lambda path: work.begin(path, is_interrupted))

    def run_hosted(self, hosting: Hosting, is_interrupted: Callable[[], bool]) -> Summary:
        """Run the audit for a server, which lists it itself. If its file exists, continue from what that holds."""
        if hosting.path.exists() and (summary := self._resume_hosted(hosting, is_interrupted)):
            return summary
        work = self._work
        work.hosting, work.last, work.record.audit_id = hosting, hosting.last, hosting.audit_id
        work.history, work.record.has_usual_scope = hosting.history, hosting.has_usual_scope
        work.record.page_ceiling = hosting.page_ceiling
        with work.explaining_errors():
            remove_audit_file(hosting.path)
            with sole_writer(hosting.path):
                return work.begin(hosting.path, is_interrupted)

    def _resume_hosted(self, hosting: Hosting, is_interrupted: Callable[[], bool]) -> Summary | None:
        """Continue from the hosted audit's file, or return None if the audit must start again.

        That is so if the file is damaged, is another audit's, or is still held by a worker that has frozen.
        """
        new = self._work
        with ExitStack() as stack:
            try:
                stack.enter_context(sole_writer(hosting.path))
                file = stack.enter_context(closing(AuditFile.reopen(hosting.path)))
                if (record := file.record()) is None or record.audit_id != hosting.audit_id:
                    return None
                if summary := final_summary(file):
                    new.record = record
                    with file.errors():
                        file.finalize()  # The worker may have been killed just before this step.
                    return summary
                if any(getattr(file.settings(), name) != getattr(new.plan.settings, name) for name in _PERMISSIONS):
                    return None
                recorded = UnfinishedAudit.read(file)
                work = recorded.work(new.plan.settings, new.data_dir, new.on_progress, store=new.store)
            except (InputError, StoreError) as error:
                if error.code == "store_full":
                    raise
                return None
            self._work, work.hosting, work.last, work.history = work, hosting, hosting.last, hosting.history
            with work.explaining_errors():
                return recorded.finish(work, is_interrupted)

    def _run_stored(self, is_interrupted: Callable[[], bool]) -> Audit:
        """Run the audit in the data directory, and list it in the catalogue. One that fails at once is removed."""
        work, catalogue = self._work, Catalogue(self._work.data_dir)
        path = catalogue.add(work.record)
        try:
            with advising_resume(work, path), sole_writer(path):
                catalogue.finish(work.begin(path, is_interrupted))
        except Exception as error:
            if work.record.pages <= 1 and not _is_resumable_disk_full(work, error):  # Nothing worth keeping.
                with suppress(OSError, StoreError):
                    remove_audit_file(path)
                    catalogue.remove(work.record.audit_id)
            raise
        return Audit(path)


@contextmanager
def advising_resume(work: AuditRun, path: Path) -> Iterator[None]:
    """Add the command that resumes the audit to an error about a full disk."""
    try:
        yield
    except StoreError as error:
        if _is_resumable_disk_full(work, error):
            error.next_action = f"Free some space, and go on with `{resume_command(path)}`."
        raise


def _is_resumable_disk_full(work: AuditRun, error: BaseException) -> bool:
    return work.is_resumable and isinstance(error, StoreError) and error.code == "store_full"
