"""Turns the references in one document into URLs."""

import re
from contextlib import suppress
from urllib.parse import quote

from siteproof.model.urls import MAX_URL_LENGTH, Resolver, is_web, resolve

# Cloudflare's edge answers these paths for scripts alone: to a crawler, its email links look broken.
_EDGE_ONLY = "/cdn-cgi/l/"
_QUERY = re.compile(r"\?[^#]*")


class References:
    def __init__(self, page_url: str, base_href: str | None, encoding: str) -> None:
        base = resolve(page_url, base_href) if base_href is not None else None
        self._resolver = Resolver(base if base and not base.startswith(("data:", "javascript:")) else page_url)
        self._query_encoding = None if encoding.upper().startswith("UTF-") else encoding

    def any_url(self, reference: str) -> str | None:
        """The URL in whatever scheme."""
        if self._query_encoding and not reference.isascii():
            reference = _QUERY.sub(self._encode_query, reference, count=1)
        return self._resolver.resolve(reference)

    def web_url(self, reference: str) -> str | None:
        """The URL, if it is one that a crawler could request."""
        if len(reference) > MAX_URL_LENGTH:
            return None
        url = self.any_url(reference)
        return url if url and is_web(url) and _EDGE_ONLY not in url else None

    def _encode_query(self, query: re.Match[str]) -> str:
        """Browsers write a query in the document's own encoding."""
        with suppress(LookupError, UnicodeError):
            return "".join(char if char.isascii() else quote(char, encoding=self._query_encoding) for char in query[0])
        return query[0]
