import pytest

from siteproof.crawl.pages.batches import BatchParser
from siteproof.crawl.parsing.markup import BATCH_BYTES, BATCH_PAGES, PageParser
from siteproof.crawl.scheduler.jobs import Job, JobResult
from siteproof.fetch.fetcher import Response
from siteproof.model.facts.outcomes import State


@pytest.mark.parametrize(
    ("page_seconds", "page_bytes", "pages"),
    [(0.0001, 100, BATCH_PAGES), (0.01, 100, 3), (0.5, 100, 1), (0.0001, BATCH_BYTES // 2, 2), (0, BATCH_BYTES + 1, 1)],
)
def test_a_batch_is_limited_by_time_and_size(page_seconds, page_bytes, pages):
    response = Response(State.FETCHED, 200, [("content-type", "text/html")], b"x" * page_bytes)
    finished = [(Job(number, f"https://example.com/{number}"), JobResult.of(response)) for number in range(20)]
    parser = PageParser(100, None, None)
    batches = BatchParser(parser, now=lambda: parser.pages * page_seconds)
    batches.parse(finished)
    assert parser.pages == 1  # Nothing is known of the speed yet.
    batches.parse(finished)
    assert [result.facts is not None for _, result in finished] == [True] * (1 + pages) + [False] * (19 - pages)
