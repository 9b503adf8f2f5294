"""Extracts everything that the audit keeps of one HTML response."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from turbohtml import Element, Namespace
from xxhash import xxh3_64_intdigest

from siteproof.extract.dom.document import own_text, parse_html
from siteproof.extract.dom.parsed import NAMED_ANCHORS, OwnUrl, ParsedPage
from siteproof.extract.headers import declared_charset, header_facts
from siteproof.extract.readers.anchors import read_anchors
from siteproof.extract.readers.controls import read_controls, read_ids
from siteproof.extract.readers.exposure import read_exposure
from siteproof.extract.readers.head import read_head
from siteproof.extract.readers.language_links import read_language_links
from siteproof.extract.readers.link_cues import read_cues
from siteproof.extract.readers.links import read_links
from siteproof.extract.readers.loading import read_loading
from siteproof.extract.readers.missing_urls import read_missing_urls
from siteproof.extract.readers.prose import read_headings, read_placeholders
from siteproof.extract.readers.scripts import scripts_of
from siteproof.extract.readers.shells import read_shell
from siteproof.extract.readers.structure import StructureReader
from siteproof.extract.readers.structured import read_authorship, read_structured
from siteproof.extract.readers.traces import read_traces
from siteproof.extract.signs.reader import read_signs
from siteproof.extract.source import read_source
from siteproof.extract.steps import Steps, run_alone
from siteproof.extract.text.content import UNSEEN_TAGS, place_streamed_content, read_content, visible_content
from siteproof.extract.text.credentials import mask_credentials
from siteproof.extract.text.language import read_language
from siteproof.extract.text.schema_kinds import read_schema_kind
from siteproof.extract.text.stack_traces import trace_in_page
from siteproof.model.facts.response import Facts, Headers, Html
from siteproof.model.facts.source import Source
from siteproof.model.markup.anchors import Link
from siteproof.model.markup.cues import Cue
from siteproof.model.text import collapse

if TYPE_CHECKING:  # The custom reader needs Pydantic, which a worker process can mostly do without.
    from siteproof.extract.readers.custom import CustomReader

_MAX_IDS = 50_000


@dataclass
class Extraction:
    """A page's facts, with the links, text and ids that are stored apart from them."""

    facts: Facts
    links: dict[str, Link] = field(default_factory=dict)  # By the URL that each leads to.
    text: str = ""
    ids: list[str] | None = None  # What a fragment can name. None if the page may have more than were seen.
    cues: list[Cue] = field(default_factory=list)
    source: Source | None = None  # The HTML that the server sent, if it is to be kept.
    rendered_source: Source | None = None


def extraction_steps(
    url: str,
    headers: Headers,
    body: bytes,
    *,
    truncated: bool = False,
    max_text: int = 20_000,
    own: OwnUrl | None = None,
    custom: "CustomReader | None" = None,
    with_cues: bool = False,
    is_rendered: bool = False,
    keep_html: bool = False,
    kept_from: str | None = None,
) -> Steps[Extraction]:
    """Parse an HTML page once, and run every reader on it. Other pages may take their turn at each `yield`.

    Later readers take parts out of the tree, so their order matters. If `body` is kept HTML, which is in UTF-8,
    `kept_from` is the encoding that it was sent in.
    """
    body_hash = xxh3_64_intdigest(body) if any(name in ("etag", "last-modified") for name, _ in headers) else None
    body, credentials = mask_credentials(body)
    yield
    document, was_cut = parse_html(body, "utf-8" if kept_from else declared_charset(headers))
    yield
    facts = header_facts(url, headers)
    facts.body_hash = body_hash
    html = facts.html = Html(
        encoding=kept_from or document.encoding or "UTF-8", bytes_read=len(body), truncated=truncated or was_cut
    )
    yield
    parsed = ParsedPage(url, headers, body, document, facts, own)
    yield
    structure = StructureReader(parsed)
    if custom:
        custom.read_markup(parsed)
    yield
    read_head(parsed, is_rendered=is_rendered)
    yield
    read_structured(parsed)
    yield
    read_loading(parsed)
    yield
    read_missing_urls(parsed)
    read_exposure(parsed, credentials)
    read_traces(parsed)
    ids_by_root = read_ids(parsed)

    scripts = scripts_of(parsed.by_tag("script"))
    noscripts = [(own_text(noscript), noscript) for noscript in parsed.by_tag("noscript")]
    _empty_unseen_elements(parsed)
    yield
    read_headings(parsed)
    read_controls(parsed, ids_by_root)
    yield
    links = read_links(parsed, noscripts)
    yield
    ids, root_of = ids_by_root[""], parsed.shadow_roots.root_of  # A fragment reaches into no shadow root.
    ids.update((anchor.attr("name") or "")[:300] for anchor in parsed.by_selector(NAMED_ANCHORS) if not root_of(anchor))
    read_anchors(parsed, links, ids)
    read_language_links(parsed, links)
    cues = read_cues((anchor, parsed.own_url(target)) for anchor, target in links.with_urls()) if with_cues else []

    yield
    place_streamed_content(parsed)
    content = visible_content(parsed.body)
    yield
    source = read_source(body, html.encoding, headers, content.text, parsed.body.text) if keep_html else None
    yield
    read_placeholders(parsed, content.text)
    facts.stack_trace = trace_in_page(parsed, content.text)
    read_authorship(parsed, content.main_text)
    if custom:
        custom.read_text(parsed, content.text)
    yield
    read_content(parsed, content, links)
    yield
    read_language(parsed, content)
    read_schema_kind(parsed, content)

    html.truncated = html.truncated or parsed.references.is_over_budget
    yield
    read_signs(parsed, content)
    yield
    asks_for_scripts = any("javascript" in source[:2000].lower() for source, _ in noscripts)
    read_shell(parsed, content.main, scripts, asks_for_scripts=asks_for_scripts)
    structure.finish()
    has_all_ids = not html.truncated and not html.is_shell and len(ids) <= _MAX_IDS
    return Extraction(
        facts, links.links, content.main_text[:max_text].rstrip(), sorted(ids) if has_all_ids else None, cues, source
    )


extract_page = run_alone(extraction_steps)


def _empty_unseen_elements(parsed: ParsedPage) -> None:
    """Empty the scripts, styles and other elements whose text no visitor sees."""
    for title in parsed.by_tag("title"):
        # An SVG title is not text, but it still names the icon, and so the link or button that the icon is in.
        if title.namespace is Namespace.SVG and isinstance(icon := title.parent, Element) and own_text(title).strip():
            icon.attrs["aria-label"] = collapse(own_text(title), 200)
    for tag in UNSEEN_TAGS:
        for element in parsed.by_tag(tag):
            element.clear()
