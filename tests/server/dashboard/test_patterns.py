"""Patterns in the dashboard and the API."""

import pytest
from playwright.sync_api import expect

from siteproof.server.db.tables import sites
from tests.support.api import add_site, all_of, audit_site, refusal, server_context
from tests.support.pages import page

pytestmark = [
    pytest.mark.xdist_group("dashboard-patterns"),
    pytest.mark.parametrize("database", ["sqlite"], indirect=True),
]


def test_accepting_55_top_level_pages_accepts_no_other(api, serve, visit):
    paths = [f"/page-{number}" for number in range(55)]
    site = serve({path: page(path, h1=None) for path in paths} | {"/": page("/", *paths)})
    site_id = add_site(api, site.url())
    audit_id = audit_site(api, site_id)["audit_id"]
    person = visit(api)
    person.sign_in()
    person.page.goto(f"{api.url}/audits/{audit_id}/causes?rule=h1-missing")
    person.follow("Accept…")
    person.submit("Accept", Reason="They are being rewritten.")
    expect(person.page.get_by_text("50 more")).to_be_visible()
    person.inspect("accepted-many")

    later = ["/new", "/page-1/a", "/page-1?b=c", "/page-100"]
    site.routes |= {path: page(path, h1=None) for path in later} | {"/": page("/", *paths, *later)}
    issues = all_of(api, f"/v1/audits/{audit_site(api, site_id)['audit_id']}/issues", "issues", rule="h1-missing")
    accepted = {issue["url"].removeprefix(site.origin): issue["accepted"] for issue in issues}
    assert accepted == dict.fromkeys(paths, True) | dict.fromkeys(later, False)


def test_a_regular_expression_is_refused(api, serve):
    site_id = add_site(api, serve().url())
    acceptance = {"rule": "h1-missing", "reason": "Known"}
    for method, path, field, rest in [
        ("PATCH", f"/v1/sites/{site_id}", "exclude", {}),
        ("POST", "/v1/audits", "include", {"site_id": site_id}),
        ("POST", f"/v1/sites/{site_id}/accepted", "target", acceptance),
    ]:
        response = api.http.request(method, path, json={field: ["^/b.*$"], **rest})
        assert 'Write "/b*"' in refusal(response, 422, "invalid_setting")["fields"][field]
    assert "regular expression" in api.http.post(f"/sites/{site_id}/accepted", data={"url": "^/b", **acceptance}).text


def test_a_site_that_was_stored_with_one_opens_runs_and_is_warned(api, serve):
    site_id = add_site(api, serve({"/": page("/")}).url())
    accepted = {
        "accepted_id": "a",
        "rule": "h1-missing",
        "reason": "Known",
        "url": ["^/c"],
        "target": [],
        "expires": None,
        "time_zone": None,
    }
    with server_context(api) as context, context.db.writing() as connection:
        stored = {"settings": {"level": "full", "exclude": ["^/b.*$"]}, "accepted": [accepted]}
        connection.execute(sites.update().where(sites.c.id == site_id).values(stored))
    for tab in ("", "/settings", "/accepted"):
        assert api.http.get(f"/sites/{site_id}{tab}").status_code == 200
    api.data("PATCH", f"/v1/sites/{site_id}", {"max_pages": 5})
    details = api.http.get(f"/v1/audits/{audit_site(api, site_id)['audit_id']}/details").json()
    assert sum("matched no URL" in warning for warning in details["warnings"]) == 2
