import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import siteproof
from siteproof.report.formats import markdown
from tests.support.pages import page

STARTS = {
    "r.html": b"<!doctype html>",
    "r.json": b"{",
    "r.md": b"#",
    "r.xlsx": b"PK",
    "r.sarif": b"{",
    "junit.xml": b"<?xml",
    "sitemap.xml": b"<?xml",
    "out/deep/r.sqlite": b"SQLite",
}


def test_each_name_picks_its_format(cli, site):
    names = [*STARTS, "issues.csv", "site-pages.csv", "links.csv", "redirects.csv"]
    result = cli("audit", site.url(), *(word for name in names for word in ("-o", name)))
    assert (result.code, result.out.splitlines()[-1]) == (0, "Report: redirects.csv")
    for name, start in STARTS.items():
        assert Path(name).read_bytes().lower().startswith(start.lower()), name
    assert (b"<urlset" in Path("sitemap.xml").read_bytes(), b"<testsuite" in Path("junit.xml").read_bytes()) == (
        True,
        True,
    )
    assert len({Path(name).read_bytes().partition(b"\n")[0] for name in names[-4:]}) == 4
    assert cli("report", "out/deep/r.sqlite", "--json").out == Path("r.json").read_text()


def test_a_format_with_no_file_is_all_that_stdout_holds(cli, site, spawn):
    cli("audit", site.url(), "-o", "r.txt", "--format", "md")
    process = spawn("report", "--format", "markdown")
    assert process.communicate()[0] == Path("r.txt").read_bytes()


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (("-o", "r.docx"), "unknown_format"),
        (("-o", "r.html", "--format", "htlm"), "unknown_format"),
        (("-o", "siteproof.toml/r.html"), "output_unwritable"),
        (("-o", "."), "output_unwritable"),
        (("-o", "new/"), "output_unwritable"),
        (("--format", "csv"), "invalid_usage"),
        (("--fail-on", "hihg"), "invalid_argument"),
        (("--fail-on", "score>90"), "invalid_argument"),
        (("--fail-on", "info"), "invalid_argument"),
        (("--baseline", "none-such"), "audit_not_found"),
        (("--baseline", "siteproof.toml"), "store_corrupt"),
    ],
)
def test_it_is_refused_before_the_crawl(cli, site, words, code):
    assert (cli("audit", site.url(), "--json", *words).json["error"]["code"], site.log) == (code, [])
    assert [path.name for path in Path().iterdir() if path.name != "data"] == ["siteproof.toml"]


def test_a_report_is_written_whole_or_not_at_all(cli, site, monkeypatch):
    def fill_the_disk(out, audit):
        out.write(b"half of it")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(markdown, "write", fill_the_disk)
    Path("r.md").write_text("last week's")
    result = cli("audit", site.url(), "-o", "r.md", "-o", "r.json")
    assert (result.code, "siteproof report" in result.err, Path("r.md").read_text()) == (1, True, "last week's")
    assert sorted(path.name for path in Path().iterdir()) == ["data", "r.json", "r.md", "siteproof.toml"]


@pytest.mark.parametrize(
    ("conditions", "code"),
    [(["critical"], 0), (["high"], 3), (["score<80"], 0), (["critical", "score<99"], 3), (["new:high"], 3)],
)
def test_the_gate_trips_and_the_result_is_still_written(cli, site, conditions, code):
    result = cli(
        "audit", site.url(), "--json", "-o", "r.md", *(word for one in conditions for word in ("--fail-on", one))
    )
    assert (result.code, [one["condition"] for one in result.data["gate"]]) == (code, conditions)
    assert Path("r.md").exists()
    assert ("every finding is new" in result.out) == (conditions == ["new:high"])


def test_only_a_regression_trips_new(cli, site):
    cli("audit", site.url(), "--max-pages", 1)
    assert cli("audit", site.url(), "--fail-on", "new:medium").code == 0
    site.routes["/a/deep"] = page("/a/deep", title=None)
    result = cli("audit", site.url(), "--fail-on", "new:high")
    assert (result.code, "/a/deep has no title [1 finding]" in result.out) == (3, True)


def test_a_baseline_from_another_origin_is_compared_by_path(cli, site, serve):
    cli("audit", site.url(), "-o", "production.sqlite", "--no-store")
    preview = serve(site.routes | {"/a": page("/a", "/a/deep")})
    words = ("audit", preview.url(), "--baseline", "production.sqlite", "--fail-on", "new:low", "--json")
    result = cli(*words)
    assert (result.code, result.data["changes"]["counts"]) == (
        0,
        {"new": 0, "fixed": 1, "persisting": 1, "not_rechecked": 0},
    )
    preview.routes["/"] = page("/", "/a", "/b", "/lost")
    assert [cli(*words).code for _ in range(2)] == [3, 3]


