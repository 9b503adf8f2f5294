"""Link depths for a crawl that samples or postpones pages, where a shorter way to a page can turn up late."""

from collections import deque
from collections.abc import Iterator

from siteproof.crawl.context import Context
from siteproof.store.audit.checkpoints import CheckpointLog
from siteproof.store.audit.packing import pack_ids, unpack_ids


class Depths:
    def __init__(self, context: Context) -> None:
        self._depths: CheckpointLog[int] = context.checkpoints.open_log("depths")
        self._links: CheckpointLog[bytes] = context.checkpoints.open_log("steps")
        self._depths[context.record.start_id] = 0

    def of(self, url_id: int, otherwise: int) -> int:
        """Return the URL's smallest known depth, or `otherwise` if it has none."""
        depth = self._depths.get(url_id)
        return otherwise if depth is None else depth

    def add_page(self, url_id: int, depth: int, link_ids: list[int]) -> Iterator[tuple[int, int, int]]:
        """Note a page's links, and yield each known URL that is now nearer to the start: its id, old and new depth."""
        self._depths[url_id], self._links[url_id] = depth, pack_ids(link_ids)
        pending = deque([url_id])
        while pending:
            page_id = pending.popleft()
            below = self.of(page_id, depth) + 1
            for link_id in unpack_ids(self._links.get(page_id) or b"").tolist():
                former = self._depths.get(link_id)
                if former is None or former > below:
                    self._depths[link_id] = below
                    if former is not None:
                        pending.append(link_id)
                        yield link_id, former, below
