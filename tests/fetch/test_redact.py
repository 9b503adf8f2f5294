import asyncio
import html
import json
import re
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest

from siteproof.fetch.cookies import ChainCookies
from siteproof.fetch.fetcher import Request
from siteproof.fetch.guard import Guard
from siteproof.fetch.http import HttpFetcher
from siteproof.fetch.redact import RedactingFetcher, secrets_in
from siteproof.model.urls import resolve
from tests.support.server import Reply, redirect

TOKEN = "k7Qz/9x+Lm2Wv8=="
MARK = "***header1***"


def follow(url, *values):
    """The answers along a chain of redirects, followed with cookies as the crawler does."""

    async def run(url):
        fetcher = RedactingFetcher(HttpFetcher(Guard(["127.0.0.1/32"]), 30, None), values)
        cookies, responses = ChainCookies(), []
        while url:
            headers = (("Cookie", cookie),) if (cookie := cookies.header_for(url)) else ()
            response = await fetcher.fetch(Request(url, read="any", max_bytes=100_000, headers=headers), lambda: None)
            responses.append(response)
            cookies.take(url, response.headers)
            url = response.location and resolve(url, response.location)
        await fetcher.close()
        return responses

    return asyncio.run(run(url))


@pytest.mark.parametrize(
    "escape",
    [
        str,
        quote,
        quote_plus,
        html.escape,
        lambda text: quote(quote(text, safe="")),
        lambda text: quote(text, safe="").replace("%2F", "%2f"),
        lambda text: html.escape(text).replace("&#x27;", "&#039;").replace("/", "&#x2F;").replace("+", "&#43;"),
        lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    ],
)
def test_an_echo_is_masked_however_it_is_escaped(serve, escape):
    secret = """a1 <b2>&"c3'/d4+e5="""
    echo = f"one {escape(secret)} two {escape(secret)}"
    (response,) = follow(serve({"/": Reply(echo, headers={"X-Echo": echo})}).url(), secret)
    assert response.body.decode() == response.header("x-echo") == f"one {MARK} two {MARK}"


@pytest.mark.parametrize(
    ("value", "echo"),
    [
        (f"Bearer {TOKEN}", f"Bearer {TOKEN}"),
        (f"Bearer {TOKEN}", TOKEN),
        (f"Basic {b64encode(b'me:hunter2!').decode()}", b64encode(b"me:hunter2!").decode()),
        (f"Basic {b64encode(b'me:hunter2!').decode()}", "hunter2!"),
        (f'theme=dark; session="{TOKEN}"; other=1', TOKEN),
        (f"session={quote_plus(TOKEN)}", TOKEN),
        ("pässwörd-17", "pässwörd-17"),
        ("x9" * 4096, "x9" * 4096),
    ],
    ids=range(8),
)
def test_parts_of_a_value_are_masked_and_the_rest_of_the_page_is_kept(serve, value, echo):
    (response,) = follow(serve({"/": f"é dark [{echo}]"}).url(), value)
    assert re.fullmatch(r"é dark \[\*{3}header\d\*{3}\]", response.body.decode())


@pytest.mark.parametrize(
    "value",
    [
        *["", "1", "true", "staging", "Production", "pre-production", "staging-2", "2024-06-01", "10.20.30.40"],
        *["www.example.com", "localhost:3000", "https://example.com/a?b=c", "theme=dark", "env=production"],
        *["text/html", "application/json, text/plain", "en-GB,en;q=0.9", "no-cache"],
    ],
)
def test_an_ordinary_value_is_left_alone(value):
    assert list(secrets_in(value)) == []


@pytest.mark.parametrize(
    "value",
    [
        "hunter22",
        "my-secret",
        "correcthorsebattery",
        "83920174",
        "eyJhbG.eyJzdW.SflKxw",
        "https://example.com/?token=a1",
    ],
)
def test_anything_else_is_a_secret(value):
    assert value in secrets_in(value)


@pytest.mark.parametrize("spelling", [TOKEN, quote_plus(TOKEN)])
def test_a_redirect_and_a_cookie_that_carry_the_secret_still_work(serve, spelling):
    server = serve({"/": redirect(f"/in?k={spelling}", **{"Set-Cookie": f"pass={TOKEN}"}), f"/in?k={spelling}": "in"})
    first, second = follow(server.url(), TOKEN)
    assert (first.location, first.header("set-cookie")) == (f"/in?k={MARK}", f"pass={MARK}")
    assert (second.status, server.log[1].headers["Cookie"]) == (200, f"pass={TOKEN}")


def test_another_origin_gets_only_the_mark(serve):
    other = serve()
    follow(serve({"/": redirect(other.url(f"/?k={TOKEN}"), **{"Set-Cookie": f"pass={TOKEN}"})}).url(), TOKEN)
    assert (other.paths(), other.log[0].headers["Cookie"]) == ([f"/?k={MARK}"], f"pass={MARK}")
