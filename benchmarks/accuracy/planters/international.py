"""Languages and their alternates. The page is English, and $other stands for its translation."""

from dataclasses import replace

from benchmarks.accuracy import markup
from benchmarks.accuracy.edits import NOINDEX, at, body, canonical, file, head, header, redirect, swap
from benchmarks.accuracy.plot import Edit, Planter

THERE = "$origin$other"


def lang(value: str) -> Edit:
    return swap(markup.HTML, f'<html lang="{value}">')


def alternates(*pairs: tuple[str, str]) -> Edit:
    return head("".join(f'<link rel="alternate" hreflang="{code}" href="{url}">' for code, url in pairs))


def link_header(*pairs: tuple[str, str]) -> Edit:
    return header("Link", ", ".join(f'<{url}>; rel="alternate"; hreflang="{code}"' for code, url in pairs))


def translation(code: str = "de", language: str = "de") -> Edit:
    """The other page's half of a sound pair."""
    return at("$other", lang(language) + alternates(("en", "$back"), (code, "$url"), ("x-default", "$back")))


def original(code: str = "de", url: str = THERE) -> Edit:
    return alternates(("en", "$url"), (code, url), ("x-default", "$url"))


def pair(code: str = "de", language: str = "de") -> Edit:
    return original(code) + translation(code, language)


_PLANTERS = [
    Planter(
        "hreflang-outside-head",
        [body(f'<link rel="alternate" hreflang="de" href="{THERE}">')],
        near=[pair(), body(f'<p><a rel="alternate" hreflang="de" href="{THERE}">Auf Deutsch lesen</a></p>')],
    ),
    Planter(
        "hreflang-not-reciprocal",
        [
            original(),
            link_header(("en", "$url"), ("de", THERE), ("x-default", "$url")),
            original() + at("$other", lang("de") + alternates(("de", "$url"), ("x-default", "$url"))),
        ],
        near=[
            pair(),
            original()
            + at("$other", lang("de") + link_header(("en", "$back"), ("de", "$url"), ("x-default", "$back"))),
        ],
    ),
    Planter(
        "hreflang-target-not-ok",
        [
            file("/de/$slug/", status=404) + original(url="$origin/de/$slug/"),
            redirect("/de/$slug/", "$other") + original(url="$origin/de/$slug/") + translation(),
            pair() + at("$other", NOINDEX),
        ],
        also=["client-error", "noindex-on-200", "sitemap-url-noindex", "hreflang-not-reciprocal"],
    ),
    Planter(
        "hreflang-missing-x-default",
        [
            alternates(("en", "$url"), ("de", THERE)) + translation(),
            link_header(("en", "$url"), ("de", THERE)) + translation(),
        ],
        near=[alternates(("en", "$url"), ("de", THERE), ("X-Default", "$url")) + translation()],
    ),
    Planter(
        "hreflang-invalid-code",
        [
            pair("en-UK", "en"),
            pair("de_DE"),
            pair("jp", "ja"),
            pair("german"),
            pair("es-LATAM", "es"),
            pair("us", "en"),
        ],
        near=[pair("zh-Hant-TW", "zh-Hant"), pair("DE-at"), pair("en-GB", "en-GB"), pair("uk", "uk")],
        also=["html-lang-mismatch"],
    ),
    Planter(
        "hreflang-missing-self",
        [
            alternates(("de", THERE), ("x-default", THERE))
            + at("$other", lang("de") + alternates(("en", "$back"), ("de", "$url"), ("x-default", "$url")))
        ],
        near=[pair()],
    ),
    Planter(
        "hreflang-conflict",
        [pair() + alternates(("de", "$origin/about/")), pair() + link_header(("DE", "$origin/contact/"))],
        near=[
            pair() + link_header(("de", THERE)),
            pair() + alternates(("de-AT", THERE)) + at("$other", alternates(("de-AT", "$url"))),
        ],
        also=["hreflang-not-reciprocal"],
    ),
    Planter(
        "hreflang-target-not-canonical",
        [pair() + at("$other", canonical("$origin/about/")), pair() + at("$other", canonical("$back"))],
        also=["canonical-mismatch", "sitemap-url-not-canonical"],
    ),
    Planter(
        "hreflang-relative", [original(url="$other") + translation(), original(url="//$host$other") + translation()]
    ),
    Planter(
        "html-lang-missing",
        [
            swap(markup.HTML, "<html>"),
            lang(""),
            swap(markup.HTML, '<html data-lang="en" class="no-js">'),
            swap(markup.HTML),
        ],
        near=[swap(markup.HTML, "<HTML LANG=en>"), swap(markup.HTML, "<html\n  dir='ltr'\n  lang='en-US'>")],
    ),
    Planter(
        "html-lang-invalid",
        [lang(value) for value in ("english", "en_US", "{{ site.lang }}", "jp", "en-")],
        near=[lang(value) for value in ("en-GB", "EN-us", "zh-Hans-CN", "es-419", "fil", "de-CH-1996")],
    ),
    Planter(
        "html-lang-mismatch",
        [pair() + lang("fr"), pair() + lang("de-DE")],
        near=[pair() + lang("en-GB"), pair("pt-BR", "PT")],
    ),
]
# These edits change what a page declares, and its text stays English.
_STAYS_ENGLISH = "content-language-mismatch"
PLANTERS = [
    replace(one, also=[*one.also, _STAYS_ENGLISH], near_also=[*one.near_also, _STAYS_ENGLISH]) for one in _PLANTERS
]
