import re

import pytest

import siteproof
from tests.support.pages import page
from tests.support.small_shop import ANALYTICS, PRICE, PRODUCT_DATA, TEAS, small_shop

CANONICAL = '<link rel="canonical"[^>]*>'


@pytest.fixture
def after(serve, audit):
    """Audits the shop, removes each pattern from the pages under its prefix, and returns the changes."""

    def run(*removals, **settings):
        server = serve(small_shop())
        baseline = audit(server).summary.audit_id
        for prefix, pattern, *new in removals:
            for path in [path for path in server.routes if path.startswith(prefix)]:
                server.routes[path] = re.sub(pattern, "".join(new), server.routes[path])
        return audit(server, baseline=baseline, **settings).changes

    return run


def test_each_part_that_a_template_lost_is_one_change(after):
    changes = after(
        ("/tea/", CANONICAL),
        ("/tea/", re.escape(PRODUCT_DATA)),
        ("/shelf/", '<meta name="description"[^>]*>'),
        ("/", re.escape(ANALYTICS)),
        ("/tea/assam", "<h1>.*</h1>"),
    )
    assert {loss.title: (loss.pages, len(loss.cause_ids)) for loss in changes.losses} == {
        "Product pages lost their canonical": (len(TEAS), 1),
        "Product pages lost their structured data": (len(TEAS), 1),
        "Listings under /shelf/ lost their description": (3, 1),
        "All pages lost their analytics tag": (len(TEAS) + 4, 0),
    }
    new = {cause.rule_id: cause.title for cause in changes.causes["new"]}
    assert new["canonical-missing"] == "Product pages lost their canonical"
    assert "lost" not in new["h1-missing"]
    with siteproof.diff() as diff:
        assert diff.changes.losses == changes.losses


def test_pages_keep_the_name_that_they_had_before_the_loss(after):
    changes = after(("/tea/", re.escape(PRICE)), ("/tea/", "</head>", '<meta name="robots" content="noindex"></head>'))
    titles = [loss.title for loss in changes.losses]
    assert titles == ["Product pages lost their indexability", "Product pages lost their price"]


def test_a_preview_without_analytics_has_lost_nothing(after):
    assert after(("/", re.escape(ANALYTICS)), preview=True).losses == []


def test_a_folder_stands_in_for_a_template_that_plain_markup_does_not_tell_apart(serve, audit):
    paths = [f"/{folder}/{name}" for folder in ("news", "help") for name in TEAS[:4]]
    server = serve({"/": page("/", *paths), **{path: page(path) for path in paths}})
    audit(server)
    server.routes |= {path: page(path, description=None) for path in paths[:4]}
    (loss,) = audit(server).changes.losses
    assert re.fullmatch(r"\w+ under /news/ lost their description", loss.title)
