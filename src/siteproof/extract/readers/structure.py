"""Reads the structure of a page: the skeleton that finds its template, and the outline that locates its findings."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from siteproof.extract.dom.outline import OutlineBuilder
from siteproof.extract.dom.parsed import DATA_SCOPES, MISPLACED_HREFS, WITH_ARIA, ParsedPage
from siteproof.model.markup.structure import Structure
from siteproof.model.structure.class_names import read_classes
from siteproof.model.structure.outline import Mark, Outline, pack_numbers
from siteproof.model.structure.skeleton import REPEATED, Key, Step, Steps, Zone, feature, key_of
from siteproof.model.url.secrets import mask_passwords

_SENTENCE_ENDS = (".", "!", "?", "。", "।")
_LONG_CHARS = 80
_LONG_CHARS_DENSE = 30  # For scripts in which a character is a syllable or a word.
_DENSE_LANGUAGES = ("zh", "ja", "ko")
# The attributes that tell an element from others with its tag.
_IDENTIFYING = {
    "meta": ("name", "property", "http-equiv"),
    "link": ("rel", "hreflang"),
    "script": ("type",),
    "input": ("name",),
    "select": ("name",),
    "textarea": ("name",),
}
_LINK_ATTRIBUTES = ("hreflang", "rel")
_MAX_VALUE_CHARS = 100
_MAX_FEATURES = 2000
_MAX_HINTS = 30
_MOSTLY_CARDS = 50  # A percentage of the text.
_MAX_MENUS = 20
_MAX_PARAGRAPHS = 2000
_MAX_GROUP_LINKS = 40
_MAX_LEAD_ELEMENTS = 60
_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"([^"]{1,60})"')
_LANGUAGE_PATH = re.compile(r"(?:https?://[^/]+)?/([a-z]{2}(?:-[A-Za-z]{2,4})?)(?:/|$)")
_PAGE_NUMBER = re.compile(r"(?:[?&](?:page|paged|p)=|/page/)\d")
_TRAIL_SEPARATOR = re.compile(r"\s[›»>/→]\s")


class StructureReader:
    """Reads the tree when it is made, and records the result once the readers of evidence have added to the outline."""

    def __init__(self, parsed: ParsedPage) -> None:
        self._parsed = parsed
        self._built = built = parsed.outline
        self._attributes = _identifying_attributes(parsed)
        self._has_main = "main" in built.tags or any(one.get("role") == "main" for one in self._attributes.values())
        self._marks = _mark_text(parsed, self._attributes)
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
            self._link_groups,
            self._shadow_hosts,
            self._has_main,
        )
        self._parsed.html.structure = Structure(self._skeleton(), *built.pack(outline))

    def _skeleton(self) -> bytes:
        built = self._built
        keys: list[Key] = list(zip(built.tags, built.classes, strict=True))
        for index in self._attributes.keys() | self._marks.keys():
            keys[index] = key_of(*keys[index][:2], self._attributes.get(index), self._marks.get(index))
        steps = [Steps.at_root(has_main=self._has_main)[keys[0]]]
        add = steps.append
        for holder, key in islice(zip(built.holders, keys, strict=False), 1, None):
            add(steps[holder].children[key])
        counts = Counter(steps)
        features = {one | REPEATED if count > 1 else one for step, count in counts.items() for one in step.features}
        kept = sorted(features)[:_MAX_FEATURES] + self._hints(steps)
        if lead := _lead(built, steps, counts):
            kept.append(feature(lead, Zone.LEAD))
        return array("I", kept).tobytes()

    def _hints(self, steps: list[Step]) -> list[int]:
        """Return the features for what the page says that it is, in its classes and structured data, and for what it shows."""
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
        hints.update(self._names_around_title(steps))
        return [feature(hint, Zone.HINT) for hint in sorted(hints)[:_MAX_HINTS]]

    def _names_around_title(self, steps: list[Step]) -> Iterator[str]:
        """Yield the classes of the content that holds the h1, as in `<article class="product">`."""
        built = self._built
        titles = self._parsed.by_tag("h1")
        index = built.index.get(titles[0], 0) if titles else 0
        while 0 < index < built.ordered and steps[index].zone is not Zone.LAYOUT:
            classes = read_classes(built.classes[index])
            if built.tags[index] != "body" and (label := classes.name or classes.utilities):
                yield f".{label}"
            index = built.holders[index]


def _identifying_attributes(parsed: ParsedPage) -> dict[int, dict[str, str]]:
    """Return the attributes that a selector or a component's name may use, by the element's index."""
    built = parsed.outline
    found: dict[int, dict[str, str]] = {}

    def read(element: Element, names: tuple[str, ...]) -> None:
        for name in names:
            if (value := element.attr(name)) and len(value) <= _MAX_VALUE_CHARS and "@" not in value:
                found.setdefault(built.add(element), {})[name] = value

    for element in parsed.document.select("[id],[role],a[hreflang],a[rel]"):
        read(element, ("id", "role", *_LINK_ATTRIBUTES) if element.tag == "a" else ("id", "role"))
    for tag, names in _IDENTIFYING.items():
        for element in parsed.by_tag(tag):
            read(element, names)
    for element in parsed.by_tag("nav"):
        read(element, ("aria-label",))
    for selector in (DATA_SCOPES, MISPLACED_HREFS, WITH_ARIA):  # Any of these may be evidence, even a span.
        for element in parsed.by_selector(selector):
            built.add(element)
    return found


def _mark_text(parsed: ParsedPage, attributes: dict[int, dict[str, str]]) -> dict[int, Mark]:
    """Mark the page's running text: each run of siblings from one long paragraph to the last, or all of its holder.

    An element holds nothing but text if it has several long paragraphs and is not the page's frame, with its h1.
    """
    built = parsed.outline
    is_dense = (parsed.root.attr("lang") or "").lower().startswith(_DENSE_LANGUAGES)
    shortest = _LONG_CHARS_DENSE if is_dense else _LONG_CHARS
    holders, runs, marks = built.holders, dict[int, list[int]](), dict[int, Mark]()
    for paragraph in islice(parsed.root.iter_elements("p"), _MAX_PARAGRAPHS):
        if (index := built.index.get(paragraph, built.ordered)) >= built.ordered:
            break
        if len(text := paragraph.text.strip()) > shortest and text.count("  ") * 4 < len(text):
            runs.setdefault(holders[index], []).append(index)
        elif len(paragraph) > 1 and text.endswith(_SENTENCE_ENDS):
            marks[index] = Mark.SENTENCE
    for title in parsed.by_tag("h1")[:5]:
        if (document := _document_around(title)) is not None:
            marks[built.add(document)] = Mark.TEXT_HOLDER
    frames = {built.index.get(parent) for h1 in parsed.by_tag("h1")[:5] for parent in h1.ancestors}
    end = 0
    for holder, run in runs.items():
        if run[0] < end:  # It is inside the run before.
            continue
        end = run[-1]
        is_frame = built.tags[holder] in ("body", "main") or attributes.get(holder, {}).get("role") == "main"
        if len(run) > 1 and not is_frame and holder not in frames:
            marks[holder] = Mark.TEXT_HOLDER
        else:
            marks.update({index: Mark.TEXT for index in range(run[0], end + 1) if holders[index] == holder})
    return marks


def _document_around(title: Element) -> Element | None:
    """Return an h1's parent if both were made from an author's document, whose headings get links to themselves."""
    parent = title.parent
    if not isinstance(parent, Element) or parent.tag in ("body", "header"):
        return None
    own = {f"#{name}" for name in (title.attr("id"), parent.attr("id")) if name}
    links = islice(title.iter_elements("a"), 5)
    return parent if own and any(link.attr("href") in own for link in links) else None


def _lead(built: OutlineBuilder, steps: list[Step], counts: Counter[Step]) -> str:
    """Say whether the content after the h1 starts with a list of links or with a picture or a form.

    In markup without classes, little else tells a listing from a product that lists others below itself.
    """
    start = built.tags.index("h1") if "h1" in built.tags else len(steps)
    for tag, step in zip(built.tags[start : start + _MAX_LEAD_ELEMENTS], steps[start:], strict=False):
        if step.zone in (Zone.CONTENT, Zone.PLAIN):
            if tag == "a" and counts[step] > 1:
                return "links"
            if tag in ("img", "form", "button"):
                return "links" if counts[step] > 2 and tag == "img" else "item"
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
