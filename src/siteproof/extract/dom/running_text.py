"""Finds the running text of a page, which its author wrote and its template did not."""

from collections.abc import Sequence
from itertools import islice

from turbohtml import Element

from siteproof.model.structure.outline import Mark

_LONG_CHARS = 80
_LONG_CHARS_DENSE = 30  # For scripts in which a character is a syllable or a word.
_DENSE_LANGUAGES = ("zh", "ja", "ko")
_SENTENCE_ENDS = (".", "!", "?", "。", "।")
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
    runs: dict[object, list[Element]] = {}
    marks: dict[Element, Mark] = {}
    for paragraph in islice(root.iter_elements("p"), _MAX_PARAGRAPHS):
        text = paragraph.text.strip()
        if len(text) > shortest and (len(text) > 4 * shortest or len(" ".join(text.split())) > shortest):
            runs.setdefault(paragraph.parent, []).append(paragraph)
        elif len(paragraph) > 1 and text.endswith(_SENTENCE_ENDS):
            marks[paragraph] = Mark.SENTENCE
    frames = {parent for title in titles for parent in title.ancestors}
    for holder, run in runs.items():
        assert isinstance(holder, Element)
        if (
            len(run) > 1
            and holder not in frames
            and holder.tag not in ("body", "main")
            and holder.attr("role") != "main"
        ):
            marks[holder] = Mark.TEXT_HOLDER
            continue
        marks[run[0]] = Mark.TEXT
        for sibling in run[0].next_siblings if len(run) > 1 else ():
            if isinstance(sibling, Element):
                marks[sibling] = Mark.TEXT
                if sibling == run[-1]:
                    break
    return marks
