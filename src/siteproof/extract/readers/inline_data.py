"""Rewrites a page's microdata and RDFa as JSON-LD, so that one set of rules judges all three."""

import json
from collections.abc import Sequence
from typing import Any

from turbohtml import Element, MicrodataItem, RdfaItem

from siteproof.extract.dom.document import start_tag
from siteproof.extract.dom.parsed import DATA_SCOPES, ParsedPage
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse
from siteproof.model.url.secrets import mask_passwords

_MAX_VALUE_CHARS = 500
_MAX_VALUES = 20_000
_MAX_REFERENCES = 50
_MAX_DEPTH = 30
# A property's value is all the text inside it, so deeply nested properties would copy the page many times over.
_NESTED_TEXT = " ".join(["[itemprop]:not([itemscope])"] * 6) + "," + " ".join(["[property]:not([typeof])"] * 6)


class _TooMuchDataError(Exception):
    """The page has more inline data, or deeper, than can be read quickly."""


def read_inline_data(parsed: ParsedPage) -> None:
    """Record a page's microdata and RDFa as JSON-LD, or mark its structured data incomplete if there is too much."""
    document = parsed.document
    if not (scopes := parsed.by_selector(DATA_SCOPES)):
        return
    if len(scopes) > _MAX_VALUES:
        parsed.html.json_ld_incomplete = True
        return
    microdata = [one for one in scopes if one.attr("itemscope") is not None and _stands_alone(one)]
    rdfa = [one for one in scopes if one.attr("typeof") is not None]
    writer, related = _JsonLdWriter(parsed), _relations_as_properties(parsed) if rdfa else []
    try:
        if document.select_one(_NESTED_TEXT) or len(document.select("[itemref]")) > _MAX_REFERENCES:
            raise _TooMuchDataError
        if microdata:
            _honour_content_attributes(parsed)
            writer.add(document.microdata(), microdata)
        if rdfa:
            writer.add(document.rdfa(), [one for one in rdfa if one.attr("property") is None] or rdfa)
    except (_TooMuchDataError, RecursionError):
        parsed.html.json_ld_incomplete = True
    for element in related:  # It may yet be quoted as evidence.
        del element.attrs["property"]


def _stands_alone(scope: Element) -> bool:
    """Whether a microdata scope is a top-level item.

    Search engines also read one that calls itself a property and has nothing to be a property of, so its itemprop is
    removed.
    """
    if scope.attr("itemprop") is None:
        return True
    if scope.attr("id") or (isinstance(parent := scope.parent, Element) and parent.closest("[itemscope],[itemprop]")):
        return False  # With an id, an itemref may claim it.
    del scope.attrs["itemprop"]
    return True


def _relations_as_properties(parsed: ParsedPage) -> list[Element]:
    """Copy each RDFa `rel` to `property`, and return the elements changed.

    The parser reads only RDFa Lite, and Google's own examples use `rel`.
    """
    changed = []
    for element in parsed.document.select("[typeof] [rel]:not([property])")[:_MAX_VALUES]:
        names_its_value = element.matches("[href],[src],[resource],[typeof]")
        inside = (one for one in element if isinstance(one, Element) and one.matches("[typeof]:not([property],[rel])"))
        for value in [element] if names_its_value else inside:
            value.attrs["property"] = (element.attr("rel") or "")[:_MAX_VALUE_CHARS]
            changed.append(value)
    return changed


def _honour_content_attributes(parsed: ParsedPage) -> None:
    """Move each itemprop with a `content` to a <meta>.

    The standard reads `content` only there, but search engines read it on any element, and sites rely on that.
    """
    for element in parsed.document.select("[itemprop][content]:not(meta,[itemscope])")[:_MAX_VALUES]:
        stand_in = Element("meta", {name: element.attr(name) or "" for name in ("itemprop", "content")})
        element.insert_before(stand_in)
        del element.attrs["itemprop"]


class _JsonLdWriter:
    """Adds microdata and RDFa items to a page's facts as JSON-LD, up to a limit on their values."""

    def __init__(self, parsed: ParsedPage) -> None:
        self._parsed = parsed
        self._items = parsed.html.structured.inline_items
        self._values = 0

    def add(self, items: Sequence[MicrodataItem | RdfaItem], elements: list[Element]) -> None:
        for position, item in enumerate(items):
            element = elements[position if len(elements) == len(items) else 0]
            source = mask_passwords(json.dumps(self._node(item, 0), ensure_ascii=False))
            self._items.append(
                Located(source, element.source_line, start_tag(element), column=self._parsed.column_of(element))
            )

    def _node(self, item: MicrodataItem | RdfaItem, depth: int) -> dict[str, Any]:
        self._values += 1 + sum(map(len, item.properties.values()))
        if self._values > _MAX_VALUES or depth > _MAX_DEPTH:
            raise _TooMuchDataError
        if isinstance(item, MicrodataItem):
            types, item_id = (item.type or "").split(), item.id
        else:
            types, item_id = list(item.type), item.resource
        node: dict[str, Any] = {"@type": [name[:_MAX_VALUE_CHARS] for name in types[:20]]}
        if item_id:
            node["@id"] = item_id[:_MAX_VALUE_CHARS]
        for name, values in item.properties.items():
            node[name[:_MAX_VALUE_CHARS]] = [
                collapse(value, _MAX_VALUE_CHARS) if isinstance(value, str) else self._node(value, depth + 1)
                for value in values
            ]
        return node
