"""A document's hyperlinks."""

import re
from collections import Counter
from collections.abc import Iterable

from turbohtml import Element, parse_fragment

from siteproof.extract.references import References
from siteproof.model.facts import Link
from siteproof.model.secrets import mask_passwords

ANCHORS = ("a", "area")
MAX_LINKS = 50_000

_MAX_TEXT = 100
_MAX_HREF = 300
_MAX_NOSCRIPT_TAGS = 10_000
_MAX_NOSCRIPT_LENGTH = 1_000_000
_ANCHOR_START = re.compile(r"<a(?:rea)?\s", re.IGNORECASE)
# Nested and reopened anchors, or a long <base>, can make a page's links far larger than the page.
_MAX_CHARACTERS = 16_000_000
_CHARACTERS_PER_ANCHOR = 80  # What it costs to remember one.


class LinkReader:
    """Collects the first link to each URL."""

    def __init__(self, references: References) -> None:
        self.links: dict[str, Link] = {}
        self.is_full = False
        self._references = references
        self._url_by_address: dict[str, str | None] = {}
        self._url_by_anchor: dict[Element, str | None] = {}
        self._characters = 0
        self._noscript_tags = 0

    def read(self, anchors: Iterable[Element], line: int | None = None) -> None:
        # This loop runs for every anchor of the site, so it keeps what it needs in local names.
        links, by_address, by_anchor = self.links, self._url_by_address, self._url_by_anchor
        web_url, characters = self._references.web_url, self._characters
        for anchor in anchors:
            if (href := anchor.attr("href")) is None:
                continue
            characters += len(href) + _CHARACTERS_PER_ANCHOR
            if characters > _MAX_CHARACTERS:
                self.is_full = True
                break
            address = href.partition("#")[0]
            if address in by_address:
                by_anchor[anchor] = by_address[address]
                continue
            if len(by_address) >= MAX_LINKS:
                self.is_full = True
                break
            url = by_anchor[anchor] = by_address[address] = web_url(address)
            if url is not None and url not in links:
                text = anchor.text
                characters += len(url) + len(text)
                shown = mask_passwords(href) if "@" in href else href
                links[url] = Link(shown[:_MAX_HREF], text.strip()[:_MAX_TEXT], line or anchor.source_line)
        self._characters = characters

    def read_noscript(self, markup: str, line: int | None) -> None:
        """Its content is text to a parser with scripting on, but its links are there for crawlers."""
        if not _ANCHOR_START.search(markup):
            return
        self._noscript_tags += markup.count("<")
        if self._noscript_tags > _MAX_NOSCRIPT_TAGS or len(markup) > _MAX_NOSCRIPT_LENGTH:
            self.is_full = True
        else:
            self.read(parse_fragment(markup, scripting=True).iter_elements(ANCHORS), line)

    def count_within(self, element: Element, root: str, own_url: str) -> int:
        """How many links inside the element lead to other URLs under the root."""
        counts = Counter(map(self._url_by_anchor.get, element.iter_elements(ANCHORS)))
        return sum(count for url, count in counts.items() if url and url != own_url and url.startswith(root))
