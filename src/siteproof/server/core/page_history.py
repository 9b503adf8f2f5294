"""One page across the audits of its site."""

from collections.abc import Iterator
from contextlib import suppress

from siteproof.model.errors import InputError, SiteproofError
from siteproof.model.results.profile import PageVersion
from siteproof.model.results.records import PageInfo
from siteproof.model.results.sources import PageSource
from siteproof.model.url.parsing import relative_to
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import get_run, results_of
from siteproof.server.core.history import earlier_results, open_result
from siteproof.server.records import Run
from siteproof.service.stored.browse import BrowsedAudit

_MAX_AUDITS_WITHOUT_SOURCE = 5
_COMPARED = (
    *("status", "redirects_to", "indexable", "title", "description", "canonical", "h1", "robots", "word_count"),
    *("depth", "inlinks", "in_sitemap", "findings"),
)
_KNOWN_WHEN_NULL = ("title", "description", "canonical")  # Any other null means "not recorded".


def page_history(context: ServerContext, audit_id: str, url: str, limit: int) -> list[PageVersion]:
    """Return a page of one audit as each of the site's last audits saw it, the newest first."""
    with open_result(context, audit_id) as audit:
        path = relative_to(audit.origin, audit.absolute(url))
    versions, before = [], None
    for run, page in _in_each(context, results_of(context, get_run(context, audit_id).site_id, limit)[::-1], path):
        changed: list[str] = []
        if page and page.status:
            changed, before = _differences(before, page) if before else [], page
        versions.append(PageVersion(audit_id=run.audit_id, started_at=run.created_at, page=page, changed=changed))
    return versions[::-1]


def earlier_source(
    context: ServerContext, audit: BrowsedAudit, url: str, old_id: str | None, *, rendered: bool
) -> tuple[Run, PageSource]:
    """Return a page's HTML in another audit, by default the last one that kept it. Raise an error if there is none."""
    path = relative_to(audit.origin, url)
    failure: SiteproofError = InputError("no_html", "The site has no earlier audit.", "Audit it again to compare.")
    runs = [get_run(context, old_id)] if old_id else earlier_results(context, audit.id)[:_MAX_AUDITS_WITHOUT_SOURCE]
    for run in runs:
        try:
            with open_result(context, run.audit_id) as old:
                return run, old.source(path, rendered=rendered)
        except SiteproofError:
            failure = InputError("no_html", "The earlier audit has no HTML of this page.", "Audit it again to compare.")
    raise failure


def _in_each(context: ServerContext, runs: list[Run], path: str) -> Iterator[tuple[Run, PageInfo | None]]:
    for run in runs:
        with suppress(SiteproofError), open_result(context, run.audit_id) as audit:  # Its file may be gone.
            yield run, audit.page_info(path)


def _differences(old: PageInfo, new: PageInfo) -> list[str]:
    """Name the fields that differ. Those of the content count only if both audits read it."""
    both_read = old.word_count is not None and new.word_count is not None
    values = ((name, getattr(old, name), getattr(new, name)) for name in _COMPARED)
    return [
        name
        for name, was, now in values
        if was != now and (None not in (was, now) or name == "redirects_to" or (both_read and name in _KNOWN_WHEN_NULL))
    ]
