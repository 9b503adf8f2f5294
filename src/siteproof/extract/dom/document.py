"""Parses HTML within a bounded amount of memory."""

import re
from itertools import islice

import numpy as np
import turbohtml
from turbohtml import Document, Element, Text

from siteproof.model.encoding import unicode_encoding
from siteproof.model.text import collapse, shorten
from siteproof.model.url.secrets import MASK, is_secret_name, mask_passwords

_MAX_SNIPPET_CHARS = 240

# An element takes about 120 bytes. The parser reopens up to 16 unclosed formatting elements after
# any tag, so a few megabytes of markup could otherwise become gigabytes of tree.
_MAX_ELEMENTS = 800_000
_ELEMENTS_PER_TAG = 17
_MAX_TAGS = 300_000
_MIN_STEP_TAGS = 20_000
_TAG_OPEN = re.compile(b"<")
# The parser nests no deeper than 512 levels, and from there each tag takes it a hundred times as long.
_NEAR_THE_DEPTH_LIMIT = "/*" * 500
# The parser keeps a record of each NUL, as a parse error.
_MAX_NULS = 1_000_000

# These elements usually repeat unchanged on every page of a site, so their start tags are cached.
_TEMPLATE_TAGS = frozenset({"meta", "link", "script", "img", "input"})
_MAX_CACHED_TAG_CHARS = 500
_MAX_CACHED_TAGS = 2000
_start_tags: dict[str, str] = {}  # By the element's markup.


def parse_html(body: bytes, charset: str | None) -> tuple[Document, bool]:
    """Return the document, and whether it had to be cut short to fit in memory."""
    if len(body) > _MAX_NULS and body.count(b"\0") > _MAX_NULS and not unicode_encoding(body):
        return parse_html(body[:_MAX_NULS], charset)[0], True
    safe_tags = _MAX_ELEMENTS // _ELEMENTS_PER_TAG
    if len(body) <= safe_tags * 3 or np.count_nonzero(np.frombuffer(body, np.uint8) == ord("<")) <= safe_tags:
        return _parse(body, charset), False

    # Parse ever longer prefixes of the body. The size of each tree says how many more tags are safe.
    tag_starts = _TAG_OPEN.finditer(body)
    tags, step = 0, safe_tags
    while True:
        last = next(islice(tag_starts, step - 1, None), None)
        if last is None:
            return _parse(body, charset), False
        tags += step
        document = _parse(body[: last.start()], charset)
        step = min((_MAX_ELEMENTS - count_elements(document)) // _ELEMENTS_PER_TAG, _MAX_TAGS - tags)
        if step < _MIN_STEP_TAGS or document.xpath_one(_NEAR_THE_DEPTH_LIMIT) is not None:
            return document, True
        del document


def _parse(body: bytes, charset: str | None) -> Document:
    # With scripting on, as in Googlebot, a tracking pixel in <noscript> does not end the head.
    try:
        return turbohtml.parse(
            body, encoding=charset, detect_encoding=True, scripting=True, allow_declarative_shadow_roots=False
        )
    except LookupError:  # Browsers ignore a charset that they do not know.
        return _parse(body, None)


def count_elements(document: Document) -> int:
    count = document.xpath("count(//*)")
    assert isinstance(count, float)
    return int(count)


def start_tag(element: Element) -> str:
    """Return the element's start tag, short enough to show as evidence."""
    if element.tag not in _TEMPLATE_TAGS or len(element) or len(markup := element.html) > _MAX_CACHED_TAG_CHARS:
        return _format_start_tag(element)
    if len(_start_tags) >= _MAX_CACHED_TAGS:
        _start_tags.clear()
    return _start_tags.get(markup) or _start_tags.setdefault(markup, _format_start_tag(element))


def _format_start_tag(element: Element) -> str:
    values = {name: collapse(element.attr(name) or "", 1000) for name in islice(element.attrs, 12)}
    if values.get("value") and _is_secret_field(element):
        values["value"] = MASK
    attributes = "".join([f' {name}="{value}"' for name, value in values.items()])
    return snippet_of(f"<{element.tag}{attributes}>")


def _is_secret_field(element: Element) -> bool:
    """Whether the element's name, id or type says that its value is a password or a token, as in `user[password]`."""
    names = (element.attr(attribute) or "" for attribute in ("name", "id", "type"))
    return any(is_secret_name(name.rstrip("]").rpartition("[")[2]) for name in names)


def own_text(element: Element) -> str:
    """Return the text directly inside an element.

    In SVG, scripts and styles can nest, and each must be read only once.
    """
    return "".join([child.data for child in element if isinstance(child, Text)])


def snippet_of(markup: str) -> str:
    """Return markup as evidence: shortened, and with passwords masked."""
    return shorten(mask_passwords(markup), _MAX_SNIPPET_CHARS)
