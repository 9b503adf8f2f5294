import re
from pathlib import Path

import pytest

from tests.support.pages import page, robots


def test_the_summary_gives_score_causes_and_next_command(cli, site):
    result = cli("audit", site.url())
    (entry,) = cli("audits", "--json").data["audits"]
    assert (result.code, result.err) == (0, "")
    assert f"Score {entry['score']}/100  2 findings: 1 high, 1 medium" in result.out
    assert result.out.index("broken-internal-link, 1 finding, on /b") < result.out.index("meta-description")
    assert f"causes {entry['audit_id']}" in result.out.splitlines()[-1]
    assert "\x1b" not in result.out


def test_json_is_the_whole_audit(cli, site):
    result = cli("audit", site.url(), "--json")
    data = result.data
    assert (result.code, result.err, result.json["ok"], data["insights"]["authority"]["pages"]) == (0, "", True, 4)
    assert data["summary"]["requests"]["total"] == len(site.log)
    assert [issue["rule_id"] for issue in data["issues"]] == ["broken-internal-link", "meta-description-missing"]
    assert data["graph"]["broken"] == [site.url("/gone")]


def test_a_cut_short_audit_says_so_first_with_a_flag_that_reads_it_all(cli, site):
    first, _, rest = cli("audit", site.url(), "--max-pages", 2).out.partition("\n")
    assert first.startswith("Partial audit. Read 2 of about 4 pages")
    assert "of about" not in rest
    flag = re.search(r"--max-pages \d+", first)[0].split()
    assert cli("audit", site.url(), *flag, "--json").data["summary"]["status"] == "complete"


def test_strict_fails_only_a_partial_audit_and_still_reports(cli, site):
    assert cli("audit", site.url(), "--strict").code == 0
    assert cli("audit", site.url(), "--max-pages", 2).code == 0
    result = cli("audit", site.url(), "--max-pages", 2, "--strict", "--json")
    assert (result.code, result.data["summary"]["stop_reason"]) == (5, "page_limit")


def test_what_was_not_checked_is_named(cli, site):
    out = cli("audit", site.url(), "--max-pages", 1, "--no-internal-link-checks").out
    assert "broken-internal-link" in out.partition("Not checked")[2]


def test_list_flags_repeat_and_switches_outrank_variables(cli, site):
    cli("audit", site.url(), "--exclude", "/b", "--exclude", "/a/*")
    assert {"/a", "/b", "/a/deep"} & set(site.paths()) == {"/a"}
    assert cli("audit", site.url(), "--no-allow-private", "--json").json["error"]["code"] == "private_address"


def test_no_store_leaves_nothing(cli, site, tmp_path):
    result = cli("audit", site.url(), "--no-store")
    assert (result.code, [path.name for path in tmp_path.iterdir()]) == (0, ["siteproof.toml"])
    assert "Nothing was stored" in result.out


def test_the_target_and_site_come_from_the_config(cli, site):
    Path("siteproof.toml").write_text(f'url = "{site.url()}"\nsite = "shop"\n[crawl]\nmax_pages = 1\n')
    summary = cli("audit", "--json").data["summary"]
    assert (summary["start_url"], summary["site"], summary["pages"]) == (site.url(), "shop", 1)


def test_a_mistyped_variable_is_one_warning(cli, site, monkeypatch):
    monkeypatch.setenv("SITEPROOF_MAX_PAGE", "1")
    assert cli("audit", site.url()).out.count("Did you mean SITEPROOF_MAX_PAGES?") == 1
    assert len(cli("audit", "htp://example.com", "--json").json["warnings"]) == 1


def test_an_audit_of_nothing_has_no_score(cli, site):
    result = cli("audit", site.url(), "--exclude", "*")
    assert result.code == 0
    assert "No score" in result.out
    assert result.out.startswith("Partial audit. No page was read, so there is no score. Check the include and exclude")


def test_an_unreadable_site_exits_with_4(cli, serve, local):
    server = serve({"/": page(), "/robots.txt": robots("User-agent: *\nDisallow: /\n")})
    result = cli("audit", server.url(), "--json")
    assert (result.code, result.json["error"]["code"]) == (4, "blocked_by_robots")


@pytest.mark.parametrize("command", ["audit", "issues", "pages"])
def test_site_text_stays_text(cli, serve, local, command):
    title = "[bold red]Sale[/] \x1b]0;owned\x07\x1b[2J \u202eevil \x9b31m"
    server = serve({"/": page("/", "/a", title=title), "/a": page("/a", title=title)})
    audited = cli("audit", server.url())
    out = audited.out if command == "audit" else cli(command).out
    assert "[bold red]Sale[/]" in out
    assert not set(out) & set("\x1b\x07\u202e\x9b")
