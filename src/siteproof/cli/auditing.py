"""The commands that crawl: `audit` and `demo`."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from siteproof.cli.failures import EXIT_INTERRUPTED, EXIT_PARTIAL
from siteproof.cli.flags import AsJson, ConfigFile, DataDir, NoStore, Target, options_from

if TYPE_CHECKING:
    from siteproof.model.results import Summary
    from siteproof.service.config import Options


def audit(
    context: typer.Context,
    target: Target = None,
    config: ConfigFile = None,
    site: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The name to store the audit under. By default its origin and start path."),
    ] = None,
    data_dir: DataDir = None,
    no_store: NoStore = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 5 if the audit is partial.")] = False,
    as_json: AsJson = False,
) -> None:
    """Crawl a site, check it, store the audit and summarise it.

    Flags outrank SITEPROOF_* variables, which outrank siteproof.toml. Ctrl-C reports on what was read.
    """
    with options_from(config, data_dir, site, context.obj) as options:
        summary = _run(options, target, store=not no_store, as_json=as_json, named_place=bool(config or data_dir))
    if strict and summary.status == "partial":
        raise typer.Exit(EXIT_PARTIAL)


def demo(
    config: ConfigFile = None, data_dir: DataDir = None, no_store: NoStore = False, as_json: AsJson = False
) -> None:
    """Audit a small bundled site with known faults.

    The site is served on this machine for the length of the audit, and no other host is contacted. The audit is
    stored under the site name "demo". Crawl settings in the config and in variables do not apply.
    """
    from siteproof.demo.server import serve_demo
    from siteproof.model.settings import Settings

    with options_from(config, data_dir, "demo") as options, serve_demo() as url:
        own = replace(options, settings=Settings(allow_private=True), url=url)
        _run(own, url, store=not no_store, as_json=as_json, named_place=bool(config or data_dir))


def _run(options: "Options", target: str | None, *, store: bool, as_json: bool, named_place: bool) -> "Summary":
    from siteproof.cli.progress import live_progress
    from siteproof.cli.summary import show_summary
    from siteproof.report.json import write_audit
    from siteproof.service.run import run_audit

    with live_progress(sys.stderr) as on_progress:
        result = run_audit(options, target, store=store, on_progress=on_progress)
    # A reader that stops early must not change the exit code.
    with result, suppress(BrokenPipeError):
        summary = result.summary
        warnings = list(dict.fromkeys([*options.warnings, *result.warnings]))
        if as_json:
            write_audit(sys.stdout, result, warnings)
        else:
            show_summary(result, warnings, _finding_it_again(options, result.id, named_place) if store else None)
    if summary.stop_reason == "interrupted":
        raise typer.Exit(EXIT_INTERRUPTED)
    return summary


def _finding_it_again(options: "Options", audit_id: str, named_place: bool) -> list[str]:
    """The arguments that lead a later command to this audit. A variable may have been set for this run alone."""
    if named_place or os.environ.get("SITEPROOF_DATA_DIR") or os.environ.get("SITEPROOF_CONFIG"):
        return [audit_id, "--data-dir", str(options.data_dir)]
    return [audit_id]
