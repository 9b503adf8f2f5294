"""Reads the type and intent of each of an audit's URLs into arrays, for a comparison with another audit."""

import numpy as np

from siteproof.model.results.structure import PageType
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Mask


class StoredRoles:
    """The arrays are indexed by URL id. In an audit of format 1, no URL has a type and all may be meant for search."""

    def __init__(self, file: AuditFile, size: int) -> None:
        def mask(query: str, *arguments: str) -> Mask:
            chosen = np.zeros(size, dtype=bool)
            chosen[np.fromiter((url_id for (url_id,) in file.rows(query, *arguments)), np.uint32)] = True
            return chosen

        self.is_not_for_search = mask("SELECT url_id FROM page_roles WHERE meant_for_search = 0")
        self.is_indexable = mask("SELECT url_id FROM visits WHERE indexable")
        self.is_disallowed = mask("SELECT url_id FROM blocked WHERE reason = 'robots'")
        self.page_type = np.zeros(size, dtype=np.uint8)  # A number for each type, and 0 for none.
        for number, page_type in enumerate(PageType, 1):
            self.page_type[mask("SELECT url_id FROM page_roles WHERE page_type = ?", page_type.value)] = number
