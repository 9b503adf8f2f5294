"""Pages whose markup, words or URL would pass for those of another kind of page."""

import pytest

from siteproof.extract.page import extract_page
from tests.support.pages import page
from tests.support.plain_sites import PlainSite, text

SHELVES = ("kengat", "takit", "hatut")
ITEMS = {shelf: [f"/k/{shelf[0]}{number}-kpl" for number in range(6)] for shelf in SHELVES[:2]}


class OnePrefixShop(PlainSite):
    """Its products, categories and filters are all under /k/. A category is long, and its filtered views are short."""

    menu = '<a href="/">Alku</a> ' + " ".join(f'<a href="/k/{shelf}">{shelf}</a>' for shelf in SHELVES)

    def _build(self):
        self._add("home", "/", "Alku", f'{text("home")}<a href="/k/vanha">Vanha</a> <a href="/ohje/404/">Ohje</a>')
        self._add("listing", "/k/hatut", "hatut", "<p>Ei tuotteita.</p>")
        self.kinds["/k/vanha"] = "error"
        self._routes["/k/vanha"] = page("/k/vanha", title="Esimerkki Oy", h1="404 - Not found", body=self.menu, words=5)
        self._add("article", "/ohje/404/", "404 Not Found", text("about errors", 250))
        for shelf, items in ITEMS.items():
            path = f"/k/{shelf}"
            links = f'<p><a href="{path}?vari=a">a</a> <a href="{path}?vari=b">b</a></p>'
            self._add("listing", path, shelf, f'{links}{self._cards(items[:4])}<a href="{path}?sivu=2">2</a>')
            self._add("later", f"{path}?sivu=2", shelf, links + self._cards(items[4:]))
            self._add("facet", f"{path}?vari=a", shelf, links + self._cards(items[:2]))
            self._add("facet", f"{path}?vari=b", shelf, links + self._cards(items[1:4]))
            for item in items:
                offer = '<p>19,90 €</p><form method="post" action="/osta"><button>Osta</button></form>'
                self._add("product", item, f"Tavara {item}", offer + text(item, 40))

    def _cards(self, items):
        return "".join(f'<div><a href="{one}">Tavara {one}</a> <b>19,90 €</b>{text(one, 55)}</div>' for one in items)


class LongWiki(PlainSite):
    """Its articles are too long for their text to be kept."""

    menu = '<a href="/">Alku</a>'

    def _build(self):
        paths = [f"/w/{name}" for name in ("joki", "kivi", "puu")]
        self._add("home", "/", "Alku", text("home") + " ".join(f'<a href="{path}">{path}</a>' for path in paths))
        for path in paths:
            views = ("?t=paperi", "?t=muuta", "/kaksonen")
            body = text(path, 300)
            whole = body + " ".join(f'<a href="{path}{view}">{view}</a>' for view in views)
            self._add("article", path, path[3:], whole)
            self._add("twin", f"{path}/kaksonen", path[3:], whole)
            self._add("tool", f"{path}?t=paperi", path[3:], body)
            editor = f'<form method="post"><textarea>{"teksti " * 9}</textarea></form>'
            self._add("tool", f"{path}?t=muuta", f"{path[3:]} muuta", editor)


@pytest.fixture
def run(serve, audit):
    def run(site):
        server = serve(site.routes())
        result = audit(server)
        pages = {one.url.removeprefix(server.origin): one for one in result.pages() if one.status == 200}
        issues = [(one.rule_id, one.severity, one.url.removeprefix(server.origin)) for one in result.issues()]
        return pages, issues

    return run


def paths_of(issues, rule):
    return sorted({path for one, _, path in issues if one == rule})


def test_what_shares_a_prefix_and_a_layout_is_told_apart(run):
    site = OnePrefixShop(listed=("home", "listing", "product", "article"))
    pages, issues = run(site)
    kinds = {path: kind.replace("later", "listing") for path, kind in site.kinds.items()}
    assert {path: one.page_type for path, one in pages.items()} == kinds
    templates = [
        {pages[path].template for path in kinds if kinds[path] == one} for one in ("product", "listing", "facet")
    ]
    assert ([len(one) for one in templates], len(set.union(*templates))) == ([1, 1, 1], 3)
    assert (paths_of(issues, "listing-empty"), paths_of(issues, "soft-404")) == (["/k/hatut"], ["/k/vanha"])
    on_later_pages = {rule for rule, _, path in issues if path in site.paths("later")}
    assert on_later_pages & {"title-duplicate", "h1-duplicate", "page-missing-from-sitemap"} == set()


def test_a_view_for_printing_is_a_tool_and_a_second_url_is_a_duplicate(run):
    site = LongWiki()
    pages, issues = run(site)
    assert sorted(path for path, one in pages.items() if one.page_type == "tool") == site.paths("tool")
    assert paths_of(issues, "content-duplicate") == site.paths("article", "twin")


def read(markup):
    return extract_page("https://example.com/a/b", [], markup.encode()).facts.html


def test_whole_posts_are_cards_behind_a_long_menu_and_among_their_own_tags():
    menu = "".join(f'<li><a href="/docs/{number}">Page</a>' for number in range(300))
    extras = "".join(f'<div class="{name}"><a class="{name}" href="/{name}">{name}</a></div>' * 2 for name in "abcd")
    posts = "".join(
        f'<article><h2><a href="/p/{n}">Post</a></h2>{text(str(n), 150)}{extras}</article>' for n in range(3)
    )
    signs = read(f"<main><nav><ul>{menu}</ul></nav><h1>Blog</h1>{posts}</main>").signs
    assert (signs.cards, signs.teaser_cards, signs.prose) == (3, 3, 0)


@pytest.mark.parametrize(
    ("before", "is_breadcrumb"),
    [
        ('<ol class="pfad"><li><a href="/">Start</a><li><a href="/a/">A</a><li>B</ol>', True),
        ('<p><a href="/ja/">表紙</a> ＞ <a href="/a/">A</a></p>\n', True),
        ('<div><a href="/">Start</a> <a href="/a/">A</a></div>', False),
        ('<ol><li><a href="/one">First step</a><li><a href="/two">Second step</a></ol>', False),
    ],
)
def test_a_breadcrumb_needs_no_name(before, is_breadcrumb):
    assert read(f"<main>{before}<h1>B</h1></main>").structured.has_breadcrumb is is_breadcrumb
