"""Writes causes as tickets: CSV that Jira and Linear import, and one cause as Markdown."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from siteproof.model.config.target import FOLDER_URL
from siteproof.model.results.findings import Severity
from siteproof.model.results.records import Cause
from siteproof.model.text import counted, shorten
from siteproof.report.client.assignments import Assignments
from siteproof.report.client.branding import site_name
from siteproof.report.escaping import markdown_code, markdown_part, markdown_text, plain
from siteproof.report.formats.csv import without_formula
from siteproof.report.html.causes import explain
from siteproof.report.phrases import TaskPart, position, task_parts
from siteproof.report.source import Reportable

# Jira needs Summary, and lets the user map the rest. Linear reads Title, Description, Priority and Labels.
_COLUMNS = (
    *("Summary", "Title", "Description", "Jira Description", "Issue Type", "Priority", "Labels"),
    *("Severity", "Who", "Pages", "Findings", "Rule", "Cause ID"),
)
# These are the three that both know. Each has its own name for the highest, which the other would drop.
_PRIORITIES = {Severity.CRITICAL: "High", Severity.HIGH: "High", Severity.MEDIUM: "Medium"}
_MAX_TITLE_CHARS = 240  # Both allow 255.
_MAX_PART_CHARS = 2000  # Jira allows a description 32,767 in all.
_MAX_URL_CHARS = 500
_MAX_URLS = 20
_FINDINGS_READ = 100


def write(out: BinaryIO, audit: Reportable) -> None:
    """Write a row for each cause that is not accepted. There is no byte-order mark, which would join the first name."""
    text = io.TextIOWrapper(out, "utf-8", newline="")
    try:
        rows, work = csv.writer(text), Assignments(audit)
        rows.writerow(_COLUMNS)
        rows.writerows(_row(audit, cause, work) for cause in audit.causes() if not cause.accepted)
    finally:
        text.detach()


def cause_markdown(audit: Reportable, cause: Cause) -> str:
    """Return a cause as Markdown, to paste into a ticket or a chat."""
    parts = list(_parts(audit, cause, Assignments(audit)))
    return f"## {markdown_text(cause.title, _MAX_TITLE_CHARS)}\n\n{_markdown(parts)}\n"


def _row(audit: Reportable, cause: Cause, work: Assignments) -> list[str]:
    title, role = _title(cause), work.role(cause)
    parts = list(_parts(audit, cause, work))
    cells = (
        *(title, title, _markdown(parts), _jira_markup(parts), "Task", _PRIORITIES.get(cause.severity, "Low")),
        *(f"site-audit-{role}", cause.severity, role, cause.pages, cause.count, cause.rule_id, cause.id),
    )
    # A spreadsheet that splits at semicolons ignores the quotes, and starts a cell at each line.
    return ["\n".join(map(without_formula, str(cell).split("\n"))) for cell in cells]


def _title(cause: Cause) -> str:
    """Return the title within the limit, which Jira counts in UTF-16."""
    title = plain(cause.title)
    return shorten(title, _MAX_TITLE_CHARS // (2 if len(title.encode("utf-16-le")) > 2 * len(title) else 1))


def _parts(audit: Reportable, cause: Cause, work: Assignments) -> Iterator[TaskPart]:
    """Yield all that someone needs to do the work without the report."""
    one = explain(cause, islice(audit.issues(cause=cause.id), _FINDINGS_READ), audit.rule_traits)
    reach = "the whole site" if one.is_site_wide else counted(cause.pages, "page")
    yield "Size", f"{counted(cause.count, 'finding')} on {reach}. Severity: {cause.severity}.", False
    yield "Who", work.role(cause).capitalize(), False
    yield from task_parts(cause)
    if not cause.why and (why := work.rules[cause.rule_id].why):
        yield "Why", why, False
    for issue in one.examples:
        place = ", ".join(filter(None, (_address(issue.url), position(issue.evidence))))
        yield "Evidence", "\n".join(map(plain, (issue.detail, issue.evidence.snippet, place))), True
    if not one.is_site_wide:
        urls = one.urls[:_MAX_URLS]
        while sum(len(_address(url)) + 1 for url in urls) > _MAX_PART_CHARS:
            urls.pop()
        label = "Pages" if len(urls) >= cause.pages else f"Pages ({len(urls)} of {cause.pages:,})"
        yield label, "\n".join(map(_address, urls)), True
    segment = f", segment {audit.segment_name}" if audit.segment_name else ""
    source = f"{site_name(audit)}{segment}, {audit.summary.started_at[:10]}, rule {cause.rule_id}, cause {cause.id}"
    yield "Audit", plain(source), True


def _address(url: str) -> str:
    return shorten(url.replace(FOLDER_URL, "/"), _MAX_URL_CHARS)


def _markdown(parts: list[TaskPart]) -> str:
    def paragraph(label: str, text: str, is_code: bool) -> str:
        if is_code and "\n" not in text:
            return f"**{label}:** {markdown_code(text, _MAX_PART_CHARS)}"
        gap = "  \n" if is_code else " "  # Two spaces at the end of a line break it.
        return f"**{label}:**{gap}{markdown_part(text, _MAX_PART_CHARS, is_code=is_code, line_break=gap)}"

    return "\n\n".join(paragraph(*part) for part in parts)


def _jira_markup(parts: list[TaskPart]) -> str:
    """Return the parts in Jira's wiki markup, in which backticks do not keep a site's text from becoming markup."""

    def paragraph(label: str, text: str, is_code: bool) -> str:
        text = "\n".join(map(plain, shorten(text, _MAX_PART_CHARS).splitlines()))
        if is_code:
            return f"*{label}:*\n{{noformat}}\n" + re.sub(r"(?i)\{(?=noformat)", "{ ", text) + "\n{noformat}"
        special = r"[][{}!*_^~|+\\]|\?(?=\?)|(?<!\w)-"
        return f"*{label}:* " + re.sub(special, lambda one: f"&#{ord(one[0])};", " ".join(text.split()))

    return "\n\n".join(paragraph(*part) for part in parts)
