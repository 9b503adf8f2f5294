from contextlib import closing

import pytest

import siteproof
from siteproof.inputs.config.options import load_options
from siteproof.rules.registry import built_in_rules
from siteproof.rules.rule import Reach
from siteproof.service.recheck.recheck import recheck_cause
from siteproof.store.audit.file import AuditFile
from tests.rules.cases import ALL_CASES, parameter_of
from tests.rules.cases.kinds import Pages, Sites, reply_of, with_home
from tests.support.pages import page, robots, sitemap
from tests.support.server import Reply, redirect
from tests.support.small_shop import PRICE, listing, product, small_shop

NOINDEX = '<meta name="robots" content="noindex">'
SIGN_IN = {"words": 5, "body": '<form method="post"><input name="user"><input type="password" name="word"></form>'}
ACROSS_PAGES = {rule.id for rule in built_in_rules() if rule.reach is not Reach.PAGE}


def recheck(audit, rule, *, folders=(), max_time=60, **present):
    options = load_options(settings={"allow_private": True} | present)
    return recheck_cause(options, audit, next(audit.causes(rule)).id, folders=folders, max_time=max_time)


def pages_of(*paths, **changes):
    return {"/": page("/", *paths)} | {path: page(path, **changes) for path in paths}


@pytest.fixture
def broken_link(serve, audit):
    site = serve({"/": page("/", "/a", "/b"), "/a": page("/a", "/gone", "/b"), "/b": page("/b", "/")})
    return site, audit(site, attempts=1)


@pytest.mark.parametrize(
    "fix",
    [{"/a": page("/a", "/b")}, {"/gone": page("/gone")}, {"/gone": redirect("/b")}, {"/a": redirect("/b")}],
    ids=["link removed", "target restored", "target redirected", "page moved"],
)
def test_each_way_to_fix_a_broken_link_is_confirmed(broken_link, fix):
    site, first = broken_link
    site.routes |= fix
    result = recheck(first, "broken-internal-link")
    assert (result.verdict, result.pages, result.pages_seen, result.issues) == ("fixed", 1, 1, [])


def test_only_the_causes_pages_and_targets_are_requested_and_nothing_is_stored(broken_link):
    site, first = broken_link
    site.log.clear()
    result = recheck(first, "broken-internal-link")
    assert (result.verdict, [issue.target for issue in result.issues]) == ("persisting", [site.url("/gone")])
    assert sorted(one.path for one in site.log) == ["/", "/a", "/a", "/gone", "/robots.txt", "/sitemap.xml"]
    assert result.requests == len(site.log)
    assert [entry.audit_id for entry in siteproof.list_audits()] == [first.id]


def test_a_link_changed_to_another_broken_one_persists(broken_link):
    site, first = broken_link
    site.routes["/a"] = page("/a", "/gome")
    result = recheck(first, "broken-internal-link")
    assert (result.verdict, result.findings["new"], result.issues[0].target) == ("persisting", 1, site.url("/gome"))


@pytest.mark.parametrize(
    "hiding",
    [
        {"/a": Reply(status=500)},
        {"/a": Reply(status=403)},
        {"/a": lambda handler: None},
        {"/gone": Reply(status=403)},
        {"/robots.txt": robots("User-agent: *\nDisallow: /a")},
        {"/": Reply(status=404), "/a": Reply(status=404)},
    ],
    ids=["page fails", "page refuses", "no answer", "target refuses", "disallowed", "site gone"],
)
def test_what_was_not_seen_is_not_fixed(broken_link, hiding):
    site, first = broken_link
    site.routes |= hiding
    result = recheck(first, "broken-internal-link")
    assert (result.verdict, result.findings["fixed"], result.findings["not_rechecked"]) == ("needs_full_audit", 0, 1)


def test_it_stops_at_its_time_limit(broken_link):
    site, first = broken_link
    site.routes["/a"] = Reply(page("/a"), delay=10)
    result = recheck(first, "broken-internal-link", max_time=2)
    assert (result.verdict, result.pages_seen) == ("needs_full_audit", 0)
    assert "time limit" in result.reason


def test_a_site_that_is_down_is_an_error(broken_link):
    site, first = broken_link
    site.close()
    with pytest.raises(siteproof.SiteUnreadableError, match="could not be read"):
        recheck(first, "broken-internal-link")


