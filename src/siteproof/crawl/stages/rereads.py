"""Reads a few pages a second time, so that no finding is based on a temporary state of the site.

A deploy during the crawl removes files and pages that earlier pages referred to. So for each missing target, the first
and the last page that refer to it are read again. If either no longer does, all the others are read again too. A page
that answered 200 with an error message, or with next to nothing, is also read again. So are the sitemaps, once, if they
list a URL that is missing.

No page is read more than twice, and the requests come out of the request budget.
"""

from collections.abc import Iterator

import numpy as np

from siteproof.crawl.context import Context
from siteproof.crawl.pages.loader import parse_response
from siteproof.crawl.pages.page_writer import PageWriter
from siteproof.crawl.pages.rendering import Renderer
from siteproof.crawl.scheduler.jobs import Job, JobResult
from siteproof.crawl.scheduler.window import Window
from siteproof.crawl.stages.sitemaps import SitemapRereader
from siteproof.crawl.state import RenderPlan
from siteproof.crawl.url_flags import LISTED
from siteproof.fetch.fetcher import Request
from siteproof.model.facts.page import Page
from siteproof.model.facts.response import Html
from siteproof.model.known.error_titles import reports_missing_page
from siteproof.store.audit.packing import Mask, pack_ids, unpack_ids
from siteproof.store.queries.earlier import EarlierAudit
from siteproof.store.queries.facts import StoredFacts, link_rows
from siteproof.store.queries.references import StoredReferences

REREAD_ATTEMPTS = 2

_FEW_WORDS = 30
_MAX_RUNNING = 8
_SITE_CHANGED = "Some pages changed during the audit. Their later answer is the one reported on."

# These name what is kept with the checkpoint.
_DUE = "due rereads"
_MISSING = "missing targets"
_REREAD = "reread"  # For each page, this says whether its second response could be compared with its first.
_STALE = "stale targets"  # These are missing targets that some page has stopped referring to.
_REPLACED = "replaced pages"
_SITEMAPS_REREAD = "sitemaps reread"


