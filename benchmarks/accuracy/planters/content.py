"""Headings, the main content and its images."""

from benchmarks.accuracy import markup, originals
from benchmarks.accuracy.edits import NOINDEX, at, blame, body, code, fresh, image, swap, unlisted
from benchmarks.accuracy.planters.international import lang
from benchmarks.accuracy.plot import Planter, Plot, edit

SIZE = 'width="640" height="480"'
LOREM = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore."


@edit
def short_article(plot: Plot, path: str, words: int) -> None:
    text = " ".join(markup.text_of(originals.prose(plot.site, plot.rng)).split()[:words])
    fresh(path, f"<p>{text.replace('<', '&lt;')}</p>").apply(plot)


@edit
def twins(plot: Plot, changed_words: int) -> None:
    """Two pages with their own titles, and main content that differs in one run of this many words."""
    source = plot.path
    words = [word for _ in range(2) for word in originals.prose(plot.site, plot.rng).replace("</p><p>", " ").split()]
    others = markup.text_of(originals.prose(plot.site, plot.rng) * 2).replace("<", "").split()[:changed_words]
    for path, content in (
        ("/notes/$slug/", words),
        ("/guides/$slug/", words[:100] + others + words[100 + changed_words :]),
    ):
        plot.path = source
        (fresh(path, " ".join(content)) + swap(markup.H1, "<h1>The guide to $slug</h1>") + blame(path)).apply(plot)


@edit
def listing(plot: Plot) -> None:
    paths = [*plot.site.real_pages, *originals.EXPECTED_PAGES]
    for number in range(5):
        at("$path", fresh(f"/notes/$slug/{number}/")).apply(plot)
        paths.append(f"/notes/$slug/{number}/")
    items = "".join(f'<li><a href="{path}">Chapter number {number}</a></li>' for number, path in enumerate(paths))
    fresh("/all-$slug/", f"<ul>{items}</ul>").apply(plot)


PLANTERS = [
    Planter(
        "h1-missing",
        [
            fresh() + swap(markup.H1),
            fresh() + swap(markup.H1, "<h1> </h1>"),
            fresh() + swap(markup.H1, '<div class="h1">About $slug</div>'),
            fresh() + swap(markup.H1, f'<h1><img src="/planted/photo.webp" alt="" {SIZE}></h1>'),
        ],
        near=[
            fresh() + swap(markup.H1, f'<h1><img src="/planted/photo.webp" alt="About $slug" {SIZE}></h1>'),
            fresh() + swap(markup.H1, "<H1><span><em>About</em> $slug</span></H1>"),
        ],
        also=["heading-order"],
    ),
    Planter(
        "h1-multiple",
        [body("<h1>More on $slug</h1>"), swap("</body>", '<H1 class="newsletter">Subscribe to $slug</H1></body>')],
        near=[
            code("<h1>Hello</h1>"),
            body("<template><h1>A dialog</h1></template>"),
            body("<!-- <h1>An old heading</h1> -->"),
        ],
        also=["heading-order"],
    ),
    Planter(
        "h1-duplicate",
        [
            fresh()
            + swap(markup.H1, "<h1>About $slug</h1>")
            + blame("$path")
            + fresh("/guides/$slug/")
            + swap(markup.H1, second)
            + blame("$path")
            for second in ("<h1>About $slug</h1>", "<h1>\n About <em>$slug</em></h1>")
        ],
    ),
    Planter(
        "heading-order",
        [
            fresh() + body("<h6>Details</h6>"),
            fresh() + body("<h2>Setup</h2><p>First.</p><h4>Options</h4>"),
            fresh() + body("<H2>Setup</H2><H5>Small print</H5>"),
        ],
        near=[fresh() + body("<h2>Setup</h2><h3>Options</h3><h4>Flags</h4><h2>Use</h2><h3>Examples</h3>")],
    ),
    Planter(
        "thin-content",
        [
            short_article("/blog/how-to-$slug/", 60),
            short_article("/news/$slug-2024.html", 120),
            short_article("/posts/why-$slug", 170),
        ],
        near=[
            short_article("/blog/how-to-$slug/", 230),
            short_article("/$slug/", 80),
            short_article("/tag/all-$slug/", 50) + unlisted() + NOINDEX,
            fresh("/blog/ja-$slug/", f"<p>{'設定の方法と注意点を順番に説明していきます。' * 42}</p>") + lang("ja"),
            listing(),
        ],
        also=["schema-missing"],
        near_also=["schema-missing"],
    ),
    Planter("content-duplicate", [twins(0), twins(0)], also=["h1-duplicate"]),
    Planter(
        "content-near-duplicate",
        [twins(3), twins(10), twins(20)],
        near=[twins(400)],
        also=["h1-duplicate"],
        near_also=["h1-duplicate"],
    ),
    Planter(
        "placeholder-text",
        [
            body(f"<p>{LOREM}</p>"),
            body("<h2>LOREM IPSUM DOLOR SIT AMET</h2>"),
            body("<ul><li>Lorem&nbsp;ipsum <b>dolor</b> sit amet</li></ul>"),
            body("<p>Welcome back, {{ user.first_name }}.</p>"),
        ],
        near=[
            code(LOREM),
            body("<p>Write <code>{{ user.first_name }}</code> in the template.</p>"),
            body(f"<!-- {LOREM} -->"),
            body("<p>A placeholder is shown until the field has text.</p>"),
        ],
    ),
    Planter(
        "image-alt-missing",
        [
            image(attributes=SIZE),
            body("<IMG SRC=/planted/photo.webp WIDTH=64 HEIGHT=48>"),
            image(attributes=f'data-alt="A chart" {SIZE}'),
            body(f'<picture><source srcset="/planted/photo.webp"><img src="/planted/photo.webp" {SIZE}></picture>'),
        ],
        near=[image(attributes=f'alt="" {SIZE}'), image(attributes=f"alt {SIZE}"), code('<img src="photo.png">')],
    ),
    Planter(
        "image-alt-filename",
        [
            image(attributes=f'alt="{alt}" {SIZE}')
            for alt in (
                "IMG_4032.JPG",
                "photo.webp",
                "hero-banner-final.png",
                "DSC01234",
                "Screenshot 2024-03-14 at 09.30.12.png",
            )
        ],
        near=[
            image(attributes=f'alt="{alt}" {SIZE}')
            for alt in ("Node.js", "A PNG beside a JPEG", "The dialog that saves chart.png to disk")
        ],
    ),
    Planter(
        "image-dimensions-missing",
        [
            image(attributes='alt="A chart"'),
            image(attributes='alt="A chart" width="640"'),
            image(attributes='alt="A chart" loading="lazy" class="wide"'),
        ],
        near=[
            image(attributes="alt='A chart' width=640 height=480"),
            image(attributes='alt="A chart" style="width: 640px; height: 480px"'),
            image(attributes='alt="A chart" style="width:100%;aspect-ratio:4/3"'),
        ],
    ),
]
