"""Reads a sitemap in any of its forms: XML, index, text, RSS or Atom, gzipped or not."""

import codecs
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from xml.parsers import expat

from siteproof.model.text import unicode_encoding
from siteproof.model.urls import MAX_URL_LENGTH, parse_absolute

_CHUNK = 64 * 1024
_MAX_NESTING = 30
_MAX_ALTERNATES = 500
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""")
_HTML_START = re.compile(r"<(!doctype\s+html|html|head|body)\b", re.IGNORECASE)

# For each root element: the path to an entry, and the child that holds its URL.
_FORMATS = {
    "urlset": (["urlset", "url"], "loc"),
    "sitemapindex": (["sitemapindex", "sitemap"], "loc"),
    "rss": (["rss", "channel", "item"], "link"),
    "RDF": (["RDF", "item"], "link"),
    "feed": (["feed", "entry"], "link"),
}
_DATES = ("lastmod", "pubDate", "updated")


class SitemapError(Exception):
    """The document is damaged or past a limit. The message gives the kind of error, and never a URL."""


class NotASitemapError(SitemapError):
    """The document is something else, such as the site's home page."""


@dataclass(slots=True)
class SitemapEntry:
    location: str = ""
    is_sitemap: bool = False  # It comes from an index.
    lastmod: str | None = None
    alternates: list[tuple[str, str]] = field(default_factory=list)  # Language and reference.


def read_sitemap(body: bytes, max_bytes: int, *, truncated: bool = False) -> Iterator[SitemapEntry]:
    """Yields entries as they are read, so those before a SitemapError are not lost."""
    pieces = _decoded(_unpacked(body, max_bytes, truncated))
    # XML allows nothing before its declaration, but many generators leave blank lines there.
    first = next((stripped for piece in pieces if (stripped := piece.lstrip("\ufeff \t\r\n"))), "")
    if _HTML_START.match(first):
        raise NotASitemapError("it is an HTML page")
    if first.startswith("<"):
        yield from _XmlReader().read(chain([first], pieces))
    else:
        yield from _read_text(chain([first], pieces))


def _unpacked(body: bytes, max_bytes: int, truncated: bool) -> Iterator[bytes]:
    """Gzip is known by its first bytes: names and headers are often wrong."""
    size = 0
    slices = (body[start : start + _CHUNK] for start in range(0, len(body), _CHUNK))
    for chunk in _gunzipped(slices) if body.startswith(b"\x1f\x8b") else slices:
        yield chunk[: max_bytes - size]
        size += len(chunk)
        if size > max_bytes:
            break
    if truncated or size > max_bytes:
        raise SitemapError(f"it is larger than {max_bytes:,} bytes")


def _gunzipped(slices: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(wbits=31)
    try:
        for data in slices:
            while data:
                if inflater.eof:
                    if not data.startswith(b"\x1f"):  # Padding, not a further member.
                        return
                    inflater = zlib.decompressobj(wbits=31)
                yield inflater.decompress(data, _CHUNK)
                data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        yield inflater.flush()
    except zlib.error:
        raise SitemapError("its gzip data is damaged") from None
    if not inflater.eof:
        raise SitemapError("its gzip data is cut off")


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    first = next((chunk for chunk in chunks if chunk), b"")
    decoder = codecs.getincrementaldecoder(unicode_encoding(first) or _declared_encoding(first))("replace")
    for chunk in chain([first], chunks):
        yield decoder.decode(chunk)


def _declared_encoding(start: bytes) -> str:
    if declared := _DECLARED_ENCODING.match(start):
        name = declared[1].decode()
        try:
            # The declaration was just read as ASCII, so one that names UTF-16 is wrong.
            if b"<?xml".decode(name, "replace") == "<?xml":
                return name
        except (LookupError, UnicodeError):
            pass
    return "utf-8"


def _read_text(pieces: Iterator[str]) -> Iterator[SitemapEntry]:
    found = False
    unfinished = ""
    for piece in chain(pieces, ["\n"]):
        *lines, unfinished = (unfinished[: 2 * MAX_URL_LENGTH] + piece).replace("\r", "\n").split("\n")
        for line in lines:
            if (location := line.strip().strip('"')) and parse_absolute(location):
                found = True
                yield SitemapEntry(location)
    if not found:
        raise NotASitemapError("it is neither XML nor a list of URLs")


class _XmlReader:
    def __init__(self) -> None:
        self._ready: list[SitemapEntry] = []
        self._path: list[str] = []
        self._entry_path: list[str] = []
        self._location_tag = ""
        self._entry = SitemapEntry()
        self._text = ""

    def read(self, pieces: Iterator[str]) -> Iterator[SitemapEntry]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = self._refuse_entities
        try:
            for piece in pieces:
                parser.Parse(piece, False)
                yield from self._ready
                self._ready.clear()
            parser.Parse("", True)
        except expat.ExpatError as error:
            yield from self._ready
            kind = SitemapError if self._entry_path else NotASitemapError
            raise kind(f"its XML is not well-formed at line {error.lineno}") from None
        yield from self._ready

    def _refuse_entities(self, *declaration: object) -> None:
        raise SitemapError("it declares XML entities, which are never expanded")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if not self._path:
            if tag not in _FORMATS:
                raise NotASitemapError("it is not a sitemap or a feed")
            self._entry_path, self._location_tag = _FORMATS[tag]
        elif len(self._path) > _MAX_NESTING:
            raise SitemapError("its XML is nested too deeply")
        if tag == "link" and self._path == self._entry_path and (href := attributes.get("href")):
            self._read_link(href, attributes)
        self._path.append(tag)
        self._text = ""
        if self._path == self._entry_path:
            self._entry = SitemapEntry(is_sitemap=tag == "sitemap")

    def _read_link(self, href: str, attributes: dict[str, str]) -> None:
        if attributes.get("rel", "alternate") != "alternate":
            return
        if self._path[0] == "feed":
            self._entry.location = self._entry.location or href
        elif (language := attributes.get("hreflang")) and len(self._entry.alternates) < _MAX_ALTERNATES:
            self._entry.alternates.append((language.strip()[:50], href))

    def _characters(self, text: str) -> None:
        if len(self._text) <= MAX_URL_LENGTH:
            self._text += text

    def _end(self, name: str) -> None:
        ends_entry = self._path == self._entry_path
        tag = self._path.pop()
        if ends_entry:
            if self._entry.location:
                self._ready.append(self._entry)
        elif self._path == self._entry_path:
            if tag == self._location_tag:
                self._entry.location = self._entry.location or self._text.strip()
            elif tag in _DATES:
                self._entry.lastmod = self._text.strip()[:50]
