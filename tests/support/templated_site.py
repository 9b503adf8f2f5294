"""Makes a shop with a blog from a few templates, in several styles of markup, with the template of each page."""

import random
import re
import zlib
from dataclasses import dataclass

STYLES = ("named", "plain", "utility", "modules", "divs")
URL_PLANS = ("sections", "one prefix", "flat")
LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pl", "pt", "sv", "da", "fi")

_UTILITIES = ("flex", "mt-4", "px-2", "text-sm", "font-bold", "md:grid", "gap-4", "rounded", "bg-white", "w-1/2")
_WORDS = ("river", "stone", "lamp", "quiet", "garden", "window", "paper", "summer", "bridge", "copper", "field")
_LANDMARK = re.compile(r"<(/?)(?:header|footer|nav|main|article|aside|section)\b")


@dataclass(frozen=True)
class MadePage:
    path: str
    template: str
    markup: str


class TemplatedSite:
    def __init__(self, seed: int, style: str, plan: str, products: int, languages: int = 1) -> None:
        self._random = random.Random(seed)
        self._style, self._plan = style, plan
        self._has_hints = self._random.random() < 0.5
        self._has_related = self._random.random() < 0.5
        self._has_body_wrapper = self._random.random() < 0.5
        self._description_words = self._random.choice((6, 30))
        counts = {"product": products, "category": max(2, products // 4), "post": max(2, products // 2)}
        self._paths = {kind: [self._path(kind, n) for n in range(count)] for kind, count in counts.items()}
        self._paths |= {"home": ["/"], "information": ["/about/", "/terms/"], "account": ["/sign-in/"]}
        self.pages = [
            MadePage(f"/{language}{path}" if languages > 1 else path, kind, self._page(kind, language))
            for language in LANGUAGES[:languages]
            for kind, paths in self._paths.items()
            for path in paths
        ]

    def _path(self, kind: str, number: int) -> str:
        folder = {"sections": f"/{kind}", "one prefix": "/blog" if kind == "post" else "/shop", "flat": ""}[self._plan]
        return f"{folder}/{self._words(2).replace(' ', '-')}-{len(kind)}{number}/"

    def _words(self, count: int) -> str:
        return " ".join(self._random.choices(_WORDS, k=count))

    def _maybe(self, chance: float, markup: str) -> str:
        return markup if self._random.random() < chance else ""

    def _page(self, kind: str, language: str) -> str:
        menu = "".join(
            f'<li class="menu-item{self._maybe(0.1, " active")}"><a href="{path}">{self._words(1)}</a></li>'
            for path in ("/", *self._paths["category"], *self._paths["information"], "/sign-in/")
        )
        columns = "".join(
            f'<div class="footer-{name}"><h2>{name}</h2><ul><li><a href="/about/">{name}</a></li></ul></div>'
            for name in ("help", "company", "legal")
        )
        hint = {"product": "Product", "post": "Article"}.get(kind) if self._has_hints else None
        markup = (
            f'<!doctype html><html lang="{language}"><head><title>{self._words(4)}</title>'
            + (f'<script type="application/ld+json">{{"@type": "{hint}"}}</script>' if hint else "")
            + f'</head><body class="lang-{language}"><header class="top"><a class="logo" href="/"><img src="/l.png">'
            f'</a><nav class="primary"><ul>{menu}</ul></nav><form class="find"><input name="q"><button>Go</button>'
            f'</form></header><main class="middle">{getattr(self, f"_{kind}")()}</main>'
            f'<footer class="bottom">{columns}<p class="notice">{self._words(20)}</p></footer></body></html>'
        )
        if self._style == "divs":
            markup = _LANDMARK.sub(r"<\1div", markup)
        return re.sub(r' class="([^"]*)"', self._restyle, markup)

    def _restyle(self, found: re.Match[str]) -> str:
        if self._style in ("plain", "divs"):
            return ""
        names = found[1].split()
        if self._style == "utility":
            names = [one for name in names for one in random.Random(name).sample(_UTILITIES, 3)]
        elif self._style == "modules":
            names = [f"styles_{name.replace('-', '')}__X{zlib.crc32(name.encode()) % 9000 + 1000}k" for name in names]
        return f' class="{" ".join(names)}"'

    def _cards(self, count: int) -> str:
        cards = (
            f'<li class="product-card"><img src="/p.png"><h2><a href="{path}">{self._words(2)}</a></h2>'
            f'<span class="price">$5</span>{self._maybe(0.1, "<em>Sale</em>")}</li>'
            for path in self._random.choices(self._paths["product"], k=count)
        )
        return f'<ul class="products">{"".join(cards)}</ul>'

    def _breadcrumb(self) -> str:
        return self._maybe(0.9, '<nav class="breadcrumb"><ol><li><a href="/">Home</a></li><li>Here</li></ol></nav>')

    def _product(self) -> str:
        form = '<form class="buy"><label>Amount<input name="n"></label><button class="add">Add</button></form>'
        review = f'<li class="review"><h3>{self._words(2)}</h3><p>{self._words(20)}</p><time>Today</time></li>'
        return (
            f'{self._breadcrumb()}<article class="product"><h1>{self._words(3)}</h1>'
            + self._maybe(0.25, '<span class="badge">Sale</span>')
            + '<img class="photo" src="/p.png">'
            + self._maybe(0.9, '<p class="price">$5</p>')
            + f'<p class="description">{self._words(self._description_words)}</p>'
            + (self._maybe(0.8, form) or '<p class="sold-out">Sold out</p>')
            + self._maybe(0.4, f'<section class="reviews"><h2>Reviews</h2><ol>{review * 2}</ol></section>')
            + "</article>"
            + (f'<section class="related"><h2>Also</h2>{self._cards(3)}</section>' if self._has_related else "")
        )

    def _category(self) -> str:
        pager = '<nav class="pagination"><a href="?page=1">1</a><a href="?page=2">2</a></nav>'
        intro = self._maybe(0.5, f'<p class="intro">{self._words(self._description_words)}</p>')
        cards = self._cards(self._random.randint(2, 9))
        return f"{self._breadcrumb()}<h1>{self._words(1)}</h1>{intro}{cards}{self._maybe(0.5, pager)}"

    def _text(self, blocks: int) -> str:
        words = self._words
        choices = (
            *[f'<p>{words(25)} <a href="/about/">{words(2)}</a>.</p>'] * 4,
            f"<h2>{words(3)}</h2>",
            f"<ul><li>{words(4)}</li><li><a href='/terms/'>{words(2)}</a><ol><li>{words(2)}</li></ol></li></ul>",
            f"<table><thead><tr><th>{words(1)}</th></tr></thead><tbody><tr><td>{words(1)}</td></tr></tbody></table>",
            f'<figure class="wide"><img src="/f.png"><figcaption>{words(4)}</figcaption></figure>',
            f"<blockquote><p>{words(12)}</p><cite>{words(2)}</cite></blockquote>",
            f'<div class="highlight"><pre><code>{words(5)}</code></pre></div>',
            f"<dl><dt>{words(1)}</dt><dd>{words(5)}</dd></dl>",
            f'<div class="callout"><h3>{words(2)}</h3><p>{words(8)}</p></div>',
            '<iframe src="/video"></iframe>',
        )
        text = f"<p>{words(self._random.choice((8, 30, 30)))}.</p>" + "".join(self._random.choices(choices, k=blocks))
        return f'<div class="copy">{text}</div>' if self._has_body_wrapper else text

    def _post(self) -> str:
        byline = '<p class="byline"><time>Today</time> <a href="/about/">Author</a></p>'
        body = self._text(self._random.randint(0, 10))
        return f'<article class="post"><h1>{self._words(5)}</h1>{byline}{body}</article>'

    def _information(self) -> str:
        return f"<h1>{self._words(1)}</h1>{self._text(2)}"

    def _home(self) -> str:
        return f'<section class="hero"><h1>Shop</h1><a class="button" href="/about/">Us</a></section>{self._cards(4)}'

    def _account(self) -> str:
        fields = '<p><label>Name<input name="name"></label></p><p><input type="password" name="password"></p>'
        return f'<h1>Sign in</h1><form class="sign-in">{fields}<button>Go</button></form>'
