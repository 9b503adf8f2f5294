"""The pages of finished audits, read with plain HTTP."""

import html
import re

import pytest

import siteproof
from siteproof.model.config.rule_config import Accept
from siteproof.model.results.records import Evidence, Issue
from siteproof.model.url.regex_patterns import is_regex
from siteproof.server.core.history import prune_site
from siteproof.server.dashboard.proposals import patterns_for
from tests.support.api import HeldPage, add_site, all_of, audit_site, refusal, server_context
from tests.support.installed import LIGHT
from tests.support.pages import page, sitemap

pytestmark = pytest.mark.xdist_group("dashboard-results")
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)

ORIGIN = "https://example.com"


def read(api, path, **query):
    response = api.http.get(path, params=query or None, headers={"Accept": "text/html"})
    assert response.status_code == 200
    return html.unescape(response.text)


def from_the_command_line(api, target, **settings):
    with siteproof.audit(target, data_dir=api.data_dir, allow_private=True, **LIGHT, **settings) as audit:
        return f"/audits/{audit.id}"


def proposal_of(api, audit_id, rule):
    """The form that the first cause of a rule leads to, and its patterns."""
    causes = read(api, f"/audits/{audit_id}/causes", rule=rule)
    form = read(api, re.search(r'href="([^"]+)">Accept…', causes)[1])
    return form, dict(re.findall(r'<textarea[^>]* name="(\w+)"[^>]*>(.*?)</textarea>', form, re.DOTALL))


def finding(url, target=None):
    words = dict.fromkeys(("rule_id", "severity", "detail", "cause_id", "fingerprint"), "")
    return Issue(url=url, target=target, evidence=Evidence(None, ""), accepted=False, accepted_reason=None, **words)


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        *((path, None) for path in ("/a", "/a?b=c", "/a*b*c*d", "/a$", "/a|b", "/a?[0-9]=(x|y)", "/a#b", "/a.+b")),
        ("/" + "%C3%BC" * 200, None),
        ("/a?token=abc&b=c", "/a?token=***&b=c"),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.parametrize("origin", [ORIGIN, None])
def test_a_proposed_pattern_covers_an_awkward_page_and_not_its_neighbours(path, shown, origin):
    (pattern,), _ = patterns_for(origin, [finding(ORIGIN + (shown or path))])
    covers = Accept(rule="h1-missing", reason="Known", url=pattern).covers
    assert covers(ORIGIN + path)
    assert not is_regex(pattern)
    assert not any(covers(ORIGIN + other) for other in ("/b", "/ab", "/a/b", "/a?page=2"))
    assert covers(f"https://docs.example.com{path}") is bool(origin)


def test_many_pages_are_each_proposed_and_so_is_a_mail_address():
    issues = [finding(f"{ORIGIN}/blog/{number}", "mailto:a@example.com") for number in range(60)]
    url, target = patterns_for(ORIGIN, issues)
    assert url == [f"/blog/{number}$" for number in range(60)]
    assert [Accept.matcher(target)(f"mailto:{name}@example.com") for name in "ab"] == [True, False]


@on_sqlite
def test_a_cause_on_too_many_pages_is_accepted_in_part_and_never_widened(api, serve):
    paths = [f"/{number}-{'x' * 470}" for number in range(330)]
    routes = {path: page(path, h1=None, title=f"The page with the number {path[1:4]}") for path in paths}
    site_id = add_site(api, serve(routes | {"/": page("/", *routes)}).url())
    form, patterns = proposal_of(api, audit_site(api, site_id)["audit_id"], "h1-missing")
    assert "the rest stay open" in form
    assert 300 < len(patterns["url"].split()) < 330
    assert set(patterns["url"].split()) < {f"{path}$" for path in paths}
    saved = api.http.post(f"/sites/{site_id}/accepted", data={"rule": "h1-missing", "reason": "Known", **patterns})
    assert saved.status_code == 303


@on_sqlite
def test_accepting_a_cause_as_proposed_leaves_the_rules_other_causes_open(api, serve):
    paths = [f"/blog/{number}" for number in range(8)]
    healthy = [f"/shop/{number}" for number in range(20)]
    routes = {path: page(path, h1=None) for path in (*paths, "/about")} | {path: page(path) for path in healthy}
    site_id = add_site(api, serve(routes | {"/": page("/", *routes)}).url())
    form, patterns = proposal_of(api, audit_site(api, site_id)["audit_id"], "h1-missing")
    assert "other cause" not in form
    saved = api.http.post(f"/sites/{site_id}/accepted", data={"rule": "h1-missing", "reason": "Known", **patterns})
    assert saved.status_code == 303
    issues = all_of(api, f"/v1/audits/{audit_site(api, site_id)['audit_id']}/issues", "issues", rule="h1-missing")
    assert {issue["url"].split("/", 3)[3]: issue["accepted"] for issue in issues} == {
        path[1:]: path != "/about" for path in (*paths, "/about")
    }


