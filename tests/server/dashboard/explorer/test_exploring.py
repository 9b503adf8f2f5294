"""Exploring an audit, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = [
    pytest.mark.xdist_group("dashboard-exploring"),
    pytest.mark.parametrize("database", ["sqlite"], indirect=True),
]


@pytest.fixture
def person(visit, api, audited):
    signed_in = visit(api).sign_in()
    signed_in.page.goto(audited.path)
    return signed_in


def lists(person, text):
    expect(person.page.locator("[data-total]")).to_have_text(text)


def open_menu(person, name):
    person.page.locator("summary", has_text=name).click()


def test_export_the_pages_that_link_to_a_broken_url(person, audited):
    person.follow("Explore")
    person.follow("Broken")
    person.page.get_by_role("row", name="/gone").get_by_role("link", name="Links to it").click()
    lists(person, "4 links")
    open_menu(person, "Export this view")
    person.inspect("links")
    with person.page.expect_download() as download:
        person.page.get_by_role("link", name="4 links as CSV").click()
    sources = [line.split(",")[0] for line in download.value.path().read_text("utf-8-sig").splitlines()]
    assert sources == ["source", *(audited.origin + path for path in ("/", *(f"/blog/post-{n}" for n in range(3))))]
    person.follow("Assets")
    person.follow("Broken")
    person.sees("/lost.png", "tbody")
    person.inspect("assets")


def test_filters_build_on_each_other_in_the_address_and_back_undoes_them(person):
    page = person.page
    for link in ("Explore", "Indexable", "Deeper than 2 clicks"):
        person.follow(link)
    lists(person, "2 URLs")
    new = page.get_by_role("group", name="New filter")
    new.get_by_label("Column").select_option("word_count")
    expect(new.get_by_label("Comparison")).not_to_contain_text("contains")
    new.get_by_label("Value").fill("many")
    person.submit("Filter")
    person.sees("“many” is not a number", "[aria-label='Filter 3']")
    lists(person, "2 URLs")
    person.inspect("pages-refused")
    person.follow("Remove filter 3")
    person.submit("Filter", Search_by_URL_or_title="three")
    lists(person, "1 URL")
    open_menu(person, "Columns")
    person.fill(Language=True, Title=False)
    person.inspect("pages-columns")
    person.submit("Show these columns")
    expect(page.locator("thead")).to_have_text(re.compile(r"Indexable\s*Depth.*Language", re.DOTALL))
    assert "apply" not in page.url
    page.go_back()
    page.go_back()
    lists(person, "2 URLs")
    expect(person.field("Search by URL or title")).to_have_value("")

    open_menu(person, "Saved views")
    person.submit("Save this view", Name_of_the_view="Deep pages")
    person.follow("Clear all")
    open_menu(person, "Saved views")
    person.inspect("pages-views")
    person.follow("Deep pages")
    lists(person, "2 URLs")
    open_menu(person, "Saved views")
    person.submit("Delete Deep pages")
    expect(page.locator(".saved-views")).to_contain_text("none yet")


def test_a_view_becomes_a_segment_with_its_own_overview(person):
    person.follow("Explore")
    person.submit("Filter", Search_by_URL_or_title="/blog/post")
    open_menu(person, "Save as a segment")
    person.submit("Save the segment")
    assert "required" in person.complaint("Name of the segment")
    person.submit("Save the segment", Name_of_the_segment="Posts")
    person.follow("Edit Posts")
    person.submit("Save the segment", SQL_condition="dept = 2")
    assert "Did you mean depth?" in person.complaint("SQL condition")
    person.inspect("segments")
    person.submit("Save the segment", SQL_condition="", URL_patterns="/blog/post-1*")
    person.follow("Posts")
    person.sees("The segment Posts has 11 URLs")
    person.inspect("segment")
    person.follow("Explore")
    lists(person, "11 URLs")
    with person.page.expect_navigation():
        person.fill(Segment="language:de")
    lists(person, "2 URLs")


def test_charts_the_tree_and_the_map_work_by_keyboard(person, audited):
    page = person.page

    def press(link):
        link.focus()
        expect(link).to_be_focused()
        page.keyboard.press("Enter")

    person.inspect("overview")
    press(page.get_by_role("link", name=re.compile(r"^\d+ on ")).first)
    page.wait_for_url(f"**{audited.first}/causes")
    press(page.get_by_role("link", name="Noindex 2 URLs"))
    lists(person, "2 URLs")
    person.follow("Structure")
    for folder in ("/docs/", "a/"):
        press(page.get_by_role("link", name=folder, exact=True, expanded=False))
        expect(page.get_by_role("link", name=folder, exact=True, expanded=True)).to_be_focused()
    expect(page.get_by_role("row", name="hidden")).to_contain_text("Noindex")
    person.inspect("folders")
    page.go_back()
    expect(page.get_by_role("row", name="hidden")).to_have_count(0)
    person.follow("Link map")
    with page.expect_navigation():
        person.fill(Colour_by="depth")
    person.inspect("map")
    node = page.locator(".link-map.wide").get_by_role("link", name=re.compile(r"^.blog.\. "))
    node.focus()
    expect(page.locator(".link-map.wide .line.out")).to_have_count(1)
    press(node)
    person.sees("The rest of the site", ".link-map.wide")
    expect(person.field("Colour by")).to_have_value("depth")
