"""The page for a site's owner."""

import re

import pytest
from msgspec.structs import replace

from siteproof.model.results.changes import ChangedCause
from siteproof.model.results.findings import Category, Severity
from siteproof.model.results.rule_traits import NO_TRAITS
from siteproof.model.results.structure import Where
from siteproof.plugin import OwnerTask, Traits, page_rule
from siteproof.report.client.assignments import Assignments
from siteproof.report.client.opening import opening_of
from siteproof.report.html import write
from siteproof.rules.owner_tasks import built_in_tasks, role_for, task_of
from siteproof.rules.registry import built_in_rules
from tests.support.client_site import opening_text
from tests.support.reports import Altered, written

JARGON = re.compile(
    r"--|[<>=_`\[\]{}#]|\b[1-5]\d\d\b|\b(canonical|hreflang|noindex|nofollow|index(ed|ing|able)|equity|standing|facts|"
    r"crawl\w*|robots|sitemaps?|redirect\w*|urls?|html|https?|css|json\S*|schema|markup|meta|alt|aria|h1|headers?|"
    r"viewport|templates?|selectors?|render\w*|facets?|parameters?|siteproof)\b",
    re.IGNORECASE,
)
TITLES = built_in_tasks()["title-missing"].do


def opening(audit):
    return opening_text(written(write, audit).decode())


def test_every_rule_has_plain_words_that_fit_the_page():
    rules = built_in_rules()
    assert built_in_tasks().keys() == {rule.id for rule in rules}
    fallbacks = [task_of(replace(rules[0].info, id="a-plugin", category=one), NO_TRAITS) for one in Category]
    for task in (*built_in_tasks().values(), *fallbacks):
        words = f"{task.do} {task.why}"
        assert not JARGON.search(words), words
        assert not any(rule.id in words for rule in rules), words
        assert len(task.do) <= 75, words
        assert len(task.why) <= 120, words
        assert (task.do[-1] != ".", task.why[-1]) == (True, ".")
        assert task.who in (None, "developer", "editor", "host")


def test_a_plugin_declares_its_own_words(repaired):
    own = OwnerTask("Show a price on each product", "People leave if they must ask.", "editor")

    @page_rule("price-missing", Severity.HIGH, Category.CUSTOM, traits=Traits(owner_task=own))
    def price_missing(page):
        """The page has no .price element.

        Fix: add one.
        """

    cause = replace(next(repaired.causes()), rule_id="price-missing", rule_ids=["price-missing"])
    parts = {"causes": lambda: [cause], "rule_help": lambda: {"price-missing": price_missing.info}}
    declared = Altered(repaired, **parts, rule_traits={"price-missing": price_missing.traits})
    assert [task.words for task in opening_of(declared).tasks] == [own]
    assert opening_of(Altered(repaired, **parts)).tasks[0].words.do.startswith("Fix a problem with")


@pytest.mark.parametrize(
    ("rule_id", "kind", "role"),
    [
        ("broken-internal-link", "page", "editor"),
        ("broken-internal-link", "component", "developer"),
        ("title-duplicate", "template", "developer"),
        ("canonical-missing", "page", "developer"),
        ("redirect-chain", "server", "host"),
        ("certificate-expiring", None, "host"),
        ("server-error", "server", "developer"),
        ("robots-blocked", "robots", "developer"),
    ],
)
def test_who_does_it_follows_from_the_rule_and_the_place(rule_id, kind, role):
    assert role_for(built_in_tasks()[rule_id], kind) == role


def test_a_fault_on_a_minority_of_a_templates_pages_is_the_editors(repaired):
    template = replace(next(repaired.templates()), pages=249)
    where = Where(kind="template", name="product pages")
    cause = replace(next(repaired.causes()), rule_id="title-duplicate", where=where, templates=[template.id])
    assignments = Assignments(Altered(repaired, templates=lambda: [template]))
    assert [assignments.role(replace(cause, pages=pages)) for pages in (80, 240)] == ["editor", "developer"]


def test_it_has_five_different_tasks_in_the_causes_order_and_no_jargon(repaired):
    asked = [built_in_tasks()[one.rule_id].do for one in repaired.causes() if one.severity != "info"]
    text, first = opening(repaired), list(dict.fromkeys(asked))[:5]
    assert [task.words.do for task in opening_of(repaired).tasks] == first
    assert "Five things to do" in text
    assert "Repair the links that lead to an errorVisitors" in text
    assert "Editor 1 page" in text  # The accepted link is not among them.
    assert not JARGON.search(text.partition("out of 100")[2])
    assert not any(rule_id in text for rule_id in repaired.rules)


def test_what_was_proven_fixed_is_done(repaired):
    assert f"Done {TITLES}" in opening(repaired)
    assert "What has improved" not in opening(Altered(repaired, changes=None))


def test_nothing_is_done_that_is_partly_fixed_or_was_not_checked_again(repaired):
    changes = repaired.changes
    cause = ChangedCause(id="a", rule_id="title-missing", severity=Severity.HIGH, title="", count=1, first_seen=0)
    partly = replace(changes, causes={}, partly_fixed=[replace(cause, remaining=247)])
    unseen = replace(changes, causes={"fixed": [cause], "not_rechecked": [cause]})
    unlisted = replace(changes, causes={"fixed": [cause]}, counts={"fixed": 1, "not_rechecked": 9})
    for one in (partly, unseen, unlisted):
        assert f"Partly done {TITLES}" in opening(Altered(repaired, changes=one))
    unproven = replace(changes, causes={"not_rechecked": [cause]}, counts={"fixed": 0, "not_rechecked": 1})
    text = opening(Altered(repaired, changes=unproven))
    assert "Nothing has been confirmed as fixed" in text
    assert TITLES not in text


@pytest.mark.parametrize("reason", ["page_limit", "request_budget", "time_limit", "throttled", "interrupted", None])
def test_a_partial_audit_does_not_speak_for_the_site(repaired, reason):
    text = opening(Altered(repaired, summary=replace(repaired.summary, status="partial", stop_reason=reason)))
    assert "Partial audit. The audit did not see the whole site" in text
    assert "The part that was checked" in text
    assert "--" not in text
    assert "Partial" not in opening(repaired)


def test_a_good_score_does_not_hide_a_critical_fault(repaired):
    causes = [replace(next(repaired.causes()), severity=Severity.CRITICAL)]
    audit = Altered(repaired, summary=replace(repaired.summary, score=95), causes=lambda: causes)
    assert opening_of(audit).verdict == "The site has a serious problem that should not wait."
