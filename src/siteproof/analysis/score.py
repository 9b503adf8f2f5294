"""The score. docs/results.md publishes the formula; raise SCORE_VERSION with any change to it."""

import math
from collections.abc import Iterable

from siteproof.model.findings import Outcome, Severity
from siteproof.model.results import RuleResult

SCORE_VERSION = 1

_WEIGHTS = {Severity.CRITICAL: 0.8, Severity.HIGH: 0.2, Severity.MEDIUM: 0.08, Severity.LOW: 0.02, Severity.INFO: 0.0}
_COST_OF_FAILING_AT_ALL = 0.2


def score(results: Iterable[tuple[Severity, RuleResult]]) -> int | None:
    """Each failed rule takes a part of what is left, by its severity and the share of its subjects that fail.

    None if no rule that counts could check anything.
    """
    left = None
    for severity, result in results:
        if result.outcome is Outcome.ERROR or not result.checked or severity is Severity.INFO:
            continue
        share = result.failed / result.checked
        cost = _COST_OF_FAILING_AT_ALL + (1 - _COST_OF_FAILING_AT_ALL) * share if share else 0.0
        left = (100.0 if left is None else left) * (1 - _WEIGHTS[severity] * cost)
    return None if left is None else math.floor(left + 1e-9)
