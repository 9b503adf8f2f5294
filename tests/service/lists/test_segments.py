import json

import pytest

import siteproof
from siteproof.model.config.rule_config import Segment
from siteproof.report.registry import FORMATS
from tests.support.listed_site import paths


@pytest.fixture
def stored(shop):
    with siteproof.open_audit(shop.path) as audit:
        yield audit


def test_each_segment_agrees_with_its_lists_and_its_report(stored):
    segments = list(stored.segments())
    assert {one.kind for one in segments} == {"custom", "template", "page_type", "language"}
    scores = {f"template:{one.id}": one.score for one in stored.templates()}
    for one in segments:
        causes, part = list(stored.causes(segment=one.key)), stored.limited_to(one.key)
        assert stored.pages(segment=one.key).total == part.pages().total == one.urls
        assert (part.summary.score, part.summary.pages, len(causes)) == (one.score, one.pages, one.causes)
        assert sum(one.issue_counts.values()) == sum(cause.count for cause in causes) == part.issues().total
        assert sum(count.count for count in part.finding_counts()) == part.issues().total
        assert scores.get(one.key, one.score) == one.score


def test_a_segment_of_every_page_is_the_site(stored):
    stored.use_segments([Segment(name="All", where="true")])
    part = stored.limited_to("all")
    for field in ("score", "scores", "issue_counts", "pages"):
        assert getattr(part.summary, field) == getattr(stored.summary, field), field
    assert list(part.causes()) == list(stored.causes())
    assert {key: one.outcome for key, one in part.rules.items()} == {k: v.outcome for k, v in stored.rules.items()}


def test_a_later_definition_replaces_the_stored_one(stored):
    assert paths(stored.pages(segment=" BLOG ")) == ["/blog/a", "/blog/b", "/blog/c"]
    stored.use_segments([Segment(name="blog", url=["/blog/*"], where="depth > 1"), Segment(name="Bad", where="dept")])
    assert paths(stored.pages(segment="Blog")) == ["/blog/b", "/blog/c"]
    assert paths(stored.pages(segment="de")) == paths(stored.pages(segment="language:de-AT")) == ["/b%C3%BCcher"]
    for name, said in (("blogg", 'Did you mean "blog"'), ("bad", 'Segment "Bad".*Did you mean depth')):
        with pytest.raises(siteproof.InputError, match=said):
            stored.pages(segment=name)


def test_every_report_holds_the_segment_alone(stored, tmp_path):
    part = stored.limited_to("Blog")
    for name in (one for one in FORMATS if one not in ("sqlite", "pdf", "xlsx", "json")):
        part.write_report(tmp_path / name, name)
        assert "/copy" not in (tmp_path / name).read_text("utf-8"), name
    part.write_report(tmp_path / "report.json")
    data = json.loads((tmp_path / "report.json").read_bytes())["data"]
    assert {one["url"] for one in data["issues"]} <= {one.url for one in part.pages()}
    assert len(data["issues"]) == sum(data["summary"]["issue_counts"].values())
    with pytest.raises(siteproof.InputError, match="whole audit"):
        part.write_report(tmp_path / "copy.sqlite")
