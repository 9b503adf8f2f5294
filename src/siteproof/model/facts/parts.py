"""The parts that a page has, as one number, so that it can be compared with its siblings and with an earlier audit."""

import re
from enum import IntFlag, auto
from functools import lru_cache

from siteproof.model.facts.page import Page
from siteproof.model.facts.response import Html
from siteproof.model.known.trackers import ANALYTICS_SCRIPT
from siteproof.model.markup.loading import AssetKind

MIN_PROSE_BYTES = 150


class Part(IntFlag):
    """The values are stored, so a new part goes at the end."""

    INDEXABILITY = auto()  # It is not stored with the others, since a preview's analysis may change it.
    TITLE = auto()
    DESCRIPTION = auto()
    CANONICAL = auto()
    H1 = auto()
    HREFLANG = auto()
    LANG = auto()
    VIEWPORT = auto()
    OPEN_GRAPH = auto()
    ANALYTICS = auto()
    BREADCRUMB = auto()
    PRICE = auto()
    ITEMS = auto()  # The cards of a listing.
    MEDIA = auto()  # A picture, a video or a form in the main content.
    PROSE = auto()  # A few sentences or more in the main content.
    DATE = auto()  # A date beside the headline, as a post has.
    STRUCTURED_DATA = auto()
    PRODUCT_DATA = auto()
    ARTICLE_DATA = auto()
    RECIPE_DATA = auto()
    JOB_DATA = auto()
    EVENT_DATA = auto()
    BREADCRUMB_DATA = auto()
    FAQ_DATA = auto()
    VIDEO_DATA = auto()
    COURSE_DATA = auto()
    SOFTWARE_DATA = auto()
    LIST_DATA = auto()
    MAIN_CONTENT = auto()  # It is not stored either: it follows from a page's words and those of others.


# Each has the schema.org type that names it, and a pattern for the types that serve the same purpose.
_DATA_PARTS = {
    Part.PRODUCT_DATA: ("Product", r"(Individual)?Product(Group|Model)?|Book|Car|Vehicle"),
    Part.ARTICLE_DATA: ("Article", r"\w*Article|(?!Job)\w+Posting|Report|APIReference|QAPage"),
    Part.RECIPE_DATA: ("Recipe", "Recipe"),
    Part.JOB_DATA: ("JobPosting", "JobPosting"),
    Part.EVENT_DATA: ("Event", r"\w*Event|EventSeries|Festival|Hackathon|CourseInstance"),
    Part.BREADCRUMB_DATA: ("BreadcrumbList", "BreadcrumbList"),
    Part.FAQ_DATA: ("FAQPage", "FAQPage"),
    Part.VIDEO_DATA: ("VideoObject", "VideoObject"),
    Part.COURSE_DATA: ("Course", "Course"),
    Part.SOFTWARE_DATA: ("SoftwareApplication", r"(Software|Mobile|Web)Application|VideoGame"),
    Part.LIST_DATA: ("ItemList", "ItemList"),
}
SCHEMA_TYPES = {part: name for part, (name, _) in _DATA_PARTS.items()}
"""The schema.org type of each part that is structured data of one kind."""

PART_NAMES = {
    Part.INDEXABILITY: "indexability",
    Part.TITLE: "title",
    Part.DESCRIPTION: "description",
    Part.CANONICAL: "canonical",
    Part.H1: "h1",
    Part.HREFLANG: "hreflang",
    Part.LANG: "lang attribute",
    Part.VIEWPORT: "viewport tag",
    Part.OPEN_GRAPH: "Open Graph tags",
    Part.ANALYTICS: "analytics tag",
    Part.MAIN_CONTENT: "main content",
    Part.BREADCRUMB: "breadcrumb",
    Part.PRICE: "price",
    Part.ITEMS: "items",
    Part.STRUCTURED_DATA: "structured data",
    **{part: f"{name} markup" for part, name in SCHEMA_TYPES.items()},
}
"""What each part that a page can miss is called in a sentence."""

_TYPES = re.compile(r'"@type"\s*:\s*(\[[^\]]{0,300}\]|"[^"]{0,100}")')
_TYPE_NAME = re.compile(r'(\w+)"')
# Operators are slow on the members of an IntFlag, so `parts_of` sums plain numbers.
_MARKUP_BITS = tuple(int(part) for part in Part if Part.TITLE <= part <= Part.STRUCTURED_DATA)


def is_whole(html: Html) -> bool:
    """Whether the markup shows all that the page has, so that a part which was not seen is missing."""
    return not (html.truncated or html.is_shell or html.refresh or html.json_ld_incomplete)


def parts_of(page: Page) -> int:
    """Return the `Part` bits of an HTML page."""
    html = page.html
    structured, blocks = html.structured, (*html.json_ld, *html.structured.inline_items)
    scripts = (asset.url for asset in html.assets if asset.kind is AssetKind.SCRIPT)
    found = (  # In the order of `Part`.
        page.title,
        page.description,
        page.canonical,
        page.h1,
        page.facts.alternates,
        html.lang.value,
        html.head.viewport,
        "og:title" in structured.social or "og:image" in structured.social,
        any(map(_is_analytics, (*scripts, *html.traces.markup))),
        structured.has_breadcrumb,
        html.signs.prices,
        html.signs.cards,
        html.main_has_media,
        html.signs.prose >= MIN_PROSE_BYTES,
        structured.kind and structured.kind.value == "Article",
        blocks,
    )
    bits = sum([bit for bit, is_there in zip(_MARKUP_BITS, found, strict=True) if is_there])
    # The types are read from the source, so markup with a syntax error is not taken for missing.
    for block in blocks:
        for types in _TYPES.findall(block.value):
            bits |= _data_bits(types)
    return bits


@lru_cache(maxsize=1024)
def _is_analytics(address: str) -> bool:
    return ANALYTICS_SCRIPT.search(address) is not None


@lru_cache(maxsize=256)
def _data_bits(types: str) -> int:
    names = _TYPE_NAME.findall(types)
    kinds = _DATA_PARTS.items()
    return sum(int(part) for part, (_, same) in kinds if any(re.fullmatch(same, name, re.I) for name in names))
