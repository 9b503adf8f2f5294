"""Audits Debian's copy of the Python 3.11 manual, served by nginx. wget agrees on the figures asserted here."""

import os
from collections import Counter
from dataclasses import dataclass

import pytest

import siteproof
from tests.support.nginx import MANUAL, NO_MANUAL, NO_NGINX, Nginx, find_nginx, has_manual

pytestmark = pytest.mark.xdist_group("manual")  # One worker, so that the audits are made once.


@dataclass
class Run:
    audit: "siteproof.Audit"
    log: list[str]


@pytest.fixture(scope="module")
def nginx(processes):
    if missing := (NO_NGINX if not find_nginx() else NO_MANUAL if not has_manual() else None):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    with Nginx(MANUAL) as server:
        yield server


def audit_manual(nginx, folder, target=None, **settings):
    # A module's fixtures are made before each test is isolated, so this shuts out the developer's config itself.
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in [name for name in os.environ if name.startswith("SITEPROOF_")]:
            patch.delenv(name)
        if target is None:
            target, settings = f"{nginx.origin}/", {"max_pages": 1000, "allow_private": True, **settings}
        audit = siteproof.audit(target, data_dir=folder, external_links=False, **settings)
    return Run(audit, nginx.take_log())


@pytest.fixture(scope="module")
def manual(nginx, tmp_path_factory):
    run = audit_manual(nginx, tmp_path_factory.mktemp("manual"))
    with run.audit:
        yield run


def test_the_whole_manual_is_read(manual):
    assert (manual.audit.summary.status, manual.audit.summary.stop_reason) == ("complete", None)
    assert manual.audit.graph.nodes == 527
    assert list(manual.audit.errors()) == []


def test_the_one_broken_link_target_is_found(manual, nginx):
    changelog = f"{nginx.origin}/whatsnew/changelog.html"
    assert manual.audit.graph.broken == [changelog]
    assert {issue.target for issue in manual.audit.issues(rule="broken-internal-link")} == {changelog}


def test_canonicals_that_point_to_files_are_reported_on_all_but_the_search_page(manual, nginx):
    pages = {page.url for page in manual.audit.pages() if (page.canonical or "").startswith("file://")}
    reported = {
        issue.url
        for issue in manual.audit.issues()
        if "canonical" in issue.rule_id and "file:" in f"{issue.detail} {issue.target}"
    }
    assert len(pages) > 500
    assert reported == pages - {f"{nginx.origin}/search.html"}


def test_no_rule_crashes(manual):
    assert {rule: result.reason for rule, result in manual.audit.rules.items() if result.outcome == "error"} == {}


def test_the_request_count_equals_the_servers_log(manual):
    assert manual.audit.summary.requests.total == len(manual.log)


def test_nothing_is_requested_twice_but_to_confirm_what_is_missing(manual):
    assert {request: times for request, times in Counter(manual.log).items() if times > 1} == {
        "GET /robots.txt 404": 2,
        "GET /whatsnew/changelog.html 404": 2,
        "GET /whatsnew/3.11.html 200": 2,
        "GET /whatsnew/2.0.html 200": 2,
    }


def test_a_second_run_gives_the_same_findings(manual, nginx, tmp_path):
    second = audit_manual(nginx, tmp_path, concurrency=3)  # So that the answers arrive in another order.
    with second.audit:
        assert list(second.audit.issues()) == list(manual.audit.issues())
        assert list(second.audit.causes()) == list(manual.audit.causes())
        assert second.audit.graph == manual.audit.graph
        assert sorted(second.log) == sorted(manual.log)


def test_the_folder_has_the_same_broken_link_and_shows_the_unlinked_files(manual, nginx, tmp_path):
    base = f"{nginx.origin}/"
    files = {base + path.relative_to(MANUAL).as_posix() for path in MANUAL.rglob("*.html")}
    unlinked = files - {page.url for page in manual.audit.pages()}
    run = audit_manual(nginx, tmp_path, MANUAL, base_url=base)
    with run.audit as folder:
        assert (folder.summary.status, run.log) == ("complete", [])
        assert folder.graph.broken == manual.audit.graph.broken
        assert list(folder.issues(rule="broken-internal-link")) == list(
            manual.audit.issues(rule="broken-internal-link")
        )
        assert len(unlinked) == 4
        assert set(folder.graph.orphans) == unlinked
