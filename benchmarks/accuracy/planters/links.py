"""Links, what they lead to, and the shape of the graph."""

import html
import re
from itertools import product

from benchmarks.accuracy import markup, originals
from benchmarks.accuracy.edits import (
    asset,
    at,
    blame,
    body,
    code,
    file,
    fresh,
    head,
    image,
    link,
    listed,
    redirect,
    robots,
    swap_all,
)
from benchmarks.accuracy.plot import Edit, Planter, Plot, edit
from benchmarks.accuracy.site import HOST, PARTNER_HOST, Resource, entry

GONE = "/gone/$slug/"
ANCHOR_TAGS = rf"</?a\b{markup.ATTRIBUTES}>"


@edit
def check_partner(plot: Plot) -> None:
    """Turns external checks on, having first taken out every tag that names a real external address."""
    is_ours = rf"{re.escape(HOST)}|{re.escape(PARTNER_HOST)}/planted/"
    external = rf"""(?i)<\w+\b(?=[^>]*\s(?:href|src|srcset)=["'\s]*(?:https?:)?//(?!{is_ours})){markup.ATTRIBUTES}>"""
    for page in plot.site.pages():
        page.text = re.sub(external, "", page.text)
    plot.site.settings["external_links"] = True


@edit
def buried(plot: Plot, clicks: int) -> None:
    plot.path = "/"
    for step in range(clicks):
        fresh(f"/$slug/step{step}/").apply(plot)


@edit
def endless(plot: Plot, address: str) -> None:
    """Every address under one folder answers with the same page, and that links to `address`."""
    content = f'{originals.prose(plot.site, plot.rng)}<p><a href="{address}">Further listings</a></p>'
    plot.site.families["/listings/"] = Resource(originals.new_page(plot.site, "$here", "Our listings", content))
    link("/listings/").apply(plot)


