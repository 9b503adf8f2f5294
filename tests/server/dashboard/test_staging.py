"""A consultant's password-protected staging site, from adding it to its schedule, with and without scripts."""

import base64

import pytest
from playwright.sync_api import expect

from tests.support.api import add_site
from tests.support.pages import page, robots
from tests.support.server import Reply

pytestmark = [
    pytest.mark.xdist_group("dashboard-staging"),
    pytest.mark.parametrize("database", ["sqlite"], indirect=True),
]

PASSWORD = " pässword:1 "
with_and_without_scripts = pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])


@pytest.fixture
def staging(serve):
    """A site that disallows everything, and answers 401 without the password."""
    wanted = "Basic " + base64.b64encode(f"client:{PASSWORD}".encode()).decode()
    links = "".join(f'<a href="{path}">{path}</a>' for path in ("/blog/a", "/blog/b", "/shop"))

    def gated(handler):
        if handler.headers.get("Authorization") != wanted:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="Staging"'})
        if handler.path == "/robots.txt":
            return robots("User-agent: *\nDisallow: /\n")
        is_page = handler.path in ("/", "/blog/a", "/blog/b", "/shop")
        return page(handler.path).replace("</body>", f"{links}</body>") if is_page else Reply(status=404)

    return serve({"*": gated})


@pytest.fixture
def site(shared_served, serve):
    """The path of a site with no audit."""
    return f"/sites/{add_site(shared_served, serve({'/': page()}).url())}"


def latest_score(server):
    return server.data("GET", "/v1/audits")["audits"][0]["summary"]["score"]


def test_from_a_wrong_password_to_a_scheduled_preview(visit, shared_served, staging, serve):
    person = visit(shared_served, timezone_id="Asia/Tokyo").sign_in()
    person.follow("Add a site")
    person.submit(
        "Add the site", Address=staging.url(), User_name="a:b", Password="x", Check_links_to_other_sites=False
    )
    assert "colon" in person.complaint("User name")
    person.inspect("staging-add")
    person.submit("Add the site", User_name="client")
    person.sees("The audit failed")
    failed = person.page.url
    person.follow("Enter the site’s password or header")
    person.sees("Refused.", "#sign-in")
    person.follow("Access")
    person.submit("Check access")
    assert "uthorised" not in person.page.locator("#diagnosis").inner_text()

    person.follow("Crawl settings")
    person.submit("Save the password", User_name="client", Password=PASSWORD)
    person.sees("Not tried yet.", "#sign-in")
    assert PASSWORD.strip() not in person.page.content()
    person.submit("Try them on the site")
    person.sees("Authorised.", "#sign-in")
    person.submit("Save the preview", This_is_a_preview_or_staging_site=False)
    person.page.goto(failed)
    person.sees("now differ from this audit’s: Preview")
    person.inspect("staging-retry")
    person.submit("Run with today’s settings")
    person.sees("Is this a staging site? Its robots.txt disallows every page.")
    as_live = latest_score(shared_served)
    person.inspect("staging-hidden")

    person.follow("Mark it as a preview")
    person.submit("Save the preview", Base_URL="www.example.test")
    expect(person.field("This is a preview or staging site")).to_be_checked()
    person.fill(Exclude="/blog/\n/nothing", Try_an_address="/blog/c")
    person.sees("/blog/c would be left out", "#patterns")
    person.sees("2 of 4 known URLs would be allowed", "#patterns")
    person.sees("/nothing: matches no known URL", "#patterns")
    person.inspect("staging-settings")
    person.submit("Rename", Site_name="Acme staging")
    person.sees("Acme staging", "h1")
    person.page.get_by_role("link", name="Run an audit…").click()
    person.submit("Start")
    person.sees("to fix", "main h2 >> nth=0")
    assert "Is this a staging site?" not in person.page.content()
    assert as_live < 20 < 70 < latest_score(shared_served)

    person.follow("Site")
    expect(person.page.locator("#history tbody tr")).to_have_count(3)
    person.follow("Schedules")
    person.fill(Repeat="monthly", Day_of_the_month="L", Time="23:30")
    person.sees("At 23:30 on the last day of every month, in Asia/Tokyo", "#schedule")
    person.submit("Add the schedule")
    assert person.page.locator(".scheduled small").inner_text().count(", 23:30") == 3
    person.inspect("staging-schedules")
    person.follow("Competitors")
    person.submit("Add the competitor", Address=serve({"/": page()}).url())
    expect(person.page.locator("#compared .big .verdict")).to_have_count(2)
    bars = person.page.locator(".rivals figure").first.locator("li span").all_inner_texts()
    assert bars == person.page.locator("#compared .big").all_inner_texts()
    person.inspect("staging-competitors")


