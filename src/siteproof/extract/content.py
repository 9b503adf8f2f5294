"""A page's visible text, and its main content."""

import xxhash
from turbohtml import Element, Text

from siteproof.extract.links import LinkReader
from siteproof.extract.words import count_words
from siteproof.model.facts import Html
from siteproof.model.urls import origin_of

# Elements whose text a reader does not see. They are taken out before `read_content`.
UNSEEN_TAGS = ("script", "style", "title", "noscript", "iframe", "noembed", "noframes")

_LAYOUT = "nav,aside,[role=navigation],[role=banner],[role=contentinfo],:is(header,footer):not(article *,section *)"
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
_APP_ROOTS = "#root,#app,#__next,#__nuxt,#___gatsby,#q-app,#svelte,[ng-app],[data-reactroot],app-root,[data-page]"
_SHELL_WORDS = 30
_PIECE = 64 * 1024


def read_content(body: Element, links: LinkReader, url: str, html: Html, max_text: int) -> str:
    """Fills in the facts about content, and returns the text to keep. It takes the layout out of the tree."""
    if main := body.select_one("main:not([hidden]),[role=main]"):
        text = _text_of(main)
        html.word_count = count_words(f"{text} {_text_around(main, body)}")
    else:
        html.word_count = count_words(_text_of(body))
        text = _text_of(main := body.remove(_LAYOUT))
    html.content_hash = _hash_of(text)
    html.main_internal_links = links.count_within(main, f"{origin_of(url)}/", url)
    html.main_has_media = next(main.iter_elements(_MEDIA), None) is not None
    return text[:max_text].rstrip()


def is_shell(body: Element, word_count: int, has_scripts: bool, asks_for_scripts: bool) -> bool:
    """Whether the page is empty until its scripts run."""
    if word_count >= _SHELL_WORDS or not has_scripts:
        return False
    root = body.select_one(_APP_ROOTS)
    return word_count == 0 or asks_for_scripts or (root is not None and count_words(_text_of(root)) <= 3)


def _hash_of(text: str) -> int:
    """A piece at a time, so that a huge page is not copied whole."""
    digest = xxhash.xxh3_64()
    for start in range(0, len(text), _PIECE):
        digest.update(text[start : start + _PIECE].encode())
    return digest.intdigest()


def _text_around(element: Element, body: Element) -> str:
    gap = Text("")
    element.replace_with(gap)
    text = _text_of(body)
    gap.replace_with(element)
    return text


def _text_of(element: Element) -> str:
    # Joined with spaces, or minified markup would run the words of neighbouring blocks together.
    return " ".join(element.stripped_strings)
