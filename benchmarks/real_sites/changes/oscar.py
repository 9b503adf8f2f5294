"""Changes to the shop."""

from benchmarks.real_sites.application import Change, Edit, Pair
from benchmarks.real_sites.changes.edits import NOINDEX, after, append, before, block, replace, sql

BASE = "templates/oscar/base.html"
PRODUCT = "templates/oscar/catalogue/detail.html"
BROWSE = "templates/oscar/catalogue/browse.html"
CATEGORY = "templates/oscar/catalogue/category.html"
CARD = "templates/oscar/catalogue/partials/product.html"
GALLERY = "templates/oscar/catalogue/partials/gallery.html"
FLAT_PAGE = "templates/flatpages/default.html"
ORIGIN = "http://{{ request.get_host }}"
ACCOUNT_PAGES = ("basket/basket", "customer/login_registration", "registration/password_reset_form")

SHARE_LINK = Change(
    "each product card has a share link with no route",
    before(CARD, "</article>", '<a href="{{ product.get_absolute_url }}share/">Share this product</a>'),
)
DATA_SHEET = Change(
    "each product page links to a data sheet that was never uploaded",
    before(PRODUCT, "<hr/>", '<p><a href="/media/sheets/{{ product.upc }}.pdf">Data sheet</a></p>'),
)
SWITCHER = Change(
    "a language switcher links to a language that is not enabled",
    after(
        "templates/oscar/partials/nav_accounts.html",
        '<ul class="navbar-nav ml-md-auto d-md-flex">',
        '<li class="nav-item"><a class="nav-link" href="/it{{ language_neutral_url_path }}">Italiano</a></li>',
    ),
)
DELETED_PAGE = Change(
    "a page that the footer links to is deleted", sql("DELETE FROM django_flatpage WHERE url = '/licence/'")
)
PRODUCT_DESCRIPTION = Change(
    "the product template misspells its description's variable",
    replace(PRODUCT, "product.get_meta_description", "product.meta_desc"),
)
CATEGORY_DESCRIPTION = Change(
    "the category template's description is commented out",
    replace(CATEGORY, "{{ category.get_meta_description }}", "{# category.get_meta_description #}"),
)
PRODUCT_TITLE = Change(
    "the product template has an empty title", Edit(PRODUCT, r"\{\{ product.get_meta_title }}.*", "")
)
CATEGORY_TITLE = Change(
    "the category template has an empty title", Edit(CATEGORY, r"\{\{ category.get_meta_title }}.*", "")
)
PRODUCT_NOINDEX = Change("noindex is left in the product template", block(PRODUCT, "extrahead", NOINDEX))
CATEGORY_NOINDEX = Change("noindex is left in the category template", block(CATEGORY, "extrahead", NOINDEX))
CARD_ALT = Change("the product card's image loses its alt", replace(CARD, ' alt="{{ product.get_title }}"', ""))
GALLERY_ALT = Change("the gallery's image loses its alt", replace(GALLERY, ' alt="{{ product.get_title }}"', ""))
PRODUCT_H1 = Change(
    "the product's name becomes a div",
    replace(PRODUCT, "<h1>{{ product.get_title }}</h1>", '<div class="h1">{{ product.get_title }}</div>'),
)
CATEGORY_H1 = Change(
    "the category's name becomes a div",
    Edit(CATEGORY, r"<h1>.*</h1>", '<div class="h1">{{ category.name }}</div>'),
)

