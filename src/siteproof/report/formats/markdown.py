"""Writes a summary in Markdown, for a pull request's comment, a job's summary or an agent.

Every list and every text in it has a limit, so the whole has one too.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO

from siteproof.model.config.levels import level_label
from siteproof.model.dates import in_utc
from siteproof.model.results.changes import ChangedCause, Changes, GateResult
from siteproof.model.results.records import Cause, Summary
from siteproof.model.results.structure import TemplateInfo
from siteproof.model.text import counted
from siteproof.model.url.parsing import origin_of, relative_to
from siteproof.model.version import VERSION
from siteproof.report.digest import cut_short_notice, subject, top_causes, unchecked_lines
from siteproof.report.escaping import markdown_code, markdown_part, markdown_text
from siteproof.report.phrases import (
    by_severity,
    changed_groups,
    changed_share,
    earlier_score,
    task_parts,
    unreported_losses,
)
from siteproof.report.source import Reportable

_MAX_CHARS = 32_000
_MAX_CAUSES = 10
_MAX_EXAMPLES = 3
_MAX_CHANGED = 5
_MAX_NOTES = 6
_MAX_TEMPLATES = 8
_MAX_CONDITIONS = 10
_NAME_CHARS = 120
_TITLE_CHARS = 200
_SENTENCE_CHARS = 350
_CODE_CHARS = 1000


def write(out: BinaryIO, audit: Reportable) -> None:
    text = "\n\n".join(_blocks(audit, is_short=False)) + "\n"
    if len(text) >= _MAX_CHARS:
        text = "\n\n".join(_blocks(audit, is_short=True)) + "\n"
    out.write(text.encode())


def _blocks(audit: Reportable, *, is_short: bool) -> Iterator[str]:
    """Yield the report's paragraphs. A short one has no coverage or templates, and only each cause's fix."""
    summary, notice = audit.summary, cut_short_notice(audit)
    yield f"## Audit of {markdown_code(subject(audit), _NAME_CHARS)}"
    if audit.segment_name:
        yield f"Segment: {markdown_code(audit.segment_name, _NAME_CHARS)}"
    if notice:
        yield f"> **Partial audit.** {markdown_text(notice, _SENTENCE_CHARS)}"
    yield _score(summary)
    if summary.coverage and not is_short:
        yield f"Read {markdown_text(summary.coverage, _SENTENCE_CHARS)}."
    yield from _gate(audit.gate)
    yield from _causes(audit, is_short)
    if audit.changes:
        yield from _changes(audit.changes, summary)
    if not is_short:
        yield from _templates(audit)
    yield from _notes("Not checked", list(unchecked_lines(audit)))
    yield from _notes("Warnings", [warning for warning in audit.warnings if warning != notice])
    level = level_label(summary.level, summary.level_changes)
    yield f"siteproof {VERSION}, audit `{summary.audit_id}`, {in_utc(summary.started_at)}. Level: {level}."


def _score(summary: Summary) -> str:
    if not summary.pages:
        return "**No score.** Nothing was checked."
    score = "No score" if summary.score is None else f"Score {summary.score}/100"
    counts = by_severity(summary.issue_counts)
    findings = f"{counted(sum(summary.issue_counts.values()), 'finding')}: {counts}" if counts else "No findings"
    accepted = f" ({summary.accepted:,} accepted)" if summary.accepted else ""
    return f"**{score}** on {counted(summary.pages, 'page')}. {findings}{accepted}."


def _gate(gate: Sequence[GateResult]) -> Iterator[str]:
    if not gate:
        return
    yield "### Gate: failed" if any(result.tripped for result in gate) else "### Gate: passed"
    tripped_first = sorted(gate, key=lambda result: not result.tripped)
    lines = [
        f"{'**Failed**' if result.tripped else 'Passed'} {markdown_code(result.condition, _NAME_CHARS)}: "
        + markdown_text(result.detail, _TITLE_CHARS)
        for result in tripped_first[:_MAX_CONDITIONS]
    ]
    yield _bullets(lines, len(gate) - len(lines))


def _causes(audit: Reportable, is_short: bool) -> Iterator[str]:
    top = top_causes(audit, _MAX_CAUSES)
    if not top.causes:
        return
    yield f"### {top.heading}{top.share}"
    origin = origin_of(audit.summary.start_url)
    yield "\n".join(_cause(number, cause, origin, is_short) for number, cause in enumerate(top.causes, 1))
    if top.rest:
        yield top.rest


def _cause(number: int, cause: Cause, origin: str, is_short: bool) -> str:
    examples = [markdown_code(relative_to(origin, url), _NAME_CHARS) for url in cause.examples[:_MAX_EXAMPLES]]
    others = f" and {cause.pages - len(examples):,} more" if cause.pages > len(examples) else ""
    marker = f"{number}. "
    new_line = "\n" + " " * len(marker)
    title = markdown_text(cause.title, _TITLE_CHARS)
    lines = [f"{marker}**{title}** ({cause.severity}, {markdown_code(cause.rule_id, _NAME_CHARS)})"]
    for label, text, is_code in [("Fix", cause.fix, False)] if is_short else task_parts(cause):
        limit = _CODE_CHARS if is_code else _SENTENCE_CHARS
        # Two spaces at the end of a line break it.
        lines.append(f"- {label}: " + markdown_part(text, limit, is_code=is_code, line_break=f"  {new_line}  "))
    lines.append(f"- {counted(cause.count, 'finding')}, on {', '.join(examples)}{others}")
    return new_line.join(lines)


def _templates(audit: Reportable) -> Iterator[str]:
    total = len(audit.template_names)
    if not (total or audit.structure_notice):
        return
    yield "### Templates" + (f" (the {_MAX_TEMPLATES} largest of {total:,})" if total > _MAX_TEMPLATES else "")
    yield audit.structure_notice or _bullets(list(map(_template, islice(audit.templates(), _MAX_TEMPLATES))), 0)


def _template(template: TemplateInfo) -> str:
    score = "no score" if template.score is None else f"score {template.score}"
    figures = f"{counted(template.pages, 'page')}, {score}, {counted(template.cause_count, 'cause')}"
    return f"{markdown_text(template.name, _NAME_CHARS)} ({template.page_type}): {figures}"


def _changes(changes: Changes, summary: Summary) -> Iterator[str]:
    is_same_origin = origin_of(changes.old_start_url) == origin_of(summary.start_url)
    other = "" if is_same_origin else f" of {markdown_code(changes.old_start_url, _NAME_CHARS)}"
    yield f"### Changes since the audit{other} on {in_utc(changes.old_started_at)}"
    counts = ", ".join(f"{count:,} {change.replace('_', ' ')}" for change, count in changes.counts.items())
    sentences = [f"Findings: {counts}."]
    if changes.first_seen:
        sentences.append(f"The earlier audit could not have found {changes.first_seen:,} of the new ones.")
    if pages := ", ".join(f"{count:,} {change}" for change, count in changes.pages.items() if count):
        sentences.append(f"Pages: {pages}.")
    if score := earlier_score(changes):
        sentences.append(score)
    yield " ".join(sentences)
    if losses := unreported_losses(changes):
        yield "**Lost**"
        yield _bullets([markdown_text(one, _TITLE_CHARS) for one in losses[:_MAX_CHANGED]], len(losses) - _MAX_CHANGED)
    for group in changed_groups(changes, _MAX_CHANGED):
        yield f"**{group.heading}**"
        yield _bullets([_changed_cause(cause) for cause in group.causes], group.others, "more finding")


def _changed_cause(cause: ChangedCause) -> str:
    return f"{markdown_text(cause.title, _TITLE_CHARS)} ({cause.severity}, {changed_share(cause)})"


def _notes(heading: str, notes: Sequence[str]) -> Iterator[str]:
    if notes:
        yield f"### {heading}"
        lines = [markdown_text(note, _SENTENCE_CHARS) for note in notes[:_MAX_NOTES]]
        yield _bullets(lines, len(notes) - len(lines))


def _bullets(lines: list[str], others: int, noun: str = "other") -> str:
    """Return the lines as a list, with a last item that counts the `others` that were left out."""
    rest = [f"and {counted(others, noun)}"] if others > 0 else []
    return "\n".join(f"- {line}" for line in [*lines, *rest])
