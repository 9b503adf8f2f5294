"""Counts within groups of URLs, such as templates, without a loop over the groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from siteproof.store.audit.packing import Mask


class Groups:
    """URLs that are grouped by a key. Each method returns, for each URL, a figure of its group."""

    def __init__(self, keys: NDArray[Any], members: Mask) -> None:
        self._members = members
        self._index = np.unique(keys[members], return_inverse=True)[1]

    def count(self, mask: Mask) -> NDArray[np.int32]:
        """Return how many of the group are in the mask. A URL in no group gets 0."""
        counts = np.zeros(len(mask), np.int32)
        counts[self._members] = np.bincount(self._index, weights=mask[self._members])[self._index]
        return counts

    def mostly(self, mask: Mask, among: Mask, share: float = 0.6, least: int = 1) -> Mask:
        """Return whether this share of the group's URLs `among` these, and `least` of them, are in the mask."""
        count = self.count(mask & among)
        result: Mask = (count >= least) & (count >= share * self.count(among))
        return result

    def greatest(self, values: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Return the greatest of the group's values. A URL in no group gets 0."""
        greatest, result = np.zeros(len(self._index), np.uint32), np.zeros_like(values)
        np.maximum.at(greatest, self._index, values[self._members])
        result[self._members] = greatest[self._index]
        return result
