"""Cuts a page's source into rows that can be read, marked and compared, even if it is minified."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import NamedTuple

_MAX_WHOLE_LINE_CHARS = 300
_MAX_ROW_CHARS = 900
_CONTEXT_ROWS = 3
_MAX_ROWS_TO_ALIGN = 8000  # Aligning takes quadratic time at worst, so larger differences are shown as one block.
# A long line is cut where its content says, so that an edit moves no other row's ends.
_CUT = re.compile(r"<(?!/|(?:b|i|em|strong|span|code|br|small|su[bp])[\s>/])[a-z!]", re.IGNORECASE)


class Row(NamedTuple):
    """A line, or a part of a long one. Both numbers count from 1."""

    line: int
    column: int
    text: str


class Spot(NamedTuple):
    """The characters of one row that are marked."""

    row: int
    start: int
    end: int


class Pair(NamedTuple):
    """One row of two documents side by side. With neither side, it stands for `skipped` rows that are the same."""

    old: Row | None
    new: Row | None
    is_changed: bool = False
    skipped: int = 0


def rows_of(html: str) -> list[Row]:
    rows = []
    for number, line in enumerate(html.removesuffix("\n").split("\n"), 1):
        if len(line) <= _MAX_WHOLE_LINE_CHARS:
            rows.append(Row(number, 1, line))
            continue
        for start, end in pairwise(sorted({0, *(cut.start() for cut in _CUT.finditer(line)), len(line)})):
            places = range(start, end, _MAX_ROW_CHARS)
            rows += (Row(number, at + 1, line[at : min(at + _MAX_ROW_CHARS, end)]) for at in places)
    return rows


def spot_at(rows: Sequence[Row], line: int, column: int | None) -> Spot | None:
    """Return the start tag at a position, or with no column the first row of the line. None if it is past the end."""
    index = bisect_right(rows, (line, column or 1), key=lambda row: (row.line, row.column)) - 1
    if index < 0 or (row := rows[index]).line != line:
        return None
    start = (column or 1) - row.column
    if not column or start >= len(row.text):
        return Spot(index, 0, len(row.text))
    return Spot(index, start, row.text.find(">", start) + 1 or len(row.text))


def spot_of_text(rows: Sequence[Row], line: int, text: str) -> Spot | None:
    """Return where a line first has the text, in any case, or else the start of that line."""
    first = spot_at(rows, line, None)
    if first is None:
        return None
    of_line = rows[first.row : bisect_right(rows, line, key=lambda row: row.line)]
    found = re.search(re.escape(text), "".join(row.text for row in of_line), re.IGNORECASE) if text else None
    if found is None or (spot := spot_at(rows, line, found.start() + 1)) is None:
        return first
    return spot._replace(end=min(spot.start + len(found[0]), len(rows[spot.row].text)))


def side_by_side(old: Sequence[Row], new: Sequence[Row]) -> list[Pair]:
    """Return the rows that differ, beyond their indentation, each with a few around it. It is empty if none does."""
    pairs: list[Pair] = []
    blocks = list(_blocks([row.text.strip() for row in old], [row.text.strip() for row in new]))
    if all(is_same for is_same, _, _ in blocks):
        return pairs
    for number, (is_same, in_old, in_new) in enumerate(blocks):
        both = [Pair(*rows, not is_same) for rows in zip_longest(old[in_old], new[in_new])]
        first, last = _CONTEXT_ROWS * (number > 0), _CONTEXT_ROWS * (number < len(blocks) - 1)
        if is_same and (skipped := len(both) - first - last) > 1:
            both[first : first + skipped] = [Pair(None, None, skipped=skipped)]
        pairs += both
    return pairs


def _blocks(old: list[str], new: list[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Yield each run of rows, with whether it is the same in both, and where it is in each."""
    head = _common_rows(old, new)
    tail = _common_rows(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    if head:
        yield True, slice(head), slice(head)
    if max(old_end, new_end) - head > _MAX_ROWS_TO_ALIGN:
        yield False, slice(head, old_end), slice(head, new_end)
    else:
        for tag, a, b, c, d in SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_opcodes():
            yield tag == "equal", slice(head + a, head + b), slice(head + c, head + d)
    if tail:
        yield True, slice(old_end, None), slice(new_end, None)


def _common_rows(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (one, other) in pairs if one != other), min(len(old), len(new)))
