"""The templates, page types and parameters of the demo site."""

import shutil
from pathlib import Path

import pytest

import siteproof
from siteproof.demo.server import serve_demo
from siteproof.model.url.parsing import path_and_query
from tests.support.isolation import isolate

PRODUCTS = ["/teas/assam", "/teas/darjeeling", "/teas/sencha"]
FORMAT_1 = Path(__file__).parents[2] / "released" / "format-1"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, serve_demo() as url:
        isolate(patch, tmp_path_factory.mktemp("demo"))
        with siteproof.audit(url, allow_private=True, external_links=False, insights=False, render="off") as audit:
            return audit.path


@pytest.fixture
def products(cli, demo):
    (template,) = cli("templates", demo, "--page-type", "product", "--json").data["templates"]
    return template


def paths(rows):
    return sorted({path_and_query(row["url"]) for row in rows})


def test_a_template_has_its_pages_and_causes(cli, demo, products):
    assert (products["pages"], sorted(map(path_and_query, products["examples"]))) == (3, PRODUCTS)
    causes = cli("causes", demo, "--template", products["id"], "--json").data["causes"]
    assert [one["id"] for one in products["causes"]] == [one["id"] for one in causes]
    assert all(products["id"] in one["templates"] for one in causes)
    by_rule = {one["rule_id"]: (one["pages"], one["shared"]) for one in products["causes"]}
    assert (by_rule["broken-internal-link"], by_rule["title-duplicate"]) == ((3, True), (2, False))
    assert products in cli("report", demo, "--json").data["templates"]
    own, shared = cli("templates", demo, "--template", products["name"]).out.split("Shared with other templates")
    assert "title-duplicate" in own
    assert "/careers" in shared


def test_lists_are_filtered_by_a_templates_id_or_name_or_by_type(cli, demo, products):
    names = (products["id"], products["name"].upper())
    for flags in (*(["--template", name] for name in names), ["--page-type", "Product"]):
        pages = cli("pages", demo, *flags, "--json").data["pages"]
        assert paths(pages) == paths(cli("issues", demo, *flags, "--json").data["issues"]) == PRODUCTS
        roles = {(one["template"], one["template_name"], one["page_type"], one["meant_for_search"]) for one in pages}
        assert roles == {(products["id"], products["name"], "product", True)}
    assert cli("pages", demo, "--template", products["id"], "--page-type", "home", "--json").data["pages"] == []


def test_a_mistyped_filter_names_the_nearest(cli, demo, products):
    for flags, meant in (
        (["--template", products["name"].replace("o", "", 1)], f'"{products["name"]}"'),
        (["--page-type", "prodcut"], "product"),
    ):
        result = cli("causes", demo, *flags, "--json")
        assert (result.code, result.json["error"]["next_action"]) == (2, f"Did you mean {meant}?")
    assert "--template" in cli("templates", products["name"], "--json").json["error"]["next_action"]


def test_one_page_has_the_evidence_for_its_type_and_intent(cli, demo):
    detail = cli("pages", demo, "--url", "/basket", "--json").data["detail"]
    out = cli("pages", demo, "--url", "/basket").out
    assert f"Type: account\n  - {detail['type_evidence'][0]}\n" in out
    assert f"Meant for search: no\n  - {detail['intent_evidence'][0]}\n" in out


def test_parameters_say_what_they_do(cli, demo):
    (parameter,) = cli("parameters", demo, "--json").data["parameters"]
    assert (parameter["name"], parameter["role"], parameter["urls_read"]) == ("sort", "sorts", 1)
    assert cli("report", demo, "--json").data["parameters"] == [parameter]
    assert cli("parameters", demo).out.splitlines()[1].split()[:5] == ["sort", "sorts", "1", "1", "no"]


def test_an_audit_of_format_1_says_that_it_has_no_templates(cli, site, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "data")
    old = next(one for one in cli("audits", "--json").data["audits"] if one["score"] is not None)
    for command in ("templates", "parameters"):
        envelope = cli(command, old["audit_id"], "--json").json
        assert envelope["data"][command] == []
        assert envelope["warnings"][-1].endswith("Audit the site again to get them.")
    assert cli("pages", old["audit_id"], "--page-type", "home").code == 2

    assert "formula" not in cli("audits").out
    cli("audit", site.url(), "--site", old["site"])
    newest, marker, before, *_ = cli("audits", "--site", old["site"]).out.splitlines()[1:]
    assert "formula changed" in marker
    assert "formula" not in newest + before
