"""Status checks: one HEAD for each asset, file and link target that was not read as a page.

A GET confirms a HEAD that fails. The site's stylesheets are read, and the files that they name are checked too.
"""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

import numpy as np

from siteproof.crawl.context import Context
from siteproof.crawl.pages.sign_in import SignInDetector
from siteproof.crawl.scheduler.checkpoint import restored_jobs
from siteproof.crawl.scheduler.jobs import Job, JobResult
from siteproof.crawl.scheduler.visits import next_hop, page_of
from siteproof.crawl.scheduler.window import Window
from siteproof.crawl.scope.scope import Use
from siteproof.crawl.stages.check_targets import CheckTargets
from siteproof.crawl.stages.script_size import is_unmeasured_script, measure_script
from siteproof.crawl.stages.stylesheets import request_stylesheet, stylesheet_result
from siteproof.crawl.url_flags import CHECKED, FILE, LISTED, READ
from siteproof.fetch.fetcher import Request, Response
from siteproof.model.facts.outcomes import BlockReason, State
from siteproof.model.url.parsing import path_of
from siteproof.store.audit.packing import Ids, Mask, unpack_ids

_MAX_RUNNING = 32
_EXTERNAL_ATTEMPTS = 2
_ONE_BYTE = (("Range", "bytes=0-0"),)


