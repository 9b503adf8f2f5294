"""Reads a document's hyperlinks."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from turbohtml import Element, parse_fragment

from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import runs_by_place
from siteproof.extract.dom.references import References
from siteproof.extract.readers.link_texts import TERSE_TEXTS
from siteproof.extract.readers.menus import MAX_TEXT_CHARS, MENUS, Menu, stored_rel
from siteproof.model.markup.anchors import MAX_HREF_CHARS, Link
from siteproof.model.markup.located import Place
from siteproof.model.url.secrets import mask_passwords

ANCHORS = ("a", "area")
MAX_LINKS = 50_000

_MAX_NOSCRIPT_TAGS = 10_000
_MAX_NOSCRIPT_CHARS = 1_000_000
_ANCHOR_START = re.compile(r"<a(?:rea)?\s", re.IGNORECASE)
# Nested and reopened anchors, or a long <base>, can make a page's links far larger than the page.
_MAX_CHARACTERS = 16_000_000
_MAX_ANCHORS = 200_000


class LinkReader:
    """Collects the first link to each URL, and sets aside the anchors that need a closer look."""

    def __init__(self, references: References) -> None:
        self.links: dict[str, Link] = {}
        self.without_url: list[Element] = []
        self.terse: list[Element] = []  # Anchors whose text is empty or generic.
        self.fragments: dict[str, tuple[str, Element, Place]] = {}  # Links with a fragment, by href.
        self.is_full = False  # A limit was reached, so some links were not read.
        self._references = references
        self._url_by_address: dict[str, str | None] = {}
        self._anchors: list[Element] = []
        self._urls: list[str | None] = []  # One for each of the anchors.
        self._characters = 0
        self._noscript_tags = 0

    def read(self, root: Element, holder: Element | None = None) -> None:
        """Collect the links under an element. Markup that was parsed apart takes the position of its `holder`."""
        room = _MAX_ANCHORS - len(self._anchors)
        anchors = list(islice(root.iter_elements(ANCHORS), room))
        self.is_full = self.is_full or len(anchors) == room
        first = len(self._urls)
        for run, place, region in runs_by_place(root, anchors):
            menu = None if region is None or holder else MENUS.find(region, run, self._references)
            if menu and self._has_room_for(menu):
                self._add_menu(menu, run, place)
            elif run and not self._add_anchors(run, place, holder):
                break
        read = len(self._urls) - first
        self.is_full = self.is_full or read < len(anchors) or self._characters > _MAX_CHARACTERS
        self._anchors += anchors[:read]

    def _has_room_for(self, menu: Menu) -> bool:
        """Whether no limit is near. A page that comes close to one is read anchor by anchor."""
        characters = self._characters + menu.characters
        return characters < _MAX_CHARACTERS // 2 and len(self.links) + len(menu.urls) < MAX_LINKS

    def _add_menu(self, menu: Menu, anchors: list[Element], place: Place) -> None:
        links = self.links
        new = {
            url: Link(href, text, anchors[index].source_line, place, anchors[index].source_col, rel)
            for url, (index, href, text, rel) in menu.firsts.items()
            if url not in links
        }
        links.update(new)
        self.terse += [anchors[index] for index in menu.terse]
        self._urls += menu.urls
        self._characters += menu.characters + sum(map(len, new))

    def _add_anchors(self, anchors: list[Element], place: Place, holder: Element | None) -> bool:
        """Collect the links of some anchors, and return False if a limit was reached before the last."""
        # This loop runs for most anchors of the site, so it keeps what it needs in local names.
        links, by_address, urls, fragments = self.links, self._url_by_address, self._urls, self.fragments
        known_url, characters = self._references.site_wide.get, self._characters
        end = len(urls) + len(anchors)
        for anchor in anchors:
            href = anchor.attr("href")
            if href is None:
                self.without_url.append(anchor)
                urls.append(None)
                continue
            if (url := known_url(href)) is None:
                characters += len(href)
                if characters > _MAX_CHARACTERS:
                    break
                address, _, fragment = href.partition("#")
                if (url := by_address.get(address)) is None and address not in by_address:
                    if len(by_address) >= MAX_LINKS:
                        break
                    url = by_address[address] = self._references.web_url(address)
                if url is None:
                    self.without_url.append(anchor)
                elif fragment and href not in fragments and len(fragments) < MAX_LINKS:
                    fragments[href] = url, anchor, place
            text = anchor.text
            characters += len(text)
            if characters > _MAX_CHARACTERS:
                break
            text = text.strip()
            if text in TERSE_TEXTS:
                self.terse.append(anchor)
            if url is not None and url not in links:
                characters += len(url)
                if len(links) >= MAX_LINKS:
                    break
                shown = mask_passwords(href) if "@" in href else href
                at = holder or anchor
                rel = stored_rel(rel) if (rel := anchor.attr("rel")) else ""
                links[url] = Link(
                    shown[:MAX_HREF_CHARS], text[:MAX_TEXT_CHARS], at.source_line, place, at.source_col, rel
                )
            urls.append(url)
        self._characters = characters
        return len(urls) == end

    def read_noscript(self, markup: str, noscript: Element) -> None:
        """Collect the links in a <noscript>.

        A parser with scripting on reads its content as plain text, but crawlers follow its links.
        """
        if not _ANCHOR_START.search(markup):
            return
        self._noscript_tags += markup.count("<")
        if self._noscript_tags > _MAX_NOSCRIPT_TAGS or len(markup) > _MAX_NOSCRIPT_CHARS:
            self.is_full = True
        else:
            self.read(parse_fragment(markup, scripting=True), noscript)

    def with_urls(self) -> Iterator[tuple[Element, str]]:
        """Yield every anchor that leads to a URL, including the second and later ones to each."""
        return ((anchor, url) for anchor, url in zip(self._anchors, self._urls, strict=True) if url)

    def count_within(self, element: Element, root: str, own_url: str) -> int:
        """Count the links inside the element that lead to URLs under `root`, other than `own_url`."""
        inside = list(element.iter_elements(ANCHORS))
        urls = self._urls_of(inside) if inside else []
        return len([url for url in urls if url and url != own_url and url.startswith(root)])

    def _urls_of(self, anchors: list[Element]) -> list[str | None]:
        with suppress(ValueError, IndexError):
            first = self._anchors.index(anchors[0])
            if self._anchors[first + len(anchors) - 1] == anchors[-1]:  # Nothing between them was taken out.
                return self._urls[first : first + len(anchors)]
        return list(map(dict(zip(self._anchors, self._urls, strict=True)).get, anchors))


def read_links(parsed: ParsedPage, noscripts: Iterable[tuple[str, Element]]) -> LinkReader:
    """Collect a page's links. `noscripts` holds each <noscript>, after its source."""
    # Links get a budget of their own, so that endless assets cannot cost the page its links.
    references = References(parsed.url, parsed.base, parsed.html.encoding)
    reader = LinkReader(references)
    reader.read(parsed.root)
    for source, noscript in noscripts:
        reader.read_noscript(source, noscript)
    parsed.html.truncated = parsed.html.truncated or reader.is_full or references.is_over_budget
    return reader
