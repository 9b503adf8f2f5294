"""Reads the short row that each HTML page has for comparing it with other pages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from siteproof.model.facts.parts import Part
from siteproof.model.results.structure import PageType
from siteproof.store.audit.file import AuditFile

_PARTS = f"parts | indexable * {Part.INDEXABILITY:d} | (alternates IS NOT NULL) * {Part.HREFLANG:d}"
_PAGES = "visits LEFT JOIN sitemap_urls USING (url_id)"

FIGURES = np.dtype([(name, np.int32) for name in ("id", "parts", "words", "size", "response_ms")])


class PageLanguage(NamedTuple):
    url_id: int
    url: str
    declared: str  # The lang of the html element, in lower case.
    detected: str
    parts: int


def page_figures(file: AuditFile) -> NDArray[np.void]:
    """Return a `FIGURES` record for each page that was read whole, in order of id. Older audits have none."""
    query = f"""SELECT url_id, {_PARTS}, main_words, html_bytes, coalesce(response_ms, 0) FROM {_PAGES}
        WHERE parts IS NOT NULL ORDER BY url_id"""
    return np.fromiter(file.rows(query), FIGURES)


def page_languages(file: AuditFile) -> Iterator[PageLanguage]:
    """Yield the languages of each indexable page, in order of id."""
    query = f"""SELECT url_id, url, lang, text_language, {_PARTS} FROM {_PAGES} JOIN urls ON urls.id = url_id
        WHERE indexable AND parts IS NOT NULL ORDER BY url_id"""
    return map(PageLanguage._make, file.rows(query))


def has_several_languages(file: AuditFile) -> bool:
    """Whether the pages differ in their lang or their text's language, have no lang, or have a region as in /en-gb/."""
    query = """SELECT count(DISTINCT lang) > 1 OR count(DISTINCT nullif(text_language, '')) > 1
            OR max(lang = '' OR url GLOB '*/[a-z][a-z][-_][a-zA-Z][a-zA-Z]/*')
        FROM visits JOIN urls ON urls.id = url_id WHERE indexable AND parts IS NOT NULL"""
    return bool(next(file.rows(query))[0])


def template_members(file: AuditFile) -> Iterator[tuple[int, str, str, PageType]]:
    """Yield each page's id with the id and name of its template, and its type. Older audits have none."""
    query = (
        "SELECT url_id, template, name, page_roles.page_type FROM page_roles JOIN templates ON templates.id = template"
    )
    return ((url_id, template, name, PageType(kind or "other")) for url_id, template, name, kind in file.rows(query))
