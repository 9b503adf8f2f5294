"""The tables that CSV and XLSX share. Columns have the names of the JSON's fields."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter

from siteproof.model.results.columns import NUMBER_WIDTH, SENTENCE_WIDTH, URL_WIDTH, in_order
from siteproof.model.results.page_kinds import kind_of
from siteproof.model.results.records import PAGE_COLUMNS, Cause, PageInfo
from siteproof.report.source import Reportable

Cell = str | int | float | bool | None
Row = tuple[Cell, ...]

_ID_WIDTH = 19
_LIST_SEPARATOR = " | "


@dataclass(frozen=True)
class Column:
    """A column of a table. `width` is in characters. `field` is the record's attribute, if it differs from `name`."""

    name: str
    width: int = NUMBER_WIDTH
    field: str | None = None


@dataclass(frozen=True)
class Table:
    """A table to export. Its rows can be read only once, and their text is not escaped."""

    name: str
    columns: tuple[Column, ...]
    rows: Iterator[Row]


_CAUSES = (
    Column("severity"),
    Column("title", 80),
    Column("count"),
    Column("pages"),
    Column("fix", 110),
    Column("rule_id", 28),
    Column("accepted"),
    Column("id", _ID_WIDTH),
)
_TASK = (
    Column("example", URL_WIDTH),
    Column("urgent"),
    Column("where", 30),
    Column("selector", 40),
    Column("why", 80),
    Column("markup", SENTENCE_WIDTH),
    Column("fixed_markup", SENTENCE_WIDTH),
    Column("rule_ids", 40),
    Column("templates", 40),
)
_TEMPLATES = (
    Column("name", 40),
    Column("page_type", 10),
    Column("pages"),
    Column("score"),
    Column("cause_count"),
    Column("url_patterns", URL_WIDTH),
    Column("examples", URL_WIDTH),
    Column("id", _ID_WIDTH),
)
_PARAMETERS = (
    Column("name", 24),
    Column("kind"),
    Column("role", 14),
    Column("urls_seen"),
    Column("urls_read"),
    Column("indexable"),
    Column("component", 30),
    Column("examples", URL_WIDTH),
)
_ISSUES = (
    Column("severity"),
    Column("rule_id", 28),
    Column("url", URL_WIDTH),
    Column("detail", SENTENCE_WIDTH),
    Column("target", URL_WIDTH),
    Column("line", field="evidence.line"),
    Column("snippet", SENTENCE_WIDTH, "evidence.snippet"),
    Column("accepted"),
    Column("accepted_reason", 30),
    Column("cause_id", _ID_WIDTH),
    Column("fingerprint", _ID_WIDTH),
    Column("column", field="evidence.column"),
    Column("selector", 40, "evidence.selector"),
)
# The columns of pages as first released. Spreadsheets may rely on their order, so newer columns come after them.
_FIRST_OF_PAGES = (
    *("url", "state", "status", "indexable", "title", "description", "canonical", "word_count", "depth", "inlinks"),
    *("equity", "in_sitemap", "lastmod", "response_ms", "size", "content_type", "rendered", "redirects_to"),
    *("blocked_by", "reached_from"),
)
_PAGES = [column for column in in_order(PAGE_COLUMNS, _FIRST_OF_PAGES) if column.value_type is not dict]
_PAGE_LISTS = [column.name for column in PAGE_COLUMNS if column.value_type is list]
_PAGE_MAPPINGS = [column for column in PAGE_COLUMNS if column.value_type is dict]
_LINKS = (
    Column("source", URL_WIDTH),
    Column("target", URL_WIDTH),
    Column("text", 40),
    Column("status"),
    Column("internal"),
    Column("place", 12),
    Column("line"),
)
_REDIRECTS = (
    Column("url", URL_WIDTH),
    Column("status"),
    Column("target", URL_WIDTH),
    Column("hops"),
    Column("final_url", URL_WIDTH),
    Column("final_status"),
)


def causes(audit: Reportable) -> Table:
    """Return the table of causes, each with the URL of one example and the names of its templates."""
    fields = _getter(_CAUSES)
    rows = ((*fields(cause), *_task_cells(cause, audit.template_names)) for cause in audit.causes())
    return Table("causes", (*_CAUSES, *_TASK), rows)


def templates(audit: Reportable) -> Table:
    return _table_with_lists("templates", _TEMPLATES, audit.templates())


def parameters(audit: Reportable) -> Table:
    return _table_with_lists("parameters", _PARAMETERS, audit.parameters())


def issues(audit: Reportable) -> Table:
    return _table("issues", _ISSUES, audit.issues())


def pages(audit: Reportable) -> Table:
    """Return the table of pages. Each key of a mapping, such as `extracted`, becomes a column at the end.

    The pages are read twice, since any of them may be the first to have a key.
    """
    keys = {
        (column.name, key): column.width
        for page in audit.pages()
        for column in _PAGE_MAPPINGS
        for key in getattr(page, column.name) or ()
    }
    columns = (
        *(Column(column.name, column.width) for column in _PAGES),
        *(Column(f"{name}.{key}", width) for (name, key), width in keys.items()),
    )
    return Table("pages", columns, (_page_row(page, keys) for page in audit.pages()))


def links(audit: Reportable) -> Table:
    return _table("links", _LINKS, audit.links())


def redirects(audit: Reportable) -> Table:
    return _table("redirects", _REDIRECTS, audit.redirects())


def _task_cells(cause: Cause, template_names: Mapping[str, str]) -> Row:
    where = (cause.where.name, cause.where.selector) if cause.where else (None, None)
    lists = (cause.rule_ids, [template_names.get(one, one) for one in cause.templates])
    markup = (text and _as_cell(text.splitlines()) for text in (cause.markup, cause.fixed_markup))
    example = cause.examples[0] if cause.examples else None
    return (example, cause.urgent, *where, cause.why, *markup, *map(_as_cell, lists))


def _page_row(page: PageInfo, keys: Iterable[tuple[str, str]]) -> Row:
    cells: dict[str, Cell] = {column.name: getattr(page, column.name) for column in _PAGES}
    if page.status is None or kind_of(page) == "unread":
        cells["indexable"] = None  # Not known, which is not the same as false.
    for name in _PAGE_LISTS:
        cells[name] = _as_cell(getattr(page, name))
    return (*cells.values(), *(_as_cell((getattr(page, name) or {}).get(key, "")) for name, key in keys))


def _as_cell(value: Cell | list[str]) -> Cell:
    return _LIST_SEPARATOR.join(value) if isinstance(value, list) else value


def _table(name: str, columns: tuple[Column, ...], records: Iterable[object]) -> Table:
    return Table(name, columns, map(_getter(columns), records))


def _table_with_lists(name: str, columns: tuple[Column, ...], records: Iterable[object]) -> Table:
    return Table(name, columns, (tuple(map(_as_cell, row)) for row in map(_getter(columns), records)))


def _getter(columns: tuple[Column, ...]) -> "attrgetter[Row]":
    """Return a function that reads a record's row of these columns."""
    return attrgetter(*(column.field or column.name for column in columns))
