"""Audits of a folder of built files."""

import pytest

import siteproof
from siteproof.cli.main import main
from siteproof.model.config.target import FOLDER_URL
from siteproof.model.errors import InputError
from tests.support.findings import faults
from tests.support.pages import page, sitemap


@pytest.fixture
def root(tmp_path):
    (tmp_path / "dist").mkdir()
    return tmp_path / "dist"


@pytest.fixture
def live(serve):
    """Stands for the published site, which must get no request."""
    server = serve()
    yield server
    assert server.log == []


@pytest.fixture
def build(root):
    audits = []

    def run(files, **settings):
        origin = settings.get("base_url", FOLDER_URL).rstrip("/")
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text.replace("{origin}", origin), encoding="utf-8")
        audits.append(siteproof.audit(root, **{"external_links": False, **settings}))
        return audits[-1]

    yield run
    for one in audits:
        one.close()


def paths(urls, base=FOLDER_URL):
    return sorted("/" + url.removeprefix(base) for url in urls)


def read(audit, base=FOLDER_URL):
    return paths((one.url for one in audit.pages() if one.status == 200), base)


def found(audit):
    return sorted({issue.rule_id for issue in faults(audit)})


def test_a_healthy_folder_has_no_findings_and_asks_no_server(build, live):
    files = {
        "index.html": page("/", "/a/", "{origin}/b", body='<img src="/leaf.png" alt="A leaf">'),
        "a/index.html": page("/a/", "../b"),
        "b.html": page("/b", "/"),
        "leaf.png": "",
        "404.html": page("/404.html"),
        "sitemap.xml": sitemap("/", "/a/", "/b").body,
        "robots.txt": "Sitemap: {origin}/sitemap.xml",
    }
    audit = build(files, base_url=live.url(), external_links=True, allow_private=True)
    assert read(audit, live.url()) == ["/", "/a/", "/b"]
    assert found(audit) == []
    assert (audit.summary.status, audit.summary.standing, audit.summary.requests.total) == ("complete", "owner", 0)


def test_missing_files_and_the_wrong_letter_case_are_broken(build):
    audit = build({"index.html": page("/", "About.html", "about.html", "gone/"), "about.html": page("/about.html")})
    assert paths(audit.graph.broken) == ["/About.html", "/gone/"]


def test_relative_links_resolve_below_a_folder_that_was_linked_without_its_slash(build):
    audit = build({"index.html": page("/", "a"), "a/index.html": page("/a/", "b.html"), "a/b.html": page("/a/b.html")})
    assert (read(audit), audit.graph.broken) == (["/", "/a/", "/a/b.html"], [])


def test_files_that_no_link_reaches_are_orphans(build):
    files = {"index.html": page("/"), "old/index.html": page("/old/", "gone.html"), "node_modules/x.html": ""}
    audit = build(files)
    assert read(audit) == ["/", "/old/"]
    assert paths(audit.graph.orphans) == ["/old/"]
    assert paths(audit.graph.broken) == ["/old/gone.html"]


def test_a_file_that_is_linked_by_another_of_its_urls_is_no_orphan(build):
    files = {"index.html": page("/", "a", "b/index.html"), "a.html": page("/a"), "b/index.html": page("/b/index.html")}
    assert read(build(files)) == ["/", "/a", "/b/index.html"]


def test_an_unlinked_file_is_not_read_again_through_another(build):
    audit = build({"index.html": page("/"), "a.html": page("/a.html", "b"), "b.html": page("/b")})
    assert len(read(audit)) == 3


def test_a_folder_with_no_index_is_read(build):
    assert read(build({"a.html": page("/a.html")})) == ["/a.html"]


def test_a_missing_folder_is_refused():
    with pytest.raises(InputError, match="not a folder"):
        siteproof.audit("./nowhere")


def test_there_is_no_page_limit_unless_one_is_given(build):
    files = {"index.html": page("/"), **{f"p{number}.html": "<title>A page</title>" for number in range(520)}}
    assert build(files).summary.pages == 521
    limited = build({}, max_pages=5).summary
    assert (limited.pages, limited.status, limited.stop_reason) == (5, "partial", "page_limit")


