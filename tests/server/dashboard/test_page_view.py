"""One page in full, its source, the search, accepting, and the words of every screen, in a real browser."""

import html
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.api import add_site, all_of, audit_site
from tests.support.dashboard_words import JARGON
from tests.support.pages import page
from tests.support.server import Reply, Server

pytestmark = [pytest.mark.xdist_group("page-view"), pytest.mark.parametrize("database", ["sqlite"], indirect=True)]

PATHS = [f"/p{number}" for number in range(6)]
HOSTILE = "<script>alert(1)</script><h2>Grüße &lt;img src=x onerror=alert(2)&gt;</h2>"


def minified(**parts):
    return page("/min", "/gone", body=f'{HOSTILE}<img src="/lost.png" alt="Lost">', **parts).replace("\n", "")


@pytest.fixture(scope="module")
def audited(api):
    """A site's id and the path of its second audit, before which one title changed and one heading was added."""
    routes = {"/": page("/", "/min", *PATHS), "/min": minified()} | {path: page(path, h1=None) for path in PATHS}
    with closing(Server(routes)) as server:
        site_id = add_site(api, server.url())
        audit_site(api, site_id)
        server.routes |= {"/p0": page("/p0"), "/min": minified(title="A better title for the small page")}
        yield site_id, f"/audits/{audit_site(api, site_id)['audit_id']}"


def test_a_page_leads_to_its_source_its_history_and_what_it_points_at(api, visit, audited):
    person, path = visit(api).sign_in(), audited[1]
    person.page.goto(f"{path}/page?url=/min")
    person.sees("A better title for the small page", ".serp")
    person.sees("It can be indexed")
    person.sees("Grüße <img src=x", ".outline")
    person.inspect("page")

    person.page.locator("li", has_text="broken-resource").get_by_role("link", name="line 1, column").click()
    assert person.page.locator("mark").inner_text() == '<img src="/lost.png" alt="Lost">'
    person.sees("<script>alert(1)</script>", ".source-code")
    person.inspect("source")
    person.follow("Beside the last audit")
    assert person.page.locator(".code-row.added code").all_inner_texts() == [
        "<title>A better title for the small page</title>"
    ]
    person.inspect("source-compared")
    person.follow("History")
    person.sees("Title: A healthy page at /min → A better title")
    person.inspect("page-history")

    for target, rule in (("/gone", "broken-internal-link"), ("/lost.png", "broken-resource")):
        person.page.goto(f"{path}/page?url=/min")
        person.follow(target)
        person.sees("Findings that point at it")
        person.sees(rule)
        person.page.get_by_role("link", name=re.compile("export the findings")).click()
        person.sees("/min")
    versions = api.data("GET", f"/v1{path}/history", url="/min")["versions"]
    assert [one["changed"] for one in versions] == [["title"], []]
    assert api.data("GET", f"/v1{path}/profile", url="/lost.png")["loading_pages"] == 1


def test_a_search_finds_marks_and_exports(api, visit, audited):
    person = visit(api).sign_in()
    person.page.goto(f"{audited[1]}/search")
    person.submit("Search", What_to_find=" GRÜßE ", Look_in="text")
    person.sees("1 of 8 pages has it")
    person.inspect("search")
    person.submit("Search", What_to_find="alert\\(\\d", Read_it_as="regex", Look_in="source")
    person.follow("line 1")
    assert person.page.locator("mark").inner_text() == "alert(1"
    person.page.go_back()
    person.submit("Search", What_to_find="h1[", Read_it_as="selector")
    assert person.complaint("What to find")
    person.submit("Search", What_to_find="//h1", Read_it_as="xpath", Show="on")
    person.sees("5 of 8 pages lack it")
    export = person.page.get_by_role("link", name="Export as CSV").get_attribute("href")
    assert re.findall(r"/p\d", api.http.get(export).text) == PATHS[1:]


