"""The formats of a report, and which one a file's name asks for."""

import io
from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath
from typing import BinaryIO

from siteproof.model.errors import InputError, did_you_mean
from siteproof.model.results.report_options import ReportOptions
from siteproof.model.text import printable, shorten
from siteproof.report.formats.json import write_audit
from siteproof.report.source import Reportable

Writer = Callable[[BinaryIO, Reportable], None]

# By module and function, since a module is imported only when its format is written.
_WRITERS = {
    "html": ("html", "write"),
    "pdf": ("client.pdf", "write"),
    "markdown": ("formats.markdown", "write"),
    "json": ("registry", "write_json"),
    "csv": ("formats.csv", "write_issues"),
    "csv-pages": ("formats.csv", "write_pages"),
    "csv-links": ("formats.csv", "write_links"),
    "csv-redirects": ("formats.csv", "write_redirects"),
    "tickets": ("client.tickets", "write"),
    "xlsx": ("formats.xlsx", "write"),
    "sarif": ("formats.sarif", "write"),
    "junit": ("formats.junit", "write"),
    "sitemap": ("formats.sitemap", "write"),
}
AUDIT_FILE = "sqlite"
"""The format that is not a report, but a copy of the audit itself."""

FORMATS = (*_WRITERS, AUDIT_FILE)
BRANDED = ("html", "pdf")
"""The formats that show the title, author, logo and colour of [report]."""

_ALIASES = {"md": "markdown", "htm": "html", "csv-issues": "csv", "xml": "junit"}


def format_named(text: str) -> str:
    """Return the format that a --format value or its alias names, or raise InputError."""
    name = _ALIASES.get(text.strip().lower(), text.strip().lower())
    if name not in FORMATS:
        next_action = did_you_mean(name, FORMATS, f"Choose one of {', '.join(FORMATS)}.")
        raise InputError("unknown_format", f'There is no format "{shorten(printable(text), 40)}".', next_action)
    return name


def format_of(path: PurePath) -> str:
    """Return the format that a file's name asks for, or raise InputError."""
    name = path.name.lower()
    extension = "sarif" if name.endswith(".sarif.json") else path.suffix[1:].lower()
    if extension == "xml" and "sitemap" in name:
        return "sitemap"
    if name.endswith("tickets.csv"):
        return "tickets"
    if extension == "csv":
        return next(
            (f"csv-{table}" for table in ("pages", "links", "redirects") if name.endswith(f"{table}.csv")), "csv"
        )
    if (format_name := _ALIASES.get(extension, extension)) not in FORMATS:
        next_action = "End it in .html, .pdf, .md, .json, .csv, .xlsx, .sarif, .xml or .sqlite, or add --format."
        raise InputError(
            "unknown_format", f"The name {printable(path.name)} does not say which format to write.", next_action
        )
    return format_name


def check_needs(format_name: str, options: ReportOptions) -> None:
    """Raise InputError if a format lacks its logo or its browser, so that no site is crawled in vain."""
    if options.logo and format_name in BRANDED:
        from siteproof.inputs.logo import read_logo

        read_logo(options.logo)
    if format_name == "pdf":
        from siteproof.fetch.browser.pdf import check_can_print

        check_can_print(options.browser)


def writer_of(format_name: str) -> Writer:
    module, function = _WRITERS[format_name]
    writer: Writer = getattr(import_module(f"siteproof.report.{module}"), function)
    return writer


def write_json(out: BinaryIO, audit: Reportable) -> None:
    text = io.TextIOWrapper(out, "ascii", newline="\n")
    try:
        write_audit(text, audit, audit.warnings)
    finally:
        text.detach()  # It flushes, and leaves `out` open.
