"""Keeps a site's text as text in Markdown and in XML."""

import re
from html import escape
from itertools import groupby

from siteproof.model.text import printable, shorten

# This matches a word or a figure, with the punctuation of a sentence around it.
_PLAIN_WORD = re.compile(r"""[("“']*(?:[^\W_]+(?:['’-][^\W_]+)*|\d+(?:[.,]\d+)+)%?[.,;:?)"”']*""")
# A forge links these though they look plain: a commit's hash, and a ticket such as GH-12.
_REFERENCE = re.compile(r"\b[0-9a-f]{7,}\b|[^\W\d]-\d", re.IGNORECASE)
_LIST_MARKER = re.compile(r"\d+[.)]")


def plain(text: str) -> str:
    """Return the text on one line, with no character that a terminal acts on or that XML forbids."""
    if text.isprintable():
        return text
    return printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def xml_text(text: str) -> str:
    """Escape text for an XML element or a quoted attribute."""
    return escape(plain(text))


def markdown_code(text: str, limit: int) -> str:
    """Return at most `limit` characters of the text, as one code span."""
    # A longer fence would keep backticks, but renderers give up on long fences.
    return "`" + (shorten(plain(text).strip(), limit).replace("`", "ˋ") or " ") + "`"


def markdown_part(text: str, limit: int, *, is_code: bool, line_break: str) -> str:
    """Return a sentence, or code with each of its lines in a span of its own, within `limit` characters."""
    if not is_code:
        return markdown_text(text, limit)
    return line_break.join(markdown_code(line, limit) for line in shorten(text, limit).splitlines() if line.strip())


def markdown_text(text: str, limit: int) -> str:
    """Return at most `limit` characters of a sentence, with all but its plain words in code spans.

    Backslashes would not do: GitHub finds @mentions, #references and addresses after it has removed them.
    """
    words = shorten(plain(text), limit).split()
    if words and _LIST_MARKER.fullmatch(words[0]):
        return markdown_code(text, limit)
    runs = ((is_plain, " ".join(run)) for is_plain, run in groupby(words, _is_plain))
    return " ".join(run if is_plain else _code_in_sentence(run) for is_plain, run in runs)


def _is_plain(word: str) -> bool:
    return _PLAIN_WORD.fullmatch(word) is not None and not _REFERENCE.search(word)


def _code_in_sentence(run: str) -> str:
    """Put words in a code span, and leave the sentence's closing punctuation outside it."""
    code = run.rstrip(".,;:" if "(" in run else ".,;:)") or run
    return markdown_code(code, len(code)) + run[len(code) :]
