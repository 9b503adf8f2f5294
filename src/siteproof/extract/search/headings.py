"""Reads the outline of a kept document."""

from siteproof.extract.dom.document import parse_html
from siteproof.model.results.profile import Heading
from siteproof.model.text import collapse

_MAX_HEADINGS = 500
_MAX_CHARS = 300


def headings_in(html: str) -> list[Heading]:
    """Return the first headings in order. One that holds only an image has that image's alt text."""
    headings = []
    for element in parse_html(html.encode(), "utf-8")[0].select("h1,h2,h3,h4,h5,h6")[:_MAX_HEADINGS]:
        text = element.text.strip() or " ".join(image.attr("alt") or "" for image in element.select("img"))
        headings.append(Heading(int(element.tag[1]), collapse(text, _MAX_CHARS), element.source_line))
    return headings
