"""Chooses the causes that the report shows, and reads their evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from siteproof.model.results.records import Cause, Issue
from siteproof.model.results.rule_traits import NO_TRAITS, TraitsByRule
from siteproof.report.source import Reportable

MAX_CAUSES = 400
MAX_ACCEPTED = 50
MAX_PAGES = 50
_MAX_OF_ONE_RULE = 100
_MAX_EXAMPLES = 3
_MAX_FINDINGS_READ = 500


@dataclass
class ExplainedCause:
    """A cause with its first pages, and a few of its findings that differ from each other."""

    cause: Cause
    examples: list[Issue]
    urls: list[str]
    is_site_wide: bool


@dataclass
class CauseList:
    """The causes chosen for one list of the report. The counts are of every cause, shown or not."""

    audit: Reportable
    chosen: list[Cause] = field(default_factory=list)
    by_rule: Counter[str] = field(default_factory=Counter)
    by_severity: Counter[str] = field(default_factory=Counter)
    rule_ids: set[str] = field(default_factory=set)  # Those of effects too.
    urgent: int = 0

    @property
    def total(self) -> int:
        return self.by_rule.total()

    def add(self, cause: Cause) -> None:
        self.by_rule[cause.rule_id] += 1
        self.by_severity[cause.severity] += 1
        self.rule_ids.update(cause.rule_ids)
        self.urgent += cause.urgent
        if self.by_rule[cause.rule_id] <= _MAX_OF_ONE_RULE:
            self.chosen.append(cause)

    def cut_to(self, max_causes: int) -> None:
        """Shorten the list. Each rule keeps its first cause before any keeps its second, so none hides the others."""
        seen: Counter[str] = Counter()
        ranked = []
        for position, cause in enumerate(self.chosen):
            ranked.append((seen[cause.rule_id], position))
            seen[cause.rule_id] += 1
        kept = sorted(position for _, position in sorted(ranked)[:max_causes])
        self.chosen = [self.chosen[position] for position in kept]

    def left_out(self, shown: int) -> list[tuple[str, int]]:
        """Return how many causes each rule has beyond the first `shown` of those chosen."""
        return list((self.by_rule - Counter(cause.rule_id for cause in self.chosen[:shown])).items())

    def explained(self) -> Iterator[ExplainedCause]:
        """Yield each chosen cause with its first pages and example findings."""
        for cause in self.chosen:
            yield explain(cause, islice(self.audit.issues(cause=cause.id), _MAX_FINDINGS_READ), self.audit.rule_traits)


@dataclass
class ChosenCauses:
    open: CauseList
    accepted: CauseList


def choose_causes(audit: Reportable) -> ChosenCauses:
    causes = ChosenCauses(CauseList(audit), CauseList(audit))
    for cause in audit.causes():
        (causes.accepted if cause.accepted else causes.open).add(cause)
    causes.open.cut_to(MAX_CAUSES)
    causes.accepted.cut_to(MAX_ACCEPTED)
    return causes


def explain(cause: Cause, issues: Iterable[Issue], rule_traits: TraitsByRule) -> ExplainedCause:
    """Return a cause with its first pages, and up to three of its findings that differ from each other."""
    examples: list[Issue] = []
    urls = dict.fromkeys(cause.examples)
    for issue in issues:
        if len(examples) < _MAX_EXAMPLES and not any(_are_alike(issue, one) for one in examples):
            examples.append(issue)
        if len(urls) < MAX_PAGES:
            urls[issue.url] = None
    return ExplainedCause(cause, examples, list(urls), rule_traits.get(cause.rule_id, NO_TRAITS).site_wide)


def _are_alike(one: Issue, other: Issue) -> bool:
    return one.detail == other.detail or one.evidence.snippet == other.evidence.snippet
