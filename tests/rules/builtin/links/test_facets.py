import pytest

from siteproof.fetch.politeness.robots import RobotsTxt
from tests.support.variant_sites import NOINDEX, Shop, document

FILTERS = ("facet-explosion", "facet-indexable", "crawl-trap")


def canonical(chosen, path):
    return f'<link rel="canonical" href="{{origin}}{path}">'


@pytest.fixture
def causes(serve, audit):
    """Audit a shop of one category with a few more routes, and return its causes about filters."""

    def run(routes=(), **changes):
        server = serve(Shop(categories=("kengat",), products=6, **changes).routes | dict(routes))
        found = audit(server, max_pages=24, max_checks=0).causes()
        return [cause for cause in found if cause.rule_id in FILTERS]

    return run


@pytest.mark.parametrize("style", ["query", "prefix"])
def test_open_filters_are_one_cause_whose_lines_disallow_them_and_no_page(causes, style):
    (cause,) = causes(style=style)
    assert set(cause.rule_ids) == {"facet-explosion", "facet-indexable"}
    assert "as many as 59 URLs" in cause.title  # 4 ways to choose a colour, 5 a size and 3 an order, but for none.
    shop, rules = Shop(style, ("kengat",), 6), RobotsTxt(cause.fixed_markup).rules_for("Googlebot")
    assert all(rules.allows(f"http://shop.test{path}") for path in shop.real_paths)
    for chosen in ({"koko": "41"}, {"vari": "sini", "jarjestys": "halpa"}):
        assert not rules.allows(f"http://shop.test{shop.url('kengat', chosen, 2)}")
    assert causes(style=style, robots=cause.fixed_markup) == []


@pytest.mark.parametrize("head_for", [lambda chosen, path: NOINDEX, canonical])
def test_a_standard_remedy_has_no_finding(causes, head_for):
    assert causes(head_for=head_for) == []


@pytest.mark.parametrize(
    "changes", [{"rel": "nofollow"}, {"head_for": lambda chosen, path: NOINDEX * (len(chosen) > 1)}]
)
def test_filters_whose_combinations_crawlers_pass_over_do_not_explode(causes, changes):
    assert "facet-explosion" not in [cause.rule_id for cause in causes(**changes)]


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"head_for": lambda chosen, path: NOINDEX * ("vari" not in chosen)}, "noindex"),
        ({"head_for": lambda chosen, path: canonical(chosen, path) * ("vari" not in chosen)}, "canonical"),
        ({"also_listed": ["/kengat/?vari=puna"]}, "except those that the sitemap"),
    ],
)
def test_nothing_is_disallowed_that_must_be_read_or_is_meant_for_search(causes, changes, advice):
    (cause,) = causes(**changes)
    assert cause.rule_id == "facet-explosion"
    assert advice in cause.fix
    assert "Disallow" not in cause.fix + cause.fixed_markup


def test_the_lines_spare_another_use_of_a_name_and_join_googlebots_own_group(causes):
    page = {"/opas?koko=iso": document("Opas", "<p>Kokoja on monta.</p>")}
    (cause,) = causes(page, also_listed=list(page), robots="User-agent: Googlebot\nDisallow: /kori")
    rules = RobotsTxt(f"User-agent: Googlebot\nDisallow: /kori\n{cause.fixed_markup}").rules_for("Googlebot")
    assert [rules.allows(f"http://shop.test{path}") for path in ("/opas?koko=iso", "/kengat/?koko=38")] == [True, False]
