"""Prints a site's templates and parameters."""

from collections.abc import Iterable, Sequence

from siteproof.cli.output.causes import INDENT, SHORT_ID, show_task
from siteproof.cli.output.listings import cell, figure
from siteproof.cli.output.screen import Screen, severity_label, show_total
from siteproof.model.results.records import Cause, Summary
from siteproof.model.results.structure import ParameterInfo, TemplateInfo
from siteproof.model.text import counted, shorten
from siteproof.model.url.parsing import origin_of, relative_to
from siteproof.report.phrases import parameter_label

_MAX_PATTERNS = 3
_MAX_NAME_CHARS = 60


def show_templates(templates: Sequence[TemplateInfo], summary: Summary, *, filtered: bool) -> None:
    screen, width = Screen(), max((len(one.id) for one in templates), default=0)
    if templates:
        screen.line((f"{'ID':<{width}}  {'TYPE':<7} {'PAGES':>7} {'SCORE':>5} {'CAUSES':>6}  NAME AND URLS", "bold"))
    for one in templates:
        row = f"{one.id:<{width}}  {one.page_type:<7} {one.pages:>7,} {figure(one.score):>5} {one.cause_count:>6,}  "
        name = f"{screen.clipped(one.name, len(row))}  "
        patterns = screen.clipped(" ".join(one.url_patterns[:_MAX_PATTERNS]), len(row + name))
        screen.line(row, (name, "bold"), (patterns, "dim"))
    show_total(screen, len(templates), "template", summary, filtered)
    if any(one.score is None for one in templates):
        screen.paragraph("A template has no score if none of its pages' content could be checked.")
    if templates:
        screen.paragraph(f"To see one with its causes, give its id or name: --template {templates[0].id}")


def show_template(template: TemplateInfo, causes: Iterable[Cause], summary: Summary) -> None:
    """Print one template, the causes that it alone has as tasks, and then a line for each that it shares."""
    screen, origin = Screen(), origin_of(summary.start_url)
    score = "no score" if template.score is None else f"score {template.score}/100"
    screen.line((template.name, "bold"), f"  {counted(template.pages, 'page')} of type {template.page_type}, {score}")
    for label, lines in (("URLs", template.url_patterns), ("Examples", template.examples)):
        for position, line in enumerate(lines):
            screen.line((f"{'' if position else label:<{len(INDENT)}}", "dim"), relative_to(origin, line))
    shared = [one for one in template.causes if one.shared]
    own_ids = {one.id for one in template.causes if not one.shared}
    if own_ids:
        screen.line()
        screen.line(("Only on these pages", "bold"))
    for position, cause in enumerate(one for one in causes if one.id in own_ids):
        if position:
            screen.line()
        show_task(screen, cause, origin)
    if shared:
        screen.line()
        screen.line(("Shared with other templates", "bold"))
    for one in shared:
        title = f"{shorten(one.title, 200)} ({counted(one.pages, 'page')} here, cause {one.id[:SHORT_ID]})"
        screen.paragraph(title, severity_label(one.severity))
    screen.line()
    if others := template.cause_count - len(template.causes):
        screen.paragraph(f"It has {counted(others, 'more cause')}.")
    elif not template.causes:
        screen.paragraph("Its pages have nothing to fix, in what the audit could check.")
    screen.paragraph(f"To list its pages, causes or issues, give that command: --template {template.id}")


def show_parameters(parameters: Sequence[ParameterInfo], summary: Summary) -> None:
    screen, names = Screen(), [shorten(parameter_label(one), _MAX_NAME_CHARS) for one in parameters]
    width = max(map(len, ["NAME", *names]))
    if parameters:
        screen.line((f"{'NAME':<{width}}  {'ROLE':<13} {'SEEN':>7} {'READ':>7}  INDEXABLE  LINKED FROM", "bold"))
    for name, one in zip(names, parameters, strict=True):
        row = f"  {one.role:<13} {one.urls_seen:>7,} {one.urls_read:>7,}  {cell(one.indexable):<9}  "
        screen.line((f"{name:<{width}}", "bold"), row, cell(one.component))
    show_total(screen, len(parameters), "parameter", summary, filtered=False)
    if parameters:
        screen.paragraph("SEEN and READ count the URLs that have the parameter.")
