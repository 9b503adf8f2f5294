"""The ways in which a URL can be only a variant of another page."""

from enum import IntEnum
from typing import NamedTuple

from siteproof.model.results.structure import ParameterRole


class Variant(IntEnum):
    """What a URL is to another page. If several apply, the greatest wins. The values are stored in checkpoints."""

    NONE = 0
    PAGINATED = 1  # It has the next items, so it is a page in its own right.
    DUPLICATE = 2  # Its parameter changes nothing, or next to nothing.
    FACET = 3  # It is a filtered, sorted or rearranged view of a listing.
    SEARCH = 4
    TOOL = 5  # It is a view about another page, such as its editor or history.

    @property
    def can_wait(self) -> bool:
        """Whether such URLs add no page to the site, so that a sample of them is enough."""
        return self > Variant.PAGINATED


class Behaviour(NamedTuple):
    """What one kind of URL has been seen to do."""

    role: ParameterRole = "unknown"
    variant: Variant = Variant.NONE


UNKNOWN = Behaviour()
