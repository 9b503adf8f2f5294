import pytest

from siteproof.model.known.error_titles import reports_missing_page
from tests.support.pages import page, sitemap
from tests.support.server import Reply, redirect


def test_only_the_last_attempt_makes_a_server_error(check):
    answers = iter([Reply(status=500), page("/flaky")])
    site = check({"/down": Reply(status=502), "/flaky": lambda handler: next(answers)}, attempts=2)
    assert site.pages("server-error") == ["/down"]
    issue = site.issue("server-error", "/down")
    assert issue.detail == "The page answered 502 after 2 attempts."
    assert issue.evidence.snippet == "HTTP 502 Bad Gateway"


def test_client_errors_that_no_other_rule_reports(check):
    site = check(
        {
            "/": page("/", "/members", "/bad", "/linked-gone", "/moved", "/copy"),
            "/members": Reply(status=403),
            "/bad": Reply(status=400),
            "/linked-gone": Reply(status=410),
            "/moved": redirect("/moved-and-gone"),
            "/copy": page("/copy", canonical="/only-a-canonical"),
            "/sitemap.xml": sitemap("/listed-gone"),
        }
    )
    assert site.pages("client-error") == ["/bad", "/members", "/only-a-canonical"]
    assert site.issue("client-error", "/members").evidence.snippet == "HTTP 403 Forbidden"


def test_a_timeout(check):
    site = check({"/slow": Reply(page("/slow"), delay=3)}, timeout=1)
    assert site.failed_rules() == {"page-timeout"}
    assert site.issue("page-timeout", "/slow").evidence.snippet == "no complete answer in 1 s"


def test_a_dropped_connection(check):
    site = check({"/dropped": lambda handler: None})
    assert site.issue("page-unreachable", "/dropped").evidence.snippet == "the connection was dropped"
    assert site.outcome("page-timeout") == site.outcome("rate-limited") == "pass"


def test_throttling_is_no_error_of_the_page(check):
    site = check({"/busy": Reply(status=429)}, rate_limit_attempts=1)
    assert site.failed_rules() == {"rate-limited"}
    assert site.issue("rate-limited", "/busy").evidence.snippet == "HTTP 429 Too Many Requests"


def test_a_chain_stands_on_each_url_that_leads_into_it(check):
    site = check(
        {
            "/": page("/", "/a", "/c", "/single"),
            "/a": redirect("/b"),
            "/b": redirect("/c", 302),
            "/c": redirect("/d"),
            "/d": redirect("/end"),
            "/single": redirect("/end"),
            "/end": page("/end"),
        }
    )
    assert site.targets("redirect-chain") == [("/a", "/end"), ("/c", "/end")]
    assert site.issue("redirect-chain", "/c").evidence.snippet == "HTTP 301: /c -> /d -> /end"
    assert site.failed_rules() == {"redirect-chain"}


def test_a_chain_past_the_limit_may_or_may_not_loop(check):
    hops = {f"/{number}": redirect(f"/{number + 1}") for number in range(10)}
    site = check({"/": page("/", "/0"), **hops}, max_redirects=2)
    assert site.issue("redirect-chain", "/0").detail == "The URL takes at least 3 redirects."
    assert "not followed to its end" in site.why_not_checked("redirect-loop")


def test_loops(check):
    site = check(
        {"/": page("/", "/a", "/self"), "/a": redirect("/b"), "/b": redirect("/a"), "/self": redirect("/self")}
    )
    assert site.pages("redirect-loop") == ["/a", "/self"]
    assert site.issue("redirect-loop", "/a").evidence.snippet == "HTTP 301: /a -> /b -> /a"
    assert site.failed_rules() == {"redirect-loop"}


def test_a_redirect_to_itself_that_sets_a_cookie_is_no_loop(check):
    def gate(handler):
        return page("/x") if handler.headers["Cookie"] else redirect("/x", 302, **{"Set-Cookie": "seen=1"})

    site = check({"/x": gate})
    assert site.failed_rules() == set()
    assert site.outcome("redirect-loop") == "pass"


def test_a_link_with_its_slash_meets_no_redirect(check):
    site = check({"/": page("/", "/team/"), "/team": redirect("/team/"), "/team/": page("/team/")})
    assert site.failed_rules() == set()


def test_soft_404s(check):
    site = check(
        {
            "/": page("/", "/titled", "/empty", "/enough", "/form", "/photo", "/frames", "/ja", "/guide", words=0),
            "/titled": page("/titled", title="Page not found | Example"),
            "/empty": page("/empty", h1=None, words=29),
            "/enough": page("/enough", h1=None, words=30),
            "/form": page("/form", words=2, body="<form><input></form>"),
            "/photo": page("/photo", words=2, body='<img src="/a.png" alt="">'),
            "/frames": '<title>Frames</title><frameset><frame src="/form"></frameset>',
            "/ja": page("/ja", words=0, body="日本語の文章です。" * 100),
            "/guide": page("/guide", title="Fixing 404 errors on your server", words=800),
        }
    )
    assert site.pages("soft-404") == ["/empty", "/titled"]
    assert site.issue("soft-404", "/titled").evidence.snippet == "<title>Page not found | Example</title>"
    assert "only 29 words" in site.issue("soft-404", "/empty").detail


@pytest.mark.parametrize(
    "title",
    [
        "404",
        "Not Found",
        "Error 404 (Not Found)!",
        "Example Shop - 404 Page Not Found",
        "Oops! That page can’t be found.",
        "Sorry, we couldn't find that page",
        "The page you were looking for doesn't exist (404)",
        "Product not found — Example",
        "Страница не найдена",
        "Ошибка 404: такой страницы не существует",
        "Seite nicht gefunden",
        "Page introuvable",
        "Página no encontrada",
        "Página não encontrada",
        "Pagina non trovata",
        "Nie znaleziono strony",
        "Sayfa bulunamadı",
        "ページが見つかりません",
        "页面不存在",
        "페이지를 찾을 수 없습니다",
        "الصفحة غير موجودة",
        "पेज नहीं मिला",
    ],
)
def test_titles_that_report_a_missing_page(title):
    assert reports_missing_page(title, is_long=False)


@pytest.mark.parametrize(
    "title",
    [
        "Fixing 404 errors on your server",
        "404 Not Found: what it means",
        "Peugeot 404",
        "Order 14040",
        "404 Media",
        "Module not found in a virtual environment",
        "Lost and found",
        "Error handling | Page one",
        "Как исправить ошибку «страница не найдена»",
    ],
)
def test_titles_that_only_mention_it(title):
    assert not reports_missing_page(title, is_long=False)


def test_a_long_page_must_say_what_is_missing():
    assert not reports_missing_page("404 Not Found - HTTP reference", is_long=True)
    assert reports_missing_page("Page not found - A shop with a very large menu", is_long=True)
