"""Finds the part of a URL that names its language, as in /de/about, /about.de.html, ?lang=de or de.example.com."""

import re
from functools import lru_cache

from siteproof.model.known.languages import CODES_BY_NAME, ENGLISH_NAMES, primary_language

# Sites often name a version by its country.
_COUNTRIES = frozenset("at au br ch cn cz dk ee gb gr ie il in jp kr mx nz rs se tw ua us vn".split())  # noqa: SIM905
_LONG_CODES = frozenset({"eng", "deu", "ger", "fra", "fre", "esp", "spa", "ita", "por", "rus", "ukr", "jpn"})
_TAG = r"[a-z]{2}(?:[-_](?:hans|hant|latn|cyrl|419|[a-z]{2}))?"
_WHOLE_TAG = re.compile(_TAG)
_SUFFIX = re.compile(rf"(.+?)[-_.]({_TAG})(\.\w{{3,5}})?")
_MARK_IN_TEXT = re.compile(rf"(?<!/)/({_TAG})(?=/)|[?&](?:lang|language|locale|hl)=({_TAG})\b", re.IGNORECASE)
_INDEX_FILE = re.compile(r"(index|default)\.\w+")


def split_language(url: str, own: frozenset[str]) -> tuple[str, str]:
    """Return a key that the URL shares with its language versions, and its mark of a language, which may be empty.

    `own` has the languages that the page declares or is written in. Only those count as a suffix, since many slugs end
    in a word like "it".
    """
    address, _, query = url.lower().partition("://")[2].partition("?")
    host, *segments = address.split("/")
    marks = []
    label, _, domain = host.partition(".")
    if "." in domain and (label == "www" or _is_mark(label)):
        host, marks = domain, [label] * (label != "www")
    kept = []
    for segment in filter(None, segments):
        if _is_mark(segment):
            marks.append(segment)
            continue
        if (suffix := _SUFFIX.fullmatch(segment)) and primary_language(suffix[2]) in own:
            marks.append(suffix[2])
            segment = suffix[1] + (suffix[3] or "")
        if not _INDEX_FILE.fullmatch(segment):
            kept.append(segment)
    pairs = []
    for pair in filter(None, query.split("&")):
        name, _, value = pair.partition("=")
        if _is_mark(value) or "lang" in name or "locale" in name:
            marks.append(value)
        else:
            pairs.append(pair)
    return f"{host}/{'/'.join(kept)}?{'&'.join(sorted(pairs))}", "-".join(marks).replace("_", "-")


def without_language(text: str) -> str:
    """Remove the language's folder or parameter from each URL in a text, so that it reads alike in every language."""
    return _MARK_IN_TEXT.sub(lambda mark: "" if _is_mark((mark[1] or mark[2]).lower()) else mark[0], text)


@lru_cache(maxsize=4096)
def _is_mark(word: str) -> bool:
    if word in CODES_BY_NAME or word in _LONG_CODES or word in _COUNTRIES:
        return True
    return _WHOLE_TAG.fullmatch(word) is not None and primary_language(word) in ENGLISH_NAMES
