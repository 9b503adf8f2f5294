"""How a column of the list of pages is declared. Each field of `PageInfo` is annotated with a `PageColumn`."""

from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from msgspec import Struct, structs

URL_WIDTH = 50
SENTENCE_WIDTH = 60
NUMBER_WIDTH = 8


class PageColumn(Struct, frozen=True):
    """Says where a page's value is stored and how it is shown. Every interface is built from these declarations.

    To add a column, add an annotated field at the end of `PageInfo`. Unless `sql` works the value out from others,
    also add the column to its table in the newest step in store/audit/schema.py, and write the value: one from a
    page's facts belongs in store/audit/visit_row.py. Older audits have null for it, so its type must allow None.
    """

    table: str  # The `pages` view joins this table by its `url_id`.
    sql: str | None = None  # The view's expression. By default it is the table's column with the field's name.
    known_if: str | None = None  # A condition on the view's columns. Where it does not hold, the record has None.
    masked: bool = True  # Whether secrets are masked in its text.
    heading: str | None = None  # By default its name, as words.
    help: str = ""  # A sentence for the documentation and the dashboard.
    is_default: bool = False  # Whether a table shows it when no columns are chosen.
    width: int = NUMBER_WIDTH  # In characters, in a workbook.

    # `declared_columns` fills these in from the field.
    name: str = ""
    value_type: Any = None  # The field's type, without None and without arguments: `list` for `list[str] | None`.
    nullable: bool = False


def declared_columns(record: type[Struct]) -> tuple[PageColumn, ...]:
    """Return the declaration of each of the record's fields, in their order."""
    columns = []
    for field in structs.fields(record):
        match get_args(field.type):
            case (field_type, PageColumn() as column, *_):
                options = get_args(field_type) if get_origin(field_type) in (Union, UnionType) else (field_type,)
                value_type, nullable = _plain_type(options[0]), NoneType in options
                columns.append(structs.replace(column, name=field.name, value_type=value_type, nullable=nullable))
            case _:
                raise TypeError(f"Declare {record.__name__}.{field.name} as Annotated[its type, PageColumn(...)].")
    return tuple(columns)


def _plain_type(annotation: Any) -> Any:
    origin = get_origin(annotation)
    return type(get_args(annotation)[0]) if origin is Literal else origin or annotation


def in_order(columns: Sequence[PageColumn], first: Sequence[str]) -> list[PageColumn]:
    """Return the columns named in `first`, and then the rest. This keeps an output's released order."""
    by_name = {column.name: column for column in columns}
    return [*(by_name.pop(name) for name in first), *by_name.values()]
