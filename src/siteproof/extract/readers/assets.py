"""Finds the files that an element loads, or offers for sharing."""

from collections.abc import Iterator

from turbohtml import Element

from siteproof.extract.readers.lazy import lazy_references, srcset_urls
from siteproof.model.markup.loading import AssetKind

ASSET_TAGS = ("img", "image", "source", "video", "audio", "track", "iframe", "frame", "embed", "object", "input")
# Formatting elements are left out: the parser may clone one, with its style, many thousands of times.
STYLED_ELEMENTS = "[style*='(']:not(a,b,big,code,em,font,i,nobr,s,small,strike,strong,tt,u)"

_ATTRIBUTES = {
    "img": (("src", AssetKind.IMAGE),),
    "image": (("href", AssetKind.IMAGE), ("xlink:href", AssetKind.IMAGE)),
    "source": (("src", AssetKind.MEDIA),),
    "video": (("src", AssetKind.MEDIA), ("poster", AssetKind.IMAGE)),
    "audio": (("src", AssetKind.MEDIA),),
    "track": (("src", AssetKind.MEDIA),),
    "iframe": (("src", AssetKind.FRAME),),
    "frame": (("src", AssetKind.FRAME),),
    "embed": (("src", AssetKind.OTHER),),
    "object": (("data", AssetKind.OTHER),),
    "script": (("src", AssetKind.SCRIPT),),
}
_LAZY_KINDS = {tag: _ATTRIBUTES[tag][0][1] for tag in ("img", "source", "video", "audio", "iframe", "script")}
_LINK_RELATIONS = {
    "stylesheet": AssetKind.STYLESHEET,
    "icon": AssetKind.ICON,
    "apple-touch-icon": AssetKind.ICON,
    "apple-touch-icon-precomposed": AssetKind.ICON,
    "mask-icon": AssetKind.ICON,
    "modulepreload": AssetKind.SCRIPT,
    "manifest": AssetKind.OTHER,
}
_PRELOADS = {
    "style": AssetKind.STYLESHEET,
    "script": AssetKind.SCRIPT,
    "font": AssetKind.FONT,
    "image": AssetKind.IMAGE,
}
_SHARED_IMAGES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src")


def asset_references(element: Element) -> Iterator[tuple[str, AssetKind]]:
    """Yield each file that an element's standard attributes name, as written, with its kind."""
    tag = element.tag
    for attribute, kind in _ATTRIBUTES.get(tag, ()):
        if reference := element.attr(attribute):
            yield reference, AssetKind.OTHER if tag == "script" and _is_data_block(element) else kind
    if tag in ("img", "source"):
        for reference in srcset_urls(element.attr("srcset") or ""):
            yield reference, AssetKind.IMAGE
    elif tag == "input":
        if (element.attr("type") or "").lower() == "image" and (reference := element.attr("src")):
            yield reference, AssetKind.IMAGE
    elif tag == "link":
        if (reference := element.attr("href")) and (link_kind := _link_kind(element)):
            yield reference, link_kind
        for reference in srcset_urls(choices) if (choices := element.attr("imagesrcset")) else ():
            yield reference, AssetKind.IMAGE
    elif tag == "meta":
        name = (element.attr("property") or element.attr("name") or "").lower()
        if name in _SHARED_IMAGES and (reference := element.attr("content")):
            yield reference, AssetKind.SHARED


def lazy_asset_references(element: Element) -> Iterator[tuple[str, AssetKind]]:
    """Yield the files that a lazy-loading script will have the element load."""
    tag = element.tag
    if tag not in _LAZY_KINDS or (tag == "script" and element.attr("src")):  # That script's attributes are its options.
        return
    for name, reference in lazy_references(element):
        is_image = name.endswith(("set", "poster")) or (tag == "source" and element.closest("video,audio") is None)
        yield reference, AssetKind.IMAGE if is_image else _LAZY_KINDS[tag]


def relations_of(link: Element) -> list[str]:
    """Return the words of an element's `rel`, in lower case."""
    return (link.attr("rel") or "")[:200].lower().split()


def _is_data_block(script: Element) -> bool:
    """Whether a script holds a template or code in another language.

    A type such as text/plain does not count, since consent tools and optimisers use it to delay real scripts.
    """
    kind = (script.attr("type") or "").strip().lower()
    return bool(kind) and not any(word in kind for word in ("script", "module", "plain"))


def _link_kind(link: Element) -> AssetKind | None:
    for relation in relations_of(link):
        if relation == "preload":
            return _PRELOADS.get((link.attr("as") or "").lower())
        if relation in _LINK_RELATIONS:
            return _LINK_RELATIONS[relation]
    return None
