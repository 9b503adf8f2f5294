"""The pace of whole audits, read from the logs of real servers.

A busy machine stretches gaps, and can log a request late. So a gap is only ever held to a floor, with some slack.
"""

import time
from itertools import pairwise
from statistics import median

import pytest

import siteproof
from siteproof.fetch.politeness.clock import Clock
from tests.support.nginx import NO_NGINX, Nginx, find_nginx
from tests.support.pages import page, robots
from tests.support.server import Reply

GUEST = {"allow_private": False, "allow_network": "127.0.0.1"}
SLACK = 0.8


def site(pages):
    paths = [f"/p{number}.html" for number in range(1, pages)]
    return {"/": page("/", *paths), **{path: page(path) for path in paths}}


def gaps(log):
    return [later.time - earlier.time for earlier, later in pairwise(log)]


def test_a_guest_starts_at_one_a_second_and_rises_to_four(serve, audit):
    server = serve(site(45))
    summary = audit(server, **GUEST).summary
    seen = gaps(server.log)
    assert (summary.standing, summary.pages) == ("guest", 45)
    assert sum(seen[:3]) > 2.5 * SLACK
    assert 0.24 < median(seen[-12:]) < median(seen[:6])


def test_a_number_covers_every_kind_of_request(serve, audit):
    flaky = iter([Reply(status=500), page("/flaky")])
    home = page("/", "/flaky", body='<img src="/a.png" alt="A">')
    server = serve({"/": home, "/flaky": lambda _: next(flaky), "/a.png": Reply(content_type="image/png")})
    audit(server, pace=2)
    expected = ["/", "/a.png", "/flaky", "/flaky", "/robots.txt", "/robots.txt", "/sitemap.xml"]
    assert sorted(one.path for one in server.log) == expected
    assert min(gaps(server.log)) > 0.5 * SLACK


@pytest.mark.parametrize(("settings", "most"), [({"pace": 4}, 3), ({"pace": 4, "concurrency": 1}, 1), ({}, 16)])
def test_requests_in_flight(serve, audit, settings, most):
    waiting, counts = [], []

    def slow(handler):
        waiting.append(handler)
        counts.append(len(waiting))
        time.sleep(1.1 if most > 1 else 0.4)
        waiting.remove(handler)
        return page(handler.path)

    routes = site(most + (4 if settings else 8))  # Numbered URLs start with a sample of six.
    audit(serve({**dict.fromkeys(routes, slow), "/": routes["/"]}), **settings)
    assert max(counts) == most


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_pauses_the_whole_host_and_halves_the_pace(serve, audit, status):
    answers = iter([Reply(status=status, headers={"Retry-After": "2"}), page("/p2.html")])
    server = serve({**site(8), "/p2.html": lambda _: next(answers)})
    result = audit(server, pace=4, **GUEST)
    pause, *after = gaps(server.log[server.paths().index("/p2.html") :])
    assert (result.summary.pages, result.graph.broken) == (8, [])
    assert pause >= 2
    assert min(after) > 0.5 * SLACK


def test_a_wait_of_over_ten_minutes_stops_the_audit_and_keeps_what_was_read(serve, audit):
    server = serve({**site(8), "/p3.html": Reply(status=429, headers={"Retry-After": "601"})})
    result = audit(server, concurrency=1)
    assert (result.summary.stop_reason, result.graph.broken, server.log[-1].path) == ("throttled", [], "/p3.html")
    assert sum(one.status == 200 for one in result.pages()) == 3


@pytest.mark.parametrize(("settings", "floor"), [(GUEST, 3), ({}, 2)])
def test_crawl_delay_holds_in_full_for_a_guest_and_to_two_seconds_for_an_owner(serve, audit, settings, floor):
    server = serve({**site(1), "/robots.txt": robots(f"User-agent: *\nCrawl-delay: {3 if settings else 3600}")})
    audit(server, max_time=120, **settings)
    assert min(gaps(server.log)) > floor * SLACK
    assert "/" in server.paths()


@pytest.mark.real_time
def test_max_time_bounds_an_audit(serve, audit):
    server = serve(site(50))
    summary = audit(server, pace=2, max_time=3).summary
    assert (summary.status, summary.stop_reason) == ("partial", "time_limit")
    assert 3 <= len(server.log) < 12


def test_a_server_that_slows_with_load_is_given_room_and_then_full_pace_again(serve, audit):
    routes, strained = site(90), range(35, 55)

    def loaded(handler):
        """For a while it has little capacity to spare, and each recent request makes it slower."""
        recent = sum(one.time > Clock().now() - 2 for one in server.log)
        return Reply(routes[handler.path], delay=0.08 * recent if len(server.log) in strained else 0)

    server = serve(dict.fromkeys(routes, loaded))
    result = audit(server, **GUEST)
    seen = gaps(server.log)
    before, during, after = median(seen[26:33]), median(seen[39:53]), median(seen[-7:])
    print(f"gaps: {before:.2f} s before, {during:.2f} s under strain, {after:.2f} s after")
    assert (result.summary.pages, result.graph.broken) == (90, [])
    assert during > 2 * max(before, after)


@pytest.mark.processes
@pytest.mark.skipif(not find_nginx(), reason=NO_NGINX)
@pytest.mark.parametrize("status", [429, None], ids=["429", "503"])
def test_nginx_that_allows_two_requests_a_second(tmp_path, status):
    root = tmp_path / "site"
    root.mkdir()
    for path, html in site(200).items():
        (root / (path[1:] or "index.html")).write_text(html.replace("{origin}", ""), encoding="utf-8")
    with (
        Nginx(root, rate=2, refusal_status=status) as nginx,
        siteproof.audit(nginx.origin, external_links=False, **GUEST) as result,
    ):
        statuses = [int(line.split()[-1]) for line in nginx.take_log()]
        refusals = statuses.count(status or 503)
        print(f"{refusals} refusals in {result.summary.duration_s} s")
        assert (result.summary.standing, result.summary.status, result.graph.broken) == ("guest", "complete", [])
        assert [one.status for one in result.pages()] == [200] * 200
        assert (statuses.count(200), 1 <= refusals <= 5) == (200, True)
