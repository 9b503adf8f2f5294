import random

import pytest

from siteproof.analysis.score import score
from siteproof.model.findings import Outcome, Severity
from siteproof.model.results import RuleResult
from tests.support.pages import page, robots


def result(severity, failed, checked, not_checked=0):
    outcome = Outcome.FAIL if failed else Outcome.NOT_CHECKED if not_checked else Outcome.PASS
    return severity, RuleResult(outcome=outcome, checked=checked, failed=failed, not_checked=not_checked, reason=None)


def random_tallies():
    for seed in range(200):
        rng = random.Random(seed)
        severities = [Severity.LOW, *rng.choices(list(Severity), k=5)]
        yield [(severity, rng.randint(1, 20), rng.randint(20, 200)) for severity in severities]


def score_of(tallies):
    return score(result(*tally) for tally in tallies)


def test_the_published_example():
    assert score_of([(Severity.HIGH, 10, 100), (Severity.MEDIUM, 100, 100)]) == 86


def test_fixing_a_finding_never_lowers_it():
    for tallies in random_tallies():
        for index, (severity, failed, checked) in enumerate(tallies):
            for fixed in ((severity, failed - 1, checked), (severity, failed - 1, checked - 1)):
                assert 0 <= score_of(tallies) <= score_of([*tallies[:index], fixed, *tallies[index + 1 :]]) <= 100


def test_size_notes_and_unchecked_subjects_do_not_move_it():
    for tallies in random_tallies():
        larger = [(severity, failed * 1000, checked * 1000) for severity, failed, checked in tallies]
        unchecked = [(*tally, 500) for tally in tallies] + [(Severity.CRITICAL, 0, 0, 500), (Severity.INFO, 9, 9)]
        assert score_of(larger) == score_of(unchecked) == score_of(tallies)


def test_100_means_no_finding_and_nothing_checked_means_no_score():
    assert score_of([(Severity.LOW, 0, 10)]) == 100
    assert score_of([(Severity.LOW, 1, 1_000_000)]) == 99
    assert score_of([(Severity.HIGH, 0, 0, 10)]) is None


@pytest.mark.parametrize(
    "routes",
    [
        {"/": page("/", head='<meta name="robots" content="noindex">')},
        {"/": page("/"), "/robots.txt": robots("User-agent: Googlebot\nDisallow: /")},
    ],
    ids=["noindex", "robots"],
)
def test_a_site_that_cannot_be_indexed_cannot_score_well(serve, audit, routes):
    assert audit(serve(routes)).summary.score <= 20


def test_a_fault_lowers_only_its_own_category(serve, audit):
    summary = audit(serve({"/": page("/", "/gone")})).summary
    assert (summary.scores["links"], summary.scores["content"], summary.score_version) == (80, 100, 1)
