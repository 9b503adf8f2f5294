"""Reads what is wrong with single links, beyond where they lead."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from urllib.parse import unquote

from msgspec.structs import replace
from turbohtml import Element

from siteproof.extract.dom.document import snippet_of
from siteproof.extract.dom.names import has_name, has_naming_attribute, is_hidden, signature
from siteproof.extract.dom.parsed import MISPLACED_HREFS, NOFOLLOW_LINKS, ParsedPage
from siteproof.extract.dom.places import first_of_each
from siteproof.extract.readers.link_texts import is_generic
from siteproof.extract.readers.links import LinkReader
from siteproof.model.markup.anchors import Fragments, Link
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse
from siteproof.model.url.fragments import is_missing
from siteproof.model.url.parsing import MAX_URL_LENGTH, origin_of
from siteproof.model.url.query import dropped_parameter
from siteproof.model.url.secrets import mask_passwords

_MAX_ANCHORS = 2000
_MAX_RECORDED_LINKS = 200
_MAX_HREF_CHARS = 300
_MAX_CARD_LEVELS = 3
_MAX_CARD_CHILDREN = 30
_TITLED = ":is(h1,h2,h3,h4) a[href],a[href]:has(h2,h3,h4)"
_MISTYPED_SCHEME = re.compile(r"(?!https?:)(h{0,2}t{1,3}p{1,2}s{0,2}|hhttps?|htts?|htpps?)://|https?(//|;//)", re.I)
_MISTYPED_MAILTO = re.compile(r"(e?-?mail|mailt|mail-to|maito|malito|mialto|mailro):", re.IGNORECASE)
_DOUBLED_SCHEME = re.compile(r"https?://https?:?//", re.IGNORECASE)
_LOCAL_FILE = re.compile(r"file:|[a-z]:[\\/]", re.IGNORECASE)
_SCRIPT_ATTRIBUTES = ("onclick", "routerlink", "ng-click", "data-href")
_WIDGET = "[role=button],[role=tab],[role=menuitem],[data-toggle],[data-bs-toggle],[aria-controls],[aria-expanded]"
_BROWSER_ACTION = re.compile(r"javascript:\s*(window\.)?(print|close|history\.\w+)\(", re.IGNORECASE)
_TOGGLE = f"{_WIDGET},[aria-haspopup],[class*=toggle],[class*=dropdown]"

_Found = Iterator[tuple[str, Element]]


def read_anchors(parsed: ParsedPage, reader: LinkReader, ids: Container[str]) -> None:
    """Record the links that are invalid, scripted, nameless, generic, nofollow or tracked, and their fragments."""
    anchors, own_root = parsed.html.anchors, f"{origin_of(parsed.url)}/"
    if odd := reader.without_url[:_MAX_ANCHORS]:
        anchors.invalid = first_of_each(parsed, _invalid(odd, parsed))
        anchors.offers_contact = any(_href(one).lower().startswith(("mailto:", "tel:")) for one in odd)
    misplaced = parsed.by_selector(MISPLACED_HREFS)
    anchors.scripted = first_of_each(parsed, _scripted(odd + misplaced[:_MAX_ANCHORS]))
    if terse := reader.terse[:_MAX_ANCHORS]:
        anchors.nameless = first_of_each(parsed, _nameless(terse, parsed))
        anchors.generic = _with_text(parsed, _generic(terse, parsed))
    if nofollow := parsed.by_selector(NOFOLLOW_LINKS):
        anchors.nofollow = first_of_each(parsed, _with_urls(nofollow[:_MAX_ANCHORS], parsed))
    anchors.in_part = max(map(len, (reader.without_url, reader.terse, misplaced, nofollow))) > _MAX_ANCHORS
    if reader.fragments:
        _read_fragments(parsed, reader, ids)

    for url, link in reader.links.items():
        if ("?" in url or ";" in url) and len(anchors.tracked) < _MAX_RECORDED_LINKS and dropped_parameter(url):
            anchors.tracked.append(_evidence(parsed.own_url(url), link))
        if not link.place and not url.startswith(own_root):
            anchors.outside_sources += parsed.own_url(url) == url
            if _DOUBLED_SCHEME.match(url) and len(anchors.invalid) < _MAX_RECORDED_LINKS:
                anchors.invalid.append(_evidence(link.href, link))


def _evidence(value: str, link: Link) -> Located:
    return Located(value, link.line, snippet_of(link.snippet), link.place, link.column)


def _href(anchor: Element) -> str:
    return (anchor.attr("href") or "")[:MAX_URL_LENGTH].strip()


def _with_urls(anchors: Iterable[Element], parsed: ParsedPage) -> _Found:
    return ((url, anchor) for anchor in anchors if (url := parsed.web_url(_href(anchor))))


def _with_text(parsed: ParsedPage, found: _Found) -> list[Located]:
    """Return evidence for each anchor, with the link's text after its start tag."""
    kept = dict(islice(found, _MAX_RECORDED_LINKS))
    return [
        replace(one, snippet=snippet_of(f"{one.snippet}{collapse(kept[one.value].text, 40)}</a>"))
        for one in first_of_each(parsed, kept.items())
    ]


