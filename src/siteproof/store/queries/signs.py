"""Reads the signs of each page's type, without decoding its other facts."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import msgpack

from siteproof.model.markup.signs import Signs
from siteproof.store.audit.file import AuditFile

_DECODER = msgpack.Decoder(Signs)


class PageUrl(NamedTuple):
    """A URL of the `pages` view, whether or not it was read."""

    url_id: int
    url: str
    title: str | None
    canonical: str | None
    blocked_by: str | None


def stored_signs(file: AuditFile) -> Iterator[tuple[int, Signs]]:
    """Yield the id and signs of each HTML page. An audit of format 1 has none."""
    for url_id, packed in file.rows("SELECT url_id, signs FROM structure WHERE signs IS NOT NULL ORDER BY url_id"):
        with file.errors():
            signs = _DECODER.decode(packed)
        yield url_id, signs


def links_of_unreached_pages(file: AuditFile) -> Iterator[tuple[int, bytes]]:
    """Yield the id and packed link targets of each page that no path of links from the start leads to."""
    return file.rows(
        "SELECT url_id, targets FROM links LEFT JOIN graph USING (url_id) WHERE depth IS NULL ORDER BY url_id"
    )


def page_urls(file: AuditFile) -> Iterator[PageUrl]:
    query = "SELECT id, url, title, canonical, blocked_by FROM pages ORDER BY id"
    return map(PageUrl._make, file.rows(query))
