"""One crawl from start to end."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Literal

from siteproof.crawl.checks import StatusChecker
from siteproof.crawl.context import Context
from siteproof.crawl.frontier import Frontier
from siteproof.crawl.marks import Marks
from siteproof.crawl.opening import Opening
from siteproof.crawl.pages import PageReader
from siteproof.crawl.scope import Scope
from siteproof.crawl.sitemaps import SitemapReader
from siteproof.fetch.client import Client
from siteproof.fetch.clock import Clock
from siteproof.fetch.fetcher import Fetcher
from siteproof.fetch.guard import Guard
from siteproof.model.record import CrawlRecord
from siteproof.model.results import Progress, StopReason
from siteproof.model.settings import Settings
from siteproof.model.text import counted
from siteproof.store.audit_file import AuditFile
from siteproof.store.crawl_log import CrawlLog
from siteproof.store.urls import UrlTable

_TICK_SECONDS = 0.2
_COMMIT_SECONDS = 1.0
_RATE_TICKS = 25


class Crawler:
    def __init__(
        self, file: AuditFile, record: CrawlRecord, settings: Settings, fetcher: Fetcher, guard: Guard, clock: Clock
    ) -> None:
        scope = Scope(record.start_url, settings)
        for warning in scope.warnings:
            record.warn("pattern_dropped", warning)
        urls = UrlTable(file, settings, scope.is_internal)
        client = Client(fetcher, settings, record.requests, clock)
        self._context = Context(settings, record, client, scope, file, CrawlLog(file), urls, Marks(urls))
        self._record = record
        self._clock = clock
        self._frontier = Frontier(self._context)
        self._pages = PageReader(self._context, self._frontier)
        self._opening = Opening(self._context, guard, self._pages)
        self._checks = StatusChecker(self._context)
        self._phase: Literal["starting", "sitemaps", "pages", "checks"] = "starting"
        self._recent_totals: deque[tuple[float, int]] = deque(maxlen=_RATE_TICKS)

    async def run(self, is_interrupted: Callable[[], bool], on_progress: Callable[[Progress], None] | None) -> None:
        """Crawls until it is done, interrupted or out of time. What was read is in the file either way."""
        started = committed = self._clock.now()
        max_time = self._context.settings.max_time
        crawl = asyncio.create_task(self._crawl())
        stopped_by: StopReason | None = None
        try:
            while not stopped_by and (await asyncio.wait([crawl], timeout=_TICK_SECONDS))[1]:
                now = self._clock.now()
                if is_interrupted():
                    stopped_by = "interrupted"
                elif max_time is not None and now - started >= max_time:
                    stopped_by = "time_limit"
                if now - committed >= _COMMIT_SECONDS:
                    self._commit()
                    committed = now
                if on_progress:
                    on_progress(self._progress(now))
        finally:
            crawl.cancel()
            await asyncio.wait([crawl])
        if crawl.cancelled():
            self._record.stop_reason = stopped_by
        else:
            crawl.result()
        self._record.discovered_not_crawled = self._frontier.unread()
        self._note_gaps()
        self._commit()

    async def _crawl(self) -> None:
        start = await self._opening.read_start()
        if self._record.stop_reason:
            return
        self._warn_if_time_is_short()
        self._phase = "sitemaps"
        try:
            # Before the start page's links are admitted, since a sitemap vouches for the URLs that it lists.
            await SitemapReader(self._context).read_all(self._opening.robots.sitemaps)
        finally:
            if start:
                self._pages.settle(*start)
                self._checks.good_page = start[0].url

        while True:
            self._phase = "pages"
            self._record.stop_reason = await self._pages.read_all()
            if self._record.stop_reason == "throttled":
                return
            self._phase = "checks"
            html_files = await self._checks.check_all()
            for url_id in html_files:
                self._frontier.promote(url_id)
            if self._context.is_throttled:
                self._record.stop_reason = "throttled"
            if self._record.stop_reason or not html_files:
                return

    def _commit(self) -> None:
        self._context.file.save_record(self._record)
        self._context.file.commit()

    def _warn_if_time_is_short(self) -> None:
        settings = self._context.settings
        pacer = self._context.client.host(self._record.start_url).pacer
        gap = max(1 / pacer.plan.top_rate, pacer.crawl_delay)
        if settings.max_time is not None and gap * settings.max_pages > settings.max_time:
            fits = counted(max(1, int(settings.max_time / gap)), "page")
            self._record.warn(
                "time_limit",
                f"At this pace, {settings.max_time:g} s is enough for at most {fits}, "
                f"not the {settings.max_pages:,} allowed.",
            )

    def _note_gaps(self) -> None:
        record = self._record
        if self._pages.partly_read:
            record.limitations.append(
                f"{counted(self._pages.partly_read, 'page')} could be read only in part, being past --max-body-bytes "
                "or too complex. What needs the rest was not checked."
            )
        if self._checks.over_limit:
            record.limitations.append(
                f"{counted(self._checks.over_limit, 'link or asset target')} had no status check. "
                "Raise --max-checks to check them all."
            )
        for trap in record.traps:
            record.warn("trap", f"A crawl trap ({trap.kind}) was cut off at {trap.pattern}.")

    def _progress(self, now: float) -> Progress:
        record = self._record
        self._recent_totals.append((now, record.requests.total))
        since, total_then = self._recent_totals[0]
        rate = (record.requests.total - total_then) / (now - since) if now > since else 0.0
        if self._phase == "checks":
            done, queued = self._checks.done, self._checks.queued
        else:
            done = max(0, record.pages - self._pages.under_way)
            queued = min(self._frontier.unread() + self._pages.under_way, self._context.settings.max_pages - done)
        return Progress(
            phase=self._phase,
            done=done,
            queued=queued,
            requests_per_second=round(rate, 1),
            seconds_left=round(queued / rate, 1) if rate and queued else None,
            slow_because=self._context.client.host(record.start_url).pacer.slow_because(now),
        )
