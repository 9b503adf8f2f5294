"""Causes and findings as lines of text."""

from collections import Counter
from collections.abc import Iterator, Mapping

from benchmarks.understanding.scoring import Result, by_cause
from siteproof import Cause, Issue

_TOP = 10


def path_of(url: str) -> str:
    return f"/{url.split('/', 3)[-1]}"


def describe_causes(result: Result, groups: Mapping[str, list[Issue]]) -> Iterator[str]:
    """Shows each cause, with those of its findings that are in its group."""
    for cause_id, issues in groups.items():
        cause = result.causes[cause_id]
        yield _heading(cause)
        rules = ", ".join(f"{count} {rule}" for rule, count in Counter(issue.rule_id for issue in issues).items())
        yield f"    {len(issues)} of its {cause.count} findings: {rules}"
        yield from _examples(result, issues, 2)


def describe_top(result: Result) -> Iterator[str]:
    """Shows what is needed to label each of the first causes as true, distinct and worth doing."""
    groups = by_cause(result.findings.values())
    for rank, cause in enumerate(list(result.causes.values())[:_TOP], 1):
        issues = groups[cause.id]
        types = Counter(str(page.page_type) for url in {i.url for i in issues} if (page := result.pages.get(url)))
        yield f"{rank}. {_heading(cause)}"
        yield f"    {cause.count} findings of {', '.join(cause.rule_ids)} on {cause.pages} pages {dict(types)}"
        texts = {"why": cause.why, "fix": cause.fix, "is": cause.markup, "should be": cause.fixed_markup}
        yield from (f"    {label}: {text}" for label, text in texts.items() if text)
        yield from _examples(result, issues, 3)


def _heading(cause: Cause) -> str:
    where = f" [{cause.where.kind}: {cause.where.name}; {cause.where.selector}]" if cause.where else ""
    return f"{cause.severity} {cause.rule_id} {cause.id}: {cause.title}{where}"


def _examples(result: Result, issues: list[Issue], count: int) -> Iterator[str]:
    for issue in issues[:: max(1, len(issues) // count)][:count]:
        page = result.pages.get(issue.url)
        role = f" ({page.page_type}, {page.template})" if page else ""
        yield f"    {path_of(issue.url)}{role}: {issue.detail}"
        yield f"        {issue.evidence.selector or '-'}  {' '.join(issue.evidence.snippet.split())[:160]}"
