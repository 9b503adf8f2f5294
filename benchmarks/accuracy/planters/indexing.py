"""Robots directives, and whatever else keeps a page out of an index."""

from benchmarks.accuracy import markup
from benchmarks.accuracy.edits import (
    NOINDEX,
    asset,
    body,
    code,
    configure,
    everywhere,
    fresh,
    head,
    header,
    meta,
    robots,
    site_header,
    swap,
    unlisted,
)
from benchmarks.accuracy.plot import Edit, Planter

PREVIEW = configure(settings={"preview": True})
NOINDEX_FAULTS = [
    NOINDEX,
    head("<META NAME=ROBOTS CONTENT='NOINDEX,FOLLOW'>"),
    meta("googlebot", "noindex"),
    head('<meta content="follow, noindex, max-snippet:-1" name="bingbot" />'),
    header("X-Robots-Tag", "noindex"),
    header("x-robots-tag", "googlebot: noindex, noarchive"),
]


def blocked(path: str, rule: str, tag: str) -> Edit:
    return asset(path) + robots(rule) + head(tag.format(path))


PLANTERS = [
    Planter(
        "noindex-on-200",
        [*NOINDEX_FAULTS, meta("robots", "none"), unlisted() + NOINDEX],
        near=[
            meta("robots", "max-image-preview:none"),
            header("X-Robots-Tag", "otherbot: noindex"),
            head('<!-- <meta name="robots" content="noindex"> -->'),
            code('<meta name="robots" content="noindex">'),
            meta("robots", "noimageindex"),
            fresh("/login/") + unlisted() + NOINDEX,
            fresh("/tag/$slug/") + unlisted() + NOINDEX,
            fresh("/cart/") + unlisted() + header("X-Robots-Tag", "noindex"),
        ],
        also=["sitemap-url-noindex", "nofollow-page"],
    ),
    Planter("sitemap-url-noindex", NOINDEX_FAULTS, near=[meta("robots", "index, follow")], also=["noindex-on-200"]),
    Planter(
        "robots-blocked",
        [
            robots("User-agent: Googlebot\nDisallow: $path$"),
            fresh() + robots("user-agent: googlebot\ndisallow: /notes/$slug"),
            fresh() + robots("User-agent: Bingbot\nUser-agent: Googlebot\nDisallow: /*/$slug/"),
            fresh("/private/$slug/") + robots("User-agent: Googlebot\nDisallow: /private/"),
        ],
        near=[
            robots("User-agent: OtherBot\nDisallow: /"),
            fresh() + robots("User-agent: Googlebot\nDisallow: /notes/$slug\nAllow: /notes/$slug/"),
            robots("User-agent: Googlebot-Image\nDisallow: $path$"),
        ],
        also=["link-to-disallowed", "audit-blocked", "ai-search-blocked"],
        whole_site=True,
    ),
    Planter(
        "noindex-hidden-by-robots",
        [
            fresh() + unlisted() + NOINDEX + robots("User-agent: Googlebot\nDisallow: $path"),
            fresh()
            + unlisted()
            + header("X-Robots-Tag", "noindex")
            + robots("User-agent: Googlebot\nDisallow: /*$slug"),
        ],
        near=[fresh("/account/") + unlisted() + NOINDEX + robots("User-agent: OtherBot\nDisallow: $path")],
        also=["noindex-on-200", "link-to-disallowed"],
    ),
    Planter(
        "robots-directive-conflict",
        [
            meta("robots", "index, follow") + NOINDEX,
            meta("robots", "index") + header("X-Robots-Tag", "noindex"),
            meta("robots", "follow, nofollow"),
        ],
        near=[
            meta("robots", "index") + meta("robots", "follow"),
            meta("robots", "all") + header("X-Robots-Tag", "index"),
        ],
        also=["noindex-on-200", "sitemap-url-noindex", "nofollow-page"],
    ),
    Planter(
        "robots-directive-unknown",
        [
            meta("robots", "no-index"),
            meta("robots", "index, folow"),
            meta("googlebot", "noidex"),
            header("X-Robots-Tag", "no_follow"),
        ],
        near=[
            meta("robots", "max-snippet:-1, max-image-preview:large, max-video-preview:-1"),
            meta("robots", "INDEX,FOLLOW,NOARCHIVE"),
            header("X-Robots-Tag", "unavailable_after: Friday, 25-Jun-60 15:00:00 GMT"),
            meta("googlebot", "notranslate, indexifembedded"),
        ],
    ),
    Planter(
        "unavailable-after-passed",
        [
            meta("robots", "unavailable_after: 2021-12-31"),
            meta("googlebot", "noarchive, unavailable_after: 31-Dec-2021 23:59:59 EST"),
            header("X-Robots-Tag", "unavailable_after: Fri, 31 Dec 2021 23:59:59 GMT"),
        ],
        near=[meta("robots", "unavailable_after: 2061-12-31T23:59:59+01:00")],
    ),
    Planter(
        "nofollow-page",
        [meta("robots", "nofollow"), meta("ROBOTS", "INDEX, NOFOLLOW"), header("X-Robots-Tag", "nofollow")],
        near=[meta("robots", "follow"), header("X-Robots-Tag", "otherbot: nofollow")],
    ),
    Planter(
        "head-ends-early",
        [
            swap(markup.VIEWPORT, '<div id="consent"></div><meta name="viewport" content="width=device-width">'),
            swap(
                markup.DESCRIPTION,
                '<img src="/planted/photo.webp" alt="" width="1" height="1">'
                '<meta name="description" content="A page about $slug, which a tracking pixel pushed into the body.">',
            ),
            swap(markup.CANONICAL, 'Warning: cache is cold<link rel="canonical" href="$url">'),
        ],
        near=[
            swap(markup.CANONICAL, '<template><div></div></template><link rel="canonical" href="$url">'),
            swap(markup.CANONICAL, '<script>const box = "<div></div>"</script><link rel="canonical" href="$url">'),
            swap("</head>"),
        ],
        also=[
            "canonical-outside-head",
            "canonical-missing",
            "meta-description-missing",
            "open-graph-missing",
            "viewport-missing",
        ],
    ),
    Planter(
        "html-too-large",
        [
            body(f'<script type="application/json">["{"state " * 420_000}"]</script>'),
            head(f"<style>{'.a{color:red}' * 190_000}</style>"),
        ],
        near=[body(f'<script type="application/json">["{"state " * 150_000}"]</script>')],
        also=["page-too-heavy"],
        near_also=["template-outlier"],
    ),
    Planter(
        "meta-refresh",
        [
            head('<meta http-equiv="refresh" content="0; url=$other">'),
            head("<META HTTP-EQUIV=Refresh CONTENT=\"5;URL='$origin$other'\">"),
        ],
        near=[code('<meta http-equiv="refresh" content="0; url=/new/">'), meta("refresh", "weekly")],
        also=["sitemap-url-not-ok", "link-to-redirect"],
    ),
    Planter(
        "resource-too-large",
        [asset("/lib/$slug.js", 2400) + head('<script defer src="/lib/$slug.js"></script>')],
        near=[asset("/lib/$slug.js", 1800) + head('<script defer src="/lib/$slug.js"></script>')],
        also=["page-too-heavy"],
    ),
    Planter(
        "resource-blocked",
        [
            blocked(
                "/theme/$slug.css", "User-agent: Googlebot\nDisallow: /theme/", '<link rel="stylesheet" href="{}">'
            ),
            blocked("/lib/$slug.js", "User-agent: Googlebot\nDisallow: /lib/*.js$", '<script defer src="{}"></script>'),
        ],
        near=[blocked("/lib/$slug.js", "User-agent: OtherBot\nDisallow: /lib/", '<script defer src="{}"></script>')],
    ),
    Planter(
        "audit-blocked",
        [fresh() + unlisted() + robots("User-agent: siteproof\nDisallow: $path")],
        also=["link-to-disallowed"],
        whole_site=True,
    ),
    Planter(
        "preview-not-indexable",
        [PREVIEW + site_header("X-Robots-Tag", "noindex"), PREVIEW + everywhere(NOINDEX)],
        near=[PREVIEW],
        whole_site=True,
    ),
]
