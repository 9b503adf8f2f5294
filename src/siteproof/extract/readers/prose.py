"""Reads a page's headings and text."""

import re
from itertools import islice

from siteproof.extract.dom.document import own_text, snippet_of
from siteproof.extract.dom.names import is_hidden
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import CODE_SAMPLES, place_of
from siteproof.model.markup.located import Located, Place
from siteproof.model.text import collapse

_MAX_VALUE_CHARS = 1000
_MAX_H1S = 20
_MAX_SKIPS = 50
_MAX_HOLDERS = 50
_MAX_SPELLINGS = 4  # Each costs a search of the tree.
_OUT_OF_THE_OUTLINE = "[aria-level],[role=none],[role=presentation],dialog *,[role=dialog] *"
_LEVELS = {f"h{level}": level for level in range(1, 7)}
# Each is a literal that is quick to search for, and the pattern that confirms it.
_PLACEHOLDERS = (
    ("psum", re.compile(r"(?<=[Ll]orem\s)[Ii]psum(?=,?\s[Dd]olor|\sis\ssimply\sdummy)")),
    ("PSUM", re.compile(r"(?<=LOREM\s)IPSUM(?=\sDOLOR)")),
    ("[", re.compile(r"\[object Object\]|\[(insert|your|add) [\w ]{2,30} here\]", re.IGNORECASE)),
    ("{", re.compile(r"\{\{ ?(?!end\b|else\b|range\b|with\b)[a-z_][\w.]{2,40}( ?\| ?\w{2,20})? ?\}\}", re.IGNORECASE)),
)
# A script fills in the templates under these.
_TEMPLATES = "[v-cloak],[v-pre],[v-if],[v-for],[v-scope],[ng-app],[data-ng-app],[ng-cloak],[ng-controller],[x-data]"
_NOT_PROSE = f"{CODE_SAMPLES},var,.code,.highlight,.math,#app,{_TEMPLATES}"


def read_headings(parsed: ParsedPage) -> None:
    """Record the h1s and the skipped heading levels. An h1 with no text is named by its images."""
    for h1 in parsed.by_tag("h1")[:_MAX_H1S]:
        text = collapse(h1.text, _MAX_VALUE_CHARS)
        if not text:
            images = islice(h1.iter_elements(("img", "svg")), _MAX_H1S)
            names = (image.attr("alt") or image.attr("aria-label") or "" for image in images)
            text = collapse(" ".join(names), _MAX_VALUE_CHARS)
        parsed.html.h1s.append(
            Located(text, h1.source_line, snippet_of(f"<h1>{text}</h1>"), column=parsed.column_of(h1))
        )
    _read_skips(parsed)


def read_placeholders(parsed: ParsedPage, text: str) -> None:
    """Record placeholders, such as "Lorem ipsum" or {{ name }}, in `text`, which is all that a visitor sees."""
    for literal, pattern in _PLACEHOLDERS:
        if literal not in text:
            continue
        # The first may stand in a code sample, and a later one outside.
        spellings = dict.fromkeys(seen[0] for seen in islice(pattern.finditer(text), _MAX_HOLDERS))
        found = (_outside_code(parsed, spelling) for spelling in islice(spellings, _MAX_SPELLINGS))
        parsed.html.prose.placeholders += islice(filter(None, found), 1)


def _outside_code(parsed: ParsedPage, placeholder: str) -> Located | None:
    """Return the first visible use of a placeholder outside code samples and client-side templates, or None."""
    holders = parsed.elements_with_text(placeholder)
    for holder in holders[:_MAX_HOLDERS]:
        if holder.closest(_NOT_PROSE) is None and not is_hidden(holder):
            words, name = own_text(holder), "Lorem ipsum" if placeholder.lower() == "ipsum" else placeholder
            start = max(0, words.find(placeholder) - 30)
            snippet = snippet_of(collapse(words[start : start + 120], 120))
            return Located(name, holder.source_line, snippet, place_of(holder), parsed.column_of(holder))
    return None


def _read_skips(parsed: ParsedPage) -> None:
    """Record the first heading that skips a level in each part of the layout."""
    skips: dict[Place, Located] = {}
    previous, count = 6, 0  # The first heading may be of any level, as one in a menu is.
    for element in parsed.elements:
        if (level := _LEVELS.get(element.tag)) is None:
            continue
        if level > previous + 1 and (count := count + 1) <= _MAX_SKIPS:
            if is_hidden(element) or element.matches(_OUT_OF_THE_OUTLINE):
                continue
            place, snippet = place_of(element), snippet_of(f"<h{level}>{collapse(element.text, 100)}</h{level}>")
            skip = Located(f"h{previous} to h{level}", element.source_line, snippet, place, parsed.column_of(element))
            skips.setdefault(place, skip)
        previous = level
    parsed.html.prose.heading_skips = list(skips.values())
