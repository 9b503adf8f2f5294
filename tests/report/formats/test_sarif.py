import json
import re
import shutil
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest

import siteproof
from siteproof.report.formats import sarif
from tests.support.pages import page, sitemap
from tests.support.reports import hostile_routes, written

RELATIVE_URI = re.compile(r"[\w.~%-]+(/[\w.~%-]+)*", re.ASCII)
BASE_URL = "https://example.com/"


def run_of(audit):
    document = json.loads(written(sarif.write, audit))
    assert (document["version"], document["$schema"][-16:]) == ("2.1.0", "sarif-2.1.0.json")
    (run,) = document["runs"]
    return run


def place(result):
    (location,) = result["locations"]
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def places(run, rule_id):
    return {place(result) for result in run["results"] if result["ruleId"] == rule_id}


@pytest.fixture
def built(tmp_path):
    files = {
        "index.html": page("/", "/about", "/caf%C3%A9%20%231/", canonical=None),
        "about.html": page("/about", "/gone", canonical=None),
        "café #1/index.html": page("/c", "/gone", canonical=None),
        "robots.txt": "User-agent: *\n\nDisallow: /about\nDisalow: /x\n",
        "sitemap.xml": sitemap(f"{BASE_URL}missing/", f"{BASE_URL}about").body,
    }
    for name, text in files.items():
        path = tmp_path / "site" / "dist" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    with siteproof.audit(Path("site/dist"), base_url=BASE_URL, external_links=False, robots="ignore") as audit:
        yield audit


def test_it_has_all_that_github_requires(hostile):
    run = run_of(hostile)
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert rule["shortDescription"]["text"]
        assert 0 < len(rule["fullDescription"]["text"]) <= 1_000
        assert "Fix:" in rule["help"]["text"]
        assert "Fix:" in rule["help"]["markdown"]
    for result in run["results"]:
        rule = rules[result["ruleIndex"]]
        assert (rule["id"], rule["defaultConfiguration"]["level"]) == (result["ruleId"], result["level"])
        region = result["locations"][0]["physicalLocation"]["region"]
        assert all(region[name] >= 1 for name in ("startLine", "startColumn", "endLine", "endColumn"))
        assert RELATIVE_URI.fullmatch(place(result)[0])
    levels = {result["properties"]["severity"]: result["level"] for result in run["results"]}
    assert (levels["high"], levels["medium"], levels["low"]) == ("error", "warning", "note")
    hashes = [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]
    assert sorted(hashes) == sorted(f"{issue.fingerprint}:1" for issue in hostile.issues())


def test_a_message_holds_no_link_or_placeholder(hostile):
    messages = "\n".join(result["message"]["text"] for result in run_of(hostile)["results"])
    assert "@octocat" in messages
    assert "@octocat" not in re.sub("`[^`]*`", "", messages)
    assert not re.search(r"[\[\]{}\x1b]", re.sub(r"\\.|\{\{|\}\}", "", messages))


def test_only_accepted_findings_are_suppressed(hostile):
    assert [result["suppressions"] for result in run_of(hostile)["results"] if "suppressions" in result] == [
        [{"kind": "external", "status": "accepted", "justification": "It is <known> & kept."}]
    ]


def test_alerts_keep_their_identity_on_another_origin(hostile, serve, audit):
    def identities(one):
        results = run_of(one)["results"]
        return {(place(result)[0], result["partialFingerprints"]["primaryLocationLineHash"]) for result in results}

    assert identities(hostile) == identities(audit(serve(hostile_routes())))
    assert "live-site/index.html" in dict(identities(hostile))


def test_githubs_line_hash_is_left_to_its_upload_action_wherever_the_file_exists(built):
    results = run_of(built)["results"]
    kinds = {
        (Path(unquote(place(one)[0])).is_file(), "primaryLocationLineHash" in one["partialFingerprints"])
        for one in results
    }
    assert kinds == {(True, False), (False, True)}
    fingerprints = [one["partialFingerprints"]["siteproof/v1"] for one in results]
    assert sorted(fingerprints) == sorted(issue.fingerprint for issue in built.issues())


def test_findings_on_one_line_have_places_of_their_own(serve, audit):
    minified = page("/", "/a", "/b").replace("\n", "")
    site = serve({"/": minified})
    run, minified = run_of(audit(site)), minified.replace("{origin}", site.url("/")[:-1])
    columns = [minified.index(f'<a href="{path}"') + 1 for path in ("/a", "/b")]
    broken = [one["locations"] for one in run["results"] if one["ruleId"] == "broken-internal-link"]
    assert [one["physicalLocation"]["region"]["startColumn"] for (one,) in broken] == columns


def test_a_folder_has_real_files_and_lines(built):
    found = places(run_of(built), "broken-internal-link")
    assert {uri for uri, _ in found} == {"site/dist/about.html", "site/dist/caf%C3%A9%20%231/index.html"}
    for uri, line in found:
        assert 'href="/gone"' in Path(unquote(uri)).read_text(encoding="utf-8").splitlines()[line - 1]


def test_a_line_of_robots_txt_is_not_blamed_on_the_page(built):
    run = run_of(built)
    assert places(run, "robots-blocked") == {("site/dist/robots.txt", 3)}
    assert places(run, "robots-txt-invalid") == {("site/dist/robots.txt", 4)}
    assert built.rule_traits.keys() <= built.rules.keys()


def test_a_missing_file_is_placed_where_it_would_be(built):
    assert ("site/dist/missing/index.html", 1) in map(place, run_of(built)["results"])
    shutil.rmtree("site")
    assert "site/dist/about" in dict(places(run_of(built), "broken-internal-link"))


def test_past_the_limit_the_worst_are_kept_and_some_of_every_rule(hostile, monkeypatch):
    counts = Counter(issue.rule_id for issue in hostile.issues() if not issue.accepted)
    room = len(counts) + 5
    monkeypatch.setattr(sarif, "MAX_RESULTS", room)
    monkeypatch.setattr(sarif, "_MIN_OF_A_RULE", 1)
    run = run_of(hostile)
    kept = Counter(result["ruleId"] for result in run["results"])
    assert (kept.keys(), kept.total()) == (counts.keys(), room)
    assert [hostile.rule_help()[rule_id].severity for rule_id in kept if kept[rule_id] > 1] == ["high"]
    assert not any("suppressions" in result for result in run["results"])
    left_out = counts.total() + 1 - room
    assert f"{left_out} more" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