@with_and_without_scripts
def test_saving_one_card_keeps_what_was_typed_in_the_others(visit, shared_served, site, scripts):
    person = visit(shared_served, java_script_enabled=scripts).sign_in()
    person.page.goto(f"{site}/settings")
    typed = {"Exclude": "/a\n/b", "Rendering": "all", "Password": "half", "Header name": "Cookie", "Site name": "New"}
    person.fill(Incremental=False, **typed)

    def assert_kept():
        assert {label: person.field(label).input_value() for label in typed} == typed
        expect(person.field("Incremental")).not_to_be_checked()

    person.submit("Save the preview", Base_URL="/wrong")
    assert "published at" in person.complaint("Base URL")
    assert_kept()
    person.submit("Save the preview", Base_URL="https://example.test/")
    assert_kept()
    person.submit("Test the patterns", Try_an_address="/a/1")
    person.sees("/a/1 would be left out")
    assert_kept()
    expect(person.page.get_by_text("Not saved yet.")).to_have_count(5)
    saved = shared_served.data("GET", f"/v1{site}")
    assert (saved["settings"]["render"], "exclude" in saved["settings"], saved["headers"]) == ("off", False, [])
    person.submit("Save the rules")
    assert shared_served.data("GET", f"/v1{site}")["settings"]["exclude"] == ["/a", "/b"]
    expect(person.page.get_by_text("Not saved yet.")).to_have_count(4)

    person.page.goto(f"{site}/schedules")
    person.submit("Add the schedule", Audits_to_keep="7")
    person.submit("Delete At 06:00 on Monday")
    expect(person.field("Audits to keep")).to_have_value("7")
    with person.page.expect_navigation():
        person.field("Audits to keep").press("Enter")
    assert shared_served.data("GET", f"/v1{site}")["keep"] == 7


@with_and_without_scripts
def test_a_double_click_or_a_reload_makes_one_token_whose_secret_shows_once(visit, shared_served, scripts):
    person = visit(shared_served, java_script_enabled=scripts).sign_in()
    person.follow("Tokens")
    person.fill(Name=(name := f"Twice {scripts}"))
    person.page.get_by_role("button", name="Make the token").dblclick()
    assert shared_served.client(person.page.locator("#secret").inner_text()).get("/v1/sites").status_code == 200
    person.page.reload()
    person.sees("was shown once")
    assert "sp_" not in person.page.content()
    assert [one["name"] for one in shared_served.data("GET", "/v1/tokens")["tokens"]].count(name) == 1


def test_each_wrong_pattern_is_shown_on_its_own_field(visit, shared_served, site):
    person = visit(shared_served, java_script_enabled=False).sign_in()
    host = shared_served.data("GET", f"/v1{site}")["url"].removeprefix("http://")
    person.page.goto(f"{site}/settings")
    for wrong, complaint in ((f"{host}admin", "no scheme"), (r"^/admin/.*$", "regular expression")):
        person.submit("Save the rules", Include="/blog/", Exclude=wrong)
        assert complaint in person.complaint("Exclude")
        assert person.field("Include").get_attribute("aria-invalid") is None
    person.submit("Save the rules", Include="https://elsewhere.test/", Exclude=f"{host}admin")
    assert ("another origin" in person.complaint("Include"), "no scheme" in person.complaint("Exclude")) == (True, True)


def test_a_cron_expression_that_the_picker_cannot_show_is_kept_whole(visit, shared_served, site):
    given = {"cron": "*/20 8-18 * 1,7 1,4", "time_zone": "America/Lima"}
    schedule_id = shared_served.data("POST", f"/v1{site}/schedules", given)["schedule_id"]
    person = visit(shared_served, java_script_enabled=False).sign_in()
    person.page.goto(f"{site}/schedules?change={schedule_id}")
    expect(person.field("Time")).to_be_hidden()
    person.submit("Save the schedule")
    assert given.items() <= shared_served.data("GET", f"/v1/schedules/{schedule_id}").items()
    person.page.goto(f"{site}/schedules?change={schedule_id}")
    person.submit("Save the schedule", Repeat="weekdays", Time="07:05")
    assert shared_served.data("GET", f"/v1/schedules/{schedule_id}")["cron"] == "5 7 * * 1-5"


def test_a_download_shows_that_it_is_under_way_and_why_it_failed(visit, shared_served, serve):
    audit_id = shared_served.audit(serve({"/": page()}).url())["audit_id"]
    person, held = visit(shared_served).sign_in(), []
    person.page.goto(f"/audits/{audit_id}/causes")
    person.page.route("**/report?*", lambda route: held.append(route), times=1)

    def download():
        person.page.locator("summary", has_text="Download").click()
        person.page.get_by_role("link", name="JSON", exact=True).click()

    download()
    person.sees("Preparing: JSON", ".downloads")
    person.inspect("downloading")
    with person.page.expect_download() as started:
        held[0].continue_()
    assert audit_id in started.value.path().read_text("utf-8")
    person.sees(f"Downloaded: {started.value.suggested_filename}", ".downloads")
    shared_served.data("DELETE", f"/v1/audits/{audit_id}")
    download()
    person.sees("There is no such audit.", ".downloads")
