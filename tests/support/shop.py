"""A small shop with a layout, three templates and a card, which a test edits as its developer would."""

from tests.support.pages import prose, sitemap

PRODUCTS = [f"/shop/{name}-lamp" for name in ("red", "blue", "green", "tall", "small", "old", "new", "round")]
CATEGORIES = [f"/shop/{name}" for name in ("desks", "floors", "walls")]
ARTICLES = [f"/journal/{name}" for name in ("light", "shade", "bulbs", "wires", "glass", "brass")]
PATHS = ["/", *CATEGORIES, *PRODUCTS, *ARTICLES]

_LAYOUT = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,"><title>%(title)s</title>
<meta name="description" content="All that there is to know about the page at %(path)s, and then some more.">
<link rel="canonical" href="{origin}%(path)s">
</head><body>
<header class="top"><nav><ul><li><a href="/">Start</a></li>%(menu)s</ul></nav></header>
<main>%(main)s</main>
<footer class="bottom"><ul><li><a href="/journal/light">Light</a></li><li><a href="/journal/shade">Shade</a></li></ul>
</footer></body></html>"""


def _card(path):
    return (
        f'<div class="card"><h2><a class="name" href="{path}">Lamp {path}</a></h2>'
        f'<span class="price">$20.00</span><!--card {path}--></div>'
    )


def _main(path):
    heading = f"<h1>About {path}</h1>"
    if path in PRODUCTS:
        return (
            f'<div class="product">{heading}<span class="price">$20.00</span><div class="text"><p>'
            f'{prose(path, 220)}</p></div><form method="post" action="/cart"><button>Add to cart</button></form>'
            "<!--product--></div>"
        )
    if path in CATEGORIES:
        cards = "".join(map(_card, (PRODUCTS * 2)[3 * CATEGORIES.index(path) :][:4]))
        return f'<div class="category">{heading}<p>{prose(path, 40)}</p><div class="grid">{cards}</div></div>'
    if path in ARTICLES:
        text = "".join(f"<p>{prose(f'{path}{number}', 70)}</p>" for number in range(3))
        return f'<article class="post">{heading}<div class="body">{text}<p>See <!--text--> too.</p></div></article>'
    links = "".join(f'<li><a href="{one}">Read {one}</a></li>' for one in ARTICLES)
    return f'<section class="hero">{heading}<p>{prose(path, 220)}</p></section><ol class="latest">{links}</ol>'


def shop(*edits, listed=()):
    """Return the shop's routes. Each edit is some paths, a text in their pages, and its replacement.

    In a replacement, PATH stands for the page's path.
    """
    menu = "".join(f'<li><a href="{path}">All {path}</a></li>' for path in CATEGORIES)
    routes = {}
    for path in PATHS:
        html = _LAYOUT % {"title": f"A healthy page at {path}", "path": path, "menu": menu, "main": _main(path)}
        for paths, old, new in edits:
            if path in paths:
                assert old.replace("PATH", path) in html
                html = html.replace(old.replace("PATH", path), new.replace("PATH", path))
        routes[path] = html
    return routes | {"/sitemap.xml": sitemap(*PATHS, *listed)}
