"""A shop with a journal, and a wiki, in plain markup. No URL or heading has a word that siteproof knows."""

from dataclasses import dataclass, field

from tests.support.pages import prose, robots, sitemap
from tests.support.server import Reply

NOINDEX = '<meta name="robots" content="noindex, follow">'


@dataclass(kw_only=True)
class PlainSite:
    """`noindex`, `disallow` and `canonical` name kinds of page or single paths. `kinds` gives each path's kind."""

    noindex: tuple = ()
    disallow: tuple = ()
    canonical: dict = field(default_factory=dict)
    listed: tuple = ()
    extra: dict = field(default_factory=dict)  # Markup that is added to the content, by kind or path.
    kinds: dict = field(default_factory=dict, init=False)
    _routes: dict = field(default_factory=dict, init=False)

    def routes(self):
        self._build()
        if self.disallow:
            self._routes["/robots.txt"] = robots("User-agent: *\n" + "".join(f"Disallow: {x}\n" for x in self.disallow))
        if self.listed:
            paths = [path for path, kind in self.kinds.items() if {path, kind} & set(self.listed)]
            self._routes["/sitemap.xml"] = sitemap(*paths)
        return self._routes

    def paths(self, *kinds):
        return sorted(path for path, kind in self.kinds.items() if kind in kinds)

    def _add(self, kind, path, heading, body, *, has_menu=True):
        head = NOINDEX if {kind, path} & set(self.noindex) else ""
        canonical = self.canonical.get(path) or self.canonical.get(kind) or path
        canonical = path.partition("?")[0] if canonical == "bare" else canonical
        body += self.extra.get(path, self.extra.get(kind, ""))
        menu = self.menu if has_menu else ""
        self.kinds[path] = kind
        self._routes[path] = Reply(
            f'<!doctype html><html lang="fi"><head><meta charset="utf-8"><title>{heading} - Esimerkki Oy</title>'
            f'<meta name="viewport" content="width=device-width"><link rel="canonical" href="{{origin}}{canonical}">'
            f"{head}</head><body><div>{menu}</div><div><h1>{heading}</h1>{body}</div><div>Esimerkki Oy</div></body>"
        )


def text(seed, words=220):
    return f"<p>{prose(seed, words)}.</p>"


class Shop(PlainSite):
    menu = (
        '<ul><li><a href="/">Alku</a><li><a href="/hylly/a/">Teet</a><li><a href="/hylly/b/">Kupit</a>'
        '<li><a href="/lehti/">Lehti</a><li><a href="/kori">Kori 0,00 €</a><li><a href="/sisaan">Sisään</a></ul>'
        '<form action="/etsi"><input name="sana"></form>'
    )

    def _build(self):
        self._add("home", "/", "Tervetuloa", text("home", 80) + '<p>Kokeile <a href="/etsi?sana=tee">teetä</a>.</p>')
        for shelf in "ab":
            items = [f"/t/{shelf}{number}-kpl" for number in range(5)]
            links = "".join(f'<a href="/hylly/{shelf}/?{query}">{query}</a> ' for query in ("vari=1", "vari=2", "j=z"))
            views = {"": items, "?vari=1": items[:2], "?vari=2": items[2:], "?j=z": items[::-1]}
            for query, shown in views.items():
                kind = "facet" if query else "listing"
                self._add(kind, f"/hylly/{shelf}/{query}", f"Hylly {shelf}", f"<p>{links}</p>{self._cards(shown)}")
            for item in items:
                form = '<form method="post" action="/kori"><input type="number" name="n"><button>Osta</button></form>'
                self._add("product", item, f"Tavara {item}", f"<p>{item[4]}9,90 €</p>{form}{text(item, 40)}")
        self._add("search", "/etsi?sana=tee", "Tulokset", self._cards(["/t/a0-kpl", "/t/b1-kpl"]))
        self._add("account", "/kori", "Kori", "<p>Tyhjä.</p>")
        login = '<form method="post"><input name="nimi"><input type="password" name="s"><button>OK</button></form>'
        self._add("account", "/sisaan", "Sisään", login)

        posts = [f"/lehti/juttu-{number}" for number in range(6)]
        self._add("listing", "/lehti/", "Lehti", self._teasers(posts[:3]) + '<a rel="next" href="/lehti/?s2=2">2</a>')
        self._add("later", "/lehti/?s2=2", "Lehti", self._teasers(posts[3:]) + '<a rel="prev" href="/lehti/">1</a>')
        for number, post in enumerate(posts):
            self._add("article", post, f"Juttu {number}", f'{text(post)}<a href="/aihe/{"xy"[number % 2]}/">aihe</a>')
        for number, topic in enumerate("xy"):
            self._add("archive", f"/aihe/{topic}/", f"Aihe {topic}", self._teasers(posts[number::2]))

    def _cards(self, items):
        return "".join(f'<div><a href="{item}">Tavara {item}</a> <span>{item[4]}9,90 €</span></div>' for item in items)

    def _teasers(self, posts):
        return "".join(f'<div><h2><a href="{post}">Juttu {post}</a></h2>{text(post, 15)}</div>' for post in posts)


class Wiki(PlainSite):
    menu = '<a href="/">表紙</a> <a href="/all">目次</a>'

    def _build(self):
        names = ["fuji", "biwa", "nara", "kobe", "gifu"]
        self._add("home", "/", "表紙", text("home"))
        self._add("listing", "/all", "目次", "<ul>" + "".join(f'<li><a href="/w/{x}">{x}</a>' for x in names) + "</ul>")
        for name in names:
            path = f"/w/{name}"
            tools = f'<a href="{path}/henshu">直す</a> <a href="{path}?m=rireki">昔</a> <a href="/kami/{name}">紙</a>'
            self._add("article", path, name, text(name) + f"<div>{tools}</div>")
            editor = f'<form method="post"><textarea name="t">{prose(name, 220)}</textarea><button>OK</button></form>'
            self._add("tool", f"{path}/henshu", f"{name}を直す", editor)
            self._add("tool", f"{path}?m=rireki", f"{name}の昔", "<ul><li>2024-01-02 太郎<li>2024-03-04 花子</ul>")
            self._add("tool", f"/kami/{name}", name, text(name), has_menu=False)
