"""Splits a text file of URLs into rows and cells."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from siteproof.model.text import decode_file, unicode_encoding
from siteproof.service.url_cells import cleaned, invalid_list, looks_like_url, quoted
from siteproof.service.url_columns import is_heading_row
from siteproof.service.url_table import MAX_ROWS, Row, Table, is_comment, too_large

_SEPARATORS = "\t,;|"
_SAMPLED_LINES = 200
_SAMPLED_CHARACTERS = 20_000
_DECLARATION = re.compile(r'\s*"?sep=(.)"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
_TRAILING_COMMENT = re.compile(r"\s#(?:\s.*|[^\W\d].*)?$")
_SECOND_URL = re.compile(r'[\t,;|][ "]?(?:https?:)?/')
_ARROWS = ("->", "=>", "→")


def read_text_table(data: bytes, name: str) -> Table:
    text = decode_file(data)
    if "\0" in text:
        raise invalid_list(f"The URL list {name} is not text.", "Save it as CSV, as XLSX, or with one URL a line.")
    if text.count("\n") > MAX_ROWS:
        raise too_large(name, f"{MAX_ROWS:,} lines")
    table = Table([], encoding_guessed=not unicode_encoding(data) and not _is_utf8(data))
    if declared := _DECLARATION.match(text):
        table.separator = declared[1]
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    lines = text.split("\n")
    table.separator = table.separator or _separator(lines, name, table.warnings)
    rows = _records(lines, table.separator, name) if table.separator else _plain_rows(lines)
    table.rows = [row for row in rows if any(row.cells)]
    return table


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _separator(lines: list[str], name: str, warnings: list[str]) -> str | None:
    """URLs may hold commas, semicolons and bars, so one of these separates columns only on evidence."""
    filled = (line[:_SAMPLED_CHARACTERS] for line in lines if line.strip() and not is_comment(cleaned(line)))
    sample = list(islice(filled, _SAMPLED_LINES))
    sample += islice(filter(_SECOND_URL.search, filled), _SAMPLED_LINES)  # The second column may start late.
    splits = {separator: [_cells(line, separator) for line in sample] for separator in _SEPARATORS}
    widths = {separator: _heading_width(rows) for separator, rows in splits.items()}
    if max(widths.values()) > 1:
        return max(widths, key=widths.__getitem__)
    if "\t" in "".join(line.strip() for line in sample):
        return "\t"
    proofs = {separator: _proofs(sample, rows, separator) for separator, rows in splits.items()}
    best = max(proofs, key=proofs.__getitem__)
    if proofs[best]:
        if proofs[best] < sum(len(cells) > 1 and any(map(looks_like_url, cells)) for cells in splits[best]):
            warnings.append(_ends_urls(best, name))
        return best
    if any(widths.values()):  # One heading, so one column.
        return None
    for separator, rows in splits.items():
        counts = {len(cells) for cells in rows if any(map(looks_like_url, cells))}
        if len(sample) > 1 and counts and min(counts) > 1:
            if name.lower().endswith(".csv") and len(counts) == 1:
                warnings.append(_ends_urls(separator, name))
                return separator
            warnings.append(f'In {name}, "{separator}" was read as part of each URL. If it is not, add a heading row.')
    return None


def _ends_urls(separator: str, name: str) -> str:
    return f'In {name}, "{separator}" was read as the end of a URL. Quote any URL that holds one.'


def _cells(line: str, separator: str) -> list[str]:
    return [cleaned(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _heading_width(rows: list[list[str]]) -> int:
    """The number of headings, if the rows below bear them out. A title may hold a comma too."""
    for position, cells in enumerate(rows):
        if is_heading_row(cells):
            below = [len(row) for row in rows[position + 1 :] if any(map(looks_like_url, row))]
            if len(cells) == 1 or not below or 2 * sum(width > 1 for width in below) >= len(below):
                return len(cells)
    return 0


def _proofs(lines: list[str], rows: list[list[str]], separator: str) -> int:
    """How many lines make sense only as several cells."""
    count = 0
    for line, cells in zip(lines, rows, strict=True):
        if len(cells) < 2 or not any(map(looks_like_url, cells)):
            continue
        first = cells[0]
        # After a query, another URL may be a parameter's value. After a path, it is another column.
        second_url = any(re.match(r"https?://|/", cell, re.IGNORECASE) for cell in cells[1:])
        in_query = "?" in first and not all(len(row) > 1 for row in rows if any(map(looks_like_url, row)))
        uncommented = _TRAILING_COMMENT.sub("", line).strip()
        count += separator in uncommented and bool(
            (second_url and not in_query)
            or (not looks_like_url(first) and not any(other in first for other in ("://", '"')))
            or line.lstrip().startswith('"')
            or uncommented.endswith(separator)
            or re.search(r'[\s"]', uncommented.partition(separator)[2].partition("/")[0])
        )
    return count


def _records(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    position = 0

    def unread() -> Iterator[str]:
        nonlocal position
        while position < len(lines):
            position += 1
            yield lines[position - 1] + "\n"

    reader = csv.reader(unread(), delimiter=separator, skipinitialspace=True)
    while (start := position) < len(lines):
        if is_comment(lines[start].lstrip(' "\ufeff')):
            position += 1
            continue
        try:
            cells = next(reader)
            if position > start + 1:  # A stray quote would swallow the rows below it.
                next(csv.reader(lines[start:position], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            message = f"{name}, line {start + 1}: {quoted(lines[start])} has an open quote, or a huge cell."
            raise invalid_list(message, "Close or remove the quote, or shorten the cell.") from None
        if cells:
            cells[-1] = _TRAILING_COMMENT.sub("", cells[-1].rstrip())
        yield Row(start + 1, [cleaned(cell) for cell in cells])


def _plain_rows(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        text = cleaned(line)
        if text and not is_comment(line.strip()) and not is_comment(text):
            text = cleaned(_TRAILING_COMMENT.sub("", text))
            words = [cleaned(word) for word in text.split() if word not in _ARROWS]
            is_pair = len(words) > 1 and looks_like_url(words[0]) and looks_like_url(words[1])
            yield Row(number, words if is_pair else [text])
