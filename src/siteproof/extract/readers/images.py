"""Reads how a page describes and sizes its images."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from turbohtml import Element

from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import first_of_each, located
from siteproof.extract.readers.assets import asset_references, lazy_asset_references
from siteproof.extract.readers.lazy import lazy_references

_FILE_NAME = re.compile(
    r"[^\s/]*\.(jpe?g|png|gif|webp|avif|svg|bmp|tiff?)|(\.{0,2}[\w%-]*/)+\S+\.(jpe?g|png|gif|webp|avif|svg)"
    r"|(screen ?shot|whatsapp image|bildschirmfoto|capture d).*\d\.(jpe?g|png)|(img|dscn?|dcim|pxl)[-_ ]?\d{3,}[\d_-]*",
    re.IGNORECASE,
)
_MAX_FILE_NAME_CHARS = 200
_WIDTH, _HEIGHT = (re.compile(rf"(?<![\w-]){side}\s*:\s*\d") for side in ("width", "height"))
_TAKES_NO_ROOM = re.compile(r"aspect-ratio|position\s*:\s*(absolute|fixed)|display\s*:\s*none")
_SIZED_BY_CLASS = re.compile(r"avatar|icon|logo|emoji", re.IGNORECASE)
_MODERN_SOURCE = "source:is([type*=webp],[type*=avif],[type*=jxl])"
_MAX_IMAGES = 20_000
_MAX_SIBLINGS = 60


def read_images(parsed: ParsedPage) -> None:
    """Record the images with no alt text, a file name as alt text or no size, and the fallbacks of modern formats."""
    html = parsed.html
    unsized, named_by_file = [], []
    images = parsed.by_tag("img")
    html.truncated |= len(images) > _MAX_IMAGES
    for image in images[:_MAX_IMAGES]:
        source = _source_of(image)
        url = (parsed.web_url(source) if source.strip() else None) or ""
        alt = image.attr("alt")
        if alt is None:
            if not _is_decorative(image) and parsed.has_room(html.images_without_alt):
                html.images_without_alt.append(located(parsed, url, image))
                if (link := image.closest("a")) is not None and (target := parsed.web_url(link.attr("href") or "")):
                    html.anchors.around_images.setdefault(url, target)
        elif len(alt) < _MAX_FILE_NAME_CHARS and _FILE_NAME.fullmatch(alt.strip()):
            named_by_file.append((url, image))
        if url and not _has_size(image):
            unsized.append((url, image))
        if len(html.loading.fallback_images) < _MAX_IMAGES and (choice := _modern_choice(image)):
            references = (
                reference for one in choice for reference, _ in chain(asset_references(one), lazy_asset_references(one))
            )
            html.loading.fallback_images.update(filter(None, map(parsed.web_url, islice(references, 100))))
    html.loading.unsized_images = first_of_each(parsed, unsized)
    html.loading.images_named_by_file = first_of_each(parsed, named_by_file)


def _source_of(image: Element) -> str:
    """Return the file that the image ends up showing, rather than a lazy loader's placeholder."""
    source = image.attr("src") or ""
    if source and not source.startswith("data:") and image.attr("data-src") is None:
        return source
    return next((url for name, url in lazy_references(image) if not name.endswith("set")), source)


def _has_size(image: Element) -> bool:
    """Whether the markup reserves room for the image, or the image needs none."""
    style = (image.attr("style") or "")[:1000].lower()
    has_width, has_height = image.attr("width") or _WIDTH.search(style), image.attr("height") or _HEIGHT.search(style)
    return bool(
        (has_width and has_height) or _TAKES_NO_ROOM.search(style) or _SIZED_BY_CLASS.search(image.attr("class") or "")
    )


def _modern_choice(image: Element) -> list[Element]:
    """Return the image and the sources of its <picture> if a modern format is among them, or else an empty list."""
    parent = image.parent
    if isinstance(parent, Element) and parent.tag == "picture":
        sources = list(_sources_before(image))
        if any(source.matches(_MODERN_SOURCE) or _offers_modern_file(source) for source in sources):
            return [image, *sources]
    return [image] if _offers_modern_file(image) else []


def _offers_modern_file(element: Element) -> bool:
    choices = element.attr("srcset") or element.attr("data-srcset") or element.attr("data-lazy-srcset") or ""
    return ".webp" in choices or ".avif" in choices


def _sources_before(image: Element) -> Iterator[Element]:
    """Yield the <source> siblings before an image, nearest first.

    Listing the children of a huge <picture> for each of its images would be quadratic.
    """
    node = image.previous_sibling
    for _ in range(_MAX_SIBLINGS):
        if node is None or (isinstance(node, Element) and node.tag == "img"):
            return
        if isinstance(node, Element) and node.tag == "source":
            yield node
        node = node.previous_sibling


def _is_decorative(image: Element) -> bool:
    """Whether an image is a tracking pixel, or is marked as decoration in another way than alt=""."""
    is_pixel = image.attr("width") in ("0", "1") and image.attr("height") in ("0", "1")
    return is_pixel or image.attr("role") in ("presentation", "none") or image.attr("aria-hidden") == "true"
