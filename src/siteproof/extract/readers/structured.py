"""Reads what a page says of itself to search engines and social sites."""

import re
from itertools import islice

from turbohtml import Element

from siteproof.extract.dom.document import own_text, snippet_of, start_tag
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.readers.inline_data import read_inline_data
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse
from siteproof.model.url.secrets import mask_passwords

_MAX_JSON_LD_CHARS = 1_000_000
_SOCIAL_TAGS = ("og:title", "og:type", "og:image", "og:image:url", "og:url", "twitter:card", "twitter:player")
_ARTICLE_TYPE = re.compile("Article|Posting|Report")
_AUTHOR_TAGS = ("author", "article:author", "dc.creator", "citation_author", "twitter:creator")
_DATE_TAGS = ("article:published_time", "article:modified_time", "date", "dc.date", "citation_publication_date")
_AUTHOR_MARKUP = "a[rel~=author],[class*=author]:not(html,body,[class*=comment]),[class*=byline],a[href*='/author']"
_DATE_MARKUP = "[class*=published],[class*=post-date],[class*=entry-date],[class~=date]"
_BYLINE = re.compile(r"\b([Bb]y|Author:|[Vv]on|[Pp]ar|[Pp]or) [A-ZÀ-Ý]\w+")
WRITTEN_DATE = re.compile(
    r"\b(19|20)\d\d[-/.年]\d\d?[-/.月]\d|\b\d\d?[./]\d\d?[./](19|20)\d\d\b"
    r"|\b\d\d?(st|nd|rd|th|\.)? [^\W\d]{3,10}\.?,? (19|20)\d\d\b"
    r"|\b[A-Z][a-z]{2,8}\.? \d\d?(st|nd|rd|th)?, (19|20)\d\d\b"
)
# Parts of "breadcrumb" and its translations, by language. A page with none in its source is spared a search.
_BREADCRUMB_STEMS = {"de": ("rumb", "krume"), "fr": ("rumb", "ariane"), "es": ("rumb", "migas")}
_BREADCRUMB = ",".join(f"[{name}*=%s i]:not(html,body)" for name in ("class", "id", "aria-label"))
_TRAIL_TAGS = frozenset({"nav", "ol", "ul", "div", "p"})
_HOME = re.compile(r"(https?://[^/]+)?/([a-z]{2}(-\w{2})?/?)?(index\.\w+)?")
_ARROW = re.compile(r"[›»>→＞]|\s/\s")
_MAX_TRAIL_LINKS = 7
_EDGE_CHARS = 400  # A byline stands within this many characters of an article's start or end.


def read_structured(parsed: ParsedPage) -> None:
    """Record a page's JSON-LD, microdata, RDFa and social tags, and whether it shows a breadcrumb."""
    _read_json_ld(parsed)
    read_inline_data(parsed)
    parsed.html.structured.has_breadcrumb = any(
        stem.encode() in parsed.source and parsed.body.select_one(_BREADCRUMB.replace("%s", stem)) is not None
        for stem in _BREADCRUMB_STEMS.get(parsed.html.lang.value[:2], ("rumb",))
    ) or _has_unnamed_breadcrumb(parsed)
    for name in _SOCIAL_TAGS:
        for tag in parsed.meta_by_name(name)[:1]:
            if content := collapse(tag.attr("content") or "", 2000):
                value = parsed.own_url(mask_passwords(content))
                parsed.html.structured.social[name] = Located(
                    value, tag.source_line, start_tag(tag), column=parsed.column_of(tag)
                )


def _has_unnamed_breadcrumb(parsed: ParsedPage) -> bool:
    """Whether a few links that start at the home page stand before the h1, in order or with arrows between them."""
    for heading in parsed.by_tag("h1")[:1]:
        for element in (heading, heading.parent):
            trail = element.previous_sibling if element is not None else None
            if trail is not None and not isinstance(trail, Element):
                trail = trail.previous_sibling
            if isinstance(trail, Element) and trail.tag in _TRAIL_TAGS and _is_trail(trail):
                return True
    return False


def _is_trail(element: Element) -> bool:
    links = list(islice(element.iter_elements("a"), _MAX_TRAIL_LINKS + 1))
    if not 0 < len(links) <= _MAX_TRAIL_LINKS or not _HOME.fullmatch(links[0].attr("href") or ""):
        return False
    is_ordered = element.tag == "ol" or element.select_one(":scope>ol") is not None
    return is_ordered or _ARROW.search(element.text, 0, 500) is not None


def read_authorship(parsed: ParsedPage, text: str) -> None:
    """Record whether a page that may be an article shows an author and a date. `text` is its main content."""
    html = parsed.html
    structured = html.structured
    structured.article_elements = len(parsed.by_tag("article"))
    declares_article = any(_ARTICLE_TYPE.search(block.value) for block in (*html.json_ld, *structured.inline_items))
    if not (structured.article_elements or declares_article or "og:type" in structured.social):
        return
    edges = f"{text[:_EDGE_CHARS]} {text[-_EDGE_CHARS:]}"
    structured.shows_author = bool(
        _has_tag(parsed, _AUTHOR_TAGS) or _BYLINE.search(edges) or parsed.root.select_one(_AUTHOR_MARKUP) is not None
    )
    structured.shows_date = bool(
        parsed.by_tag("time")
        or _has_tag(parsed, _DATE_TAGS)
        or WRITTEN_DATE.search(edges)
        or parsed.body.select_one(_DATE_MARKUP) is not None
    )


def _has_tag(parsed: ParsedPage, names: tuple[str, ...]) -> bool:
    return any((tag.attr("content") or "").strip() for name in names for tag in parsed.meta_by_name(name))


def _read_json_ld(parsed: ParsedPage) -> None:
    html, size = parsed.html, 0
    for script in parsed.by_tag("script"):
        if (script.attr("type") or "").partition(";")[0].strip().lower() != "application/ld+json":
            continue
        source = own_text(script)
        size += len(source)
        if size > _MAX_JSON_LD_CHARS:
            html.json_ld_incomplete = True
        elif parsed.has_room(html.json_ld):
            snippet = snippet_of(collapse(source, 1000))
            html.json_ld.append(
                Located(mask_passwords(source), script.source_line, snippet, column=parsed.column_of(script))
            )
