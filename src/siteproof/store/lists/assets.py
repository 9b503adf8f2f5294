"""The list of assets: what pages and their stylesheets load. A row's number is its URL's id."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from siteproof.model.facts.response import Facts
from siteproof.model.markup.loading import AssetKind
from siteproof.model.results.records import AssetInfo
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Ids, unpack_ids
from siteproof.store.audit.urls import UrlTable
from siteproof.store.cache import cached
from siteproof.store.lists.base import Scope, StoredList
from siteproof.store.queries.references import StoredReferences
from siteproof.store.queries.structure import url_count
from siteproof.store.queries.targets import Targets, with_aliases

_KINDS = (AssetKind.OTHER, *(kind for kind in AssetKind if kind is not AssetKind.OTHER))
_SELECT_USES = "SELECT url_id, assets FROM links WHERE length(assets)"


@dataclass(frozen=True)
class _Assets:
    ids: Ids
    pages: Ids  # By URL id, as `kinds` is.
    kinds: NDArray[np.uint8]  # Places in _KINDS.
    files: dict[int, list[int]]  # What each stylesheet names, by the id of each URL that leads to it.


class AssetList(StoredList[AssetInfo]):
    name = "assets"
    searched = ("url",)

    def everything(self) -> Ids:
        return cached(self._file, _assets).ids

    def within(self, scope: Scope) -> Ids:
        assets = cached(self._file, _assets)
        if scope.pages is None:
            return assets.ids
        query = f"{_SELECT_USES} AND url_id IN (SELECT value FROM json_each(?))"
        used: set[int] = set()
        for _, packed in self._file.rows(query, str(np.flatnonzero(scope.pages).tolist())):
            used.update(unpack_ids(packed).tolist())
        return np.array(sorted(_with_their_files(used, assets.files)), dtype=np.uint32)

    def read(self, rows: list[int]) -> Iterator[AssetInfo]:
        assets = cached(self._file, _assets)
        for url_id, target in zip(rows, Targets(self._file).of(rows), strict=True):
            yield AssetInfo(
                url=target.target,
                kind=_KINDS[assets.kinds[url_id]],
                status=target.status,
                size=target.size,
                pages=int(assets.pages[url_id]),
                content_type=target.content_type,
                internal=target.internal,
                final_url=target.final_url,
                final_status=target.final_status,
                broken=target.broken,
            )


def _assets(file: AuditFile) -> _Assets:
    urls = UrlTable(file, file.settings(), file.finished()[0].origins.contains)
    pages, kinds = np.zeros(url_count(file), dtype=np.uint32), np.zeros(url_count(file), dtype=np.uint8)
    files: dict[int, list[int]] = {}

    def note(url: str, kind: AssetKind) -> int | None:
        if (url_id := urls.find_asset(url)) and not kinds[url_id]:
            kinds[url_id] = _KINDS.index(kind)
        return url_id

    with file.errors():
        for url_id, stylesheet in StoredReferences(file).stylesheets():
            named = list(filter(None, (note(one.url, one.kind) for one in stylesheet.files)))
            files.update((alias, named) for alias in with_aliases(file, [url_id]))
        for page_id, packed in file.rows(_SELECT_USES):
            own = unpack_ids(packed)
            if not pages[own].all():  # Only a page with a new asset has its facts decoded, for that asset's kind.
                for (facts,) in file.rows("SELECT facts FROM facts WHERE url_id = ?", page_id):
                    html = file.packer.unpack(facts, Facts).html
                    for asset in html.assets if html else ():
                        note(asset.url, asset.kind)
            pages[list(_with_their_files(set(own.tolist()), files)) if files else own] += 1
    return _Assets(np.flatnonzero(pages).astype(np.uint32), pages, kinds, files)


def _with_their_files(url_ids: set[int], files: dict[int, list[int]]) -> set[int]:
    """Add what the stylesheets among these URLs name, through any imports, and return the set."""
    waiting = list(files.keys() & url_ids)
    while waiting:
        new = set(files[waiting.pop()]) - url_ids
        url_ids |= new
        waiting += files.keys() & new
    return url_ids
