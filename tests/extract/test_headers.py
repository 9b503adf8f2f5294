import pytest

from siteproof.extract.headers import declared_charset, header_facts
from siteproof.extract.page import extract_page

URL = "https://example.com/a/b"


@pytest.mark.parametrize(
    ("lines", "noindex"),
    [
        (["NOINDEX, nofollow"], True),
        (["none"], True),
        (["googlebot: nofollow, noindex"], True),
        (["otherbot: nofollow, bingbot: noindex"], True),
        (["otherbot: nofollow", "noindex"], True),
        (["unavailable_after: Friday, 25 Jun 2010 15:00:00 GMT, noindex"], True),
        (["otherbot: noindex"], False),
        (["otherbot: nofollow, noindex"], False),
        (["max-image-preview: none"], False),
        ([""], False),
    ],
)
def test_robots_header(lines, noindex):
    assert bool(header_facts(URL, [("x-robots-tag", line) for line in lines]).noindex) is noindex


def test_link_header():
    value = (
        '</a,b>; title="x, <y>; rel=next"; REL=Canonical; rel=next, <de>;rel="alternate";hreflang=de, '
        "<a.css>; rel=preload, <http://[>; rel=canonical, <mailto:a>; rel=alternate; hreflang=fr"
    )
    facts = header_facts(URL, [("link", value)])
    assert [one.value for one in facts.canonicals] == ["https://example.com/a,b"]
    assert [(one.language, one.url) for one in facts.alternates] == [("de", "https://example.com/a/de")]


def test_headers_come_before_markup():
    facts = extract_page(URL, [("link", "<one>; rel=canonical")], b"<link rel=canonical href=two>").facts
    assert [one.value[-3:] for one in facts.canonicals] == ["one", "two"]


def test_kept_headers_hold_no_cookie_or_password():
    policy = "default-src " + "https://example.com " * 450
    headers = [
        ("set-cookie", "id=hunter2; Path=/; Secure"),
        ("location", "https://me:hunter2@example.com/"),
        ("content-security-policy", policy),
    ]
    assert [value for _, value in header_facts(URL, headers).headers] == [
        "id=***; Path=/; Secure",
        "https://me:***@example.com/",
        policy,
    ]


def test_declared_charset():
    assert declared_charset([("content-type", 'text/html; CHARSET="utf-8"')]) == "utf-8"
    assert declared_charset([("content-type", "text/html")]) is None


def test_huge_headers_give_bounded_facts():
    agents = ",".join(f"bot{number}: noindex" for number in range(4000))
    headers = [("x-robots-tag", agents), ("link", "<a>;rel=canonical," * 3000), ("link", '<a>;rel="' * 7000)] * 10
    facts = header_facts(URL, headers)
    assert len(facts.robots) == len(facts.canonicals) == 1000
