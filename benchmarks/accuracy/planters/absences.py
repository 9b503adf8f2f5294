"""What a page lacks, against its kind, its siblings or its versions in other languages."""

from benchmarks.accuracy import originals
from benchmarks.accuracy.edits import NOINDEX, at, body, code, fresh, head, unlisted
from benchmarks.accuracy.planters.international import alternates, lang
from benchmarks.accuracy.plot import Edit, Planter, Plot, edit

GERMAN = (
    "<p>Bevor Sie das Programm zum ersten Mal starten, sollten Sie die Einstellungen prüfen. Die meisten Werte können "
    "so bleiben, wie sie sind, aber der Pfad zu Ihren Daten muss stimmen. Danach genügt ein einziger Befehl. $slug</p>"
)
RUSSIAN = (
    "<p>Перед первым запуском программы стоит проверить настройки. Большинство значений можно оставить как есть, но "
    "путь к вашим данным должен быть верным. После этого достаточно одной команды, чтобы начать работу. $slug</p>"
)
OFFER = '<p class="price">€24.90</p><form method="post" action="/basket/"><button>Add to basket</button></form>'
INGREDIENTS = "<ul><li>2 cups flour<li>1 tbsp sugar<li>½ tsp salt<li>2 eggs</ul><ol><li>Mix well.<li>Bake it.</ol>"
PRODUCT = originals.json_ld(
    {
        "@context": "https://schema.org",
        "@type": "Product",
        "name": "A kit",
        "offers": {"price": 24.9, "priceCurrency": "EUR"},
    }
)
SEARCH_FORM = '<form action="/find/"><label>Find <input type="search" name="q" value="$slug"></label></form>'
COUNTER = '<script defer src="https://partner.example/analytics.js"></script>'


@edit
def with_text(plot: Plot, path: str, content: str) -> None:
    """Adds a page that has this content before some prose."""
    fresh(path, content + originals.prose(plot.site, plot.rng)).apply(plot)


def translated(path: str, original: str = "/notes/$slug/") -> Edit:
    return at("$path", fresh(original)) + fresh(path, GERMAN) + lang("de")


@edit
def kits(plot: Plot, usual: str, odd: str) -> None:
    """Adds seven product pages with the usual markup, and goes on at an eighth with the odd one."""
    for number in range(7):
        at("$path", with_text(f"/kits/$slug-{number}/", usual) + head(PRODUCT)).apply(plot)
    (with_text("/kits/$slug/", odd) + head(PRODUCT)).apply(plot)


@edit
def shelves(plot: Plot, items: int, note: str = "") -> None:
    """Adds three listings of real pages, and goes on at a fourth with this many."""
    for number, count in enumerate((5, 4, 6, items)):
        cards = "".join(
            f'<li class="card"><h2><a href="{path}">Chapter {path}</a></h2><p>Updated in 2024.</p></li>'
            for path in plot.rng.sample(plot.site.real_pages, count)
        )
        page = fresh(f"/shelf/$slug-{number}/", f'<div class="shelf"><ul>{cards}</ul>{note * (not count)}</div>')
        (at("$path", page) if number < 3 else page).apply(plot)


_JOINED = alternates(
    ("en", "$origin/notes/$slug/"), ("de", "$origin/de/notes/$slug/"), ("x-default", "$origin/notes/$slug/")
)
_SHORT = ["thin-content", "soft-404"]

PLANTERS = [
    Planter(
        "content-language-mismatch",
        [fresh(content=GERMAN), fresh(content=RUSSIAN), fresh() + lang("fr"), fresh(content=RUSSIAN * 2) + lang("uk")],
        near=[
            fresh(content=GERMAN) + lang("de-CH"),
            body(f"<blockquote>{GERMAN}</blockquote>"),
            fresh(content=f'<div lang="ru">{RUSSIAN}</div>'),
            code(GERMAN),
        ],
        also=["content-near-duplicate"],
    ),
    Planter(
        "hreflang-missing",
        [
            translated("/de/notes/$slug/"),
            translated("/notes/$slug.de.html", "/notes/$slug.html"),
            translated("/notizen/$slug/")
            + body('<p><a href="/notes/$slug/">English</a></p>')
            + at("/notes/$slug/", body('<p><a href="/notizen/$slug/">Deutsch</a></p>')),
        ],
        near=[
            translated("/de/notes/$slug/") + _JOINED + at("/notes/$slug/", _JOINED),
            at("$path", fresh("/it/$slug/")) + fresh("/hr/$slug/"),
        ],
        also=["content-near-duplicate"],
    ),
    Planter(
        "schema-missing",
        [
            fresh("/shop/$slug/", f"{OFFER}<p>{'A kit with all that a beginner needs for $slug. ' * 6}</p>"),
            with_text("/kitchen/$slug/", INGREDIENTS),
            with_text("/careers/$slug/", '<p>Full-time, in Leeds.</p><p><a href="mailto:a@$host">Apply now</a></p>'),
            with_text("/events/$slug/", '<p><time datetime="2031-03-02T18:00">2 March 2031, 18:00</time></p>'),
            with_text("/journal/$slug/", "<p>By Ada, 2 March 2024</p>"),
        ],
        near=[
            with_text("/shop/$slug/", OFFER) + head(PRODUCT),
            with_text("/events/$slug/", ""),
            with_text("/policies/$slug/", "<p>Last updated on 2 March 2024</p>"),
        ],
        also=["article-author-missing", "article-date-missing"],
    ),
    Planter(
        "listing-empty",
        [shelves(0, "<p>Nothing was found here.</p>"), shelves(0, "<p>Ничего не найдено.</p>")],
        near=[shelves(1), shelves(0) + unlisted() + NOINDEX],
        also=_SHORT,
        near_also=_SHORT,
    ),
    Planter(
        "search-results-indexable",
        [with_text("/find/?q=$slug", SEARCH_FORM) + unlisted()],
        near=[with_text("/find/?q=$slug", SEARCH_FORM) + unlisted() + NOINDEX],
    ),
    Planter(
        "template-outlier",
        [
            kits(OFFER + COUNTER, OFFER),
            kits(OFFER, OFFER.replace("€24.90", "")),
            kits(OFFER, f"{OFFER}<!--{'x' * 900_000}-->"),
        ],
        near=[kits(OFFER, OFFER)],
        whole_site=True,
    ),
]
