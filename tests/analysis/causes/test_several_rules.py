"""A cause of several rules in plugins, filters, diffs and rechecks."""

import pytest

import siteproof
from siteproof.analysis.causes.effects import roots_first
from siteproof.inputs.config.options import load_options
from siteproof.plugin import Category, Explains, Finding, Remedy, Seen, Severity, html_page, page_rule
from siteproof.rules.registry import built_in_rules
from siteproof.service.recheck.recheck import recheck_cause
from tests.support.pages import page, sitemap


def site(*, linked=True, listed=True):
    return {
        "/": page("/", "/a", *["/gone"] * linked),
        "/a": page("/a", "/"),
        "/sitemap.xml": sitemap("/", "/a", *["/gone"] * listed),
    }


def test_it_is_fixed_only_when_all_its_findings_are(serve, audit):
    server = serve(site())
    first = audit(server)
    (cause,) = first.causes("sitemap-url-not-ok")
    assert cause.rule_ids == ["broken-internal-link", "sitemap-url-not-ok"]
    assert [issue.rule_id for issue in first.issues("sitemap-url-not-ok", cause=cause.id)] == ["sitemap-url-not-ok"]
    options = load_options(settings={"allow_private": True})

    def outcome(routes):
        server.routes |= routes
        with siteproof.diff(first.path, audit(server).path) as diff:
            fixed = diff.changes.causes["fixed"]
        return [(one.id, one.rule_id, one.count) for one in fixed], recheck_cause(options, first, cause.id).verdict

    assert outcome(site(linked=False)) == ([], "persisting")
    assert outcome(site(linked=False, listed=False)) == ([(cause.id, "broken-internal-link", 2)], "fixed")


def test_its_id_stays_when_it_gains_an_effect(serve, audit):
    alone, both = (next(audit(serve(site(listed=one))).causes("broken-internal-link")) for one in (False, True))
    assert (alone.id, alone.count, both.count) == (both.id, 1, 2)


def plugin_rule(rule_id, **declared):
    @page_rule(rule_id, Severity.LOW, Category.CUSTOM, applies=html_page, **declared)
    def check(page):
        """The page is a draft.

        Fix: finish it.
        """
        if page.url.endswith("/a"):
            yield Finding("It is a draft.", Seen("<draft>"))

    return check


def test_a_plugin_declares_its_effects_and_a_graver_one_sets_the_severity(serve, audit, monkeypatch):
    rule = plugin_rule(
        "draft", explains=[Explains("h1-missing", "not-installed")], remedy=Remedy(markup=lambda _: 1 / 0)
    )
    monkeypatch.setattr("siteproof.rules.ruleset.installed_rules", lambda: ([*built_in_rules(), rule], []))
    result = audit(serve({"/": page("/", "/a", h1=None), "/a": page("/a", "/", h1=None)}))
    (cause,) = result.causes("draft")
    assert (cause.rule_ids, cause.severity, cause.count) == (["draft", "h1-missing"], Severity.MEDIUM, 2)
    assert (cause.markup, cause.fixed_markup) == ("<draft>", None)
    assert [issue.rule_id for issue in result.issues(severity="medium", cause=cause.id)] == ["h1-missing"]
    assert sorted(one.count for one in result.causes("h1-missing")) == [1, 2]


def test_rules_that_explain_each_other_are_still_ordered():
    rules = [plugin_rule(one, explains=[Explains(other)]) for one, other in ("ab", "ba", "ca")]
    assert [rule.id for rule in roots_first(rules)] == ["b", "c", "a"]


def test_built_in_rules_explain_only_rules_that_exist_and_never_in_a_circle():
    position = {rule.id: number for number, rule in enumerate(roots_first(list(built_in_rules())))}
    for rule in built_in_rules():
        assert all(position[rule.id] < position[effect] for one in rule.explains for effect in one.rule_ids), rule.id


@pytest.mark.parametrize(
    "declare",
    [
        lambda: Explains("a", by="site-wide"),
        lambda: Explains(["a"]),
        lambda: Remedy("layout"),
        lambda: plugin_rule("a", explains=["b"]),
    ],
)
def test_a_wrong_declaration_is_refused(declare):
    with pytest.raises(ValueError, match=r"takes|must be"):
        declare()
