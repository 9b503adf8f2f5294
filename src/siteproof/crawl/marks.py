"""One byte of state for each URL, so that a million cost a megabyte."""

import numpy as np
from numpy.typing import NDArray

from siteproof.store.urls import UrlTable

FOUND = 1  # A page refers to it, and it has been judged.
LISTED = 2  # In a sitemap.
WANTED = 4  # A page in scope.
FILE = 8  # In scope, and named like a file.
BLOCKED = 16
READ = 32  # Requested as a page.
CHECKED = 64  # Given a status check.
LANDED = 128  # Read, and no redirect.


class Marks:
    def __init__(self, urls: UrlTable) -> None:
        self._urls = urls
        self._bytes = bytearray()

    def has(self, url_id: int, marks: int) -> bool:
        """Whether it has any of the marks."""
        return url_id < len(self._bytes) and bool(self._bytes[url_id] & marks)

    def add(self, url_id: int, marks: int) -> None:
        self._covering_all()[url_id] |= marks

    def remove(self, url_id: int, marks: int) -> None:
        self._covering_all()[url_id] &= ~marks

    def without(self, mark: int, url_ids: list[int]) -> list[int]:
        marks = self._covering_all()
        return [url_id for url_id in url_ids if not marks[url_id] & mark]

    def where(self, marks: int) -> NDArray[np.bool_]:
        """For each URL id, whether it has any of the marks."""
        return np.asarray(np.frombuffer(bytes(self._covering_all()), np.uint8) & marks, dtype=bool)

    def _covering_all(self) -> bytearray:
        if (missing := self._urls.size - len(self._bytes)) > 0:
            self._bytes.extend(bytes(missing))
        return self._bytes
