"""Finds the pages that load an asset."""

from collections.abc import Iterator

from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import pack_ids, unpack_ids


def pages_loading(file: AuditFile, url_id: int) -> Iterator[str]:
    """Yield the URL, unmasked, of each page whose own markup names the asset."""
    query = "SELECT url, assets FROM links JOIN urls ON id = url_id WHERE instr(assets, ?) ORDER BY url_id"
    for url, packed in file.rows(query, pack_ids([url_id])):
        if url_id in unpack_ids(packed):  # The bytes may have matched across two ids.
            yield url
