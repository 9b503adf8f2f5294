"""Reads the links of a language switcher."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from turbohtml import Element

from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import place_of
from siteproof.extract.readers.links import LinkReader
from siteproof.model.known.languages import CODES_BY_NAME, ENGLISH_NAMES
from siteproof.model.markup.anchors import LanguageLink

_MAX_LINKS = 100
_MAX_ANCHORS = 2000
_MAX_LABEL_CHARS = 40
_MAX_LABEL_WORDS = 4
_NAMES = frozenset(spelling for name in CODES_BY_NAME for spelling in (name, name.title(), name.upper()))
_CODES = frozenset(spelling for code in ENGLISH_NAMES for spelling in (code, code.title(), code.upper()))
_CODES |= {"en-GB", "en-US", "pt-BR", "pt-PT", "zh-CN", "zh-TW"}
_CODE_LABEL = re.compile(r"\W*([a-z]{2})(?:[-_]([a-z]{2}))?\W*")
_PUNCTUATION = re.compile(r"[()\[\]|,.:/]")
_SWITCHER = "[class*=lang],[id*=lang],[class*=locale]"
_MAX_CACHED_LABELS = 5000
_plain_labels: set[str] = set()  # These name no language.


def read_language_links(parsed: ParsedPage, links: LinkReader) -> None:
    """Record the links, and the options of a menu, that are labelled with a language."""
    found: dict[str, LanguageLink] = {}
    for element, url, language in islice(_labelled(parsed, links), _MAX_LINKS):
        in_layout = bool(place_of(element)) or element.closest(f":is({_SWITCHER}):not(html,body)") is not None
        found.setdefault(url, LanguageLink(parsed.own_url(url), language, in_layout))
    parsed.html.anchors.language_links = list(found.values())


def _labelled(parsed: ParsedPage, links: LinkReader) -> Iterator[tuple[Element, str, str]]:
    for anchor, url in _candidates(parsed, links):
        if language := _language_of(anchor):
            yield anchor, url, language
    for menu in parsed.by_tag("select")[:10]:
        for option in islice(menu.iter_elements("option"), _MAX_LINKS):
            address = option.attr("value") or ""
            if "/" in address and (language := _language_named(option.text)) and (target := parsed.web_url(address)):
                yield option, target, language


def _candidates(parsed: ParsedPage, links: LinkReader) -> Iterator[tuple[Element, str]]:
    """Yield the anchors that may name a language. Tests of all labels at once spare most pages a look at each."""
    labels = [link.text for link in links.links.values()]
    if _names_a_language(labels):
        named = {text for text in labels if text in _CODES or not _NAMES.isdisjoint(text.split())}
        urls = {url for url, link in links.links.items() if link.text in named}
        yield from (pair for pair in islice(links.with_urls(), _MAX_ANCHORS) if pair[1] in urls)
    flags = links.terse[:_MAX_LINKS]  # Links with no text, as a flag is.
    if flags and not _names_a_language([image.attr("alt") or "" for image in parsed.by_tag("img")]):
        flags = [anchor for anchor in flags if anchor.attr("hreflang")]
    yield from ((anchor, target) for anchor in flags if (target := parsed.web_url(anchor.attr("href") or "")))


def _names_a_language(labels: list[str]) -> bool:
    """Whether any label has a language's code or name. Most labels recur on every page, and are tested once."""
    new = set(labels) - _plain_labels
    if not _CODES.isdisjoint(new) or not _NAMES.isdisjoint(" ".join(new).split()):
        return True
    if len(_plain_labels) >= _MAX_CACHED_LABELS:
        _plain_labels.clear()
    _plain_labels.update(label for label in islice(new, _MAX_CACHED_LABELS) if len(label) <= _MAX_LABEL_CHARS)
    return False


def _language_of(anchor: Element) -> str:
    """Return the language tag that a link is labelled with, or an empty string."""
    declared = (anchor.attr("hreflang") or "").strip().lower()[:20]
    label = anchor.text.strip()
    if not label:
        image = next(anchor.iter_elements("img"), None)
        label = anchor.attr("aria-label") or anchor.attr("title") or (image is not None and image.attr("alt")) or ""
    named = _language_named(label) if len(label) <= _MAX_LABEL_CHARS else ""
    # In prose, hreflang only tells the language of a cited page.
    if declared and (named or place_of(anchor) or "alternate" in (anchor.attr("rel") or "")):
        return declared
    return named


@lru_cache(maxsize=4096)
def _language_named(label: str) -> str:
    """Return the language that a label such as "DE", "pt-BR", "English (US)" or "Auf Deutsch" names, if any."""
    label = label[:200].strip().lower()
    if (code := _CODE_LABEL.fullmatch(label)) and code[1] in ENGLISH_NAMES:
        return "-".join(filter(None, code.groups()))
    words = _PUNCTUATION.sub(" ", label).split()
    named = [CODES_BY_NAME[word] for word in words if word in CODES_BY_NAME]
    return named[0] if named and len(words) <= _MAX_LABEL_WORDS else ""
