"""Turns elements into the features by which pages are compared.

A feature is a hash of an element's tag and classes with those of the elements just above it. A whole path would change
with every wrapper. Its low bits hold the zone that the element is in, and whether the page has several of it.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh32_intdigest

from siteproof.model.structure.class_names import lasting_name, read_classes
from siteproof.model.structure.outline import Mark

FLAG_BITS = 4
ZONE_MASK = 0b0111
REPEATED = 0b1000

_MAX_STEPS = 20_000
_LAYOUT_TAGS = frozenset({"nav", "aside", "dialog"})
_LAYOUT_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog"})
_LAYOUT_NAMES = re.compile(r"(?:site[-_]?|main[-_]?|top[-_]?)?(?:nav|navbar|navigation|menu|sidebar)|breadcrumbs?|toc")
_OUTER_NAMES = re.compile(r"(?:site[-_]?)?(?:header|footer)|masthead")
# Markdown and rich-text editors write these, without classes.
_AUTHORS_TAGS = frozenset(
    {
        *("p", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "pre", "blockquote", "hr", "section"),
        *("table", "thead", "tbody", "tfoot", "tr", "th", "td", "caption", "figure", "figcaption", "img", "picture"),
        *("source", "a", "details", "summary", "video", "audio", "iframe", "span", "small", "sub", "sup", "div"),
    }
)
_TEXT_HOLDERS = re.compile(
    r"(?:entry|post|article|story)[-_]*(?:content|body|text)|prose|rich[-_]?text|rte|wysiwyg|markdown(?:[-_]body)?"
)
_UNSEEN_TAGS = frozenset({"head", "script", "style", "link", "meta", "noscript", "svg", "math"})
_NAMED_BY_ID = frozenset({"div", "main", "nav", "aside", "header", "footer", "form", "ul", "ol", "table", "article"})


class Zone(IntEnum):
    """How much an element says of the template that made its page."""

    LAYOUT = 0  # It is in the header, a menu or the like, which many templates share.
    CONTENT = 1
    PLAIN = 2  # It is content that an author could have written as well as a template, such as a list with no class.
    TEXT = 3  # It is part of running text.
    LEAD = 4  # It is no element, but says what the content starts with.
    HINT = 5  # It is no element, but a class of the body or a type of structured data.
    URL = 6  # It is a part of the form of the page's URL, which analysis adds.
    TOP_URL = 7  # It is the same, for a page at the top level.
    UNSEEN = 8  # It has no features.


class Context(NamedTuple):
    """What an element's features depend on, besides itself."""

    zone: Zone
    in_content: bool = False  # It is in <main> or an <article>, where a header is not the site's.
    grandparent: str = ""
    parent: str = ""
    parent_name: str = ""


Key = tuple[str, str] | tuple[str, str, str, str, Mark | None]
"""An element's tag and class attribute, and, if it has any of them, the lasting part of its id, its role and mark."""


class Step:
    """One kind of element in one context. Steps are shared by all pages, so each is worked out once."""

    __slots__ = ("children", "features", "zone")

    def __init__(self, zone: Zone, features: tuple[int, ...], children: "Steps") -> None:
        self.zone = zone
        self.features = features
        self.children = children


class Steps(dict[Key, Step]):
    """The steps of the elements in one context."""

    _by_context: "dict[Context, Steps]" = {}  # noqa: RUF012
    _count = 0

    def __init__(self, context: Context) -> None:
        self._context = context

    @classmethod
    def at_root(cls, *, has_main: bool) -> "Steps":
        """Return the steps for the root. On a page with a main landmark, all that is outside it is layout."""
        return cls._within(Context(Zone.LAYOUT if has_main else Zone.CONTENT))

    @classmethod
    def _within(cls, context: Context) -> "Steps":
        if (steps := cls._by_context.get(context)) is None:
            steps = cls._by_context[context] = cls(context)
        return steps

    def __missing__(self, key: Key) -> Step:
        Steps._count += 1
        if Steps._count > _MAX_STEPS:
            for steps in self._by_context.values():
                steps.clear()
            self._by_context.clear()
            Steps._count = 0
        step = self[key] = self._step(*key)
        return step

    def _step(self, tag: str, attribute: str, id_name: str = "", role: str = "", mark: Mark | None = None) -> Step:
        above = self._context
        if above.zone is Zone.UNSEEN or tag in _UNSEEN_TAGS:
            return Step(Zone.UNSEEN, (), self._within(Context(Zone.UNSEEN)))
        if tag in ("html", "body"):
            return Step(above.zone, (), self._within(above._replace(parent=tag)))
        if mark is Mark.STREAMED:
            return Step(Zone.CONTENT, (), self._within(Context(Zone.CONTENT, True, "", "main")))
        classes = read_classes(attribute)
        is_main = tag == "main" or role == "main"
        zone = Zone.CONTENT if is_main else _zone_of(above, tag, (*classes.names, id_name), role, mark)
        holds_text = zone is Zone.CONTENT and (
            mark is Mark.TEXT_HOLDER or any(map(_TEXT_HOLDERS.fullmatch, classes.names))
        )
        inside = Context(
            Zone.TEXT if holds_text else zone,
            above.in_content or is_main or tag == "article",
            "" if is_main else above.parent,
            tag,
            classes.name,
        )
        if zone is Zone.CONTENT and tag in _AUTHORS_TAGS and not (attribute or id_name):
            zone = Zone.PLAIN
        if tag == "h1" and zone is Zone.CONTENT:  # To lack one is a fault, which must not set a page apart.
            zone = Zone.PLAIN if attribute else Zone.LAYOUT
        labels = [classes.name or classes.utilities]
        labels += [f"{classes.name}.{name}" for name in classes.names[1:2]] + ([f"#{id_name}"] if id_name else [])
        place = f"{above.grandparent}>{above.parent}.{above.parent_name}>{tag}."
        return Step(zone, tuple(feature(place + label, zone) for label in labels), self._within(inside))


def _zone_of(above: Context, tag: str, names: tuple[str, ...], role: str, mark: Mark | None) -> Zone:
    if above.zone is Zone.LAYOUT:
        return Zone.LAYOUT
    if above.zone is Zone.TEXT or mark is Mark.TEXT:
        return Zone.CONTENT if tag == "form" else Zone.TEXT
    if tag in _LAYOUT_TAGS or role in _LAYOUT_ROLES or any(map(_LAYOUT_NAMES.fullmatch, names)):
        return Zone.LAYOUT
    is_outer = not above.in_content and (tag in ("header", "footer") or any(map(_OUTER_NAMES.fullmatch, names)))
    return Zone.LAYOUT if is_outer else Zone.CONTENT


def key_of(tag: str, attribute: str, attributes: dict[str, str] | None, mark: Mark | None) -> Key:
    """Return what an element's step is looked up by."""
    if not attributes or ("id" not in attributes and "role" not in attributes):
        return (tag, attribute, "", "", mark) if mark else (tag, attribute)
    id_name = (lasting_name(attributes["id"]) or "") if tag in _NAMED_BY_ID and "id" in attributes else ""
    return tag, attribute, id_name, attributes.get("role", ""), mark


@lru_cache(maxsize=1024)
def feature(text: str, zone: Zone) -> int:
    return xxh32_intdigest(text.encode(errors="replace")) >> FLAG_BITS << FLAG_BITS | zone
