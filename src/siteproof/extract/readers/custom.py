"""Runs the config's selectors on a page."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

import turbohtml
from turbohtml import Document, Element, Node

from siteproof.extract.dom.document import snippet_of
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import located
from siteproof.model.config.rule_config import Check, Extract, Query
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse
from siteproof.model.url.secrets import mask_passwords

_MAX_VALUES = 50
_MAX_VALUE_CHARS = 1000
_CONTEXT_CHARS = 60
_LITERAL = re.compile(r"""'[^']*'|"[^"]*(?:"|$)""")
_CALL_OR_VARIABLE = re.compile(r"\$[\w-]+|[a-z][\w-]*(?::[\w-]+)?(?=\s*\()", re.IGNORECASE)
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\xad")  # It drops soft hyphens.
_OPERATORS = ("and", "or", "div", "mod")


def query_error(query: Query) -> str | None:
    """Return why a selector or an XPath expression cannot run, or None if it can."""
    try:
        document = turbohtml.parse("<p id=a>a</p>")
        list(matches_of(query, document))
        # A predicate is evaluated only where its step matches, so its functions and variables are tried alone.
        for name in _CALL_OR_VARIABLE.findall(_LITERAL.sub("", query.xpath or "")):
            _try_alone(name, document)
    except (ValueError, TypeError, RecursionError) as error:
        return str(error)
    return None


def _try_alone(name: str, document: Document) -> None:
    """Evaluate one XPath function or variable, and raise if it is unknown. Missing arguments are no error."""
    if name in _OPERATORS:
        return
    try:
        document.xpath(name if name.startswith("$") else f"{name}()")
    except (ValueError, TypeError) as error:
        if "argument" not in str(error):
            raise


class CustomReader:
    """Runs the config's [[check]] and [[extract]] queries on the pages that they cover."""

    def __init__(self, checks: Sequence[Check], extracts: Sequence[Extract]) -> None:
        self._checks = [(check, check.covers) for check in checks]
        self._extracts = [(extract, extract.covers) for extract in extracts]

    def read_markup(self, parsed: ParsedPage) -> None:
        """Run the selectors and XPath expressions.

        Call this before any reader changes the tree. A query that fails on a page leaves no entry, and so is not
        checked.
        """
        custom = parsed.html.custom
        for query, covers in (*self._checks, *self._extracts):
            if query.phrase is not None or not covers(parsed.url):
                continue
            try:
                found = list(islice(matches_of(query, parsed.document), _MAX_VALUES))
            except (ValueError, TypeError, RecursionError):
                continue
            if isinstance(query, Extract):
                values = (value_of(one, query.attribute) for one in found)
                custom.extracted[query.name] = [value for value in values if value is not None]
            else:
                custom.matches[query.key] = _evidence(parsed, found[0]) if found else None

    def read_text(self, parsed: ParsedPage, text: str) -> None:
        """Look for each check's phrase in `text`, which is all that a visitor sees."""
        wanted = [(check.key, check.text) for check, covers in self._checks if check.text and covers(parsed.url)]
        if not wanted:
            return
        # Elements are joined by spaces in `text`, and by nothing in the body's own. A phrase may span either kind.
        texts = [_normalised(one) for one in (text, parsed.body.text)]
        for key, phrase in wanted:
            found = (_passage(one, _normalised(phrase)) for one in texts)
            parsed.html.custom.matches[key] = next(filter(None, found), None)


def matches_of(query: Query, document: Document) -> Iterator[Node | str]:
    """Yield the nodes or values that a query finds. An XPath result that counts as false yields nothing."""
    if query.selector is not None:
        yield from document.select(query.selector)
    elif query.xpath is not None:
        result = document.xpath(query.xpath)
        if isinstance(result, list):
            yield from result
        elif isinstance(result, bool):
            yield from ["true"] * result
        elif isinstance(result, float) and math.isnan(result):  # XPath takes it for false.
            return
        elif result or (result == 0 and isinstance(query, Extract)):
            yield str(result).removesuffix(".0") if isinstance(result, float) else result


def value_of(match: Node | str, attribute: str | None) -> str | None:
    if isinstance(match, str):
        value: str | None = match
    else:
        value = match.attr(attribute) if attribute and isinstance(match, Element) else match.text
    return value and mask_passwords(collapse(value, _MAX_VALUE_CHARS))


def _evidence(parsed: ParsedPage, match: Node | str) -> Located:
    if not isinstance(match, Element):
        return Located("", None, snippet_of(value_of(match, None) or ""))
    return located(parsed, "", match)


def _normalised(text: str) -> str:
    """Normalise spaces, accents and quotes.

    An accent may be typed in two ways, and publishing systems curl the quotes that their authors type.
    """
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS)


def _passage(text: str, phrase: str) -> Located | None:
    """Return the text around the first match of a phrase, in any letter case, or None."""
    if (start := text.lower().find(phrase.lower())) < 0:
        return None
    return Located("", None, snippet_of(text[max(0, start - _CONTEXT_CHARS) : start + len(phrase) + _CONTEXT_CHARS]))
