"""The arithmetic of the benchmark of templates, page types and causes."""

import random
from itertools import combinations
from types import SimpleNamespace

import pytest

from benchmarks.real_sites.application import Change, Pair
from benchmarks.understanding.__main__ import print_cases, print_totals
from benchmarks.understanding.changes import Case, try_faults, try_pairs, try_remedies
from benchmarks.understanding.scoring import Result, count_types, pairwise
from siteproof import Severity

FIRST, SECOND = Change("first"), Change("second")
EVIDENCE = SimpleNamespace(snippet="<p>")


def result(*findings, score=80, pages=("/a", "/b")):
    """Each finding is "RULE URL CAUSE SEVERITY"."""
    issues = [
        SimpleNamespace(
            rule_id=rule,
            url=url,
            cause_id=cause,
            severity=Severity(severity),
            fingerprint=rule + url,
            evidence=EVIDENCE,
        )
        for rule, url, cause, severity in map(str.split, findings)
    ]
    plain = {"status": 200, "indexable": True, "canonical": None, "blocked_by": None, "in_sitemap": False}
    return Result(
        score,
        {issue.cause_id: SimpleNamespace(severity=issue.severity) for issue in issues},
        {issue.fingerprint: issue for issue in issues},
        {url: SimpleNamespace(url=url, **plain) for url in pages},
    )


def verdict(trial, *results):
    """`results` are the audits with no change, with the first, and with both."""
    application = SimpleNamespace(faults=[FIRST], remedies=[FIRST], pairs=[Pair("link", FIRST, SECOND)])
    (case,) = trial(SimpleNamespace(application=application, small=lambda *changes: results[len(changes)]), "")
    return case.verdict


OLD = "csp /a headers low"


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ([], "no effect"),
        (["link /a one high", "title /b one low"], "pass"),
        (["link /a one high", "link /b two high"], "FAIL"),
        (["link /a one high", "csp /b headers low"], "FAIL"),
        (["link /a one high", "csp /new headers low"], "pass"),
        (["link /a one high", "title /new two low"], "FAIL"),
    ],
)
def test_a_fault_passes_if_exactly_one_cause_holds_its_findings(findings, expected):
    assert verdict(try_faults, result(OLD), result(OLD, *findings, pages=("/a", "/b", "/new"))) == expected


def test_a_fault_that_moved_with_its_page_is_not_new():
    after = result("title /new titles low", "link /a links high", pages=("/a", "/b", "/new"))
    assert verdict(try_faults, result("title /b titles low"), after) == "pass"


@pytest.mark.parametrize(
    ("both", "expected"),
    [
        (["link /a one high", "link /b two high"], "pass"),
        (["link /a one high", "link /b one high"], "FAIL"),
        (["link /a one high", "title /b two high"], "no effect"),
        (["link /b two high"], "no effect"),
    ],
)
def test_a_pair_passes_if_no_cause_holds_findings_of_both(both, expected):
    assert verdict(try_pairs, result(OLD), result(OLD, "link /a one high"), result(OLD, *both)) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (result("link /a links high"), "pass"),
        (result(OLD, "link /a renamed high", "title /a titles medium"), "pass"),
        (result("link /a links high", score=79), "FAIL"),
        (result(OLD, "link /a links high", "noindex /b noindex critical", score=90), "FAIL"),
        (result(OLD, "link /a links high", "link /b links high"), "FAIL"),
        (result("csp /a headers high", "link /a links high"), "FAIL"),
        (result(OLD, "link /a links high"), "pass"),
    ],
)
def test_a_remedy_fails_if_the_score_falls_or_something_becomes_urgent(after, expected):
    assert verdict(try_remedies, result(OLD, "link /a links high"), after) == expected


@pytest.mark.parametrize("seed", range(5))
def test_pairwise_f1_agrees_with_a_count_of_every_pair(seed):
    rng = random.Random(seed)
    labels = [(rng.choice("abc"), rng.choice(["x", "y", None])) for _ in range(30)]
    pairs = [(one[0] == two[0], one[1] is not None and one[1] == two[1]) for one, two in combinations(labels, 2)]
    hits, errors = pairs.count((True, True)), pairs.count((True, False)) + pairs.count((False, True))
    assert pairwise(labels).f1 == pytest.approx(2 * hits / (2 * hits + errors))


def test_pages_with_no_template_are_not_one_group():
    assert pairwise([("a", None)] * 3).f1 == 0
    assert pairwise([("a", "x"), ("b", "y")]).f1 == 1


def test_a_wrong_type_is_counted_apart_from_other():
    labels = [("tool", "tool"), ("other", "other"), ("tool", "other"), ("tool", None), ("other", "article")]
    assert count_types(labels) == {"right": 2, "other": 2, "wrong": 1}


@pytest.mark.parametrize(("passes", "is_met"), [(9, True), (8, False)])
def test_a_fault_with_no_effect_counts_against_the_requirement(passes, is_met, capsys):
    cases = [Case("seen", "pass", "")] * passes + [Case("unseen", "no effect", "")]
    assert print_totals({"faults": print_cases("faults", cases, 0)}) is is_met
    assert "1 had no effect" in capsys.readouterr().out
