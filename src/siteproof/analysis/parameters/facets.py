"""Groups the site's filters into sets, counts the URLs that each can make, and tests advice on robots.txt."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from posixpath import commonpath

import numpy as np

from siteproof.analysis.graph.final_urls import FinalUrls
from siteproof.analysis.parameters.site_parameters import SiteParameters
from siteproof.fetch.politeness.robots import RobotsTxt
from siteproof.model.facts.page import Page
from siteproof.model.markup.anchors import Link
from siteproof.model.markup.signs import url_key
from siteproof.model.parameters.facets import UNNAMED, FacetSet
from siteproof.model.parameters.judging import base_of, variant_of
from siteproof.model.parameters.kinds import Part, pieces_of, spelling_of, values_of
from siteproof.model.parameters.variants import Behaviour, Variant
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.url.parsing import origin_of, path_of
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Mask, unpack_ids
from siteproof.store.queries.facts import StoredFacts
from siteproof.store.queries.samples import internal_urls, linked_from

_MAX_LISTINGS = 5000
_MAX_VALUES = 500
_MAX_REACH = 10**9
_MAX_PREFIXES = 4
_MAX_ORDERS = 20_000

Choices = dict[tuple[str, str], set[str]]
"""The values that one listing offers, by their parameter's spelling and the field that a value may name."""


@dataclass
class _Name:
    """What was seen of one filter's URLs."""

    filters: bool = False
    read: int = 0
    indexable: int = 0
    url_ids: list[int] = field(default_factory=list)  # Those in which it comes first.


