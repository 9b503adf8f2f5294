"""Catches the comparisons in a user's condition that SQLite accepts, but that could never match."""

import re
from collections.abc import Sequence

from siteproof.model.errors import did_you_mean
from siteproof.model.lists.columns import ListColumn
from siteproof.store.lists.condition import quoted, refused

_TEXT = r"'(?:[^']|'')*+'"
_COMPARISON = re.compile(
    rf"""{_TEXT}
    | (?P<name> `(?:[^`]|``)*+` | [\w.]++ )
      (?: \s*+ (?P<operator> ==? | != | <> | is \s++ not \b | is \b | (?: not \s++ )? (?: in | like | glob ) \b ) \s*+
          (?P<value> null \b | {_TEXT} (?! \s*+ (?: \|\| | collate ) ) | \( (?: \s*+ {_TEXT} \s*+ ,? )++ \) ) )?""",
    re.VERBOSE | re.IGNORECASE,
)
_BOOLEANS = {"'true'": "1", "'yes'": "1", "'false'": "0", "'no'": "0"}


def as_meant(expression: str, columns: Sequence[ListColumn]) -> str:
    """Return the expression with an empty list as null and 'true' as true. Raise InputError for an impossible value."""
    by_name = {column.name.lower(): column for column in columns}

    def rewritten(match: re.Match[str]) -> str:
        if not match["value"] or not (column := by_name.get(match["name"].strip("`").lower())):
            return match[0]
        operator, value = match["operator"].lower(), match["value"]
        if value.lower() == "null":
            if not operator.startswith("is"):
                raise refused("nothing equals null", f"Write: {match['name']} is null, or is not null.")
            return f"nullif({quoted(column.name)}, '') {operator} null" if column.type == "list" else match[0]
        if column.type == "boolean" and value.lower() in _BOOLEANS:
            return f"{match['name']} {operator} {_BOOLEANS[value.lower()]}"
        for text in re.findall(_TEXT, value):
            _check_value(column, text[1:-1], is_pattern=operator.endswith(("like", "glob")))
        return match[0]

    return _COMPARISON.sub(rewritten, expression)


def _check_value(column: ListColumn, text: str, *, is_pattern: bool) -> None:
    if column.choices and text and not is_pattern and text not in column.choices:
        next_action = did_you_mean(text.lower(), column.choices, f"Its values are {', '.join(column.choices)}.")
        raise refused(f"{column.name} is never '{text}'", next_action)
    if column.name in ("url", "source", "final_url") and text.startswith("/"):
        next_action = f"Give the whole URL, or write: {column.name} like '%{text.replace('*', '%')}'."
        raise refused(f"{column.name} starts with its scheme and host, and not with a /", next_action)
