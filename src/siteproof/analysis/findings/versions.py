"""Finds the pages whose URLs differ only in the part that names a language."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from xxhash import xxh3_64_intdigest

from siteproof.model.facts.parts import Part
from siteproof.model.facts.siblings import Version
from siteproof.model.known.languages import ENGLISH_NAMES, are_close, are_different, primary_language
from siteproof.model.url.language_marks import split_language
from siteproof.store.audit.file import AuditFile
from siteproof.store.queries.parts import PageLanguage, has_several_languages, page_languages

_MAX_VERSIONS = 100
_LOCALE = re.compile(r"[a-z]{2}-[a-z]{2}")
_ROW = np.dtype([("key", np.uint64), ("id", np.int32), ("language", np.int32), ("has_hreflang", bool)])


class VersionIndex:
    """Groups the indexable pages by their URL without its language. On a site of one language it holds nothing."""

    def __init__(self, file: AuditFile, url_of: Callable[[int], str]) -> None:
        self._url_of = url_of
        self._numbers: dict[str, int] = {}  # Each language tag's number in a row.
        pages = page_languages(file) if has_several_languages(file) else ()
        rows = np.fromiter(map(self._row, pages), _ROW)
        self._tags = list(self._numbers)
        self._ids, self._own = rows["id"].copy(), rows
        self._rows = np.sort(rows, order=("key", "id"))
        self._keys = self._rows["key"].copy()
        self._group = lru_cache(maxsize=256)(self._read_group)

    def of(self, url_id: int) -> list[Version]:
        """Return the page's versions in other languages."""
        at = int(self._ids.searchsorted(np.int32(url_id))) if len(self._ids) else 0
        if at == len(self._ids) or self._ids[at] != url_id:
            return []
        key, _, language, has_hreflang = self._own[at].item()
        tag = self._tags[language]
        group = self._group(key)
        # Where /en/ has the entries, / is only another address of it.
        if not has_hreflang and any(one.has_hreflang and one.language == tag for one in group):
            return []
        return [version for version in group if are_different(tag, version.language)]

    def _row(self, page: PageLanguage) -> tuple[int, int, int, bool]:
        key, mark = split_language(page.url, frozenset((primary_language(page.declared), page.detected)))
        number = self._numbers.setdefault(_language_of(page, mark), len(self._numbers))
        return (
            xxh3_64_intdigest(key.encode(errors="replace")),
            page.url_id,
            number,
            bool(page.parts & Part.HREFLANG.value),
        )

    def _read_group(self, key: int) -> list[Version]:
        start = self._keys.searchsorted(np.uint64(key))
        rows = [row for row in self._rows[start : start + _MAX_VERSIONS].tolist() if row[0] == key]
        if len(rows) < 2:
            return []
        return [Version(self._url_of(url_id), self._tags[number], is_joined) for _, url_id, number, is_joined in rows]


def _language_of(page: PageLanguage, mark: str) -> str:
    """Return the tag of the language that a page is meant for.

    Its URL decides where its lang or its text agrees. A copy under /de/ that declares English and is in English is no
    German version.
    """
    declared, marked = primary_language(page.declared), primary_language(mark)
    if marked == declared and _LOCALE.fullmatch(mark):
        return mark
    if marked != declared and marked in ENGLISH_NAMES and are_close(marked, page.detected):
        return mark
    return page.declared or page.detected or (mark if marked in ENGLISH_NAMES else "")
