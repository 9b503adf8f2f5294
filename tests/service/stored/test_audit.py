import pytest

import siteproof
from tests.support.findings import BARE_SITE_RULES
from tests.support.pages import page, robots
from tests.support.server import redirect


@pytest.fixture
def server(serve):
    return serve(
        {
            "/robots.txt": robots("User-agent: siteproof\nDisallow: /private"),
            "/": page("/", "/blog", "/gone", "/private", "/dropped"),
            "/blog": page("/blog", "/old", h1=None),
            "/old": redirect("/blog/post"),
            "/blog/post": page("/blog/post", "/blog", title="Short"),
            "/dropped": lambda handler: None,
        }
    )


@pytest.fixture
def result(server, audit):
    return audit(server, attempts=1)


def test_issues_and_causes_come_worst_first_and_agree_with_the_summary(result):
    issues, causes = list(result.issues()), list(result.causes())
    for records in (issues, causes):
        assert [one.severity.rank for one in records] == sorted(one.severity.rank for one in records)
    assert len(issues) == sum(cause.count for cause in causes) == sum(result.summary.issue_counts.values())
    assert {issue.cause_id for issue in issues} == {cause.id for cause in causes}


def test_filters(server, result):
    def rules(**filters):
        return [issue.rule_id for issue in result.issues(**filters) if issue.rule_id not in BARE_SITE_RULES]

    assert rules(rule="h1-missing") == rules(url=server.url("/blog")) == ["h1-missing"]
    assert rules(rule=["title-length", "h1-missing"]) == ["h1-missing", "title-length"]
    assert rules(url="/blog") == ["h1-missing", "schema-missing", "title-length"]
    assert rules(severity="HIGH") == ["broken-internal-link", "page-unreachable"]
    assert rules(rule="title-length", severity=siteproof.Severity.MEDIUM) == rules(url="/nowhere") == []
    assert [one.url for one in result.pages(url="*/post")] == [server.url("/blog/post")]
    assert [one.url for one in result.pages(url="/blog", severity="medium")] == [server.url("/blog")]
    assert list(result.pages(rule="title-missing")) == []


@pytest.mark.parametrize("filters", [{"rule": "h1-mising"}, {"severity": "grave"}, {"url": "*a*b*c"}], ids=str)
def test_a_bad_filter_is_refused_at_the_call(result, filters):
    for method in (result.issues, result.pages):
        with pytest.raises(siteproof.InputError):
            method(**filters)


def test_page_detail_follows_redirects(server, result):
    detail = result.page_detail("/blog/post")
    assert detail == result.page_detail(server.url("/blog/post#top"))
    assert detail.linked_from == [server.url("/blog")]
    assert detail.click_path == [server.url(path) for path in ("/", "/blog", "/blog/post")]
    assert result.page_detail("/nowhere") is result.page_detail("http://[") is None


def test_errors_and_blocked(server, result):
    assert [(one.url, one.state, one.attempts) for one in result.errors()] == [(server.url("/dropped"), "error", 1)]
    assert [(one.url, one.reason) for one in result.blocked()] == [(server.url("/private"), "robots")]
