"""The properties without which Google shows no rich result. JSON-LD, microdata and RDFa count alike."""

from collections.abc import Iterator

from siteproof.model.facts.jsonld import Item, JsonLd
from siteproof.model.facts.page import Page
from siteproof.model.results.findings import Category, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.rules.builtin.structured_data.items import (
    has_main_item,
    is_forum_post,
    is_on_another_page,
    missing_properties,
    report_missing,
)
from siteproof.rules.builtin.structured_data.schema_org import with_subtypes
from siteproof.rules.helpers.sources import RICH_RESULTS
from siteproof.rules.rule import Decorate, Findings, page_rule

_NEED_NO_ADDRESS = frozenset({"VirtualLocation", "PostalAddress"})


def _requirement(rule_id: str, kind: str, guide: str, version: int = 1, severity: Severity = Severity.HIGH) -> Decorate:
    """Return the decorator for a rule about the properties that one schema.org type requires."""
    source = f"{RICH_RESULTS}/{guide}"
    return page_rule(
        rule_id,
        severity,
        Category.STRUCTURED_DATA,
        applies=has_main_item(kind),
        source=source,
        version=version,
        traits=Traits(reads="structured_data"),
    )


@_requirement("jsonld-required", "Article", "article", version=2, severity=Severity.LOW)
def jsonld_required(page: Page) -> Findings:
    """An Article lacks a headline, date, author or image.

    Google only recommends these four properties, but takes the title, date, byline and picture of an article's
    result from them. Subtypes such as BlogPosting count, and so do @graph and @id references. A forum or
    social post is held to Google's guide for discussion forums instead: an author, a date, and text, an image or a
    video, unless its url names another page.

    Fix: add headline, datePublished, author and image to the Article.
    """
    return report_missing("Article", page, lambda item: _missing_from_article(item, page))


@_requirement("jsonld-event-required", "Event", "event", version=2)
def jsonld_event_required(page: Page) -> Findings:
    """An Event lacks a name, start date, location or address.

    Google requires all four before it shows an event in its event results. Subtypes such as MusicEvent count. A
    location in plain text is no Place, and so has no address. A VirtualLocation needs none, and a carousel's entry
    needs only a name, an image and its own page's url.

    Fix: add name, startDate and location to the Event, and an address to the location's Place.
    """
    return report_missing("Event", page, lambda item: _missing_from_event(item, page))


@_requirement("schema-product-required", "Product", "product-snippet")
def schema_product_required(page: Page) -> Findings:
    """A Product lacks a name, or has no priced offer, review or rating.

    Google then shows no price or stars with the result. A product that is only named, as the subject of a review or
    in a list, is exempt. So is a ProductGroup with variants, whether it holds them or they name it.

    Fix: add name, and one of offers (with a price), review and aggregateRating.
    """
    return report_missing("Product", page, lambda item: _missing_from_product(item, page))


@_requirement("schema-breadcrumb-required", "BreadcrumbList", "breadcrumb")
def schema_breadcrumb_required(page: Page) -> Findings:
    """A breadcrumb lacks a position, name or URL.

    Google then cannot use the markup for the trail that it shows with a result.

    Fix: give each ListItem a position and a name, and each but the last an item.
    """
    return report_missing("BreadcrumbList", page, lambda item: _missing_from_breadcrumbs(item, page.structured_data))


@_requirement("schema-recipe-required", "Recipe", "recipe")
def schema_recipe_required(page: Page) -> Findings:
    """A Recipe lacks a name or an image.

    Google requires both before it shows a recipe card.

    Fix: add name and image to the Recipe.
    """
    return report_missing("Recipe", page, lambda item: missing_properties(item, "name", "image"))


@_requirement("schema-job-required", "JobPosting", "job-posting", version=2)
def schema_job_required(page: Page) -> Findings:
    """A JobPosting lacks a title, description, date, employer or location.

    Google requires all five before it lists the job. A remote one needs no location, but must name a country whose
    people may apply, in applicantLocationRequirements or in the address of a jobLocation.

    Fix: add title, description, datePosted, hiringOrganization, and jobLocation. For a remote job, give jobLocationType
    TELECOMMUTE and applicantLocationRequirements.
    """
    return report_missing("JobPosting", page, lambda item: _missing_from_job(item, page.structured_data))


@_requirement("schema-video-required", "VideoObject", "video")
def schema_video_required(page: Page) -> Findings:
    """A VideoObject lacks a name, thumbnail or upload date.

    Google requires all three before it uses the markup for a video result.

    Fix: add name, thumbnailUrl and uploadDate to the VideoObject.
    """
    return report_missing(
        "VideoObject", page, lambda item: missing_properties(item, "name", "thumbnailUrl", "uploadDate")
    )


@_requirement("schema-local-business-required", "LocalBusiness", "local-business")
def schema_local_business_required(page: Page) -> Findings:
    """A LocalBusiness lacks a name or an address.

    Google requires both before it uses the markup for the business's panel. Subtypes such as Restaurant count. A
    VacationRental may give its coordinates instead of an address.

    Fix: add name, and address as a PostalAddress.
    """
    return report_missing("LocalBusiness", page, _missing_from_business)


@_requirement("schema-review-required", "Review", "review-snippet", version=2)
def schema_review_required(page: Page) -> Findings:
    """A Review or AggregateRating lacks its subject, author, rating or count.

    Google then shows no stars with the result. One that is nested in the item that it rates needs no itemReviewed.

    Fix: give a Review author and reviewRating.ratingValue. Give an AggregateRating ratingValue, and ratingCount or
    reviewCount. Give either one itemReviewed, or nest it in that item's review or aggregateRating.
    """
    return report_missing("Review", page, lambda item: _missing_from_review(item, page.structured_data))


