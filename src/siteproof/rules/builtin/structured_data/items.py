"""Picks the items of one type out of a page's structured data, and says what they lack."""

from collections.abc import Callable, Iterable
from functools import cache

from siteproof.model.facts.jsonld import Item
from siteproof.model.facts.page import Page
from siteproof.model.results.findings import Finding, NotChecked
from siteproof.model.text import shorten
from siteproof.model.url.parsing import resolve, same_page
from siteproof.rules.builtin.structured_data.schema_org import with_subtypes
from siteproof.rules.builtin.structured_data.values import OFFICIAL_GRADES
from siteproof.rules.helpers.evidence import join_words
from siteproof.rules.helpers.subjects import content_page
from siteproof.rules.rule import Applies, Findings

UNREADABLE = NotChecked("some structured data could not be read")
CUT_SHORT = NotChecked("the structured data was read only in part")

# An item that another property holds, such as a citation, is only mentioned, and need not be described in full.
_MAIN = frozenset({"mainEntity"})
_MAIN_ITEM_PROPERTIES = {
    "Event": _MAIN | {"event", "subEvent", "itemListElement", "item"},
    "Organization": frozenset[str](),
    "BreadcrumbList": _MAIN | {"breadcrumb"},
    "VideoObject": _MAIN | {"video"},
    "Review": _MAIN | {"review", "reviews"},
}
# A flattened @graph has every item at its top, so there only the reference shows that one is just mentioned.
_MENTIONS = frozenset(
    {
        *("citation", "mentions", "isBasedOn", "itemReviewed", "isRelatedTo", "isSimilarTo", "superEvent"),
        *("publication", "hasCourseInstance", "isAccessoryOrSparePartFor", "isConsumableFor", "sharedContent"),
        *OFFICIAL_GRADES,
    }
)
# Each type maps to another that is judged with it, and to the property that holds that other.
_RELATED_TYPES = {"Review": ("AggregateRating", "aggregateRating")}
_OTHER_FEATURES = frozenset({"ClaimReview", "MediaReview"})  # Subtypes of Review with requirements of their own.


def has_structured_data(page: Page) -> bool | NotChecked:
    if (subject := page.meant_for_search is not False and content_page(page)) is not True:
        return subject
    html = page.html
    if html.truncated or html.json_ld_incomplete:  # The rest may add to any item, by its @id.
        return CUT_SHORT
    return bool(html.json_ld or html.structured.inline_items)


@cache
def has_main_item(kind: str) -> Applies:
    """Return an `applies` predicate for the pages that have a main item of this schema.org type."""

    def applies(page: Page) -> bool | NotChecked:
        if (subject := page.once(has_structured_data)) is not True:
            return subject
        return bool(main_items(kind, page)) or (page.structured_data.unreadable and UNREADABLE)

    return applies


def main_items(kind: str, page: Page) -> list[Item]:
    """Return the page's items of this type or a subtype, without those that it only mentions."""
    types, holders = _selection(kind)
    if types.isdisjoint(page.structured_data.types):
        return []
    return [
        item
        for item in page.structured_data.items
        if not types.isdisjoint(item.types) and (_stands_alone(item) or not holders.isdisjoint(item.value_of))
    ]


def _stands_alone(item: Item) -> bool:
    """Whether an item is at the top level, and is more than a mention by another item."""
    if not item.is_top_level or not item.value_of or not item.value_of <= _MENTIONS:
        return item.is_top_level
    # A page's own product and its reviews often refer to each other.
    return item.has("review") or item.has("aggregateRating") or item.has("offers")


def is_forum_post(item: Item) -> bool:
    """Whether the item is a forum or social post. Both descend from Article, but Google treats them apart."""
    kinds = with_subtypes("Article").intersection(item.types) - {"Article"}
    return bool(kinds) and kinds <= {"DiscussionForumPosting", "SocialMediaPosting"}


def is_on_another_page(item: Item, page: Page) -> bool:
    """Whether the item's url names another page, where its full markup belongs."""
    url = resolve(page.url, item.text("url")) if item.text("url") else None
    own_urls = (page.url, page.canonical.value) if page.canonical else (page.url,)
    return url is not None and not any(same_page(url, own) for own in own_urls)


def missing_properties(item: Item, *names: str) -> list[str]:
    return [name for name in names if not item.has(name)]


def report_missing(kind: str, page: Page, missing_from: Callable[[Item], Iterable[str]]) -> Findings:
    """Yield a finding for each main item of this type for which `missing_from` names any properties."""
    for position, item in enumerate(main_items(kind, page)):
        if missing := list(missing_from(item)):
            own_type = next(name for name in item.types if name in _selection(kind)[0])
            name = shorten(item.text("headline") or item.text("name") or item.text("title"), 80)
            called = f' "{name}"' if name else ""
            yield Finding(
                f"The {own_type}{called} lacks {join_words(missing)}.",
                at=item.block,
                key=f"{name} {item.text('startDate')}".strip() or str(position),  # Dates of a tour share a name.
                gap=f"{own_type} markup lacks {join_words(missing)}",
            )
    if page.structured_data.unreadable:
        yield UNREADABLE


@cache
def _selection(kind: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the types that count as this one, and the properties under which a nested item is still a main one."""
    types, holders = with_subtypes(kind) - _OTHER_FEATURES, _MAIN_ITEM_PROPERTIES.get(kind, _MAIN)
    if also := _RELATED_TYPES.get(kind):
        return types | with_subtypes(also[0]), holders | {also[1]}
    return types, holders