def test_patterns_apply_to_unlinked_files(build):
    assert read(build({"index.html": page("/"), "drafts/a.html": page("/drafts/a.html")}, exclude=["/drafts"])) == ["/"]


def test_a_link_out_of_the_folder_is_neither_read_nor_broken(build, root):
    (root.parent / "private.html").write_text(page("/private.html"))
    try:
        (root / "out.html").symlink_to(root.parent / "private.html")
    except OSError:
        pytest.skip("this account may not make symbolic links")
    audit = build({"index.html": page("/", "out.html")})
    assert (read(audit), audit.graph.broken) == (["/"], [])
    assert [(*paths([one.url]), "private" in one.reason) for one in audit.blocked()] == [("/out.html", False)]


def test_a_folder_may_be_published_under_a_path(build, live):
    base = live.url("/docs/")
    files = {"index.html": page("/", "/docs/a.html", "/docs/gone.html", "/pricing"), "a.html": page("/a.html")}
    audit = build(files, base_url=base)
    assert (read(audit, base), paths(audit.graph.broken, base)) == (["/", "/a.html"], ["/gone.html"])


def test_a_link_beside_the_published_path_is_never_broken_unasked(build, serve):
    server = serve({"/pricing": page("/pricing")})
    settings = {"base_url": server.url("/docs/"), "external_links": True, "allow_network": ["127.0.0.1/32"]}
    assert [rule for rule in found(build({"index.html": page("/", "/pricing")}, **settings)) if "broken" in rule] == []


def test_external_links_are_checked(build, serve):
    other = serve({"/here": "Here"})
    files = {"index.html": page("/", other.url("/gone"))}
    audit = build(files, external_links=True, allow_network=["127.0.0.1/32"])
    assert [issue.target for issue in faults(audit) if "broken" in issue.rule_id] == [other.url("/gone")]
    assert audit.summary.requests.total == len(other.log)


def test_a_preview_hides_nothing_behind_its_noindex_and_disallow(build):
    noindex = '<meta name="robots" content="noindex">'
    files = {"index.html": page("/", "a.html", head=noindex), "a.html": page("/a.html", head=noindex, title=None)}
    audit = build({**files, "robots.txt": "User-agent: *\nDisallow: /"}, preview=True)
    assert len(list(audit.issues(rule="preview-not-indexable"))) == 1
    assert "title-missing" in found(audit)


def test_a_list_may_be_checked_against_a_folder(build, tmp_path):
    (tmp_path / "urls.txt").write_text("/a\n/gone\n")
    audit = build({"index.html": page("/"), "a.html": page("/a"), "b.html": page("/b")}, urls="urls.txt")
    assert [row.verdict for row in audit.url_list()] == ["ok", "broken"]
    assert read(audit) == ["/a"]


def test_unlinked_files_are_read_once_under_the_address_that_links_use(tmp_path):
    (tmp_path / "site" / "delete").mkdir(parents=True)
    files = {"index.html": "", "b.html": "", "z.html": '<a href="b">b</a>', "delete/index.html": ""}
    for name, body in files.items():
        (tmp_path / "site" / name).write_text(f"<title>{name}</title>{body}")
    with siteproof.audit(tmp_path / "site", external_links=False) as result:
        assert sorted(one.url.split("/", 3)[3] for one in result.pages()) == ["", "b", "delete/", "z.html"]
        assert (result.graph.nodes, result.graph.counts["orphans"]) == (4, 2)


def test_a_folder_with_no_html_is_refused(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(siteproof.InputError, match="holds no HTML file"):
        siteproof.audit(tmp_path / "empty")


def test_the_summary_names_the_folder_and_its_unlinked_files(root, capsys):
    for name in ("index.html", "lost.html"):
        (root / name).write_text(page(f"/{name}", canonical=None))
    assert main(["audit", str(root), "--no-external-links"]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert output.startswith(str(root.resolve()))
    assert main(["causes", "--rule", "orphan-page"]) == 0
    assert "/lost.html is linked from no other page" in capsys.readouterr().out
