"""Filters of a column, an operator and a value, and the SQL condition that each stands for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from siteproof.model.errors import InputError, did_you_mean
from siteproof.model.lists.columns import LIST_SEPARATOR, ListColumn, ListName, column_named
from siteproof.model.text import printable, shorten
from siteproof.model.url.parsing import resolve

OPERATORS = {
    "contains": "contains",
    "lacks": "does not contain",
    "is": "is",
    "not": "is not",
    "in": "is one of",
    "starts": "starts with",
    "ends": "ends with",
    "gt": "is more than",
    "lt": "is less than",
    "ge": "is at least",
    "le": "is at most",
    "empty": "is empty",
    "filled": "is not empty",
}
WITHOUT_VALUE = ("empty", "filled")

_MAX_VALUE_CHARS = 2000
_COMPARISONS = {"is": "=", "not": "!=", "gt": ">", "lt": "<", "ge": ">=", "le": "<="}
_BOOLEANS = {"yes": 1, "true": 1, "1": 1, "no": 0, "false": 0, "0": 0}
_NUMBER = re.compile(r"-?([0-9]{1,18}(\.[0-9]*)?|\.[0-9]+)")
_GROUPED_DIGITS = re.compile(r"[0-9]{1,3}([, ][0-9]{3})+(\.[0-9]*)?")


class Filter(NamedTuple):
    """A filter as it was typed. `operator` is a key of OPERATORS."""

    column: str
    operator: str
    value: str = ""


def operators_of(column: ListColumn) -> tuple[str, ...]:
    """Return the operators that suit a column, the likeliest first."""
    if column.type == "boolean":
        return ("is", *WITHOUT_VALUE)
    if column.type in ("integer", "number"):
        return ("is", "not", "gt", "lt", "ge", "le", "in", *WITHOUT_VALUE)
    if column.choices:
        return ("is", "not", *WITHOUT_VALUE)
    return ("contains", "lacks", "is", "not", "in", "starts", "ends", *WITHOUT_VALUE)


def values_of(column: ListColumn) -> tuple[str, ...]:
    """Return the only values that a filter on this column can have, or () if it can have any."""
    return ("yes", "no") if column.type == "boolean" else column.choices


def condition_of(one: Filter, columns: Iterable[ListColumn], list_name: ListName, origin: str) -> str:
    """Return a filter as SQL, or raise InputError. A URL may be given as a path of `origin`."""
    column = column_named(one.column, columns, list_name)
    if one.operator not in (allowed := operators_of(column)):
        choices = ", ".join(f"“{OPERATORS[name]}”" for name in allowed)
        raise _refused(f"That comparison does not suit “{column.heading}”.", f"Choose one of {choices}.")
    name = column.name if column.name.isidentifier() and column.name != "column" else _quoted(column.name, '"')
    if one.operator in WITHOUT_VALUE:
        blank = "'{}'" if column.type == "mapping" else "''"
        return f"coalesce({name}, {blank}) {'=' if one.operator == 'empty' else '!='} {blank}"
    value = one.value.strip()
    if not value:
        raise _refused(f"“{column.heading}” needs a value.", "Type one, or choose “is empty”.")
    if len(value) > _MAX_VALUE_CHARS or "\0" in value:
        raise _refused("That value cannot be used.", f"Give at most {_MAX_VALUE_CHARS:,} characters of plain text.")
    if one.operator == "in":
        parts = [part.strip() for part in value.split(",") if part.strip()] or [value]
        return "(" + " or ".join(_comparison(column, name, "is", part, origin) for part in parts) + ")"
    return _comparison(column, name, one.operator, value, origin)


def all_of(*conditions: str | None) -> str | None:
    """Join conditions with "and". A line break ends any comment that a user has left at the end of one."""
    given = [one for one in conditions if one]
    if len(given) < 2:
        return given[0] if given else None
    return " and ".join("(" + one.removesuffix(";") + ("\n)" if "--" in one else ")") for one in given)


def sql_text(text: str) -> str:
    return _quoted(text, "'")


def _comparison(column: ListColumn, name: str, operator: str, value: str, origin: str) -> str:
    if allowed := values_of(column):
        value = value.lower()
        if column.type == "boolean" and value in _BOOLEANS:
            return f"{name} = {_BOOLEANS[value]}"
        if value not in allowed:
            advice = did_you_mean(value, allowed, f"Choose one of {', '.join(allowed)}.")
            raise _refused(f"“{column.heading}” is never “{_shown(value)}”.", advice)
        return f"{name} {'=' if operator == 'is' else 'is not'} {sql_text(value)}"
    if column.type in ("integer", "number"):
        number = re.sub("[, ]", "", value) if _GROUPED_DIGITS.fullmatch(value) else value
        if not _NUMBER.fullmatch(number):
            raise _refused(f"“{_shown(value)}” is not a number.", "Give one such as 3 or 0.5.")
        return f"{name} {_COMPARISONS[operator]} {number}"
    if operator in ("contains", "lacks"):
        found = f"contains({name}, {sql_text(value)})"
        return found if operator == "contains" else f"{found} is not 1"
    if column.type == "url":
        return _url_comparison(name, operator, value, origin)
    return _text_comparison(name, operator, value, is_list=column.type == "list")


def _url_comparison(name: str, operator: str, value: str, origin: str) -> str:
    """Compare in the form that URLs are stored in. Their case matters."""
    if operator == "ends":
        end = value if value.isascii() else (resolve(origin, f"/-{value}") or value).removeprefix(f"{origin}/-")
        return f"substr({name}, -{len(end)}) = {sql_text(end)}"
    is_partial_host = operator == "starts" and not value.startswith("/") and value.count("/") < 3 and ":" in value
    url = value if is_partial_host else resolve(origin, value) or value
    if operator == "starts":
        return f"substr({name}, 1, {len(url)}) = {sql_text(url)}"
    return f"{name} {'=' if operator == 'is' else 'is not'} {sql_text(url)}"


def _text_comparison(name: str, operator: str, value: str, *, is_list: bool) -> str:
    """Compare in any letter case. SQLite's own NOCASE is much quicker than `lower`, but knows only ASCII."""
    text = sql_text(value.lower())
    if is_list and operator in ("is", "not"):
        edge = sql_text(LIST_SEPARATOR)
        item = sql_text(f"{LIST_SEPARATOR}{value.lower()}{LIST_SEPARATOR}")
        return f"instr({edge} || lower(coalesce({name}, '')) || {edge}, {item}) {'>' if operator == 'is' else '='} 0"
    part = {"starts": f"substr({name}, 1, {len(value)})", "ends": f"substr({name}, -{len(value)})"}.get(operator, name)
    sign = "is not" if operator == "not" else "="
    return f"{part} {sign} {text} collate nocase" if value.isascii() else f"lower({part}) {sign} {text}"


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _shown(value: str) -> str:
    return shorten(printable(value), 40)


def _refused(message: str, next_action: str) -> InputError:
    return InputError("invalid_argument", message, next_action)
