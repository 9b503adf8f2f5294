"""The commands that read the HTML that an audit kept: `source` and `search`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from siteproof.cli.flags import AsJson, AuditArgument, ConfigFile, DataDir, SiteOption, options_from
from siteproof.cli.output.screen import Screen


def source(
    url: Annotated[str, typer.Argument(metavar="URL", help="The page's URL, or its path such as /about.")],
    reference: AuditArgument = None,
    rendered: Annotated[bool, typer.Option("--rendered", help="Print the DOM that a browser made of it.")] = False,
    site: SiteOption = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Print a page's HTML as the audit saw it.

    Secrets are masked, and the lines are those that findings name.
    """
    from msgspec import structs

    from siteproof.cli.output.sources import notices_of, show_source
    from siteproof.report.formats.json import write_success
    from siteproof.service.stored.history import open_stored

    with options_from(config, data_dir, site) as options, open_stored(options, reference) as audit:
        page = audit.source(url, rendered=rendered)
    warnings = [*options.warnings, *notices_of(page)]
    if as_json:
        write_success(sys.stdout, {"audit_id": audit.id, **structs.asdict(page)}, warnings)
    else:
        Screen(sys.stderr).warnings(warnings)
        show_source(page)


def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="What to look for. By default a phrase, in any case.")],
    reference: AuditArgument = None,
    within: Annotated[
        str,
        typer.Option(
            "--in",
            metavar="PART",
            show_default=False,
            help="Where to look: source (the default), rendered (the DOM, if any) or text (what visitors see).",
        ),
    ] = "source",
    regex: Annotated[bool, typer.Option("--regex", help="The query is a regular expression, as in Python.")] = False,
    selector: Annotated[bool, typer.Option("--selector", help="The query is a CSS selector.")] = False,
    xpath: Annotated[bool, typer.Option("--xpath", help="The query is an XPath 1.0 expression.")] = False,
    absent: Annotated[bool, typer.Option("--absent", help="List the pages without a match.")] = False,
    segment: Annotated[
        str | None, typer.Option("--segment", metavar="NAME", help="Search only this segment's pages.")
    ] = None,
    limit: Annotated[int | None, typer.Option("--limit", min=0, metavar="N", help="List at most this many.")] = None,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="Write the list as .csv, .xlsx or .json.")
    ] = None,
    site: SiteOption = None,
    config: ConfigFile = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Find the pages that have something, or lack it.

    It reads the HTML that the audit kept, and sends no request. A page whose HTML is not kept is counted as not
    searched, and is never listed as lacking anything.
    """
    from siteproof.cli.output.sources import show_search
    from siteproof.report.formats.json import write_success
    from siteproof.report.formats.matches import search_data
    from siteproof.report.formats.view import format_of_view
    from siteproof.service.stored.history import open_stored

    if output:
        format_of_view(None, Path(output))  # A wrong name is refused before the search, which may be long.
    with options_from(config, data_dir, site) as options, open_stored(options, reference) as audit:
        found = audit.search(
            query,
            within=within,
            regex=regex,
            selector=selector,
            xpath=xpath,
            absent=absent,
            segment=segment,
            limit=limit,
        )
    if output:
        found.export(output)
    warnings = [*options.warnings, *found.warnings]
    if as_json:
        write_success(sys.stdout, search_data(found), warnings)
    else:
        Screen(sys.stderr).warnings(warnings)
        show_search(found, audit.summary, absent=absent, with_values=regex or selector or xpath, written_to=output)
