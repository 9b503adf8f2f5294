"""A page that only got another type, and a score by another formula, are no change in the site."""

import sqlite3
from contextlib import closing
from pathlib import Path

import siteproof
from tests.support.plain_sites import Wiki

AS_ARTICLES = '[[template]]\nid = "%s"\npage_type = "article"\n'


def test_another_type_fixes_nothing_and_breaks_nothing_and_a_remedy_does(serve, audit):
    server = serve(Wiki().routes())
    first = audit(server)
    [template] = {page.template for page in first.pages() if "/kami/" in page.url}

    Path("siteproof.toml").write_text(AS_ARTICLES % template)
    retyped = audit(server)
    assert retyped.rules["h1-duplicate"].failed
    assert (retyped.changes.counts["fixed"], sum(retyped.changes.regressions.values())) == (0, 0)

    Path("siteproof.toml").unlink()
    back = audit(server)
    assert not back.rules["h1-duplicate"].failed
    assert (back.changes.counts["fixed"], sum(back.changes.regressions.values())) == (0, 0)

    server.routes |= Wiki(noindex=("tool",), disallow=("/kami/",)).routes()
    remedied = audit(server)
    assert {cause.rule_id: cause.count for cause in remedied.changes.causes["fixed"]}["utility-page-indexable"] == 15


def test_a_score_of_another_version_is_not_compared(serve, audit):
    server = serve(Wiki().routes())
    first, second = audit(server), audit(server)
    assert (second.changes.old_score, second.changes.score_version_changed) == (first.summary.score, False)

    with closing(sqlite3.connect(next(Path(second.path).parents[1].rglob("catalogue.sqlite")))) as catalogue, catalogue:
        catalogue.execute("UPDATE audits SET summary = json_set(summary, '$.score_version', 1)")
    third = audit(server)
    assert (third.changes.old_score, third.changes.score_version_changed) == (None, True)
    with siteproof.diff(second.path, third.path) as diff:
        assert (diff.changes.old_score, diff.changes.score_version_changed) == (None, True)
