"""Reads what a document declares about itself: its title, description, directives, canonical and alternates."""

import re

from turbohtml import Doctype, Element, Namespace

from siteproof.extract.dom.document import snippet_of, start_tag
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.headers import ALTERNATE_ATTRIBUTES, charset_in, declared_charset, robots_directives
from siteproof.extract.readers.assets import relations_of
from siteproof.extract.readers.fetch_limit import elements_past_fetch_limit, first_of_each_kind
from siteproof.extract.readers.head_end import early_end
from siteproof.extract.readers.refresh import read_refresh, read_refresh_header
from siteproof.model.encoding import unicode_encoding
from siteproof.model.facts.response import Alternate, RobotsTag
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse
from siteproof.model.url.parsing import is_written_in_full

_MAX_VALUE_CHARS = 1000
_MAX_REPEATS = 20  # Copies kept of a tag that a page should have once.
_ROBOT_NAME = re.compile(r"robots|[\w-]{0,30}bot(-news)?|slurp|yandex")


def read_head(parsed: ParsedPage, *, is_rendered: bool) -> None:
    """Record a page's language, doctype and charsets, and what its title, meta and link elements declare."""
    root, html = parsed.root, parsed.html
    html.lang = Located(
        collapse(root.attr("lang") or "", 50), root.source_line, start_tag(root), column=root.source_col
    )
    html.head_complete = not html.truncated or len(parsed.body) > 0
    html.head.has_doctype = any(isinstance(node, Doctype) for node in parsed.document.children)
    html.head.ended_by = early_end(parsed)
    lost = [] if is_rendered else elements_past_fetch_limit(parsed)  # The limit is on what the server sends.
    html.head.past_fetch_limit = first_of_each_kind(lost)
    if parsed.source[:1] in (b"\xef", b"\xfe", b"\xff") and (marked := unicode_encoding(parsed.source)):
        html.head.charsets.append(Located(marked.removesuffix("-sig"), 1, "a byte-order mark"))
    if charset := declared_charset(parsed.headers):
        html.head.charsets.append(Located(charset[:40], None, f"Content-Type: text/html; charset={charset[:40]}"))
    read_refresh_header(parsed)
    _HeadReader(parsed).read(lost_links=sum(element.tag == "link" for element in lost))


class _HeadReader:
    def __init__(self, parsed: ParsedPage) -> None:
        self._parsed = parsed
        self._references = parsed.references
        self._facts = parsed.facts
        self._html = parsed.html

    def read(self, lost_links: int) -> None:
        """Read each title, meta and link.

        The last `lost_links` links are past what Googlebot reads, and are skipped.
        """
        for title in self._parsed.by_tag("title"):
            self._title(title)
        for meta in self._parsed.by_tag("meta"):
            self._meta(meta)
        links = self._parsed.by_tag("link")
        for link in links[: len(links) - lost_links]:
            self._link(link)

    def _title(self, element: Element) -> None:
        if element.namespace is Namespace.HTML and len(self._html.titles) < _MAX_REPEATS:
            text = collapse(element.text, _MAX_VALUE_CHARS)
            snippet = snippet_of(f"<title>{text}</title>")
            self._html.titles.append(Located(text, element.source_line, snippet, column=element.source_col))

    def _meta(self, element: Element) -> None:
        name = (element.attr("name") or "").strip().lower()
        content = element.attr("content") or ""
        if name == "description":
            if len(self._html.descriptions) < _MAX_REPEATS:
                self._html.descriptions.append(_located(collapse(content, _MAX_VALUE_CHARS), element))
        elif _ROBOT_NAME.fullmatch(name):
            if self._parsed.has_room(self._facts.robots):
                tag = RobotsTag(
                    name, robots_directives(content), element.source_line, start_tag(element), element.source_col
                )
                self._facts.robots.append(tag)
        elif name == "viewport":
            self._html.head.viewport = _located(collapse(content, _MAX_VALUE_CHARS), element)
        elif (header := (element.attr("http-equiv") or "").lower()) == "refresh":
            read_refresh(self._parsed, _located(content, element))
        elif header == "content-security-policy":
            self._html.head.has_policy |= bool(content.strip())
            self._html.head.upgrades_requests |= "upgrade-insecure-requests" in content.lower()
        else:
            charset = charset_in(content) if header == "content-type" else element.attr("charset")
            if charset and len(self._html.head.charsets) < _MAX_REPEATS:
                self._html.head.charsets.append(_located(collapse(charset, 40), element))

    def _link(self, element: Element) -> None:
        relations = relations_of(element)
        href = element.attr("href") or ""
        if not href.strip():
            return
        if "canonical" in relations:
            self._canonical(element, href)
        if "alternate" in relations and (language := collapse(element.attr("hreflang") or "", 50)):
            self._alternate(element, href, language)

    def _canonical(self, element: Element, href: str) -> None:
        in_head = element.closest("head") is not None
        attribute = next((name for name in ALTERNATE_ATTRIBUTES if (element.attr(name) or "").strip()), None)
        if in_head and attribute:
            if len(self._html.head.ignored_canonicals) < _MAX_REPEATS:
                self._html.head.ignored_canonicals.append(_located(attribute, element))
            return
        found = self._facts.canonicals if in_head else self._html.stray_canonicals
        if len(found) < _MAX_REPEATS and (url := self._references.any_url(href)):
            found.append(_located(url, element))
            if in_head and not is_written_in_full(href):
                self._facts.relative_canonicals.append(found[-1])

    def _alternate(self, element: Element, href: str, language: str) -> None:
        is_feed = "xml" in (media_type := element.attr("type") or "") and "html" not in media_type
        if is_feed:
            return
        if element.closest("head") is None:
            self._html.head.stray_alternate = self._html.head.stray_alternate or _located(language, element)
        elif self._parsed.has_room(self._facts.alternates) and (url := self._references.web_url(href)):
            is_relative = not is_written_in_full(href)
            entry = Alternate(language, url, element.source_line, start_tag(element), is_relative, element.source_col)
            self._facts.alternates.append(entry)


def _located(value: str, element: Element) -> Located:
    """Return a value with its element's line and start tag. Unlike `places.located`, it looks up no place."""
    return Located(value, element.source_line, start_tag(element), column=element.source_col)
