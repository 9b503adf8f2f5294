"""What the HTML report says, as a reader without scripts has it."""

import io
import re
import tracemalloc
from html import unescape
from itertools import pairwise

import pytest
from msgspec.structs import replace

import siteproof
from siteproof.model.results.records import Evidence
from siteproof.report.html import write
from siteproof.report.html.click_map import WIDTH, click_map
from siteproof.report.html.environment import is_linkable, shown_path
from siteproof.report.html.survey import Survey
from tests.support.pages import page, sitemap
from tests.support.server import redirect


class Altered:
    def __init__(self, audit, **parts):
        self.__dict__.update(parts, _audit=audit)

    def __getattr__(self, name):
        return getattr(self._audit, name)


def html_of(audit):
    out = io.BytesIO()
    write(out, audit)
    return out.getvalue().decode()


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html.partition("<body>")[2])).split())


@pytest.fixture
def small(serve, audit):
    return audit(serve({"/": page("/", "/a", "/gone"), "/a": page("/a", "/", description=None)}))


def test_a_cause_has_its_fix_reason_source_and_evidence(small):
    html, rule = html_of(small), small.rule_help()["broken-internal-link"]
    cause = next(small.causes("broken-internal-link"))
    assert cause.why.startswith(rule.why.partition(".")[0])
    for part in (cause.title, cause.fix, cause.why, '<a href="/gone">topic</a>', f"{small.summary.score} out of 100"):
        assert part in text_of(html)
    assert f'href="{rule.source}"' in html


def test_parts_with_nothing_to_say_are_left_out(small):
    sections = re.findall('<section id="(.*?)"', html_of(small))
    assert " ".join(sections) == "summary fix templates not-checked scores responses structure sitemap pages"
    assert "No sitemap was found, so coverage was not checked." in text_of(html_of(small))


def test_a_cause_of_the_whole_site_is_not_counted_in_pages(tmp_path):
    (tmp_path / "siteproof.toml").write_text("")
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist/index.html").write_text(page("/", canonical=None, description=None))
    with siteproof.audit(tmp_path / "dist", external_links=False) as audit:
        text = text_of(html_of(audit))
        assert f"{next(audit.causes('sitemap-missing')).title} whole site" in text
        assert f"{next(audit.causes('meta-description-missing')).title} 1 page" in text


def test_it_names_no_command_that_needs_a_stored_audit(small):
    assert "-o issues.csv" in text_of(html_of(small))
    assert "siteproof report" not in html_of(small)


def test_a_partial_audit_says_so_first(serve, audit):
    partial = audit(serve({"/": page("/", "/a", "/b"), "*": page("/a")}), max_pages=1)
    text = text_of(html_of(partial))
    assert "Partial audit. The audit did not see the whole site" in text.partition("out of 100")[0]
    assert "The audit in figures Read 1 of about 3 pages" in text


def test_an_audit_with_no_score_and_no_pages_is_still_a_report(small):
    summary = replace(small.summary, score=None, scores={}, issue_counts={})
    text = text_of(html_of(Altered(small, summary=summary, causes=list, issues=list, pages=list)))
    assert "No score" in text
    assert "nothing to fix in what it could check" in text


def test_a_folder_shows_paths_and_neither_its_stand_in_origin_nor_its_place(tmp_path):
    folder = tmp_path / "dist"
    folder.mkdir()
    (folder / "index.html").write_text(page("/", "/about.html", "/gone", canonical=None))
    (folder / "about.html").write_text(page("/about.html", canonical="/elsewhere"))
    with siteproof.audit(folder, external_links=False) as audit:
        html = html_of(audit)
    assert '<span class="url">/about.html</span>' in html
    assert "<h1><bdi>dist</bdi></h1>" in html
    assert "folder.invalid" not in html
    assert tmp_path.name not in html


def test_the_failed_rows_of_a_url_list_come_first(serve, tmp_path):
    server = serve({"/": page("/"), "/old": redirect("/")})
    rows = tmp_path / "urls.txt"
    rows.write_text("\n".join(map(server.url, ("/", "/old", "/gone"))))
    with siteproof.audit(urls=str(rows), allow_private=True) as audit:
        table = html_of(audit).partition('id="url-list"')[2].partition("</section>")[0]
    assert re.findall(r'data-tags="(\w+)"><td class="n">(\d)', table) == [("broken", "3"), ("ok", "1"), ("ok", "2")]


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        " https://example.com/",
        "data:text/html,hello",
        "file:///etc/hosts",
        "//example.com/",
        "http://folder.invalid/a",
        "https://example.com/\u202egpj.exe",
        "https://example.com/" + "a" * 2000,
    ],
    ids=lambda url: ascii(url[:24]),
)
def test_only_plain_web_addresses_are_links(url):
    assert is_linkable("https://example.com/?a=1&b=2")
    assert not is_linkable(url)


