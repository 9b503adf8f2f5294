import random
from collections import Counter

import pytest

from siteproof.model.structure.class_names import lasting_name
from tests.support.pages import page
from tests.support.structure import Pages
from tests.support.templated_site import STYLES, URL_PLANS, TemplatedSite

SITE = "https://example.com"
TEXT = "<p>These words go on for long enough to make a paragraph of running text, as an author would write it.</p>"
LINKS = f"<ul>{'<li><a href=/a>Lamp</a> $5' * 5}</ul>"
PRODUCT = "<div class=product><h1>Lamp</h1><img src=a><p class=price>$5</p><form><button>Buy</button></form></div>"
CARDS = f"<div class=grid>{'<div class=card><a href=/a><img src=a></a><span class=price>$5</span></div>' * 4}</div>"


def pairwise_f1(truth, found):
    def pairs(labels):
        return sum(count * (count - 1) for count in Counter(labels).values())

    return 2 * pairs(zip(truth, found, strict=True)) / (pairs(truth) + pairs(found))


def partition(labels, groups):
    return {frozenset(label for label, one in zip(labels, groups, strict=True) if one == group) for group in groups}


def in_layout(main):
    menu = "".join(f"<li class=item><a href=/{number}>Item</a>" for number in range(30))
    return f"<header><nav><ul>{menu}</ul></nav></header><main>{main}</main><footer><a href=/terms>Terms</a></footer>"


@pytest.mark.parametrize("style", STYLES)
def test_a_shop_has_the_templates_that_made_it(style):
    for seed, plan in enumerate(URL_PLANS):
        made = TemplatedSite(seed, style, plan, products=12).pages
        found = Pages({SITE + one.path: one.markup for one in made}).groups
        assert pairwise_f1([one.template for one in made], found) >= 0.9, plan


def test_one_layout_in_eleven_languages_is_one_template():
    made = TemplatedSite(1, "named", "one prefix", products=3, languages=11).pages
    found = Pages({SITE + one.path: one.markup for one in made}).groups
    paths = [one.path for one in made]
    assert partition(paths, found) == partition(paths, [one.template for one in made])


def test_the_order_of_the_pages_does_not_matter():
    made = TemplatedSite(2, "plain", "flat", products=50).pages
    results = []
    for seed in range(2):
        random.Random(seed).shuffle(made)
        results.append(
            partition([one.path for one in made], Pages({SITE + one.path: one.markup for one in made}).groups)
        )
    assert results[0] == results[1]


CASES = {
    "small main areas under one prefix": {
        "/s/recipe": [f"<h1>A</h1>{TEXT}<ul class=ingredients><li>Salt</ul>"] * 4,
        "/s/event": [f"<h1>A</h1>{TEXT}<time class=when>Today</time>"] * 4,
    },
    "no classes under one prefix": {
        "/s/product": [f"<h1>A</h1><img src=a><p>$5</p>{TEXT}<button>Buy</button>"] * 6,
        "/s/category": [f"<h1>A</h1>{LINKS}"] * 3,
        "/s/article": [f"<h1>A</h1>{TEXT * 2}"] * 4,
    },
    "products, categories and filters": {
        "/s/product": [PRODUCT] * 6,
        "/s/category": [f"<h1>A</h1>{CARDS}"] * 3,
        "/s/category?colour=": [
            f"<h1>A</h1><form class=filters><select></select></form>{CARDS.replace('grid', 'hits')}"
        ]
        * 4,
    },
    "pages that lost their content": {
        "/product/": [*[PRODUCT] * 8, "", PRODUCT.replace("<p class=price>$5</p>", "")],
        "/category/": [*[f"<h1>A</h1>{CARDS}"] * 3, "<h1>A</h1><p class=empty>Nothing</p>"],
    },
    "an optional picture": {"/blog/": [f"<h1>A</h1>{image}{TEXT * 2}{LINKS}" for image in ("", "<img src=a>") * 4]},
    "content that React streams": {
        "/product/": [*[PRODUCT] * 4, *[f'</main><div hidden id="S:0">{PRODUCT}</div><main>'] * 4],
        "/category/": [f"<h1>A</h1>{CARDS}"] * 3,
    },
}


@pytest.mark.parametrize("case", CASES)
def test_small_sites_have_exactly_their_templates(case):
    mains = {(prefix, number): main for prefix, all_ in CASES[case].items() for number, main in enumerate(all_)}
    found = Pages({f"{SITE}{prefix}{number}": in_layout(main) for (prefix, number), main in mains.items()}).groups
    assert partition(list(mains), found) == partition(list(mains), [prefix for prefix, _ in mains])


@pytest.mark.parametrize("folder", ["", "/old"])
def test_pages_without_their_heading_stay_with_the_others(folder):
    markup = {f"{SITE}/{number}": page(f"/{number}", "/a", "/b") for number in range(6)}
    markup |= {f"{SITE}{folder}/x{number}": page(f"/x{number}", "/a", "/b", h1=None) for number in range(4)}
    assert len(set(Pages(markup).groups)) == 1


@pytest.mark.parametrize(
    ("written", "lasting"),
    [
        ("product-card", "product-card"),
        ("card__title", "card__title"),
        ("postid-12", "postid"),
        ("Card_title__x3F9a", "card_title"),
        ("site_bar__Pwwit", "site_bar"),
        ("docItemContainer_Djhp", "docitemcontainer"),
        ("_title_1x2y3_12", "title"),
        *((state, "") for state in ("active", "is-open", "current-menu-item", "nav-link--active", "lang-fr")),
        *((generated, "") for generated in ("css-1x2y3z", "sc-bdVaJa", "jsx-123456", "svelte-1k9x2")),
        *((utility, None) for utility in ("mt-4", "md:flex", "w-1/2", "text-sm", "col-md-6", "tw-flex")),
    ],
)
def test_only_the_lasting_part_of_a_class_name_counts(written, lasting):
    assert lasting_name(written) == lasting
