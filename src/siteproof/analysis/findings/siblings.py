"""Sums up the pages of each template, for the rules that compare a page with its siblings."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from siteproof.analysis.structure.model import NO_TEMPLATE, PAGE_TYPES, SiteModel
from siteproof.model.facts.parts import Part
from siteproof.model.facts.siblings import Siblings, Spread
from siteproof.model.results.structure import PageType
from siteproof.model.url.shapes import folder_of
from siteproof.store.audit.file import AuditFile
from siteproof.store.queries.parts import page_figures, page_languages

_MIN_HAVING = 5
_MAX_SHARE_LACKING = 0.1
_MAX_EXAMPLES = 5
_NEIGHBOURS = 8  # On each side. About this many requests are under way at once.


class SiblingIndex:
    """The indexable pages, grouped by template and page type. A group is summed up when it is first asked for."""

    def __init__(self, file: AuditFile, model: SiteModel, url_of: Callable[[int], str]) -> None:
        self._file = file
        self._model = model
        self._url_of = url_of
        self._summaries: dict[int, Siblings | None] = {}
        self._folder_summary = lru_cache(maxsize=256)(self._read_folder)

    def of(self, url_id: int) -> Siblings | None:
        """Return the page's group, or None if it has no indexable page."""
        template = self._model.template.item(url_id)
        key = template * len(PAGE_TYPES) + self._model.page_type.item(url_id)
        if key not in self._summaries:
            keys, rows = self._grouped
            start, end = np.searchsorted(keys, (key, key + 1))
            self._summaries[key] = self._summary(rows[start:end]) if template != NO_TEMPLATE and end > start else None
        return self._summaries[key]

    def in_folder_of(self, url: str) -> Siblings | None:
        """Return the pages whose URLs differ from this one only in their last part, unless that is all of the path."""
        key = _folder_key(url)
        return self._folder_summary(key) if key else None

    def slowest_neighbour(self, url_id: int) -> int:
        """Return the longest response time, in ms, of the other pages that were requested at about the same time."""
        at = int(np.searchsorted(self._rows["id"], url_id))
        near = self._rows[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
        return int(near["response_ms"][near["id"] != url_id].max(initial=0))

    @cached_property
    def _rows(self) -> NDArray[np.void]:
        return page_figures(self._file)

    @cached_property
    def _grouped(self) -> tuple[NDArray[np.int64], NDArray[np.void]]:
        rows = self._rows[(self._rows["parts"] & Part.INDEXABILITY.value) != 0]
        keys = self._model.template[rows["id"]].astype(np.int64) * len(PAGE_TYPES) + self._model.page_type[rows["id"]]
        order = np.argsort(keys, kind="stable")
        return keys[order], rows[order]

    @cached_property
    def _by_folder(self) -> tuple[NDArray[np.uint64], NDArray[np.void]]:
        rows = self._rows[(self._rows["parts"] & Part.INDEXABILITY.value) != 0]
        keys = np.fromiter((_folder_key(page.url) for page in page_languages(self._file)), np.uint64)
        order = np.argsort(keys, kind="stable")
        return keys[order], rows[order]

    def _read_folder(self, key: int) -> Siblings | None:
        keys, rows = self._by_folder
        start, end = keys.searchsorted(np.uint64(key)), keys.searchsorted(np.uint64(key), "right")
        return self._summary(rows[start:end]) if end > start + 1 else None

    def _summary(self, rows: NDArray[np.void]) -> Siblings:
        ids = {part: rows["id"][(rows["parts"] & part.value) != 0] for part in Part}
        having = {part: len(ids[part]) for part in Part}
        enough = max(_MIN_HAVING, len(rows) - max(1, int(len(rows) * _MAX_SHARE_LACKING)))
        url_of = cache(self._url_of)
        return Siblings(
            pages=len(rows),
            listings=int(np.count_nonzero(self._model.page_type[rows["id"]] == PAGE_TYPES.index(PageType.LISTING))),
            having=having,
            nearly_all_have=sum(part.value for part, count in having.items() if count >= enough),
            words=_spread(rows["words"]),
            size=_spread(rows["size"]),
            response_ms=_spread(rows["response_ms"]),
            examples={part: [*map(url_of, ids[part][:_MAX_EXAMPLES].tolist())] for part in Part},
        )


def _folder_key(url: str) -> int:
    folder = folder_of(url)
    return xxh3_64_intdigest(folder.encode(errors="replace")) if folder else 0


def _spread(values: NDArray[np.int32]) -> Spread:
    """Return the quantiles. The outer ones leave out at least one page, which may be the one that is judged."""
    ordered = np.sort(values)
    margin = min(max(1, len(ordered) // 10), (len(ordered) - 1) // 2)
    return Spread(ordered.item(margin), ordered.item(len(ordered) // 2), ordered.item(-1 - margin))
