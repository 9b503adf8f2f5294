"""Finds what ends a document's head before its author meant it to end."""

import re

from turbohtml import Element, Namespace, Text

from siteproof.extract.dom.document import snippet_of, start_tag
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.readers.assets import relations_of
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse

_WRITTEN_END = re.compile(rb"</head[\s>]|<body[\s>]", re.IGNORECASE)


def early_end(parsed: ParsedPage) -> Located | None:
    """Return the element or text that made the parser start the body, if metadata follows it in the head as written."""
    strays = (one for tag in ("title", "meta", "link") for one in parsed.by_tag(tag) if one.parent != parsed.head)
    named = [(one.position, name) for one in strays if (name := metadata_name(one)) and one.position]
    if not named or (end := _WRITTEN_END.search(parsed.source)) is None:
        return None
    position, name = min(named)
    lines = parsed.source[: end.start()].decode("utf-8", "replace").split("\n")
    if position >= (len(lines), len(lines[-1])):
        return None
    for first in parsed.body:
        if isinstance(first, Element):
            return Located(name, first.source_line, start_tag(first), column=parsed.column_of(first))
        if isinstance(first, Text) and first.data.strip():
            return Located(name, None, snippet_of(ascii(collapse(first.data, 100))))  # It may be an unseen character.
    return None


def metadata_name(element: Element) -> str | None:
    """Return a name for a title, meta or link, such as "the canonical", or None if it is no metadata."""
    if element.tag == "title":
        return "the title" if element.namespace is Namespace.HTML else None
    if element.tag == "meta":
        name = collapse(element.attr("name") or element.attr("property") or "", 40)
        return f"the {name} meta tag" if name else None
    if "canonical" in relations_of(element):
        return "the canonical"
    return "an hreflang entry" if element.attr("hreflang") else None
