"""Accepting and withdrawing show everywhere at once, with no request to the site."""

import html
import re
import threading

import pytest

import siteproof
from siteproof.server.core import acceptances, revisions
from siteproof.server.core.inputs import NewAcceptance
from tests.support.api import HeldPage, add_site, all_of, audit_site, refusal
from tests.support.installed import LIGHT, eventually
from tests.support.pages import page

pytestmark = pytest.mark.xdist_group("accepting")
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)

BROKEN = {"rule": "broken-internal-link", "reason": "Known"}


def everywhere(api, site_id, audit_id):
    """Return the audit's summary and its causes, after checking that every output agrees with them."""
    path = f"/v1/audits/{audit_id}"
    summary, causes = api.data("GET", path)["summary"], all_of(api, f"{path}/causes", "causes")
    report = api.http.get(f"{path}/report", params={"format": "json"}).json()["data"]["summary"]
    assert all_of(api, "/v1/audits", "audits", site_id=site_id)[0]["summary"] == summary
    assert all(report[name] == summary[name] for name in ("score", "scores", "issue_counts", "accepted"))
    assert sum(one["accepted"] for one in all_of(api, f"{path}/issues", "issues")) == summary["accepted"]
    assert sum(one["count"] for one in causes if one["accepted"]) == summary["accepted"]
    return summary, causes


def test_accepting_and_undoing_show_at_once(api, serve):
    server = serve({"/": page("/")})
    site_id = add_site(api, server.url())
    audit_site(api, site_id)
    server.routes["/"] = page("/", "/gone")
    audit_id, accepted = audit_site(api, site_id)["audit_id"], f"/v1/sites/{site_id}/accepted"
    before, requests = everywhere(api, site_id, audit_id), len(server.log)

    first, again = api.data("POST", accepted, BROKEN), api.data("POST", accepted, BROKEN)
    assert [first] == [again] == all_of(api, accepted, "accepted")
    summary, _ = everywhere(api, site_id, audit_id)
    assert (summary["accepted"], summary["score"] > before[0]["score"]) == (1, True)
    assert api.data("GET", f"/v1/audits/{audit_id}/details")["changes"]["regressions"]["high"] == 0

    api.data("DELETE", f"{accepted}/{first['accepted_id']}")
    assert everywhere(api, site_id, audit_id) == before
    assert len(server.log) == requests

    # The next audit is compared with the score that is shown, and what it ran with can be withdrawn too.
    accepted_id = api.data("POST", accepted, BROKEN)["accepted_id"]
    next_id = audit_site(api, site_id)["audit_id"]
    assert api.data("GET", f"/v1/audits/{next_id}/details")["changes"]["old_score"] == summary["score"]
    assert api.data("GET", f"/v1/audits/{next_id}/details")["changes"]["accepted_change"] == 0
    api.data("DELETE", f"{accepted}/{accepted_id}")
    assert everywhere(api, site_id, next_id)[0]["score"] == before[0]["score"]
    assert len(list(api.data_dir.parent.rglob("*.accepted-*"))) == 2
    api.data("DELETE", f"/v1/sites/{site_id}")
    assert list(api.data_dir.parent.rglob("*.accepted-*")) == []


@on_sqlite
def test_accepting_in_a_segment_leaves_the_rest_open_and_the_rise_says_why(api, serve):
    site_id = add_site(api, serve({path: page(path, "/a", "/b", "/gone") for path in ("/", "/a", "/b")}).url())
    audit_id = [audit_site(api, site_id) for _ in range(2)][-1]["audit_id"]
    api.data("POST", f"/v1/sites/{site_id}/segments", {"name": "Two", "url": ["/a", "/b"]})
    overview = f"/audits/{audit_id}/causes"
    shown = api.http.get(overview, params={"segment": "Two", "rule": BROKEN["rule"]}).text
    form = api.http.get(html.unescape(re.search(r'href="([^"]+)">Accept in this segment', shown)[1])).text
    pages = re.search(r'<textarea[^>]* name="url"[^>]*>(.*?)</textarea>', form, re.DOTALL)[1]
    assert (sorted(pages.split()), "Elsewhere it stays open." in form) == (["/a$", "/b$"], True)

    api.data("POST", f"/v1/sites/{site_id}/accepted", BROKEN)
    assert re.search(r"Up \d+ since .* That includes accepting 3 findings", api.http.get(overview).text)
    markdown = api.http.get(f"/v1/audits/{audit_id}/report", params={"format": "markdown"}).text
    assert "with 3 fewer findings accepted" in markdown


@on_sqlite
def test_a_long_analysis_goes_on_after_the_answer(api, context, serve, monkeypatch):
    site_id = add_site(api, serve({"/": page("/", "/gone")}).url())
    audit_id, released = audit_site(api, site_id)["audit_id"], threading.Event()
    monkeypatch.setattr(acceptances, "_MAX_WAIT_S", 0)
    monkeypatch.setattr(
        acceptances, "apply_acceptances", lambda *a: released.wait() and revisions.apply_acceptances(*a)
    )
    _, (warning,) = acceptances.accept(context, site_id, [NewAcceptance(**BROKEN)])
    outcome = f"/sites/{site_id}/accepted?withdrawn=1&deferred=1"
    assert ("being checked again" in warning, "does not show it yet" in api.http.get(outcome).text) == (True, True)
    released.set()
    assert eventually(lambda: api.ended(audit_id)["summary"]["accepted"]) == 1
    assert "now has 1 accepted finding" in api.http.get(outcome).text


@on_sqlite
def test_what_is_accepted_while_an_audit_runs_shows_in_it(api, serve):
    held = HeldPage("/held")
    site_id = add_site(api, serve({"/": page("/", "/gone", "/held"), "/held": held}).url())
    audit_id = api.data("POST", "/v1/audits", {"site_id": site_id})["audit_id"]
    assert held.asked.wait(90)
    api.data("POST", f"/v1/sites/{site_id}/accepted", BROKEN)
    held.released.set()
    assert eventually(lambda: api.ended(audit_id)["summary"]["accepted"]) == 1


@on_sqlite
def test_an_audit_from_the_command_line_follows_and_its_file_is_left_alone(api, serve):
    url = serve({"/": page("/", "/gone")}).url()
    with siteproof.audit(url, data_dir=api.data_dir, allow_private=True, **LIGHT) as audit:
        stored, site_id = audit.path.read_bytes(), api.data("GET", f"/v1/audits/{audit.id}")["site_id"]
    accepted = f"/v1/sites/{site_id}/accepted"
    error = refusal(api.http.post(accepted, json=BROKEN | {"time_zone": "Mars"}), 422, "invalid_setting")
    assert list(error["fields"]) == ["time_zone"]
    api.data("POST", accepted, BROKEN)
    assert (everywhere(api, site_id, audit.id)[0]["accepted"], audit.path.read_bytes()) == (1, stored)
