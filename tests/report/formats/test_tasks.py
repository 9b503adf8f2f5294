"""A cause of several rules, whose task quotes hostile text, in each format."""

import csv
import io
import json
from xml.etree import ElementTree

import openpyxl
import pytest
from msgspec.structs import replace

from siteproof.model.results.changes import Loss
from siteproof.model.results.findings import Severity
from siteproof.model.results.structure import Where
from siteproof.report import html
from siteproof.report.digest import top_causes
from siteproof.report.formats import csv as csv_format
from siteproof.report.formats import junit, markdown, sarif, xlsx
from siteproof.report.phrases import NEW_SCORE_VERSION
from tests.support.reports import CHANGES, Altered, written

ROOT, EFFECT = "broken-internal-link", "redirect-chain"
TASK = {
    "where": Where(kind="component", name="the <i>card</i>", selector="li.card > a"),
    "why": "Visitors reach nothing.",
    "markup": '<a href="/old">',
    "fixed_markup": '<a href="/new">\n<script>',
    "rule_ids": [ROOT, EFFECT],
    "urgent": True,
}


@pytest.fixture
def audit(hostile):
    causes = list(hostile.causes())
    root = next(one for one in causes if one.rule_id == ROOT)
    others = [replace(one, urgent=False) for one in causes if one is not root]
    return Altered(hostile, causes=lambda: iter([replace(root, **TASK), *others]))


def test_markdown_has_the_whole_task_and_counts_what_can_wait(audit):
    text = written(markdown.write, audit).decode()
    for line in (
        "Where: the `<i>card</i>`",
        "Selector: `li.card > a`",
        "Why: Visitors reach nothing.",
        'Now: `<a href="/old">`',
        'Should be: `<a href="/new">`  \n     `<script>`',
        f"Also fixes: {EFFECT}",
    ):
        assert f"   - {line}\n" in text
    assert f"\n{sum(not one.accepted for one in audit.causes()) - 1} can wait: " in text
    assert "\n2. " not in text


def test_the_first_screen_counts_urgent_causes_that_do_not_fit(hostile):
    first = replace(next(hostile.causes()), severity=Severity.HIGH)
    causes = [replace(first, rule_id=f"rule-{n}", urgent=n < 4) for n in range(6)]
    top = top_causes(Altered(hostile, causes=lambda: iter(causes)), 3)
    assert top == (causes[:3], "Fix first", " (3 of 6 causes)", "1 more is worth doing now. 2 can wait: 2 high.")
    assert top_causes(Altered(hostile, causes=lambda: iter(causes[4:])), 3).causes == causes[4:]


def test_html_shows_the_task_as_text(audit):
    text = written(html.write, audit).decode()
    for part in ("the &lt;i&gt;card&lt;/i&gt;", "li.card &gt; a", "/new&#34;&gt;\n&lt;script&gt;", TASK["why"]):
        assert part in text
    assert f"Also fixes: <code>{EFFECT}</code>" in text


def test_the_workbook_has_a_column_for_each_part(audit):
    header, first, *_ = openpyxl.load_workbook(io.BytesIO(written(xlsx.write, audit)))["Causes"].values
    row = dict(zip(header, first, strict=True))
    assert (row["where"], row["selector"], row["rule_ids"]) == ("the <i>card</i>", "li.card > a", f"{ROOT} | {EFFECT}")
    assert (row["why"], row["markup"], row["fixed_markup"]) == (
        TASK["why"],
        TASK["markup"],
        '<a href="/new"> | <script>',
    )


def test_junit_counts_each_rules_own_findings_and_gives_the_task_under_both(audit):
    cases = {one.get("name"): one for one in ElementTree.fromstring(written(junit.write, audit)).iter("testcase")}
    for rule_id in (ROOT, EFFECT):
        failure = cases[rule_id].find("failure")
        assert failure.get("message").startswith(f"{sum(not one.accepted for one in audit.issues(rule_id))} ")
        assert "  Selector: li.card > a\n" in failure.text
        assert '  Should be: <a href="/new">\n    <script>\n' in failure.text


def test_sarif_and_csv_have_the_column_and_selector_of_the_evidence(audit):
    issue = next(audit.issues(cause=next(audit.causes()).id))
    issue = replace(issue, evidence=replace(issue.evidence, column=4071, selector="#a > b"))
    one = Altered(audit, issues=lambda rule=ROOT: iter([issue] * (rule == ROOT)))
    (result,) = json.loads(written(sarif.write, one))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"]["startColumn"] == 4071
    assert result["properties"]["selector"] == "#a > b"
    assert "Selector: `li.card > a`" in result["message"]["text"]
    assert "Should be" not in result["message"]["text"]  # It is the fix of other markup than this finding's.
    (row,) = csv.DictReader(io.StringIO(written(csv_format.write_issues, one).decode("utf-8-sig")))
    assert (row["column"], row["selector"]) == ("4071", "#a > b")


@pytest.mark.parametrize("write", [markdown.write, html.write])
def test_changes_name_a_loss_once_and_compare_no_score_across_versions(hostile, write):
    loss = Loss(title="Product pages lost their price", part="", templates=[], pages=12, examples=[], cause_ids=[])
    reported = replace(loss, title="Product pages lost their canonical", cause_ids=["a"])
    changes = replace(CHANGES, old_score=None, score_version_changed=True, losses=[loss, reported])
    text = written(write, Altered(hostile, changes=changes)).decode().replace("&#39;", "'")
    assert "Product pages lost their price (12 pages)" in text
    assert reported.title not in text
    assert NEW_SCORE_VERSION in text
