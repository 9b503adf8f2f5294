import pytest

from tests.support.pages import page, robots, sitemap
from tests.support.server import Reply, redirect

NOINDEX = '<meta name="robots" content="noindex">'


def test_each_bucket(serve, audit):
    listed = ("/", "/fine", "/lonely", "/gone", "/old", "/hidden", "/private", "/skipped", "/dropped")
    server = serve(
        {
            "/robots.txt": robots("User-agent: *\nDisallow: /private"),
            "/sitemap.xml": sitemap(*listed, "https://example.com/other"),
            "/": page("/", "/old", "/unlisted", "/unlisted-hidden", "/variant"),
            "/old": redirect("/fine"),
            "/hidden": page("/hidden", head=NOINDEX),
            "/unlisted-hidden": page("/unlisted-hidden", head=NOINDEX),
            "/variant": page("/fine"),
            "/dropped": lambda handler: None,
            **{path: page(path) for path in ("/fine", "/lonely", "/unlisted")},
        }
    )
    coverage = audit(server, exclude="/skipped", attempts=1).sitemap_coverage
    assert {name: [url.removeprefix(server.origin) for url in urls] for name, urls in coverage.buckets.items()} == {
        "unlinked": ["/lonely"],
        "missing_from_sitemap": ["/unlisted"],
        "not_ok": ["/gone", "/old"],
        "noindex": ["/hidden"],
        "blocked": ["/private", "/skipped", "https://example.com/other"],
        "unvisited": ["/dropped"],
    }
    assert coverage.counts == {name: len(urls) for name, urls in coverage.buckets.items()}
    assert (coverage.complete, coverage.truncated) == (False, False)
    assert "1 sitemap URL" in coverage.limitations[-1]


@pytest.mark.parametrize("count", [50, 51])
def test_a_list_shows_50_and_its_count_is_exact(serve, audit, count):
    paths = [f"/p{number}" for number in range(count)]
    server = serve({"/": page("/"), "/sitemap.xml": sitemap("/", *paths)})
    coverage = audit(server).sitemap_coverage
    assert coverage.buckets["not_ok"] == sorted(map(server.url, paths))[:50]
    assert (coverage.counts["not_ok"], coverage.truncated) == (count, count > 50)
    assert (coverage.complete, coverage.limitations) == (True, [])


@pytest.mark.parametrize("answer", [Reply("No", 404), Reply("No", 500)], ids=["missing", "failing"])
def test_with_no_sitemap_the_buckets_are_empty_not_clean(serve, audit, answer):
    coverage = audit(serve({"/": page("/"), "/sitemap.xml": answer}), attempts=1).sitemap_coverage
    assert (set(coverage.counts.values()), coverage.complete) == ({0}, False)
    assert "empty, not clean" in coverage.limitations[0]


@pytest.mark.parametrize("settings", [{"max_pages": 1}, {"max_sitemap_urls": 1}, {"sitemap": "/failing.xml"}], ids=str)
def test_what_was_not_seen_clears_complete_and_names_the_uncertain_buckets(serve, audit, settings):
    routes = {"/": page("/", "/a"), "/a": page("/a"), "/sitemap.xml": sitemap("/", "/a")}
    coverage = audit(serve({**routes, "/failing.xml": Reply("No", 500)}), attempts=1, **settings).sitemap_coverage
    assert not coverage.complete
    assert all(name in coverage.limitations[0] for name in ("unlinked", "missing_from_sitemap", "noindex"))
