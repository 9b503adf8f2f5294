"""An audit claims no change, and no absence, that it did not see."""

from datetime import UTC, datetime, timedelta

import pytest

import siteproof
from siteproof.model.config.rule_config import Accept
from tests.support.pages import page

PATHS = [f"/p{number}" for number in range(8)]


def site(serve):
    return serve({"/": page("/", *PATHS)} | {path: page(path, h1=None) for path in PATHS})


def markdown(audit, tmp_path):
    audit.write_report(tmp_path / "report.md")
    return (tmp_path / "report.md").read_text("utf-8")


def test_an_audit_of_no_page_is_partial_and_is_passed_over(serve, audit, tmp_path):
    server = site(serve)
    first, empty = audit(server, store=True), audit(server, store=True, exclude="*")
    assert (empty.summary.status, empty.changes) == ("partial", None)
    assert "Nothing was checked" in markdown(empty, tmp_path)
    changes = audit(server, store=True).changes
    assert (changes.old_audit_id, changes.counts["new"]) == (first.id, 0)


def test_a_part_of_a_site_is_not_scored_against_the_whole_nor_said_to_lack_a_page(serve, audit):
    server = site(serve)
    part, same, whole = (audit(server, store=True, **limit) for limit in ({"max_pages": 3}, {"max_pages": 3}, {}))
    assert (same.changes.old_score, whole.changes.old_score) == (part.summary.score, None)
    with siteproof.diff(whole.path, part.path) as diff:
        assert diff.changes.old_score is None
    assert [one.rules["contact-page-missing"].outcome for one in (part, whole)] == ["not_checked", "fail"]


def test_a_cause_is_fixed_only_when_all_of_it_is(serve, audit, tmp_path):
    server = site(serve)
    audit(server, store=True)
    server.routes["/p0"] = page("/p0")
    after = audit(server, store=True)
    assert after.changes.causes["fixed"] == []
    assert [(one.rule_id, one.count, one.remaining) for one in after.changes.partly_fixed] == [("h1-missing", 1, 7)]
    shown = markdown(after, tmp_path)
    assert ("**Fixed**" in shown, "**Partly fixed**" in shown, "1 of its 8 findings" in shown) == (False, True, True)


@pytest.mark.parametrize(("zone", "hours"), [("Etc/GMT+12", -12), ("Etc/GMT-14", 14)])
def test_a_last_day_ends_at_midnight_in_its_time_zone(zone, hours):
    today = (datetime.now(UTC) + timedelta(hours=hours)).date()
    entries = (Accept(rule="a", reason="b", expires=day, time_zone=zone) for day in (today, today - timedelta(days=1)))
    assert [entry.has_expired for entry in entries] == [False, True]
