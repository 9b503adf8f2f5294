"""Fills in the form that accepts findings, so that it covers the pages and targets shown and no others."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from urllib.parse import quote, unquote

from siteproof.model.config.rule_config import Accept
from siteproof.model.errors import InputError
from siteproof.model.lists.query import Query
from siteproof.model.results.records import Cause, Issue
from siteproof.model.results.slices import Paging
from siteproof.model.text import printable
from siteproof.model.url.parsing import is_web, relative_to
from siteproof.model.url.patterns import MAX_EXACT_PATTERNS, MAX_PATTERN_LENGTH, checked_patterns
from siteproof.model.url.regex_patterns import is_regex
from siteproof.model.url.secrets import MASK
from siteproof.service.stored.browse import BrowsedAudit
from siteproof.store.queries.listings import FindingFilter

_FINDINGS_OF_THE_CAUSE = Paging(0, MAX_EXACT_PATTERNS)
_OTHER_CAUSES = Paging(0, 100)
_FINDINGS_OF_ANOTHER_CAUSE = Paging(0, 50)


@dataclass(frozen=True)
class Proposal:
    """The patterns that would accept a cause.

    `also_covered` holds other open causes that they match too. In a large audit, only a sample is tried.
    """

    cause: Cause
    rule_id: str
    other_rule_ids: list[str]  # Their findings are accepted with it.
    url: list[str]
    target: list[str]
    also_covered: list[Cause]
    is_partial: bool  # The cause has more pages than one acceptance can list.


def for_cause(audit: BrowsedAudit, cause_id: str, segment: str | None = None, rule_id: str | None = None) -> Proposal:
    """Propose patterns for a cause's findings of one rule, or for as many of them as one acceptance can list.

    The rule is that of its root, unless `rule_id` names another. With a segment, only its pages are proposed.
    """
    listings, wanted = audit.listings, audit.checked(FindingFilter(cause=cause_id))
    (cause,) = listings.cause_slice(wanted, Paging(0, 1)).items
    rule_id = rule_id or _rules_in(audit, cause, segment)[0]
    found = audit.view("issues", Query(rule=rule_id, cause=cause.id, segment=segment, by_cause=True)).slice(
        _FINDINGS_OF_THE_CAUSE
    )
    origin = base_origin(audit)
    issues = found.items
    if not _fits(origin, issues):
        too_many = bisect_left(range(len(issues)), True, key=lambda count: not _fits(origin, found.items[:count]))
        issues = issues[: max(too_many - 1, 1)]
    url, target = patterns_for(origin, issues)
    covers_page, covers_target = Accept.matcher(url), Accept.matcher(target)

    def is_covered(issue: Issue) -> bool:
        return covers_page(issue.url) and covers_target(issue.target or "")

    also_covered = [
        other
        for other in listings.cause_slice(FindingFilter(rule_id), _OTHER_CAUSES).items
        if other.id != cause.id
        and not other.accepted
        and any(
            map(
                is_covered,
                audit.issue_slice(FindingFilter(rule_id, cause=other.id), _FINDINGS_OF_ANOTHER_CAUSE).items,
            )
        )
    ]
    is_partial = bool(found.next_offset) or len(issues) < len(found.items)
    effects = [one for one in _rules_in(audit, cause, segment) if one != rule_id]
    return Proposal(cause, rule_id, effects, url, target, also_covered, is_partial)


def for_effects(audit: BrowsedAudit, cause_id: str, segment: str | None, root_rule_id: str) -> dict[str, Proposal]:
    """Propose patterns for each other rule of a cause, by rule id. There are none if its root has another rule."""
    root = for_cause(audit, cause_id, segment)
    effects = root.other_rule_ids if root.rule_id == root_rule_id else []
    return {rule_id: for_cause(audit, cause_id, segment, rule_id) for rule_id in effects}


def _rules_in(audit: BrowsedAudit, cause: Cause, segment: str | None) -> list[str]:
    """Return a cause's rules that have findings in a segment, its root's first.

    No other may be proposed, since an acceptance that lists no page covers every page.
    """
    rule_ids = [
        rule_id
        for rule_id in dict.fromkeys((cause.rule_id, *cause.rule_ids))
        if audit.view("issues", Query(rule=rule_id, cause=cause.id, segment=segment)).slice(Paging(0, 1)).total
    ]
    if not rule_ids:
        raise InputError("invalid_argument", "The cause has no finding in this segment.", "Choose another cause.")
    return rule_ids


def base_origin(audit: BrowsedAudit) -> str | None:
    """Return the origin that patterns may leave out. With several hosts there is none: a path matches on each."""
    return None if audit.origins.are_several else audit.origin


def patterns_for(origin: str | None, issues: list[Issue]) -> tuple[list[str], list[str]]:
    """Return a pattern for each page, and one for each target if every finding has one that a pattern can name."""

    def patterns(urls: list[str]) -> list[str]:
        return [_exactly(relative_to(origin, url) if origin else url) for url in dict.fromkeys(urls)]

    targets = [issue.target or "" for issue in issues]
    can_name = all(is_web(target) or (target and _exactly(target).endswith("$")) for target in targets)
    return patterns([issue.url for issue in issues]), patterns(targets) if can_name else []


def _fits(origin: str | None, issues: list[Issue]) -> bool:
    """Whether the patterns for these findings are within the limits of one acceptance."""
    try:
        for patterns in patterns_for(origin, issues):
            checked_patterns(patterns, many_exact=True)
    except ValueError:
        return False
    return True


def _exactly(url: str) -> str:
    """Return the pattern for one URL. Where a secret was masked, or the URL is too long, the rest is a wildcard."""
    start = url.partition(MASK)[0].replace("*", "%2A")
    if is_regex(f"{start}$") or printable(start) != start.strip():
        start = re.sub(r"[^\w%/]", lambda match: quote(match[0], safe=":=&?") if match[0] != "." else "%2E", start)
    if MASK not in url and len(start) < MAX_PATTERN_LENGTH:
        return f"{start}$"
    start = start[: MAX_PATTERN_LENGTH - 3]
    while not unquote(url).startswith(unquote(start)):  # It was cut inside a letter's escapes.
        start = start[:-1]
    return re.sub(r"\.$", "%2E", start) + "*"
