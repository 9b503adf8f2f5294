import pytest

from tests.support.pages import page, robots, sitemap
from tests.support.plain_sites import NOINDEX, Shop, Wiki, text

UTILITIES = ("facet", "search", "account", "tool")
TYPES = {"later": "listing", "archive": "listing"}
DEAD_LINK = '<a href="/gone">gone</a>'


class Result:
    def __init__(self, audit, origin):
        self.audit, self.score = audit, audit.summary.score
        self.pages = {one.url.removeprefix(origin): one for one in audit.pages()}
        self.issues = [(one.rule_id, one.severity, one.url.removeprefix(origin)) for one in audit.issues()]

    def paths(self, rule, severity=None):
        return sorted({path for one, its, path in self.issues if one == rule and severity in (None, its)})

    def rules(self, paths):
        return {rule for rule, _, path in self.issues if path in paths}

    @property
    def grave(self):
        return {rule for rule, severity, _ in self.issues if severity in ("critical", "high")}


@pytest.fixture
def run(serve, audit):
    def run(site):
        server = serve(site if isinstance(site, dict) else site.routes())
        return Result(audit(server), server.origin)

    return run


def test_a_shop_is_understood_without_markup_or_known_words(run, tmp_path):
    site = Shop(listed=("home", "product", "article", "listing"))
    result = run(site)
    assert {path: one.page_type for path, one in result.pages.items()} == {
        path: TYPES.get(kind, kind) for path, kind in site.kinds.items()
    }
    utilities = site.paths(*UTILITIES)
    assert sorted(path for path, one in result.pages.items() if one.meant_for_search is False) == utilities

    assert result.paths("facet-indexable") == site.paths("facet")
    assert result.paths("utility-page-indexable", "low") == site.paths("account")
    advice = {"meta-description-missing", "open-graph-missing", "page-missing-from-sitemap", "thin-content", "soft-404"}
    assert (result.rules(utilities) & advice, result.grave) == (set(), set())
    assert result.paths("thin-content") == []
    assert [url for url in result.audit.sitemap_coverage.buckets["missing_from_sitemap"] if "/hylly/" in url] == []
    result.audit.write_report(tmp_path / "sitemap.xml", format="sitemap")
    written = (tmp_path / "sitemap.xml").read_text()
    assert ("/t/a0-kpl<" in written, [path for path in utilities if f"{path}<" in written]) == (True, [])


def test_a_wikis_tools_are_one_cause_and_make_no_article_a_duplicate(run):
    site = Wiki()
    result = run(site)
    assert {path: one.page_type for path, one in result.pages.items()} == site.kinds
    assert [cause.count for cause in result.audit.causes(rule="utility-page-indexable")] == [len(site.paths("tool"))]
    assert [rule for rule, _, _ in result.issues if "duplicate" in rule] == []


@pytest.mark.parametrize(
    ("kind", "remedies"),
    [
        (
            Shop,
            [
                {"noindex": (*UTILITIES, "later", "archive")},
                {"disallow": ("/*?vari=", "/*?j=", "/etsi", "/kori"), "noindex": ("/sisaan",)},
                {"canonical": {"facet": "bare"}, "noindex": ("search", "account")},
            ],
        ),
        (Wiki, [{"noindex": ("tool",)}, {"disallow": ("/*/henshu", "/*?m=", "/kami/")}]),
    ],
)
def test_a_standard_remedy_gives_no_finding_and_costs_nothing(run, kind, remedies):
    before = run(kind())
    for remedy in remedies:
        after = run(kind(**remedy))
        assert after.score >= before.score
        assert {rule for rule, _, _ in before.issues if "indexable" in rule}
        assert {rule for rule, _, _ in after.issues if "indexable" in rule} == set()
        assert {rule for rule, _, _ in after.issues} - {rule for rule, _, _ in before.issues} == set()


@pytest.mark.parametrize(
    ("site", "rule", "kinds"),
    [
        (Shop(noindex=("product", *UTILITIES)), "noindex-on-200", ["product"]),
        (Shop(disallow=("/t/", "/lehti/juttu")), "robots-blocked", ["product", "article"]),
        (Shop(canonical={"product": "/"}), "canonical-mismatch", ["product"]),
        (Wiki(noindex=("article",)), "noindex-on-200", ["article"]),
        (Wiki(disallow=("/w/",)), "robots-blocked", ["article"]),
    ],
)
def test_a_whole_template_that_is_hidden_is_critical_without_a_sitemap(run, site, rule, kinds):
    result = run(site)
    assert result.paths(rule, "critical") == site.paths(*kinds)
    assert {result.pages[path].page_type for path in site.paths(*kinds)} == set(kinds)
    assert result.score < 50


def test_disallowed_forms_in_a_folder_named_for_posts_are_no_articles(run):
    topics = {f"/topic/{n}/": page(f"/topic/{n}/", f"/topic/{n}/post/create/") for n in range(4)}
    result = run({"/": page("/", *topics), **topics, "/robots.txt": robots("User-agent: *\nDisallow: /*/post/")})
    assert (result.pages["/topic/1/post/create/"].page_type, result.grave) == ("tool", set())


def test_a_lone_noindex_product_is_critical_and_a_listed_noindex_facet_is_the_sitemaps_fault(run):
    facet = "/hylly/a/?vari=1"
    result = run(Shop(noindex=("/t/a1-kpl", *UTILITIES), listed=("home", "listing", facet)))
    assert result.paths("noindex-on-200") == result.paths("noindex-on-200", "critical") == ["/t/a1-kpl"]
    assert result.paths("sitemap-url-noindex") == result.paths("sitemap-url-noindex", "medium") == [facet]


def test_a_noindex_legal_or_thank_you_page_is_a_choice_unless_a_sitemap_lists_it(run):
    headings = {
        "/a": "Datenschutzerklärung",
        "/b": "Vielen Dank",
        "/c": "利用規約",
        "/d": "Impressum",
        "/e": "Teesorten",
    }
    routes = {path: page(path, h1=heading, head=NOINDEX) for path, heading in headings.items()}
    result = run({"/": page("/", *routes), **routes, "/sitemap.xml": sitemap("/", "/d")})
    assert result.paths("noindex-on-200") == ["/d", "/e"]


def test_a_word_in_a_url_does_not_outweigh_the_page(run):
    cards = "".join(f'<li><a href="/cart/{name}">{name}</a> $900</li>' for name in ("red", "blue", "green"))
    offer = '<p>$900</p><form method="post" action="/buy"><button>Buy</button></form>'
    routes = {f"/cart/{name}": page(f"/cart/{name}", body=offer, head=NOINDEX) for name in ("red", "blue", "green")}
    result = run({"/": page("/", body=f"<ul>{cards}</ul>{text('golf', 10)}"), **routes})
    assert result.paths("noindex-on-200", "critical") == sorted(routes)


def test_harm_on_tool_pages_is_reported_and_lowers_the_sites_score_and_only_their_templates(run):
    healthy, site = run(Wiki(noindex=("tool",))), Wiki(noindex=("tool",), extra={"/w/fuji/henshu": DEAD_LINK})
    harmed = run(site)
    assert harmed.paths("broken-internal-link") == ["/w/fuji/henshu"]
    assert harmed.score < healthy.score
    template = harmed.pages["/w/fuji/henshu"].template
    before, after = ({one.id: one.score for one in result.audit.templates()} for result in (healthy, harmed))
    assert {one for one in before if after[one] != before[one]} == {template}
