"""A generated shop and wiki, whose filters and tools have far more URLs than the sites have pages."""

import html
import random
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.server import Reply

NOINDEX = '<meta name="robots" content="noindex, follow">'
_SYLLABLES = ("ka", "lo", "mi", "ren", "tus", "vo", "sha", "pel", "dri", "nu", "gar", "ze")


def words(seed, count):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(_SYLLABLES, k=3)) for _ in range(count))


def document(title, body, head="", menu=""):
    """Return a page of plain markup, with no classes and no landmarks."""
    return (
        f'<!doctype html><html lang="fi"><head><title>{title} | Site</title>{head}</head>'
        f'<body><div><a href="/">Site</a> {menu}</div><h1>{title}</h1>{body}</body></html>'
    )


def link(url, text, rel=""):
    return f'<a href="{html.escape(url)}"{rel and f" rel={rel}"}>{text}</a> '


def sitemap(paths):
    entries = "".join(f"<url><loc>{{origin}}{html.escape(path)}</loc></url>" for path in paths)
    return Reply(
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>', content_type="text/xml"
    )


@dataclass
class Shop:
    """Its parameters have Finnish names, so that only their behaviour can tell what they do.

    `style` writes them as `?vari=puna`, `/vari/puna/`, `/vari-puna/` or `/puna/`.
    """

    style: str = "query"
    categories: tuple = ("kengat", "hatut", "takit")
    products: int = 12  # In each category.
    page_size: int = 5
    product_url: str = "/tuote/{}/"
    has_sitemap: bool = True
    also_listed: tuple = ()
    robots: str = ""
    rel: str = ""
    head_for: object = None  # A function of the chosen filters and the listing's path, which gives more of the head.
    names_filters: bool = False  # The heading says which filters are on.
    options: dict = field(
        default_factory=lambda: {
            "vari": ("puna", "sini", "musta"),
            "koko": ("38", "39", "40", "41"),
            "jarjestys": ("kallis", "halpa"),
        }
    )

    @property
    def product_paths(self):
        return [self.product_url.format(number) for number in range(len(self.categories) * self.products)]

    @property
    def real_paths(self):
        pages = range(1, -(-self.products // self.page_size) + 1)
        return ["/", *(self.url(one, {}, page) for one in self.categories for page in pages), *self.product_paths]

    @property
    def routes(self):
        listed = ["/", *(f"/{one}/" for one in self.categories), *self.product_paths, *self.also_listed]
        return {
            "/robots.txt": Reply(f"User-agent: *\n{self.robots}\n", content_type="text/plain"),
            "/sitemap.xml": sitemap(listed) if self.has_sitemap else Reply(status=404),
            "*": lambda handler: self.respond(handler.path),
        }

    def url(self, category, chosen, page=1):
        pairs = [(name, chosen[name]) for name in self.options if name in chosen] + [("lehti", page)] * (page > 1)
        if self.style == "query":
            return f"/{category}/" + (f"?{urlencode(pairs)}" if pairs else "")
        if self.style == "flag":
            return f"/{category}/" + "".join(f"{name}-{one}/" if name == "lehti" else f"{one}/" for name, one in pairs)
        return f"/{category}/" + "".join(f"{name}{'/' if self.style == 'pair' else '-'}{one}/" for name, one in pairs)

    def respond(self, path):
        menu = "".join(link(f"/{one}/", one) for one in self.categories)
        if path == "/":
            return document("Kauppa", f"<p>{words('home', 60)}</p>", menu=menu)
        if path in self.product_paths:
            number = self.product_paths.index(path)
            form = '<form method="post" action="/kori"><button>Osta</button></form>'
            body = f"<p>€{10 + number}.00</p>{form}<p>{words(f'text {number}', 60)}</p>"
            return document(words(number, 2), body, menu=menu)
        category, *rest = urlsplit(path).path.strip("/").split("/")
        if category not in self.categories:
            return Reply(status=404)
        if self.style == "flag":
            names = {value: f"{name}-" for name, values in self.options.items() for value in values}
            rest = [names.get(one, "") + one for one in rest]
        rest = "/".join(rest).replace("-", "/").split("/")
        chosen = dict(parse_qsl(urlsplit(path).query)) | dict(zip(rest[::2], rest[1::2], strict=False))
        return self._listing(category, chosen, int(chosen.pop("lehti", 1)), menu)

    def _listing(self, category, chosen, page, menu):
        first = self.categories.index(category) * self.products
        numbers = [
            number
            for number in range(first, first + self.products)
            if all(
                chosen.get(name) in (None, self.options[name][number % len(self.options[name])])
                for name in ("vari", "koko")
            )
        ]
        if order := chosen.get("jarjestys"):
            numbers.sort(key=lambda number: number * 7 % 11, reverse=order == "kallis")
        body = "".join(
            link(self.url(category, chosen | {name: value}), value, self.rel)
            for name, values in self.options.items()
            for value in values
        )
        cards = (
            f"<li>{link(self.product_url.format(number), words(number, 2))} €{10 + number}.00</li>"
            for number in numbers[(page - 1) * self.page_size :][: self.page_size]
        )
        body = f"<div>{body}</div><ul>{''.join(cards)}</ul>"
        if page * self.page_size < len(numbers):
            body += link(self.url(category, chosen, page + 1), "Seuraava")
        title = " ".join([category, *(chosen.values() if self.names_filters else ())])
        return document(title, body, self.head_for(chosen, f"/{category}/") if self.head_for and chosen else "", menu)


@dataclass
class Wiki:
    """Each article links to its editor, its history and a print view, and the history to ten differences."""

    article_url: str = "/wiki/{page}"
    tool_url: str = "/wiki/{page}/{tool}"
    tools: tuple = ("muokkaa", "historia", "tulosta", "ero")
    articles: int = 30
    head: str = NOINDEX

    @property
    def real_paths(self):
        return ["/", *(self.article_url.format(page=self._name(number)) for number in range(self.articles))]

    @property
    def routes(self):
        routes = {"/": document("Wiki", self._links(0, 1, 2)), "*": Reply(status=404)}
        for number in range(self.articles):
            name = self._name(number)
            own = self.article_url.format(page=name)
            edit, history, printed, diff = (self.tool_url.format(page=name, tool=tool) for tool in self.tools)
            diffs = [f"{diff}{'&v=' if '?' in diff else '/'}{version}" for version in range(10)]
            text, back = f"<p>{words(number, 150)}</p>", link(own, name)
            tabs = "".join(link(url, tool) for url, tool in zip((edit, history, printed), self.tools, strict=False))
            routes[own] = document(name, tabs + text + self._links(number + 1, number + 2, number + 3))
            editor = f'<form method="post"><textarea name="t">{words(number, 150)}</textarea></form>'
            routes[edit] = document(f"{self.tools[0]} {name}", back + editor, self.head)
            routes[history] = document(
                f"{self.tools[1]} {name}", back + "".join(link(u, "v") for u in diffs), self.head
            )
            routes[printed] = document(name, back + text, self.head)
            routes |= {url: document(f"{self.tools[3]} {name}", back + words(url, 9), self.head) for url in diffs}
        return routes

    def _name(self, number):
        return words(f"name {number}", 2).replace(" ", "_").title()

    def _links(self, *numbers):
        names = [self._name(number) for number in numbers if number < self.articles]
        return "".join(link(self.article_url.format(page=name), name) for name in names)
