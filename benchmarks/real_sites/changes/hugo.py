"""Changes to Hugo's site, whose HTML is minified."""

from benchmarks.real_sites.application import Change, Edit, Pair
from benchmarks.real_sites.changes.edits import after, append, before, replace, server

THEME = "_vendor/github.com/gohugoio/gohugoioTheme/layouts"
BASE = f"{THEME}/_default/baseof.html"
HEAD = f"{THEME}/partials/head-additions.html"
FOOTER = f"{THEME}/partials/site-footer.html"
DOC = f"{THEME}/_default/page.html"
NEWS = f"{THEME}/news/single.html"
SHOWCASE = f"{THEME}/showcase/single.html"
CARD = "layouts/partials/boxes-section-summaries.html"

SOURCE_LINK = Change(
    "each docs page links to a Markdown version that is not built",
    before(DOC, "</header>", '<a href="{{ .RelPermalink }}index.md" class="f6 link">View as Markdown</a>'),
)
COMMENTS_LINK = Change(
    "each news post links to comments that are not built",
    before(NEWS, "</aside>", '<a href="{{ .RelPermalink }}comments/" class="f6 link">Comments</a>'),
)
FOOTER_LOGO = Change("the footer's logo has its old name", replace(FOOTER, "logo-wide.svg", "logo-full.svg"))
CARD_IMAGE = Change(
    "each card shows a thumbnail that is not built",
    before(
        CARD,
        '<h1 class="near-black f3">',
        '<img src="{{ .context.RelPermalink }}thumb.png" alt="" width="80" height="80">',
    ),
)
NEWS_ICON = Change(
    "news posts get an icon link with no name",
    before(NEWS, "</header>", '<a href="/news/index.xml"><i class="icon-feed"></i></a>'),
)
FOOTER_ICON = Change(
    "the footer gets an icon link with no name",
    before(FOOTER, "</footer>", '<a href="/"><i class="icon-home"></i></a>'),
)
DOC_SKIP = Change(
    "the docs template links to an anchor that was renamed",
    before(DOC, "</header>", '<a href="#article-body" class="f6 link">Skip to the text</a>'),
)
SHOWCASE_SKIP = Change(
    "the showcase template links to an anchor that was removed",
    after(SHOWCASE, '<h1 class="f2-fluid mt0">{{.Title}}</h1>', '<a href="#screenshots">Screenshots</a>'),
)
OLD_ADDRESS = Change(
    "the footer links to an address that redirects",
    before(FOOTER, "</footer>", '<a href="/docs/" class="link light-gray">Documentation</a>'),
    server("docs", "rewrite ^/docs/$ /documentation/ permanent;"),
)
NEWS_CANONICAL = Change(
    "news posts name a canonical under the blog's old path",
    append(
        HEAD,
        '{{ if and .IsPage (eq .Section "news") }}'
        '<link rel="canonical" href="{{ replace .Permalink "/news/" "/blog/" }}">{{ end }}',
    ),
)
PAGE_CANONICAL = Change(
    "one page names a canonical with a typing mistake",
    before(BASE, "</head>", '{{ with .Params.canonical }}<link rel="canonical" href="{{ absURL . }}">{{ end }}'),
    Edit("content/en/hugo-pipes/babel.md", r"\A---\n", "---\ncanonical: /hugo-pipes/bable/\n"),
)

FAULTS = [
    *(SOURCE_LINK, FOOTER_LOGO, CARD_IMAGE, NEWS_ICON, DOC_SKIP, NEWS_CANONICAL, OLD_ADDRESS),
    Change(
        "a page moves, and the pages that link to it are not updated",
        Edit("content/en/getting-started/configuration.md", r"\A---\n", "---\nslug: site-configuration\n"),
    ),
    Change(
        "the logo links to index.html",
        replace(f"{THEME}/partials/site-nav.html", 'href="https://gohugo.io/"', 'href="/index.html"'),
    ),
    Change("the base layout loses its lang", Edit(BASE, r'(?s)lang="\{\{ with \$.Site.LanguageCode.*?\n  ">', ">")),
    Change(
        "the base layout's test for production is the wrong way round",
        Edit(BASE, r'"index, follow"', '"noindex, follow"'),
    ),
    Change(
        "a tracking pixel is pasted into the head",
        before(BASE, "{{ hugo.Generator }}", '<img src="/images/hugo-logo-wide.svg" alt="" width="1" height="1">'),
    ),
    Change(
        "the sitemap's dates are in a local format",
        Edit(
            "layouts/sitemap.xml",
            None,
            '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{{ range .Data.Pages }}<url>'
            '<loc>{{ .Permalink }}</loc><lastmod>{{ .Lastmod.Format "02/01/2006" }}</lastmod></url>{{ end }}</urlset>',
        ),
    ),
    Change(
        "a section is copied to a new version's folder and left as it is",
        append(
            "hugo.toml",
            "".join(
                f'[[module.mounts]]\nsource = "content/en{source}"\ntarget = "content{target}"\n'
                for source, target in {"": "", "/about": "/v2/about"}.items()
            ),
        ),
    ),
    Change(
        "three retired pages are answered with the error page and status 200",
        server("retired", "location ~ ^/tools/(editors|frontends|search)/$ { try_files /404.html =404; }"),
    ),
]
PAIRS = [
    Pair("broken-internal-link", SOURCE_LINK, COMMENTS_LINK),
    Pair("broken-resource", FOOTER_LOGO, CARD_IMAGE),
    Pair("link-name-missing", NEWS_ICON, FOOTER_ICON),
    Pair("broken-fragment", DOC_SKIP, SHOWCASE_SKIP),
    Pair("canonical-target-not-ok", NEWS_CANONICAL, PAGE_CANONICAL),
]
REMEDIES = [
    Change("every page names itself as canonical", append(HEAD, '<link rel="canonical" href="{{ .Permalink }}">'))
]
