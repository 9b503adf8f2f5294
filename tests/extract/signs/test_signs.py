import pytest

from siteproof.extract.page import extract_page
from siteproof.model.markup.signs import url_keys

ORIGIN = "https://site.test"
ORDER = '<form method="post" action="/order?x=1"><button>OK</button></form>'


def signs_of(body, path="/page"):
    markup = f"<!doctype html><meta charset=utf-8><title>T</title><body>{body}"
    return extract_page(ORIGIN + path, [], markup.encode()).facts.html.signs


def repeated(card, count=4):
    return "".join(card.replace("N", str(number)) for number in range(1, count + 1))


@pytest.mark.parametrize(
    "price",
    [
        *(
            "$12",
            "£1,299.00",
            "12,99 €",
            "€ 5",
            "CHF 19.–",
            "19,– €",
            "¥3,980",
            "3,980円",
            "１点 500円（税込）",
            "₹499",
        ),
        *("129 kr", "49,90 zł", "1 299 Kč", "R$ 89,90", "Rp 150.000", "15,000원", "990 руб.", "12.50 USD", "Rs. 250"),
        "<span>$</span><span>12</span>",
    ],
)
def test_a_price_in_any_format_makes_a_form_an_order_form(price):
    signs = signs_of(f"<h1>Item</h1><p>{price}</p>{ORDER}")
    assert (signs.prices, signs.has_order_form, signs.order_keys) == (1, True, url_keys([f"{ORIGIN}/order"]))


@pytest.mark.parametrize(
    "markup",
    [
        "<p>In that year a ticket for the whole journey from the coast to the capital cost no more than $12.</p>",
        "<pre>echo $1</pre>",
        "<p>12 kroner? 3 EUROPEAN towns, 2024</p>",
        "<nav>Cart: $0.00</nav>",
    ],
)
def test_what_is_no_price_of_the_page(markup):
    assert signs_of(f"<h1>Item</h1>{markup}{ORDER}").prices == 0


@pytest.mark.parametrize(
    "markup",
    [
        f"<ul>{repeated('<li><a href=/i/N>Item N</a> <b>N9 €</b>')}</ul>",
        f"<table>{repeated('<tr class=rowN><td><a href=/same>Teas</a><td><a href=/i/N>Item N</a><td>$N')}</table>",
        repeated("<a href=/i/N><img src=N.png><h3>Item N</h3>N00円</a>"),
        repeated("<div class='post-N post'><a href=/by/N>Al</a><h2><a href=/i/N>Item N</a></h2>£N</div>"),
        "".join(
            f"<div class=row>{''.join(f'<div class=cell><a href=/i/{n}>Item {n}</a> ${n}</div>' for n in row)}</div>"
            for row in ((1, 2), (3, 4))
        ),
    ],
    ids=["list", "table", "anchors", "bylines", "grid"],
)
def test_cards_are_found_in_any_markup_and_their_prices_are_not_the_pages(markup):
    menus = "<div><a href=/>Home</a> <a href=/about>About</a></div><ul><li><a href=/>Home</a><li><a href=/b>B</a></ul>"
    signs = signs_of(f"{menus}<div><h1>All</h1>{markup}</div>")
    assert (signs.cards, signs.priced_cards, signs.prices) == (4, 4, 0)
    assert signs.card_keys == url_keys(f"{ORIGIN}/i/{number}" for number in range(1, 5))


@pytest.mark.parametrize(
    "markup",
    [
        repeated("<p>There is much more to say about all of this in <a href=/i/N>part N</a>.</p>"),
        repeated("<div><h4><a href='/page?post=N#N'>Re: tea</a></h4><a href=/by/al>Al</a> I agree.</div>"),
        f"<ul><li><a href=/>Home</a>{repeated('<li><a href=/i/N>Menu N</a>')}</ul>",
        f"<ul>{repeated('<li><a href=https://other.test/N>Friend N</a>')}</ul><a href=/a>a</a><br><a href=/a>a</a>",
    ],
    ids=["prose", "thread", "menu", "other sites"],
)
def test_what_is_no_list_of_cards(markup):
    assert signs_of(markup).cards == 0


def test_forms_count_only_in_the_content():
    login = '<form method="post"><input name="u"><input type="password"></form>'
    editor = "<textarea>The whole text of another page.</textarea><textarea></textarea>"
    assert (signs_of(f"<main>{login}{editor}</main>").passwords, signs_of(editor).editors) == (1, 1)
    assert signs_of(f"<header>{login}</header><main><dialog>{login}</dialog></main>").passwords == 0


def test_a_search_field_echoes_its_query_and_a_range_filter_does_not():
    search = '<form action="/find"><input name="Wort" value="grüner tee"></form>'
    filters = '<form><input name="min" value="1"><input name="max" value="9"></form>'
    signs = signs_of(search + filters, "/shelf?Wort=gr%C3%BCner+tee&min=1&max=9")
    assert (signs.echoed, signs.search_keys) == (("wort",), url_keys([f"{ORIGIN}/find?", f"{ORIGIN}/find?wort"]))
    assert signs_of('<form><input type="search" name="q"></form>').search_keys == b""
