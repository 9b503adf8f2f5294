"""Parses the responses that have arrived in batches, in the audit's own process."""

import time
from collections.abc import Callable, Iterable

from siteproof.crawl.pages.loader import source_of
from siteproof.crawl.parsing.markup import BATCH_BYTES, BATCH_PAGES, PageBytes, PageParser
from siteproof.crawl.scheduler.jobs import Job, JobResult

_BATCH_SECONDS = 0.025
_DECAY = 0.8


class BatchParser:
    """Keeps each batch short, since no response is read meanwhile, and the server would seem slower than it is."""

    def __init__(self, parser: PageParser, now: Callable[[], float] = time.monotonic) -> None:
        self._parser = parser
        self._now = now
        self._bytes = self._seconds = 0.0  # These are the totals of the batches so far, weighted to the latest.

    def parse(self, finished: Iterable[tuple[Job, JobResult]]) -> None:
        """Parse the first of the results that need it, and as many of the next as there is time for."""
        batch: list[tuple[PageBytes, JobResult]] = []
        size = 0
        for job, result in finished:
            if result.needs_parsing:
                if batch and (size + len(result.response.body) > BATCH_BYTES or self._is_full(len(batch), size)):
                    break
                size += len(result.response.body)
                batch.append((source_of(job.url, result), result))
        started = self._now()
        for (_, result), parsed in zip(batch, self._parser.parse([source for source, _ in batch]), strict=True):
            result.set_parsed(parsed)
        self._bytes = self._bytes * _DECAY + size
        self._seconds = self._seconds * _DECAY + self._now() - started

    def _is_full(self, pages: int, size: int) -> bool:
        return pages == BATCH_PAGES or size * self._seconds >= _BATCH_SECONDS * self._bytes
