import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import siteproof
from siteproof.store.audit.file import AuditFile
from tests.support.pages import page, sitemap
from tests.support.server import Reply, redirect
from tests.support.stored_bytes import contents

INVITE, OTHER, RESET = "Zk3vQ9xT7mWc2LbY8rHn5DgJ", "Pq7Xw2Lr9TbV4nKc8JmZ3dHf", "9f86d081884c7d659a2feaa0c55ad015"
SECRETS = [INVITE, OTHER, RESET, "hush4711", "frag0815", "head3r77", "f1eld-value", "s1temap9"]


@pytest.fixture
def leaky(serve, local):
    links = [f"/join?invite={INVITE}", f"/join?invite={OTHER}", f"/r/verify/{RESET}", "/api?access_token=hush4711"]
    extra = f"""<p>Your code is {RESET}, or hush4711.</p><a href="/b#access_token=frag0815">Go on</a>
        <a href="/b#{OTHER}">See</a><input name="csrf" value="f1eld-value"><img src="/i.png?sig=hush4711">"""
    return serve(
        {
            "/": Reply(page("/", *links, "/old").replace("</body>", extra), headers={"X-CSRF-Token": "head3r77"}),
            "/b": page("/b"),
            "/old": redirect(f"/b?next=%2Fjoin%3Finvite%3D{INVITE}"),
            links[0]: page(links[0], "/gone", description=None),
            links[2]: page(links[2], "/gone?token=hush4711"),
            "/robots.txt": Reply("Sitemap: {origin}/map.xml?token=s1temap9", content_type="text/plain"),
            "/map.xml?token=s1temap9": sitemap("/", links[0]),
        }
    )


def test_a_copy_holds_no_secret_of_those_in_the_stored_audit(cli, leaky):
    cli("audit", leaky.url(), "-o", "copy.sqlite")
    (stored,) = Path("data/audits").glob("*.sqlite")
    # No request needs a field's value, so it is never stored.
    assert [secret for secret in SECRETS if secret.encode() not in contents(stored)] == ["f1eld-value"]
    assert [secret for secret in SECRETS if secret.encode() in contents("copy.sqlite")] == []
    with closing(sqlite3.connect("copy.sqlite")) as sql:
        assert sql.execute("PRAGMA freelist_count").fetchone() == (0,)


def test_no_report_holds_one(cli, leaky):
    shown = cli("audit", leaky.url()).out
    for name in ("html", "markdown", "json", "csv", "csv-pages", "csv-links", "csv-redirects", "sarif", "junit"):
        shown += cli("report", "--format", name).out
    assert "/join?invite=***" in shown
    assert re.findall(f".{{,60}}(?:{'|'.join(SECRETS)})", shown) == []


def test_a_copy_reads_and_reruns_as_its_original(cli, leaky):
    cli("audit", leaky.url(), "-o", "copy.sqlite")
    cli("report", "copy.sqlite", "-o", "second.sqlite")

    def findings(*reference, **options):
        with siteproof.open_audit(*reference, **options) as audit:
            return sorted((one.rule_id, one.url, one.target or "") for one in audit.issues(severity="medium"))

    assert findings() == findings("copy.sqlite") == findings("second.sqlite") == findings("copy.sqlite", rerun=True)


def test_a_copy_is_as_good_a_baseline_as_its_original(cli, leaky):
    first = cli("audit", leaky.url(), "-o", "copy.sqlite", "--json").data["summary"]["audit_id"]

    def changes(baseline):
        found = cli("audit", leaky.url(), "--no-store", "--baseline", baseline, "--json").data["changes"]
        return found["counts"], found["pages"]

    counts, pages = changes("copy.sqlite")
    assert counts["persisting"] > 10
    assert (counts["new"], counts["fixed"], counts["not_rechecked"], *pages.values()) == (0,) * 6
    leaky.routes[f"/join?invite={OTHER}"] = page("/b")
    leaky.routes["/api?access_token=hush4711"] = Reply("Down", 500)
    leaky.routes["/gone?token=hush4711"] = Reply("Who is it?", 403)
    del leaky.routes[f"/join?invite={INVITE}"]
    counts, pages = changes(first)
    assert min(counts["new"], counts["fixed"]) > 0
    assert changes("copy.sqlite") == (counts, pages)


def test_a_token_in_the_start_url_is_in_no_output(cli, serve, local):
    start = f"/preview/{INVITE}/"
    server = serve({start: page(start, "a", "gone"), f"{start}a": page(f"{start}a", description=None)})
    shown = cli("audit", server.url(start), "-o", "copy.sqlite").out + cli("audit", server.url(start), "--json").out
    for words in ("audits", "diff", "causes", "issues", "pages", "prune --keep 1 --dry-run"):
        shown += cli(*words.split()).out + cli(*words.split(), "--json").out
    for name in ("html", "markdown", "json", "csv", "sarif", "junit"):
        shown += cli("report", "--format", name).out
    shown += cli("estimate", server.url(start), "--json").out + cli("access", server.url(start), "--json").out
    assert re.findall(f".{{,60}}{INVITE[:12]}", shown) == []
    assert INVITE.encode() not in contents("copy.sqlite")
    assert len(cli("audits", "--site", server.url(start), "--json").data["audits"]) == 2


def test_a_copy_can_be_used_although_its_settings_and_rules_named_a_token(cli, leaky):
    accept = f'[[accept]]\nrule = "title-length"\nurl = "/r/verify/{RESET}"\nreason = "It is private."\n'
    Path("siteproof.toml").write_text(accept)
    flags = ("audit", leaky.url(), "--exclude", f"/join?invite={OTHER}")
    assert cli(*flags, "-o", "copy.sqlite").code == 0
    assert [secret for secret in SECRETS if secret.encode() in contents("copy.sqlite")] == []
    assert cli(*flags, "--baseline", "copy.sqlite", "--fail-on", "new:low").code == 0
    assert cli("report", "copy.sqlite", "--rerun").code == 0
    with closing(AuditFile.open(Path("copy.sqlite"))) as file:
        assert file.rule_config().accept[0].url == ("/r/verify/(masked)",)


def test_no_hash_can_confirm_a_guess_at_a_password(cli, serve, local):
    server = serve()

    def hashes(*passwords):
        links = [f"/in?password={one}" for one in passwords]
        server.routes["/"] = page("/", *links).replace("</body>", f"<p>It is {passwords[0]}.</p>")
        cli("audit", server.url(), "--no-store", "-o", "copy.sqlite")
        assert cli("report", "copy.sqlite", "-o", "second.sqlite").code == 0
        assert not re.search(rb"hunter\d|\*\*\*[0-9a-f]{12}\*\*\*", contents("second.sqlite"))
        with siteproof.open_audit("copy.sqlite") as copy:
            return [(one.cause_id, one.fingerprint) for one in copy.issues("broken-internal-link")]

    first = hashes("hunter2", "hunter3")
    assert (len(first), hashes("hunter4", "hunter5")) == (2, first)
    gated = cli("audit", server.url(), "--no-store", "--baseline", "copy.sqlite", "--fail-on", "new:high")
    assert gated.code == 0
