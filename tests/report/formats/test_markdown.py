import re

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from siteproof.model.results.changes import Loss
from siteproof.model.results.structure import Where
from siteproof.report.escaping import markdown_text
from siteproof.report.formats import markdown
from tests.support.pages import page
from tests.support.reports import CHANGES, GATE, MARKUP, TITLES, Altered, written

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub and GitLab make into links, mentions, emoji and formulas, in text outside code.
AUTOLINKED = re.compile(r"[@#!~$%&]\w|://|www\.|GH-\d|\b[0-9a-f]{7,}\b|:\w+:")


def report(audit):
    return written(markdown.write, audit).decode()


def assert_inert(text, blocks, spans):
    tokens = PARSER.parse(text)
    assert {token.tag for token in tokens if token.type != "inline"} <= blocks
    children = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in children} <= spans
    assert [child.content for child in children if child.type == "text" and AUTOLINKED.search(child.content)] == []


def test_it_gives_the_score_the_gate_fixes_changes_and_what_was_not_checked(hostile):
    text = report(Altered(hostile, gate=GATE, changes=CHANGES))
    assert f"**Score {hostile.summary.score}/100** on {hostile.summary.pages} pages." in text
    assert "### Gate: failed\n\n- **Failed** `new:high`: 2 new findings are high or worse.\n- Passed `score<50`" in text
    assert f"Fix: {markdown_text(next(hostile.causes()).fix, 350)}" in text
    assert "### Changes since the audit of `https://example.com/` on 2030-01-31" in text
    assert "7 new, 1 fixed, 4 persisting, 0 not rechecked" in text
    assert "(high, 5 findings, 3 first seen)\n- and 2 more findings" in text
    assert "### Not checked" in text
    assert "/known" not in text


def test_without_a_gate_or_a_baseline_it_claims_neither(hostile):
    text = report(hostile)
    assert "Gate" not in text
    assert "Changes" not in text


def test_a_partial_audit_says_so_before_its_score(serve, audit):
    text = report(audit(serve({"/": page("/", "/a"), "/a": page("/a")}), max_pages=1))
    assert text.index("Partial audit") < text.index("on 1 page.")


def test_a_hostile_site_makes_no_markup(hostile):
    text = report(Altered(hostile, changes=CHANGES, warnings=list(TITLES.values())[::-1]))
    assert "@octocat" in text
    assert_inert(text, {"h2", "h3", "p", "ol", "ul", "li"}, {"text", "code_inline", "strong_open", "strong_close"})


@pytest.mark.parametrize(
    "text",
    [
        *TITLES.values(),
        *MARKUP.split(),
        *("# a", "1. a", "2) a", "- a", "> a", "---", "```", "a\n\n# b", "    a", "_a_", "~~a~~", "&#64;a", "<!-- a"),
        *("[a]: b", "a@e.test", "(@a)", "a/b#1", "`" * 200 + " @a", "a\\` @b `", "/close"),
    ],
)
def test_any_text_stays_one_plain_paragraph(text):
    assert_inert(markdown_text(text, 300), {"p"}, {"text", "code_inline"})


def test_an_ordinary_sentence_keeps_its_look():
    sentence = 'The footer (on 1,200 pages) links to "Café", which isn\'t there: '
    assert markdown_text(sentence + "(see /a_b).", 300) == sentence + "(see `/a_b`)."


def test_it_is_short_whatever_the_audit_holds(hostile):
    long = "@ a " * 5_000
    cause = replace(next(hostile.causes()), title=long, fix=long, examples=[long] * 5)
    task = {
        "why": long,
        "markup": "a\n" * 40,
        "fixed_markup": long,
        "where": Where(kind="page", name=long, selector=long),
    }
    cause = replace(cause, rule_ids=[long], **task)
    templates = [replace(next(hostile.templates()), name=long)] * 100
    loss = Loss(title=long, part="", templates=[], pages=1, examples=[], cause_ids=[])
    changed = [replace(CHANGES.causes["new"][0], title=long)] * 20
    worst = Altered(
        hostile,
        causes=lambda: (replace(cause, rule_id=f"{number}{long}") for number in range(1_000)),
        changes=replace(CHANGES, causes=dict.fromkeys(("new", "fixed", "not_rechecked"), changed), losses=[loss] * 20),
        summary=replace(hostile.summary, coverage=long),
        templates=lambda: iter(templates),
        gate=[replace(GATE[1], condition=long, detail=long)] * 100,
        limitations=[long] * 100,
        warnings=[long] * 100,
    )
    text = report(worst)
    assert "(10 of 1,000 causes)" in text
    assert len(text) < 32_000
