"""Finds the elements that should load something, and name nothing to load."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Namespace

from siteproof.extract.dom.document import own_text
from siteproof.extract.dom.names import NOT_DISPLAYED, signature
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import first_of_each
from siteproof.extract.readers.assets import relations_of
from siteproof.extract.readers.lazy import is_lazy_attribute
from siteproof.extract.readers.scripts import is_classic
from siteproof.model.text import collapse

_URL_ATTRIBUTES = {
    **dict.fromkeys(("img", "script", "source", "video", "audio", "track", "embed", "iframe", "input"), "src"),
    "link": "href",
    "object": "data",
}
# These give the URL in another way: to the browser, or through Vue, Alpine, Angular, Knockout or a consent tool.
_OTHER_SOURCE = re.compile(r"(image)?srcset|srcdoc|.+[-:.](src|srcset|href|url)\]?|[:\[](src|srcset|href)\]?|.*-bind")
_MAX_ATTRIBUTES = 50
_MAX_ELEMENTS = 5000


def read_missing_urls(parsed: ParsedPage) -> None:
    """Record the elements whose src or href is missing or empty, and the images whose usemap names no map."""
    loading = parsed.html.loading
    loading.without_url = first_of_each(parsed, _without_url(parsed))
    if mapped := [image for image in parsed.by_tag("img") if image.attr("usemap") is not None]:
        loading.missing_maps = first_of_each(parsed, _without_map(parsed, mapped[:_MAX_ELEMENTS]))


def _without_url(parsed: ParsedPage) -> Iterator[tuple[str, Element]]:
    has_scripts = bool(parsed.by_tag("script"))
    for tag, usual_name in _URL_ATTRIBUTES.items():
        for element in parsed.by_tag(tag)[:_MAX_ELEMENTS]:
            value = element.attr(usual_name)
            if (value and value.strip()) or not _needs_url(element, is_written=value is not None):
                continue
            if _has_other_source(element) or (has_scripts and _awaits_script(element, is_written=value is not None)):
                continue
            name = "srcset" if tag == "source" and element.closest("picture") else usual_name
            lack = "no" if element.attr(name) is None else "an empty"
            shown = (
                f"link[rel={collapse(' '.join(relations_of(element)), 60)}]" if tag == "link" else signature(element)
            )
            yield f"{shown} has {lack} {name}", element


def _needs_url(element: Element, *, is_written: bool) -> bool:
    """Whether the element is useless without a URL. `is_written` says that the attribute is there, though empty."""
    if element.namespace is not Namespace.HTML:
        return False
    match element.tag:
        case "input":
            return (element.attr("type") or "").lower() == "image"
        case "script":  # A browser runs nothing of a script with an empty src, whatever it holds.
            is_code = is_classic(element) or element.attr("type") == "module"
            return is_code and (is_written or not own_text(element).strip())
        case "video" | "audio":  # Even an empty src keeps a browser from trying the sources.
            return is_written or element.select_one("source") is None
        case "iframe" | "object":
            return is_written
        case "link":
            return element.attr("itemprop") is None or element.attr("content") is None
        case _:
            return not _follows_source(element)


def _follows_source(image: Element) -> bool:
    """Whether the element is the <img> after a <source> in a <picture>."""
    sibling = image.previous_sibling
    if sibling is not None and not isinstance(sibling, Element):
        sibling = sibling.previous_sibling
    return image.tag == "img" and isinstance(sibling, Element) and sibling.matches("picture>source")


def _has_other_source(element: Element) -> bool:
    names = islice(element.attrs, _MAX_ATTRIBUTES)
    return any((is_lazy_attribute(name) or _OTHER_SOURCE.fullmatch(name)) and element.attr(name) for name in names)


def _awaits_script(element: Element, *, is_written: bool) -> bool:
    """Whether a script is likely to set the URL later, as for a closed lightbox or a player with an id."""
    if element.tag in ("link", "script"):
        return False
    if element.closest(f"{NOT_DISPLAYED},dialog:not([open]),.modal,[class*=lightbox]"):
        return True
    return not is_written and any(name == "id" or name.startswith("data-") for name in element.attrs)


def _without_map(parsed: ParsedPage, images: list[Element]) -> Iterator[tuple[str, Element]]:
    """Yield the images whose usemap names no <map>."""
    root_of = parsed.shadow_roots.root_of
    maps = {(root_of(one), one.attr(key)) for one in parsed.document.iter_elements(("map",)) for key in ("name", "id")}
    for image in images:
        usemap = image.attr("usemap") or ""
        name = usemap.partition("#")[2]
        if not name or (root_of(image), name) not in maps:
            yield collapse(usemap, 100), image
