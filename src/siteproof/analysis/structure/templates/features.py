"""Counts the features of all the site's skeletons, which says how much each one tells pages apart."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from siteproof.model.structure.skeleton import FLAG_BITS, REPEATED, ZONE_MASK, Zone

_BATCH_PAGES = 2000
_MAX_COLUMNS = 4000
_MAX_COUNTED = 300_000

Floats = NDArray[np.float32]


class FeatureTable:
    """The features that several pages have. Each has a column, and the last column stands for all the others."""

    def __init__(self, skeletons: Iterable[tuple[bytes, int, float]]) -> None:
        """Take each distinct skeleton with its number of pages, and its share of the site's kinds of URL."""
        keys, sums = np.zeros(0, np.uint32), np.zeros((5, 0))
        pending = iter(skeletons)
        while batch := list(islice(pending, _BATCH_PAGES)):
            packed, pages, shares = zip(*batch, strict=True)
            rows, values = unpack_features(packed)
            weights = np.array(pages, float)[rows]
            zones = values & ZONE_MASK
            is_text, is_repeated = zones == Zone.TEXT, values & REPEATED > 0
            added = np.stack(
                (weights, weights * is_text, weights * is_repeated, np.array(shares)[rows], weights * zones)
            )
            keys, columns = np.unique(np.concatenate((keys, values >> FLAG_BITS)), return_inverse=True)
            sums = np.stack([np.bincount(columns, one, len(keys)) for one in np.hstack((sums, added))])
            if len(keys) > _MAX_COUNTED:  # Some sites make up classes for each page.
                keys, sums = _commonest(keys, sums, _MAX_COUNTED // 2)
        self._keys, sums = _commonest(keys, sums, _MAX_COLUMNS)
        self.size = len(self._keys) + 1
        self._columns = dict(zip(self._keys.tolist(), range(self.size), strict=False))
        counts, in_text, repeated, spread, zones = np.hstack((sums, [[1], [0], [0], [0], [0]])).astype(np.float32)
        self.pages: Floats = counts
        self.zones = np.rint(zones / counts)  # It is a mean, which is exact for the features that are no elements.
        self.text_share: Floats = in_text / counts  # Of the pages with a feature, those that have it in running text.
        self.repeated_share: Floats = repeated / counts
        self.spread: Floats = spread  # It is 1 for what all parts of the site have, however few pages each part has.

    def column(self, feature: int) -> int:
        return self._columns.get(feature >> FLAG_BITS, self.size - 1)

    def columns(self, features: NDArray[np.uint32]) -> NDArray[np.intp]:
        keys = features >> FLAG_BITS
        found = self._keys.searchsorted(keys)
        return np.where(np.append(self._keys, 0)[found] == keys, found, self.size - 1)


def unpack_features(skeletons: Sequence[bytes]) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """Return the features of all the skeletons, after the index of the skeleton that each belongs to."""
    values = np.frombuffer(b"".join(skeletons), np.uint32)
    return np.repeat(np.arange(len(skeletons)), [len(one) // 4 for one in skeletons]), values


def _commonest(
    keys: NDArray[np.uint32], sums: NDArray[np.float64], limit: int
) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """Keep the features that more than one page has, up to a limit. Those of running text are the first to go."""
    shared = np.flatnonzero(sums[0] > 1)
    kept = np.sort(shared[np.argsort(0.9 * sums[1, shared] - sums[0, shared], kind="stable")[:limit]])
    return keys[kept], sums[:, kept]
