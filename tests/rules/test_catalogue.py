"""What holds for the rules as a set."""

import pytest

from siteproof.rules.registry import all_rules
from tests.support.pages import page, robots, sitemap
from tests.support.server import Reply, redirect

SEVERITIES = {
    "critical": "noindex-on-200 robots-blocked server-error sitemap-url-noindex",
    "high": """broken-internal-link broken-resource canonical-mismatch client-error hreflang-not-reciprocal
        hreflang-target-not-ok jsonld-event-required jsonld-required mixed-content page-timeout page-unreachable
        redirect-chain redirect-loop redirect-unexpected sitemap-url-not-ok soft-404 title-duplicate title-missing""",
    "medium": """broken-external-link canonical-missing crawl-trap h1-missing hreflang-missing-x-default
        html-lang-mismatch html-lang-missing image-alt-missing meta-description-duplicate meta-description-missing
        rate-limited thin-content""",
    "low": "h1-multiple jsonld-organization jsonld-organization-duplicate title-length",
    "info": "audit-blocked preview-not-indexable",
}
CONTENT_RULES = ["title-missing", "meta-description-missing", "h1-missing", "canonical-missing", "soft-404"]
SHELL = '<!doctype html><title>App</title><div id="root"></div><script>start()</script>'


def test_each_rule_has_its_severity():
    expected = {rule: severity for severity, rules in SEVERITIES.items() for rule in rules.split()}
    assert {rule.id: rule.info.severity for rule in all_rules()} == expected


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.id)
def test_each_rule_explains_itself(rule):
    assert len(rule.info.summary) <= 80
    assert rule.info.summary.endswith(".")
    assert rule.info.why
    assert rule.info.source.startswith("https://")


def test_a_healthy_site_has_no_finding_and_nothing_unchecked(check):
    site = check(
        {
            "/": page("/", "/about", "/blog/first-post", "/old", "/guide.pdf", body='<img src="/a.png" alt="A">'),
            "/about": page("/about", "/"),
            "/blog/first-post": page("/blog/first-post", "/about#team"),
            "/old": redirect("/about"),
            "/a.png": Reply(b"png", content_type="image/png"),
            "/guide.pdf": Reply(b"%PDF", content_type="application/pdf"),
            "/robots.txt": robots("User-agent: *\nDisallow: /admin\nContent-Signal: ai-train=no"),
            "/sitemap.xml": sitemap("/", "/about", "/blog/first-post", "/guide.pdf"),
        }
    )
    assert site.failed_rules() == set()
    assert {rule for rule in site.audit.rules if site.outcome(rule) not in ("pass", "not_applicable")} == set()
    assert site.outcome("thin-content") == "pass"
    assert site.outcome("mixed-content") == site.outcome("jsonld-required") == "not_applicable"


def test_a_page_that_gave_no_answer_is_not_checked(check):
    site = check({"/dropped": lambda handler: None})
    assert site.failed_rules() == {"page-unreachable"}
    for rule in [*CONTENT_RULES, "noindex-on-200", "server-error", "client-error"]:
        assert "the page gave no answer" in site.why_not_checked(rule)


def test_a_shell_is_not_checked_for_content(check):
    site = check({"/app": SHELL, "/other-app": SHELL})
    assert site.failed_rules() == set()
    for rule in [*CONTENT_RULES, "title-duplicate", "thin-content", "html-lang-missing"]:
        assert "until its scripts run" in site.why_not_checked(rule)


def test_a_page_that_only_redirects_is_not_judged_as_content(check):
    stub = (
        '<link rel="canonical" href="/new"><meta name="robots" content="noindex">'
        '<meta http-equiv="refresh" content="0; url=/new">'
    )
    bare_stub = '<meta http-equiv="refresh" content="0; url=/new">'
    site = check({"/old-name": stub, "/older-name": bare_stub, "/new": page("/new")})
    assert site.failed_rules() == set()
    assert site.outcome("title-missing") == "pass"


def test_pages_beyond_the_limit_are_no_subjects(check):
    site = check({"/a": page("/a", title=None), "/b": page("/b", title=None)}, max_pages=1)
    assert site.outcome("title-missing") == "pass"
    assert site.audit.rules["title-missing"].checked == 1


def test_what_may_be_in_the_unread_part_of_a_body_is_not_missing(check):
    late = page("/long-read", h1=None, words=0, body=f"<!--{'x' * 9000}--><h1>Late</h1>{'word ' * 300}")
    site = check({"/long-read": late}, max_body_bytes=5000)
    assert site.failed_rules() == set()
    for rule in ("h1-missing", "h1-multiple", "thin-content", "soft-404", "jsonld-required", "broken-internal-link"):
        assert site.outcome(rule) == "not_checked"
    assert site.outcome("title-missing") == site.outcome("canonical-missing") == "pass"


def test_what_may_be_in_the_unread_part_of_a_head_is_not_missing(check):
    site = check({"/styled": f'<html lang="en"><style>{" " * 9000}</style><title>Late</title>'}, max_body_bytes=5000)
    assert site.failed_rules() == set()
    for rule in ("title-missing", "meta-description-missing", "canonical-missing", "noindex-on-200"):
        assert "head was read only in part" in site.why_not_checked(rule)
