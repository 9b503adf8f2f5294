"""Cookies, which last for one redirect chain."""

from contextlib import suppress
from http.cookies import CookieError

from aiohttp import CookieJar
from yarl import URL

from siteproof.model.facts import Headers, header_values


class ChainCookies:
    def __init__(self) -> None:
        self._jar: CookieJar | None = None  # Most chains never get a cookie.

    def take(self, url: str, headers: Headers) -> None:
        if values := header_values(headers, "set-cookie"):
            if self._jar is None:
                self._jar = CookieJar(unsafe=True, quote_cookie=False)  # "Unsafe" admits hosts that are addresses.
            with suppress(CookieError, ValueError):
                self._jar.update_cookies_from_headers(values, URL(url, encoded=True))

    def header_for(self, url: str) -> str:
        """The Cookie header's value, or "" if there is nothing to send."""
        if self._jar is None:
            return ""
        cookies = self._jar.filter_cookies(URL(url, encoded=True))
        return "; ".join(f"{name}={cookie.value}" for name, cookie in cookies.items() if cookie.value.isprintable())
