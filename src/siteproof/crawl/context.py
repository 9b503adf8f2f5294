"""What the parts of one crawl share."""

from dataclasses import dataclass

from siteproof.crawl.marks import BLOCKED, Marks
from siteproof.crawl.scope import Scope
from siteproof.fetch.client import Client
from siteproof.model.outcomes import BlockReason
from siteproof.model.record import CrawlRecord
from siteproof.model.settings import Settings
from siteproof.store.audit_file import AuditFile
from siteproof.store.crawl_log import CrawlLog
from siteproof.store.urls import UrlTable


@dataclass(frozen=True)
class Context:
    settings: Settings
    record: CrawlRecord
    client: Client
    scope: Scope
    file: AuditFile
    log: CrawlLog
    urls: UrlTable
    marks: Marks

    def block(self, url_id: int, reason: BlockReason, *, is_page: bool) -> None:
        self.log.block(url_id, reason, is_page=is_page)
        if reason is not BlockReason.OFF_ORIGIN:  # It may still have a status check, if a page links to it.
            self.marks.add(url_id, BLOCKED)

    @property
    def is_throttled(self) -> bool:
        return self.client.host(self.record.start_url).pacer.gave_up
