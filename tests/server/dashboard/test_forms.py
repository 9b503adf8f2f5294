"""Refused saves, read-only visitors, hostile sites, and the dashboard without its script."""

import html
import re

import pytest
from playwright.sync_api import expect

from tests.support.installed import TOKEN
from tests.support.pages import page

pytestmark = [
    pytest.mark.xdist_group("dashboard-forms"),
    pytest.mark.parametrize("database", ["sqlite"], indirect=True),
]

HOSTILE = "</textarea></title><img src=x onerror=alert(1)>\"'><script>alert(1)</script>{{ 7*7 }}"


@pytest.fixture
def site(shared_served, serve):
    """The path of a site with no audit."""
    new = {"url": serve().url(), "start": False, "external_links": False}
    site_id = shared_served.data("POST", "/v1/sites", new)["site_id"]
    yield f"/sites/{site_id}"
    shared_served.data("DELETE", f"/v1/sites/{site_id}")


@pytest.fixture
def person(visit, shared_served):
    return visit(shared_served).sign_in()


@pytest.mark.parametrize(
    ("path", "button", "typed", "complaint"),
    [
        ("/settings", "Save the level", {"Link depth": "3", "Pages": "many"}, "“Pages” must be a whole number."),
        ("/settings", "Save the rules", {"Exclude": "/a\n/b", "Pace": HOSTILE}, "“Pace” must be polite, fast, or"),
        ("/settings", "Save the rules", {"Pace": "2", "Concurrency": "99"}, "more than this pace allows"),
        ("/settings", "Save the rules", {"Audit subdomains too": True, "Exclude": "/a\n" + "b" * 3000}, "500"),
        ("/settings", "Save the rules", {"Include": "https://elsewhere.example/*"}, "elsewhere.example|origin"),
        ("/settings", "Save the header", {"Header value": "x", "Header name": "A b"}, "that HTTP forbids"),
        ("/settings", "Save the header", {"Header name": "Cookie", "Header value": ""}, "no value for Cookie"),
        ("/schedules", "Add the schedule", {"Repeat": "custom", "Cron expression": "61 * * * *"}, "bad minute"),
        ("/schedules", "Add the schedule", {"Time zone": "Europe/Berlim"}, "Did you mean Europe/Berlin"),
        ("/schedules", "Save", {"Audits to keep": "0"}, "must be at least 1"),
        ("/competitors", "Add the competitor", {"Address": "/etc"}, "URL"),
        ("/accepted", "Accept", {"Reason": "Known", "Pages": HOSTILE, "Rule": "h1-mising"}, "h1-missing"),
    ],
)
def test_a_refused_save_keeps_what_was_typed_and_says_why(person, shared_served, site, path, button, typed, complaint):
    def stored():
        paths = (f"/v1{site}", f"/v1{site}/accepted", f"/v1{site}/competitors", "/v1/schedules")
        return [shared_served.data("GET", one) for one in paths]

    before = stored()
    person.page.goto(site + path)
    person.submit(button, **typed)
    *_, wrong = typed
    assert re.search(complaint, person.complaint(wrong))
    expect(person.field(wrong)).to_be_focused()
    for label, value in typed.items():
        field = person.field(label)
        assert (field.is_checked() if value is True else field.input_value()) == value
    assert stored() == before


def test_refused_forms_are_accessible(person, site):
    person.page.goto("/add-site")
    person.submit("Add the site", Address="ftp://example.com", Name="Files")
    assert "http" in person.complaint("Address")
    person.inspect("add-site-refused")
    person.page.goto(f"{site}/settings")
    person.submit("Save the rules", Pace="quick", Concurrency="0")
    person.inspect("settings-refused")


def test_the_choice_about_robots_txt_is_kept_while_authorised(person, shared_served, site):
    person.page.goto(f"{site}/settings")
    person.submit("Save the rules", **{"robots.txt": "ignore"})
    person.submit("Save the header", Header_name="Cookie", Header_value="session=1")
    person.submit("Save the rules", Incremental=False)
    person.submit("Remove Cookie")
    expect(person.field("robots.txt")).to_be_enabled()
    expect(person.field("robots.txt")).to_have_value("ignore")
    settings = shared_served.data("GET", f"/v1{site}")["settings"]
    assert settings == {"level": "full", "external_links": False, "robots": "ignore", "fresh": True}


