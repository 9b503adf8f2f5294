"""Reads how a finished audit's URLs answered, and where their redirects end, with secrets masked."""

from collections.abc import Iterator
from typing import NamedTuple

from siteproof.model.facts.outcomes import State, Verdict, verdict_of
from siteproof.model.results.records import RedirectInfo
from siteproof.store.audit.file import AuditFile
from siteproof.store.masking import Masker

_MAX_HOPS = 50
_MAX_CACHED_URLS = 50_000
_SELECT = """SELECT urls.id, url, internal, state, status, redirects_to, size, content_type FROM json_each(?) AS wanted
    CROSS JOIN urls ON urls.id = wanted.value LEFT JOIN visits ON url_id = urls.id"""
_IS_BROKEN = {Verdict.OK: False, Verdict.BROKEN: True, Verdict.FAILED: True}


class Target(NamedTuple):
    """A URL that is linked to or loaded. `size` and `content_type` are those of `final_url`."""

    target: str
    internal: bool
    status: int | None
    final_url: str
    final_status: int | None
    broken: bool | None
    size: int | None
    content_type: str | None


class _Response(NamedTuple):
    id: int
    url: str
    internal: int
    state: str | None
    status: int | None
    redirects_to: int | None
    size: int | None
    content_type: str | None


class Targets:
    def __init__(self, file: AuditFile) -> None:
        self._file = file
        self._mask = Masker(file).mask
        self._cache: dict[int, Target] = {}

    def of(self, url_ids: list[int]) -> list[Target]:
        """Return the URL and response of each id. One query reads all that are not in the cache."""
        cache = self._cache
        if len(cache) > _MAX_CACHED_URLS:
            cache.clear()
        if missing := [url_id for url_id in url_ids if url_id not in cache]:
            cache.update((one.id, self._followed(one)) for one in self._responses(missing))
        return [cache[url_id] for url_id in url_ids]

    def redirects(self) -> Iterator[RedirectInfo]:
        """Yield each of the site's URLs that redirects, with where its chain ends."""
        query = """SELECT url_id, status FROM visits JOIN urls ON id = url_id
            WHERE redirects_to IS NOT NULL AND internal ORDER BY url_id"""
        for url_id, status in self._file.rows(query):
            chain = self._chain(self._responses([url_id])[0])
            yield RedirectInfo(
                url=self._mask(chain[0].url),
                status=status,
                target=self._mask(chain[1].url),
                hops=len(chain) - 1,
                final_url=self._mask(chain[-1].url),
                final_status=None if chain[-1].redirects_to else chain[-1].status,
            )

    def _followed(self, first: _Response) -> Target:
        url, last = self._mask(first.url), self._chain(first)[-1]
        verdict = Verdict.FAILED if last.redirects_to else verdict_of(State(last.state or "unvisited"), last.status)
        return Target(
            target=url,
            internal=bool(first.internal),
            status=first.status,
            final_url=url if last is first else self._mask(last.url),
            final_status=None if last.redirects_to else last.status,
            broken=_IS_BROKEN.get(verdict),
            size=last.size if verdict is Verdict.OK else None,
            content_type=last.content_type if verdict is Verdict.OK else None,
        )

    def _chain(self, first: _Response) -> list[_Response]:
        """Return the response and those that it redirects through, up to the first repeat."""
        chain = [first]
        while (following := chain[-1].redirects_to) and len(set(chain)) == len(chain) <= _MAX_HOPS:
            chain += self._responses([following])
        return chain

    def _responses(self, url_ids: list[int]) -> list[_Response]:
        found = list(map(_Response._make, self._file.rows(_SELECT, str(url_ids))))
        if len(found) != len(url_ids):
            raise self._file.damaged()
        return found


def with_aliases(file: AuditFile, url_ids: list[int]) -> list[int]:
    """Return these ids, and those of the URLs that redirect to them, in any number of hops."""
    query = """WITH RECURSIVE aliases (id) AS (
            SELECT value FROM json_each(?) UNION SELECT url_id FROM visits JOIN aliases ON redirects_to = aliases.id
        ) SELECT id FROM aliases"""
    return [url_id for (url_id,) in file.rows(query, str(url_ids))]
