"""The verdicts on a site's URLs, as they are reached one kind after another."""

import numpy as np

from siteproof.analysis.structure.model import PAGE_TYPES
from siteproof.analysis.structure.page_types.reasons import REASONS, Reason
from siteproof.model.results.structure import PageType
from siteproof.store.audit.packing import Mask

TYPE_NUMBERS = np.array([PAGE_TYPES.index(reason.page_type) for reason in REASONS], np.uint8)
"""The number of each reason's type, by the reason's number."""


class Verdicts:
    """The `Reason` for each URL's type."""

    def __init__(self, size: int) -> None:
        self.reasons = np.zeros(size, np.uint8)

    @property
    def undecided(self) -> Mask:
        return self.because(Reason.NO_SIGN)

    def decide(self, reason: Reason, mask: Mask) -> None:
        """Give the reason to those URLs of the mask that have none yet."""
        self.reasons[mask & self.undecided] = reason

    def overrule(self, reason: Reason, mask: Mask) -> None:
        self.reasons[mask] = reason

    def because(self, *reasons: Reason) -> Mask:
        chosen = np.zeros(len(REASONS), bool)
        chosen[list(reasons)] = True
        return chosen[self.reasons]

    def are(self, *types: PageType) -> Mask:
        return self.because(*(reason for reason in REASONS if reason.page_type in types))
