"""Writes a sitemap.xml of the pages that a search engine may index, or an index and its parts if they are many."""

import os
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from siteproof.model.config.target import FOLDER_URL
from siteproof.model.errors import InputError
from siteproof.model.results.records import PageInfo
from siteproof.model.text import printable, shorten
from siteproof.model.url.origins import published_root
from siteproof.model.url.parsing import origin_of, same_page
from siteproof.model.url.secrets import MASK
from siteproof.report.escaping import xml_text
from siteproof.report.source import Reportable

# The limits of the sitemap protocol.
MAX_URLS = 50_000
MAX_BYTES = 50 * 1024 * 1024
_MAX_URL_CHARS = 2_047

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_PARTIAL = b"<!-- The audit was partial, so pages may be missing. -->\n"
_PART_MARK = b"<!-- siteproof wrote this part of a sitemap. -->\n"
_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
_OPENING = f'<urlset xmlns="{_NAMESPACE}">\n'.encode()
_CLOSING = b"</urlset>\n"
# This matches the dates that both the W3C's format and the protocol's XML schema allow.
_LASTMOD = re.compile(
    r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-](?:0\d|1[0-3]):[0-5]\d|\+14:00))?", re.ASCII
)


def write(out: BinaryIO, audit: Reportable) -> None:
    """Write a sitemap that is one file. Raises InputError, with nothing written, if there can be none."""
    sitemap = Sitemap(audit)
    if len(sitemap.part_sizes) > 1:
        message = f"A sitemap of {sum(sitemap.part_sizes):,} pages is an index and its parts, which no stream can hold."
        raise InputError("invalid_argument", message, "Give it a file, as in -o sitemap.xml.")
    sitemap.write_next_part(out)


class Sitemap:
    """An audit's indexable pages, divided into as few files as the protocol's limits allow."""

    def __init__(self, audit: Reportable) -> None:
        """Divide the pages into parts, or raise InputError if no valid sitemap can be made."""
        if origin_of(audit.summary.start_url) == origin_of(FOLDER_URL):
            message = "A sitemap needs full URLs, and the address of this folder is not known."
            next_action = "Audit it with --base-url, as in --base-url https://example.com."
            raise InputError("invalid_argument", message, next_action)
        self._audit = audit
        self._head = _DECLARATION + (_PARTIAL if audit.summary.status == "partial" else b"")
        self.part_sizes = self._count_parts()
        """How many URLs each part has."""
        if not self.part_sizes:
            raise _nothing_to_list(audit)
        self._sizes_left, self._entries_left = iter(self.part_sizes), _entries(audit)

    def part_names(self, index_name: str) -> list[str]:
        """Return the names of the files beside the index, or none if one file holds it all."""
        index, count = Path(index_name), len(self.part_sizes)
        return [f"{index.stem}-{number + 1}{index.suffix}" for number in range(count)] if count > 1 else []

    def write_next_part(self, out: BinaryIO) -> None:
        out.write(self._head + (_PART_MARK if len(self.part_sizes) > 1 else b"") + _OPENING)
        out.writelines(islice(self._entries_left, next(self._sizes_left)))
        out.write(_CLOSING)

    def write_index(self, out: BinaryIO, index_name: str) -> None:
        """Write the index. It places the parts at the site's root, since a sitemap may list only what is below it."""
        start_url = self._audit.summary.start_url
        root = start_url if self._audit.folder else _roots(self._audit)[1]
        out.write(self._head + f'<sitemapindex xmlns="{_NAMESPACE}">\n'.encode())
        for name in self.part_names(index_name):
            out.write(f"  <sitemap><loc>{xml_text(root + quote(os.fsencode(name)))}</loc></sitemap>\n".encode())
        out.write(b"</sitemapindex>\n")

    def _count_parts(self) -> list[int]:
        sizes: list[int] = []
        room = 0
        for entry in _entries(self._audit):
            if len(entry) > room or sizes[-1] == MAX_URLS:
                sizes.append(0)
                room = MAX_BYTES - len(self._head + _PART_MARK + _OPENING + _CLOSING)
            sizes[-1] += 1
            room -= len(entry)
        return sizes


def is_own_part(path: Path) -> bool:
    """Whether siteproof wrote the file as a part of a sitemap."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _PART_MARK.strip() in file.read(1000)


def _nothing_to_list(audit: Reportable) -> InputError:
    """Return the error that explains why no page can go in the sitemap."""
    if other := next((page for page in audit.pages() if page.indexable and not _is_canonical(page)), None):
        example = printable(shorten(other.canonical or "", 120))
        message = f"No page can go in a sitemap: canonicals name other addresses, such as {example}."
        return InputError("invalid_argument", message, "Correct the canonicals, or audit the site that they name.")
    message = "The audit has no indexable page of its own origin to put in a sitemap."
    return InputError("invalid_argument", message, "Run `siteproof pages` to see what it made of each page.")


def _roots(audit: Reportable) -> tuple[str, str]:
    """Return the root of the audited pages, and that of their public URLs. They differ for a preview."""
    start_url = audit.summary.start_url
    origin = origin_of(start_url)
    if audit.folder or not (base_url := audit.base_url):
        return f"{origin}/", f"{origin}/"
    public_root, own_path = published_root(base_url, start_url)
    return origin + own_path, public_root


def _entries(audit: Reportable) -> Iterator[bytes]:
    root, public_root = _roots(audit)
    latest = date.fromisoformat(audit.summary.started_at[:10]) + timedelta(days=1)  # It is tomorrow somewhere.
    for page in audit.pages():
        url = public_root + page.url.removeprefix(root)
        if _belongs_in_sitemap(page, root) and len(url) <= _MAX_URL_CHARS:
            lastmod = f"<lastmod>{page.lastmod}</lastmod>" if _is_valid_lastmod(page.lastmod or "", latest) else ""
            yield f"  <url><loc>{xml_text(url)}</loc>{lastmod}</url>\n".encode()


def _belongs_in_sitemap(page: PageInfo, root: str) -> bool:
    if not page.indexable or page.status != 200 or not page.url.startswith(root):
        return False
    return page.meant_for_search is not False and _is_canonical(page) and MASK not in page.url


def _is_canonical(page: PageInfo) -> bool:
    """Whether the page is its own canonical. One whose canonical is on another site is indexable, but is not listed."""
    return not page.canonical or same_page(page.canonical, page.url)


def _is_valid_lastmod(lastmod: str, latest: date) -> bool:
    try:
        return bool(_LASTMOD.fullmatch(lastmod)) and datetime.fromisoformat(lastmod).date() <= latest
    except ValueError:
        return False