class StatusChecker:
    def __init__(self, context: Context, sign_in: SignInDetector) -> None:
        self._context = context
        self._sign_in = sign_in
        self._state = context.state.checks
        self._is_on = {True: context.settings.internal_link_checks, False: context.settings.external_links}
        self._head_works: asyncio.Task[bool] | None = None
        self._due: Ids = unpack_ids(context.checkpoints.read("due checks") or b"")
        self._window = Window(self._fetch, filter(self._is_wanted, restored_jobs(context, "checks")))
        self._window.max_running = _MAX_RUNNING
        self._hops = deque(filter(self._is_wanted, restored_jobs(context, "check hops")))

    @property
    def queued(self) -> int:
        return len(self._window) + len(self._due) - self._state.dispatched

    def queues(self) -> dict[str, list[Job]]:
        return {"checks": self._window.jobs, "check hops": list(self._hops)}

    def choose(self, can_wait: Mask) -> None:
        """Choose the targets of a new round of checks, and save them. Those that `can_wait` come last."""
        self._state.html_files, self._state.dispatched, self._state.over_limit = [], 0, 0
        self._targets = CheckTargets(self._context)
        due = np.fromiter(self._allowed(sorted(self._targets.most_used_first(), key=can_wait.item)), "<u4").tobytes()
        self._context.checkpoints.write("due checks", [(0, due)])
        self._due = unpack_ids(due)

    async def check_all(self) -> list[int]:
        """Run the round's checks. Return the ids of supposed files that turned out to be HTML."""
        window = self._window
        try:
            while True:
                while window.has_room and (job := self._next_job()):
                    window.add(job)
                if not window:
                    return self._state.html_files
                if hop := self._handle_result(*await window.next()):
                    self._hops.append(hop)
        finally:
            window.stop()

    def wind_down(self) -> None:
        """Cancel the pending checks, and store the results that have arrived."""
        for job in self._window.abandon():
            if job.result:
                self._handle_result(job, job.result)

    def _next_job(self) -> Job | None:
        if self._hops:
            return self._hops.popleft()
        while self._state.dispatched < len(self._due):
            url_id = int(self._due[self._state.dispatched])
            self._state.dispatched += 1
            if self._is_wanted(job := Job(url_id, self._context.urls.url_of(url_id))):
                return job
        return None

    def _is_wanted(self, job: Job) -> bool:
        """Whether the job's kind of check is on. It may have been switched off before a resume."""
        return self._is_on[self._context.scope.is_internal(job.began_at or job.url)]

    def _allowed(self, url_ids: Iterable[int]) -> Iterator[int]:
        """Yield the targets that may be checked and fit the limit. Block or count the others."""
        context, state, limit = self._context, self._state, self._context.settings.check_limit
        for url_id in url_ids:
            url = context.urls.url_of(url_id)
            is_internal = context.scope.is_internal(url)
            if not self._is_on[is_internal]:
                continue
            if is_internal:
                refusal = context.scope.refusal(url, self._use(url_id), vouched_for=context.flags.has(url_id, LISTED))
            else:
                refusal = context.scope.external_refusal(url)
            if refusal:
                context.block(url_id, refusal, is_page=False)
            elif state.chosen[is_internal] < limit:
                state.chosen[is_internal] += 1
                context.flags.add(url_id, CHECKED)
                yield url_id
            else:
                state.over_limit += 1

    def _queue(self, url_ids: list[int], *, are_assets: bool) -> None:
        """Queue a status check for each new URL that a stylesheet or a redirect led to, up to the limit on checks."""
        new = (url_id for url_id in url_ids if self._targets.add(url_id, is_asset=are_assets))
        self._hops.extend(Job(url_id, self._context.urls.url_of(url_id)) for url_id in self._allowed(new))

    @cached_property
    def _targets(self) -> CheckTargets:
        return CheckTargets(self._context)

    def _use(self, url_id: int) -> Use:
        return Use.ASSET_CHECK if self._targets.is_asset(url_id) else Use.LINK_CHECK

    def _carries_headers(self, job: Job) -> bool:
        context = self._context
        may_carry = context.settings.link_check_headers or self._use(job.first_id) is Use.ASSET_CHECK
        return may_carry and context.scope.is_internal(job.began_at or job.url)

    async def _fetch(self, job: Job) -> JobResult:
        """Check a job's URL. One of the site's stylesheets is read whole, and a script may be measured."""
        is_internal = self._context.scope.is_internal(job.began_at or job.url)
        if self._use(job.first_id) is not Use.ASSET_CHECK or not is_internal:
            return JobResult.of(await self._check_unless_protected(job))
        if path_of(job.url).lower().endswith(".css"):
            return await self._read_stylesheet(job)
        response = await self._check_unless_protected(job)
        if response.status == 200 and response.media_type == "text/css":
            attempts_left = max(1, self._context.hosts.client.max_attempts - response.attempts)
            if (result := await self._read_stylesheet(job, attempts_left)).response.is_success:
                return result
        result = JobResult.of(response)
        # The extra request stays within the attempts that an estimate allows for a check.
        if is_unmeasured_script(result) and response.attempts <= self._context.hosts.client.max_attempts:
            await measure_script(self._context, job, result)
        return result

    async def _check_unless_protected(self, job: Job) -> Response:
        """Check a URL, but leave it unvisited if a sign-in would respond in its place."""
        if self._carries_headers(job) or not self._sign_in.may_protect(job.url):
            return await self._check(job)
        if not await self._sign_in.hides_pages():
            response = await self._check(job)
            if not self._sign_in.requires_sign_in(job.url, response):
                return response
        return Response(State.UNVISITED, attempts=0)

    async def _check(self, job: Job) -> Response:
        """Send a HEAD, and then a GET of one byte if the HEAD fails or the host does not support it."""
        if not self._context.scope.is_internal(job.url):
            # Many hosts mishandle HEAD, so a failure counts only when GET confirms it.
            head = await self._send(job, "HEAD", max_attempts=1)
            return head if _is_conclusive(head) else await self._send(job, "GET", _EXTERNAL_ATTEMPTS)
        context = self._context
        if self._head_works and self._head_works.done() and not self._head_works.result():
            return await self._send(job, "GET", confirms=True)
        head = await self._send(job, "HEAD", max_attempts=1)
        if _is_conclusive(head):
            return head
        on_main_host = job.url.startswith(f"{context.scope.origin}/")
        if head.status in (405, 501) or not on_main_host or not await self._host_supports_head():
            return await self._send(job, "GET", confirms=True)
        is_refusal = head.state in (State.RATE_LIMITED, State.CHALLENGED)
        attempts = context.settings.rate_limit_attempts if is_refusal else context.settings.attempts
        response = await self._send(job, "GET", max(1, attempts - 1))
        if response.state is State.UNVISITED:  # The host has throttled us, so the HEAD's error stays unconfirmed.
            return head if is_refusal else response
        response.attempts += 1
        return response

    async def _read_stylesheet(self, job: Job, max_attempts: int | None = None) -> JobResult:
        request = request_stylesheet(self._context, job.url)
        response = await self._context.hosts.fetch(request, "checks", max_attempts, began_at=job.began_at)
        return stylesheet_result(self._context, job.url, response)

    async def _send(
        self, job: Job, method: Literal["GET", "HEAD"], max_attempts: int | None = None, *, confirms: bool = False
    ) -> Response:
        response = await self._context.hosts.fetch(
            Request(job.url, method, headers=_ONE_BYTE if method == "GET" else (), confirms=confirms),
            "checks",
            max_attempts,
            began_at=job.began_at,
            with_custom_headers=self._carries_headers(job),
        )
        if response.status in (206, 416):  # 416 is an empty file, which has no first byte.
            response.status = 200
        return response

    async def _host_supports_head(self) -> bool:
        """Whether a HEAD succeeds for a page that is known to be good. It is tried once, and the result is kept."""

        async def try_head(url: str | None) -> bool:
            return url is not None and (await self._context.hosts.fetch(Request(url, "HEAD"), "checks", 1)).is_success

        if self._head_works is None:
            self._head_works = asyncio.create_task(try_head(self._state.good_page))
        return await self._head_works

    def _handle_result(self, job: Job, result: JobResult) -> Job | None:
        """Store a check's result, queue what it leads to, and return the job for its redirect's next hop."""
        context, response = self._context, result.response
        self._state.done += 1
        if response.state is State.BLOCKED:
            context.block(job.url_id, response.block_reason, is_page=False)
        if response.state in (State.BLOCKED, State.UNVISITED):
            return None
        use = self._use(job.first_id)
        hop = next_hop(context, job, response, use, lambda url_id: context.flags.has(url_id, READ | CHECKED))
        if hop and hop.job is None and hop.url_id in job.chain and job.sets_cookies:
            return None  # A check carries no cookies, so this redirect loop may be one that a visitor never sees.
        context.log.add_visit(page_of(context, job, result, is_page=False), hop.url_id if hop else None)
        if response.status == 200 and response.is_html and context.flags.has(job.first_id, FILE):
            self._state.html_files.append(job.first_id)
        if result.facts and (stylesheet := result.facts.stylesheet):
            self._queue([context.urls.asset_id(file.url) for file in stylesheet.files], are_assets=True)
        if hop and hop.refusal is BlockReason.OFF_ORIGIN and context.scope.is_internal(job.url):
            self._queue([hop.url_id], are_assets=False)
        if hop and hop.job:
            context.flags.add(hop.url_id, CHECKED)
        return hop.job if hop else None


def _is_conclusive(head: Response) -> bool:
    """Whether the response to a HEAD needs no GET to confirm it."""
    return head.state in (State.BLOCKED, State.UNVISITED) or (head.state is State.FETCHED and (head.status or 0) < 400)
