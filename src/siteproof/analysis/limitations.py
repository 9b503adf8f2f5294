"""Says what an audit did not see."""

from siteproof.model.record import CrawlRecord
from siteproof.model.results import GraphSummary
from siteproof.model.settings import Settings
from siteproof.model.text import counted


def cut_short_notice(record: CrawlRecord) -> str | None:
    """How much was read, and how to read it all."""
    if record.stop_reason is None:
        return None
    total = record.pages + record.discovered_not_crawled
    read = f"Read {record.pages:,} of about {total:,} pages"
    if not record.discovered_not_crawled:
        read = f"Read {counted(record.pages, 'page')}"
    return {
        "page_limit": f"{read}: the page limit was reached. Add --max-pages {_room_for(total)} to read them all.",
        "request_budget": f"{read}: the budget of {counted(record.request_budget, 'request')} was spent. "
        "Raise --request-budget to go further.",
        "time_limit": f"{read}: the time limit was reached. Raise --max-time to go further.",
        "throttled": f"{read}: the site kept asking us to slow down. Try again later, or with a slower --pace.",
        "interrupted": f"{read}: the audit was interrupted.",
    }[record.stop_reason]


def _room_for(pages: int) -> int:
    """A round limit with room to spare, since unread pages link to more."""
    step = 10 ** (len(str(pages)) - 1)
    return int((2 * pages // step + 1) * step)


def limitations_of(record: CrawlRecord, settings: Settings, graph: GraphSummary, shells: int) -> list[str]:
    limitations = [notice] if (notice := cut_short_notice(record)) else []
    if not record.stop_reason and record.discovered_not_crawled and settings.max_depth is not None:
        limitations.append(
            f"{counted(record.discovered_not_crawled, 'page')} lay beyond --max-depth {settings.max_depth}, unread."
        )
    if graph.counts["orphans"] and (record.stop_reason or graph.counts["unvisited"] or record.discovered_not_crawled):
        limitations.append("Orphans are only candidates: a page that was not read may link to them.")
    if shells:
        limitations.append(f"Content rules skipped {counted(shells, 'page')} whose HTML is empty until scripts run.")
    if not settings.internal_link_checks:
        limitations.append("The site's assets, files and unread link targets were not checked.")
    if not settings.external_links:
        limitations.append("Links and assets on other hosts were not checked.")
    return limitations + record.limitations
