"""Products, posts, recipes, jobs and events that have no structured data of their kind."""

import json
import re
from typing import Any, NamedTuple

from siteproof.model.facts.page import Page
from siteproof.model.facts.parts import SCHEMA_TYPES, Part, is_whole, parts_of
from siteproof.model.facts.siblings import Siblings
from siteproof.model.results.findings import Category, Finding, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.results.structure import PageType
from siteproof.model.url.parsing import path_of
from siteproof.rules.causes import Example, Remedy
from siteproof.rules.helpers.sources import RICH_RESULTS
from siteproof.rules.helpers.subjects import PAGE_CUT_SHORT, searchable
from siteproof.rules.helpers.url_kinds import is_listing
from siteproof.rules.rule import Findings, cross_page_rule
from siteproof.rules.site import Site


class _Kind(NamedTuple):
    noun: str
    properties: dict[str, Any]  # Those that a first version of the markup needs.


_PLACE = {"@type": "Place", "address": "…"}
KINDS = {
    Part.RECIPE_DATA: _Kind(
        "a recipe", {"name": "…", "image": "…", "recipeIngredient": ["…"], "recipeInstructions": ["…"]}
    ),
    Part.JOB_DATA: _Kind(
        "a job posting",
        {"title": "…", "description": "…", "datePosted": "…", "hiringOrganization": "…", "jobLocation": _PLACE},
    ),
    Part.EVENT_DATA: _Kind("an event", {"name": "…", "startDate": "…", "location": _PLACE}),
    Part.PRODUCT_DATA: _Kind(
        "a product", {"name": "…", "image": "…", "offers": {"@type": "Offer", "price": "…", "priceCurrency": "…"}}
    ),
    Part.ARTICLE_DATA: _Kind(
        "an article", {"headline": "…", "image": "…", "datePublished": "…", "author": {"@type": "Person", "name": "…"}}
    ),
}
_PARTS_BY_TYPE = {SCHEMA_TYPES[part]: part for part in KINDS}
_ANY_KIND = sum(part.value for part in (*KINDS, Part.COURSE_DATA, Part.SOFTWARE_DATA))
_SUBJECT_TYPES = (PageType.PRODUCT, PageType.ARTICLE, PageType.OTHER)
_MIN_SIBLINGS = 3
_MIN_SHARE_OF_SIBLINGS = 0.75
_MIN_SHARE_DATED = 0.2
_MAX_CARD_SHARE = 50  # In percent of the text. A page with more lists other posts.
_POST_PATH = re.compile(r"/(blog|news|posts?|articles?|journal|magazine?)/(?!index\.)[^/]|/(19|20)\d\d/\d\d/.*[a-z]")
_NOT_A_POST = re.compile(
    r"privacy|terms|legal|cookie|imprint|datenschutz|impressum|confidential|changelog|/(forums?|topics?|threads?|t)/"
)


def _markup(example: Example) -> str | None:
    name = example.snippet.split()[1]
    data = {"@context": "https://schema.org", "@type": name, **KINDS[_PARTS_BY_TYPE[name]].properties}
    return f'<script type="application/ld+json">{json.dumps(data, ensure_ascii=False)}</script>'


@cross_page_rule(
    "schema-missing",
    Severity.MEDIUM,
    Category.STRUCTURED_DATA,
    applies=searchable,
    source=f"{RICH_RESULTS}/search-gallery",
    facts_version=2,
    traits=Traits(parts=("structured_data", *(str(part.name).lower() for part in KINDS)), compares_siblings=True),
    remedy=Remedy(markup=_markup),
)
def schema_missing(page: Page, site: Site) -> Findings:
    """A product, post, recipe, job or event has no structured data of its kind.

    Without it, a search result cannot show the price, the rating or the date, and the page stays out of the searches
    for recipes, jobs and events. A post gains less, so its finding is low. Undated pages of prose, such as a manual's,
    need none unless their siblings have it.

    Fix: add JSON-LD of that type to the template, filled with the same values that the page shows.
    """
    if page.page_type not in _SUBJECT_TYPES:
        return
    parts = page.once(parts_of)
    if (part := _kind_of(page, parts, site)) is None or parts & part.value:
        return
    if not is_whole(page.html):
        yield PAGE_CUT_SHORT
        return
    name = SCHEMA_TYPES[part]
    yield Finding(
        f"The page is {KINDS[part].noun}, and has no {name} markup.",
        at=Seen(f"no {name} in JSON-LD, microdata or RDFa"),
        key=name,
        gap=f"{{where}} has no {name} markup",
        severity=Severity.LOW if part is Part.ARTICLE_DATA else None,
    )


def _kind_of(page: Page, parts: int, site: Site) -> Part | None:
    """Return the kind of structured data that the page calls for, by its content, its siblings or its type."""
    shown = page.html.structured.kind
    part = _PARTS_BY_TYPE[shown.value] if shown else None
    if parts & _ANY_KIND & ~Part.ARTICLE_DATA.value:
        return None  # The site has said what the page is.
    if part and part is not Part.ARTICLE_DATA:
        # A food's page may list its ingredients, and an event's has a price.
        return Part.PRODUCT_DATA if part is Part.RECIPE_DATA and page.page_type is PageType.PRODUCT else part
    if parts & Part.ARTICLE_DATA.value and page.page_type is not PageType.PRODUCT:
        return None
    if siblings := site.siblings(page):
        enough = max(_MIN_SIBLINGS, _MIN_SHARE_OF_SIBLINGS * siblings.pages)
        usual = next((kind for kind in KINDS if siblings.having[kind] >= enough), None)
        # An about page is often made by the same template as the posts.
        if usual and (page.page_type is PageType.PRODUCT or _is_filed_with(page, siblings.examples[usual])):
            return usual
    if page.page_type is PageType.PRODUCT:
        return Part.PRODUCT_DATA
    return Part.ARTICLE_DATA if _is_post(page, siblings, is_dated=bool(part)) else None


def _is_filed_with(page: Page, urls: list[str]) -> bool:
    """Whether the page's path is as deep as that of one of these."""
    return any(path_of(url).rstrip("/").count("/") == path_of(page.url).rstrip("/").count("/") for url in urls)


def _is_post(page: Page, siblings: Siblings | None, *, is_dated: bool) -> bool:
    """Whether two of these hold: the page is prose, it has a post's URL, and it is dated as its siblings are."""
    path = path_of(page.url).lower()
    if is_listing(page.url) or (
        page.html.structured.article_elements > 1 and page.html.signs.card_share > _MAX_CARD_SHARE
    ):
        return False
    has_path = _POST_PATH.search(path) is not None
    if is_dated and not has_path:  # One page of a manual may start with a date too.
        is_usual = siblings is None or siblings.having[Part.DATE] >= _MIN_SHARE_DATED * siblings.pages
        is_dated = is_usual and not _NOT_A_POST.search(path)
    return (page.page_type is PageType.ARTICLE) + has_path + is_dated >= 2
