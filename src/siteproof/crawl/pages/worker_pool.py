"""Parses pages in worker processes, in batches. Workers decide nothing, so their number cannot change the audit."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from siteproof.crawl.context import Context
from siteproof.crawl.pages.loader import source_of
from siteproof.crawl.parsing.markup import BATCH_BYTES, BATCH_PAGES, PageBytes, ParseResult
from siteproof.crawl.parsing.worker import WorkerSetup
from siteproof.crawl.parsing.worker_launch import PIPE_BYTES
from siteproof.crawl.parsing.worker_process import WorkerGoneError, WorkerProcess, started_worker
from siteproof.crawl.scheduler.jobs import Job, JobResult
from siteproof.model.config.rule_config import RuleConfig

_BATCHES_AHEAD = 3
_BATCH_BYTES = min(BATCH_BYTES, PIPE_BYTES // (_BATCHES_AHEAD + 1))
_CRASHED = "the parser crashed"


@dataclass(slots=True)
class _ParseTask:
    source: PageBytes
    parsed: asyncio.Future[ParseResult | None]  # The result is None if no worker is left to parse the page.
    is_suspect: bool = False  # A worker died while it was parsing this page's batch.

    def resolve(self, parsed: ParseResult | None) -> None:
        if not self.parsed.cancelled():
            self.parsed.set_result(parsed)


class WorkerPool:
    """Parses pages in worker processes. Until it is started it does nothing, and the main process parses them."""

    def __init__(self, context: Context, rules: RuleConfig) -> None:
        self._context = context
        self._rules = rules
        self._waiting: deque[_ParseTask] = deque()
        self._has_work = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._alive = 0

    @property
    def were_started(self) -> bool:
        return bool(self._tasks)

    def start(self, count: int) -> None:
        """Start the workers. Call this only once the audited origin can no longer change."""
        settings, record = self._context.settings, self._context.record
        setup = WorkerSetup(
            settings.max_text_chars,
            (settings.base_url or "", record.start_url, record.origins) if self._context.rewriter else None,
            self._rules.model_dump(mode="json", include={"check", "extract"}, exclude_defaults=True),
            with_cues=self._context.scope.action_guard is not None,
            keep_html=settings.keep_html,
        )
        self._alive = count
        self._tasks = [asyncio.create_task(self._keep_one_running(setup)) for _ in range(count)]

    async def parse(self, job: Job, result: JobResult) -> None:
        """Have a worker parse a result. It is left unparsed if no worker is running."""
        if not self._alive or not result.needs_parsing:
            return
        page = _ParseTask(source_of(job.url, result), asyncio.get_running_loop().create_future())
        self._waiting.append(page)
        self._has_work.set()
        if parsed := await page.parsed:
            result.set_parsed(parsed)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for outcome in await asyncio.gather(*self._tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    async def _keep_one_running(self, setup: WorkerSetup) -> None:
        """Run one worker, and replace it whenever it dies. Give up if one does not start."""
        try:
            while True:
                async with started_worker(setup) as worker:
                    with suppress(WorkerGoneError):
                        await self._feed(worker)
        except WorkerGoneError:
            message = "A worker process did not start, so the audit was slower. SITEPROOF_DEBUG=1 shows why."
            self._context.record.warn("worker_failed", message)
        finally:
            self._alive -= 1
            while self._waiting and not self._alive:
                self._waiting.popleft().resolve(None)

    async def _feed(self, worker: WorkerProcess) -> None:
        """Keep a worker supplied with batches. If it dies, put its pages back in the queue."""
        sent: deque[list[_ParseTask]] = deque()
        try:
            while True:
                while self._waiting and len(sent) < _BATCHES_AHEAD:
                    sent.append(self._next_batch())
                    worker.send([page.source for page in sent[-1]])
                if sent:
                    results = await worker.receive()
                    for page, parsed in zip(sent.popleft(), results, strict=True):
                        page.resolve(parsed)
                else:
                    self._has_work.clear()
                    await self._has_work.wait()
        except WorkerGoneError:
            # A page is given up only when it has ended a second worker, alone. The first may have been killed.
            if sent[0][0].is_suspect:
                sent.popleft()[0].resolve(_CRASHED)
            else:
                for page in sent[0]:
                    page.is_suspect = True
            raise
        finally:
            self._waiting.extendleft(reversed([page for batch in sent for page in batch]))
            self._has_work.set()

    def _next_batch(self) -> list[_ParseTask]:
        """Take the next batch of waiting pages. A page that may have crashed a worker goes alone."""
        batch = [self._waiting.popleft()]
        size = len(batch[0].source.body)
        while self._waiting and len(batch) < BATCH_PAGES and not (batch[0].is_suspect or self._waiting[0].is_suspect):
            size += len(self._waiting[0].source.body)
            if size > _BATCH_BYTES:
                break
            batch.append(self._waiting.popleft())
        return batch
