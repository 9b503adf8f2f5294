"""The audited hosts. Each has its own standing, pace and robots.txt, settled before its first page is requested."""

import asyncio
from dataclasses import replace

from siteproof.crawl.access import diagnosis
from siteproof.crawl.access.ownership import find_token
from siteproof.crawl.access.robots_file import RobotsFiles, is_missing_or_empty
from siteproof.crawl.access.standing import Permissions, Proof, limit_to_guest, permissions_for
from siteproof.crawl.dependencies import Dependencies
from siteproof.crawl.scope.scope import Scope
from siteproof.crawl.state import HostState
from siteproof.fetch.client import Client, Purpose
from siteproof.fetch.fetcher import Request, Response
from siteproof.fetch.guard import addresses_of, is_public
from siteproof.fetch.politeness.pace import Pacer
from siteproof.fetch.politeness.robots import OUR_AGENT, AgentRules, RobotsTxt
from siteproof.model.config.headers import ORDINARY_HEADERS, carry_credentials
from siteproof.model.config.settings import Settings
from siteproof.model.errors import InputError, SiteproofError, StoreError
from siteproof.model.facts.outcomes import BlockReason, State
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.url.parsing import are_twins, origin_of

_HANDOVER_SECONDS = 1.0


class AuditedHosts:
    """Sends the crawl's requests, with the right custom headers, once their host is prepared and allows them."""

    def __init__(
        self, settings: Settings, record: CrawlRecord, scope: Scope, dependencies: Dependencies, state: HostState
    ) -> None:
        self._state = state
        self._prepared_before = set(state.entered)
        self._settings = settings
        self._record = record
        self._scope = scope
        self._dependencies = dependencies
        self.client = Client(dependencies.fetcher, settings, record.requests, dependencies.clock)
        self.client.restore_backoffs(state.restraints)
        self._robots_files = RobotsFiles(self._fetch_robots, scope, record.probes)
        self._preparing: dict[str, asyncio.Task[SiteproofError | None]] = {}
        self.robots: dict[str, RobotsTxt] = {}
        self.permissions: dict[str, Permissions] = {}

    @property
    def main_pacer(self) -> Pacer:
        return self.client.host(f"{self._scope.origin}/").pacer

    @property
    def any_throttled(self) -> bool:
        """Whether the crawl has given up on any audited host, because it kept refusing requests."""
        return any(self.client.host(f"{origin}/").pacer.gave_up for origin in self._preparing)

    @property
    def prepared_origins(self) -> list[str]:
        return list(self._state.entered)

    @property
    def budget_after_robots(self) -> int:
        """The request budget less what robots.txt has cost. Reading it again after a resume is free."""
        return self._record.request_budget - self._record.requests.robots + self._state.robots_repeated

    def is_twin(self, url: str) -> bool:
        """Whether the audit may move to the URL's origin, which differs from its own only by `www` or by https."""
        may_move = not self._settings.exact_origin and not self._scope.is_live_site(url)
        return may_move and are_twins(self._scope.origin, url)

    def admit(self, url: str) -> None:
        """Let the URL's host through the address guard, if --allow-private was given."""
        if self._settings.allow_private:
            self._dependencies.guard.admit(url)

    async def prepare(self, url: str) -> SiteproofError | None:
        """Settle the standing, pace and robots.txt of the URL's origin, once. Return the error if that failed."""
        origin = origin_of(url)
        if origin not in self._preparing:
            self._preparing[origin] = asyncio.create_task(self._try_preparing(origin))
            if origin not in self._prepared_before:
                self._state.entered.append(origin)
        task = self._preparing[origin]
        return task.result() if task.done() else await task

    async def prepare_again(self) -> None:
        """Prepare every known origin after a resume, since standing and robots.txt may have changed.

        Raise if a host that was read before cannot be read now.
        """
        for origin in self.prepared_origins:
            was_read = origin in self._record.robots_txt
            is_needed = origin == self._scope.origin or origin in self._record.origins.others
            if (failure := await self.prepare(f"{origin}/")) and was_read and is_needed:
                raise failure

    async def fetch(
        self,
        request: Request,
        purpose: Purpose,
        max_attempts: int | None = None,
        *,
        began_at: str | None = None,
        with_custom_headers: bool = True,
    ) -> Response:
        """Send a request, unless its host is unreadable or robots.txt disallows it.

        `began_at` is the first URL of the request's redirect chain.
        """
        if self._scope.is_internal(request.url):
            # A further host's robots.txt was not known yet when its URL was admitted.
            failure = await self.prepare(request.url)
            if failure and failure.code == "private_address":
                return Response(State.BLOCKED, refusal=BlockReason.PRIVATE_ADDRESS, attempts=0)
            if failure and failure.code != "robots_unavailable":  # A warning has named the cause.
                return Response(State.UNVISITED, attempts=0)
            if failure or not self._scope.robots_allow(request.url):
                return Response(State.BLOCKED, refusal=BlockReason.ROBOTS, attempts=0)
        if with_custom_headers:
            request = self._with_custom_headers(request, began_at)
        return await self.client.fetch(request, purpose, max_attempts)

    async def probe(self, request: Request) -> Response:
        """Send a request once, as a probe, without consulting robots.txt."""
        return await self.client.fetch(self._with_custom_headers(request, None), "probes", 1)

    def _with_custom_headers(self, request: Request, began_at: str | None) -> Request:
        """Add the custom headers for the audited origin. A redirect that leaves it carries only the ordinary ones."""
        if not self._settings.headers:
            return request
        root = f"{self._scope.origin}/"
        is_own, began_on_own = request.url.startswith(root), bool(began_at and began_at.startswith(root))
        headers = dict(request.headers)
        for name, secret in self._settings.headers.items():
            if is_own or (began_on_own and name.lower() in ORDINARY_HEADERS):
                value = secret.get_secret_value()
                if name.lower() == "cookie" and "Cookie" in headers:
                    value = f"{value}; {headers.pop('Cookie')}"
                headers.pop(name.lower(), None)  # A page's script may have set the same header.
                headers[name] = value
        return replace(request, headers=tuple(headers.items()))

    async def _fetch_robots(self, request: Request, began_at: str) -> Response:
        """Request a robots.txt within the budget, and once more if it seems missing or empty."""
        if self.is_twin(request.url):
            self.admit(request.url)
        max_attempts = max(1, min(self.client.max_attempts, self.budget_after_robots - self._record.requests.pages))
        response = await self.client.fetch(self._with_custom_headers(request, began_at), "robots", max_attempts)
        if origin_of(began_at) in self._prepared_before and not self._dependencies.folder:
            self._state.robots_repeated += response.attempts
        is_confirmed = self._record.robots_txt.get(origin_of(began_at)) == ""  # It was empty before a resume too.
        if (
            is_missing_or_empty(response)
            and self._settings.attempts > 1
            and not (is_confirmed or self._dependencies.folder)
        ):
            # A temporary 404 would let us into disallowed pages. The retry is a probe, so it is outside the budget.
            second = await self.client.fetch(self._with_custom_headers(request, began_at), "probes", 1)
            if second.is_success or second.redirect_from(request.url):
                second.certificate = second.certificate or response.certificate
                return second
        return response

    async def _try_preparing(self, origin: str) -> SiteproofError | None:
        try:
            await self._prepare(origin)
        except StoreError:
            raise
        except SiteproofError as error:
            if origin != self._scope.origin or self._record.origins.others:
                self._record.warn("host_unreadable", f"{origin} was not audited. {error.message}")
            return error
        return None

    async def set_up_access(self, origin: str) -> tuple[Proof, str | None, Permissions]:
        """Do what precedes an origin's first request: vet its address and the settings, lock it, and set its pace.

        Return what is known of the user's standing, the ownership token to look for, and the permissions so far.
        """
        root = f"{origin}/"
        self.admit(root)
        proof = await self._initial_proof(origin)
        token = None if proof.is_local or self._settings.standing else self._dependencies.token_for(origin)
        # Until the token has been found, settings that need ownership are lowered rather than refused.
        permissions = self._permissions(origin, proof, is_provisional=token is not None)
        if origin == self._scope.origin:
            self._record.standing = permissions.standing
        await self._lock_host(root)
        self.client.set_pace(root, permissions.plan)
        return proof, token, permissions

    async def _prepare(self, origin: str) -> None:
        """Set up access to an origin, read its robots.txt, verify ownership, and apply the results."""
        root = f"{origin}/"
        proof, token, permissions = await self.set_up_access(origin)
        failure: SiteproofError | None = None
        try:
            text = await self._robots_files.text_of(origin)
        except SiteproofError as error:
            if error.code != "robots_unavailable":
                raise
            text, failure = "", error
        if token is not None:
            first_plan, permissions = permissions.plan, await self._verified_permissions(origin, token, proof)
            if permissions.plan != first_plan:
                await self._dependencies.clock.sleep(1 / permissions.plan.first_rate)
                self.client.set_pace(root, permissions.plan)
        if failure and permissions.robots != "ignore":
            raise failure

        self.permissions[origin] = permissions
        self.robots[origin] = RobotsTxt(text)
        if failure is None:
            self._record.robots_txt[origin] = text
        if origin == self._scope.origin:
            self._record.standing = permissions.standing
        self._apply_robots(origin, permissions, self.robots[origin].rules_for(OUR_AGENT))

    async def _lock_host(self, url: str) -> None:
        """Wait until no other audit is crawling the URL's host, and lock it."""
        if self._dependencies.folder:
            return
        if self._record.origins.are_several:
            await self._dependencies.host_locks.take_for_several_hosts()
        if await self._dependencies.host_locks.take(url):
            self._record.note("waited", f"The audit waited for another audit of {origin_of(url)} to end.")
            await self._dependencies.clock.sleep(_HANDOVER_SECONDS)

    async def _initial_proof(self, origin: str) -> Proof:
        """Return what is known of the user's standing before any request. Raise for a refused private address."""
        has_credentials = origin == self._scope.origin and carry_credentials(self._settings.headers)
        if self._dependencies.folder:
            return Proof(is_private=True, is_local=True)
        addresses = await addresses_of(f"{origin}/")
        is_private = bool(addresses) and not any(is_public(address) for address in addresses)
        if is_private and not any(self._dependencies.guard.allows(f"{origin}/", address) for address in addresses):
            raise diagnosis.private_address(origin, addresses[0])
        return Proof(is_private, is_private and self._settings.allow_private, has_credentials=has_credentials)

    async def _verified_permissions(self, origin: str, token: str, proof: Proof) -> Permissions:
        """Look for the ownership token, and return the permissions that follow."""
        if method := await find_token(origin, token, self.probe):
            self._record.note("verified", f"Ownership of {origin} was confirmed, by {method}.")
        else:
            self._record.warn("not_verified", f"The ownership token of {origin} was not found. See `siteproof verify`.")
        return self._permissions(origin, replace(proof, is_verified=method is not None))

    def _permissions(self, origin: str, proof: Proof, *, is_provisional: bool = False) -> Permissions:
        """Return what the crawl may do on an origin, given the user's standing there.

        If the settings ask for more than that allows, raise InputError for the main origin. For any other origin, or if
        `is_provisional`, return a guest's permissions.
        """
        try:
            return permissions_for(self._settings, proof)
        except InputError as error:
            if not is_provisional:
                if origin == self._scope.origin:
                    raise
                self._record.warn("standing", f"{origin} is crawled as a guest would. {error.message}")
        return permissions_for(limit_to_guest(self._settings), proof)

    def _apply_robots(self, origin: str, permissions: Permissions, rules: AgentRules) -> None:
        """Put an origin's rules and Crawl-delay into force, or record why they do not apply."""
        is_shut_out = rules.shuts_out() is not None
        may_pass_preview = self._settings.preview and permissions.is_owner and self._settings.robots != "obey"
        if permissions.robots == "ignore":
            self._record.warn("robots_ignored", f"The robots.txt of {origin} was ignored, as you asked.")
        elif permissions.robots == "opt-out only" and not (rules.is_named and is_shut_out):
            self._record.warn(
                "robots_not_applied", "robots.txt was not applied, since a password or a custom header was sent."
            )
        elif may_pass_preview and is_shut_out and not rules.is_named:
            self._record.note("preview_disallow", f"The site-wide Disallow of {origin} was passed, as it is a preview.")
        else:
            self._scope.robots[origin] = rules
        if (delay := permissions.crawl_delay(rules.crawl_delay)) and not self._dependencies.folder:
            self.client.host(f"{origin}/").pacer.crawl_delay = delay
            self._record.note("crawl_delay", f"Requests to {origin} are {delay:g} s apart, for its Crawl-delay.")
