"""Decides which column of a table lists the URLs, and which says where they should redirect."""

import re
from collections import Counter
from dataclasses import dataclass

from siteproof.service.url_cells import invalid_list, looks_like_url, quoted
from siteproof.service.url_table import Row

_NOUN = r"(?:urls?|uris?|address(?:es)?|adresse|links?|pages?|paths?|loc|location)"
_OLD = re.compile(rf"(?:{_NOUN} ?)?(?:old|from|legacy|original|previous|current|redirect from)(?: ?{_NOUN})?")
_LISTED = re.compile(rf"(?:(?:page|full|top|landing) )?{_NOUN}|source(?: ?{_NOUN})?")
_INTENDED = re.compile(rf"(?:{_NOUN} ?)?(?:new|expected|should redirect to)(?: ?(?:{_NOUN}|redirect|target))*")
# In a crawler's export, these say what was seen and not what is wanted.
_DESTINATION = re.compile(rf"(?:to|target|destination|final|redirect(?:s|ed)?(?: to| target)?)(?: ?{_NOUN})?")
_MEASURED = re.compile(r"status code|content type|indexab|inlinks|anchor|crawl depth|word count|response time|title 1")
_OTHER_URL = re.compile(r"canonical|image|thumbnail|refer|source|found|parent|sitemap|encoded|hreflang|alternate|amp\b")
_HEADING_WITHIN = 50
_WIDEST_UNNAMED_MAP = 6


@dataclass(frozen=True)
class Columns:
    listed: int
    expected: int | None
    heading: Row | None


def is_heading_row(cells: list[str]) -> bool:
    names = [_name(cell) for cell in cells]
    return any(_OLD.fullmatch(name) or _LISTED.fullmatch(name) for name in names) and not any(
        map(looks_like_url, cells)
    )


def choose_columns(rows: list[Row], name: str, warnings: list[str]) -> Columns:
    heading = _heading(rows)
    body = [row for row in rows if heading is None or row.line > heading.line]
    names = dict(enumerate(map(_name, heading.cells))) if heading else {}
    urls = Counter(column for row in body for column, cell in enumerate(row.cells) if cell and looks_like_url(cell))
    filled = Counter(column for row in body for column, cell in enumerate(row.cells) if cell)
    with_urls = sorted(column for column in urls if 2 * urls[column] >= filled[column]) or sorted(urls)

    def named(pattern: re.Pattern[str], among: list[int]) -> list[int]:
        return [column for column in among if pattern.fullmatch(names.get(column, ""))]

    def label(column: int) -> str:
        return quoted(heading.cell(column)) if heading and heading.cell(column) else str(column + 1)

    is_export = sum(bool(_MEASURED.search(one)) for one in names.values()) >= 2
    # A named column counts even if its cells are wrong: they are then refused, not passed over.
    wanted = named(_INTENDED, list(names)) + ([] if is_export else named(_DESTINATION, list(names)))
    wanted = [column for column in wanted if urls[column] or not _is_flag(names[column], len(names))]
    wanted.sort(key=lambda column: not urls[column])
    sources = named(_OLD, sorted(urls)) or named(_LISTED, sorted(urls))
    unnamed = [column for column in with_urls if column not in wanted]
    listed = (sources or unnamed or named(_OLD, list(names)) or named(_LISTED, list(names)) or with_urls or [0])[0]
    expected = next((column for column in wanted if column != listed), None)
    others = [
        column
        for column in (with_urls if heading else sorted(urls))
        if column not in (listed, expected) and any(row.cell(column) not in ("", row.cell(listed)) for row in body)
    ]
    if expected is None and not is_export and len(names) <= _WIDEST_UNNAMED_MAP:
        candidates = [column for column in others if not _OTHER_URL.search(names.get(column, ""))]
        if len(candidates) > 1:
            raise invalid_list(
                f"{name} has URLs in columns {', '.join(map(label, sorted([listed, *candidates])))}.",
                'Head the column to read "URL", and the one with the redirect targets, if any, "Expected".',
            )
        if candidates:
            others.remove(expected := candidates[0])
            if heading:
                warnings.append(f"In {name}, column {label(expected)} was read as where each URL should redirect.")
    if others:
        hint = ' To check redirects against a column, head it "Expected".' if expected is None else ""
        warnings.append(
            f"In {name}, the URLs of column {label(listed)} were read, and not those of "
            f"{', '.join(map(label, others))}.{hint}"
        )
    return Columns(listed, expected, heading)


def _is_flag(name: str, width: int) -> bool:
    """In a wider table, a column such as "New" or "Redirect" that holds no URL is a yes or a no."""
    return width > 2 and " " not in name


def _heading(rows: list[Row]) -> Row | None:
    """The last row of known headings above the URLs, or else a row of several cells just above the first URL."""
    top = rows[:_HEADING_WITHIN]
    has_url = [any(map(looks_like_url, row.cells)) for row in top]
    known = None
    for row, is_data in zip(top, has_url, strict=True):
        if is_data and known:
            break
        if is_heading_row(row.cells):
            known = row
    if known or True not in has_url[1:] or has_url[0]:
        return known
    above = top[has_url.index(True) - 1]
    return above if sum(map(bool, above.cells)) > 1 and not any("://" in cell for cell in above.cells) else None


def _name(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading[:100].lower()))
