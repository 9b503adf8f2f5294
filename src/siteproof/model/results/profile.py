"""One URL in full, and across a site's audits."""

from typing import Literal

from msgspec import Struct

from siteproof.model.results.records import PageInfo


class IndexingCheck(Struct, frozen=True):
    """One thing that can keep a page out of search results. `passes` is null if it was not checked."""

    name: Literal["response", "robots_txt", "noindex", "canonical"]
    passes: bool | None
    detail: str


class Heading(Struct, frozen=True):
    level: int
    text: str
    line: int | None


class DataBlock(Struct, frozen=True):
    """A block of structured data, as JSON-LD. `fault` says why it cannot be read."""

    syntax: Literal["json-ld", "inline"]  # Microdata and RDFa are inline.
    line: int | None
    text: str
    fault: str | None


class UrlProfile(Struct, kw_only=True, frozen=True):
    """What an audit holds of a page, an asset or another site's URL, beyond its row in a list.

    `headings` has only those of level 1 unless `has_all_headings`. `loaded_by` holds the first of `loading_pages`.
    """

    url: str
    internal: bool
    state: str
    status: int | None
    failure: str | None
    content_type: str | None
    size: int | None
    final_url: str
    final_status: int | None
    indexing: list[IndexingCheck]
    headers: list[tuple[str, str]]
    headings: list[Heading]
    has_all_headings: bool
    structured_data: list[DataBlock]
    loaded_by: list[str]
    loading_pages: int


class PageVersion(Struct, kw_only=True, frozen=True):
    """A page in one audit. `page` is null if that did not find it. `changed` names what differs from the last read."""

    audit_id: str
    started_at: str
    page: PageInfo | None
    changed: list[str]
