"""Reading two audits of the demo site, between which a broken link in its footer was removed."""

import html
import io
import re
import zipfile

import msgspec
import pytest

import siteproof
from siteproof.report.registry import FORMATS
from tests.support.agent import FOOTER_LINK, demo_copy
from tests.support.api import UNKNOWN_ID, all_of, refusal


@pytest.fixture(scope="module")
def audit_ids(shared_served, tmp_path_factory):
    layout = tmp_path_factory.mktemp("site") / "demo/layout.html"
    with demo_copy(layout.parent) as url:
        old = shared_served.audit(url)["audit_id"]
        layout.write_text(layout.read_text("utf-8").replace(FOOTER_LINK, ""), "utf-8")
        return old, shared_served.audit(url)["audit_id"]


@pytest.fixture
def path(audit_ids):
    return f"/v1/audits/{audit_ids[0]}"


def as_json(records):
    return msgspec.json.decode(msgspec.json.encode(list(records)))


def test_the_paged_lists_are_those_of_the_audits_file(api, path, tmp_path):
    (tmp_path / "audit.sqlite").write_bytes(api.http.get(f"{path}/report?format=sqlite").content)
    with siteproof.open_audit(tmp_path / "audit.sqlite") as audit:
        assert api.data("GET", path)["summary"] == as_json([audit.summary])[0]
        assert all_of(api, f"{path}/causes", "causes", 7) == as_json(audit.causes())
        assert all_of(api, f"{path}/pages", "pages", 7) == as_json(audit.pages())
        assert all_of(api, f"{path}/templates", "templates", 2) == as_json(audit.templates()) != []
        assert all_of(api, f"{path}/parameters", "parameters") == as_json(audit.parameters()) != []
        for role in ({"template": next(audit.templates(page_type="listing")).name}, {"page_type": "product"}):
            for name in ("causes", "pages", "issues"):
                listed, stored = all_of(api, f"{path}/{name}", name, **role), as_json(getattr(audit, name)(**role))
                assert sorted(listed, key=repr) == sorted(stored, key=repr) != []
        issues = all_of(api, f"{path}/issues", "issues", 7, severity="high")
        assert sorted(issues, key=repr) == sorted(as_json(audit.issues(severity="high")), key=repr) != []


def test_lists_are_filtered_and_sorted(api, path):
    (cause,) = api.data("GET", f"{path}/causes", rule="broken-internal-link", limit=1)["causes"]
    assert api.data("GET", f"{path}/issues", cause=cause["id"][:8])["total"] == cause["count"]
    one = api.data("GET", f"{path}/page", url="/teas/assam")
    assert {issue["url"] for issue in all_of(api, f"{path}/issues", "issues", url="/teas/assam")} == {
        one["page"]["url"]
    }
    assert one["detail"]["click_path"][-1] == one["page"]["url"]
    inlinks = [page["inlinks"] for page in all_of(api, f"{path}/pages", "pages", sort="inlinks", descending=True)]
    assert inlinks == sorted(inlinks, reverse=True)
    beyond = api.data("GET", f"{path}/issues", offset=10_000)
    assert (beyond["issues"], beyond["next_offset"]) == ([], None)


def test_a_templates_page_in_the_dashboard_leads_to_its_pages_and_causes(api, path):
    def read(address):
        return api.http.get(html.unescape(address), headers={"Accept": "text/html"}).raise_for_status().text

    (products,) = api.data("GET", f"{path}/templates", page_type="product")["templates"]
    assert api.data("GET", f"{path}/templates/{products['id']}") == products
    refusal(api.http.get(f"{path}/templates/zzzzzz"), 404, "not_found")
    listed = read(f"{path.removeprefix('/v1')}/templates")
    assert "Sorts" in listed
    shown = read(re.search(rf'href="([^"]+)"><bdi>{products["name"]}<', listed)[1])
    pages, causes = (read(re.search(rf'href="([^"]+/{name}\?[^"]+)"', shown)[1]) for name in ("pages", "causes"))
    listed = re.findall(r'<tr><td class="address"><a [^>]*>([^<]+)<', pages)
    of_the_type = api.data("GET", f"{path}/pages", page_type="product")["pages"]
    assert listed == ["/" + one["url"].split("/", 3)[3] for one in of_the_type]
    assert len(listed) == 3
    assert re.findall(r'id="cause-(\w+)"', causes) == [cause["id"] for cause in products["causes"]]


def test_a_wrong_filter_is_refused_with_advice_that_needs_no_terminal(api, path):
    for query, status, code in [
        ("issues?rule=zzzzzz", 422, "unknown_rule"),
        ("issues?cause=zzzzzz", 422, "invalid_argument"),
        ("issues?severity=awful", 422, "invalid_setting"),
        ("issues?severty=high", 422, "invalid_setting"),
        ("issues?limit=501", 422, "invalid_setting"),
        ("pages?offset=-1", 422, "invalid_setting"),
        ("page", 422, "invalid_setting"),
        ("page?url=/nowhere", 404, "not_found"),
        ("report?format=docx", 422, "unknown_format"),
        ("diff", 404, "audit_not_found"),
        (f"diff?old_audit_id={UNKNOWN_ID}", 404, "not_found"),
    ]:
        assert "`siteproof " not in refusal(api.http.get(f"{path}/{query}"), status, code)["next_action"]


def test_a_diff_is_against_the_audit_before_unless_one_is_named(api, audit_ids):
    old, new = audit_ids
    fixed = all_of(api, f"/v1/audits/{new}/diff", "issues", 4, change="fixed")
    assert [issue["rule_id"] for issue in fixed].count("broken-internal-link") == 13
    changes = api.data("GET", f"/v1/audits/{new}/diff")["changes"]
    assert (changes["old_audit_id"], changes["counts"]) == (old, api.data("GET", f"/v1/audits/{new}")["changes"])
    backwards = all_of(api, f"/v1/audits/{old}/diff", "issues", old_audit_id=new)
    assert [issue["rule_id"] for issue in backwards].count("broken-internal-link") == 13


def test_every_format_can_be_downloaded(api, path, database):
    # Each takes a process, and the database plays the same part in all.
    for name in FORMATS if database == "sqlite" else ["html"]:
        response = api.http.get(f"{path}/report", params={"format": name})
        assert (response.status_code, response.headers["content-disposition"][:11]) == (200, "attachment;"), name
        content = response.content
        if name == "xlsx":
            workbook = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(workbook.read, workbook.namelist()))
        assert b"127.0.0.1" in content, name
