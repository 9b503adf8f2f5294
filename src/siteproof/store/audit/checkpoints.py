"""What an unfinished audit keeps so that it can be resumed. A finished one has none of it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import xxhash

from siteproof.store.audit.file import AuditFile

T = TypeVar("T")
V = TypeVar("V", int, str, bytes)

_MAX_CACHED_ENTRIES = 50_000
VISIT_TABLES = ("visits", "facts", "links", "likeness", "structure", "sources", "validators")
_URL_TABLES = (*VISIT_TABLES, "frontier", "url_list", "sitemap_urls", "blocked", "rechecks")


def key_of(*parts: object) -> int:
    """Return an integer key for these values. Unlike `hash`, it is the same in every process."""
    return xxhash.xxh3_64_intdigest(repr(parts).encode()) >> 1


class CheckpointLog(Generic[V]):
    """A mapping with integer keys that may be too large for memory. Its changes are saved only at a checkpoint."""

    def __init__(self, saved: "Checkpoints", name: str) -> None:
        self._saved = saved
        self._name = name
        self._cache: dict[int, V] = {}
        self._changed: dict[int, V] = {}
        self._is_all_cached = next(saved.items(name), None) is None
        self._was_cleared = False

    def get(self, key: int) -> V | None:
        if self._is_all_cached or key in self._cache:
            return self._cache.get(key)
        if (value := self._saved.read(self._name, key)) is not None:
            self._cache[key] = value
        return self._cache.get(key)

    def __setitem__(self, key: int, value: V) -> None:
        self._cache[key] = self._changed[key] = value

    def count(self: "CheckpointLog[int]", key: int) -> int:
        """Add one to the key's value, and return the sum."""
        self[key] = total = (self.get(key) or 0) + 1
        return total

    def clear(self) -> None:
        self._cache, self._changed = {}, {}
        self._is_all_cached = self._was_cleared = True

    def save(self) -> None:
        """Write the changes to the file, and empty the cache if it has grown too large."""
        if self._was_cleared:
            self._saved.remove_all(self._name)
        self._saved.write(self._name, self._changed.items())
        self._changed, self._was_cleared = {}, False
        if len(self._cache) > _MAX_CACHED_ENTRIES:
            self._cache, self._is_all_cached = {}, False


class Checkpoints:
    """Reads and writes the `checkpoint` table, and rolls the crawl's tables back to a checkpoint."""

    def __init__(self, file: AuditFile) -> None:
        self._file = file
        self._sql = file.sql
        self._logs: list[CheckpointLog[Any]] = []

    def open_log(self, name: str) -> CheckpointLog[Any]:
        """Return the mapping with this name, and save it with every checkpoint from now on."""
        self._logs.append(CheckpointLog(self, name))
        return self._logs[-1]

    def save_logs(self) -> None:
        for log in self._logs:
            log.save()

    def put(self, name: str, value: object, key: int = 0) -> None:
        """Pack a value of any type, and store it under the name and key."""
        self.write(name, [(key, self._file.packer.pack(value))])

    def get(self, name: str, kind: type[T], key: int = 0) -> T | None:
        """Return the value that `put` stored under the name and key, or None."""
        with self._file.errors():
            blob = self.read(name, key)
            return self._file.packer.unpack(blob, kind) if blob else None

    def write(self, name: str, items: Iterable[tuple[int, int | str | bytes]]) -> None:
        """Store values under the name, by key, without packing them."""
        query = """INSERT INTO checkpoint (name, key, value) VALUES (?, ?, ?)
            ON CONFLICT (name, key) DO UPDATE SET value = excluded.value"""
        self._sql.executemany(query, ((name, key, value) for key, value in items))

    def read(self, name: str, key: int = 0) -> Any:
        """Return the raw value under the name and key, or None."""
        row = self._sql.execute("SELECT value FROM checkpoint WHERE name = ? AND key = ?", (name, key)).fetchone()
        return row[0] if row else None

    def items(self, name: str) -> Iterator[tuple[int, Any]]:
        return self._file.rows("SELECT key, value FROM checkpoint WHERE name = ? ORDER BY key", name)

    def remove(self, name: str, keys: Iterable[int]) -> None:
        self._sql.executemany("DELETE FROM checkpoint WHERE name = ? AND key = ?", ((name, key) for key in keys))

    def remove_all(self, name: str) -> None:
        self._sql.execute("DELETE FROM checkpoint WHERE name = ?", (name,))

    def discard(self) -> None:
        """Delete the whole checkpoint."""
        self._sql.execute("DELETE FROM checkpoint")

    def frontier_end(self) -> int:
        """Return the position of the URL that was queued last, or 0."""
        return int(self._sql.execute("SELECT coalesce(max(position), 0) FROM frontier").fetchone()[0])

    def rewind(self, url_count: int, frontier_end: int) -> None:
        """Delete the URLs that were numbered or queued after a checkpoint, with all that is stored about them."""
        self._sql.execute("DELETE FROM urls WHERE id >= ?", (url_count,))
        self._sql.execute("DELETE FROM frontier WHERE position > ?", (frontier_end,))
        for table in _URL_TABLES:
            self._sql.execute(f"DELETE FROM {table} WHERE url_id >= ?", (url_count,))

    def forget_visits(self, url_ids: list[int], was_blocked: Callable[[int], bool]) -> None:
        """Delete the visits to these URLs, and unblock each URL that `was_blocked` says was not yet blocked.

        `was_blocked` describes the checkpoint that is being resumed. Blocks of off-origin URLs always stay.
        """
        for table in VISIT_TABLES:
            self._sql.executemany(f"DELETE FROM {table} WHERE url_id = ?", zip(url_ids))
        blocked = self._file.rows("SELECT url_id FROM blocked WHERE reason != 'off_origin'")
        late = [row for row in blocked if not was_blocked(row[0])]
        self._sql.executemany("DELETE FROM blocked WHERE url_id = ?", late)
