"""What is audited: a site, a folder of built files, or a list of URLs."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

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
