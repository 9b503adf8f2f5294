"""A set of filters that work together on the site's listings, and what the site does about their URLs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from siteproof.model.facts.page import Page
from siteproof.model.markup.anchors import Link

UNNAMED = "/"  # The spelling of the path segments that are a value alone, as in /shoes/red/9.


@dataclass
class FacetSet:
    """Filters, sort orders and views that share listings. The counts leave out URLs that robots.txt disallows.

    They also leave out the `wanted` URLs, which the site means for search, such as those that a sitemap lists.
    """

    names: list[str] = field(default_factory=list)  # As URLs spell them, such as "?color=" and "/size/".
    open_names: list[str] = field(default_factory=list)  # Those that make pages which can be indexed.
    only_reorders: bool = True  # None of the open ones filters, so their pages are copies of the listing.
    listings: int = 0
    reach: int = 0  # The URLs that all combinations of the values that were seen would make.
    open_reach: int = 0  # The same, for the open names alone.
    wanted: int = 0
    combinations: int = 0  # URLs with two or more choices.
    combinations_read: int = 0
    open_combination: str | None = None  # One that can be indexed.
    noindex: int = 0
    canonical: int = 0  # URLs that name another as their canonical.
    is_unordered: bool = False  # The same choices are linked in more than one order.


class Facets(Protocol):
    """The site's filters, as rules may query them."""

    @property
    def sets(self) -> Sequence[FacetSet]: ...

    def is_filter_url(self, url: str) -> bool: ...

    def links(self, page: Page) -> Iterator[tuple[int, Link, str]]:
        """Yield a listing's first link that crawlers follow to each set: its index in `sets`, the link and its URL."""

    def robots_lines(self, facets: FacetSet) -> list[str]:
        """Return the lines of robots.txt that would keep crawlers from the set's URLs, and from no other known URL.

        Return none if no such lines were found, or if crawlers must still read these URLs.
        """
