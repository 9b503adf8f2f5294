import re
import sqlite3
from contextlib import closing

import pytest
import zstandard

import siteproof
from tests.support.pages import page, robots, sitemap
from tests.support.server import Reply, redirect

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@pytest.fixture
def result(serve):
    server = serve()

    def signed(place):
        """Each place has a password of its own, so that a failure says which one leaked."""
        return server.origin.replace("//", f"//ann:hunter2{place}@") + f"/{place}?token=t0ken{place}"

    head = (
        f'<link rel="alternate" hreflang="de" href="{signed("alternate")}">'
        f'<script type="application/ld+json">{{"@type":"Article","url":"{signed("jsonld")}"}}</script>'
    )
    body = f'<img src="{signed("image")}"><p>{signed("text")}</p><a href="/a">{signed("label")}</a>'
    parts = {name: signed(name) for name in ("canonical", "title", "description", "h1")}
    headers = {"Set-Cookie": "id=c00kie; Path=/", "Link": f'<{signed("header")}>; rel="alternate"; hreflang="fr"'}
    server.routes = {
        "/robots.txt": robots(f"User-agent: *\nDisallow: /private\nSitemap: {signed('robots')}"),
        "/sitemap.xml": sitemap("/", signed("listed")),
        "/?token=t0kenstart": page("/", "/", signed("link"), "/old", "/refresh", "/private?token=t0kenblocked"),
        "/": Reply(page("/", head=head, body=body, **parts), headers=headers),
        "/old": redirect(signed("location"), **{"Set-Cookie": "id=c00kiehop"}),
        "/refresh": page("/refresh", head=f'<meta http-equiv="refresh" content="0; url={signed("refresh")}">'),
    }
    settings = {"follow_actions": True, "sitemap": signed("setting"), "exclude": signed("pattern")}
    start = signed("start").replace("/start?", "/?")
    with siteproof.audit(start, allow_private=True, external_links=False, **settings) as audit:
        yield audit


def test_no_result_shows_a_token_or_a_password(result):
    streams = (result.causes(), result.issues(), result.pages(), result.errors(), result.blocked())
    parts = (result, result.summary, result.rules, result.graph, result.sitemap_coverage, result.page_detail("/"))
    notes = (result.events, result.limitations, result.warnings, siteproof.list_audits())
    shown = repr([parts, notes, *map(list, streams)])
    assert "token=***" in shown
    assert set(re.findall(r"(?:hunter2|t0ken|c00kie)[a-z]*", shown)) == set()


def test_no_stored_file_holds_a_password_or_a_cookie_value(result, tmp_path):
    contents = [path.read_bytes() for path in (tmp_path / "data").rglob("*.sqlite*")]
    with closing(sqlite3.connect(result.path)) as sql:
        for (table,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            blobs = [cell for row in sql.execute(f"SELECT * FROM {table}") for cell in row if isinstance(cell, bytes)]
            contents += [zstandard.decompress(blob) for blob in blobs if blob.startswith(ZSTD_MAGIC)]
    stored = b"\0".join(contents)
    assert b"id=***; Path=/" in stored
    assert set(re.findall(rb"(?:hunter2|c00kie)[a-z]*", stored)) == set()
