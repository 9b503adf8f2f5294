"""Groups a site's pages into the few rows of the folder tree, and the few nodes of the link map."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from siteproof.model.lists.columns import ListColumn
from siteproof.model.lists.query import Query
from siteproof.server.dashboard.explorer.bands import Band, bands_of
from siteproof.server.dashboard.explorer.filters import Filter, condition_of
from siteproof.service.stored.browse import BrowsedAudit
from siteproof.store.lists.folders import Node

TREE_ROWS = 50
_ROWS_IN_SUBFOLDER = 12
_MAX_NODES = 22
_MIN_SPLIT = 4  # A folder is split on the map only if so many nodes are left for it.


@dataclass
class Group:
    """Some pages. "more" is what did not fit of the folder `url`, from `offset`, and "outside" the rest of the site."""

    kind: Literal["page", "folder", "more", "band", "outside"]
    url: str
    places: slice | NDArray[np.bool_]  # In the order of the URLs.
    shares: list[int]  # Its pages in each band of the colouring.
    filters: tuple[Filter, ...] = ()  # They list its pages.
    label: str = ""
    offset: int = 0
    level: int = 0
    parent: str = ""
    is_open: bool = False

    @property
    def pages(self) -> int:
        return sum(self.shares)


class Grouping:
    """The pages of a site or a segment, in one of its folders, coloured by a column."""

    def __init__(self, audit: BrowsedAudit, segment: str | None, folder: str | None, colour: ListColumn) -> None:
        self._audit, self._segment = audit, segment
        self._folders = audit.folders(segment)
        self._node = self._folders.find(folder) if folder else self._folders.root
        self.bands, self._colours = self._banded(colour)
        self.top = self._group(self._node)

    def tree(self, opened: Collection[str], offset: int) -> tuple[list[Group], int]:
        """Return the tree's rows, and how many entries the top folder has."""
        children, total = self._folders.children(self._node, offset, TREE_ROWS)
        return list(self._rows(children, self.top.url, 0, opened)), total

    def by_folder(self, offset: int) -> list[Group]:
        """Return the top folder's largest entries. While there is room, the largest of those is split in turn."""
        nodes, groups = self._split(self._node, offset, _MAX_NODES - 1)
        least = self._node.pages / 50
        while nodes and (room := _MAX_NODES - len(nodes) - len(groups)) >= _MIN_SPLIT:
            largest = max(nodes, key=lambda node: node.pages)
            if largest.pages < 2 or (largest.pages > room and largest.pages * 5 < self._node.pages):
                break
            # Half the room is kept for a folder that is as large, such as another language's.
            has_peer = sum(node.pages * 5 >= self._node.pages for node in nodes) > 1
            parts, more = self._split(largest, 0, max(room // 2, _MIN_SPLIT) if has_peer else room, least)
            nodes, groups = [*(node for node in nodes if node != largest), *parts], groups + more
        groups = sorted([*map(self._group, nodes), *groups], key=lambda one: one.url + "\x7f" * (one.kind == "more"))
        outside = np.ones(len(self._colours), dtype=bool)
        for group in groups:
            outside[group.places] = False
        return [*groups, Group("outside", "", outside, self._shares(outside))] if outside.any() else groups

    def by_column(self, column: ListColumn) -> list[Group]:
        bands, numbers = self._banded(column, _MAX_NODES - 2 if column.type == "text" else 12)
        return [
            Group("band", "", places, self._shares(places), band.filters, band.label)
            for number, band in enumerate(bands)
            if (places := numbers == number).any()
        ]

    def links_between(self, groups: list[Group]) -> NDArray[np.int64]:
        numbers = np.full(len(self._colours), len(groups))
        for number, group in enumerate(groups):
            numbers[group.places] = number
        return self._folders.links_between(numbers, len(groups))

    def _rows(self, nodes: list[Node], parent: str, level: int, opened: Collection[str]) -> Iterator[Group]:
        for node in nodes:
            row = self._group(node)
            row.level, row.parent, row.is_open = level, parent, row.kind == "folder" and row.url in opened
            yield row
            if row.is_open:
                children, more = self._split(node, 0, _ROWS_IN_SUBFOLDER)
                yield from self._rows(children, row.url, level + 1, opened)
                for rest in more:
                    rest.level = level + 1
                    yield rest

    def _split(self, node: Node, offset: int, room: int, least: float = 0) -> tuple[list[Node], list[Group]]:
        """Return the entries of a folder that fit, and one group for those after them, if there are any.

        If not all fit, those with fewer than `least` pages join that group, since a few of many alike say nothing.
        """
        children, total = self._folders.children(node, 0, offset + room)
        if total <= len(children):
            return children[offset:], []
        children = [child for child in children[:-1] if child.pages >= least]
        rest = np.zeros(len(self._colours), dtype=bool)
        rest[node.start : node.end] = True
        for child in children:
            rest[child.start : child.end] = False
        if not children:
            return [], [self._group(node)]
        label = f"{total - len(children):,} more"
        more = Group("more", self._folders.url(node), rest, self._shares(rest), label=label, offset=len(children))
        return children[offset:], [more]

    def _group(self, node: Node) -> Group:
        url, places = self._folders.url(node), slice(*node)
        is_page = node.pages == 1
        filters = (Filter("url", "is" if is_page else "starts", url),) if url else ()
        return Group("page" if is_page else "folder", url, places, self._shares(places), filters)

    def _shares(self, places: slice | NDArray[np.bool_]) -> list[int]:
        return list(np.bincount(self._colours[places], minlength=len(self.bands)).tolist())

    def _banded(self, column: ListColumn, most: int = 6) -> tuple[list[Band], NDArray[np.uint8]]:
        """Return a column's bands, and the number of each page's. The lists' own filters decide, so they agree."""
        audit = self._audit
        bands = bands_of(column, partial(audit.page_counts, segment=self._segment), most)
        numbers = np.zeros(len(self._folders.ids), dtype=np.uint8)
        largest = max(bands, key=lambda band: band.pages, default=None)
        for number, band in sorted(enumerate(bands), key=lambda pair: pair[1] is not largest):
            if band is largest:  # It has whatever the others leave, which saves the slowest query.
                numbers[:] = number
                continue
            conditions = (condition_of(one, audit.list_columns("pages"), "pages", audit.origin) for one in band.filters)
            numbers[self._folders.places_of(audit.page_ids(Query(where=" and ".join(conditions))))] = number
        return bands, numbers