FAULTS = [
    *(SHARE_LINK, DATA_SHEET, SWITCHER, DELETED_PAGE, PRODUCT_DESCRIPTION, PRODUCT_TITLE, PRODUCT_NOINDEX),
    *(CARD_ALT, PRODUCT_H1),
    Change(
        "the base layout names the catalogue as every page's canonical",
        before(BASE, "{% block favicon %}", f'<link rel="canonical" href="{ORIGIN}/en-gb/catalogue/">'),
    ),
    Change(
        "the sitemap lists products at their old paths",
        after(
            "urls.py",
            "class Products(Sitemap):\n",
            "    def location(self, item):\n        return item.get_absolute_url().replace('catalogue', 'products')\n",
        ),
    ),
    Change("robots.txt disallows the categories", append("public/robots.txt", "Disallow: /*/catalogue/category/")),
    Change(
        "the About page links to an old address, in every language",
        sql(
            "UPDATE django_flatpage SET content = content || '<p><a href=\"../delivery/\">Delivery times</a></p>'"
            " WHERE url = '/about/'"
        ),
    ),
    Change(
        "the card's links carry a tracking parameter",
        replace(CARD, '{{ product.get_absolute_url }}"', '{{ product.get_absolute_url }}?utm_source=listing"'),
    ),
    Change(
        "the flat pages' template uses a tag library that is not installed",
        after(FLAT_PAGE, "{% load i18n %}", "{% load markup %}"),
    ),
]
PAIRS = [
    Pair("broken-internal-link", SHARE_LINK, DATA_SHEET),
    Pair("broken-internal-link", DELETED_PAGE, SWITCHER),
    Pair("meta-description-missing", PRODUCT_DESCRIPTION, CATEGORY_DESCRIPTION),
    Pair("title-missing", PRODUCT_TITLE, CATEGORY_TITLE),
    Pair("sitemap-url-noindex", PRODUCT_NOINDEX, CATEGORY_NOINDEX),
    Pair("image-alt-missing", CARD_ALT, GALLERY_ALT),
    Pair("h1-missing", PRODUCT_H1, CATEGORY_H1),
]

_HREFLANG = (
    "{% if not request.GET %}{% for code, name in LANGUAGES %}"
    f'<link rel="alternate" hreflang="{{{{ code }}}}"'
    f' href="{ORIGIN}/{{{{ code }}}}{{{{ language_neutral_url_path }}}}">'
    "{% endfor %}"
    f'<link rel="alternate" hreflang="x-default" href="{ORIGIN}/en-gb{{{{ language_neutral_url_path }}}}">'
    "{% endif %}"
)
_PRODUCT_MARKUP = """{% purchase_info_for_product request product as sale %}<script type="application/ld+json">
{"@context": "https://schema.org", "@type": "Product", "name": "{{ product.title|escapejs }}",
 "sku": "{{ product.upc }}", "description": "{{ product.description|escapejs }}",
 "image": "http://{{ request.get_host }}{{ product.primary_image.original.url }}",
 "offers": {"@type": "Offer", "price": "{{ sale.price.excl_tax|stringformat:'s' }}",
            "priceCurrency": "{{ sale.price.currency }}", "availability": "https://schema.org/InStock"}}
</script>"""
_IF_FILTERED = "{{% if selected_facets %}}{}{{% endif %}}"

REMEDIES = [
    Change("filter pages get noindex,follow", block(BROWSE, "extrahead", _IF_FILTERED.format(NOINDEX))),
    Change("robots.txt disallows filters", append("public/robots.txt", "Disallow: /*selected_facets=")),
    Change(
        "filter pages name their listing as canonical",
        block(
            BROWSE, "extrahead", _IF_FILTERED.format(f'<link rel="canonical" href="{ORIGIN}{{{{ request.path }}}}">')
        ),
    ),
    Change(
        "links to filters get nofollow", after("templates/oscar/search/partials/facet.html", "<a ", 'rel="nofollow" ')
    ),
    Change(
        "search, account and review forms get noindex,follow",
        *(
            block(f"templates/oscar/{name}.html", "extrahead", NOINDEX)
            for name in (*ACCOUNT_PAGES, "search/results", "catalogue/reviews/review_form")
        ),
    ),
    Change(
        "robots.txt disallows search, account and review forms",
        *(
            append("public/robots.txt", f"Disallow: /*/{path}/")
            for path in ("search", "basket", "checkout", "accounts", "password-reset", "reviews/add")
        ),
    ),
    Change("the base layout gets hreflang", before(BASE, "{% block favicon %}", _HREFLANG)),
    Change("product pages get Product markup", block(PRODUCT, "extrahead", _PRODUCT_MARKUP)),
]
