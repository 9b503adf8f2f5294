"""Gives each URL a number, so that everything else can hold integers."""

from collections import deque
from collections.abc import Callable, Iterable

import msgspec

from siteproof.model.config.settings import Settings
from siteproof.model.url.query import QueryPolicy
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.url_hashes import UrlHashes

_MAX_CACHED_CHARS = 2_000_000  # About 35,000 ordinary URLs.


class UrlTable:
    """Maps URLs to ids and back, through the audit's `urls` table."""

    def __init__(self, file: AuditFile, settings: Settings, is_internal: Callable[[str], bool]) -> None:
        self._sql = file.sql
        self._policy = QueryPolicy(settings.query, settings.drop_param)
        self._one_per_path = settings.query == "ignore"
        self._is_internal = is_internal
        self._recent: dict[str, int] = {}
        self._hashed = UrlHashes()
        self._recent_characters = 0
        self._newest: deque[str] = deque(maxlen=500)
        self.size: int = self._sql.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
        """One more than the highest id. No URL has the id 0."""

    def id_of(self, url: str) -> int:
        """Return the id of a link's target, and add it if it is new. URLs that the query mode merges share an id."""
        if url_id := self._recent.get(url):
            return url_id
        if not (url_id := self._hashed.get(url)):
            url_id = self.find(url) or self._insert(self._policy.clean(url))
            self._hashed.add(url, url_id)
        if self._recent_characters > _MAX_CACHED_CHARS:
            self._recent_characters = 0
            self._recent.clear()
        self._recent[url] = url_id
        self._recent_characters += len(url)
        return url_id

    def ids_of(self, urls: Iterable[str]) -> list[int]:
        known = self._recent.get
        return [known(url) or self.id_of(url) for url in urls]

    def asset_id(self, url: str) -> int:
        """Return the id of an asset, and add it if it is new.

        An asset's query often is its identity, so the query mode `ignore` does not merge assets.
        """
        return self.exact_id(self._policy.clean(url)) if self._one_per_path else self.id_of(url)

    def exact_id(self, url: str) -> int:
        """Return the id of exactly this URL, whatever the query mode, and add it if it is new."""
        return self.find_exact(url) or self._insert(url)

    def exact_ids(self, urls: list[str]) -> list[int]:
        """Return the id of exactly each URL, and add the new ones. One query finds all that are known."""
        query = "SELECT url, urls.id FROM json_each(?) AS wanted CROSS JOIN urls ON url = wanted.value"
        ids: dict[str, int] = dict(self._sql.execute(query, (msgspec.json.encode(urls).decode(),)))
        for url in urls:
            if url not in ids:
                ids[url] = self._insert(url)
        return [ids[url] for url in urls]

    def find(self, url: str) -> int | None:
        """Return the id of a link's target under the audit's query mode, or None if it has none."""
        url = self._policy.clean(url)
        url_id = self.find_exact(url)
        if url_id is None and self._one_per_path and self._is_internal(url):
            address = url.partition("?")[0]
            query = "SELECT min(id) FROM urls WHERE url = ? OR (url >= ? AND url < ?)"
            url_id = self._sql.execute(query, (address, f"{address}?", f"{address}@")).fetchone()[0]
        return url_id

    def find_asset(self, url: str) -> int | None:
        """Return the id that `asset_id` gave, or None if it gave none."""
        return self.find_exact(self._policy.clean(url))

    def find_exact(self, url: str) -> int | None:
        row = self._sql.execute("SELECT id FROM urls WHERE url = ?", (url,)).fetchone()
        return row[0] if row else None

    def url_of(self, url_id: int) -> str:
        if (age := self.size - url_id) <= len(self._newest):  # The frontier asks for each URL just after it is added.
            return self._newest[-age]
        url: str = self._sql.execute("SELECT url FROM urls WHERE id = ?", (url_id,)).fetchone()[0]
        return url

    def _insert(self, url: str) -> int:
        query = "INSERT INTO urls (id, url, internal) VALUES (?, ?, ?)"
        self._sql.execute(query, (self.size, url, self._is_internal(url)))
        self._newest.append(url)
        self.size += 1
        return self.size - 1