def test_a_site_over_a_ceiling_is_told_so_on_the_card_and_in_the_dialog(person, site):
    person.page.goto(f"{site}/settings")
    person.submit("Save the level", Pages="50,000")
    expect(person.field("Pages")).to_have_value("50000")
    person.sees("at most 10,000 pages in an audit, not 50,000", "#level")
    person.page.get_by_role("link", name="Run an audit…").click()
    person.sees("at most 10,000 pages in an audit, not 50,000", "dialog")
    person.page.get_by_role("button", name="Cancel").click()
    expect(person.page.locator("dialog")).to_have_count(0)


def test_the_level_card_works_without_the_script(visit, shared_served, site):
    person = visit(shared_served, java_script_enabled=False).sign_in()
    person.page.goto(f"{site}/settings")
    person.choose_level("Quick")
    person.submit("Save the level", Link_depth="2")
    saved = {"level": "quick", "max_depth": 2}
    assert shared_served.data("GET", f"/v1{site}")["settings"] == saved | {"external_links": False}
    person.submit("Reset to the level", Pages="7")
    assert shared_served.data("GET", f"/v1{site}")["settings"] == saved
    person.follow("Run an audit…")
    person.sees("Level: quick", ".estimate")


def test_a_reader_is_offered_no_change(visit, shared_served, site):
    reader = visit(shared_served).sign_in(shared_served.data("POST", "/v1/tokens", {"name": "Reader"})["secret"])
    tabs = (f"{site}/{tab}" for tab in ("settings", "access", "ownership", "schedules", "competitors", "accepted"))
    for path in ("/", site, *tabs, "/access", "/notifications", "/tokens", "/ceilings"):
        reader.page.goto(path)
        reader.sees("Reader, read-only")
        assert reader.page.locator("main form[method=post] button:enabled, main a.button").count() == 0, path


def test_a_sites_text_stays_text(person, shared_served, serve):
    text = html.escape(HOSTILE)
    home = f'<title>{text}</title><meta name="description" content="{text}"><a href="/gone?{text}">{text}</a>'
    hostile = serve({"/": home + '<link rel="canonical" href="javascript:alert(1)">'})
    shared_served.data("POST", "/v1/sites", {"url": hostile.url(), "name": HOSTILE, "start": False})
    run = shared_served.audit(hostile.url())
    audit = f"/audits/{run['audit_id']}"
    lists = ("issues", "pages", "links", "assets", "folders", "map", "segments")
    tabs = (f"{audit}/{tab}" for tab in ("causes", *lists, "page?url=/", "changes", "details"))
    for path in ("/", f"/sites/{run['site_id']}", "/notifications", *tabs):
        person.page.goto(path)
        person.sees("<img src=x onerror=alert(1)>")
        assert person.page.locator("img, body script, [href^=javascript]").count() == 0, path


def test_long_lists_are_paged(person, shared_served, serve):
    links = "".join(f'<a href="/{number}">Page {number}</a>' for number in range(60))
    run = shared_served.audit(serve({"/": links, "*": page()}).url())
    person.page.goto(f"/audits/{run['audit_id']}/pages?kind=&search=127")
    person.sees("1 to 50 of 61 URLs")
    person.follow("Next")
    person.sees("51 to 61 of 61 URLs")
    expect(person.field("Search by URL or title")).to_have_value("127")
    person.follow("Previous")
    person.sees("1 to 50 of 61 URLs")
    person.page.goto(f"/audits/{run['audit_id']}/page?url=/nowhere")
    person.sees("Not a page of this audit")


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/tokens?offset=1", "/tokens?offset=1"), *((one, "/") for one in ("//a.test", "/\\a.test", "/\t/a.test", "a:b"))],
)
def test_signing_in_leads_only_to_the_servers_own_pages(shared_served, wanted, reached):
    answer = shared_served.client().post("/sign-in", data={"token": TOKEN, "next": wanted})
    assert answer.headers["location"] == reached
    assert re.search("HttpOnly.*SameSite=lax", answer.headers["set-cookie"])


def test_a_wrong_token_is_not_shown_again(shared_served):
    answer = shared_served.client().get("/sign-in?token=not-the-token")
    assert (answer.status_code, "set-cookie" in answer.headers) == (401, False)
    assert "The token is wrong" in answer.text
    assert "not-the-token" not in answer.text
