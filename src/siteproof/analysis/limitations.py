"""Says what an audit did not see."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from siteproof.model.config.headers import carry_credentials
from siteproof.model.config.levels import COMPETITOR_PAGES
from siteproof.model.config.settings import Settings
from siteproof.model.facts.page import Page
from siteproof.model.results.records import GraphSummary
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.text import counted

NOTHING_READ = "No page was read, so there is no score. Check the include and exclude patterns."


@dataclass
class ShellCounter:
    """Counts the shells: pages whose HTML is empty until scripts run."""

    shells: int = 0

    def counting(self, pages: Iterable[Page]) -> Iterator[Page]:
        """Yield the pages unchanged, counting those that are shells."""
        for page in pages:
            if page.is_html:
                self.shells += page.html.is_shell
            yield page


def describe_early_stop(record: CrawlRecord) -> str | None:
    """Say how much an audit that stopped early has read, and how to read it all. Return None for any other.

    One that left only filter, search and tool URLs missed no page, and needs no such notice.
    """
    if not (record.pages or record.stop_reason):
        return NOTHING_READ
    if record.stop_reason is None or record.left_only_variants:
        return None
    total = record.pages + record.discovered_not_crawled
    read = f"Read {record.pages:,} of about {total:,} pages"
    if not record.discovered_not_crawled:
        read = f"Read {counted(record.pages, 'page')}"
    return {
        "page_limit": f"{read}: {_page_limit_advice(record, total)}",
        "request_budget": f"{read}: the budget of {counted(record.request_budget, 'request')} was spent. "
        "Raise --request-budget to go further.",
        "time_limit": f"{read}: the time limit was reached. Raise --max-time to go further.",
        "throttled": f"{read}: the site refused us ten times in a row, or asked for a wait of over ten minutes. "
        "Try again later, or with a slower --pace.",
        "interrupted": f"{read}: the audit was interrupted.",
    }[record.stop_reason]


def _page_limit_advice(record: CrawlRecord, total: int) -> str:
    """Say which page limit was reached, and advise only a limit that the user may set."""
    if record.standing == "competitor" and record.pages >= COMPETITOR_PAGES:
        return f"a competitor's audit reads at most {COMPETITOR_PAGES}."
    wanted = _room_for(total)
    ceiling = record.page_ceiling or wanted
    if record.standing == "competitor":
        ceiling = min(ceiling, COMPETITOR_PAGES)
    if record.pages >= ceiling:
        return (
            f"this server reads at most {counted(ceiling, 'page')} in an audit. Audit one part of the site at a time, "
            "with include patterns, or ask the server's operator for a higher ceiling."
        )
    # Only a sitemap shows how large the site is. Links show just its next level.
    rest = "them all" if record.sitemaps.urls > record.pages else "them all, or more if they link further"
    if ceiling < total:
        rest = "more, which is the most that is allowed"
    return f"the page limit was reached. Add --max-pages {min(wanted, ceiling)} to read {rest}."


def _room_for(pages: int) -> int:
    """Return a round page limit with room to spare, since unread pages link to more."""
    step = 10 ** (len(str(pages)) - 1)
    return int((2 * pages // step + 1) * step)


def limitations_of(
    record: CrawlRecord, settings: Settings, graph: GraphSummary, shell_counter: ShellCounter
) -> list[str]:
    """Return a sentence for each thing that the audit did not see. A notice that it stopped early comes first."""
    limitations = [notice] if (notice := describe_early_stop(record)) else []
    if not record.stop_reason and record.discovered_not_crawled and settings.max_depth is not None:
        limitations.append(
            f"{counted(record.discovered_not_crawled, 'page')} lay beyond --max-depth {settings.max_depth}, unread."
        )
    if record.left_only_variants:
        limitations.append(
            f"{counted(record.discovered_not_crawled, 'filter, search, tool or duplicate URL')} went unread at the "
            "limit. A sample of each kind was read."
        )
    is_partly_seen = record.left_pages or record.links_unseen or (graph.counts["unvisited"] and not record.stop_reason)
    if graph.counts["orphans"] and is_partly_seen:
        limitations.append("Orphans are only candidates: a page that was not read may link to them.")
    if shell_counter.shells:
        limitations.append(
            f"Content rules skipped {counted(shell_counter.shells, 'page')} whose HTML is empty until scripts run."
        )
    if not settings.internal_link_checks:
        limitations.append("The site's assets, files and unread link targets were not checked.")
    if record.is_folder and not settings.base_url:
        limitations.append(
            "Absolute URLs count as another site's. Add --base-url to say where the folder is published."
        )
    if (
        carry_credentials(settings.headers)
        and settings.internal_link_checks
        and not settings.link_check_headers
        and record.requests.checks
    ):
        limitations.append("Link checks did not carry the custom headers. A gated site needs --link-check-headers.")
    if not settings.external_links:
        limitations.append("Links and assets on other hosts were not checked.")
    return limitations + record.limitations
