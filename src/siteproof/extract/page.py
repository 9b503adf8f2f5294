"""From one answer to everything that the audit keeps of it."""

from dataclasses import dataclass, field

from turbohtml import Document, Element

from siteproof.extract.assets import STYLED_ELEMENTS
from siteproof.extract.content import UNSEEN_TAGS, is_shell, read_content
from siteproof.extract.document import own_text, parse_html, start_tag
from siteproof.extract.headers import declared_charset, header_facts
from siteproof.extract.links import ANCHORS, LinkReader
from siteproof.extract.markup import MARKUP_TAGS, MarkupReader
from siteproof.extract.references import References
from siteproof.model.facts import Facts, Headers, Html, Link, Located
from siteproof.model.text import collapse

_TAGS_OF_INTEREST = frozenset({*MARKUP_TAGS, *UNSEEN_TAGS, "base", "template"})


@dataclass
class Extraction:
    facts: Facts
    links: dict[str, Link] = field(default_factory=dict)  # By the URL that each leads to.
    text: str = ""


def extract_page(
    url: str, headers: Headers, body: bytes, *, truncated: bool = False, max_text: int = 20_000
) -> Extraction:
    """Parses an HTML page, once."""
    document, was_cut = parse_html(body, declared_charset(headers))
    elements = _elements_of_interest(document)
    root = document.root
    assert root is not None  # The HTML standard makes one from any input.

    facts = header_facts(url, headers)
    html = facts.html = Html(encoding=document.encoding or "UTF-8", truncated=truncated or was_cut)
    html.lang = Located(collapse(root.attr("lang") or "", 50), root.source_line, start_tag(root))
    page_body = root.select_one("body") or root
    html.head_complete = not html.truncated or len(page_body) > 0

    bases = (element.attr("href") for element in elements if element.tag == "base")
    base = next((href for href in bases if href is not None), None)
    # Each has its own budget, so that endless assets cannot cost the page its links.
    for_markup, for_links = References(url, base, html.encoding), References(url, base, html.encoding)
    markup = MarkupReader(url, for_markup, facts, html)
    has_scripts = False
    noscripts: list[tuple[str, int | None]] = []
    # Headings are read last, when scripts and styles inside them have been emptied.
    for element in sorted(elements, key=lambda element: element.tag == "h1"):
        tag = element.tag
        markup.read(element)
        if tag == "script":
            has_scripts = has_scripts or "json" not in (element.attr("type") or "")
        elif tag == "noscript":
            noscripts.append((own_text(element), element.source_line))
        if tag in UNSEEN_TAGS:
            element.clear()
    for element in document.select(STYLED_ELEMENTS):
        markup.read_style_attribute(element)

    links = LinkReader(for_links)
    links.read(document.iter_elements(ANCHORS))
    for source, line in noscripts:
        links.read_noscript(source, line)

    html.truncated = html.truncated or links.is_full or for_links.is_spent or for_markup.is_spent
    text = read_content(page_body, links, url, html, max_text)
    asks_for_scripts = any("javascript" in source[:2000].lower() for source, _ in noscripts)
    html.is_shell = is_shell(page_body, html.word_count, has_scripts, asks_for_scripts)
    return Extraction(facts, links.links, text)


def _elements_of_interest(document: Document) -> list[Element]:
    """In document order, without what inert templates hold."""
    elements = list(document.iter_elements(_TAGS_OF_INTEREST))
    if any(element.tag == "template" for element in elements):
        document.remove("template:not([shadowrootmode])")
        return list(document.iter_elements(_TAGS_OF_INTEREST))
    return elements
