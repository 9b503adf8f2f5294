"""The commands that read stored audits: `causes`, `issues`, `pages` and `audits`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from siteproof.cli.flags import AsJson, AuditArgument, ConfigFile, DataDir, SiteOption, options_from
from siteproof.cli.output.screen import Screen
from siteproof.model.results.findings import Severity

if TYPE_CHECKING:
    from siteproof.service.stored.audit import Audit

RuleOption = Annotated[list[str] | None, typer.Option("--rule", metavar="ID", help="Only this rule. Repeatable.")]


def _known_severity(text: str | None) -> str | None:
    if text is not None and text.lower() not in list(Severity):
        raise typer.BadParameter(f"it must be one of {', '.join(Severity)}")
    return text


SeverityOption = Annotated[
    str | None,
    typer.Option(
        "--severity",
        callback=_known_severity,
        metavar="SEVERITY",
        help="Only this severity or worse: critical, high, medium, low or info.",
    ),
]
UrlPattern = Annotated[
    str | None,
    typer.Option("--url", metavar="PATTERN", help="Only pages that match, as in /blog/*, or one page's full URL."),
]
TemplateOption = Annotated[
    str | None, typer.Option("--template", metavar="NAME", help="Only this template's pages, by its id or its name.")
]
PageTypeOption = Annotated[
    str | None,
    typer.Option(
        "--page-type",
        metavar="TYPE",
        help="Only this type: home, article, product, listing, facet, search, account, tool, error or other.",
    ),
]


def causes(
    reference: AuditArgument = None,
    rule: RuleOption = None,
    severity: SeverityOption = None,
    template: TemplateOption = None,
    page_type: PageTypeOption = None,
    site: SiteOption = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List what to fix, the most important first."""
    from siteproof.cli.output.causes import show_causes
    from siteproof.report.formats.json import write_success
    from siteproof.service.stored.history import open_stored

    with options_from(config, data_dir, site) as options, open_stored(options, reference) as audit:
        found = iter(audit.causes(rule or None, severity, template=template, page_type=page_type))
        warnings = warnings_of(audit, options.warnings)
        if as_json:
            write_success(sys.stdout, {"audit_id": audit.id, "causes": found}, warnings)
        else:
            Screen(sys.stderr).warnings(warnings)
            show_causes(found, audit.summary, filtered=bool(rule or severity or template or page_type))


def issues(
    reference: AuditArgument = None,
    rule: RuleOption = None,
    severity: SeverityOption = None,
    url: UrlPattern = None,
    template: TemplateOption = None,
    page_type: PageTypeOption = None,
    cause: Annotated[
        str | None, typer.Option("--cause", metavar="ID", help="Only this cause. The start of its id is enough.")
    ] = None,
    site: SiteOption = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List an audit's findings, with their evidence."""
    from siteproof.cli.output.causes import show_cause_of_list
    from siteproof.cli.output.listings import show_issues
    from siteproof.report.formats.json import write_success
    from siteproof.service.stored.history import open_stored

    with options_from(config, data_dir, site) as options, open_stored(options, reference) as audit:
        found = iter(audit.issues(rule or None, severity, url, cause, template=template, page_type=page_type))
        warnings = warnings_of(audit, options.warnings)
        if as_json:
            write_success(sys.stdout, {"audit_id": audit.id, "issues": found}, warnings)
        else:
            Screen(sys.stderr).warnings(warnings)
            if cause:
                show_cause_of_list(next(one for one in audit.causes() if one.id.startswith(cause)), audit.summary)
            show_issues(found, audit.summary, filtered=bool(rule or severity or url or cause or template or page_type))


def pages(
    reference: AuditArgument = None,
    rule: RuleOption = None,
    severity: SeverityOption = None,
    url: UrlPattern = None,
    template: TemplateOption = None,
    page_type: PageTypeOption = None,
    site: SiteOption = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List an audit's pages, or show how one is reached.

    --rule and --severity keep the pages that have such a finding. If --url names one page, the evidence for its
    type, the shortest click path to it and the pages that link to it follow the list. SEARCH says whether a page is
    meant for search.
    """
    from siteproof.cli.output.listings import show_page_detail, show_pages
    from siteproof.report.formats.json import write_success
    from siteproof.service.stored.history import open_stored

    with options_from(config, data_dir, site) as options, open_stored(options, reference) as audit:
        found = iter(audit.pages(url, rule or None, severity, template=template, page_type=page_type))
        detail = audit.page_detail(url) if url else None
        warnings = warnings_of(audit, options.warnings)
        if as_json:
            write_success(sys.stdout, {"audit_id": audit.id, "pages": found, "detail": detail}, warnings)
        else:
            Screen(sys.stderr).warnings(warnings)
            is_filtered = bool(rule or severity or url or template or page_type)
            show_pages(found, audit.summary, filtered=is_filtered, has_roles=not audit.structure_notice)
            if detail:
                show_page_detail(next((one for one in audit.pages(url) if one.url == detail.url), None), detail)


def audits(
    site: SiteOption = None, config: ConfigFile = None, data_dir: DataDir = None, as_json: AsJson = False
) -> None:
    """List the stored audits, newest first."""
    from siteproof.cli.output.listings import show_audits
    from siteproof.report.formats.json import write_success
    from siteproof.service.stored.history import stored_audits

    with options_from(config, data_dir, site) as options:
        entries = stored_audits(options, site)
    if as_json:
        write_success(sys.stdout, {"audits": iter(entries)}, options.warnings)
    else:
        Screen(sys.stderr).warnings(options.warnings)
        show_audits(entries, options.data_dir, site)


def warnings_of(audit: "Audit", others: Sequence[str], *, needs_structure: bool = False) -> list[str]:
    """Return the warnings, with a notice if the audit is partial, so that a short list cannot pass for a clean site."""
    from siteproof.report.digest import cut_short_notice

    notice = cut_short_notice(audit)
    notices = (notice and f"This audit is partial. {notice}", audit.structure_notice if needs_structure else None)
    return [*others, *filter(None, notices)]
