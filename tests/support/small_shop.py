"""A small shop with a blog, in plain markup, for the rules that compare a page with its siblings."""

from tests.support.pages import page, prose

TEAS = ("assam", "ceylon", "darjeeling", "genmaicha", "keemun", "matcha", "oolong", "sencha")
ANALYTICS = '<script async src="https://plausible.io/js/script.js"></script>'
BREADCRUMB = '<nav class="breadcrumb"><a href="/">Home</a></nav>'
PRICE = '<p class="price">€12.50</p>'
PRODUCT_DATA = (
    '<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Tea",'
    '"image":"https://site.test/a.png","offers":{"@type":"Offer","price":"12.50","priceCurrency":"EUR"}}</script>'
)
_CATEGORIES = {"black": TEAS[:3], "green": TEAS[3:6], "other": TEAS[6:]}


def shop_page(path, body, head="", words=0):
    links = "".join(f'<a href="/shelf/{name}">{name.title()} teas</a>' for name in _CATEGORIES)
    layout = f'<body><header><a href="/">Tea shop</a><nav>{links}</nav></header>'
    return page(path, body=body, head=ANALYTICS + head, words=words).replace("<body>", layout)


def product(name, *, words=80):
    form = '<form method="post" action="/order"><button>Add</button></form>'
    body = f'{BREADCRUMB}<div class="item">{PRICE}{form}<div class="about"><p>{prose(name, words)}.</p></div></div>'
    return shop_page(f"/tea/{name}", body, PRODUCT_DATA)


def listing(path, names, note=""):
    cards = "".join(f'<li class="card"><h2><a href="/tea/{one}">{one.title()}</a></h2>{PRICE}</li>' for one in names)
    return shop_page(path, f'{BREADCRUMB}<div class="shelf"><ul class="cards">{cards}</ul>{note}</div>')


def small_shop(more=None):
    """Return the shop's routes, with further ones that replace its own. The home page links to the new ones."""
    routes = {f"/tea/{name}": product(name) for name in TEAS}
    routes |= {f"/shelf/{name}": listing(f"/shelf/{name}", teas) for name, teas in _CATEGORIES.items()}
    links = "".join(f'<a href="{path}">See {path}</a> ' for path in more or () if path not in routes)
    return {"/": shop_page("/", f"<p>{links}</p>", words=100), **routes, **(more or {})}
