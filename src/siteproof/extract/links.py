"""A document's hyperlinks."""

from collections.abc import Iterable

from turbohtml import Element, parse_fragment

from siteproof.extract.references import References
from siteproof.model.facts import Link
from siteproof.model.secrets import mask_passwords
from siteproof.model.text import collapse

ANCHORS = ("a", "area")
MAX_LINKS = 50_000

_MAX_TEXT = 100
_MAX_HREF = 300
_MAX_NOSCRIPT = 100_000
# Nested and reopened anchors, or a long <base>, can make a page's links far larger than the page.
_MAX_CHARACTERS = 16_000_000


class LinkReader:
    """Collects the first link to each URL."""

    def __init__(self, references: References) -> None:
        self.links: dict[str, Link] = {}
        self.is_full = False
        self._references = references
        self._url_by_address: dict[str, str | None] = {}
        self._characters = 0

    def read(self, anchors: Iterable[Element], line: int | None = None) -> None:
        seen = self._url_by_address
        for anchor in anchors:
            if (href := anchor.attr("href")) is None:
                continue
            self._characters += len(href)
            if self._characters > _MAX_CHARACTERS or len(seen) >= MAX_LINKS:
                self.is_full = True
                return
            address = href.partition("#")[0]
            if address in seen:
                continue
            url = seen[address] = self._references.web_url(address)
            if url is not None and url not in self.links:
                text = anchor.text
                self._characters += len(url) + len(text)
                link = Link(mask_passwords(href)[:_MAX_HREF], collapse(text, _MAX_TEXT), line or anchor.source_line)
                self.links[url] = link

    def read_noscript(self, noscript: Element) -> None:
        """Its content is text to a parser with scripting on, but its links are there for crawlers."""
        markup = noscript.text[:_MAX_NOSCRIPT]
        if "href" in markup.lower():
            self.read(parse_fragment(markup, scripting=True).iter_elements(ANCHORS), noscript.source_line)

    def urls_within(self, element: Element) -> set[str]:
        """The URLs that links inside the element lead to."""
        if self.is_full:
            return set(self.links)
        addresses = {(anchor.attr("href") or "").partition("#")[0] for anchor in element.iter_elements(ANCHORS)}
        return {url for address in addresses if (url := self._url_by_address.get(address))}
