"""Finds a phrase in any letter case. It works on bytes, since decoding every page would take longer than the search."""

import re
import unicodedata

from siteproof.extract.search.hits import Hit, line_at, snippet_around
from siteproof.model.facts.source import Source

_SPACES = b"(?:\\s|\xc2\xa0|\xe2\x80[\x80-\x8a\xaf])++"
_CURLED = {"'": "'\u2018\u2019", '"': '"\u201c\u201d'}  # Publishing systems curl the quotes that their authors type.
_PLAIN = {curled: plain for plain, spellings in _CURLED.items() for curled in spellings}


class PhraseFinder:
    """Finds a phrase in a document's HTML, or in its text. There any spaces are alike, and so are any quotes."""

    def __init__(self, phrase: str, *, in_text: bool) -> None:
        phrase = unicodedata.normalize("NFC", " ".join(phrase.split()) if in_text else phrase)
        self._in_text = in_text
        self._pattern = re.compile(b"".join(_spellings(char, in_text=in_text) for char in phrase))
        # Every match has this part as it is, and looking for it is much quicker than the pattern.
        plain_parts = re.findall(r"[!#-&(-~]+" if in_text else r"[\0-~]+", phrase)
        self._core = max(plain_parts, key=len, default="").lower().encode()
        self._is_plain = len(self._core) == len(phrase)

    def find(self, source: Source) -> Hit | None:
        for document in (source.text, source.joined_text) if self._in_text else (source.html,):
            lower = document.lower()
            if self._core in lower and (first := self._pattern.search(lower)):
                count = lower.count(self._core) if self._is_plain else sum(1 for _ in self._pattern.finditer(lower))
                line = self._line_in_html(source.html) if self._in_text else line_at(document, first.start())
                value = " ".join(document[first.start() : first.end()].decode(errors="replace").split())
                return Hit(count, line, snippet_around(document, *first.span()), [value])
        return None

    def _line_in_html(self, html: bytes) -> int | None:
        """Return the first line where the phrase stands outside a tag, or None if markup or entities break it up."""
        lower = html.lower()
        for match in self._pattern.finditer(lower, max(lower.find(b"<body"), 0)):
            before = lower[max(0, match.start() - 2000) : match.start()]
            if before.rfind(b"<") <= before.rfind(b">"):
                return line_at(html, match.start())
        return None


def _spellings(char: str, *, in_text: bool) -> bytes:
    """Return a pattern for one character, to match in bytes whose ASCII letters are in lower case."""
    if in_text and char == " ":
        return _SPACES
    spellings = {*_CURLED[_PLAIN[char]]} if in_text and char in _PLAIN else {char, char.lower(), char.upper()}
    spellings |= {unicodedata.normalize("NFD", one) for one in spellings}
    patterns = sorted({re.escape(one.encode().lower()) for one in spellings}, reverse=True)
    return patterns[0] if len(patterns) == 1 else b"(?:" + b"|".join(patterns) + b")"
