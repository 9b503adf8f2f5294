"""Reads the site's pages, within the page limit and the request budget."""

from collections import deque
from collections.abc import Callable
from itertools import chain

from siteproof.crawl.context import Context
from siteproof.crawl.frontier.frontier import Frontier
from siteproof.crawl.pages.batches import BatchParser
from siteproof.crawl.pages.loader import parse_response, request_page
from siteproof.crawl.pages.page_writer import PageWriter
from siteproof.crawl.pages.rendering import Renderer
from siteproof.crawl.pages.reuse import Reuse
from siteproof.crawl.pages.sign_in import SignInDetector
from siteproof.crawl.scheduler.checkpoint import restored_jobs
from siteproof.crawl.scheduler.jobs import Job, JobResult
from siteproof.crawl.scheduler.visits import Hop, next_hop, page_of
from siteproof.crawl.scheduler.window import ParseHook, Window
from siteproof.crawl.scope.scope import Use
from siteproof.crawl.url_flags import FINAL, READ
from siteproof.fetch.fetcher import Response
from siteproof.model.facts.outcomes import NO_CONTENT_STATUSES, BlockReason, State
from siteproof.model.results.records import StopReason
from siteproof.store.audit.packing import PackedPage

_IN_FLIGHT_ON_SEVERAL_HOSTS = 16
_MAX_UNRENDERED = 64  # Each page that waits holds its body, and the browser is slower than the network.


