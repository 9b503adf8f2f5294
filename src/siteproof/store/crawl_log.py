"""What the crawl writes as it goes, and the queues that it reads back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from siteproof.model.facts import Alternate, Link
from siteproof.model.outcomes import BlockReason
from siteproof.model.page import Page
from siteproof.store.audit_file import AuditFile
from siteproof.store.packing import pack_ids, text_hash, without_passwords

_BATCH = 512


class Queued(NamedTuple):
    position: int
    url_id: int
    url: str
    depth: int


class CrawlLog:
    def __init__(self, file: AuditFile) -> None:
        self._sql = file.sql
        self._pack = file.packer.pack
        self._unpack = file.packer.unpack

    def enqueue(self, url_id: int, depth: int, *, is_file: bool) -> None:
        query = "INSERT OR REPLACE INTO frontier (url_id, depth, is_file) VALUES (?, ?, ?)"
        self._sql.execute(query, (url_id, depth, is_file))

    def queued_depth(self, url_id: int) -> int | None:
        row = self._sql.execute("SELECT depth FROM frontier WHERE url_id = ?", (url_id,)).fetchone()
        return row[0] if row else None

    def queued_after(self, position: int) -> list[Queued]:
        query = """SELECT position, url_id, url, depth FROM frontier JOIN urls ON urls.id = url_id
            WHERE position > ? AND NOT is_file ORDER BY position LIMIT ?"""
        return [Queued(*row) for row in self._sql.execute(query, (position, _BATCH))]

    def listed_after(self, position: int) -> list[Queued]:
        """The sitemaps' URLs. One counts as a step from the start."""
        query = """SELECT position, url_id, url, 1 FROM sitemap_urls JOIN urls ON urls.id = url_id
            WHERE position > ? ORDER BY position LIMIT ?"""
        return [Queued(*row) for row in self._sql.execute(query, (position, _BATCH))]

    def add_sitemap_url(self, url_id: int, document: int, lastmod: str | None, alternates: list[Alternate]) -> None:
        query = "INSERT INTO sitemap_urls (url_id, document, lastmod, alternates) VALUES (?, ?, ?, ?)"
        self._sql.execute(query, (url_id, document, lastmod, self._pack(alternates) if alternates else None))

    def sitemap_alternates(self, url_id: int) -> list[Alternate]:
        row = self._sql.execute("SELECT alternates FROM sitemap_urls WHERE url_id = ?", (url_id,)).fetchone()
        return self._unpack(row[0], list[Alternate]) if row and row[0] else []

    def block(self, url_id: int, reason: BlockReason, *, is_page: bool) -> None:
        self._sql.execute("INSERT OR IGNORE INTO blocked VALUES (?, ?, ?)", (url_id, reason.value, is_page))

    def add_visit(
        self,
        page: Page,
        redirects_to: int | None,
        links: Mapping[int, Link] | None = None,
        assets: Sequence[int] = (),
        text: str = "",
    ) -> None:
        """Replaces an earlier visit to the URL, such as its status check."""
        visit = page.visit
        assert visit is not None
        title = without_passwords(page.title.value) if page.is_html and page.title else None
        description = without_passwords(page.description.value) if page.is_html and page.description else None
        self._sql.execute(
            "INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                page.id,
                visit.state.value,
                visit.status,
                visit.is_page,
                visit.hop,
                redirects_to,
                visit.attempts,
                visit.detail,
                visit.content_type,
                visit.size,
                visit.response_ms,
                visit.status == 200 and page.noindex is not None,
                page.indexable,
                page.html.word_count if page.is_html else None,
                title,
                description,
                page.canonical.value if page.canonical else None,
                text_hash(title) if title and _competes_in_search(page) else None,
                text_hash(description) if description and _competes_in_search(page) else None,
            ),
        )
        details = self._pack(list(links.values())) if links else None
        row = (page.id, self._pack(page.facts), details, self._pack(text) if text else None)
        self._sql.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", row)
        if links is not None:
            self._sql.execute(
                "INSERT OR REPLACE INTO links VALUES (?, ?, ?)", (page.id, pack_ids(links), pack_ids(assets))
            )


def _competes_in_search(page: Page) -> bool:
    """A shell's title is only a placeholder, so it duplicates nothing."""
    return page.indexable and not page.html.is_shell
