"""A small site with a page of every kind, audited twice by one server."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.support.api import add_site, audit_site
from tests.support.pages import page, robots, sitemap
from tests.support.server import Reply, Server, redirect

POSTS = [f"/blog/post-{number}" for number in range(60)]


def routes(*, is_fixed):
    odd = ("/gone", "/old", "/members", "/crash", "/private/a", "/draft", "/copy", "/b%C3%BCcher/", "/it's/a?to=/x/y")
    posts = {
        path: page(path, "/blog/", *["/gone"] * (number < 3), words=20 + 9 * number, h1="A post" if is_fixed else None)
        for number, path in enumerate(POSTS)
    }
    return posts | {
        "/": page("/", "/blog/", "/blog", "/docs/", *odd, body='<img src="/lost.png" alt="Lost">'),
        "/robots.txt": robots("User-agent: *\nDisallow: /private/"),
        "/sitemap.xml": sitemap("/", "/orphan"),
        "/orphan": page("/orphan"),
        "/blog/": page("/blog/", *POSTS),
        "/blog": redirect("/blog/"),
        "/docs/": page("/docs/", "/docs/a/one"),
        "/docs/a/one": page("/docs/a/one", "/docs/a/two", "/docs/a/hidden"),
        "/docs/a/two": page("/docs/a/two", "/docs/a/b/three", title="It's 100% done, O'Neil"),
        "/docs/a/hidden": page("/docs/a/hidden", head='<meta name="robots" content="noindex">'),
        "/docs/a/b/three": page("/docs/a/b/three"),
        "/b%C3%BCcher/": page("/b%C3%BCcher/", "/b%C3%BCcher/gr%C3%BCn", lang="de", title="BÜCHER für alle"),
        "/b%C3%BCcher/gr%C3%BCn": page("/b%C3%BCcher/gr%C3%BCn", lang="de-AT"),
        "/it's/a?to=/x/y": page("/it's/a?to=/x/y"),
        "/old": redirect("/docs/", 302),
        "/members": Reply(status=403),
        "/crash": Reply(status=500),
        "/draft": page("/draft", head='<meta name="robots" content="noindex">'),
        "/copy": page("/copy", canonical="{origin}/docs/"),
    }


@pytest.fixture(scope="module")
def audited(api):
    with closing(Server(routes(is_fixed=False))) as site:
        site_id = add_site(api, site.url())
        first = audit_site(api, site_id)["audit_id"]
        site.routes = routes(is_fixed=True)
        last = audit_site(api, site_id)["audit_id"]
    return SimpleNamespace(site_id=site_id, origin=site.origin, first=f"/audits/{first}", path=f"/audits/{last}")
