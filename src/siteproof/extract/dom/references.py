"""Turns the references in one document into URLs."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote

from siteproof.model.url.parsing import MAX_URL_LENGTH, Resolver, is_web, origin_of, resolve

# Cloudflare's edge serves these paths for scripts alone: to a crawler, its email links look broken.
_EDGE_ONLY = "/cdn-cgi/l/"
_QUERY = re.compile(r"\?[^#]*")
_FROM_THE_ROOT = ("/", "https://", "http://")
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]*+)++/?", re.ASCII)  # The URL standard leaves it as it is.
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_MAX_CACHED_URLS = 20_000
_MAX_CACHED_CHARS = 200
# A long <base> makes every URL long, however short the references are.
_MAX_CHARACTERS = 8_000_000


class References:
    """Resolves one document's references against its base URL, within a budget of characters."""

    def __init__(self, page_url: str, base_href: str | None, encoding: str) -> None:
        base = resolve(page_url, base_href) if base_href is not None else None
        if base is None or base.startswith(("data:", "javascript:")):
            base = page_url
        self._resolver = _resolver_for(base)
        self._base_length = len(base)
        self._characters = 0
        self._query_encoding = None if encoding.upper().startswith("UTF-") else encoding
        # Navigation repeats on every page, and means the same on all that share a root or a folder.
        self._shares_cache = is_web(base) and len(base) <= _MAX_CACHED_CHARS
        self.origin = origin_of(base) if self._shares_cache else ""
        self.site_wide = _site_wide_urls(self.origin) if self._shares_cache else {}
        """The URL of each reference seen so far that means the same on every page of the origin."""
        self._folder = base.partition("?")[0].rpartition("/")[0] + "/"

    @property
    def is_over_budget(self) -> bool:
        """Whether more characters have been resolved than any real page has. From then on, `any_url` returns None."""
        return self._characters > _MAX_CHARACTERS

    def any_url(self, reference: str) -> str | None:
        """Return the absolute URL in any scheme, or None if the reference is invalid or over a limit."""
        if len(reference) > MAX_URL_LENGTH or self.is_over_budget:
            return None
        if self._query_encoding and not reference.isascii():
            reference = _QUERY.sub(self._encode_query, reference, count=1)
        url = self._resolver.resolve(reference)
        self._characters += len(url) if url else self._base_length + len(reference)
        return url

    def web_url(self, reference: str) -> str | None:
        """Return the absolute URL, or None if a crawler could not request it."""
        if self._shares_cache and len(reference) <= _MAX_CACHED_CHARS and reference.isascii():
            if reference.startswith(_FROM_THE_ROOT):
                return self.site_wide.get(reference) or self._resolve_and_cache(reference)
            if (reference[:1].isalnum() or reference[:1] == ".") and ":" not in reference:
                return _cached_web_url(self._folder, reference)
        return _if_requestable(self.any_url(reference))

    def _resolve_and_cache(self, reference: str) -> str | None:
        """Resolve a reference that means the same on every page of the origin, and cache its URL."""
        if len(self.site_wide) >= _MAX_CACHED_URLS:
            self.site_wide.clear()
        is_plain = _PLAIN_PATH.fullmatch(reference)
        url = _if_requestable(self.origin + reference if is_plain else self._resolver.resolve(reference))
        if url and "#" not in reference:  # The reader of links looks for no fragment in a cached reference.
            self.site_wide[reference] = url
        return url

    def _encode_query(self, query: re.Match[str]) -> str:
        """Escape a query in the document's own encoding, as browsers do."""
        with suppress(LookupError, UnicodeError):
            return _NOT_ASCII.sub(self._escape, query[0])
        return query[0]

    def _escape(self, run: re.Match[str]) -> str:
        return quote(run[0], safe="", encoding=self._query_encoding, errors="xmlcharrefreplace")


_resolver_for = lru_cache(maxsize=16)(Resolver)


@lru_cache(maxsize=4)
def _site_wide_urls(origin: str) -> dict[str, str]:
    """Return the cache of resolved references that all pages of an origin share."""
    return {}


@lru_cache(maxsize=_MAX_CACHED_URLS)
def _cached_web_url(base: str, reference: str) -> str | None:
    return _if_requestable(_resolver_for(base).resolve(reference))


def _if_requestable(url: str | None) -> str | None:
    return url if url and is_web(url) and _EDGE_ONLY not in url else None
