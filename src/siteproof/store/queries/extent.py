"""Works out from an audit's file how much of the site it saw."""

from contextlib import closing, suppress
from pathlib import Path

from siteproof.model.config.headers import carry_credentials
from siteproof.model.errors import StoreError
from siteproof.model.results.extent import Extent, scope_of
from siteproof.model.results.findings import stable_id
from siteproof.model.results.stored import CrawlRecord, Verdicts
from siteproof.model.url.parsing import path_of
from siteproof.store.audit.file import AuditFile
from siteproof.store.queries.facts import StoredFacts
from siteproof.store.queries.samples import has_excluded_pages
from siteproof.store.queries.withheld import pages_read, withheld_from

_MAX_UNAVAILABLE = 0.25  # If a larger share of the requested pages is unavailable, the audit counts as aborted.


def extent_of(file: AuditFile, record: CrawlRecord, verdicts: Verdicts) -> Extent:
    """Return how much of its site the audit saw, and why not more."""
    settings, pages, withheld = file.settings(), pages_read(file), withheld_from(file, record, verdicts)
    was_stopped = record.stop_reason in ("interrupted", "throttled")
    # A page that answers 500 is a fault of the site, and belongs in its score.
    is_unavailable = withheld.urls - withheld.page_errors > max(1, _MAX_UNAVAILABLE * record.pages)
    checks = {
        "internal": settings.internal_link_checks and settings.max_checks is None,
        "external": settings.external_links and settings.max_checks is None,
        "rendering": settings.render == "all",
        "credentials": carry_credentials(settings.headers),
    }
    return Extent(
        scope=stable_id(path_of(record.start_url), scope_of(settings)),
        target="named_pages" if settings.single or settings.urls else "included_pages" if settings.include else "site",
        pages=pages,
        checks=frozenset(name for name, is_on in checks.items() if is_on),
        has_usual_scope=record.has_usual_scope,
        is_limited=is_cut_short(file, record),
        has_gaps=was_stopped or bool(withheld.urls or withheld.sitemaps),
        is_aborted=was_stopped or is_unavailable,
        withheld=withheld.urls + withheld.sitemaps,
        has_every_page=verdicts.summary.only_variants_unread and not has_excluded_pages(file),
    )


def extent_at(path: Path) -> Extent | None:
    """Return the extent of the audit in this file, or None if the file is missing, damaged or unfinished."""
    with suppress(StoreError), closing(AuditFile.open(path)) as file:
        return extent_of(file, *file.finished())
    return None


def is_cut_short(file: AuditFile, record: CrawlRecord) -> bool:
    """Whether the site has pages that the audit did not request."""
    return bool(record.stop_reason or record.discovered_not_crawled or record.sitemaps.skipped) or (
        StoredFacts(file, record).has_unread_pages()
    )
