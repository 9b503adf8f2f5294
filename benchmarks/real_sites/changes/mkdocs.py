"""Changes to the MkDocs manual."""

from benchmarks.real_sites.application import Change, Edit, Pair
from benchmarks.real_sites.changes.edits import after, append, before, block, replace, server

CONFIG = "mkdocs.yml"


DELETED_PAGE = Change(
    "a page that others link to is deleted",
    Edit("docs/background.md", None, None),
    Edit(CONFIG, r".*background.md.*\n", ""),
)
MENU_TYPO = Change(
    "the menu names a file that does not exist",
    before(CONFIG, "      - Database:", '      - Sessions: "sessions.md"\n'),
)
HEADING = Change(
    "a heading that other pages link to is reworded",
    replace("docs/lifespan.md", "Running lifespan in tests", "Testing with a lifespan"),
)
OTHER_HEADING = Change(
    "another heading that other pages link to is reworded",
    replace("docs/routing.md", "Absolute URLs behind a proxy", "Proxies and absolute URLs"),
)
STYLESHEET = Change("the config names a stylesheet that does not exist", replace(CONFIG, "custom.css", "extra.css"))
DIAGRAM = Change(
    "a page shows an image that was not committed", append("docs/routing.md", "![How routes match](img/routes.png)")
)

FAULTS = [
    *(DELETED_PAGE, MENU_TYPO, HEADING, STYLESHEET),
    Change(
        "site_url has a folder that the site is not in", after(CONFIG, "site_url: https://starlette.dev", "/latest/")
    ),
    Change(
        "the server answers every unknown URL with the home page",
        server("fallback", "try_files $uri $uri/ /index.html;"),
    ),
    Change(
        "the layout gives every page the site's name as its title",
        block("docs/overrides/main.html", "htmltitle", "<title>{{ config.site_name }}</title>"),
    ),
    Change(
        "the config lists a French version that was never built",
        after(CONFIG, "\nextra:\n", "  alternate:\n    - {name: Français, link: /fr/, lang: fr}\n"),
    ),
    Change(
        "a German section is published before it is translated",
        after(CONFIG, "  - pymdownx.details\n", "  - pymdownx.snippets\n"),
        *(
            Edit(f"docs/de/{name}.md", None, f'--8<-- "docs/{name}.md"\n')
            for name in ("applications", "authentication", "config", "schemas", "staticfiles", "websockets")
        ),
    ),
    Change(
        "robots.txt disallows the theme's assets", Edit("docs/robots.txt", None, "User-agent: *\nDisallow: /assets/\n")
    ),
    Change(
        "a page is published with its placeholder text",
        append("docs/config.md", "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor."),
    ),
]
PAIRS = [
    Pair("broken-internal-link", DELETED_PAGE, MENU_TYPO),
    Pair("broken-fragment", HEADING, OTHER_HEADING),
    Pair("broken-resource", STYLESHEET, DIAGRAM),
]
REMEDIES = [
    Change(
        "the server sends security headers",
        server(
            "headers",
            "add_header X-Content-Type-Options nosniff always;"
            "add_header Content-Security-Policy \"frame-ancestors 'none'; object-src 'none'\" always;",
        ),
    )
]
