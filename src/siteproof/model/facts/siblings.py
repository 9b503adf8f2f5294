"""What is usual among the pages that one template made."""

from collections.abc import Mapping
from typing import NamedTuple

from siteproof.model.facts.parts import Part


class Spread(NamedTuple):
    """Three quantiles of a figure. None of them moves much if a few pages are far off."""

    low: int  # A tenth of the pages have less.
    median: int
    high: int  # A tenth have more.


class Siblings(NamedTuple):
    """The indexable pages of one template and page type, or of one folder, that were read whole."""

    pages: int
    listings: int
    having: Mapping[Part, int]  # How many of them have each part.
    nearly_all_have: int  # The `Part` bits that at least five of them have, and all but one or all but a tenth.
    words: Spread  # In the main content.
    size: Spread  # Bytes of HTML.
    response_ms: Spread
    examples: Mapping[Part, list[str]]  # The URLs of a few that have each part.


class Version(NamedTuple):
    """A page that is another's counterpart in a different language or region."""

    url: str
    language: str  # A tag in lower case.
    has_hreflang: bool
