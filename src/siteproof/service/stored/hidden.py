"""Recognises a staging site that was audited as a live one."""

from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path

from siteproof.fetch.politeness.robots import RobotsTxt
from siteproof.model.url.parsing import origin_of
from siteproof.service.stored.audit import Audit
from siteproof.store.audit.file import AuditFile

_PAGES_SAMPLED = 100


@lru_cache(maxsize=256)
def why_hidden(path: Path) -> str | None:
    """Say how the whole site is hidden from search engines. Return None if it is not, or was audited as a preview."""
    with closing(AuditFile.open(path)) as file:
        record = file.finished()[0]
    if record.is_preview or record.is_folder:
        return None
    if RobotsTxt(record.robots_txt.get(origin_of(record.start_url), "")).rules_for("Googlebot").shuts_out():
        return "Its robots.txt disallows every page."
    with Audit(path) as audit:
        read = [page.indexable for page in islice(audit.pages(), _PAGES_SAMPLED) if page.word_count is not None]
    return "Its pages ask not to be indexed." if len(read) > 1 and not any(read) else None
