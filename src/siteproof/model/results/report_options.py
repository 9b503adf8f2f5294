"""What a report needs beside the audit itself."""

from pathlib import Path

from msgspec import Struct


class ReportOptions(Struct, kw_only=True, frozen=True):
    """A report's branding, and the browser that prints its PDF. `colour` is #rrggbb.

    The logo is read only when a report shows it, so a missing file stops no other command.
    """

    title: str | None = None
    author: str | None = None
    colour: str | None = None
    logo: Path | None = None
    browser: str | None = None
