"""Finds the earlier audits that a new one builds on, and is compared with."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from siteproof.model.errors import StoreError
from siteproof.model.results.extent import Extent, PastAudit, needed_for_comparison, with_pages
from siteproof.model.results.stored import CrawlRecord
from siteproof.service.stored.finished import FinishedAudit, opened
from siteproof.store.catalogue import Catalogue


class History(Struct, frozen=True):
    """What a new audit needs to know of the site's earlier audits, besides the last one's file."""

    older: list[str] = []  # The files of older audits that saw what the last one did not, the newest first.
    site_extent: Extent | None = None  # This and the score are from the last audit of the whole site.
    site_score: int | None = None
    has_no_baseline: bool = False
    site_score_version: int | None = None
    site_accepted: int | None = None  # With the score. The server accepts findings after an audit's file is written.


def stored_history(data_dir: Path, site: str) -> tuple[Path | None, History]:
    """Return the file of the site's last audit, and the rest of its history."""
    catalogue, past = Catalogue(data_dir), []
    with suppress(StoreError):  # If it matters, storing the new audit will say so.
        past = catalogue.past_audits(site)
    return history_of(past, catalogue.path_of)


def history_of(past: Sequence[PastAudit], path_of: Callable[[str], Path | None]) -> tuple[Path | None, History]:
    """Return the file of a site's last audit and the rest of its history, given its audits with the newest first.

    `path_of` is called only for the audits that are needed, since it may download them.
    """
    past = with_pages(past)
    needed = needed_for_comparison((one, one.extent) for one in past if one.extent)
    whole = next((one for one in past if one.whole_site), None)
    last = path_of(past[0].audit_id) if past else None
    return last, History(
        older=[str(path.absolute()) for one in needed if one is not past[0] and (path := path_of(one.audit_id))],
        site_extent=whole.extent if whole else None,
        site_score=whole.score if whole else None,
        site_score_version=whole.score_version if whole else None,
        has_no_baseline=bool(past) and past[0].failed_without_baseline,
    )


@contextmanager
def last_audit(path: Path | None, record: CrawlRecord) -> Iterator[FinishedAudit | None]:
    """Open the site's last audit. If it cannot be read, warn and yield None, so that the new one goes ahead."""
    with ExitStack() as stack:
        last = None
        try:
            last = stack.enter_context(opened(path)) if path else None
        except StoreError as error:
            record.warn("last_audit_unreadable", f"The site's last audit was not used. {error.message}")
        yield last
