"""One audit: crawl, analyse, store."""

import asyncio
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import structs

from siteproof.analysis.analyse import analyse
from siteproof.crawl.crawler import Crawler
from siteproof.fetch.clock import Clock
from siteproof.fetch.guard import Guard
from siteproof.fetch.http import HttpFetcher
from siteproof.model.errors import InputError, SiteproofError, StoreError
from siteproof.model.facts import FACTS_VERSION
from siteproof.model.record import CrawlRecord
from siteproof.model.results import Progress, Summary
from siteproof.model.secrets import mask_secrets
from siteproof.model.urls import parse_target
from siteproof.model.version import VERSION
from siteproof.rules.registry import all_rules
from siteproof.service.audit import Audit
from siteproof.service.config import Options
from siteproof.service.history import site_name
from siteproof.store.audit_file import AuditFile, remove_audit_file
from siteproof.store.catalogue import Catalogue
from siteproof.store.database import folder_errors

OnProgress = Callable[[Progress], None]


class NothingReadError(Exception):
    """The audit was interrupted before it had a page to report on."""


class Pipeline:
    def __init__(self, options: Options, target: str | None, *, store: bool, on_progress: OnProgress | None) -> None:
        self._options = options
        self._store = store
        self._on_progress = on_progress
        self._record = _new_record(options, target)

    def run(self, is_interrupted: Callable[[], bool]) -> Audit:
        """Blocks, and needs a thread with no event loop running."""
        try:
            return self._run_stored(is_interrupted) if self._store else self._run_unstored(is_interrupted)
        except SiteproofError as error:
            error.warnings = [mask_secrets(warning) for warning in self._record.warnings]
            raise

    def _run_stored(self, is_interrupted: Callable[[], bool]) -> Audit:
        catalogue = Catalogue(self._options.data_dir)
        path = catalogue.add(self._record)
        try:
            summary = self._fill(path, is_interrupted)
        except BaseException:
            if not self._record.requests.pages or not self._record.sitemaps.finished:  # Nothing worth keeping.
                with suppress(OSError, StoreError):
                    remove_audit_file(path)
                    catalogue.remove(self._record.audit_id)
            raise
        catalogue.finish(summary)
        return Audit(path)

    def _run_unstored(self, is_interrupted: Callable[[], bool]) -> Audit:
        with folder_errors(Path("the temporary folder")):
            folder = Path(tempfile.mkdtemp(prefix="siteproof-"))
        clean_up = partial(shutil.rmtree, folder, ignore_errors=True)
        try:
            self._fill(folder / "audit.sqlite", is_interrupted)
            return Audit(folder / "audit.sqlite", clean_up)
        except BaseException:
            clean_up()
            raise

    def _fill(self, path: Path, is_interrupted: Callable[[], bool]) -> Summary:
        started = time.monotonic()
        record, settings = self._record, self._options.settings
        with closing(AuditFile.create(path)) as file, file.errors():
            file.save_settings(settings)
            asyncio.run(self._crawl(file, is_interrupted))
            if record.stop_reason == "interrupted" and not record.pages:
                raise NothingReadError
            if self._on_progress:
                self._on_progress(Progress(phase="rules", done=record.pages))
            with folder_errors(path.parent):
                verdicts = analyse(file, record, settings, all_rules())
            verdicts.summary = structs.replace(verdicts.summary, duration_s=round(time.monotonic() - started, 2))
            file.save_verdicts(verdicts)
            file.seal()
        return verdicts.summary

    async def _crawl(self, file: AuditFile, is_interrupted: Callable[[], bool]) -> None:
        settings = self._options.settings
        guard = Guard(settings.allow_network)
        fetcher = HttpFetcher(guard, settings.timeout, settings.contact)
        try:
            await Crawler(file, self._record, settings, fetcher, guard, Clock()).run(is_interrupted, self._on_progress)
        finally:
            await fetcher.close()


def _new_record(options: Options, target: str | None) -> CrawlRecord:
    typed = options.url if target is None else target
    if typed is None:
        next_action = "Give a URL, as in `siteproof audit https://example.com`, or set `url` in siteproof.toml."
        raise InputError("no_target", "There is no site to audit.", next_action)
    start_url = parse_target(typed)
    return CrawlRecord(
        audit_id=secrets.token_hex(6),
        site=site_name(options, start_url),
        started_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        product_version=VERSION,
        facts_version=FACTS_VERSION,
        start_url=start_url,
        request_budget=options.settings.request_limit,
        warnings=list(options.warnings),
    )
