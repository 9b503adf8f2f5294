"""The commands that show what an audit understood of its site: `templates` and `parameters`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from siteproof.cli.commands.results import PageTypeOption, warnings_of
from siteproof.cli.flags import AsJson, AuditArgument, ConfigFile, DataDir, SiteOption, options_from
from siteproof.cli.list_flags import SegmentOption
from siteproof.cli.output.screen import Screen
from siteproof.model.errors import InputError

if TYPE_CHECKING:
    from siteproof.inputs.config.options import Options
    from siteproof.service.stored.audit import Audit


def templates(
    reference: AuditArgument = None,
    template: Annotated[
        str | None,
        typer.Option("--template", metavar="NAME", help="Show one template with its causes, by its id or its name."),
    ] = None,
    page_type: PageTypeOption = None,
    segment: SegmentOption = None,
    site: SiteOption = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List the site's templates, or show one.

    A template is the pages that one piece of the site's code made, such as its product pages.
    """
    from siteproof.cli.output.structure import show_template, show_templates
    from siteproof.report.formats.json import write_success

    with options_from(config, data_dir, site) as options, _opened(options, reference) as whole:
        audit = whole.limited_to(segment) if segment else whole
        found = list(audit.templates(template, page_type))
        warnings = warnings_of(audit, options.warnings, needs_structure=True)
        if as_json:
            write_success(sys.stdout, {"audit_id": audit.id, "templates": iter(found)}, warnings)
            return
        Screen(sys.stderr).warnings(warnings)
        if template and found:
            show_template(found[0], audit.causes(template=found[0].id), audit.summary)
        else:
            show_templates(found, audit.summary, filtered=bool(template or page_type or segment))


def parameters(
    reference: AuditArgument = None,
    site: SiteOption = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """List the URLs' parameters, and what each does."""
    from siteproof.cli.output.structure import show_parameters
    from siteproof.report.formats.json import write_success
    from siteproof.service.stored.history import open_stored

    with options_from(config, data_dir, site) as options, open_stored(options, reference) as audit:
        warnings = warnings_of(audit, options.warnings, needs_structure=True)
        if as_json:
            write_success(sys.stdout, {"audit_id": audit.id, "parameters": audit.parameters()}, warnings)
        else:
            Screen(sys.stderr).warnings(warnings)
            show_parameters(list(audit.parameters()), audit.summary)


def _opened(options: "Options", reference: str | None) -> "Audit":
    """Open the audit for `templates`, whose argument is easily taken for the name of one."""
    from siteproof.service.stored.history import open_stored

    try:
        return open_stored(options, reference)
    except InputError as error:
        if reference and error.code == "audit_not_found":
            error.next_action += " If it is a template, put --template before it."
        raise