def test_25_pages_of_a_larger_cause_do_not_prove_the_rest(serve, audit):
    paths = [f"/item-{number}" for number in range(40)]
    site = serve(pages_of(*paths, h1=None))
    first = audit(site)
    site.routes |= pages_of(*paths)
    site.log.clear()
    result = recheck(first, "h1-missing")
    assert (result.verdict, result.pages, result.pages_seen) == ("needs_full_audit", 40, 25)
    assert result.findings == {"fixed": 25, "persisting": 0, "new": 0, "not_rechecked": 15}
    read = [path for path in site.paths() if path in paths]
    assert (len(read), paths[-1] in read) == (25, True)


def test_another_cause_of_the_same_rule_does_not_count(serve, audit):
    site = serve({"/": page("/", "/first", "/second")})
    first = audit(site)
    site.routes["/first"] = page("/first")
    options = load_options(settings={"allow_private": True})
    verdicts = {
        next(first.issues(cause=cause.id)).target: recheck_cause(options, first, cause.id).verdict
        for cause in first.causes("broken-internal-link")
    }
    assert verdicts == {site.url("/first"): "fixed", site.url("/second"): "persisting"}


@pytest.mark.parametrize(
    ("path", "fix", "verdict"),
    [
        ("/a", {"/a": page("/a")}, "fixed"),
        # An article's own noindex is the root of the cause, whatever the sitemap says.
        ("/a", {"/sitemap.xml": sitemap("/", "/b")}, "persisting"),
        ("/login", {"/sitemap.xml": sitemap("/", "/b")}, "fixed"),
        ("/login", {"/sitemap.xml": Reply(status=500)}, "needs_full_audit"),
    ],
)
def test_the_sitemap_is_read_but_not_the_pages_in_it(serve, audit, path, fix, verdict):
    hidden = page(path, head=NOINDEX, **(SIGN_IN if path == "/login" else {}))
    site = serve(pages_of(path, "/b") | {path: hidden, "/sitemap.xml": sitemap("/", path, "/b")})
    first = audit(site, attempts=1)
    site.routes |= fix
    site.log.clear()
    assert recheck(first, "sitemap-url-noindex").verdict == verdict
    assert "/b" not in site.paths()


def test_a_fault_of_the_whole_site_is_confirmed(serve, audit):
    site = serve(pages_of("/a"))
    first = audit(site)
    assert recheck(first, "sitemap-missing").verdict == "persisting"
    site.routes["/sitemap.xml"] = sitemap("/", "/a")
    assert recheck(first, "sitemap-missing").verdict == "fixed"


EMPTY_SHELF = listing("/shelf/white", (), "<p>Keine Artikel gefunden.</p>")


@pytest.mark.parametrize(
    ("rule", "path", "faulty", "fixed"),
    [
        ("template-outlier", "/tea/assam", product("assam").replace(PRICE, ""), product("assam")),
        ("listing-empty", "/shelf/white", EMPTY_SHELF, EMPTY_SHELF.replace("</head>", f"{NOINDEX}</head>")),
    ],
    ids=["price restored", "noindex added"],
)
def test_a_page_that_differed_from_its_siblings_can_prove_its_own_fix(serve, audit, rule, path, faulty, fixed):
    site = serve(small_shop({path: faulty}))
    first = audit(site)
    assert recheck(first, rule).verdict == "needs_full_audit"
    site.routes[path] = fixed
    assert recheck(first, rule).verdict == "fixed"


def test_added_structured_data_is_confirmed(serve, audit):
    site = serve(pages_of("/blog/post"))
    first = audit(site)
    assert recheck(first, "schema-missing").verdict == "persisting"
    data = '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "BlogPosting"}</script>'
    site.routes["/blog/post"] = page("/blog/post", head=data)
    assert recheck(first, "schema-missing").verdict == "fixed"


def test_an_orphan_needs_a_full_audit(serve, audit):
    site = serve(pages_of("/a") | {"/lone": page("/lone"), "/sitemap.xml": sitemap("/", "/a", "/lone")})
    assert recheck(audit(site), "orphan-page").verdict == "needs_full_audit"


