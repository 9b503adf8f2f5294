"""What is audited: a site, a folder of built files, or a list of URLs."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from siteproof.model.outcomes import BlockReason, Route, Verdict
from siteproof.model.results import ListedVerdict

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")

FOLDER_URL = "http://folder.invalid/"
"""Stands for a folder's address when the user has not said where it will be published."""


class ListedUrl(Struct, frozen=True):
    """A row of a URL list. `expected` is where it should redirect."""

    url: str
    expected: str | None
    line: int


@dataclass(frozen=True)
class Target:
    start_url: str
    folder: Path | None = None
    rows: tuple[ListedUrl, ...] = ()


def names_folder(text: str, exists: bool) -> bool:
    """Whether a typed target means a folder. `example.com` is a site, even beside a folder of that name."""
    if "://" in text:
        return False
    if text.startswith(("/", ".", "\\", "~")) or _DRIVE.match(text):
        return True
    return exists and ("." not in text or "/" in text or "\\" in text)


def listed_verdict(route: Route, expected: str | None) -> ListedVerdict:
    if route.loops or route.verdict is Verdict.BROKEN:
        return "broken"
    if route.verdict is Verdict.OK:
        if expected is None or unquote(route.final_url) == unquote(expected):
            return "ok"
        return "wrong_target" if route.hops else "not_redirected"
    # Every expected origin is in scope, so a redirect out of scope has missed its mark.
    return "wrong_target" if expected and route.hops and route.blocked_by is BlockReason.OFF_ORIGIN else "not_checked"
