"""Finds the running text of a page, which its author wrote and its template did not."""

from collections.abc import Sequence
from itertools import islice

from turbohtml import Element

from siteproof.model.structure.outline import Mark

_LONG_CHARS = 80
_LONG_CHARS_DENSE = 30  # For scripts in which a character is a syllable or a word.
_DENSE_LANGUAGES = ("zh", "ja", "ko")
_SENTENCE_ENDS = (".", "!", "?", "。", "।")
_INSETS = frozenset({"figure", "pre", "blockquote", "table", "dl", "details", "iframe", "hr"})
_MAX_PARAGRAPHS = 2000


def document_around(title: Element) -> Element | None:
    """Return an h1's parent if both were made from an author's document, whose headings get links to themselves."""
    parent = title.parent
    if not isinstance(parent, Element) or parent.tag in ("body", "header"):
        return None
    own = {f"#{name}" for name in (title.attr("id"), parent.attr("id")) if name}
    return parent if own and any(link.attr("href") in own for link in islice(title.iter_elements("a"), 5)) else None


def mark_text(root: Element, titles: Sequence[Element]) -> dict[Element, Mark]:
    """Mark each run of siblings from one long paragraph to the last, or the element that holds nothing but text.

    An element holds nothing but text if it has several long paragraphs and is not the page's frame, with its h1.
    """
    shortest = _LONG_CHARS_DENSE if (root.attr("lang") or "").lower().startswith(_DENSE_LANGUAGES) else _LONG_CHARS
    frames = {parent for title in titles for parent in title.ancestors}
    runs: dict[object, list[Element]] = {}
    marks: dict[Element, Mark] = {}
    for paragraph in islice(root.iter_elements("p"), _MAX_PARAGRAPHS):
        if (holder := paragraph.parent) in marks or not isinstance(holder, Element):
            continue
        text = paragraph.text
        if len(text) <= shortest or (len(text) < 4 * shortest and len(" ".join(text.split())) <= shortest):
            if len(paragraph) > 1 and text.rstrip().endswith(_SENTENCE_ENDS):
                marks[paragraph] = Mark.SENTENCE
        elif holder in runs and holder not in frames and not _is_landmark(holder):
            marks[holder] = Mark.TEXT_HOLDER
            del runs[holder]
        else:
            runs.setdefault(holder, []).append(paragraph)
    for run in runs.values():
        marks[run[0]] = Mark.TEXT
        is_between = len(run) > 1
        for sibling in islice(run[0].next_siblings, 2 * _MAX_PARAGRAPHS):
            if isinstance(sibling, Element):
                if is_between or _goes_with_text(sibling):
                    marks[sibling] = Mark.TEXT
                is_between = is_between and sibling != run[-1]
    return marks


def _goes_with_text(element: Element) -> bool:
    """Whether an element after the last paragraph is a figure, a code sample or the like."""
    return (tag := element.tag) in _INSETS or (tag == "div" and element.select_one(":scope>pre") is not None)


def _is_landmark(element: Element) -> bool:
    return element.tag in ("body", "main") or element.attr("role") == "main"
