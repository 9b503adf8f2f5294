import re

import pytest

from scripts.generate import ROOT, generated_files
from siteproof.report.envelopes import AuditData

GENERATED = generated_files()
JSON_PAGE = (ROOT / "docs/reference/json.md").read_text("utf-8")


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_files_are_current(path):
    assert path.read_text("utf-8") == GENERATED[path], "Run python scripts/generate.py"


def test_no_schema_is_left_over():
    assert set((ROOT / "src/siteproof/schemas").glob("*.json")) <= set(GENERATED)


def test_the_json_page_names_every_part_of_an_audit():
    assert [name for name in AuditData.__struct_fields__ if f"`{name}`" not in JSON_PAGE] == []


def test_the_json_page_names_every_error_code():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    codes = set(re.findall(r'(?:Input|Store|SiteUnreadable|Siteproof|Interrupt)Error\(\s*"([a-z_]+)",', source))
    assert "invalid_url" in codes
    assert sorted(code for code in codes if f"`{code}`" not in JSON_PAGE) == []


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
