"""One parsed page, as each reader of facts is given it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import cast

from turbohtml import Document, Element

from siteproof.extract.dom.outline import OutlineBuilder
from siteproof.extract.dom.references import References
from siteproof.extract.dom.shadow_roots import SHADOW_TEMPLATES, ShadowRoots
from siteproof.model.facts.response import Facts, Headers, Html

OwnUrl = Callable[[str], str]
"""Turns a URL of the site's published address into that of the audited copy."""

# One walk of the tree finds all of these, so that no reader needs a walk of its own for them.
_INDEXED_TAGS = frozenset(
    {
        *("base", "title", "meta", "link", "script", "style", "template", "noscript", "noembed", "noframes"),
        *("img", "image", "picture", "source", "video", "audio", "track", "iframe", "frame", "embed", "object"),
        *("form", "input", "button", "select", "textarea", "label", "article", "time", "nav", "ol", "address"),
        *("h1", "h2", "h3", "h4", "h5", "h6"),
    }
)
_MAX_ITEMS = 5000

# Few elements match any of these, so one search stands in for a search for each.
DATA_SCOPES = "[itemscope],[typeof]"
FORM_ACTIONS = "button[formaction],input[formaction]"
MISPLACED_HREFS = "span[href],div[href]"
NAMED_ANCHORS = "a[name]"
NOFOLLOW_LINKS = "a[rel~=nofollow i]"
WITH_ARIA = "[aria-labelledby],[aria-describedby],[aria-controls],[aria-owns],[role=button]"
_INDEXED_SELECTORS = (DATA_SCOPES, FORM_ACTIONS, MISPLACED_HREFS, NAMED_ANCHORS, NOFOLLOW_LINKS, WITH_ARIA)
_MAX_FILTERED_ELEMENTS = 100


class ParsedPage:
    """A page's tree, indexes into it, and the facts that the readers fill in."""

    def __init__(
        self, url: str, headers: Headers, source: bytes, document: Document, facts: Facts, own: OwnUrl | None
    ) -> None:
        root, html = document.root, facts.html
        assert root is not None  # The HTML standard makes one from any input.
        assert html is not None
        self.url = url
        self.headers = headers
        self.source = source
        self.document = document
        self.root: Element = root
        self.facts = facts
        self.html: Html = html
        self.shadow_roots = ShadowRoots(document)
        self.elements = _indexed_elements(document, self.shadow_roots)
        """The elements with an indexed tag, in document order."""
        self._by_tag: dict[str, list[Element]] = defaultdict(list)
        for element in self.elements:
            self._by_tag[element.tag].append(element)
        self.outline = OutlineBuilder(root, self.by_tag("h1")[:5], may_fold=not self.shadow_roots)
        self._by_name: dict[str, list[Element]] = defaultdict(list)
        for meta in self.by_tag("meta"):
            for name in {(meta.attr(key) or "").strip().lower() for key in ("name", "property")}:
                self._by_name[name].append(meta)
        self._selected = document.select(",".join(_INDEXED_SELECTORS))
        self.head = root.select_one("head")
        self.body: Element = root.select_one("body") or root
        bases = (element.attr("href") for element in self.by_tag("base"))
        self.base = next((href for href in bases if href is not None), None)
        self.references = References(url, self.base, html.encoding)
        self._own = own

    def by_tag(self, tag: str) -> Sequence[Element]:
        """Return the elements with one of the indexed tags, in document order."""
        assert tag in _INDEXED_TAGS
        return self._by_tag.get(tag, ())

    def by_selector(self, selector: str) -> list[Element]:
        """Return the elements that match one of this module's selectors, such as DATA_SCOPES, in document order."""
        assert selector in _INDEXED_SELECTORS
        if len(self._selected) > _MAX_FILTERED_ELEMENTS:
            return self.document.select(selector)
        return [element for element in self._selected if element.matches(selector)]

    def meta_by_name(self, name: str) -> Sequence[Element]:
        """Return the meta tags with this name or property, given in lower case."""
        return self._by_name.get(name, ())

    def elements_with_text(self, text: str) -> list[Element]:
        """Return the elements of the body that hold this text directly."""
        found = self.body.xpath("descendant-or-self::*[text()[contains(., $text)]]", text=text)
        return cast("list[Element]", found)

    def column_of(self, element: Element) -> int | None:
        """Return the column of an element that is evidence, and make sure that the outline has the element."""
        self.outline.add(element)
        return element.source_col

    def own_url(self, url: str) -> str:
        """Map a URL at the site's published address to the audited copy. Any other URL stays as it is."""
        return self._own(url) if self._own else url

    def web_url(self, reference: str) -> str | None:
        """Return the URL that the audit knows a reference by, or None if a crawler could not request it."""
        url = self.references.web_url(reference)
        return url and self.own_url(url)

    def has_room(self, items: Sequence[object]) -> bool:
        """Whether a list of facts is under its limit. If it is not, this also marks the page as truncated."""
        if len(items) >= _MAX_ITEMS:
            self.html.truncated = True
        return len(items) < _MAX_ITEMS


def _indexed_elements(document: Document, shadow_roots: ShadowRoots) -> list[Element]:
    """Return the elements with an indexed tag, after removing inert templates and flattening shadow roots."""
    elements = list(document.iter_elements(_INDEXED_TAGS))
    if "template" in [element.tag for element in elements]:
        document.remove(f"template:not({SHADOW_TEMPLATES})")
        shadow_roots.flatten()
        return list(document.iter_elements(_INDEXED_TAGS))
    return elements
