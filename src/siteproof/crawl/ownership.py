"""Looks for a site's ownership token, in a file, a meta tag or DNS."""

from collections.abc import Awaitable, Callable
from typing import Literal

from siteproof.extract.verification import verification_tags
from siteproof.fetch.dns import txt_records
from siteproof.fetch.fetcher import Request, Response
from siteproof.model.text import decode_file
from siteproof.model.urls import host_of, resolve

Method = Literal["file", "meta", "dns"]
Probe = Callable[[Request], Awaitable[Response]]

TOKEN_NAME = "siteproof-verification"
TOKEN_PATH = f"/.well-known/{TOKEN_NAME}.txt"

_MAX_FILE_BYTES = 64 * 1024
_MAX_PAGE_BYTES = 1024 * 1024
_MAX_REDIRECTS = 3


async def find_token(origin: str, token: str, probe: Probe) -> Method | None:
    """Where the token stands now, or None if it stands nowhere."""
    file = await _on_origin(origin, TOKEN_PATH, probe, _MAX_FILE_BYTES)
    if file and token in (line.strip().removeprefix(f"{TOKEN_NAME}=") for line in decode_file(file.body).split("\n")):
        return "file"
    home = await _on_origin(origin, "/", probe, _MAX_PAGE_BYTES)
    if home and home.is_html and token in verification_tags(home.headers, home.body, TOKEN_NAME):
        return "meta"
    if f"{TOKEN_NAME}={token}" in await txt_records(host_of(f"{origin}/")):
        return "dns"
    return None


async def _on_origin(origin: str, path: str, probe: Probe, max_bytes: int) -> Response | None:
    """A redirect off the origin proves nothing: whoever owns its target could claim the site."""
    url: str | None = origin + path
    for _ in range(_MAX_REDIRECTS + 1):
        if url is None or not url.startswith(f"{origin}/"):
            return None
        response = await probe(Request(url, read="any", max_bytes=max_bytes))
        if not response.location:
            return response if response.is_success else None
        url = resolve(url, response.location)
    return None