class SiteFacets:
    """Implements `Facets`, which documents its methods. `wanted` has the URLs that are meant for search."""

    def __init__(
        self, file: AuditFile, record: CrawlRecord, parameters: SiteParameters, final_urls: FinalUrls, wanted: Mask
    ) -> None:
        self._file = file
        self._record = record
        self._parameters = parameters
        self._final_urls = final_urls
        self._is_facet: Mask = parameters.variant == Variant.FACET
        self._wanted = wanted
        self._robots = {origin: RobotsTxt(text) for origin, text in record.robots_txt.items() if self._is_facet.any()}
        self._names: dict[str, _Name] = defaultdict(_Name)
        self._listings: dict[str, Choices] = defaultdict(lambda: defaultdict(set))
        self._most_at_once: dict[tuple[str, str], int] = defaultdict(int)
        self._is_combination = np.zeros_like(wanted)
        self._is_repeat = np.zeros_like(wanted)
        self.set_index = np.full(len(wanted), -1, dtype=np.int16)
        """The position in `sets` for each filter URL that crawlers may request and that is not wanted, or else -1."""
        self._read_urls()
        self.sets = [self._set_of(index, names) for index, names in enumerate(self._joined_names())]

    @cached_property
    def hide_pages(self) -> bool:
        """Whether some page is linked only from filter URLs, and is in no sitemap."""
        if not self._is_facet.any():
            return False
        variant, urls = self._parameters.variant, self._final_urls
        alone = linked_from(self._file, self._is_facet) & ~linked_from(self._file, ~self._is_facet)
        alone[self._record.start_id] = False
        return bool((alone & (variant == Variant.NONE) & urls.indexable & ~urls.in_sitemap).any())

    def is_filter_url(self, url: str) -> bool:
        return variant_of(self._parameters.acting_in(url)) is Variant.FACET

    def links(self, page: Page) -> Iterator[tuple[int, Link, str]]:
        if page.url not in self._listings:
            return
        facts, seen = StoredFacts(self._file, self._record), {-1}
        targets = facts.link_targets(page.id).tolist()
        nofollow = set(unpack_ids(page.html.signs.nofollow_keys).tolist())
        follows_none = any({"nofollow", "none"} & set(tag.directives) for tag in page.facts.robots)
        for target, link in () if follows_none else zip(targets, facts.link_details(page.id), strict=True):
            if (index := self.set_index.item(target)) not in seen and url_key(
                url := facts.step(target).url
            ) not in nofollow:
                seen.add(index)
                yield index, link, url

    def robots_lines(self, facets: FacetSet) -> list[str]:
        if facets.noindex or facets.canonical or facets.wanted or UNNAMED in facets.names or self.hide_pages:
            return []
        own = self.set_index == self.sets.index(facets)
        paths = [path_of(base) for base, choices in self._listings.items() if next(iter(choices))[0] in facets.names]
        for prefixes in (["/"], [commonpath(paths or ["/"])], sorted(set(paths))[:_MAX_PREFIXES]):
            lines = [f"Disallow: {one}" for path in prefixes for name in facets.names for one in _patterns(path, name)]
            lines.insert(0, f"User-agent: {'Googlebot' if self._names_googlebot() else '*'}")
            if prefixes and self._blocks_exactly(lines, own):
                return lines
        return []

    def _names_googlebot(self) -> bool:
        robots = self._robots.get(origin_of(self._record.start_url))
        return robots is not None and robots.rules_for("Googlebot").is_named

    def _blocks_exactly(self, lines: list[str], own: Mask) -> bool:
        """Whether the lines, added to robots.txt, disallow all these URLs and no page or file that is needed."""
        origin, urls = origin_of(self._record.start_url), self._final_urls
        text = "\n".join([self._record.robots_txt.get(origin, ""), "Disallow:", *lines])
        rules = RobotsTxt(text).rules_for("Googlebot")
        is_read_for_directive = urls.noindex | (urls.is_node & ~urls.indexable)
        is_spare = (self._parameters.variant > Variant.PAGINATED) & ~self._wanted & ~is_read_for_directive
        for url_id, url in internal_urls(self._file):
            is_blocked = url.startswith(f"{origin}/") and not rules.allows(url)
            if (own[url_id] and not is_blocked) or (is_blocked and not is_spare[url_id] and self._is_allowed(url)):
                return False
        return True

    def _is_allowed(self, url: str) -> bool:
        robots = self._robots.get(origin_of(url))
        return robots is None or self._record.is_preview or robots.rules_for("Googlebot").allows(url)

    def _read_urls(self) -> None:
        orders: set[int] = set()
        for url_id, url, acting in self._parameters.urls(self._is_facet):
            facets = [(part, one) for part, one in acting if one.variant is Variant.FACET]
            if facets and self._is_allowed(url):
                self._add(url_id, url, facets, base_of(url, acting, keeps_page=False))
                if len(orders) < _MAX_ORDERS and self._is_combination[url_id]:
                    self._is_repeat[url_id] = (key := hash(pieces_of(url))) in orders
                    orders.add(key)

    def _add(self, url_id: int, url: str, facets: list[tuple[Part, Behaviour]], base: str) -> None:
        is_read = self._final_urls.is_node[url_id] and not self._wanted[url_id]
        chosen: Choices = defaultdict(set)
        for part, behaviour in facets:
            name = self._names[spelling := spelling_of(part, url)]
            name.filters |= behaviour.role == "filters"
            name.read += bool(is_read)
            name.indexable += bool(is_read and self._final_urls.indexable[url_id])
            for value in values_of(part):  # One parameter may serve many fields, as in ?f=color:red&f=size:9.
                chosen[spelling, value.partition(":")[0] if ":" in value else ""].add(value)
        if chosen:
            self._names[next(iter(chosen))[0]].url_ids.append(url_id)
        self._is_combination[url_id] = sum(map(len, chosen.values())) > 1
        for key, values in chosen.items():
            self._most_at_once[key] = max(self._most_at_once[key], len(values))
            if (base in self._listings or len(self._listings) < _MAX_LISTINGS) and len(
                known := self._listings[base][key]
            ) < _MAX_VALUES:
                known |= values

    def _joined_names(self) -> list[list[str]]:
        """Return the names in groups, where any two that one listing offers are in one group."""
        groups = {name: frozenset([name]) for name in self._names}
        for offered in {frozenset(name for name, _ in choices) for choices in self._listings.values()}:
            joined = frozenset().union(*(groups[name] for name in offered))
            groups.update(dict.fromkeys(joined, joined))
        return sorted(map(sorted, set(groups.values())))

    def _set_of(self, index: int, names: list[str]) -> FacetSet:
        urls, own = self._final_urls, np.zeros_like(self._wanted)
        for name in names:
            own[self._names[name].url_ids] = True
        wanted, own = own & self._wanted, own & ~self._wanted
        self.set_index[own] = index
        combinations = own & self._is_combination
        open_names = [name for name in names if self._names[name].indexable or not self._names[name].read]
        examples = self._parameters.urls(combinations & urls.indexable)
        return FacetSet(
            names=names,
            open_names=open_names,
            only_reorders=not any(self._names[name].filters for name in open_names),
            listings=sum(next(iter(choices))[0] in names for choices in self._listings.values()),
            reach=max(int(own.sum()), min(_MAX_REACH, sum(self._reaches(names)))),
            open_reach=min(_MAX_REACH, sum(self._reaches(open_names))),
            wanted=int(wanted.sum()),
            combinations=int(combinations.sum()),
            combinations_read=int((combinations & urls.is_node).sum()),
            open_combination=min((url for _, url, _ in examples), key=lambda url: (len(url), url), default=None),
            noindex=int((own & urls.noindex).sum()),
            canonical=int((own & urls.is_node & ~urls.indexable & ~urls.noindex).sum()),
            is_unordered=bool((own & self._is_repeat).any()),
        )

    def _reaches(self, names: list[str]) -> Iterator[int]:
        """Yield for each listing how many URLs the names can make of it."""
        combine = any(self._is_combination[self._names[name].url_ids].any() for name in names)
        for choices in self._listings.values():
            ways = [self._ways(key, len(values)) for key, values in choices.items() if key[0] in names]
            yield math.prod(ways) - 1 if combine else sum(ways) - len(ways)

    def _ways(self, key: tuple[str, str], values: int) -> int:
        """Return in how many ways one can choose among the values, or choose none."""
        most = self._most_at_once[key]
        if most > 1 and key[0] != UNNAMED:
            return int(2 ** min(values, 30))
        return sum(math.comb(values, count) for count in range(most + 1))


def _patterns(path: str, name: str) -> list[str]:
    """Return the patterns for a parameter under a path. One for `?size=` must not match `?fontsize=`."""
    if name.startswith("?"):
        return [f"{path}*{name}", f"{path}*&{name[1:]}"]
    return [f"{path.rstrip('/')}*{name}"] if path != "/" else [f"/*{name}"]