class PageReader:
    def __init__(
        self,
        context: Context,
        frontier: Frontier,
        sign_in: SignInDetector,
        reuse: Reuse | None = None,
        renderer: Renderer | None = None,
        parse: ParseHook | None = None,
    ) -> None:
        self._context = context
        self._record = context.record
        self._state = context.state.pages
        self._frontier = frontier
        self._sign_in = sign_in
        self._batches = BatchParser(context.parser)
        self._reuse = reuse
        self._renderer = renderer
        self._writer = PageWriter(context, frontier, sign_in, reuse)
        self._max_attempts = context.hosts.client.max_attempts
        self._window = Window(self.fetch, restored_jobs(context, "pages"), parse)
        self._hops = deque(restored_jobs(context, "page hops"))
        self._to_render = deque(restored_jobs(context, "to render"))
        # This counts the pages that wait for the browser, or are in it.
        self._rendering = sum(job.render_plan is not None for job in (*self._window.jobs, *self._to_render))
        self.on_response: Callable[[str, Response], None] | None = None

    @property
    def pending(self) -> int:
        return len(self._window)

    def queues(self) -> dict[str, list[Job]]:
        return {"pages": self._window.jobs, "page hops": list(self._hops), "to render": list(self._to_render)}

    def begin(self, url_id: int, url: str, depth: int) -> Job:
        """Count a page against the limit, and return its job. A file or a duplicate is refunded later."""
        self._record.pages += 1
        self._context.flags.add(url_id, READ)
        return Job(url_id, url, depth)

    async def fetch(self, job: Job) -> JobResult:
        """Request a job's page or, if the job has a render plan, render it."""
        if job.render_plan is None or self._renderer is None:
            return await request_page(self._context, job, self._reuse)
        if job.unrendered is None or not job.unrendered.response.body:  # A checkpoint keeps no body.
            job.unrendered = await request_page(self._context, job, None)
        return await self._renderer.render(job.url, job.render_plan, job.unrendered)

    def complete(self, job: Job, result: JobResult) -> None:
        """Parse a result, so that a checkpoint can store it without its body and the earlier audit."""
        parse_response(self._context, job.url, result)
        if self._reuse and result.earlier_id and not result.markup:
            result.markup = self._reuse.markup_of(result)

    def hold_start(self, job: Job, result: JobResult) -> None:
        """Hold the start page's result until `handle_start`, since its links must wait for the sitemaps."""
        job.result = result
        self._window.add(job)

    async def await_start(self) -> None:
        """Fetch the held start page again if a resume has lost its result."""
        for job in self._window.jobs:
            job.result = job.result or await self.fetch(job)

    def handle_start(self) -> None:
        """Store the held start page, and admit its links."""
        for job in self._window.abandon():
            assert job.result is not None
            self._follow(self.handle_result(job, job.result))

    def _follow(self, hop: Hop | None) -> None:
        if hop and hop.job:
            self._hops.append(hop.job)

    async def read_all(self) -> StopReason | None:
        """Read pages until none is left or a limit is reached, and return that limit.

        If this is cancelled, its jobs stay for `wind_down`.
        """
        hosts, window, pacer = self._context.hosts, self._window, self._context.hosts.main_pacer
        in_flight = _IN_FLIGHT_ON_SEVERAL_HOSTS if self._record.origins.are_several else pacer.plan.concurrency
        # A few more jobs run than may be in flight, so that a page that waits to be retried does not hold a slot.
        window.max_running = max(in_flight, self._context.settings.render_tabs) + 4
        try:
            while not hosts.main_pacer.gave_up:
                while window.has_room and (job := self._next_job(len(window))):
                    window.add(job)
                if not window:
                    break
                job, result = await window.next()
                if result.needs_parsing:
                    self._batches.parse(chain([(job, result)], window.finished()))
                self._follow(self.handle_result(job, result))
        finally:
            window.stop()
        out_of_budget = bool(self._hops)
        self.wind_down()
        if hosts.any_throttled:
            return "throttled"
        if out_of_budget:
            return "request_budget"
        if self._frontier.has_more():
            return "page_limit" if self._record.pages >= self._context.settings.max_pages else "request_budget"
        return None

    def budget_left(self) -> int:
        return self._context.hosts.budget_after_robots - self._state.spent

    def handle_result(self, job: Job, result: JobResult) -> Hop | None:
        """Store a result, admit what it refers to, and return its redirect's hop. Results must come in job order."""
        context, response = self._context, result.response
        if job.render_plan:
            self._rendering -= 1
            if result.markup:
                self._write_page(job, result)
                return None
            job.render_plan = None  # It was requested again after a resume, and is no longer the page that it was.
        self._state.spent += response.attempts
        if response.location and self._sign_in.redirected_to_sign_in(job.url, response):
            response.refusal = BlockReason.SIGN_IN
        if self.on_response:
            self.on_response(job.url, response)
        if response.refusal or response.state in (State.UNVISITED, State.BLOCKED):
            self.refund(job)
            if response.state is not State.UNVISITED:
                context.block(job.url_id, response.block_reason, is_page=True)
            return None

        hop = next_hop(context, job, response, Use.PAGE, lambda url_id: context.flags.has(url_id, READ))
        # A response with no content has no type either, and stays the page that it was requested as.
        is_file = response.is_success and not result.is_html and response.status not in NO_CONTENT_STATUSES
        if is_file or (hop.joins if hop else job.is_repeat):
            self._record.pages -= 1
        if hop and hop.job:
            context.flags.add(hop.url_id, READ)
        if not job.is_repeat:
            if hop is None:
                context.flags.add(job.url_id, FINAL)
            self._store(job, result, hop, is_file=is_file)
        return hop

    def _store(self, job: Job, result: JobResult, hop: Hop | None, *, is_file: bool) -> None:
        """Store an HTML page or queue it for the browser. Store any other response as a plain visit."""
        context, response = self._context, result.response
        parse_response(context, job.url, result)
        if html := result.facts and result.facts.html:
            if self._renderer and not result.earlier_id and self._renderer.wants(html):
                job.render_plan, job.unrendered = self._renderer.plan_for(job.url), result
                job.result, job.has_waited, job.saved_key = None, False, 0
                self._to_render.append(job)
                self._rendering += 1
            else:
                self._write_page(job, result)
            return
        if result.fault:
            response.detail = context.warn_unparsable(result.fault)
        page = page_of(context, job, result, is_page=not is_file)
        self._record.links_unseen += result.has_markup or response.is_server_error or page.state is not State.FETCHED
        context.log.add_visit(page, hop.url_id if hop else None, PackedPage(None, None, None, result.error_html))

    def _write_page(self, job: Job, result: JobResult) -> None:
        page = self._writer.write(job, result)
        if self._renderer:
            self._renderer.note_page(page, job.render_plan)

    def _next_job(self, pending: int) -> Job | None:
        """Return the next job that the limits allow: a page to render, a redirect's hop, or the frontier's next."""
        if self._to_render:
            return self._to_render.popleft()
        if self._rendering >= _MAX_UNRENDERED:
            return None
        # Each pending request may yet use all its attempts, so the budget is never overdrawn.
        left = self.budget_left() - pending * self._max_attempts
        if left < (self._max_attempts if pending else 1):
            return None
        if self._hops:
            job = self._hops.popleft()
        elif self._record.pages < self._context.settings.max_pages and (queued := self._frontier.next(pending)):
            job = self.begin(queued.url_id, queued.url, queued.depth)
        else:
            return None
        job.max_attempts = min(self._max_attempts, left)
        return job

    def wind_down(self) -> None:
        """Store the results that have arrived, and refund the other jobs. Unrendered pages keep their raw facts."""
        left = deque([*self._window.abandon(), *self._hops])
        self._hops.clear()
        while left or self._to_render:
            job = (left or self._to_render).popleft()
            if (result := job.result or job.unrendered) is None:
                self.refund(job)
                continue
            parse_response(self._context, job.url, result)
            if (hop := self.handle_result(job, result)) and hop.job:
                self.refund(hop.job)

    def refund(self, job: Job) -> None:
        """Mark a job's URL as unread again, and take its page off the count against the limit."""
        if not job.is_repeat:
            self._context.flags.remove(job.url_id, READ)
        if job.hop == 0:
            self._record.pages -= 1
