"""Admits URLs as pages, and says which is next."""

from collections import deque
from collections.abc import Callable

from siteproof.crawl.context import Context
from siteproof.crawl.kinds import is_file
from siteproof.crawl.marks import BLOCKED, FILE, FOUND, LISTED, READ, WANTED
from siteproof.crawl.scope import Use
from siteproof.crawl.traps import Source, TrapDetector
from siteproof.model.outcomes import BlockReason
from siteproof.store.crawl_log import Queued

_SITEMAP_SHARE = 5  # One page in five is held for URLs that only the sitemap names.


class _Lane:
    """A queue that lives in the audit file and is read a batch at a time."""

    def __init__(self, read_after: Callable[[int], list[Queued]], is_due: Callable[[Queued], bool]) -> None:
        self._read_after = read_after
        self._is_due = is_due
        self._batch: deque[Queued] = deque()
        self._position = 0

    def peek(self) -> Queued | None:
        while True:
            while self._batch:
                if self._is_due(self._batch[0]):
                    return self._batch[0]
                self._batch.popleft()
            self._batch.extend(self._read_after(self._position))
            if not self._batch:
                return None
            self._position = self._batch[-1].position


class Frontier:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._marks = context.marks
        self._max_depth = context.settings.max_depth
        self.traps = TrapDetector(context.record.traps, year=int(context.record.started_at[:4]))
        self._linked = _Lane(context.log.queued_after, self._is_due_by_link)
        self._listed = _Lane(context.log.listed_after, self._is_due_by_sitemap)
        self._depth = 0
        self._sitemap_is_open = False
        self._taken_from_sitemap = 0

    def admit(self, url_ids: list[int], depth: int, source: Source) -> None:
        """Judges each URL that a page refers to, the first time that one does."""
        context = self._context
        for url_id in self._marks.without(FOUND, url_ids):
            url = context.urls.url_of(url_id)
            if self._marks.has(url_id, FOUND | READ) or not context.scope.is_internal(url):
                self._marks.add(url_id, FOUND)
                continue
            self._marks.add(url_id, FOUND)
            listed, file = self._marks.has(url_id, LISTED), is_file(url)
            reason = context.scope.refusal(url, Use.LINK_CHECK if file else Use.PAGE, vouched_for=listed)
            if not reason and not listed and not file and self.traps.is_trap(url, source):
                reason = BlockReason.TRAP
            if reason:
                context.block(url_id, reason, is_page=not file)
            else:
                self._marks.add(url_id, FILE if file else WANTED)
                context.log.enqueue(url_id, depth, is_file=file)

    def promote(self, url_id: int) -> None:
        """Queues a supposed file that turned out to be HTML."""
        depth = self._context.log.queued_depth(url_id)
        self._marks.remove(url_id, FILE)
        self._marks.add(url_id, WANTED)
        if depth is not None or self._max_depth is None:
            self._context.log.enqueue(url_id, depth or 1, is_file=False)

    def next(self, *, is_idle: bool) -> Queued | None:
        """The page to read next. None if there is none, or none until the pages under way have been admitted."""
        linked, listed = self._linked.peek(), self._listed.peek()
        held_for_sitemap = self._context.settings.max_pages // _SITEMAP_SHARE - self._taken_from_sitemap
        room = self._context.settings.max_pages - self._context.record.pages
        if linked and (listed is None or room > held_for_sitemap):
            # Under a depth limit a level is finished first, or a redirect could make a page seem deeper than it is.
            if self._max_depth is not None and linked.depth > self._depth and not is_idle:
                return None
            self._depth = linked.depth
            return linked
        # Until the pages under way are in, any of them may yet link to the sitemap's URL.
        self._sitemap_is_open = self._sitemap_is_open or is_idle
        if listed and self._sitemap_is_open:
            self._taken_from_sitemap += 1
            return listed
        return None

    def has_more(self) -> bool:
        return bool(self._linked.peek() or self._listed.peek())

    def unread(self) -> int:
        return int((self._marks.where(WANTED) & ~self._marks.where(READ | BLOCKED)).sum())

    def _is_due_by_link(self, queued: Queued) -> bool:
        return not self._marks.has(queued.url_id, READ) and (self._max_depth is None or queued.depth <= self._max_depth)

    def _is_due_by_sitemap(self, queued: Queued) -> bool:
        # Under a depth limit, a URL that links do not reach is not known to be within it.
        is_page = self._marks.has(queued.url_id, WANTED)
        return is_page and self._max_depth is None and not self._marks.has(queued.url_id, READ | FOUND)