class Rereader:
    def __init__(self, context: Context, writer: PageWriter, renderer: Renderer, earlier: EarlierAudit | None) -> None:
        self._earlier = earlier
        self._context = context
        self._checkpoints = context.checkpoints
        self._writer = writer
        self._renderer = renderer
        self._facts = StoredFacts(context.file, context.record)
        self._stored = StoredReferences(context.file)

    async def run(self) -> bool:
        """Read the doubtful pages again. Return whether any was replaced, since it may refer to new URLs."""
        if self._context.record.is_folder:
            return False
        while due := self._checkpoints.read(_DUE) or self._choose():
            await self._read_all(unpack_ids(due).tolist())
            self._checkpoints.remove_all(_DUE)
        await self._reread_sitemaps()
        self._drop_stale_targets()
        was_replaced = self._checkpoints.read(_REPLACED) is not None
        self._checkpoints.remove_all(_REPLACED)
        return was_replaced

    def _choose(self) -> bytes:
        """Choose the pages to read again within the budget, save the choice, and return their packed ids."""
        context = self._context
        missing = self._missing()
        is_due = self._referrers(missing) if missing.any() else np.zeros_like(missing)
        is_due[list(self._doubtful_pages())] = True
        is_due &= ~self._saved_mask(_REREAD)
        room = max(0, context.hosts.budget_after_robots - context.state.pages.spent) // REREAD_ATTEMPTS
        due = pack_ids(np.flatnonzero(is_due)[:room].tolist())
        self._checkpoints.write(_DUE, [(0, due)])
        self._checkpoints.write(_MISSING, [(0, pack_ids(np.flatnonzero(missing).tolist()))])
        return due

    def _missing(self) -> Mask:
        """Return a mask of the URLs that are newly missing, redirect to one, or are stylesheets that load one."""
        urls = self._context.urls
        missing = np.zeros(urls.size, dtype=bool)
        for url_id in self._stored.missing_ids():
            # What the last audit also missed was not removed during this one.
            missing[url_id] = not (self._earlier and self._earlier.was_missing(urls.url_of(url_id)))
        if missing.any():
            leads = list(self._stored.redirects())
            for sheet_id, sheet in self._stored.stylesheets():
                leads += [(sheet_id, urls.find(file.url) or 0) for file in sheet.files]
            sources, targets = np.array(leads, dtype=np.int64).reshape(-1, 2).T
            for _ in range(self._context.settings.max_redirects + 1):
                missing[sources[missing[targets]]] = True
        return missing

    def _referrers(self, missing: Mask) -> Mask:
        """Return a mask of the pages to read again for the missing URLs: the first and the last that refer to each.

        For a URL that a deploy is known to have unlinked, the mask has every page that refers to it.
        """
        context, stale = self._context, self._saved_mask(_STALE)
        own = missing.copy()  # A deploy of this site cannot have removed another site's page.
        for url_id in np.flatnonzero(missing).tolist():
            own[url_id] = context.scope.is_internal(context.urls.url_of(url_id))
        chosen = np.zeros_like(missing)
        first, last = (np.zeros(len(missing), dtype=np.uint32) for _ in range(2))
        for page_id, packed_links, packed_assets in link_rows(context.file):
            links, assets = unpack_ids(packed_links), unpack_ids(packed_assets)
            if len(targets := np.concatenate((links[own[links]], assets[missing[assets]]))):
                first[targets[first[targets] == 0]] = last[targets] = page_id
                chosen[page_id] = stale[targets].any()
        chosen[first[first > 0]] = chosen[last[last > 0]] = True
        return chosen

    def _doubtful_pages(self) -> Iterator[int]:
        """Yield the ids of the pages that answered 200 but look like an outage."""
        for page_id, title, words, attempts in self._stored.html_summaries():
            is_confirmed = attempts > 1 and not words  # An empty body was requested again at once.
            may_be = words < _FEW_WORDS or (title and reports_missing_page(title, is_long=False))
            if may_be and not is_confirmed and self._is_doubtful(self._facts.page(page_id)):
                yield page_id

    def _is_doubtful(self, page: Page) -> bool:
        return _looks_like_an_outage(page.html, has_links=len(self._facts.link_targets(page.id)) > 0)

    async def _read_all(self, page_ids: list[int]) -> None:
        """Request each page that has not been read again yet, and compare its two responses."""
        missing = set(unpack_ids(self._checkpoints.read(_MISSING)).tolist())
        due = (page_id for page_id in page_ids if self._checkpoints.read(_REREAD, page_id) is None)
        window = Window(self._fetch)
        window.max_running = _MAX_RUNNING
        try:
            while True:
                while window.has_room and (page_id := next(due, None)):
                    window.add(Job(page_id, self._context.urls.url_of(page_id)))
                if not window:
                    return
                job, result = await window.next()
                self._context.state.pages.spent += result.response.attempts
                self._checkpoints.write(_REREAD, [(job.url_id, self._compare(job, result, missing))])
        finally:
            window.stop()

    async def _fetch(self, job: Job) -> JobResult:
        context = self._context
        request = Request(job.url, read="html", max_bytes=context.settings.max_body_bytes)
        result = JobResult.of(await context.hosts.fetch(request, "pages", REREAD_ATTEMPTS))
        parse_response(context, job.url, result)
        if result.facts and result.facts.html and self._renderer.wants(result.facts.html):
            before = self._facts.page(job.url_id).facts.rendering
            runs_axe = before is None or before.violations is not None
            return await self._renderer.render(job.url, RenderPlan(runs_axe, 0), result)
        return result

    def _compare(self, job: Job, result: JobResult, missing: set[int]) -> bool:
        """Replace the page if its second response overturns its first. Return whether the two could be compared."""
        if not (result.markup and result.facts and (html := result.facts.html)):
            return False
        old, urls = self._facts.page(job.url_id), self._context.urls
        was_doubtful = self._is_doubtful(old)
        is_doubtful = _looks_like_an_outage(html, has_links=bool(result.markup.links))
        if was_doubtful and not is_doubtful:
            self._replace(job, old, result)
            return True
        before = set(unpack_ids(self._stored.references_of(old.id)).tolist())
        now = {*urls.ids_of(result.markup.links), *(urls.asset_id(asset.url) for asset in html.assets)}
        # The second response may be the temporary one: an outage, a sign-in form, or a page that did not render.
        is_same_page = _title_of(html) == _title_of(old.html) or 2 * len(before & now) >= len(before)
        if not is_same_page or is_doubtful > was_doubtful or result.facts.is_rendered < old.facts.is_rendered:
            return False
        if stale := (before - now) & missing:
            self._checkpoints.write(_STALE, [(url_id, 1) for url_id in sorted(stale)])
            self._replace(job, old, result)
        return True

    def _replace(self, job: Job, old: Page, result: JobResult) -> None:
        """Store a page's second response in place of its first, and correct the counts."""
        context, record = self._context, self._context.record
        assert old.visit is not None
        record.rendered -= old.facts.is_rendered
        record.links_unseen -= old.html.truncated or old.html.is_shell
        context.state.pages.partly_read -= old.html.truncated
        depth = 0 if old.is_start else context.log.queued_depth(old.id)
        job.depth = (context.settings.max_depth or 1) if depth is None else depth
        job.chain = dict.fromkeys(range(-old.visit.hop, 0), "") | job.chain  # The visit keeps its count of redirects.
        result.response.attempts += old.visit.attempts
        context.log.forget_visit(old.id)
        self._writer.write(job, result)
        self._checkpoints.write(_REPLACED, [(0, 1)])
        record.warn("site_changed", _SITE_CHANGED)

    async def _reread_sitemaps(self) -> None:
        """Read the sitemaps again, and unlist each missing URL that a deploy has removed from them meanwhile."""
        context = self._context
        if not context.record.sitemaps.is_whole or self._checkpoints.read(_SITEMAPS_REREAD):
            return
        missing = unpack_ids(self._checkpoints.read(_MISSING)).tolist()
        if not (listed := [url_id for url_id in missing if context.flags.has(url_id, LISTED)]):
            return
        for url_id in await SitemapRereader(context).no_longer_listed(listed):
            context.log.remove_sitemap_url(url_id)
            context.flags.remove(url_id, LISTED)
            context.record.sitemaps.urls -= 1
            self._checkpoints.write(_STALE, [(url_id, 1)])
            context.record.warn("site_changed", _SITE_CHANGED)
        self._checkpoints.write(_SITEMAPS_REREAD, [(0, 1)])

    def _drop_stale_targets(self) -> None:
        """Prevent findings about the missing URLs that a deploy unlinked during the crawl.

        A URL still counts if a page that was read again refers to it.
        """
        context, stale = self._context, self._saved_mask(_STALE)
        if not stale.any():
            return
        is_used, is_confirmed = np.zeros_like(stale), np.zeros_like(stale)
        for page_id, links, assets in link_rows(context.file):
            targets = unpack_ids(links + assets)
            is_used[targets] = True
            is_confirmed[targets] |= bool(self._checkpoints.read(_REREAD, page_id))
        redirects = dict(self._stored.redirects())
        for url_id in np.flatnonzero(stale & ~is_confirmed).tolist():
            # A sitemap, or a page that could not be read again, may be as stale. For them it is now not checked.
            if is_used[url_id] or context.flags.has(url_id, LISTED):
                context.log.forget_visit(url_id)
            for _ in range(context.settings.max_redirects):
                url_id = redirects.get(url_id, url_id)
            if not is_used[url_id]:
                context.log.add_recheck(url_id)

    def _saved_mask(self, name: str) -> Mask:
        """Return, for each URL id, whether the checkpoint has an entry for it under this name."""
        mask = np.zeros(self._context.urls.size, dtype=bool)
        mask[np.fromiter((url_id for url_id, _ in self._checkpoints.items(name)), dtype=np.uint32)] = True
        return mask


def _looks_like_an_outage(html: Html, *, has_links: bool) -> bool:
    if html.refresh or html.is_shell:
        return False
    title = _title_of(html)
    if title and reports_missing_page(title, is_long=False):
        return True
    return html.word_count < _FEW_WORDS and not html.main_has_media and not (title and has_links)


def _title_of(html: Html) -> str:
    return html.titles[0].value if html.titles else ""
