"""Limits, retries, states and the order of the crawl."""

import gzip
import random
import time

import pytest

from siteproof.crawl.parsing import markup
from tests.support.pages import page, sitemap
from tests.support.server import Reply, redirect


def tree(pages, fan_out=3):
    def path(number):
        return f"/n{number}" if number else "/"

    def children(number):
        return range(number * fan_out + 1, min(pages, (number + 1) * fan_out + 1))

    return {path(number): page(path(number), *map(path, children(number))) for number in range(pages)}


def read_paths(result, server):
    return [one.url.removeprefix(server.origin) for one in result.pages() if one.word_count]


def test_the_page_limit_cuts_the_crawl_breadth_first_and_says_so(serve, audit):
    server = serve(tree(40))
    result = audit(server, max_pages=6)
    summary = result.summary
    assert (summary.status, summary.stop_reason, summary.pages, summary.discovered_not_crawled) == (
        "partial",
        "page_limit",
        6,
        13,
    )
    assert read_paths(result, server) == ["/", "/n1", "/n2", "/n3", "/n4", "/n5"]
    assert result.limitations[0].startswith("Read 6 of about 19 pages")
    assert "--max-pages" in result.warnings[0]


def test_a_limit_that_just_fits_is_complete(serve, audit):
    assert audit(serve(tree(7)), max_pages=7).summary.status == "complete"


def test_depth_is_limited_by_the_shortest_path_even_through_redirects(serve, audit):
    routes = {"/": page("/", "/a", "/r"), "/a": page("/a", "/b"), "/b": page("/b", "/c"), "/r": redirect("/r2")}
    routes |= {"/r2": redirect("/r3"), "/r3": redirect("/s"), "/s": page("/s", "/c"), "/c": page("/c", "/d")}
    server = serve({**routes, "/d": page("/d")})
    result = audit(server, max_depth=2)
    assert sorted(read_paths(result, server)) == ["/", "/a", "/b", "/c", "/s"]
    assert (result.summary.discovered_not_crawled, result.summary.status) == (1, "complete")


@pytest.mark.parametrize("budget", [1, 2, 5, 12])
def test_the_request_budget_is_never_overdrawn(serve, audit, budget):
    server = serve({"/": page("/", *(f"/r{n}" for n in range(30))), **{f"/r{n}": redirect("/") for n in range(30)}})
    summary = audit(server, request_budget=budget, internal_link_checks=False).summary
    assert (summary.stop_reason, summary.request_count, summary.request_budget) == ("request_budget", budget, budget)


def test_the_default_budget(serve, audit):
    assert audit(serve(tree(1))).summary.request_budget == 3001


def test_attempts_and_states(serve, audit):
    flaky = iter([Reply(status=502), Reply(page("/flaky"))])
    routes = {
        "/gone": Reply(status=404),
        "/broken": Reply(status=500),
        "/dropped": lambda _: None,
        "/busy": Reply(status=429, headers={"Retry-After": "0"}),
        "/flaky": lambda _: next(flaky),
    }
    server = serve({"/": page("/", *routes), **routes})
    result = audit(server)
    seen = {
        path: (one.state, one.status, server.paths().count(path))
        for path in routes
        for one in result.pages(server.url(path))
    }
    assert seen == {
        "/gone": ("fetched", 404, 2),
        "/broken": ("fetched", 500, 4),
        "/dropped": ("error", None, 4),
        "/busy": ("rate_limited", 429, 4),
        "/flaky": ("fetched", 200, 2),
    }
    assert result.graph.broken == [server.url("/broken"), server.url("/gone")]
    assert result.summary.requests.total == len(server.log)


def test_a_body_that_trickles_for_ever_is_a_timeout(serve, audit):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.1)

    server = serve({"/": page("/", "/slow"), "/slow": trickle})
    result = audit(server, timeout=1, attempts=1)
    assert [error.state for error in result.errors()] == ["timeout"]
    assert (result.graph.failed, result.graph.broken) == ([server.url("/slow")], [])


