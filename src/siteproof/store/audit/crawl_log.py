"""What the crawl writes as it goes, and the queues that it reads back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import msgpack

from siteproof.model.config.target import ListedUrl
from siteproof.model.facts.likeness import ASPECTS, competes, likeness
from siteproof.model.facts.outcomes import BlockReason
from siteproof.model.facts.page import Page
from siteproof.model.facts.response import Alternate, Facts
from siteproof.model.markup.rendering import Lab
from siteproof.store.audit.checkpoints import VISIT_TABLES
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import PackedPage, pack_ids
from siteproof.store.audit.visit_row import is_noindex, visit_row
from siteproof.store.database import insert

FIRST_POSTPONED_ROUND = 1 << 40
"""URLs that wait for all other pages are in this round or a later one, whatever the crawl's order."""

_BATCH_ROWS = 512
_NOTHING_PACKED = PackedPage(None, None, None)
_INSERT_LIKENESS = f"""INSERT OR REPLACE INTO likeness (url_id, {", ".join(ASPECTS)}, sketch)
    VALUES (?, {"?, " * len(ASPECTS)}?)"""


class Queued(NamedTuple):
    """A URL that waits in the frontier or in a sitemap."""

    position: int
    url_id: int
    url: str
    depth: int
    round: int = 0  # In a sampled crawl: 1 for the first URL of its pattern, 2 for the second.


