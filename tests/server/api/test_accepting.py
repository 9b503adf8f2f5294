"""Accepting and withdrawing show everywhere at once, with no request to the site."""

import pytest

import siteproof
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
    api.data("DELETE", f"{accepted}/{accepted_id}")
    assert everywhere(api, site_id, next_id)[0]["score"] == before[0]["score"]
    assert len(list(api.data_dir.parent.rglob("*.accepted-*"))) == 2
    api.data("DELETE", f"/v1/sites/{site_id}")
    assert list(api.data_dir.parent.rglob("*.accepted-*")) == []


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