def test_no_page_ends_the_audit(serve, audit):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<title>Endless page title</title>")
        while True:
            handler.wfile.write(b"<p>more words</p>" * 1000)

    routes = {
        "/endless": endless,
        "/giant": Reply(gzip.compress(b"<p>" + b" " * 50_000_000), headers={"Content-Encoding": "gzip"}),
        "/deep": "<div>" * 30_000,
        "/deep-json": '<script type="application/ld+json">' + "[" * 100_000 + "</script>",
        "/binary": Reply(random.Random(1).randbytes(50_000)),
        "/utf-16": Reply(page("/utf-16").encode("utf-16"), content_type="text/html; charset=nonsense"),
        "/long-header": Reply(page("/long-header"), headers={"Content-Security-Policy": "a" * 9000}),
        "/empty": "",
    }
    result = audit(serve({"/": page("/", *routes), **routes}), max_body_bytes=200_000)
    assert result.graph.nodes == len(routes) + 1
    assert "error" not in {rule.outcome for rule in result.rules.values()}
    assert any("read only in part" in limitation for limitation in result.limitations)


def test_a_crash_in_extraction_costs_one_page(serve, audit, monkeypatch):
    extract = markup.extraction_steps
    monkeypatch.setattr(
        markup, "extraction_steps", lambda url, *rest, **more: 1 / 0 if "n1" in url else extract(url, *rest, **more)
    )
    result = audit(serve(tree(3)))
    assert (result.rules["title-missing"].checked, result.rules["title-missing"].outcome) == (2, "not_checked")


@pytest.mark.real_time
def test_the_time_limit_keeps_what_was_read(serve, audit):
    result = audit(serve(tree(100)), pace=4, max_time=2)
    assert result.summary.stop_reason == "time_limit"
    assert 1 <= result.summary.pages == result.graph.nodes < 10
    assert any("is enough for at most 8 pages" in warning for warning in result.warnings)


def test_a_site_that_asks_for_a_long_pause_stops_the_crawl(serve, audit):
    server = serve({**tree(40), "/n2": Reply(status=429, headers={"Retry-After": "3600"})})
    result = audit(server)
    assert (result.summary.stop_reason, result.graph.broken) == ("throttled", [])
    assert result.summary.requests.total == len(server.log)


def test_the_sitemap_gets_a_fifth_of_the_limit(serve, audit):
    listed = {f"/s{n}": page(f"/s{n}") for n in range(30)}
    server = serve({**tree(60), **listed, "/sitemap.xml": sitemap("/n1", *listed)})
    assert sum(path in listed for path in read_paths(audit(server, max_pages=20), server)) == 4


@pytest.mark.parametrize(("linked", "only_listed"), [(3, 30), (60, 1)])
def test_either_source_takes_what_the_other_leaves(serve, audit, linked, only_listed):
    listed = {f"/s{n}": page(f"/s{n}") for n in range(only_listed)}
    assert audit(serve({**tree(linked), **listed, "/sitemap.xml": sitemap(*listed)}), max_pages=20).graph.nodes == 20


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_answers_changes_nothing(serve, audit, seed):
    rng = random.Random(seed)
    paths = ["/", *(f"/p{n}" for n in range(80))]
    replies = {
        path: Reply(page(path, *rng.sample(paths, 6), title=f"Shared title number {rng.randrange(50)}"))
        for path in paths
    }
    for path in rng.sample(paths[1:], 25):
        replies[path] = rng.choice(
            [Reply(status=404), redirect(rng.choice(paths)), Reply("x", content_type="text/csv")]
        )
    server = serve({**replies, "/sitemap.xml": sitemap(*rng.sample(paths, 30))})

    def run():
        for reply in replies.values():
            reply.delay = rng.random() / 50
        result = audit(server, max_pages=35, store=False)
        return [(one.url, one.state, one.depth) for one in result.pages()], list(result.issues()), result.graph

    first = run()
    assert first[1]
    assert run() == first
