"""Finds the markup that lies past the part of a document that Googlebot reads."""

from turbohtml import Element

from siteproof.extract.dom.document import start_tag
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.readers.assets import relations_of
from siteproof.extract.readers.head_end import metadata_name
from siteproof.model.facts.response import GOOGLEBOT_MAX_BYTES
from siteproof.model.markup.located import Located

_MAX_KINDS = 8


def elements_past_fetch_limit(parsed: ParsedPage) -> list[Element]:
    """Return those of `parsed.elements` that lie wholly or partly past the bytes that Googlebot reads."""
    if len(parsed.source) <= GOOGLEBOT_MAX_BYTES:
        return []
    try:
        start = parsed.source[:GOOGLEBOT_MAX_BYTES].decode(parsed.html.encoding, "replace").lower()
    except LookupError:  # Python lacks a few of the web's encodings.
        return []
    lines = start.replace("\r\n", "\n").replace("\r", "\n") if "\r" in start else start
    limit = (lines.count("\n") + 1, len(lines) - lines.rfind("\n") - 1)
    lost = [element for element in parsed.elements if element.position and element.position >= limit]
    for tag in ("script", "style"):
        if start.rfind(f"<{tag}") > start.rfind(f"</{tag}"):
            lost[:0] = [element for element in parsed.by_tag(tag) if element.position and element.position < limit][-1:]
    return lost


def first_of_each_kind(lost: list[Element]) -> list[Located]:
    """Return evidence for the first element of each kind. Each value names the kind, such as "a script"."""
    firsts: dict[str, Element] = {}
    for element in lost:
        if len(firsts) < _MAX_KINDS and (kind := _kind_of(element)):
            firsts.setdefault(kind, element)
    return [
        Located(kind, element.source_line, start_tag(element), column=element.source_col)
        for kind, element in firsts.items()
    ]


def _kind_of(element: Element) -> str | None:
    if element.tag == "script":
        return "structured data" if "ld+json" in (element.attr("type") or "").lower() else "a script"
    if element.tag == "style" or (element.tag == "link" and "stylesheet" in relations_of(element)):
        return "a stylesheet"
    return metadata_name(element) if element.tag in ("title", "meta", "link") else None
