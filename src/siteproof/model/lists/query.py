"""What a user can ask of a list."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict

from siteproof.model.results.findings import Severity
from siteproof.model.results.page_kinds import PageKind
from siteproof.model.results.structure import PageType


@dataclass(frozen=True, kw_only=True)
class Query:
    """The filters, columns, order and length of a view. A row must pass every filter that is given."""

    where: str | None = None  # An SQL condition over the list's columns.
    columns: str | Iterable[str] | None = None  # Names, or one text with commas between them.
    sort: str | None = None
    descending: bool = False
    limit: int | None = None
    offset: int = 0
    search: str | None = None  # Text to find in the row's URLs, or in a page's title or a link's text.

    # These choose pages: those listed, those with the finding, those with the link, or those that load the asset.
    segment: str | None = None
    template: str | None = None
    page_type: PageType | str | None = None
    url: str | None = None  # A pattern, or one page's full URL.
    page: str | None = None  # One page's URL or path.
    from_: str | None = None  # A known URL or its path, or else a pattern.

    rule: str | Iterable[str] | None = None  # For pages and findings.
    severity: Severity | str | None = None  # That or worse.
    cause: str | None = None  # For findings: an id, or its start.
    by_cause: bool = False  # Findings come in the order of their causes, not of their rules.
    kind: PageKind | None = None  # For pages.
    to: str | None = None  # For links, as `from_`. Links that are redirected to it count too.


class ViewOptions(TypedDict, total=False):
    """The keyword arguments that the Python API takes for every list. `Query` explains them."""

    where: str | None
    columns: str | Iterable[str] | None
    sort: str | None
    descending: bool
    limit: int | None
    offset: int
    search: str | None
    segment: str | None
    template: str | None
    page_type: PageType | str | None
