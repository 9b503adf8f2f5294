"""Link depths for a crawl that is not breadth-first, where a shorter way to a page can turn up late."""

from collections import deque
from collections.abc import Iterator


class Depths:
    def __init__(self, start_id: int) -> None:
        self._depths = {start_id: 0}
        self._links: dict[int, list[int]] = {}

    def of(self, url_id: int, otherwise: int) -> int:
        return self._depths.get(url_id, otherwise)

    def add_page(self, url_id: int, depth: int, link_ids: list[int]) -> Iterator[tuple[int, int, int]]:
        """Yields each known URL that is now nearer to the start: its id, its former depth and its new one."""
        self._depths[url_id], self._links[url_id] = depth, link_ids
        pending = deque([url_id])
        while pending:
            page_id = pending.popleft()
            below = self._depths[page_id] + 1
            for link_id in self._links.get(page_id, ()):
                if (former := self._depths.setdefault(link_id, below)) > below:
                    self._depths[link_id] = below
                    pending.append(link_id)
                    yield link_id, former, below
