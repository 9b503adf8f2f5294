"""Reads what the crawl stored of the structure of pages."""

from collections.abc import Iterator

from msgspec import Struct

from siteproof.model.markup.structure import Structure
from siteproof.store.audit.file import AuditFile

_SKELETONS = "SELECT urls.id, url, skeleton FROM structure JOIN urls ON urls.id = url_id"


class _HtmlStructure(Struct):
    structure: Structure = Structure()


class _FactsStructure(Struct):
    """The part of `Facts` that is needed here. Decoding skips the rest."""

    html: _HtmlStructure | None = None
    raw: "_FactsStructure | None" = None


class StoredStructure:
    def __init__(self, file: AuditFile) -> None:
        self._file = file

    def skeletons(self) -> Iterator[tuple[int, str, bytes]]:
        """Yield the id, URL and skeleton of each page that has one, in order of id."""
        return self._file.rows(f"{_SKELETONS} WHERE length(skeleton) > 0 ORDER BY url_id")

    def skeletons_of(self, url_ids: list[int]) -> Iterator[tuple[int, str, bytes]]:
        """Yield the same for some pages, in the order given."""
        query = """SELECT urls.id, url, skeleton FROM json_each(?) AS wanted
            CROSS JOIN structure ON url_id = wanted.value CROSS JOIN urls ON urls.id = url_id"""
        return self._file.rows(query, str(url_ids))

    def urls(self) -> Iterator[tuple[int, str]]:
        """Yield the id and URL of each page that has a skeleton."""
        return self._file.rows(
            "SELECT urls.id, url FROM structure JOIN urls ON urls.id = url_id WHERE length(skeleton) > 0"
        )

    def structures(self, url_id: int) -> list[Structure]:
        """Return a page's structure and, if it was rendered, that of the HTML which the server sent."""
        for (packed,) in self._file.rows("SELECT facts FROM facts WHERE url_id = ?", url_id):
            with self._file.errors():
                facts = self._file.packer.unpack(packed, _FactsStructure)
            return [one.html.structure for one in (facts, facts.raw) if one and one.html]
        return []

    def earlier_templates(self) -> Iterator[tuple[int, str]]:
        """Yield the id of each page that the earlier audit had too, with the id of its template there."""
        return self._file.rows("SELECT url_id, template FROM earlier_templates")