def test_paths_show_letters_but_keep_the_escapes_of_controls():
    origin = "https://example.com"
    assert shown_path(f"{origin}/caf%C3%A9%2F%20", origin) == "/café%2F%20"
    assert shown_path(f"{origin}/%E2%80%AEa%FF", origin) == "/%E2%80%AEa%FF"


def picture_of(template, parents):
    """`parents` gives each path the one that it is reached from."""
    survey, depths = Survey("https://example.com"), {None: -1}
    for path, parent in parents.items():
        depths[path] = depths[parent] + 1
        source = parent and survey.origin + parent
        survey.add(replace(template, url=survey.origin + path, depth=depths[path], reached_from=source))
    return survey.sections(), click_map(survey)


def test_a_small_site_is_drawn_page_by_page(small):
    _, picture = picture_of(next(small.pages()), {"/": None, "/a": "/", "/b": "/", "/b/1": "/b"})
    _, second, third = picture.columns
    assert [box.url for box in second.boxes] == ["https://example.com/a", "https://example.com/b"]
    assert list(third.boxes[0].sources) == [second.boxes[1]]


def test_a_folder_that_holds_most_of_the_site_is_split_into_sections(small):
    parents = {"/": None} | {f"/en/{('shop', 'shop', 'blog')[n % 3]}/{n}/": "/" for n in range(300)}
    sections, picture = picture_of(next(small.pages()), parents)
    assert [(one.folder, one.pages) for one in sections] == [("/en/shop/", 200), ("/en/blog/", 100), ("/", 1)]
    assert [box.pages for box in picture.columns[1].boxes] == [200, 100]


def test_a_wide_and_deep_site_is_drawn_whole_with_no_box_on_another(small):
    paths = ["/", *(f"/s{n % 40}/{n}" for n in range(1, 3000))]
    parents = {path: paths[(n - 1) // 3] if n else None for n, path in enumerate(paths)}
    _, picture = picture_of(next(small.pages()), parents)
    assert sum(column.pages for column in picture.columns) == 3000
    assert picture.columns[-1].goes_deeper
    assert picture.width <= WIDTH
    for column in picture.columns:
        assert len(column.boxes) <= 12
        assert all(above.y + above.height < below.y for above, below in pairwise(column.boxes))
        assert column.boxes[-1].y + column.boxes[-1].height <= picture.height


def enlarged(audit, size, padding=""):
    """As many pages as causes. All but the last cause are of one rule."""
    home, cause = next(audit.pages()), next(audit.causes("broken-internal-link"))
    issue, last = next(audit.issues(cause=cause.id)), next(audit.causes("meta-description-missing"))

    def url(n):
        return f"{home.url}s{n % 50}/{n}{padding}"

    def pages():
        for n in range(size):
            columns = {f"column{k}": [padding] for k in range(12)} if padding else {}
            yield replace(home, url=url(n), title=padding, depth=n % 7, reached_from=url(n // 9), extracted=columns)

    def causes():
        yield from (replace(cause, id=f"{n:x}", title=f"Cause {n}{padding}", pages=60) for n in range(size - 1))
        yield last

    def issues(cause=None):
        for n in range(60 if cause else size):
            yield replace(issue, url=url(n), detail=padding, evidence=Evidence(1, f"{n}{padding}"))

    return Altered(audit, pages=pages, causes=causes, issues=issues)


def test_a_large_audit_says_what_it_leaves_to_the_csv_and_keeps_every_rule(small):
    large = enlarged(small, 20_000)
    tracemalloc.start()
    try:
        html = html_of(large)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 25e6
    text = text_of(html)
    assert "holds 101 of 20,000 causes" in text
    assert "broken-internal-link: 19,899" in text
    assert next(small.causes("meta-description-missing")).title in text
    assert "holds 5,000 of 20,000 URLs" in text
    assert "They are all in the CSV that siteproof writes with -o pages.csv" in text


def test_the_longest_texts_cannot_take_it_over_10_mb(small):
    html = html_of(enlarged(small, 6000, padding="&" * 900))
    assert len(html.encode()) < 10e6
    rows = html.partition('id="pages"')[2].count("<tr data-tags")
    assert f"holds {rows:,} of 6,000 URLs and the first 10 extracted columns" in text_of(html)


def test_a_page_that_only_had_its_status_checked_is_not_called_unindexable(serve, audit):
    hidden = page("/hidden", head='<meta name="robots" content="noindex">')
    routes = {"/": page("/", "/hidden", "/later"), "/hidden": hidden, "/later": page("/later")}
    server = serve(routes | {"/sitemap.xml": sitemap("/", "/hidden", "/later")})
    text = text_of(html_of(audit(server, max_pages=2)))
    assert "/later 200 not read" in text
    assert "at /hidden 200 not indexable" in text