@pytest.mark.parametrize(("change", "why"), [('"off"', "switched off"), ("{shortest = 1}", "thresholds")])
def test_loosening_the_rule_is_no_fix(serve, audit, tmp_path, change, why):
    first = audit(serve(pages_of("/a", title="Tea")))
    (tmp_path / "siteproof.toml").write_text(f"[rules]\ntitle-length = {change}")
    result = recheck(first, "title-length")
    assert result.verdict == "needs_full_audit"
    assert why in result.reason


def test_the_recorded_settings_are_replayed(serve, audit):
    site = serve({"/": page("/", "/a?tab=1"), "/a?tab=1": page("/a?tab=1", h1=None), "/a": page("/a")})
    first = audit(site, query="keep")
    assert recheck(first, "h1-missing", drop_param=["tab"], exclude=["/a"]).verdict == "persisting"


def test_todays_headers_are_sent(serve, audit):
    site = serve(pages_of("/a", h1=None))
    first = audit(site, headers={"X-Key": "old-secret"})
    site.log.clear()
    recheck(first, "h1-missing", headers={"X-Key": "new-secret"})
    assert {one.headers["X-Key"] for one in site.log if one.path == "/a"} == {"new-secret"}


def test_a_row_of_a_list_keeps_its_expected_target(serve, audit, tmp_path):
    site = serve(pages_of("/a", "/b") | {"/old": redirect("/a")})
    (tmp_path / "map.csv").write_text("/old,/b\n")
    first = audit(site, urls="map.csv")
    (tmp_path / "map.csv").unlink()
    assert recheck(first, "redirect-unexpected").verdict == "persisting"
    site.routes["/old"] = redirect("/b")
    assert recheck(first, "redirect-unexpected").verdict == "fixed"


def test_a_stored_audit_cannot_admit_a_private_address(serve, audit):
    site = serve(pages_of("/a", h1=None))
    first = audit(site, allow_network=["127.0.0.1"])
    with closing(AuditFile.open(first.path)) as file:
        assert file.settings().allow_private
    site.log.clear()
    with pytest.raises(siteproof.InputError) as refusal:
        recheck(first, "h1-missing", allow_private=False)
    assert (refusal.value.code, site.log) == ("private_address", [])


def test_a_stored_audit_cannot_admit_a_folder(tmp_path):
    index = tmp_path / "dist/index.html"
    index.parent.mkdir()
    index.write_text(page("/", h1=None, canonical=None))
    with siteproof.audit(index.parent, external_links=False) as first:
        index.write_text(page("/", canonical=None))
        with pytest.raises(siteproof.InputError, match="--allow-folder"):
            recheck(first, "h1-missing", folders=[tmp_path / "other"])
        assert recheck(first, "h1-missing", folders=[tmp_path.resolve()]).verdict == "fixed"


@pytest.mark.parametrize("cause", ["", "zz"])
def test_an_unknown_cause_is_refused(broken_link, cause):
    with pytest.raises(siteproof.InputError, match="No cause"):
        recheck_cause(load_options(), broken_link[1], cause)


def faulty_sites(case):
    if isinstance(case, Sites):
        for routes in map(dict, case.trips):
            settings = routes.pop("settings", {})
            yield with_home(routes), settings
    else:
        paths = [isinstance(one, dict) and one.get("path") for one in case.trips]
        named = {path or f"/trip-{number}": case.trips[number] for number, path in enumerate(paths)}
        routes = {path: reply_of(path, change) for path, change in named.items()}
        yield with_home(routes) | case.beside, {"insights": False} | case.settings


@pytest.mark.parametrize(
    "case",
    [parameter_of(case) for case in ALL_CASES if case.rule in ACROSS_PAGES and type(case) in (Pages, Sites)],
)
def test_no_rule_falls_silent_for_seeing_few_pages(case, world):
    """Nothing is fixed, so a finding that passes as fixed shows a rule that a recheck must not trust."""
    options, fixed = load_options(settings={"allow_private": True, "allow_network": "127.0.0.1"}), []
    for routes, settings in faulty_sites(case):
        first = world.audit(routes, **settings)
        fixed += [recheck_cause(options, first, cause.id).findings["fixed"] for cause in first.causes(case.rule)]
    assert set(fixed) == {0}
