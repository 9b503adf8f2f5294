"""A small site that has a value for each column of each list."""

from urllib.parse import urlsplit

from tests.support.pages import page
from tests.support.server import Reply

SECRETS = ("Zk3p9Qx7Lm2Vb8Nw4Rt6", "Ak3p9Qx7Lm2Vb8Nw4Rt7")
FORMULA = "=1+1"
CONFIG = """
[[segment]]
name = "Blog"
url = "/blog/*"

[[extract]]
name = "price"
selector = ".price"
"""
_PRODUCT = (
    '<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Tea"}</script>'
)


def routes():
    links = '<a href="/gone" rel="NoFollow">Old tea</a><a href="https://elsewhere.test/">Elsewhere</a>'
    assets = '<link rel="stylesheet" href="/site.css">'
    tokens = [f"/offer?token={secret}" for secret in SECRETS]
    return {
        "/": page("/", "/blog/a", "/b%C3%BCcher", "/hidden", "/copy", *tokens, head=assets, body=links),
        "/blog/a": page("/blog/a", "/blog/b", "/gone", head=assets, body='<img src="/lost.png" alt="Lost">'),
        "/blog/b": page("/blog/b", "/blog/c", "/old", description=None, title=FORMULA),
        "/blog/c": page("/blog/c", "/gone-too", head=_PRODUCT, body='<p class="price">4.50</p>', h1=None),
        "/b%C3%BCcher": page("/b%C3%BCcher", title="Große BÜCHER", lang="de-AT"),
        "/hidden": page("/hidden", head='<meta name="robots" content="noindex, follow">'),
        "/copy": page("/copy", canonical="{origin}/"),
        **{url: page("/offer", h1=f"See {{origin}}{url}") for url in tokens},
        "/old": Reply(status=301, headers={"Location": "/gone"}),
        "/site.css": Reply("body { background: url(/tile.png) }", content_type="text/css"),
        "/tile.png": Reply("12345", content_type="image/png"),
    }


def paths(records, field="url"):
    return [urlsplit(getattr(record, field)).path for record in records]
