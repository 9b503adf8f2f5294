"""Statuses, redirects and failures."""

from benchmarks.accuracy import markup, originals
from benchmarks.accuracy.edits import (
    asset,
    blame,
    body,
    configure,
    edit_response,
    fresh,
    head,
    header,
    link,
    redirect,
    swap,
    title,
    unlisted,
)
from benchmarks.accuracy.planters.international import lang
from benchmarks.accuracy.plot import Edit, Planter, Plot, edit
from benchmarks.accuracy.site import ORIGIN, Resource

OLD, OLDER = "/old/$slug/", "/older/$slug/"
FROM_OLD = link(OLD) + blame(OLD)
FAILS = ["broken-internal-link", "sitemap-url-not-ok"]


@edit
def catch_all(plot: Plot, status: int) -> None:
    text = originals.new_page(plot.site, "/", "Something went missing", "<p>Try the search box.</p>")
    plot.site.families["/"] = Resource(text, status=status)


@edit
def migrates(plot: Plot, old: str, new: str) -> None:
    plot.site.migration.append((ORIGIN + plot.fill(old), ORIGIN + plot.fill(new)))
    plot.touched.add(plot.fill(old))


def error_page(words: str) -> Edit:
    content = "<p>The address may be mistyped, or what stood here may have been moved.</p>"
    return fresh(content=content) + title(words) + swap(markup.H1, f"<h1>{words}</h1>")


PLANTERS = [
    Planter("server-error", [fresh() + edit_response(status=status) for status in (500, 502, 503, 504)], also=FAILS),
    Planter(
        "client-error",
        [fresh() + unlisted() + edit_response(status=status) for status in (400, 401, 403, 451)],
        also=FAILS,
    ),
    Planter("rate-limited", [fresh() + edit_response(status=429)], also=["sitemap-url-not-ok"], whole_site=True),
    Planter("page-timeout", [fresh() + edit_response(delay=4) + configure(settings={"timeout": 3})]),
    Planter(
        "page-unreachable",
        [fresh() + edit_response(hangs_up=True), fresh() + unlisted() + edit_response(hangs_up=True)],
    ),
    Planter(
        "soft-404",
        [
            *map(
                error_page,
                [
                    "404 - Page Not Found",
                    "Oops! That page can’t be found.",
                    "Страница не найдена",
                    "Seite nicht gefunden",
                ],
            ),
            fresh() + title("Page not found | The manual"),
            fresh(content="<p>Nothing here yet.</p>"),
        ],
        near=[
            title("Fixing 404 errors on your server"),
            title("Why a module is not found, and what to do"),
            fresh(content=f"<p>{'これは日本語で書かれた長い説明の文章です。' * 45}</p>") + lang("ja"),
        ],
        also=["thin-content", "title-length", "title-generic", "content-near-duplicate", "content-duplicate"],
    ),
    Planter(
        "redirect-chain",
        [
            redirect(OLD, OLDER) + redirect(OLDER, "$other") + FROM_OLD,
            redirect(OLD, f"$origin{OLDER}", 308)
            + redirect(OLDER, "/oldest/$slug")
            + redirect("/oldest/$slug", "$other")
            + FROM_OLD,
        ],
        near=[redirect(OLD, "$other") + link(OLD)],
        also=["link-to-redirect"],
        near_also=["link-to-redirect"],
    ),
    Planter(
        "redirect-loop",
        [redirect(OLD, OLD) + FROM_OLD, redirect(OLD, OLDER) + redirect(OLDER, OLD) + FROM_OLD],
        also=["link-to-redirect", "broken-internal-link"],
    ),
    Planter(
        "redirect-temporary",
        [redirect(OLD, "$other", 302) + FROM_OLD, redirect(OLD, "$origin$other", 307) + FROM_OLD],
        near=[redirect(OLD, "$other", 308) + link(OLD)],
        also=["link-to-redirect"],
        near_also=["link-to-redirect"],
    ),
    Planter(
        "redirect-to-home",
        [
            redirect("/products/$slug/manual/", "/")
            + link("/products/$slug/manual/")
            + blame("/products/$slug/manual/"),
            redirect(OLD, "$origin/") + FROM_OLD,
        ],
        near=[redirect("/index.html", "/") + link("/index.html")],
        also=["link-to-redirect"],
        near_also=["link-to-redirect"],
    ),
    Planter(
        "redirect-unexpected",
        [
            redirect(OLD, "$other") + migrates(OLD, "$path") + blame(OLD),
            migrates("$path", "$other"),
            migrates(OLD, "$path") + blame(OLD),
        ],
        near=[redirect(OLD, "$path") + migrates(OLD, "$path")],
    ),
    Planter(
        "missing-page-returns-200",
        [catch_all(200)],
        near=[catch_all(410)],
        also=["llms-txt-invalid", "soft-404"],
        whole_site=True,
    ),
    Planter("host-variant-not-redirected", [configure(redirects_twin=False)], whole_site=True),
    Planter(
        "content-type-wrong",
        [
            fresh() + header("Content-Type", "text/plain"),
            fresh() + header("Content-Type", "application/octet-stream"),
            asset("/$slug.css", 1, {"Content-Type": "text/html"}) + head('<link rel="stylesheet" href="/$slug.css">'),
            asset("/$slug.js", 1, {"Content-Type": "text/html"}) + body('<script src="/$slug.js"></script>'),
        ],
        near=[
            header("Content-Type", "TEXT/HTML;charset=UTF-8"),
            asset("/$slug.js", 1, {"Content-Type": "application/x-javascript"})
            + body('<script src="/$slug.js"></script>'),
            link("/planted/guide.pdf"),
        ],
    ),
]
