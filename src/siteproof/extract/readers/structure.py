"""Reads the structure of a page: the skeleton that finds its template, and the outline that locates its findings."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec.msgpack import encode
from turbohtml import Element
from xxhash import xxh3_64_intdigest

from siteproof.extract.dom.outline import OutlineBuilder
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.model.markup.structure import Structure
from siteproof.model.structure.class_names import read_classes
from siteproof.model.structure.outline import Mark, Outline, pack_numbers
from siteproof.model.structure.skeleton import REPEATED, Key, Step, Steps, Zone, feature, key_of
from siteproof.model.url.secrets import mask_passwords

# The attributes that tell an element from others with its tag.
_IDENTIFYING = {
    "meta": ("name", "property", "http-equiv"),
    "link": ("rel", "hreflang"),
    "script": ("type",),
    "input": ("name",),
    "select": ("name",),
    "textarea": ("name",),
    "nav": ("aria-label",),
    "title": (),
}
_MAX_VALUE_CHARS = 100
_MAX_FEATURES = 2000
_MAX_HINTS = 30
_MOSTLY_CARDS = 50  # A percentage of the text.
_MAX_MENUS = 20
_MAX_OF_ONE_TAG = 2000
_MAX_GROUP_LINKS = 40
_MAX_LEAD_ELEMENTS = 60
_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"([^"]{1,60})"')
_LANGUAGE_PATH = re.compile(r"(?:https?://[^/]+)?/([a-z]{2}(?:-[A-Za-z]{2,4})?)(?:/|$)")
_PAGE_NUMBER = re.compile(r"(?:[?&](?:page|paged|p)=|/page/)\d")
_TRAIL_SEPARATOR = re.compile(r"\s[›»>/→]\s")
_MAX_CACHED_OUTLINES = 500
_features_by_outline: dict[int, bytes] = {}


class StructureReader:
    """Reads the tree when it is made, and records the result once the readers of evidence have added to the outline."""

    def __init__(self, parsed: ParsedPage) -> None:
        self._parsed = parsed
        self._built = built = parsed.outline
        self._attributes = _identifying_attributes(parsed)
        self._has_main = "main" in built.tags or any(one.get("role") == "main" for one in self._attributes.values())
        self._marks = built.marks
        for index, attributes in self._attributes.items():
            if attributes.get("id", "").startswith("S:") and built.elements[index].attr("hidden") is not None:
                self._marks[index] = Mark.STREAMED
        menus = islice(parsed.by_tag("nav"), _MAX_MENUS)
        self._link_groups = {built.add(nav): kind for nav in menus if (kind := _kind_of_links(nav))}
        self._shadow_hosts = sorted({built.add(host) for host in parsed.shadow_roots.hosts()})

    def finish(self) -> None:
        """Record the page's skeleton and outline. Call this after the structured data and the signs have been read."""
        built = self._built
        classes = built.classes
        if "://" in "".join(classes):  # A utility class can name a background image by its URL.
            classes = list(map(mask_passwords, classes))
        outline = Outline(
            built.tags,
            classes,
            pack_numbers(built.parents),
            built.ordered,
            self._attributes,
            self._marks,
            built.folds,
            self._link_groups,
            self._shadow_hosts,
            self._has_main,
        )
        packed = encode(outline)
        if (features := _features_by_outline.get(key := xxh3_64_intdigest(packed))) is None:
            if len(_features_by_outline) >= _MAX_CACHED_OUTLINES:
                _features_by_outline.clear()
            features = _features_by_outline[key] = self._features()
        self._parsed.html.structure = Structure(features + self._hints(), packed, encode(built.positions()))

    def _features(self) -> bytes:
        """Return the part of the skeleton that depends on the outline alone."""
        built = self._built
        keys: list[Key] = list(zip(built.tags, built.classes, strict=True))
        named = (index for index, one in self._attributes.items() if "id" in one or "role" in one)
        for index in (*named, *self._marks):
            keys[index] = key_of(*keys[index][:2], self._attributes.get(index), self._marks.get(index))
        steps = [Steps.at_root(has_main=self._has_main)[keys[0]]]
        add = steps.append
        for holder, key in islice(zip(built.holders, keys, strict=False), 1, None):
            add(steps[holder].children[key])
        counts = Counter(steps)
        features = {one | REPEATED if count > 1 else one for step, count in counts.items() for one in step.features}
        kept = sorted(features)[:_MAX_FEATURES]
        kept += [feature(name, Zone.HINT) for name in sorted(set(self._names_around_title(steps)))[:_MAX_HINTS]]
        if lead := _lead(built, steps, counts):
            kept.append(feature(lead, Zone.LEAD))
        return array("I", kept).tobytes()

    def _hints(self) -> bytes:
        """Return the features for what the page shows, and says that it is in its classes and structured data."""
        html = self._parsed.html
        body = self._built.index.get(self._parsed.body, 0)
        language = html.lang.value.lower()
        own_language = {language, language.partition("-")[0]}
        names = read_classes(self._built.classes[body]).names
        hints = {name for name in names if own_language.isdisjoint((name, *name.split("-")))}
        for block in (*html.json_ld, *html.structured.inline_items):
            hints.update(f"@{kind}" for kind in _SCHEMA_TYPE.findall(block.value, 0, 5000))
        if kind := html.structured.social.get("og:type"):
            hints.add(f"og:{kind.value}")
        signs = html.signs
        shown = {
            "$": signs.prices,
            "[cards]": signs.card_share >= _MOSTLY_CARDS,
            "[password]": signs.passwords,
            "[editor]": signs.editors,
            "[form]": signs.post_forms and not signs.prices,
        }
        hints.update(name for name, is_shown in shown.items() if is_shown)
        return array("I", [feature(hint, Zone.HINT) for hint in sorted(hints)[:_MAX_HINTS]]).tobytes()

    def _names_around_title(self, steps: list[Step]) -> Iterator[str]:
        """Yield the classes of the content that holds the h1, as in `<article class="product">`."""
        built = self._built
        titles = self._parsed.by_tag("h1")
        index = built.index.get(titles[0], 0) if titles else 0
        while 0 < index < built.ordered and (steps[index].zone is not Zone.LAYOUT or built.tags[index] == "h1"):
            classes = read_classes(built.classes[index])
            if built.tags[index] != "body" and (label := classes.name or classes.utilities):
                yield f".{label}"
            index = built.holders[index]


