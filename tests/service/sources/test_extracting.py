"""A rerun that extracts again must give what a new crawl would."""

import sqlite3
from contextlib import closing

import pytest

import siteproof
from tests.support.pages import page
from tests.support.server import Reply

CONFIG = """
[[check]]
id = "no-banner"
selector = "div.banner"
expect = "absent"

[[check]]
id = "delivery"
text = "Livré"
url = "/latin"

[[extract]]
name = "links"
xpath = "//a/@href"
"""
TOKEN_LINK = "/tea?token=k3Jd92hfQz81LmPa"
STRIPE_KEY = "sk_live_" + "4eC39HqLyjWDarjtT1zdp7dc"
LATIN = page("/latin", "/tea?q=é", body="Livré", canonical=None).replace("utf-8", "windows-1252").encode("cp1252")
ROUTES = {
    "/": page("/", "/latin", body=f'<a href="{TOKEN_LINK}">tea</a><div class="banner">{STRIPE_KEY}</div><img src="a">'),
    "/latin": Reply(LATIN, content_type="text/html"),
    TOKEN_LINK: page("/tea", "/gone"),
}


@pytest.fixture
def config(tmp_path):
    (tmp_path / "new.toml").write_text(CONFIG, "utf-8")
    return tmp_path / "new.toml"


def results(audit):
    return list(audit.issues()), [(one.url, one.extracted) for one in audit.pages()], audit.rules, list(audit.links())


@pytest.mark.parametrize("has_older_facts", [False, True])
@pytest.mark.parametrize("preview", [False, True])
def test_new_checks_columns_and_rules_work_on_a_stored_audit(serve, audit, config, has_older_facts, preview):
    routes = {path: Reply(one) if isinstance(one, str) else one for path, one in ROUTES.items()}
    headers = {"X-Robots-Tag": "noindex"} if preview else {}
    server = serve({path: Reply(one.body, 200, headers, one.content_type) for path, one in routes.items()})
    stored, crawled = audit(server, preview=preview), audit(server, config=config, preview=preview, fresh=True)
    if has_older_facts:
        with closing(sqlite3.connect(stored.path)) as sql, sql:
            sql.execute("UPDATE meta SET json = json_set(json, '$.facts_version', 1) WHERE key = 'crawl'")
            sql.execute("DELETE FROM structure")
    requests = len(server.log)
    with (
        siteproof.open_audit(stored.path, rerun=True, config=config) as rerun,
        siteproof.open_audit(crawled.path, rerun=True, config=config) as expected,
    ):
        assert results(rerun) == results(expected)
        assert (rerun.rules["no-banner"].failed, rerun.rules["delivery"].outcome) == (1, "pass")
        assert next(rerun.issues("no-banner")).evidence.selector.endswith("div.banner")
        assert rerun.warnings == expected.warnings
    assert len(server.log) == requests


def test_without_html_a_rerun_says_what_it_could_not_check(serve, audit, config, tmp_path):
    (tmp_path / "old.toml").write_text('[[extract]]\nname = "links"\nselector = "h1"')
    stored = audit(serve(ROUTES), keep_html=False, config=tmp_path / "old.toml")
    with siteproof.open_audit(stored.path, rerun=True, config=config) as rerun:
        assert (rerun.rules["no-banner"].outcome, rerun.rules["no-banner"].checked) == ("not_checked", 0)
        assert not any(one.extracted for one in rerun.pages())
        assert (
            'the check no-banner, the check delivery and the column "links". This audit holds no HTML'
            in rerun.warnings[-1]
        )