def test_a_partly_fixed_cause_leads_to_the_finding_that_was_fixed(api, visit, audited):
    person = visit(api).sign_in()
    person.page.goto(f"{audited[1]}/changes")
    assert person.page.locator("#changes h3").all_inner_texts() == ["Partly fixed"]
    person.sees("1 of its 6 findings")
    person.page.locator(".changed .title a").click()
    person.sees("/p0", ".findings")


def test_accepting_until_today_shows_at_once_and_is_undone(api, visit, audited):
    now = datetime.now(UTC)
    zone, hours = ("Etc/GMT+12", -12) if now.hour < 11 else ("Etc/GMT-14", 14)  # There, it is another day than in UTC.
    person = visit(api, timezone_id=zone).sign_in()

    def score():
        person.page.goto(f"{audited[1]}/causes")
        return int(person.page.locator(".score .value").inner_text())

    before = score()
    person.follow("Accept…")
    person.submit("Accept", Reason="Known", Last_day=(now + timedelta(hours=hours)).date().isoformat())
    outcome = person.page.url
    person.sees(zone)
    person.inspect("accepted")
    assert score() > before
    person.page.goto(outcome)
    person.submit("Undo")
    person.sees("Nothing has been accepted")
    assert score() == before


def test_no_screen_names_a_flag_or_an_internal_term(api, audited, serve):
    linked = serve({"/": page("/", *PATHS, "/a.pdf"), "*": page("/other", "/deeper")})
    limits = ({"max_pages": 2, "max_checks": 1}, {"max_depth": 0}, {"exclude": ["*"]})
    runs = [api.audit(linked.url(), **limit) for limit in limits]
    runs.append(api.audit(serve({"/": Reply("", 401, {"WWW-Authenticate": 'Basic realm="a"'})}).url()))
    waiting, kinds, said = ["/", audited[1], *(f"/audits/{run['audit_id']}" for run in runs)], set(), {}
    while waiting:
        address = urlsplit(waiting.pop())
        kind = (address.path, *parse_qs(address.query).get("view", ()))
        if kind in kinds or address.path.startswith(("/v1", "/static", "/openapi")):
            continue
        kinds.add(kind)
        response = api.http.get(address.geturl(), headers={"Accept": "text/html"}, follow_redirects=True)
        assert response.status_code < 500, address
        links = map(html.unescape, re.findall(r'href="([/?][^"#]*)', response.text))
        waiting += [response.url.path + link if link[0] == "?" else link for link in links]
        labels = re.findall(r'(?:placeholder|aria-label|title)="([^"]*)', response.text)
        markup = re.sub("Its columns: [^<]*", "", response.text)  # SQL needs the columns' own names.
        said[address.geturl()] = html.unescape(" ".join([re.sub("<[^>]*>", " ", markup), *labels]))
    assert len(said) > 60
    assert "Enter its user name and password under “Password and headers”" in said[f"/audits/{runs[3]['audit_id']}"]
    assert "Nothing was checked" in said[f"/audits/{runs[2]['audit_id']}"]
    # Only the operator, who starts the server, can replace a lost token.
    found = {path: JARGON.findall(text.replace("--new-token", "")) for path, text in said.items()}
    assert {path: words for path, words in found.items() if words} == {}


def test_only_the_sites_own_trouble_reaches_its_channels(api, serve):
    site_id, hook = add_site(api, serve({"/": page("/")}).url()), serve({"*": Reply("")})
    api.data(
        "POST", "/v1/channels", {"kind": "webhook", "address": hook.url(), "site_id": site_id, "notify": "failures"}
    )
    rival = api.data("POST", f"/v1/sites/{site_id}/competitors", {"url": serve({"/": Reply("", 403)}).url()})
    assert api.ended(rival["audit_id"])["summary"]["status"] == "failed"
    assert all_of(api, "/v1/deliveries", "deliveries") == []
    audit_site(api, site_id, exclude=["*"])
    assert len(all_of(api, "/v1/deliveries", "deliveries")) == 1
