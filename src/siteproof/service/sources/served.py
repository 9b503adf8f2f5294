"""Searches an audit for a client of the server or of MCP, within limits that keep it from taking the whole machine."""

from threading import BoundedSemaphore

from siteproof.model.errors import InputError
from siteproof.model.results.slices import Paging
from siteproof.model.results.sources import SearchQuery
from siteproof.service.sources.search import Search
from siteproof.service.stored.audit import Audit

_MAX_SECONDS = 60
_MAX_WAIT_SECONDS = 5
_slots = BoundedSemaphore(4)


def search_audit(audit: Audit, query: SearchQuery, paging: Paging, segment: str | None = None) -> Search:
    """Return one slice of a search's matches, with the counts of all. Refuse if too many searches are running."""
    if not _slots.acquire(timeout=_MAX_WAIT_SECONDS):
        raise InputError("conflict", "Several other searches are running.", "Try again in a minute.", retryable=True)
    try:
        return audit.search(
            query.text,
            within=query.within,
            regex=query.kind == "regex",
            selector=query.kind == "selector",
            xpath=query.kind == "xpath",
            absent=query.absent,
            segment=segment,
            offset=paging.offset,
            limit=paging.limit,
            max_seconds=_MAX_SECONDS,
        )
    finally:
        _slots.release()
