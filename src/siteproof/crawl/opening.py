"""The start of a crawl: standing and pace, robots.txt, and the start URL's redirects."""

from siteproof.crawl import diagnosis
from siteproof.crawl.context import Context
from siteproof.crawl.pages import PageReader
from siteproof.crawl.scope import Use
from siteproof.crawl.visits import redirect_target
from siteproof.crawl.window import Job
from siteproof.fetch.fetcher import Request, Response
from siteproof.fetch.guard import Guard, addresses_of, is_public
from siteproof.fetch.pace import POLITE_TOP_RATE, PacePlan, exceeds_polite, most_in_flight
from siteproof.fetch.robots import MAX_ROBOTS_BYTES, MAX_ROBOTS_REDIRECTS, OUR_AGENT, RobotsTxt, decode_robots
from siteproof.model.errors import InputError
from siteproof.model.outcomes import BlockReason, State
from siteproof.model.urls import are_twins, origin_of, path_and_query

_OWNERS_LONGEST_DELAY = 2.0


class Opening:
    def __init__(self, context: Context, guard: Guard, pages: PageReader) -> None:
        self._context = context
        self._record = context.record
        self._settings = context.settings
        self._guard = guard
        self._pages = pages
        self._robots_by_url: dict[str, str] = {}
        self.robots = RobotsTxt("")

    async def read_start(self) -> tuple[Job, Response] | None:
        """The start page's answer, not yet settled. None if a pattern excludes it, or the budget ran out."""
        context = self._context
        url_id = self._record.start_id = context.urls.id_of(self._record.start_url)
        url = context.urls.url_of(url_id)
        await self._enter(url)
        if refusal := context.scope.refusal(url, Use.PAGE, vouched_for=True):
            self._refuse_start(url, refusal)
            context.block(url_id, refusal, is_page=True)
            return None

        job = self._pages.begin(url_id, url, depth=0)
        while (budget_left := self._pages.budget_left()) > 0:
            job.most_attempts = min(context.client.most_attempts, budget_left)
            response = await self._pages.fetch(job)
            if (target := redirect_target(job.url, response)) is None:
                if failure := diagnosis.start_failure(job.url, response):
                    raise failure
                return job, response
            if not context.scope.is_internal(target):
                await self._move_to_twin(job.url, target)
            hop = self._pages.settle(job, response)
            assert hop is not None
            if hop.refusal:
                self._refuse_start(context.urls.url_of(hop.url_id), hop.refusal)
                return None
            if hop.job is None:
                why = "redirects in a loop" if hop.url_id in job.chain else f"still redirects after {job.hop} hops"
                raise diagnosis.endless_redirect(url, why)
            job = hop.job
        self._pages.give_back(job)
        self._record.stop_reason = "request_budget"
        return None

    def _refuse_start(self, url: str, refusal: BlockReason) -> None:
        """Only a pattern, which is the user's own choice, can keep us from the start without failing the audit."""
        if refusal is BlockReason.ROBOTS and (line := self.robots.rules_for(OUR_AGENT).blocking_line(url)):
            raise diagnosis.blocked_by_robots(url, line)
        if refusal is BlockReason.ACTION:
            raise diagnosis.endless_redirect(url, "is where the start URL redirects, and it looks like an action")

    async def _move_to_twin(self, url: str, target: str) -> None:
        if not self._is_twin(target):
            raise diagnosis.off_site_redirect(url, target)
        origin = origin_of(target)
        self._record.warn("twin_origin", f"{origin_of(url)} redirects to {origin}, so that origin was audited.")
        self._record.start_url = origin + path_and_query(self._record.start_url)
        self._context.scope.origin = origin
        await self._enter(target)

    def _is_twin(self, url: str) -> bool:
        return not self._settings.exact_origin and are_twins(self._context.scope.origin, url)

    async def _enter(self, url: str) -> None:
        """Makes ready to request pages of the URL's origin."""
        self._admit(url)
        await self._set_pace(url)
        origin = origin_of(url)
        text = await self._robots_text(origin)
        self._record.robots_txt[origin] = text
        self.robots = RobotsTxt(text)
        rules = self._context.scope.robots = self.robots.rules_for(OUR_AGENT)
        is_owner = self._record.standing == "owner"
        delay = min(rules.crawl_delay, _OWNERS_LONGEST_DELAY) if is_owner else rules.crawl_delay
        self._context.client.host(url).pacer.crawl_delay = delay
        if delay:
            self._record.note("crawl_delay", f"Requests are {delay:g} s apart, because of Crawl-delay in robots.txt.")

    def _admit(self, url: str) -> None:
        if self._settings.allow_private:
            self._guard.admit(url)

    async def _set_pace(self, url: str) -> None:
        settings = self._settings
        addresses = await addresses_of(url)
        is_private = bool(addresses) and not any(is_public(address) for address in addresses)
        is_owner = is_private and settings.allow_private
        self._record.standing = "owner" if is_owner else "guest"
        pace = settings.pace or ("fast" if is_owner else "polite")
        # A host that does not resolve, or that the guard refuses, has a more useful error coming.
        is_reachable = any(self._guard.allows(url, address) for address in addresses)
        if exceeds_polite(pace) and not is_owner:
            if is_reachable:
                raise InputError(
                    "standing_too_low",
                    f"Only a site's owner may send more than {POLITE_TOP_RATE:g} requests a second.",
                    "Leave out --pace, or audit a copy of the site on a private address with --allow-private.",
                )
            pace = "polite"
        most = most_in_flight(pace, private=is_private)
        if is_reachable and settings.concurrency and settings.concurrency > most:
            message = f"A concurrency of {settings.concurrency} is more than this pace allows, which is {most}."
            raise InputError("invalid_setting", message, f"Give --concurrency {most} or less, or leave it out.")
        self._context.client.set_pace(url, PacePlan.of(pace, private=is_private, concurrency=settings.concurrency))

    async def _robots_text(self, origin: str) -> str:
        url = f"{origin}/robots.txt"
        for _ in range(MAX_ROBOTS_REDIRECTS + 1):
            if url in self._robots_by_url:  # The twin's file, which the first origin redirected to.
                return self._robots_by_url[url]
            request = Request(url, read="any", max_bytes=MAX_ROBOTS_BYTES)
            most_attempts = max(1, min(self._context.client.most_attempts, self._pages.budget_left()))
            response = await self._context.client.fetch(request, "robots", most_attempts)
            if (target := redirect_target(url, response)) is None:
                text = self._robots_by_url[url] = _rules_in(origin, url, response)
                return text
            if self._is_twin(target):
                self._admit(target)
            url = target
        self._record.note("robots_redirects", "robots.txt redirects over five times, so it is taken to have no rules.")
        return ""


def _rules_in(origin: str, url: str, response: Response) -> str:
    """The text of robots.txt, which is empty after a 4xx. Any other failure defers the crawl."""
    if response.is_success:
        return decode_robots(response.body, truncated=response.truncated)
    if response.firewall and response.status not in (401, 403, 405):
        raise diagnosis.firewall(url, response.firewall)
    if response.status is None:
        # If the site's own host cannot be reached at all, that is the cause to name.
        if url.startswith(origin + "/") and response.failure != "dropped":
            raise diagnosis.network_failure(url, response)
        is_private = response.state is State.BLOCKED
        raise diagnosis.robots_unavailable(
            origin, "it redirects to a private address" if is_private else str(response.detail)
        )
    if response.state is State.RATE_LIMITED or response.status >= 500:
        raise diagnosis.robots_unavailable(origin, f"it answered {response.status}")
    return ""
