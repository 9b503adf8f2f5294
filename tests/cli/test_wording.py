from types import SimpleNamespace

import pytest

from siteproof.cli.progress import describe, duration
from siteproof.cli.summary import cut_short_notice
from siteproof.model.results import Progress


@pytest.mark.parametrize(
    ("reason", "pages", "others", "notice"),
    [
        ("page_limit", 500, 2487, "500 of about 3,000 pages. To read them all, pass --max-pages 6000."),
        ("page_limit", 1000, 3, "1,000 of about 1,003 pages. To read them all, pass --max-pages 3000."),
        ("time_limit", 7, 5, "7 of about 12 pages. Time ran out. To read more, raise --max-time."),
        ("interrupted", 1, 0, "1 page read. The audit was interrupted."),
    ],
)
def test_cut_short_notice(reason, pages, others, notice):
    summary = SimpleNamespace(status="partial", stop_reason=reason, pages=pages, discovered_not_crawled=others)
    assert cut_short_notice(summary) == notice


def test_progress_names_pages_queue_pace_time_and_why_it_is_slow():
    progress = Progress(
        phase="pages", done=1200, queued=45, requests_per_second=0.5, seconds_left=90, slow_because="Crawl-delay"
    )
    assert describe(progress) == "1,200 pages, 45 queued, 0.5/s, 1 min 30 s left (Crawl-delay)"


def test_durations():
    assert [duration(one) for one in (0.01, 2.34, 41.2, 59.7, 7260)] == [
        "0.1 s",
        "2.3 s",
        "41 s",
        "1 min 0 s",
        "2 h 1 min",
    ]
