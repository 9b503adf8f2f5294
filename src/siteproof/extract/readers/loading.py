"""Reads what a page loads."""

from collections.abc import Iterable

from turbohtml import Element

from siteproof.extract.css import files_in_css
from siteproof.extract.dom.document import count_elements, own_text, snippet_of, start_tag
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import first_of_each, place_of
from siteproof.extract.readers.assets import (
    ASSET_TAGS,
    STYLED_ELEMENTS,
    asset_references,
    lazy_asset_references,
    relations_of,
)
from siteproof.extract.readers.images import read_images
from siteproof.extract.readers.lazy import LAZY_BACKGROUNDS, lazy_backgrounds
from siteproof.extract.readers.scripts import is_classic, may_need_earlier_scripts
from siteproof.model.markup.loading import Asset, AssetKind

_LOADING_TAGS = frozenset({"meta", "link", "script", "style", *ASSET_TAGS})
_MAX_ASSET_REFERENCES = 100_000  # Repeats included.
_ICONS = frozenset({"icon", "apple-touch-icon", "apple-touch-icon-precomposed"})


def read_loading(parsed: ParsedPage) -> None:
    """Record a page's assets, how its images and scripts load, and how many elements it has."""
    reader = _AssetReader(parsed)
    for element in parsed.elements:
        if element.tag in _LOADING_TAGS:
            reader.read(element)
    for element in parsed.document.select(f"{STYLED_ELEMENTS},{LAZY_BACKGROUNDS}"):
        reader.read_backgrounds(element)
    read_images(parsed)
    _read_scripts(parsed)
    loading = parsed.html.loading
    loading.declares_icon = any(
        _ICONS.intersection(relations_of(link)) and link.attr("href") for link in parsed.by_tag("link")
    )
    loading.elements = count_elements(parsed.document)


def _read_scripts(parsed: ParsedPage) -> None:
    """Record the scripts that block rendering, those that an inline script may need, and those that repeat."""
    seen: set[str] = set()
    blocking: list[tuple[str, Element]] = []
    needed, repeated = [], []
    for script in parsed.by_tag("script"):
        # A browser runs a module once however often it is named, and never runs a fallback beside it.
        if not is_classic(script) or script.attr("nomodule") is not None:
            continue
        if not (source := (script.attr("src") or "").strip()):
            if blocking and may_need_earlier_scripts(script):  # An inline script cannot wait for deferred ones.
                needed += blocking
                blocking.clear()
        elif url := parsed.web_url(source):
            if url in seen:
                repeated.append((url, script))
            elif script.parent == parsed.head and script.attr("async") is None and script.attr("defer") is None:
                blocking.append((url, script))
            seen.add(url)
    parsed.html.loading.blocking_scripts = first_of_each(parsed, blocking)
    parsed.html.loading.needed_scripts = first_of_each(parsed, needed)
    parsed.html.loading.repeated_scripts = first_of_each(parsed, repeated)


class _AssetReader:
    def __init__(self, parsed: ParsedPage) -> None:
        self._parsed = parsed
        self._html = parsed.html
        self._asset_urls: set[tuple[str, bool]] = set()
        self._asset_references = 0

    def read(self, element: Element) -> None:
        if element.tag == "style":
            self._read_css(element, own_text(element))
        self._add_assets(element, asset_references(element))
        if element.tag not in ("meta", "link"):
            self._add_assets(element, lazy_asset_references(element), is_lazy=True)

    def read_backgrounds(self, element: Element) -> None:
        if "(" in (style := element.attr("style") or ""):
            self._read_css(element, style)
        if element.tag not in _LOADING_TAGS:
            self._add_assets(element, ((url, AssetKind.IMAGE) for url in lazy_backgrounds(element)), is_lazy=True)

    def _read_css(self, element: Element, css: str) -> None:
        files, is_whole = files_in_css(css)
        self._add_assets(element, ((file.reference, file.kind) for file in files))
        if not is_whole:
            self._html.truncated = True

    def _add_assets(
        self, element: Element, references: Iterable[tuple[str, AssetKind]], *, is_lazy: bool = False
    ) -> None:
        tag_snippet = ""
        for reference, kind in references:
            self._asset_references += 1
            if self._asset_references > _MAX_ASSET_REFERENCES:
                self._html.truncated = True
                return
            if not reference.strip() or reference.startswith(("#", "%23")):
                continue
            url = self._parsed.web_url(reference)
            if url is None or (url, kind is AssetKind.SHARED) in self._asset_urls:
                continue
            if not self._parsed.has_room(self._html.assets):
                return
            self._asset_urls.add((url, kind is AssetKind.SHARED))
            if element.tag == "style":
                snippet = snippet_of(f"url({reference})")
            else:
                snippet = tag_snippet = tag_snippet or start_tag(element)
            place = "" if element.tag in ("meta", "link", "script", "style") else place_of(element)
            is_optional = is_lazy or not _loads_at_once(element, reference, kind)
            self._html.assets.append(
                Asset(url, kind, element.source_line, snippet, place, is_optional, self._parsed.column_of(element))
            )


def _loads_at_once(element: Element, reference: str, kind: AssetKind) -> bool:
    """Whether every browser loads the file with the page: it is not lazy, and not one of several choices."""
    if element.tag == "style":  # A browser loads one format of a font, and only the backgrounds of rules that apply.
        return kind is AssetKind.STYLESHEET
    if element.tag not in ("img", "source"):
        return element.tag != "link" or element.attr("imagesrcset") is None
    is_lazy = (element.attr("loading") or "").lower() == "lazy"
    is_a_choice = element.attr("srcset") or (isinstance(parent := element.parent, Element) and parent.tag == "picture")
    return reference == element.attr("src") and not is_lazy and not is_a_choice
