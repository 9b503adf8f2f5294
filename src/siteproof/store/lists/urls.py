"""Finds the URLs that a filter names."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from siteproof.model.url.patterns import Pattern, PatternSet
from siteproof.model.url.secrets import MASK
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Mask
from siteproof.store.cache import cached
from siteproof.store.masking import Masker
from siteproof.store.queries.structure import url_count


def ids_of_url(file: AuditFile, url: str) -> list[int]:
    """Return the id of a URL. A user knows some URLs only in their masked form, which several may share."""
    if MASK not in url:
        return [url_id for (url_id,) in file.rows("SELECT id FROM urls WHERE url = ?", url)]
    start, mask = url.partition(MASK)[0], Masker(file).mask
    rows = file.rows("SELECT id, url FROM urls WHERE url >= ? AND url < ?", start, f"{start}\x7f")
    return [url_id for url_id, stored in rows if mask(stored) == url]


def mask_of_ids(file: AuditFile, url_ids: object) -> Mask:
    """Return a mask by URL id that holds for a list or an array of ids."""
    mask = np.zeros(url_count(file), dtype=bool)
    mask[np.asarray(url_ids, dtype=np.uint32)] = True
    return mask


def urls_matching(file: AuditFile, patterns: tuple[str, ...]) -> Mask:
    """Return, by id, whether a URL matches any of the patterns. A pattern cannot match a part that is masked."""
    return cached(file, _matcher(patterns))


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...]) -> Callable[[AuditFile], Mask]:
    """Return the same function for the same patterns, since the function is the key of the cache."""
    matches = PatternSet(map(Pattern, patterns)).matches

    def compute(file: AuditFile) -> Mask:
        mask, rows = Masker(file).mask, file.rows("SELECT id, url FROM urls")
        found = [one for one, url in rows if matches(url) and ((shown := mask(url)) == url or matches(shown))]
        return mask_of_ids(file, found)

    return compute