def _identifying_attributes(parsed: ParsedPage) -> dict[int, dict[str, str]]:
    """Return the attributes that a selector or a component's name may use, by the element's index."""
    built = parsed.outline
    found: dict[int, dict[str, str]] = {}

    def read(element: Element, names: tuple[str, ...]) -> None:
        index = built.add(element)
        for name in names:
            if (value := element.attr(name)) and len(value) <= _MAX_VALUE_CHARS and "@" not in value:
                found.setdefault(index, {})[name] = value

    for element in built.with_attributes:
        read(element, ("id", "role", "hreflang", "rel") if element.tag == "a" else ("id", "role"))
    for tag, names in _IDENTIFYING.items():
        for element in parsed.by_tag(tag)[:_MAX_OF_ONE_TAG]:
            read(element, names)
    return found


def _lead(built: OutlineBuilder, steps: list[Step], counts: Counter[Step]) -> str:
    """Say whether the content starts with a form or button, or with a list of links before any text or picture.

    In markup without classes, little else tells a listing from a product that lists others below itself.
    """
    start = next((built.tags.index(tag) for tag in ("h1", "main") if tag in built.tags), len(steps))
    is_at_start = True
    for tag, step in zip(built.tags[start : start + _MAX_LEAD_ELEMENTS], steps[start:], strict=False):
        if step.zone in (Zone.CONTENT, Zone.PLAIN):
            if tag in ("form", "button"):
                return "form" if is_at_start or tag == "button" else ""  # A later form has features enough of its own.
            if is_at_start and tag in ("a", "img") and counts[step] > 1:
                return "links"
        is_at_start = is_at_start and step.zone is not Zone.TEXT and (tag != "img" or step.zone is Zone.LAYOUT)
    return ""


def _kind_of_links(nav: Element) -> str:
    """Say whether a <nav> is a pager, a language switcher or a breadcrumb, by its links. Return "" if it is none."""
    links = list(islice(nav.iter_elements("a"), _MAX_GROUP_LINKS))
    if not 0 < len(links) < _MAX_GROUP_LINKS:
        return ""
    hrefs = [(link.attr("href") or "")[:300] for link in (links[0], links[-1])]
    if _PAGE_NUMBER.search(hrefs[-1]) or links[len(links) // 2].text.strip().isdigit():
        return "pager"
    first, last = map(_LANGUAGE_PATH.match, hrefs)
    if first and last and first[1] != last[1] and hrefs[0][first.end() :] == hrefs[1][last.end() :]:
        return "language switcher"
    if len(links) < 8 and (nav.select_one(":scope>ol") is not None or _TRAIL_SEPARATOR.search(nav.text, 0, 500)):
        return "breadcrumb"
    return ""
