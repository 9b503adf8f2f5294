"""Sitemap coverage: where the sitemap and the crawl disagree."""

from collections.abc import Callable

from siteproof.analysis.graph.final_urls import FinalUrls, first_urls
from siteproof.analysis.graph.link_graph import Graph
from siteproof.model.results.records import SitemapCoverage
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.text import counted
from siteproof.store.audit.packing import Mask

_MAX_LISTED_URLS = 50


def sitemap_coverage(
    record: CrawlRecord, final_urls: FinalUrls, graph: Graph, not_for_search: Mask, url_of: Callable[[int], str]
) -> SitemapCoverage:
    """Sort the URLs on which the sitemaps and the crawl disagree into buckets, and say which are uncertain."""
    inventory = record.sitemaps
    blocked = final_urls.in_sitemap & final_urls.blocked
    listed = final_urls.in_sitemap & ~blocked
    ok = listed & (final_urls.status == 200)
    unlinked = ok & ~final_urls.noindex & (graph.inlinks == 0) & (graph.depth != 0)
    buckets = {
        "unlinked": unlinked,
        "missing_from_sitemap": final_urls.indexable & ~final_urls.in_sitemap & ~not_for_search & bool(inventory.read),
        "not_ok": listed & (final_urls.status != 0) & ~ok,
        "noindex": ok & final_urls.noindex,
        "blocked": blocked,
        "unvisited": listed & (final_urls.status == 0),
    }
    counts = {name: int(mask.sum()) for name, mask in buckets.items()}

    limitations = []
    if not inventory.read:
        why = "No sitemap was found" if inventory.is_whole else "No sitemap could be read"
        why = "No sitemap was looked for" if inventory.skipped else why
        limitations.append(f"{why}, so the buckets are empty, not clean.")
    else:
        if not inventory.is_whole:
            limitations.append(
                "The sitemaps were not read in full, so missing_from_sitemap is uncertain, "
                "and unlinked, not_ok, noindex, blocked and unvisited may lack URLs."
            )
        if record.left_pages or record.links_unseen:
            limitations.append(
                "The crawl did not read every page, so unlinked, missing_from_sitemap and noindex are uncertain."
            )
        if record.origins.are_several:
            limitations.append("Only the start host's sitemaps were read, so missing_from_sitemap is uncertain.")
        if counts["unvisited"]:
            limitations.append(
                f"No status was seen for {counted(counts['unvisited'], 'sitemap URL')}, "
                "so not_ok, noindex and unlinked are uncertain."
            )
    return SitemapCoverage(
        buckets={name: first_urls(mask, _MAX_LISTED_URLS, url_of) for name, mask in buckets.items()},
        counts=counts,
        complete=not limitations,
        truncated=any(count > _MAX_LISTED_URLS for count in counts.values()),
        limitations=limitations,
    )
