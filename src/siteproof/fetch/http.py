"""One HTTP request, with the address guard at the socket."""

import asyncio
import os
import socket
import ssl
import time
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import quote_from_bytes

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from siteproof.fetch.challenge import CHALLENGE_STATUSES, INTERSTITIAL_BYTES, firewall_of
from siteproof.fetch.connector import TolerantConnector
from siteproof.fetch.fetcher import SNIFFED_BYTES, Failure, Request, Response, SendObserver, looks_like_html
from siteproof.fetch.guard import Guard
from siteproof.fetch.tls import client_context
from siteproof.model.facts import Headers
from siteproof.model.outcomes import State
from siteproof.model.version import VERSION

_MAX_HEADER_BYTES = 64 * 1024
_MAX_HEADERS = 256
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))


def user_agent(contact: str | None) -> str:
    return f"siteproof/{VERSION} (+{contact})" if contact else f"siteproof/{VERSION}"


@dataclass(slots=True)
class _Attempt:
    """What aiohttp's hooks need to know about the request that they serve, and what they found."""

    url: str
    on_sent: SendObserver
    sent: bool = False
    dialled: bool = False
    refused: list[str] = field(default_factory=list)


_attempt: ContextVar[_Attempt] = ContextVar("attempt")


class _RepeatedError(aiohttp.ClientConnectionError):
    """aiohttp tried to send a request again after the connection dropped."""


class _CountedRequest(aiohttp.ClientRequest):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        # aiohttp silently repeats a dropped request once. That would get round our pace and our counts.
        if _attempt.get().sent:
            raise _RepeatedError
        super().__init__(*arguments, **options)

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        attempt = _attempt.get()
        attempt.sent = True
        attempt.on_sent()
        return await super().send(conn)


class HttpFetcher:
    def __init__(self, guard: Guard, timeout: float, contact: str | None) -> None:
        self._guard = guard
        self._timeout = timeout
        connector = TolerantConnector(
            limit=0,  # Each Host limits its own requests.
            socket_factory=self._vetted_socket,
            ttl_dns_cache=60,
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            headers={
                "User-Agent": user_agent(contact),
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                "Accept-Encoding": "gzip, deflate, br",
                "Cache-Control": "no-cache",
            },
            request_class=_CountedRequest,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return client_context()

    async def close(self) -> None:
        await self._session.close()

    async def fetch(self, request: Request, on_sent: SendObserver) -> Response:
        attempt = _Attempt(request.url, on_sent)
        _attempt.set(attempt)
        response: Response | None = None
        started = time.perf_counter()
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._session.request(
                    request.method,
                    _as_written(request.url),
                    headers=request.headers,
                    allow_redirects=False,
                    ssl=self._tls if request.url.startswith("https:") else True,
                ) as answer,
            ):
                seconds = time.perf_counter() - started
                response = Response(State.FETCHED, answer.status, _decoded(answer.raw_headers), seconds=seconds)
                await _read_body(request, response, answer.content)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            # Only a success needs its body. Any other status stands without one.
            if response is None or response.is_success:
                return self._failed(error, attempt)
        if firewall := firewall_of(response):
            response.state, response.firewall = State.CHALLENGED, firewall
            response.detail = f"{firewall} answered {response.status} with a challenge"
        elif response.status == 429 or (response.status == 503 and response.header("retry-after")):
            response.state, response.detail = State.RATE_LIMITED, f"the server answered {response.status}"
        return response

    def _vetted_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        """Sees the very address that is dialled, so DNS cannot change between the check and its use."""
        family, kind, protocol, _, address = info
        attempt = _attempt.get()
        if not self._guard.allows(attempt.url, str(address[0])):
            attempt.refused.append(str(address[0]))
            raise PermissionError("refused by the address guard")
        attempt.dialled = True
        return socket.socket(family, kind, protocol)

    def _failed(self, error: Exception, attempt: _Attempt) -> Response:
        if attempt.refused and not attempt.dialled:
            return Response(State.BLOCKED, failure="private_address", detail=attempt.refused[0])
        if isinstance(error, TimeoutError):
            return Response(State.TIMEOUT, failure="timeout", detail=f"no complete answer in {self._timeout:g} s")
        failure, detail = _describe(error, attempt.sent)
        return Response(State.ERROR, failure=failure, detail=detail)


def _as_written(url: str) -> URL:
    parsed = URL(url, encoded=True)
    if url.endswith("?") and not parsed.raw_query_string:  # An empty query would be dropped.
        return parsed.with_path(f"{parsed.raw_path}?", encoded=True)
    return parsed


def _describe(error: Exception, sent: bool) -> tuple[Failure, str]:
    """Our own words for an error. aiohttp's quote the URL and the answer, which may hold secrets."""
    if isinstance(error, aiohttp.ClientConnectorDNSError | UnicodeError | aiohttp.InvalidURL):
        return "dns", "the host name does not resolve"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", None) or "it is not trusted"
        return "tls", f"the certificate was refused ({reason.rstrip('.')})"
    if isinstance(error, aiohttp.ClientSSLError):
        return "tls", "the TLS handshake failed"
    if not sent:
        if isinstance(getattr(error, "os_error", None), ConnectionRefusedError):  # Its number differs on Windows.
            return "connection", "could not connect (connection refused)"
        number = getattr(error, "errno", None)
        return "connection", f"could not connect ({os.strerror(number).lower()})" if number else "could not connect"
    if isinstance(error, aiohttp.ClientPayloadError):
        return "dropped", "the body was cut off, or could not be decompressed"
    if isinstance(error, aiohttp.ClientResponseError | aiohttp.http.HttpProcessingError):
        return "dropped", "the answer was not valid HTTP"
    return "dropped", "the connection was dropped"


def _decoded(raw_headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    headers = []
    for raw_name, raw_value in raw_headers:
        name = raw_name.decode("latin-1").lower()
        if name == "location":  # Browsers request the very bytes that it holds, in whatever encoding.
            headers.append((name, quote_from_bytes(raw_value.strip(), _PRINTABLE_ASCII)))
        else:
            headers.append((name, raw_value.decode("utf-8", "replace").strip()))
    return headers


async def _read_body(request: Request, response: Response, stream: aiohttp.StreamReader) -> None:
    may_be_page = response.status == 200 and request.read == "html" and (response.is_html or not response.media_type)
    if may_be_page or (response.is_success and request.read == "any"):
        limit = request.max_bytes
    elif response.status in CHALLENGE_STATUSES:
        limit = INTERSTITIAL_BYTES
    else:
        return
    chunks: list[bytes] = []
    size = 0
    must_sniff = may_be_page and not response.media_type
    while size <= limit and (chunk := await stream.readany()):
        chunks.append(chunk)
        size += len(chunk)
        if must_sniff and size >= SNIFFED_BYTES:
            if not looks_like_html(b"".join(chunks)):
                return
            must_sniff = False
    response.truncated = size > limit
    if response.truncated:
        chunks[-1] = chunks[-1][: limit - size]
    response.body = b"".join(chunks)
