"""Tells a URL list whose pages are broken from one whose site could not be read at all."""

from siteproof.crawl import diagnosis
from siteproof.crawl.context import Context
from siteproof.crawl.visits import redirect_target
from siteproof.fetch.fetcher import Response
from siteproof.model.errors import SiteproofError
from siteproof.model.outcomes import BlockReason, Verdict, verdict_of
from siteproof.model.urls import origin_of


class ListOutcome:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._first_failure: SiteproofError | None = None
        self._is_answered = False

    def saw(self, url: str, response: Response) -> None:
        if self._is_answered:
            return
        if response.refusal is BlockReason.ROBOTS:
            self._saw_disallowed(url)
        elif response.refusal is BlockReason.SIGN_IN and (target := redirect_target(self._context, url, response)):
            self._first_failure = self._first_failure or diagnosis.sign_in_redirect(url, target)
        elif (verdict := verdict_of(response.state, response.status)) in (Verdict.OK, Verdict.BROKEN):
            self._is_answered = True
        elif verdict is not Verdict.UNVISITED:
            self._first_failure = self._first_failure or diagnosis.start_failure(url, response)

    def _saw_disallowed(self, url: str) -> None:
        rules = self._context.scope.robots.get(origin_of(url))
        if rules and (line := rules.blocking_line(url)):
            self._first_failure = self._first_failure or diagnosis.blocked_by_robots(url, line)

    def raise_if_nothing_was_read(self) -> None:
        if self._first_failure and not self._is_answered:
            raise self._first_failure
