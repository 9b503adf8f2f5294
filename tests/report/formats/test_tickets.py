"""Causes as tickets."""

import csv
import io
import re

from markdown_it import MarkdownIt
from msgspec.structs import replace

from siteproof.report.client import tickets
from tests.support.reports import MARKUP, TITLES, Altered, written


def rows_of(audit):
    return list(csv.DictReader(io.StringIO(written(tickets.write, audit).decode(), newline="")))


def test_each_open_cause_is_a_row_that_jira_and_linear_can_read(hostile, tmp_path):
    causes, rows = [one for one in hostile.causes() if not one.accepted], rows_of(hostile)
    assert len(causes) < len(list(hostile.causes()))
    assert [(row["Cause ID"], row["Pages"], row["Findings"]) for row in rows] == [
        (one.id, str(one.pages), str(one.count)) for one in causes
    ]
    assert next(iter(rows[0])) == "Summary"
    for row in rows:
        assert row["Summary"] == row["Title"] != ""
        assert row["Priority"] == {"critical": "High", "high": "High", "medium": "Medium"}.get(row["Severity"], "Low")
        assert re.fullmatch("site-audit-(developer|editor|host)", row["Labels"])
        assert all(f"**{label}:**" in row["Description"] for label in ("Fix", "Who", "Evidence"))
    hostile.write_report("client-tickets.csv")
    assert (tmp_path / "client-tickets.csv").read_bytes() == written(tickets.write, hostile)


def test_a_sites_text_is_no_formula_and_no_markup(hostile):
    first = next(hostile.causes())
    texts = [*TITLES.values(), "a\n=1+1\n{NoFormat}!x.png! [~admin]", "😀" * 40_000]
    causes = [replace(first, title=text, fix=text, markup=text, fixed_markup=text) for text in texts]
    for row in rows_of(Altered(hostile, causes=lambda: causes)):
        assert not any(re.search(r"(?m)(^\s*|;)[=+@-]", cell) for cell in row.values())
        assert len(row["Summary"].encode("utf-16-le")) <= 2 * 255
        assert "\n" not in row["Summary"]
        assert max(len(row["Description"]), len(row["Jira Description"])) < 32_767
        assert set(re.findall(r"<(\w+)", MarkdownIt().render(row["Description"]))) <= {"p", "strong", "code", "br"}
        outside_code = "".join(re.split(r"(?i)\{noformat\}", row["Jira Description"])[::2])
        assert not re.search(r"[][{}!|]", outside_code)


def test_a_cause_as_markdown_stands_alone_and_names_its_segment(hostile):
    cause = replace(next(hostile.causes("title-duplicate")), title=MARKUP)
    html = MarkdownIt().render(tickets.cause_markdown(Altered(hostile, segment_name="Blog"), cause))
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "p", "strong", "code", "br"}
    assert cause.examples[0] in html
    assert f"segment Blog, {hostile.summary.started_at[:10]}, rule title-duplicate" in html
