"""Caches the links of the headers, menus and footers that recur on a site's pages."""

from collections.abc import Sequence
from typing import NamedTuple

from turbohtml import Element
from xxhash import xxh3_128_intdigest

from siteproof.extract.dom.references import References
from siteproof.extract.readers.link_texts import TERSE_TEXTS
from siteproof.model.markup.anchors import MAX_HREF_CHARS

MAX_TEXT_CHARS = 100

_MIN_LINKS = 8
_MAX_LINKS = 1000
_MAX_CACHED_MENUS = 500
_MAX_CACHED_LINKS = 10_000


class Menu(NamedTuple):
    """What the anchors of a region say on any page. Where they are in the source differs, and is left out."""

    urls: list[str]  # One for each anchor.
    terse: list[int]  # The anchors whose text is empty or generic.
    characters: int  # The length of all their texts.
    firsts: dict[str, tuple[int, str, str, str]]  # The index, href, text and rel of the first anchor to each URL.


class _MenuCache:
    def __init__(self) -> None:
        self._menus: dict[tuple[str, int], Menu | None] = {}
        self._links = 0

    def find(self, region: Element, anchors: Sequence[Element], references: References) -> Menu | None:
        """Return the menu in a region, if the same markup was seen before and its links mean the same everywhere."""
        known = references.site_wide
        if not _MIN_LINKS <= len(anchors) <= _MAX_LINKS or anchors[-1].attr("href") not in known:
            return None
        if len(self._menus) >= _MAX_CACHED_MENUS or self._links >= _MAX_CACHED_LINKS:
            self.clear()
        key = references.origin, xxh3_128_intdigest(region.html.encode(errors="surrogatepass"))
        if key not in self._menus:  # A menu that marks the current page never recurs, and is not worth reading twice.
            self._menus[key] = None
        elif self._menus[key] is None and (menu := _read_menu(anchors, known)):
            self._menus[key] = menu
            self._links += len(anchors)
        return self._menus[key]

    def clear(self) -> None:
        self._menus.clear()
        self._links = 0


MENUS = _MenuCache()


def stored_rel(rel: str) -> str:
    return rel[:MAX_TEXT_CHARS].lower()


def _read_menu(anchors: Sequence[Element], known: dict[str, str]) -> Menu | None:
    """Return None if an anchor has no site-wide URL, or may have a password to mask."""
    urls, terse, characters, firsts = [], [], 0, dict[str, tuple[int, str, str, str]]()
    for index, anchor in enumerate(anchors):
        href = anchor.attr("href") or ""
        if href not in known or "@" in href:
            return None
        urls.append(known[href])
        characters += len(text := anchor.text)
        if (text := text.strip()[:MAX_TEXT_CHARS]) in TERSE_TEXTS:
            terse.append(index)
        firsts.setdefault(known[href], (index, href[:MAX_HREF_CHARS], text, stored_rel(anchor.attr("rel") or "")))
    return Menu(urls, terse, characters, firsts)
