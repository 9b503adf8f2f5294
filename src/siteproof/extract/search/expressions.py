"""Finds a regular expression, a CSS selector or an XPath expression.

Any of them can take endless time or memory, so these run only in a process that has limits.
"""

import re
from itertools import islice

from turbohtml import Element

from siteproof.extract.dom.document import parse_html
from siteproof.extract.readers.custom import matches_of, query_error, value_of
from siteproof.extract.search.hits import MAX_VALUES, Hit, line_at, snippet_around
from siteproof.model.config.rule_config import Query
from siteproof.model.facts.source import Source
from siteproof.model.results.sources import SearchQuery
from siteproof.model.text import collapse, shorten

_MAX_VALUE_CHARS = 1000


class RegexFinder:
    """Finds a regular expression. A match's value is its first group, if the expression has one."""

    def __init__(self, query: SearchQuery) -> None:
        """Raise ValueError if the expression is not valid."""
        try:
            self._pattern = re.compile(query.text, re.MULTILINE)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(str(error)) from None
        self._in_text = query.within == "text"

    def find(self, source: Source) -> Hit | None:
        for data in (source.text, source.joined_text) if self._in_text else (source.html,):
            document = data.decode(errors="replace")
            document = " ".join(document.split()) if self._in_text else document
            matches = self._pattern.finditer(document)
            if found := list(islice(matches, MAX_VALUES)):
                first = found[0]
                line = _line_of(first[0], source.html) if self._in_text else line_at(document, first.start())
                values = [shorten(match[min(match.lastindex or 0, 1)] or match[0], _MAX_VALUE_CHARS) for match in found]
                return Hit(len(found) + sum(1 for _ in matches), line, snippet_around(document, *first.span()), values)
        return None


class NodeFinder:
    """Finds a selector or an XPath expression, as a [[check]] does. An element's value is its text."""

    def __init__(self, query: SearchQuery) -> None:
        """Raise ValueError if the expression is not valid."""
        self._query = Query.model_validate({query.kind: query.text})
        if error := query_error(self._query):
            raise ValueError(error)

    def find(self, source: Source) -> Hit | None:
        """Raise ValueError or TypeError if the expression fails on this document."""
        if not (found := list(matches_of(self._query, parse_html(source.html, "utf-8")[0]))):
            return None
        values = [value_of(match, None) or "" for match in found[:MAX_VALUES]]
        if isinstance(first := found[0], Element):
            return Hit(len(found), first.source_line, collapse(first.html, 240), values)
        is_computed = values[0] == "true" or values[0].replace(".", "").isdigit()
        line = None if is_computed else _line_of(values[0], source.html)
        return Hit(len(found), line, shorten(values[0], 240), values)


def _line_of(value: str, html: bytes) -> int | None:
    """Return the first line that has the value as it is, or None."""
    position = html.find(value.encode()) if value else -1
    return line_at(html, position) if position >= 0 else None
