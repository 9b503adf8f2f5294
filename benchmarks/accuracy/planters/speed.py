"""Weight and speed. Faults are well past the customary limits, and near misses well within them."""

from benchmarks.accuracy.edits import (
    asset,
    body,
    configure,
    edit_response,
    file,
    head,
    header,
    image,
    link,
    swap,
    swap_all,
)
from benchmarks.accuracy.plot import Edit, Planter

APP = "/planted/app.js"
# A theme's inline scripts may need a planted script, which makes it render-blocking-dependency's.
NO_INLINE_SCRIPTS = swap_all(r"""<script(?: type=["']text/javascript["'])?>.*?</script>""")
MAPPED = '<img src="/planted/photo.webp" width="16" height="16" alt="Floor plan" usemap="#plan">'


def picture(name: str, kilobytes: int) -> Edit:
    return asset(f"/images/$slug{name}", kilobytes) + image(f"/images/$slug{name}")


def gallery(pictures: int) -> Edit:
    """Of pictures that are each light enough."""
    return sum((picture(f"-{number}.webp", 90) for number in range(1, pictures)), picture(".webp", 90))


def scripts(*sources: str) -> Edit:
    return body("".join(f'<script src="{source}"></script>' for source in sources))


PLANTERS = [
    Planter(
        "image-too-large",
        [picture(".webp", 1500), picture(".jpg", 2500), picture(".PNG", 1200)],
        near=[picture(".webp", 60), asset("/$slug.jpg", 2500) + link("/$slug.jpg", "the poster at full size")],
        also=["image-legacy-format", "page-too-heavy"],
    ),
    Planter(
        "image-legacy-format",
        [picture(".jpg", 300), picture(".png", 300), picture(".bmp", 300), picture(".gif", 300)],
        near=[
            picture(".avif", 80),
            picture(".png", 2),
            asset("/$slug.jpg", 90)
            + body(
                '<picture><source type="image/webp" srcset="/planted/photo.webp">'
                '<img src="/$slug.jpg" alt="A chart" width="64" height="48"></picture>'
            ),
        ],
        also=["image-too-large"],
    ),
    Planter("slow-response", [edit_response(delay=3.2)], near=[edit_response(delay=0.1)], also=["template-outlier"]),
    Planter(
        "compression-missing",
        [edit_response(compresses=False), edit_response(compresses=False) + header("Content-Encoding", "identity")],
        near=[picture(".webp", 60)],
    ),
    Planter(
        "cache-headers-missing",
        [configure(caches_assets=False)],
        near=[
            asset("/$slug.js", 8, {"Cache-Control": "", "Expires": "Fri, 01 Jan 2100 00:00:00 GMT"})
            + scripts("/$slug.js")
        ],
        whole_site=True,
    ),
    Planter(
        "render-blocking-script",
        [
            NO_INLINE_SCRIPTS + head(f'<script src="{APP}"></script>'),
            NO_INLINE_SCRIPTS + head('<SCRIPT TYPE="text/javascript" SRC="$partner/widget.js"></SCRIPT>'),
            NO_INLINE_SCRIPTS + head(f'<script data-defer src="{APP}?v=2"></script>'),
        ],
        near=[
            head(f'<script {attribute} src="{APP}"></script>')
            for attribute in ("defer", 'async=""', 'type="module"', 'type="text/plain"')
        ]
        + [head("<script>window.ready = true</script>"), swap("</body>", f'<script src="{APP}"></script></body>')],
    ),
    Planter(
        "render-blocking-dependency",
        [head(f'<script src="{APP}"></script><script>App.start()</script>')],
        near=[head(f'<script defer src="{APP}"></script><script type="module">App.start()</script>')],
    ),
    Planter(
        "resource-url-missing",
        [body('<img src="" alt="">'), head('<link rel="stylesheet">'), body('<script src=""></script>')],
        near=[body('<img src="" data-lazy-src="/planted/photo.webp" width="16" height="16" alt="">')],
    ),
    Planter(
        "image-map-missing",
        [body(f'{MAPPED}<map name="other"></map>')],
        near=[body(f'{MAPPED}<map name="plan"></map>')],
    ),
    Planter(
        "script-duplicate",
        [
            scripts(APP, APP),
            scripts(APP, f"$origin{APP}"),
            head('<script async src="$partner/tag.js?id=1"></script>') + scripts("$partner/tag.js?id=1"),
        ],
        near=[
            scripts("$partner/tag.js?id=1", "$partner/tag.js?id=2"),
            scripts(APP) + head(f'<link rel="preload" as="script" href="{APP}">'),
            file("/vendor/app.js", "start()") + scripts(APP, "/vendor/app.js"),
        ],
    ),
    Planter(
        "dom-too-large",
        [
            body(f"<table>{'<tr><td>1</td><td><b>2</b></td></tr>' * 4000}</table>"),
            body("<div><span></span></div>" * 8000),
        ],
        near=[body(f"<!-- {'<div></div>' * 8000} -->")],
    ),
    Planter(
        "page-too-heavy",
        [gallery(90), asset("/$slug.js", 9000, {"Content-Type": "application/javascript"}) + scripts("/$slug.js")],
        near=[gallery(4), asset("/$slug.pdf", 9000) + link("/$slug.pdf")],
        also=["compression-missing", "resource-too-large"],
    ),
]
