import pytest

from siteproof.rules.helpers.url_kinds import is_utility_page
from tests.support.pages import page, robots, sitemap
from tests.support.server import Reply, redirect

NOINDEX = '<meta name="robots" content="noindex">'


def test_noindex_in_each_form(check):
    site = check(
        {
            "/meta": page("/meta", head=NOINDEX),
            "/meta-too": page("/meta-too", head='<meta name="ROBOTS" content="follow, None">'),
            "/bing": page("/bing", head='<meta name="bingbot" content="noindex">'),
            "/header": Reply(page("/header"), headers={"X-Robots-Tag": "googlebot: noindex"}),
        }
    )
    assert site.pages("noindex-on-200") == ["/bing", "/header", "/meta", "/meta-too"]
    meta = site.issue("noindex-on-200", "/meta")
    assert (meta.evidence.line, meta.evidence.snippet) == (6, NOINDEX)
    assert site.issue("noindex-on-200", "/header").evidence.snippet == "X-Robots-Tag: googlebot: noindex"
    assert sorted(site.causes("noindex-on-200").values()) == [1, 1, 1, 2]  # One also ends a conflict of directives.


def test_directives_that_are_not_noindex(check):
    site = check(
        {
            "/other-bot": Reply(page("/other-bot"), headers={"X-Robots-Tag": "otherbot: noindex"}),
            "/preview": page("/preview", head='<meta name="robots" content="max-image-preview:none">'),
            "/nofollow": page("/nofollow", head='<meta name="robots" content="nofollow">'),
            "/gone": Reply(page("/gone", head=NOINDEX), 404),
            "/file.pdf": Reply(b"%PDF", headers={"X-Robots-Tag": "noindex"}, content_type="application/pdf"),
        }
    )
    assert site.outcome("noindex-on-200") == "pass"


def test_utility_pages_may_be_noindex_only_outside_the_sitemap(check):
    routes = {path: page(path, head=NOINDEX) for path in ("/login", "/tag/python/", "/cart")}
    site = check({**routes, "/sitemap.xml": sitemap("/", "/cart")})
    assert site.pages("noindex-on-200") == ["/cart"]


@pytest.mark.parametrize(
    "path",
    """/sign-in /wp-login.php /users/sign_in /en/cart/ /checkout /my-account/orders /search.html /?s=shoes /tags/a-b
    /author/someone/ /2024/ /blog/2024/05/ /2024/05/31 /blog/page/2/ /blog?page=3 /archive/""".split(),  # noqa: SIM905
)
def test_utility_urls(path):
    assert is_utility_page("https://example.com" + path)


@pytest.mark.parametrize(
    "path",
    """/ /blog/search-tips /accounting /cartography /2024/05/a-post /products/1234 /?page=about /?p=12 /page/pricing
    /archives/123 /research /authority""".split(),  # noqa: SIM905
)
def test_urls_that_only_resemble_utility_ones(path):
    assert not is_utility_page("https://example.com" + path)


def test_googlebot_kept_from_the_start(check):
    site = check({"/a": page("/a"), "/robots.txt": robots("User-agent: Googlebot\nDisallow: /")})
    assert site.pages("robots-blocked") == ["/"]
    evidence = site.issue("robots-blocked", "/").evidence
    assert (evidence.line, evidence.snippet) == (2, "Disallow: /")
    assert site.outcome("audit-blocked") == "pass"


def test_googlebot_kept_from_where_the_start_redirects(check):
    rules = robots("User-agent: Googlebot\nDisallow: /en/")
    site = check({"/": redirect("/en/"), "/en/": page("/en/"), "/robots.txt": rules})
    assert site.targets("robots-blocked") == [("/", "/en/")]


def test_a_disallowed_url_is_a_fault_in_the_sitemap_and_otherwise_a_note(check):
    site = check(
        {
            "/": page("/", "/private/linked"),
            "/robots.txt": robots("User-agent: *\nDisallow: /private/"),
            "/sitemap.xml": sitemap("/", "/private/listed"),
        }
    )
    assert site.pages("robots-blocked") == ["/private/listed"]
    assert site.pages("audit-blocked") == ["/private/linked", "/private/listed"]
    assert site.issue("audit-blocked", "/private/linked").evidence.snippet == "Disallow: /private/"
    assert site.failed_rules() == {"robots-blocked", "audit-blocked"}


