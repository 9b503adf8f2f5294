"""Turns rows of the `pages` view into `PageInfo` records, as the declared columns say."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import msgspec

from siteproof.model.results.columns import PageColumn
from siteproof.model.results.records import PAGE_COLUMNS, PageInfo
from siteproof.model.url.secrets import mask_values

_NAMES = tuple(column.name for column in PAGE_COLUMNS)
_EMPTY_JSON = {list: "[]", dict: "{}"}


def value_sql(column: PageColumn) -> str:
    """Return the expression over the `pages` view that gives the column's value as the record has it."""
    sql = f'pages."{column.name}"'
    if column.value_type in _EMPTY_JSON and not column.nullable:
        sql = f"coalesce({sql}, '{_EMPTY_JSON[column.value_type]}')"
    return f"iif({column.known_if}, {sql}, NULL)" if column.known_if else sql


SELECT_PAGES = f"SELECT id, url, {', '.join(map(value_sql, PAGE_COLUMNS))} FROM pages"
"""Each row has the page's id and its unmasked URL, for filtering, and then the values of the record."""


def page_decoder(mask: Callable[[str], str]) -> Callable[[Sequence[Any]], PageInfo]:
    """Return a function that turns a row of `SELECT_PAGES` into a record, with `mask` applied to its text."""
    converters = [(column.name, convert) for column in PAGE_COLUMNS if (convert := converter(column, mask))]

    def decode(row: Sequence[Any]) -> PageInfo:
        values = dict(zip(_NAMES, row[2:], strict=True))
        for name, convert in converters:
            if (value := values[name]) is not None:
                values[name] = convert(value)
        return PageInfo(**values)

    return decode


def converter(column: PageColumn, mask: Callable[[str], str]) -> Callable[[Any], Any] | None:
    """Return the function that turns SQLite's value into the field's type, or None if it needs no change."""
    kind: type = column.value_type
    if kind is bool or issubclass(kind, Enum):
        return kind
    if kind in _EMPTY_JSON:
        return (lambda text: mask_values(msgspec.json.decode(text), mask)) if column.masked else msgspec.json.decode
    return mask if kind is str and column.masked else None
