"""Reads the elements that say something about a page: its metadata, headings, images and assets."""

import re
from collections.abc import Iterable
from itertools import islice

from turbohtml import Element, Namespace

from siteproof.extract.assets import ASSET_TAGS, asset_references, css_references, relations_of
from siteproof.extract.document import own_text, snippet_of, start_tag
from siteproof.extract.headers import robots_directives
from siteproof.extract.references import References
from siteproof.model.facts import Alternate, Asset, AssetKind, Facts, Html, Located, RobotsTag
from siteproof.model.secrets import mask_passwords
from siteproof.model.text import collapse
from siteproof.model.urls import same_page

MARKUP_TAGS = ("title", "meta", "link", "script", "style", "h1", *ASSET_TAGS)

_MAX_VALUE = 1000
_MAX_REPEATS = 20  # Of what a page should have once.
_MAX_ITEMS = 5000
_MAX_ASSET_REFERENCES = 100_000  # Repeats included.
_MAX_JSON_LD = 1_000_000
_ROBOT_NAME = re.compile(r"robots|[\w-]{0,30}bot(-news)?|slurp|yandex")
_REFRESH = re.compile(
    r"""\s*+(?=[0-9.])([0-9]*+)[0-9.]*+[\s;,]++(?:url\s*+=\s*+)?+(["']?+)(.+)""", re.IGNORECASE | re.DOTALL
)
_LONGEST_REDIRECT_DELAY = 10  # A longer wait is a session timeout, on a page that is there to be read.


class MarkupReader:
    def __init__(self, url: str, references: References, facts: Facts, html: Html) -> None:
        self._url = url
        self._references = references
        self._facts = facts
        self._html = html
        self._asset_urls: set[tuple[str, bool]] = set()
        self._asset_references = 0
        self._json_ld_size = 0

    def read(self, element: Element) -> None:
        match element.tag:
            case "link":
                self._link(element)
            case "script":
                self._script(element)
            case "meta":
                self._meta(element)
            case "img":
                self._image(element)
            case "title":
                self._title(element)
            case "h1":
                self._h1(element)
            case "style":
                self._style(element)
        self._add_assets(element, asset_references(element))

    def read_style_attribute(self, element: Element) -> None:
        if "(" in (style := element.attr("style") or ""):
            self._add_assets(element, css_references(style))

    def _title(self, element: Element) -> None:
        if element.namespace is Namespace.HTML and len(self._html.titles) < _MAX_REPEATS:
            text = collapse(element.text, _MAX_VALUE)
            self._html.titles.append(Located(text, element.source_line, snippet_of(f"<title>{text}</title>")))

    def _h1(self, element: Element) -> None:
        if len(self._html.h1s) < _MAX_REPEATS:
            text = collapse(element.text, _MAX_VALUE)
            if not text:
                images = islice(element.iter_elements("img"), _MAX_REPEATS)
                text = collapse(" ".join(image.attr("alt") or "" for image in images), _MAX_VALUE)
            self._html.h1s.append(Located(text, element.source_line, snippet_of(f"<h1>{text}</h1>")))

    def _meta(self, element: Element) -> None:
        name = (element.attr("name") or "").strip().lower()
        content = element.attr("content") or ""
        if name == "description":
            if len(self._html.descriptions) < _MAX_REPEATS:
                self._html.descriptions.append(_located(collapse(content, _MAX_VALUE), element))
        elif _ROBOT_NAME.fullmatch(name):
            if self._has_room(self._facts.robots):
                tag = RobotsTag(name, robots_directives(content), element.source_line, start_tag(element))
                self._facts.robots.append(tag)
        elif (element.attr("http-equiv") or "").lower() == "refresh" and not self._html.refresh:
            self._refresh(element, content)

    def _refresh(self, element: Element, content: str) -> None:
        if (match := _REFRESH.match(content)) is None:
            return
        seconds, quote, reference = match.groups()
        is_prompt = float(seconds or 0) <= _LONGEST_REDIRECT_DELAY
        target = self._references.web_url(reference.partition(quote)[0] if quote else reference)
        if is_prompt and target and not same_page(target, self._url):
            self._html.refresh = _located(target, element)

    def _link(self, element: Element) -> None:
        relations = relations_of(element)
        href = element.attr("href") or ""
        if not href.strip():
            return
        if "canonical" in relations:
            found = self._facts.canonicals if element.closest("head") else self._html.stray_canonicals
            if len(found) < _MAX_REPEATS and (url := self._references.any_url(href)):
                found.append(_located(url, element))
        elif "alternate" in relations and (language := collapse(element.attr("hreflang") or "", 50)):
            is_feed = "xml" in (media_type := element.attr("type") or "") and "html" not in media_type
            if not is_feed and self._has_room(self._facts.alternates) and (url := self._references.web_url(href)):
                self._facts.alternates.append(Alternate(language, url, element.source_line, start_tag(element)))

    def _script(self, element: Element) -> None:
        if (element.attr("type") or "").partition(";")[0].strip().lower() != "application/ld+json":
            return
        source = own_text(element)
        self._json_ld_size += len(source)
        if self._json_ld_size > _MAX_JSON_LD:
            self._html.json_ld_incomplete = True
        elif self._has_room(self._html.json_ld):
            snippet = snippet_of(collapse(source, _MAX_VALUE))
            self._html.json_ld.append(Located(mask_passwords(source), element.source_line, snippet))

    def _style(self, element: Element) -> None:
        self._add_assets(element, css_references(own_text(element)))

    def _image(self, element: Element) -> None:
        if (
            element.attr("alt") is None
            and not _is_decorative(element)
            and self._has_room(self._html.images_without_alt)
        ):
            source = element.attr("data-src") or element.attr("src") or ""
            url = self._references.web_url(source) if source.strip() else None
            self._html.images_without_alt.append(_located(url or "", element))

    def _add_assets(self, element: Element, references: Iterable[tuple[str, AssetKind]]) -> None:
        tag_snippet = ""
        for reference, kind in references:
            self._asset_references += 1
            if self._asset_references > _MAX_ASSET_REFERENCES:
                self._html.truncated = True
                return
            if not reference.strip() or reference.startswith(("#", "%23")):
                continue
            url = self._references.web_url(reference)
            if url is None or (url, kind is AssetKind.SHARED) in self._asset_urls:
                continue
            if not self._has_room(self._html.assets):
                return
            self._asset_urls.add((url, kind is AssetKind.SHARED))
            if element.tag == "style":
                snippet = snippet_of(f"url({reference})")
            else:
                snippet = tag_snippet = tag_snippet or start_tag(element)
            self._html.assets.append(Asset(url, kind, element.source_line, snippet))

    def _has_room(self, items: list[RobotsTag] | list[Alternate] | list[Located] | list[Asset]) -> bool:
        if len(items) >= _MAX_ITEMS:
            self._html.truncated = True
        return len(items) < _MAX_ITEMS


def _located(value: str, element: Element) -> Located:
    return Located(value, element.source_line, start_tag(element))


def _is_decorative(image: Element) -> bool:
    """Marked as decoration in another way than alt="", or a tracking pixel."""
    is_pixel = image.attr("width") in ("0", "1") and image.attr("height") in ("0", "1")
    return is_pixel or image.attr("role") in ("presentation", "none") or image.attr("aria-hidden") == "true"