def test_groups_for_other_crawlers_do_not_block_googlebot(check):
    site = check(
        {
            "/a": page("/a"),
            "/robots.txt": robots("User-agent: OtherBot\nDisallow: /\n\nUser-agent: SiteProof\nDisallow: /a"),
            "/sitemap.xml": sitemap("/", "/a"),
        }
    )
    assert site.outcome("robots-blocked") == "pass"
    assert site.pages("audit-blocked") == ["/a"]


def test_canonical_missing(check):
    stray = '<link rel="canonical" href="/stray">'
    site = check(
        {
            "/none": page("/none", canonical=None),
            "/stray": page("/stray", canonical=None, body=stray),
            "/header": Reply(page("/header", canonical=None), headers={"Link": '</header>; rel="canonical"'}),
            "/hidden": page("/hidden", canonical=None, head=NOINDEX),
        }
    )
    assert site.pages("canonical-missing") == ["/none"]
    assert site.pages("canonical-outside-head") == ["/stray"]
    assert site.issue("canonical-outside-head", "/stray").evidence.snippet == stray


def test_canonicals_that_point_to_the_page_itself(check):
    site = check(
        {
            "/guide/": page("/guide/", canonical="./"),
            "/slash": page("/slash", canonical="/slash/"),
            "/fragment": page("/fragment", canonical="/fragment#top"),
            "/~tilde": page("/~tilde", canonical="/%7Etilde"),
            "/sitemap.xml": sitemap("/guide/", "/slash", "/fragment", "/~tilde"),
        }
    )
    assert site.outcome("canonical-mismatch") == "pass"


def test_variants_are_fine_only_outside_the_sitemap(check):
    site = check(
        {
            "/shoes": page("/shoes"),
            "/print": page("/shoes"),
            "/shoes?sort=price": page("/shoes", body="In another order"),
            "/listed": page("/shoes"),
            "/shoes?listed": page("/shoes"),
            "/hidden": page("/hidden", canonical="/shoes", head=NOINDEX),
            "/sitemap.xml": sitemap("/shoes", "/listed", "/shoes?listed"),
        }
    )
    assert site.targets("canonical-mismatch") == [("/listed", "/shoes"), ("/shoes?listed", "/shoes")]


def test_a_canonical_that_cannot_stand_in_for_the_page(check):
    site = check(
        {
            "/a": page("/a", canonical="/"),
            "/b": page("/b", canonical="/gone"),
            "/c": page("/c", canonical="/moved"),
            "/d": page("/hidden"),
            "/e": Reply(page("/e", canonical=None), headers={"Link": '</>; rel="canonical"'}),
            "/moved": redirect("/c"),
            "/hidden": page("/hidden", head=NOINDEX),
        }
    )
    assert site.pages("canonical-mismatch") == ["/a", "/b", "/c", "/d", "/e"]
    # The other three are effects of what is wrong with their targets.
    assert site.causes("canonical-mismatch") == {
        "2 of 5 articles have a canonical to /, which has different content": 2
    }
    assert site.issue("canonical-mismatch", "/e").evidence.snippet == 'Link: </>; rel="canonical"'


def test_canonicals_off_the_site_and_off_the_web(check):
    site = check(
        {
            "/a": page("/a", canonical="file:///build/a.html"),
            "/b": page("/b", canonical="file:///build/b.html"),
            "/c": page("/c", canonical="https://staging.example.com/c"),
        }
    )
    assert site.causes("canonical-mismatch") == {
        "2 of 3 articles have a canonical that is a file:// URL": 2,
        "/c has a canonical on https://staging.example.com": 1,
    }
    issue = site.issue("canonical-mismatch", "/a")
    assert issue.target == "file:///build/a.html"
    assert "a file:// URL, not a web address" in issue.detail


def test_a_canonical_that_was_not_read_is_not_judged(check):
    site = check({"/a": page("/a", canonical="/skipped")}, exclude=["/skipped"])
    assert "could not be compared" in site.why_not_checked("canonical-mismatch")
