from tests.rules.cases.kinds import Pages, Sites, body, edit, file, meta
from tests.support.pages import page, robots, sitemap
from tests.support.server import Reply, redirect
from tests.support.variant_sites import NOINDEX, Shop

TARGETS = {
    "/fine": page("/fine", body='<h2 id="café">A</h2><a name="old"></a>'),
    "/moved": redirect("/fine"),
    "/hidden": page("/hidden", head=meta("robots", "noindex")),
    "/a.pdf": file("application/pdf"),
    "/app": '<div id="root"></div><script>start()</script>',
    "/refused": Reply(status=403),
    "https://other.test/fine": page(),
}
OFFLINE = {"external_links": False}


def link(href, text="A topic", more=""):
    return body(f'<a href="{href}"{more}>{text}</a>')


def shop(**changes):
    site = Shop(categories=("kengat",), products=4, **changes)
    return {**site.routes, "/": site.respond("/"), "settings": {"max_pages": 18, "max_checks": 0}}


def chain(length):
    paths = ["/", *(f"/step-{number}" for number in range(length))]
    return {path: page(path, *paths[index + 1 : index + 2]) for index, path in enumerate(paths)}


CASES = [
    Pages("broken-internal-link", [link("/gone")], [link("/refused"), link("/cdn-cgi/l/email-protection#1")], TARGETS),
    Pages("broken-external-link", [link("https://other.test/gone")], [link("https://other.test/fine")], TARGETS),
    Pages("broken-resource", [body('<img src="/gone.png" alt="">')], [body('<img src="/refused" alt="">')], TARGETS),
    Pages(
        "broken-fragment",
        [link("#gone"), link("/fine#gone"), link("/moved#gone"), link("/fine#Old")],
        [
            *(link(href) for href in ("#", "#top", "#!/cart", "/fine#caf%C3%A9", "/moved#old", "/fine#:~:text=a")),
            *(link(href) for href in ("/a.pdf#page", "/app#later", "/gone#a", "https://other.test/fine#a")),
            link("#elementor-action%3Aaction%3Dpopup%3Aopen"),
            body('<a href="#here">A topic</a><p id="here">'),
        ],
        TARGETS,
    ),
    Pages(
        "link-invalid",
        [
            link(href)
            for href in (
                "http://",
                "https://exa mple.test/",
                "htp://a.test/",
                "mailto:",
                "mail:a@site.test",
                "file:///a",
                "https://https://a.test",
            )
        ],
        [
            link(href)
            for href in ("", "mailto:a%40example.com", "mailto:?subject=a", "tel:+1", "whatsapp://send", "/a b")
        ],
        settings=OFFLINE,
    ),
    Pages(
        "link-not-crawlable",
        [link("javascript:go(1)"), body('<span href="/">A topic</span>'), body('<a onclick="go(1)">A topic</a>')],
        [
            link("/", more=' onclick="go(1)"'),
            link("javascript:;", more=' role="button"'),
            link("javascript:;", more=' aria-haspopup="true"'),
            link("javascript:window.print()"),
            link("javascript:;", more=' class="js-toggle"'),
            body('<a id="place">A</a>'),
        ],
    ),
    Pages(
        "link-text-generic",
        [
            link("/fine", "Click here"),
            link("/fine", "[Read more]"),
            link("/fine", "Read&nbsp;more"),
            link("/fine", " Read more » "),
            body('<a href="/fine">Tea</a><a href="/fine">here</a>'),
        ],
        [
            link("/fine", "Read more about tea"),
            link("/fine", "More", ' aria-label="Tea"'),
            link("/fine", "<code>this</code>"),
        ],
        TARGETS,
    ),
    Pages(
        "link-internal-nofollow",
        [link("/fine", more=' rel="noopener NoFollow"')],
        [link(href, more=' rel="nofollow"') for href in ("https://other.test/fine", "/login", "/hidden", "/a.pdf")],
        TARGETS,
    ),
    Pages(
        "link-to-dev-host",
        [
            *(link(url) for url in ("http://localhost:3000/", "http://192.168.0.5/", "https://staging.site.test/a")),
            link("https://dev.site.test/trip-0"),
            link("https://www.staging2.site.test/"),
            body('<img src="https://dev.site.test/a.png" alt="">'),
            body('<img src="http://shop.local/a.png" alt="">'),
        ],
        [
            link("http://localhost:3000/", "localhost:3000"),
            link("https://dev.example.com/"),
            link("https://dev.site.test/"),
            link("https://dev.site.test/api/reference"),
            link("https://www.site.test/"),
        ],
        settings=OFFLINE,
    ),
    Pages("link-insecure", [link("http://site.test/fine")], [link("https://other.test/fine")], settings=OFFLINE),
    Pages("link-to-redirect", [link("/moved")], [link("/fine")], TARGETS),
    Pages(
        "link-to-disallowed",
        [link("/closed")],
        [link("/other")],
        {"/robots.txt": robots("User-agent: *\nDisallow: /closed\n\nUser-agent: OtherBot\nDisallow: /other")},
    ),
    Pages(
        "dead-end-page",
        [edit('href="/"', 'href="#top"'), edit('href="/"', 'href="https://other.test/fine"')],
        [{}],
        TARGETS,
    ),
    Pages(
        "url-session-id",
        [link("/fine?PHPSESSID=0123456789abcdef"), link("/fine;jsessionid=0123")],
        [link("/fine?session=keynote"), link("https://other.test/fine?phpsessid=1")],
        TARGETS,
    ),
    Pages(
        "url-tracking-internal",
        [link("/fine?utm_source=menu")],
        [link("/fine?source=menu"), link("https://other.test/fine?utm_source=us")],
        TARGETS,
    ),
    Sites(
        "orphan-page",
        [{"/": page("/"), "/lost": page("/lost", "/"), "/sitemap.xml": sitemap("/", "/lost")}],
        [{"/": page("/", "/moved"), **TARGETS, "/sitemap.xml": sitemap("/", "/fine", "/hidden")}],
    ),
    Sites("page-too-deep", [chain(5)], [chain(4), chain(5) | {"/step-0": page("/step-0", "/step-1", "/step-4")}]),
    Sites(
        "crawl-trap",
        [{"/": page("/", "more/"), "*": page("/", "more/", canonical=None)}],
        [{f"/item?id={number}": page(f"/item?id={number}") for number in range(40)}],
    ),
    Sites("facet-explosion", [shop()], [shop(head_for=lambda chosen, path: NOINDEX)]),
]