class CrawlLog:
    """Writes the crawl's queues, visits and links to the audit file."""

    def __init__(self, file: AuditFile) -> None:
        self._sql = file.sql
        self._pack = file.packer.pack
        self._unpack = file.packer.unpack

    def enqueue(self, url_id: int, depth: int, *, is_file: bool, round: int | None = None) -> None:
        """Put the URL at the end of the frontier."""
        query = "INSERT OR REPLACE INTO frontier (url_id, depth, is_file, round) VALUES (?, ?, ?, ?)"
        self._sql.execute(query, (url_id, depth, is_file, round))

    def earliest_round(self, *, postponed: bool = False) -> Queued | None:
        """Return the first queued URL of the lowest round, among the postponed URLs or among the others."""
        query = f"""SELECT position, url_id, url, depth, round FROM frontier JOIN urls ON urls.id = url_id
            WHERE round {">=" if postponed else "<"} {FIRST_POSTPONED_ROUND} ORDER BY round, position LIMIT 1"""
        row = self._sql.execute(query).fetchone()
        return Queued(*row) if row else None

    def ids_after_round(self, round: int) -> list[int]:
        return [url_id for (url_id,) in self._sql.execute("SELECT url_id FROM frontier WHERE round > ?", (round,))]

    def set_round(self, position: int, round: int | None) -> None:
        """Move the URL at this position to a round. With None, `earliest_round` no longer returns it."""
        self._sql.execute("UPDATE frontier SET round = ? WHERE position = ?", (round, position))

    def add_listed(self, url_ids: Sequence[int], rows: Sequence[ListedUrl]) -> None:
        """Store the rows of the user's URL list."""
        values = ((url_id, row.line, row.expected) for url_id, row in zip(url_ids, rows, strict=True))
        self._sql.executemany("INSERT OR IGNORE INTO url_list (url_id, line, expected) VALUES (?, ?, ?)", values)

    def queued_depth(self, url_id: int) -> int | None:
        row = self._sql.execute("SELECT depth FROM frontier WHERE url_id = ?", (url_id,)).fetchone()
        return row[0] if row else None

    def queued_after(self, position: int) -> list[Queued]:
        """Return the next batch of pages in the frontier after this position."""
        query = """SELECT position, url_id, url, depth, coalesce(round, 0) FROM frontier JOIN urls ON id = url_id
            WHERE position > ? AND NOT is_file ORDER BY position LIMIT ?"""
        return [Queued(*row) for row in self._sql.execute(query, (position, _BATCH_ROWS))]

    def listed_after(self, position: int) -> list[Queued]:
        """Return the next batch of the sitemaps' URLs after this position. Each counts as one step from the start."""
        query = """SELECT position, url_id, url, 1 FROM sitemap_urls JOIN urls ON urls.id = url_id
            WHERE position > ? ORDER BY position LIMIT ?"""
        return [Queued(*row) for row in self._sql.execute(query, (position, _BATCH_ROWS))]

    def add_sitemap_url(self, url_id: int, document: int, lastmod: str | None, alternates: list[Alternate]) -> None:
        query = "INSERT INTO sitemap_urls (url_id, document, lastmod, alternates) VALUES (?, ?, ?, ?)"
        self._sql.execute(query, (url_id, document, lastmod, self._pack(alternates) if alternates else None))

    def remove_sitemap_url(self, url_id: int) -> None:
        self._sql.execute("DELETE FROM sitemap_urls WHERE url_id = ?", (url_id,))

    def sitemap_alternates(self, url_id: int) -> list[Alternate]:
        row = self._sql.execute("SELECT alternates FROM sitemap_urls WHERE url_id = ?", (url_id,)).fetchone()
        return self._unpack(row[0], list[Alternate]) if row and row[0] else []

    def block(self, url_id: int, reason: BlockReason, *, is_page: bool) -> None:
        """Record why the URL is not requested. The first reason stays."""
        query = "INSERT OR IGNORE INTO blocked (url_id, reason, is_page) VALUES (?, ?, ?)"
        self._sql.execute(query, (url_id, reason.value, is_page))

    def unblock_action(self, url_id: int) -> bool:
        """Remove the block on a URL that looked like an action. Return False if it is blocked for another reason."""
        self._sql.execute("DELETE FROM blocked WHERE url_id = ? AND reason = 'action'", (url_id,))
        return self._sql.execute("SELECT 1 FROM blocked WHERE url_id = ?", (url_id,)).fetchone() is None

    def count_actions(self) -> int:
        """Return how many URLs were not requested because they may be actions."""
        query = "SELECT count(*) FROM blocked WHERE reason = 'action' AND url_id NOT IN (SELECT url_id FROM visits)"
        return int(self._sql.execute(query).fetchone()[0])

    def add_recheck(self, url_id: int) -> None:
        """Record that the URL is read only to recheck an earlier finding, so it is no fault if it is gone."""
        self._sql.execute("INSERT OR IGNORE INTO rechecks (url_id) VALUES (?)", (url_id,))

    def remove_rechecks(self, url_ids: Sequence[int]) -> None:
        for url_id in url_ids:
            self._sql.execute("DELETE FROM rechecks WHERE url_id = ?", (url_id,))

    def html_urls(self) -> Iterator[str]:
        """Yield the URL of each page whose HTML was read."""
        return (url for (url,) in self._sql.execute("SELECT url FROM links JOIN urls ON id = url_id"))

    def add_links(self, url_id: int, targets: Sequence[int], assets: Sequence[int]) -> None:
        query = "INSERT OR REPLACE INTO links (url_id, targets, assets) VALUES (?, ?, ?)"
        self._sql.execute(query, (url_id, pack_ids(targets), pack_ids(assets)))

    def add_validators(self, page: Page) -> None:
        """Store the page's ETag and Last-Modified, if they can be sent back unchanged in a conditional request."""
        values = (page.headers.get(name) for name in ("etag", "last-modified"))
        etag, modified = (
            one if one and one.isascii() and one.isprintable() and len(one) < 1000 else None for one in values
        )
        if etag or modified:
            query = "INSERT OR REPLACE INTO validators (url_id, etag, last_modified) VALUES (?, ?, ?)"
            self._sql.execute(query, (page.id, etag, modified))

    def add_visit(self, page: Page, redirects_to: int | None, packed: PackedPage = _NOTHING_PACKED) -> None:
        """Store the response to a URL and its facts. This replaces an earlier visit, such as its status check."""
        insert(self._sql, "visits", visit_row(page, redirects_to), replace=True)
        query = "INSERT OR REPLACE INTO facts (url_id, facts, link_details, ids, text) VALUES (?, ?, ?, ?, ?)"
        self._sql.execute(query, (page.id, self._pack(page.facts), packed.link_details, packed.ids, packed.text))
        if packed.html:
            query = "INSERT OR REPLACE INTO sources (url_id, html, rendered) VALUES (?, ?, ?)"
            self._sql.execute(query, (page.id, packed.html, packed.rendered))
        self._add_likeness(page)
        self._add_structure(page)

    def forget_visit(self, url_id: int) -> None:
        """Delete the response to a URL, with its facts and links."""
        for table in VISIT_TABLES:
            self._sql.execute(f"DELETE FROM {table} WHERE url_id = ?", (url_id,))

    def add_vitals(self, url_id: int, vitals: Lab) -> None:
        """Add a browser's measurements to the stored facts of a page."""
        facts = self._unpack(
            self._sql.execute("SELECT facts FROM facts WHERE url_id = ?", (url_id,)).fetchone()[0], Facts
        )
        facts.vitals = vitals
        self._sql.execute("UPDATE facts SET facts = ? WHERE url_id = ?", (self._pack(facts), url_id))

    def update_facts(self, page: Page) -> None:
        """Store a page's facts again, after the results of its custom checks and columns have changed."""
        extracted = visit_row(page, None)["extracted"]
        self._sql.execute("UPDATE facts SET facts = ? WHERE url_id = ?", (self._pack(page.facts), page.id))
        self._sql.execute("UPDATE visits SET extracted = ? WHERE url_id = ?", (extracted, page.id))

    def update_indexability(self, page: Page) -> None:
        """Store again whether the page is indexable, after its directives have changed."""
        query = "UPDATE visits SET noindex = ?, indexable = ? WHERE url_id = ?"
        self._sql.execute(query, (is_noindex(page), page.indexable, page.id))
        self._sql.execute("DELETE FROM likeness WHERE url_id = ?", (page.id,))
        self._add_likeness(page)

    def _add_structure(self, page: Page) -> None:
        """Store the little that the model of the site needs of a page, so that it need not read all the facts."""
        if html := page.facts.html:
            query = "INSERT OR REPLACE INTO structure (url_id, skeleton, signs) VALUES (?, ?, ?)"
            signs = msgpack.encode(html.signs) if html.signs.heading or html.signs.words else None
            self._sql.execute(query, (page.id, html.structure.skeleton, signs))

    def _add_likeness(self, page: Page) -> None:
        """Store the hashes by which the page's duplicates are found, if it can compete with others in search."""
        if competes(page):
            row = (page.id, *[likeness(page, aspect) for aspect in ASPECTS], page.html.prose.sketch)
            self._sql.execute(_INSERT_LIKENESS, row)
