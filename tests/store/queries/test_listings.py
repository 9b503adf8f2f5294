"""The indexed lists, which the server reads, hold what the audit's own lists hold."""

import pytest

import siteproof
from siteproof.model.lists.query import Query
from siteproof.model.results.findings import Severity
from siteproof.model.results.page_kinds import PAGE_KINDS, kind_of
from siteproof.model.results.slices import Paging
from siteproof.service.stored.browse import BrowsedAudit
from siteproof.store.queries.listings import FindingFilter
from tests.support.agent import demo_copy
from tests.support.pages import page
from tests.support.server import Reply, Server

LIGHT = {"allow_private": True, "external_links": False, "insights": False, "render": "off", "store": False}


def many_pages():
    """More than one block of links, with pages that are broken, left unread, and that share findings."""
    routes = {"/": page("/", *(f"/{n}" for n in range(0, 300, 10)), "/50%25_off", "/members")}
    routes["/members"] = Reply("Sign in", status=401)
    for n in range(300):
        routes[f"/{n}"] = page(f"/{n}", f"/{n + 1}", f"/gone/{n % 3}", "/", words=20, title=f"Tea {n % 7}")
    return routes


@pytest.fixture(scope="module", params=["demo", "many pages", "one page"])
def audits(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("listings")
    settings = LIGHT | {"data_dir": folder / "data"}
    if request.param == "demo":
        with demo_copy(folder / "demo") as url:
            plain = siteproof.audit(url, **settings)
    else:
        site = Server(many_pages() if request.param == "many pages" else {"/": page("/")})
        plain = siteproof.audit(site.url(), max_pages=280, **settings)
        site.close()
    with plain, BrowsedAudit(plain.path) as browsed:
        yield plain, browsed


def paged(read, wanted, limit=13):
    items, offset = [], 0
    while offset is not None:
        part = read(wanted, Paging(offset, limit))
        items, offset = items + part.items, part.next_offset
    assert len(items) == part.total
    return items


def unordered(records):
    return sorted(map(repr, records))


def test_causes(audits):
    plain, browsed = audits
    for severity in (None, *Severity):
        listed = paged(browsed.listings.cause_slice, FindingFilter(severity=severity))
        assert listed == list(plain.causes(severity=severity))
    for rule in plain.rules:
        assert paged(browsed.listings.cause_slice, FindingFilter(rule)) == list(plain.causes(rule))
    severities = [cause.severity for cause in plain.causes()]
    assert browsed.listings.open_causes() == {one.value: severities.count(one) for one in Severity}


def test_issues(audits):
    plain, browsed = audits
    read, issues = browsed.issue_slice, list(plain.issues())
    listed = paged(read, FindingFilter())
    assert unordered(listed) == unordered(issues)
    assert list(dict.fromkeys(issue.cause_id for issue in listed)) == [cause.id for cause in plain.causes()]
    for cause in plain.causes():
        assert unordered(paged(read, FindingFilter(cause=cause.id))) == unordered(plain.issues(cause=cause.id))
    for url in sorted({issue.url for issue in issues})[:20]:
        assert unordered(paged(read, FindingFilter(page=url))) == unordered(one for one in issues if one.url == url)
    for text in ("TEAS/", "/2", "%", "_", "\\"):
        expected = (issue for issue in issues if text.lower() in f"{issue.url} {issue.target or ''}".lower())
        assert unordered(paged(read, FindingFilter(search=text))) == unordered(expected)


def test_pages(audits):
    plain, browsed = audits
    pages = list(plain.pages())

    def read(query, window):
        return browsed.view("pages", query).slice(window)

    assert paged(read, Query()) == pages
    for kind in PAGE_KINDS:
        assert paged(read, Query(kind=kind)) == [one for one in pages if kind_of(one) == kind]
    for text in ("tea 3", "%"):
        expected = [one for one in pages if text in f"{one.url} {one.title}".lower()]
        assert paged(read, Query(search=text)) == expected


def test_what_links_to_a_page(audits):
    plain, browsed = audits
    pages = list(plain.pages())
    for one in pages[:: 1 + len(pages) // 40]:
        assert browsed.page(one.url) == (one, plain.page_detail(one.url))
    assert browsed.page("/nowhere") is None
