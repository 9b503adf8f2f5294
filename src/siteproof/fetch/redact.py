"""Takes the values of custom headers out of answers, since servers echo them and answers are stored."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html.entities import html5
from urllib.parse import quote, unquote

from siteproof.fetch.fetcher import Fetcher, Request, Response, SendObserver
from siteproof.model.secrets import MASK, mask_secrets
from siteproof.model.urls import origin_of, path_and_query

_SHORTEST_SECRET = 8
_ENVIRONMENT = "(?:pre|non|prod|production|staging|stage|preview|dev|development|test|testing|qa|uat|internal|canary)"
# Values that a site also uses for reasons of its own. Masking one would change its links, its text or its headers.
_ORDINARY = re.compile(
    rf"""
      [A-Za-z][a-z]{{,8}} | [A-Z]{{,9}}                                     # A short word.
    | (?i: {_ENVIRONMENT} (?: [-_ ]? (?: {_ENVIRONMENT} | \d{{1,3}} ) ){{,3}} )
    | (?: [a-z0-9-]+ \. )+ [a-z]{{2,12}} (?: :\d+ )? | localhost:\d+        # A host name.
    | (?: \d{{1,3}} \. ){{2,3}} \d{{1,3}} (?: :\d+ )? | \d{{4}}-\d\d-\d\d   # An address, a version or a date.
    | (?: text | application | image ) / [\w.+*,;=/ -]+                     # Media types.
    | [a-z]{{2}} (?: -[A-Za-z]{{2}} )? (?: [,;] \ ? (?: [a-z]{{2}} (?: -[A-Za-z]{{2}} )? | q=[\d.]+ ) )+
    | no-cache | no-store | max-age=\d+ | keep-alive | same-origin
    """,
    re.VERBOSE,
)
_CREDENTIALS = re.compile(r"(bearer|basic|token|apikey|api-key|bot|negotiate) +(\S+)", re.IGNORECASE)
_COOKIE = re.compile(r'(?:^|;) *([^\s=;]+)="?([^=;"][^;"]*)')
_MARK = re.compile(rf"{re.escape(MASK)}header\d+{re.escape(MASK)}")


def secrets_in(value: str) -> Iterator[str]:
    """The header's value and those of its parts that a server may echo alone, unless they are ordinary."""
    value = value.strip()
    if value.startswith(("http://", "https://")) and " " not in value and mask_secrets(value) == value:
        return
    parts = [value]
    if credentials := _CREDENTIALS.fullmatch(value):
        parts.append(credentials[2])
        if credentials[1].lower() == "basic":
            with suppress(ValueError):
                pair = b64decode(credentials[2], validate=True).decode()
                parts += [pair, pair.partition(":")[2]]
    elif cookies := _COOKIE.findall(value):
        (name, first), *others = cookies
        if not others and len(name) < 2 * _SHORTEST_SECRET and not _may_be_secret(first):
            return  # The like of `theme=dark`, which links hold too.
        parts += [spelling for _, cookie in cookies for spelling in (cookie, unquote(cookie))]
    yield from filter(_may_be_secret, parts)


def _may_be_secret(text: str) -> bool:
    return len(text) >= _SHORTEST_SECRET and not _ORDINARY.fullmatch(text)


def _spellings(char: str) -> str:
    """A pattern for the character as it is, and as URLs, HTML and JSON escape it."""
    if char.isascii() and char.isalnum():
        return char
    raw, code = char.encode(errors="replace"), ord(char)
    escapes = ["".join(f"%(?:25)?{byte:02x}" for byte in raw), f"&#0*{code};", f"&#x0*{code:x};", rf"\\u{code:04x}"]
    escapes += [f"&{name}" for name, text in html5.items() if text == char and name.endswith(";")]
    plain = [raw.decode(), raw.decode("latin-1")]
    plain += {" ": ["+"], "/": ["\\/"], '"': ['\\"'], "\\": ["\\\\"], "\t": ["\\t"]}.get(char, [])
    return f"(?:(?i:{'|'.join(escapes)})|{'|'.join(map(re.escape, dict.fromkeys(plain)))})"


class _Secret:
    def __init__(self, text: str, number: int) -> None:
        self.text = text
        self.mark = f"{MASK}header{number}{MASK}"
        spellings = {char: _spellings(char) for char in set(text)}
        self.pattern = re.compile("".join(spellings[char] for char in text).encode())
        # No escaping changes this part, so a plain search for it rules out nearly every answer.
        self.core: bytes = max(re.findall(rb"[A-Za-z0-9]*", text.encode(errors="replace")), key=len)


class RedactingFetcher:
    """Puts a mark in place of each secret. The origin that echoed one gets it back in a URL or cookie with the mark.

    So a redirect or link that carries a secret still works, and the rest of siteproof only ever sees the mark.
    """

    def __init__(self, inner: Fetcher, values: Iterable[str]) -> None:
        self._inner = inner
        texts = {secret for value in values for secret in secrets_in(value)}
        longest_first = sorted(texts, key=lambda text: (-len(text), text))
        self._secrets = [_Secret(text, number) for number, text in enumerate(longest_first, 1)]
        self._echoes: dict[tuple[str, str, str], str] = {}  # By origin, place and mark: the secret as spelled there.

    async def close(self) -> None:
        await self._inner.close()

    async def fetch(self, request: Request, on_sent: SendObserver) -> Response:
        origin = origin_of(request.url)
        response = await self._inner.fetch(self._restored(request, origin) if self._echoes else request, on_sent)
        for secret in self._secrets:
            if secret.text not in origin:  # Part of the site's own name is in every URL of the audit anyway.
                response.body = self._masked(response.body, secret, origin, "body")
                response.headers = [
                    (name, self._masked(value.encode(errors="replace"), secret, origin, name).decode(errors="replace"))
                    for name, value in response.headers
                ]
        return response

    def _masked(self, data: bytes, secret: _Secret, origin: str, place: str) -> bytes:
        if secret.core not in data or not (echo := secret.pattern.search(data)):
            return data
        self._echoes.setdefault((origin, "location", secret.mark), quote(secret.text, safe="", errors="replace"))
        if place in ("location", "set-cookie"):
            self._echoes[origin, place, secret.mark] = echo[0].decode(errors="replace")
        return secret.pattern.sub(secret.mark.encode(), data)

    def _restored(self, request: Request, origin: str) -> Request:
        def echoed(place: str, mark: re.Match[str]) -> str:
            return self._echoes.get((origin, place, mark[0]), mark[0])

        path = _MARK.sub(partial(echoed, "location"), path_and_query(request.url)).replace(" ", "%20")
        headers = tuple(
            (name, _MARK.sub(partial(echoed, "set-cookie"), value) if name.lower() == "cookie" else value)
            for name, value in request.headers
        )
        return replace(request, url=origin + path, headers=headers)