def test_diff_compares_the_last_two_and_says_when_sites_are_unrelated(cli, site, serve):
    cli("audit", site.url())
    assert cli("diff", "--json").json["error"]["code"] == "audit_not_found"
    site.routes["/b"] = page("/b", "/a/deep", title=None)
    cli("audit", site.url())
    data = cli("diff", "--json").data
    assert [[one["rule_id"] for one in data[change]] for change in ("new", "fixed", "persisting", "not_rechecked")] == [
        *(["title-missing"], ["broken-internal-link"], ["meta-description-missing"], [])
    ]
    assert cli("diff", data["changes"]["old_audit_id"], "--json").data == data
    assert "1 new, 1 fixed, 1 persisting" in cli("diff").out

    other = serve({"/": page("/", "/x", "/y"), "/x": page("/x"), "/y": page("/y")})
    result = cli("audit", other.url(), "--baseline", data["audit_id"], "--json")
    assert (result.data["changes"], "almost no path in common" in result.json["warnings"][-1]) == (None, True)
    refusal = cli("diff", data["audit_id"], result.data["summary"]["audit_id"])
    assert (refusal.code, "unrelated sites" in refusal.err) == (2, True)


def test_rerun_applies_todays_config_with_no_request_and_changes_nothing(cli, site):
    stored = cli("audit", site.url(), "--json", "--header", "X-Key: a-long-secret").data
    site.log.clear()
    assert cli("report", "--rerun", "--json").data == stored
    with Path("siteproof.toml").open("a") as config:
        config.write('broken-internal-link = "off"\n[[check]]\nid = "ours"\nselector = "p"')
    again = cli("report", "--rerun", "--json").data
    assert [one["rule_id"] for one in again["issues"]] == ["meta-description-missing"]
    assert again["rules"]["ours"]["outcome"] == "pass"
    assert (cli("report", "--json").data, site.log) == (stored, [])


def test_rerun_cannot_gate_on_what_is_new(cli, site):
    cli("audit", site.url())
    assert cli("report", "--rerun", "--fail-on", "new:high", "--json").json["error"]["code"] == "invalid_usage"
    assert cli("report", "--rerun", "--fail-on", "high").code == 3


@pytest.mark.parametrize("words", [("--rerun",), ("--format", "html")])
def test_a_report_never_replaces_its_audit(cli, site, words):
    cli("audit", site.url(), "-o", "a.sqlite")
    before = Path("a.sqlite").read_bytes()
    assert cli("report", "a.sqlite", "-o", "a.sqlite", *words).code == 2
    assert Path("a.sqlite").read_bytes() == before


@pytest.fixture
def dist():
    Path("dist").mkdir()
    Path("dist/index.html").write_text(page("/", canonical=None, title="Before"))
    return Path("dist")


def test_a_sitemap_that_cannot_be_made_is_not_promised_later(cli, dist):
    result = cli("audit", dist, "-o", "sitemap.xml")
    assert (result.code, "--base-url" in result.err, "siteproof report" in result.err) == (2, True, False)


def test_a_folder_is_found_and_shown_by_its_path(cli, dist):
    cli("audit", dist)
    (dist / "index.html").write_text(page("/", canonical=None, title=None))
    cli("audit", dist)
    out = cli("diff", "--site", "./dist").out
    assert (out.startswith(str(dist.resolve())), "folder.invalid" in out) == (True, False)
    assert "/  title: Before -> (none)" in out


def test_prune_keeps_each_sites_newest(cli, site, tmp_path):
    for name in ("one", "one", "one", "two", "two"):
        cli("audit", site.url(), "--site", name, "--single")
    ids = [entry.audit_id for entry in siteproof.list_audits()]
    assert cli("prune", "--json").data["deleted"] == cli("prune", "--older-than", 1, "--json").data["deleted"] == []
    planned = cli("prune", "--keep", 1, "--dry-run", "--json").data["deleted"]
    assert ([entry["audit_id"] for entry in planned], len(siteproof.list_audits())) == ([ids[1], ids[3], ids[4]], 5)
    assert "Deleted 2 audits" in cli("prune", "--keep", 1, "--site", "one").out
    assert sorted(path.stem for path in (tmp_path / "data/audits").iterdir()) == sorted(ids[:3])
    assert cli("prune", "--keep", -1).code == 2


def test_prune_spares_an_audit_that_may_be_running(cli, site, tmp_path):
    cli("audit", site.url(), "--single")
    with closing(sqlite3.connect(tmp_path / "data/catalogue.sqlite")) as sql, sql:
        sql.execute("UPDATE audits SET status = 'unfinished', started_at = '2020-01-01T00:00:00Z'")
    assert cli("prune", "--keep", 0, "--json").data["deleted"] == []
    os.utime(siteproof.list_audits()[0].path, (0, 0))
    assert len(cli("prune", "--json").data["deleted"]) == 1


def test_the_demo_ends_by_pointing_to_its_report(cli):
    path = Path(cli("demo").out.splitlines()[-1].removeprefix("Report: "))
    assert "/careers" in path.read_text("utf-8")