def _invalid(anchors: list[Element], parsed: ParsedPage) -> _Found:
    """Yield the anchors whose href cannot work, such as a mistyped scheme or a mailto with no address."""
    for anchor in anchors:
        href = _href(anchor)
        scheme, _, rest = href.partition(":")
        if scheme.lower() == "mailto":  # With only a subject, it asks the visitor to choose the recipient.
            is_invalid = "@" not in unquote(rest) and not rest.startswith("?")
        elif scheme.lower() == "tel":
            is_invalid = not any(char.isdigit() for char in unquote(rest))
        elif _MISTYPED_SCHEME.match(href) or _MISTYPED_MAILTO.match(href) or _LOCAL_FILE.match(href):
            is_invalid = True
        else:
            is_resolvable = len(href) < MAX_URL_LENGTH // 9 and not parsed.references.is_over_budget
            is_invalid = bool(href) and is_resolvable and parsed.references.any_url(href) is None
        if is_invalid:
            yield collapse(mask_passwords(href), 200), anchor


def _scripted(anchors: list[Element]) -> _Found:
    """Yield the links that work only by script, apart from toggles and other widgets."""
    for anchor in anchors:
        href = _href(anchor)
        by_attribute = anchor.tag in ("span", "div") or (not href and any(map(anchor.attr, _SCRIPT_ATTRIBUTES)))
        by_scheme = href.lower().startswith("javascript:") and not _BROWSER_ACTION.match(href)
        if (by_attribute or by_scheme) and not anchor.matches(_TOGGLE):
            yield collapse(anchor.text, 60) or signature(anchor), anchor


def _nameless(anchors: list[Element], parsed: ParsedPage) -> _Found:
    """Yield the visible links that have no accessible name."""
    for anchor in anchors:
        href = _href(anchor)
        # Highlighters mark each line of code with an empty link to itself, which nobody can see or click.
        marks_its_own_place = href == f"#{anchor.attr('id')}" and not len(anchor)
        if not marks_its_own_place and not has_name(anchor) and not is_hidden(anchor):
            yield (None if href.startswith("#") else parsed.web_url(href)) or signature(anchor), anchor


def _generic(anchors: list[Element], parsed: ParsedPage) -> _Found:
    """Yield the links whose only name is a phrase such as "click here"."""
    for url, anchor in _with_urls(anchors, parsed):
        if url == parsed.url or not is_generic(anchor.text) or has_naming_attribute(anchor):
            continue
        if _follows_a_titled_link(anchor):
            continue
        # `this` and `link` are also names in code.
        if anchor.select_one("code,img[alt]:not([alt=''])") is None and anchor.closest("code,pre") is None:
            yield url, anchor


def _follows_a_titled_link(anchor: Element) -> bool:
    """Whether the link is a card's "Read more", where the card's heading links to the same page and describes it."""
    for holder in islice(anchor.ancestors, _MAX_CARD_LEVELS):
        if not isinstance(holder, Element) or len(holder) > _MAX_CARD_CHILDREN:
            break
        if (title := holder.select_one(_TITLED)) is not None:
            return title != anchor and title.attr("href") == anchor.attr("href")
    return False


def _read_fragments(parsed: ParsedPage, reader: LinkReader, ids: Container[str]) -> None:
    """Record the fragments that links name in other pages, and those that this page links to but lacks."""
    by_url: dict[str, Fragments] = {}
    missing: list[tuple[str, Element]] = []
    for href, (url, anchor, place) in reader.fragments.items():
        address, _, name = href.partition("#")
        if len(href) > _MAX_HREF_CHARS:
            continue
        if url != parsed.url:
            entry = by_url.get(url) or by_url.setdefault(url, Fragments(parsed.own_url(url), address, [], [], []))
            entry.names.append(name)
            entry.lines.append(anchor.source_line)
            entry.places.append(place)
            entry.columns.append(anchor.source_col)
        elif name not in ids and is_missing(name, ids) and not anchor.matches(f"{_WIDGET},[onclick]"):
            missing.append((name, anchor))
    parsed.html.anchors.fragments = list(by_url.values())
    parsed.html.anchors.missing_fragments = first_of_each(parsed, missing)
