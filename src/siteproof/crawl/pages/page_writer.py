"""Stores an HTML page, and admits what it refers to."""

from siteproof.crawl.context import Context
from siteproof.crawl.frontier.frontier import Frontier
from siteproof.crawl.frontier.traps import LinkingPage
from siteproof.crawl.pages.reuse import Reuse
from siteproof.crawl.pages.sign_in import SignInDetector
from siteproof.crawl.scheduler.jobs import Job, JobResult
from siteproof.crawl.scheduler.visits import page_of
from siteproof.crawl.url_flags import FOUND, LISTED, READ, WANTED
from siteproof.model.facts.page import Page
from siteproof.model.markup.anchors import Link
from siteproof.model.url.parsing import is_web
from siteproof.store.audit.packing import PackedPage


class PageWriter:
    def __init__(self, context: Context, frontier: Frontier, sign_in: SignInDetector, reuse: Reuse | None) -> None:
        self._context = context
        self._frontier = frontier
        self._sign_in = sign_in
        self._reuse = reuse

    def write(self, job: Job, result: JobResult) -> Page:
        """Store a parsed or reused page with its links, and admit the URLs that it refers to."""
        context, urls = self._context, self._context.urls
        page = page_of(context, job, result, is_page=True)
        if markup := result.markup:
            link_ids, packed = self._deduplicate_links(urls.ids_of(markup.links), markup.packed)
            assets = list(dict.fromkeys(urls.asset_id(asset.url) for asset in page.html.assets))
            text = markup.short_text
        else:
            assert self._reuse is not None
            link_ids, assets, packed, text = self._reuse.parts_of(result)
        self._count(page, result)
        self._sign_in.note_page(job.url, page.facts)
        context.log.add_visit(page, None, packed)
        context.log.add_links(page.id, link_ids, assets)
        if self._may_be_reused(page):
            context.log.add_validators(page)
        if markup and markup.cues:
            self._frontier.learn(page.url, markup.cues)
        source = self._frontier.note_page(page, text, lambda: self._new_internal_urls(link_ids))
        url_ids = link_ids + self._referenced_ids(page)
        if target := self._follow_refresh(job, page, source):
            url_ids = [url_id for url_id in url_ids if url_id != target]
        self._frontier.admit_links(job.first_id, job.depth, url_ids, source)
        return page

    def _follow_refresh(self, job: Job, page: Page, source: LinkingPage) -> int | None:
        """Admit a refresh's target at the page's own depth, as a redirect's is, and return its id."""
        context, refresh = self._context, page.html.refresh
        is_the_single_page = context.settings.single and job.first_id == context.record.start_id
        if not (refresh and context.scope.is_internal(refresh.value)):
            return None
        if not (self._frontier.follows_links or is_the_single_page):
            return None
        target = context.urls.id_of(refresh.value)
        self._frontier.admit([target], job.depth, source)
        if is_the_single_page and context.flags.has(target, WANTED) and not context.flags.has(target, READ):
            context.record.pages -= 1  # The target is the one page that the user wanted.
        return target

    def _new_internal_urls(self, url_ids: list[int]) -> list[str]:
        """Return the site's URLs among these that no earlier page linked to."""
        urls = map(self._context.urls.url_of, self._context.flags.without(FOUND, url_ids))
        return [url for url in urls if self._context.scope.is_internal(url)]

    def _deduplicate_links(self, url_ids: list[int], packed: PackedPage) -> tuple[list[int], PackedPage]:
        """Keep the first link to each URL. Two spellings, as with and without a tracking parameter, may be one URL."""
        if packed.link_details is None or len(set(url_ids)) == len(url_ids):
            return url_ids, packed
        packer = self._context.file.packer
        links: dict[int, Link] = {}
        for url_id, link in zip(url_ids, packer.unpack(packed.link_details, list[Link]), strict=True):
            links.setdefault(url_id, link)
        return list(links), packed._replace(link_details=packer.pack(list(links.values())))

    def _count(self, page: Page, result: JobResult) -> None:
        """Add the page to the crawl's totals of reused, rendered and partly read pages, and note a missing icon."""
        record, state, html = self._context.record, self._context.state.pages, page.html
        record.reused += result.earlier_id is not None
        record.rendered += page.facts.is_rendered
        record.links_unseen += html.truncated or html.is_shell
        state.partly_read += html.truncated
        state.lacks_icon = state.lacks_icon or not (html.loading.declares_icon or html.refresh)

    def _may_be_reused(self, page: Page) -> bool:
        # What a page's scripts make of it can change while its HTML does not.
        may_be_shell = page.html.is_shell or page.html.loading.is_shell_unconfirmed
        is_scripted = may_be_shell or page.facts.rendering or self._context.settings.render == "all"
        return bool(self._context.record.reuse_key) and not (page.html.truncated or is_scripted)

    def _referenced_ids(self, page: Page) -> list[int]:
        """Return the site's URLs that the page names without a link: its alternates, canonical and refresh target."""
        context = self._context
        if context.flags.has(page.id, LISTED):
            page.sitemap_alternates = context.log.sitemap_alternates(page.id)
        urls = [alternate.url for alternate in page.alternates]
        urls += [located.value for located in (page.canonical, page.html.refresh) if located]
        url_ids = context.urls.ids_of(url for url in urls if is_web(url) and context.scope.is_internal(url))
        if self._reuse:
            context.log.remove_rechecks([url_id for url_id in url_ids if url_id != page.id])
        return url_ids
