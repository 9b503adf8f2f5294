"""Reads a page's visible text, and finds its main content."""

import xxhash
from msgspec import Struct
from turbohtml import Element, Text

from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.readers.links import LinkReader
from siteproof.extract.text.sketch import sketch_of
from siteproof.extract.text.words import count_words
from siteproof.model.url.parsing import origin_of

# Elements whose text a reader does not see. They are taken out before `visible_content`.
UNSEEN_TAGS = ("script", "style", "title", "noscript", "iframe", "noembed", "noframes")

_LAYOUT = "nav,aside,[role=navigation],[role=banner],[role=contentinfo],:is(header,footer):not(article *,section *)"
_LANDMARK = "main:not([hidden]),[role=main]"
_STREAMED = "div[hidden][id^='S:']"
_MENUS = "nav,aside,[role=navigation]"
_MAX_PARTS = 1000
_MEDIA = (
    "form",
    "input",
    "textarea",
    "select",
    "img",
    "picture",
    "video",
    "audio",
    "iframe",
    "embed",
    "object",
    "canvas",
)


class Content(Struct, frozen=True):
    """A page's visible text, split into the main content and the layout around it."""

    main: Element
    main_text: str
    layout_text: str
    text: str  # All that a visitor sees.


def place_streamed_content(parsed: ParsedPage) -> None:
    """Move streamed content into the main landmark.

    React sends what is slow to render after the layout, hidden, with a script that moves it into place.
    """
    parts = [child for child in parsed.body if isinstance(child, Element) and child.matches(f"body>{_STREAMED}")]
    landmark = parsed.body.select_one(_LANDMARK) if parts else None
    if landmark is not None and landmark.closest(_STREAMED) is None:
        landmark.extend(parts[:_MAX_PARTS])


def visible_content(body: Element) -> Content:
    """Split the body's text into the main content and the layout around it."""
    landmark = body.select_one(_LANDMARK)
    main = body if landmark is None else landmark
    # Many themes put the whole site's menu inside <main>, where it would make all pages look alike.
    layout = main.select(_outermost(_LAYOUT if landmark is None else _MENUS))[:_MAX_PARTS]
    around = [] if landmark is None else [_text_without([landmark], body)]
    main_text, layout_text = _text_without(layout, main), " ".join([*map(_text_of, layout), *around])
    return Content(main, main_text, layout_text, f"{main_text} {layout_text}")


def read_content(parsed: ParsedPage, content: Content, links: LinkReader) -> None:
    """Record the word counts, hash, sketch, links and media of the main content.

    This may take the layout out of the tree.
    """
    html, url, main = parsed.html, parsed.url, content.main
    if main == parsed.body:
        html.controls.has_main = main.attr("role") == "main"
        main.remove(_LAYOUT)
    main_text = content.main_text.encode()
    html.main_word_count = count_words(main_text)
    html.word_count = html.main_word_count + count_words(content.layout_text.encode())
    html.content_hash = xxhash.xxh3_64_intdigest(main_text)
    html.prose.sketch = sketch_of(main_text)
    html.main_internal_links = links.count_within(main, f"{origin_of(url)}/", url)
    html.main_has_media = next(main.iter_elements(_MEDIA), None) is not None


def _outermost(selector: str) -> str:
    return f":is({selector}):not(:is({selector}) *)"


def _text_without(parts: list[Element], whole: Element) -> str:
    """Return the text of `whole` without that of `parts`, and leave the tree as it was."""
    gaps = [Text("") for _ in parts]
    for part, gap in zip(parts, gaps, strict=True):
        part.replace_with(gap)
    text = _text_of(whole)
    for part, gap in zip(parts, gaps, strict=True):
        gap.replace_with(part)
    return text


def _text_of(element: Element) -> str:
    # Joined with spaces, or minified markup would run the words of neighbouring blocks together.
    return " ".join(element.stripped_strings)
