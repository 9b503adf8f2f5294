"""Sorts a site's URLs into the kinds by which reports label them and lists filter them."""

from typing import Literal, get_args

from siteproof.model.facts.outcomes import REDIRECT_STATUSES, UNVERIFIED_STATUSES, State, Verdict, verdict_of
from siteproof.model.results.records import PageInfo

PageKind = Literal["indexable", "not_indexable", "redirect", "broken", "unread"]
PAGE_KINDS: tuple[PageKind, ...] = get_args(PageKind)


def kind_of(page: PageInfo) -> PageKind:
    return kind_from(page.state, page.status, is_indexable=bool(page.indexable), is_read=page.word_count is not None)


def kind_from(state: State, status: int | None, *, is_indexable: bool, is_read: bool) -> PageKind:
    """Return a URL's kind from how its request ended. `is_read` says whether its HTML was read."""
    verdict = verdict_of(state, status)
    if verdict in (Verdict.BROKEN, Verdict.FAILED):
        return "broken"
    if verdict is not Verdict.OK:
        return "unread"
    if status in REDIRECT_STATUSES:
        return "redirect"
    if not is_read:  # A file, or a page that only had its status checked, may well be indexable.
        return "unread"
    return "indexable" if is_indexable else "not_indexable"


def kind_condition(kind: PageKind) -> str:
    """Return `kind_from` as an SQL condition over the columns of pages."""
    redirects, refusals = tuple(sorted(REDIRECT_STATUSES)), tuple(sorted(UNVERIFIED_STATUSES))
    answered = "state = 'fetched' and coalesce(status, 400)"
    read = f"{answered} < 400 and status not in {redirects} and word_count is not null"
    conditions = {
        "indexable": f"{read} and indexable is 1",
        "not_indexable": f"{read} and indexable is not 1",
        "redirect": f"{answered} in {redirects}",
        "broken": f"state in ('timeout', 'error') or {answered} between 400 and 599 and "
        f"coalesce(status, 400) not in {refusals}",
    }
    return conditions.get(kind) or " and ".join(f"not ({one})" for one in conditions.values())
