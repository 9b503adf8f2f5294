"""What became of a URL."""

from enum import StrEnum

from msgspec import Struct

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
NO_CONTENT_STATUSES = frozenset({204, 205})
# These say that *we* may not see the URL, and nothing about whether it exists.
UNVERIFIED_STATUSES = frozenset({401, 403, 429})


class State(StrEnum):
    FETCHED = "fetched"
    TIMEOUT = "timeout"
    ERROR = "error"
    RATE_LIMITED = "rate_limited"
    CHALLENGED = "challenged"
    BLOCKED = "blocked"
    UNVISITED = "unvisited"


class BlockReason(StrEnum):
    ROBOTS = "robots"
    OFF_ORIGIN = "off_origin"
    PATTERN = "pattern"
    ACTION = "action"
    TRAP = "trap"
    PRIVATE_ADDRESS = "private_address"
    SIGN_IN = "sign_in"  # It was requested, and the response was a sign-in page.
    OUTSIDE_FOLDER = "outside_folder"  # A symlink leads out of the audited folder.


class Verdict(StrEnum):
    """Where following a URL leads."""

    OK = "ok"
    BROKEN = "broken"
    UNVERIFIED = "unverified"  # The server refused the crawler, so the URL may still work for visitors.
    FAILED = "failed"  # It was requested, and no final status came.
    UNVISITED = "unvisited"


def verdict_of(state: State, status: int | None) -> Verdict:
    """Return the verdict on a response that is not followed any further."""
    if state in (State.BLOCKED, State.UNVISITED):
        return Verdict.UNVISITED
    if state in (State.RATE_LIMITED, State.CHALLENGED):
        return Verdict.UNVERIFIED
    if state is not State.FETCHED or status is None:
        return Verdict.FAILED
    if status in UNVERIFIED_STATUSES or status >= 600:
        return Verdict.UNVERIFIED
    return Verdict.BROKEN if status >= 400 else Verdict.OK


class Visit(Struct, kw_only=True):
    """The outcome of requesting one URL. Each hop of a redirect is a visit of its own."""

    state: State
    status: int | None = None
    is_page: bool = True  # False for a file, and for a URL that only had a status check.
    hop: int = 0  # How many redirects led the crawl here.
    redirects_to: str | None = None
    attempts: int = 1
    detail: str | None = None
    content_type: str | None = None
    size: int | None = None
    response_ms: int | None = None


class Route(Struct, frozen=True):
    """A URL followed through its redirects."""

    urls: tuple[str, ...]  # The URL itself, then each one that it redirects to.
    first_status: int | None
    state: State  # This, `status` and `blocked_by` describe the last URL.
    status: int | None
    blocked_by: BlockReason | None = None
    loops: bool = False

    @property
    def hops(self) -> int:
        return len(self.urls) - 1

    @property
    def final_url(self) -> str:
        return self.urls[-1]

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAILED if self.loops else verdict_of(self.state, self.status)