@edit
def filtered(plot: Plot, spelling: str, tag: str = "") -> None:
    """Adds a listing with two filters that combine. `spelling` writes one choice, and each view has the `tag`."""
    base, items = plot.fill("/range/$slug/"), plot.rng.sample(plot.site.real_pages, 9)

    def address(colour: str, cut: str) -> str:
        choices = [spelling.format(name, value) for name, value in (("shade", colour), ("cut", cut)) if value]
        return base + ("?" + "&".join(choices) if choices and "=" in spelling else "".join(choices))

    colours, cuts = ("", "red", "tan", "sage"), ("", "slim", "wide", "long")
    for colour, cut in product(colours, cuts):
        views = [*(address(one, cut) for one in colours[1:]), *(address(colour, one) for one in cuts[1:])]
        content = "".join(f'<a href="{html.escape(view)}">Choice {number}</a> ' for number, view in enumerate(views))
        content += "<ul>" + "".join(
            f'<li class="card"><h2><a href="{item}">Chapter {item}</a></h2><p>Updated in 2024.</p></li>'
            for number, item in enumerate(items)
            if colour in ("", colours[1 + number % 3]) and cut in ("", cuts[1 + number // 3])
        )
        path = address(colour, cut)
        text = originals.new_page(plot.site, html.escape(path), plot.fill("The $slug range"), f"{content}</ul>")
        plot.put(path, Resource(text.replace("</head>", f"{tag}</head>") if colour or cut else text))
    link(base).apply(plot)
    plot.path = base
    listed(entry(base)).apply(plot)


def partner_responds(status: int) -> Edit:
    return file("$partner/planted/$slug", status=status) + link("$partner/planted/$slug") + check_partner()


PLANTERS = [
    Planter(
        "broken-internal-link",
        [
            link(GONE),
            link("$slug.html#usage"),
            body("<p><A HREF=$origin/downloads/$slug.pdf>The printed edition</A></p>"),
            file(GONE, status=410) + link(GONE, attributes='target="_blank"'),
            file(GONE, status=500) + link(GONE),
            redirect("/old/$slug/", GONE) + link("/old/$slug/"),
        ],
        near=[
            link("/cdn-cgi/l/email-protection#a1c8cfc7ce", "our address"),
            link("mailto:help@planted.example", "our address"),
            body(f'<!-- <a href="{GONE}">An old page</a> -->'),
            code(f'<a href="{GONE}">An example</a>'),
            link(" $other\n"),
        ],
        also=["server-error", "link-to-redirect"],
    ),
    Planter(
        "broken-external-link",
        [partner_responds(404), partner_responds(410)],
        near=[partner_responds(200), partner_responds(403), partner_responds(999)],
    ),
    Planter(
        "broken-fragment",
        [
            link("#$slug"),
            link("$other#$slug"),
            link("$origin$other#Setup") + at("$other", body('<p id="setup">First steps.</p>')),
        ],
        near=[
            link("#top", "the top of the page"),
            link("$other#$slug") + at("$other", body('<a name="$slug"></a>')),
            link("#caf%C3%A9") + body('<p id="café">A place to sit.</p>'),
            link("$other#:~:text=the"),
            link("/planted/guide.pdf#page=3"),
        ],
    ),
    Planter(
        "broken-resource",
        [
            image("/images/$slug.webp"),
            head('<link rel="stylesheet" href="/css/$slug.css">'),
            body("<script src=/js/$slug.js></script>"),
            image(
                attributes='srcset="/planted/photo.webp 1x, /images/$slug.webp 2x" alt="A chart" width="64" height="48"'
            ),
            body('<video controls width="640" height="360"><source src="/media/$slug.mp4" type="video/mp4"></video>'),
            file("/js/$slug.js", status=500) + head('<script defer src="/js/$slug.js"></script>'),
        ],
        near=[
            image("data:image/gif;base64,R0lGODlhAQABAAAAACw="),
            asset("/images/$slug%20one.webp") + image("/images/$slug one.webp"),
            head('<link rel="preconnect" href="$partner">'),
            code('<img src="/images/missing.png">'),
        ],
    ),
    Planter(
        "link-invalid",
        [
            link("https://"),
            link("https://partner .example/page"),
            link("https://partner.example:port/"),
            link("htps://partner.example/"),
            link("https://[your-domain]/setup"),
        ],
        near=[
            link("tel:+15555550100"),
            link("//partner.example/page"),
            link("https://bücher.example/"),
            link("vscode://file/notes.txt"),
            link("sms:+15555550100"),
        ],
    ),
    Planter(
        "link-not-crawlable",
        [
            link("javascript:goTo('$other')"),
            body("<p><a onclick=\"location.href='$other'\">The next chapter</a></p>"),
            body('<p><a routerLink="$other">The next chapter</a></p>'),
            body('<p><span href="$other">The next chapter</span></p>'),
        ],
        near=[
            body('<a id="$slug"></a>'),
            link("$other", attributes='onclick="track()"'),
            body('<button type="button" onclick="print()">Print</button>'),
        ],
    ),
    Planter(
        "link-text-generic",
        [link("$other", text) for text in ("click here", "Read more", "here", "<b>Learn more</b> »", "CLICK HERE")],
        near=[
            link("$other", "Read more about installing"),
            link("$other", "Here documents"),
            link("$other", 'Read more<span class="sr-only"> about installing</span>'),
        ],
    ),
    Planter(
        "link-internal-nofollow",
        [link("$other", attributes='rel="nofollow"'), link("$origin$other", attributes="rel='noopener NoFollow'")],
        near=[
            link("$partner/offer", attributes='rel="nofollow sponsored"'),
            link("$other", attributes='rel="noopener"'),
        ],
    ),
    Planter(
        "link-to-dev-host",
        [
            link(url)
            for url in (
                "http://localhost:3000/pricing",
                "http://127.0.0.1:8000/docs/",
                "http://192.168.1.20/admin/",
                "https://staging.planted.example/pricing/",
                "http://shop.local/basket",
            )
        ],
        near=[
            code("curl http://localhost:3000/"),
            link("https://developer.partner.example/"),
            link("$partner/localhost-tips"),
        ],
        also=["link-insecure"],
    ),
    Planter(
        "link-insecure",
        [link("http://$host$other"), link("HTTP://$host/")],
        near=[link("//$host$other"), body('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"></svg>')],
        also=["link-to-redirect"],
    ),
    Planter(
        "link-to-redirect",
        [
            redirect("/old/$slug/", "$other") + link("/old/$slug/"),
            fresh() + redirect("/notes/$slug", "$path", 308) + at("$other", link("/notes/$slug")) + blame("$other"),
        ],
    ),
    Planter(
        "link-to-disallowed",
        [link("/private/$slug/"), robots("User-agent: *\nDisallow: /*-draft.html") + link("/$slug-draft.html")],
        near=[fresh("/private-notes/"), robots("User-agent: *\nDisallow: /*?print=") + link("$other?print=1")],
        also=["audit-blocked"],
        whole_site=True,
    ),
    Planter(
        "orphan-page",
        [fresh(linked=False), fresh("/landing/$slug.html", linked=False) + link("$path", "this page's own address")],
        near=[fresh() + fresh("/notes/$slug/more/")],
    ),
    Planter("page-too-deep", [buried(9)], near=[buried(3)]),
    Planter(
        "dead-end-page",
        [fresh() + swap_all(ANCHOR_TAGS), fresh() + swap_all(ANCHOR_TAGS) + link("$partner/")],
        near=[fresh() + swap_all(ANCHOR_TAGS) + link("/", "the front page")],
    ),
    Planter(
        "facet-explosion",
        [filtered("{}={}"), filtered("{}/{}/"), filtered("{}-{}/")],
        near=[filtered("{}={}", '<meta name="robots" content="noindex, follow">')],
        also=["facet-indexable", "thin-content"],
        near_also=["thin-content"],
        whole_site=True,
    ),
    Planter(
        "crawl-trap",
        [endless("more/"), endless("archive/all/")],
        near=[fresh("/item?id=1") + fresh("/item?id=2") + fresh("/item?id=3")],
        also=[
            "title-duplicate",
            "meta-description-duplicate",
            "h1-duplicate",
            "content-duplicate",
            "page-missing-from-sitemap",
            "page-too-deep",
        ],
        whole_site=True,
    ),
]