@on_sqlite
def test_accepting_a_cause_accepts_its_effects_too(api, serve):
    routes = {"/": page("/", "/gone"), "/sitemap.xml": sitemap("/", "/gone", "/lost")}
    site_id = add_site(api, serve(routes).url())
    form, patterns = proposal_of(api, audit_site(api, site_id)["audit_id"], "broken-internal-link")
    hidden = dict(re.findall(r'name="(audit|cause)" value="(\w+)"', form))
    sent = {"rule": "broken-internal-link", "reason": "Known", **patterns, **hidden}
    assert api.http.post(f"/sites/{site_id}/accepted", data=sent).status_code == 303
    path = f"/v1/audits/{audit_site(api, site_id)['audit_id']}/issues"
    issues = all_of(api, path, "issues", rule="sitemap-url-not-ok")
    assert {issue["url"].rpartition("/")[2]: issue["accepted"] for issue in issues} == {"gone": True, "lost": False}


@on_sqlite
def test_an_acceptance_cannot_have_ended_already(api, serve):
    new = {"rule": "h1-missing", "reason": "Known", "expires": "2001-01-01"}
    response = api.http.post(f"/v1/sites/{add_site(api, serve().url())}/accepted", json=new)
    assert list(refusal(response, 422, "invalid_setting")["fields"]) == ["expires"]


@on_sqlite
def test_the_summary_of_changes_outlives_the_earlier_audit(api, serve):
    url = serve({"/": page("/", h1=None)}).url()
    old, new = from_the_command_line(api, url), from_the_command_line(api, url)
    read(api, f"{old}/causes")
    api.data("DELETE", f"/v1{old}")
    shown = read(api, f"{new}/changes", change="persisting")
    assert "no longer kept" in shown
    assert "Still there" in shown


@on_sqlite
def test_a_url_list_shows_its_verdicts_and_the_pages_of_every_origin(api, serve, tmp_path):
    first, second = serve({"/": page("/")}), serve({"/b": page("/b", title="On the second host")})
    (tmp_path / "urls.txt").write_text(f"{first.url()}\n{second.url('/b')}\n", "utf-8")
    audit = from_the_command_line(api, first.url(), urls=str(tmp_path / "urls.txt"))
    assert "Rows of the URL list" in read(api, f"{audit}/details")
    details = re.findall(rf'href="({audit}/page\?[^"]+)"', read(api, f"{audit}/pages", search="second host"))
    assert ["On the second host" in read(api, detail) for detail in details] == [True]


@on_sqlite
def test_a_folder_is_shown_with_nothing_to_accept(api, tmp_path):
    (tmp_path / "index.html").write_text(page("/", "/a.html", h1=None, canonical=None), "utf-8")
    (tmp_path / "a.html").write_text(page("/a.html", title=None, canonical=None), "utf-8")
    audit = from_the_command_line(api, tmp_path)
    shown = read(api, f"{audit}/causes") + read(api, f"{audit}/issues")
    assert ("title-missing" in shown, "Accept…" in shown) == (True, False)
    home = read(api, f"{audit}/page", url="")
    assert ("h1-missing" in home, "title-missing" in home) == (True, False)


@on_sqlite
def test_a_cancelled_audit_neither_stands_for_the_site_nor_pushes_its_result_out(api, serve):
    held = HeldPage("/held")
    site_id = add_site(api, serve({"/": page("/", "/held"), "/held": held}).url())
    api.data("PATCH", f"/v1/sites/{site_id}", {"keep": 1})
    first = audit_site(api, site_id, max_pages=1, internal_link_checks=False, exclude=["/held"])["audit_id"]
    second = api.data("POST", "/v1/audits", {"site_id": site_id})["audit_id"]
    assert held.asked.wait(90)
    api.data("POST", f"/v1/audits/{second}/cancel")
    run = api.ended(second)
    held.released.set()
    assert (run["summary"]["status"], run["has_result"]) == ("cancelled", True)
    with server_context(api) as context:
        prune_site(context, site_id)
    overview = read(api, f"/sites/{site_id}")
    assert f'href="/audits/{first}/causes">See what to fix' in overview


@on_sqlite
def test_an_audit_that_was_cut_short_names_the_card_and_no_flag(api, serve):
    audit_id = api.audit(serve({"/": page("/", "/a"), "/a": page("/a")}).url(), max_pages=1)["audit_id"]
    details = read(api, f"/audits/{audit_id}/details")
    assert (details.count("set “Pages” to"), "--max-pages" in details) == (1, False)
