"""The finished audit, as rules may query it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from siteproof.model.facts import Link
from siteproof.model.findings import Seen
from siteproof.model.outcomes import Route, Verdict
from siteproof.model.page import Page
from siteproof.model.record import CrawlRecord

_MAX_TYPES = 100_000


@dataclass(frozen=True)
class Sharers:
    """The indexable pages that have one title or description."""

    count: int
    urls: Sequence[str]  # The first 300, in the order that they were found.


@dataclass
class DeclaredTypes:
    """The JSON-LD types of all the HTML pages together. It is whole only by the time that site rules run."""

    pages: int = 0
    types: set[str] = field(default_factory=set)
    partly_seen: Page | None = None  # The first page that may declare more than could be read.

    def add(self, page: Page) -> None:
        self.pages += 1
        for item in page.json_ld.items:
            if len(self.types) < _MAX_TYPES:
                self.types.update(item.types)
        html = page.html
        if html.truncated or html.json_ld_incomplete or html.is_shell or page.json_ld.unreadable:
            self.partly_seen = self.partly_seen or page


class Site(Protocol):
    """A URL may be given as a page wrote it: the audit's query mode is applied to it."""

    @property
    def record(self) -> CrawlRecord: ...

    @property
    def declared_types(self) -> DeclaredTypes: ...

    def is_internal(self, url: str) -> bool: ...

    def short(self, url: str) -> str:
        """The URL without the site's origin, for use in a sentence."""

    def page(self, url: str) -> Page | None:
        """None if the crawl never met the URL."""

    def route(self, url: str) -> Route:
        """The URL followed through its redirects, whether it was read as a page or only had a status check."""

    def links(self, page: Page, *, internal: bool, verdict: Verdict) -> Iterator[tuple[Link, Route]]:
        """The page's links, to the site or off it, whose targets have this verdict."""

    def has_unknown_links(self, page: Page, *, internal: bool) -> bool:
        """Whether any such link's target is neither OK nor BROKEN."""

    def is_linked(self, page: Page) -> bool:
        """Whether another page links to this very URL."""

    def is_reached_by_link(self, page: Page) -> bool:
        """Whether another page links to it, or to a redirect that ends at it."""

    def is_reached_from_sitemap(self, page: Page) -> bool:
        """Whether a sitemap lists it, or a redirect that ends at it."""

    def sharing(self, field: Literal["title", "description"], page: Page) -> Sharers:
        """The indexable pages with the same title or description, the page itself among them."""

    def robots_line(self, url: str, agent: str) -> Seen | None:
        """The line of robots.txt that keeps the crawler from the URL, or None if it may fetch it."""

    def preview_disallow(self) -> Seen | None:
        """The line with which a preview's robots.txt shuts out all crawlers. `robots_line` never returns it."""
