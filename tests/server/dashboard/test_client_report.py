"""Branding a report, downloading it and copying a cause, and the same figures in every output."""

import base64
import csv
import io
import json
import re
from urllib.parse import unquote

import openpyxl
import pytest

from tests.support.api import add_site, audit_site, refusal
from tests.support.client_site import ACCEPT, SVG, client_routes, opening_text, pdf_pages, picture, visible_text

pytestmark = pytest.mark.xdist_group("dashboard-client")
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def audited(api, serve):
    """The ids of a site and of its audit, which has notes and an accepted finding."""
    site_id = add_site(api, serve(client_routes()).url())
    api.data("POST", f"/v1/sites/{site_id}/accepted", ACCEPT)
    return site_id, audit_site(api, site_id)["audit_id"]


def download(api, audit_id, format_name):
    response = api.http.get(f"/v1/audits/{audit_id}/report", params={"format": format_name})
    assert response.status_code == 200, response.text
    return response


@on_sqlite
def test_from_a_logo_to_a_pdf_and_a_copied_cause(visit, api, audited):
    site_id, audit_id = audited
    api.data("PATCH", f"/v1/sites/{site_id}", {"name": "Чайная / 茶"})
    person = visit(api, permissions=["clipboard-read", "clipboard-write"]).sign_in()
    person.page.goto(f"/sites/{site_id}")
    person.follow("Report")

    def choose(name, data):
        person.field("Logo").set_input_files({"name": name, "mimeType": "image/png", "buffer": data})

    choose("large.png", bytes(2_000_000))
    person.sees("large.png is over 500 KB.")
    choose("logo.svg", SVG.format("<script>1</script>").encode())
    person.submit("Save", Title="Spring review", Author="Our firm", Colour="#ff0")
    assert "has a script" in person.complaint("Logo")
    assert person.field("Title").input_value() == "Spring review"
    choose("logo.png", picture())
    person.submit("Save")
    person.submit("Save", Author="Our new firm")  # The logo stays.
    assert person.page.locator(".saved-logo").evaluate("image => image.naturalWidth") == 60
    person.inspect("branding")

    with person.page.expect_download() as saved:
        person.page.get_by_role("link", name="PDF report").click()
    assert re.fullmatch(r"Чайная-茶-\d{4}-\d\d-\d\d-report\.pdf", saved.value.suggested_filename)
    assert "PreparedbyOurnewfirm" in pdf_pages(saved.value.path().read_bytes())[0]

    person.page.goto(f"/audits/{audit_id}/causes")
    person.page.get_by_role("link", name="Copy as Markdown").first.click()
    person.sees("Copied")
    causes = api.data("GET", f"/v1/audits/{audit_id}/causes")["causes"]
    copied = person.page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("## ")
    assert f"cause {causes[0]['id']}" in copied

    printed = "".join(pdf_pages(person.page.pdf()))
    assert all("".join(cause["fix"].split())[:25] in printed for cause in causes)
    assert "Signout" not in printed


def test_the_api_sets_the_same_and_a_default_serves_other_sites(api, audited, serve):
    (site_id, audit_id), other = audited, add_site(api, serve({}).url())
    path, logo = f"/v1/sites/{other}/report", base64.b64encode(picture()).decode()
    for bad in ({"logo": "not Base64!"}, {"logo": "AAAA"}, {"colour": "blurple"}, {"title": "a" * 101}):
        refusal(api.http.patch(path, json=bad), 422, "invalid_setting")
    api.data("PATCH", path, {"title": "For another client", "author": "Our firm", "logo": logo, "as_default": True})
    try:
        assert "Prepared by Our firm" in opening_text(download(api, audit_id, "html").text)
        own = api.data("PATCH", f"/v1/sites/{site_id}/report", {"colour": "navy", "logo": None})
        assert own == {"title": None, "author": "Our firm", "colour": "#000080", "logo": None}
        assert api.data("GET", path)["logo"] == logo
    finally:
        api.data("PATCH", path, {"author": None, "logo": None, "as_default": True})
    name = unquote(download(api, audit_id, "tickets").headers["content-disposition"])
    assert re.fullmatch(r'attachment; filename="127\.0\.0\.1-\d+-\d{4}-\d\d-\d\d-tickets\.csv"', name)


@on_sqlite
def test_a_downloaded_report_names_no_flag(api, serve):
    audit_id = audit_site(api, add_site(api, serve(client_routes()).url()), max_pages=1)["audit_id"]
    sheet = openpyxl.load_workbook(io.BytesIO(download(api, audit_id, "xlsx").content))["Summary"]
    html, markdown = (download(api, audit_id, name).text for name in ("html", "markdown"))
    for text in (visible_text(html), markdown, str(list(sheet.values))):
        assert ("set “Pages” to" in text, "max-pages" in text.replace("\\", "")) == (True, False)


@on_sqlite
def test_every_output_states_the_same_totals(api, audited, browser):
    audit_id = audited[1]

    def rows(format_name):
        return list(csv.DictReader(io.StringIO(download(api, audit_id, format_name).content.decode("utf-8-sig"))))

    def screen(name):
        return visible_text(api.http.get(f"/audits/{audit_id}/{name}", headers={"Accept": "text/html"}).text)

    data, listed = json.loads(download(api, audit_id, "json").content)["data"], rows("csv")
    open_causes = [one for one in data["causes"] if not one["accepted"]]
    findings, causes = sum(row["accepted"] == "false" for row in listed), len(open_causes)
    notes, accepted = sum(one["severity"] == "info" for one in open_causes), len(listed) - findings
    assert (notes > 1, accepted) == (True, 1)

    assert (sum(data["summary"]["issue_counts"].values()), data["summary"]["accepted"]) == (findings, accepted)
    assert sum(one["count"] for one in open_causes) == findings
    assert (len(rows("tickets")), sum(int(row["Findings"]) for row in rows("tickets"))) == (causes, findings)
    markdown = download(api, audit_id, "markdown").text
    assert re.search(rf"{findings} findings: .* \(1 accepted\)", markdown)
    assert f" of {causes} causes)" in markdown
    sheet = dict(openpyxl.load_workbook(io.BytesIO(download(api, audit_id, "xlsx").content))["Summary"].values)
    labels = ("All findings", "All causes", "Things to fix", "Notes", "accepted")
    assert [sheet[label] for label in labels] == [findings, causes, causes - notes, notes, accepted]

    sentence = (
        f"Its {findings} findings come down to {causes} causes: {causes - notes} things to fix and {notes} notes."
    )
    html, pdf = download(api, audit_id, "html").text, pdf_pages(download(api, audit_id, "pdf").content)
    for text in (visible_text(html), screen("causes"), pdf[2]):
        assert sentence.replace(" ", "") in text.replace(" ", "")
        assert "1acceptedfindingisnotcounted" in text.replace(" ", "")
    assert f"{causes + 1} causes That includes 1 accepted cause." in screen("causes")
    assert f"{findings + 1} findings, 1 of them accepted" in screen("issues")
    assert f"found {causes - notes} things to fix" in opening_text(html)
    assert f"found{causes - notes}thingstofix" in pdf[0]