def _missing_from_article(item: Item, page: Page) -> list[str]:
    if not is_forum_post(item):
        return missing_properties(item, "headline", "datePublished", "author", "image")
    if is_on_another_page(item, page) or item.text("creativeWorkStatus").endswith("Deleted"):
        return []
    has_content = any(map(item.has, ("text", "articleBody", "image", "video", "sharedContent")))
    return missing_properties(item, "datePublished", "author") + ["one of text, image and video"] * (not has_content)


def _missing_from_event(event: Item, page: Page) -> list[str]:
    is_in_list = not event.is_top_level and event.value_of <= {"item", "itemListElement"}
    if is_in_list and event.has("image") and is_on_another_page(event, page):
        return missing_properties(event, "name")
    places = page.structured_data.items_in(event, "location")
    lacks_address = any(not place.has("address") and _NEED_NO_ADDRESS.isdisjoint(place.types) for place in places)
    lacks_address |= any(map(_is_place_name, event.values("location")))
    return missing_properties(event, "name", "startDate", "location") + ["location.address"] * lacks_address


def _is_place_name(location: object) -> bool:
    """Whether a location is only a name. A URL may stand for a Place described elsewhere, or for an event's stream."""
    return isinstance(location, str) and not location.strip().startswith(("http:", "https:", "#", "/", "_:"))


def _missing_from_business(business: Item) -> list[str]:
    is_placed = "VacationRental" in business.types and (business.has("latitude") or business.has("geo"))
    return missing_properties(business, "name") if is_placed else missing_properties(business, "name", "address")


def _group_ids_of_variants(page: Page) -> set[str]:
    return {_identifier(item, "inProductGroupWithID") for item in page.structured_data.items} - {""}


def _identifier(item: Item, name: str) -> str:
    return str(item.values(name)[0]).strip() if item.has(name) else ""


def _missing_from_product(product: Item, page: Page) -> Iterator[str]:
    data = page.structured_data
    groups = data.items_in(product, "isVariantOf")
    is_variant = product.has("isVariantOf") or product.has("inProductGroupWithID") or "hasVariant" in product.value_of
    if is_variant and not product.has("offers") and is_on_another_page(product, page):
        return
    if not any(group.has("name") for group in groups):  # A variant inherits what its group says.
        yield from missing_properties(product, "name")
    if any(product.has(name) for name in ("review", "aggregateRating", "hasVariant")):
        return
    if "isVariantOf" in product.value_of or _identifier(product, "productGroupID") in page.once(_group_ids_of_variants):
        return
    if not product.has("offers"):
        yield "one of offers, review and aggregateRating"
    elif not any(_has_price(offer, data) for offer in data.items_in(product, "offers")):
        yield "a price in offers"


def _has_price(offer: Item, data: JsonLd) -> bool:
    if offer.has("price") or offer.has("lowPrice"):
        return True
    return any(inner.has("price") for name in ("priceSpecification", "offers") for inner in data.items_in(offer, name))


def _missing_from_breadcrumbs(breadcrumbs: Item, data: JsonLd) -> list[str]:
    if not (steps := data.items_in(breadcrumbs, "itemListElement")):
        return ["itemListElement"]
    missing = [name for step in steps for name in missing_properties(step, "position")]
    for step in steps:
        if not step.has("name") and not any(target.has("name") for target in data.items_in(step, "item")):
            missing.append("name")
    # The last step is the one with the highest position, wherever it is written.
    ordered = sorted(steps, key=_position) if "position" not in missing else steps
    missing += [name for step in ordered[:-1] for name in missing_properties(step, "item")]
    return [f"a step's {name}" for name in dict.fromkeys(missing)]


def _position(step: Item) -> float:
    """Return a breadcrumb step's position as a number, or 0 if it is not one."""
    value = step.values("position")[0]
    if isinstance(value, str):
        return int(text) if (text := value[:9].strip()).isdecimal() else 0
    return value if isinstance(value, int | float) else 0


def _missing_from_job(job: Item, data: JsonLd) -> Iterator[str]:
    yield from missing_properties(job, "title", "description", "datePosted", "hiringOrganization")
    if job.has("applicantLocationRequirements"):
        return
    if "TELECOMMUTE" not in str(job.values("jobLocationType")).upper():
        yield from missing_properties(job, "jobLocation")
    elif not _may_name_country(job, data, ("jobLocation", "address")):
        yield "a country in applicantLocationRequirements"


def _may_name_country(item: Item, data: JsonLd, path: tuple[str, ...]) -> bool:
    """Whether the properties of `path` lead to a country, or to free text, which may hold one."""
    if item.has("addressCountry") or "Country" in item.types:
        return True
    if not path:
        return False
    is_text = any(isinstance(value, str) for value in item.values(path[0]))
    return is_text or any(_may_name_country(inner, data, path[1:]) for inner in data.items_in(item, path[0]))


def _missing_from_review(item: Item, data: JsonLd) -> Iterator[str]:
    if with_subtypes("AggregateRating").isdisjoint(item.types):
        yield from missing_properties(item, "author")
        lists_pros_and_cons = item.has("positiveNotes") or item.has("negativeNotes")  # A feature of its own.
        if not lists_pros_and_cons and not any(one.has("ratingValue") for one in data.items_in(item, "reviewRating")):
            yield "reviewRating.ratingValue"
    else:
        yield from missing_properties(item, "ratingValue")
        if not item.has("ratingCount") and not item.has("reviewCount"):
            yield "ratingCount or reviewCount"
    if item.value_of.isdisjoint(("review", "reviews", "aggregateRating")):
        yield from missing_properties(item, "itemReviewed")
