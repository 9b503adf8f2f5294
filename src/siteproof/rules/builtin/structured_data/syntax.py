"""Whether structured data can be read, and means what its author meant."""

from itertools import islice

from siteproof.model.facts.jsonld import Item
from siteproof.model.facts.page import Page
from siteproof.model.results.findings import Category, Finding, NotChecked, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.text import shorten
from siteproof.rules.builtin.structured_data.items import CUT_SHORT, UNREADABLE, has_structured_data
from siteproof.rules.builtin.structured_data.schema_org import all_types, nearest_type
from siteproof.rules.builtin.structured_data.values import invalid_values
from siteproof.rules.causes import Explains
from siteproof.rules.helpers.sources import RICH_RESULTS
from siteproof.rules.helpers.subjects import for_search, html_page
from siteproof.rules.rule import Findings, page_rule

_MAX_UNKNOWN_TYPES = 20  # Each search for the nearest type takes milliseconds.
_RETIRED = {"FAQPage": "FAQ", "HowTo": "how-to", "SpecialAnnouncement": "special announcement"}


def _has_json_ld(page: Page) -> bool | NotChecked:
    if (subject := html_page(page)) is not True:
        return subject
    return CUT_SHORT if page.html.truncated or page.html.json_ld_incomplete else bool(page.html.json_ld)


@page_rule(
    "jsonld-invalid",
    Severity.HIGH,
    Category.STRUCTURED_DATA,
    applies=for_search(_has_json_ld),
    source=f"{RICH_RESULTS}/intro-structured-data",
    version=2,
    traits=Traits(reads="structured_data"),
    explains=[
        Explains(
            "schema-missing",
            "jsonld-organization",
            "article-author-missing",
            "article-date-missing",
            unless_common=True,
        )
    ],
)
def jsonld_invalid(page: Page) -> Findings:
    """A block of JSON-LD cannot be read.

    Search engines skip the whole block. The usual causes are a trailing comma, a quote that was not escaped, a missing
    @context, and a key that one object has twice, which Search Console lists as unparsable ("Duplicate unique
    property").

    Fix: build the block with a JSON serialiser, and give it "@context": "https://schema.org" and a @type.
    """
    data = page.structured_data
    for position, (block, fault) in enumerate(data.faults):
        gap = f"{{where}} has JSON-LD that {fault.partition(' (')[0]}"
        yield Finding(f"A block of JSON-LD {fault}.", at=block, key=str(position), gap=gap)
    if data.unreadable and not data.faults:
        yield UNREADABLE


@page_rule(
    "schema-type-unknown",
    Severity.MEDIUM,
    Category.STRUCTURED_DATA,
    applies=has_structured_data,
    source="https://schema.org/docs/full.html",
    traits=Traits(reads="structured_data"),
    explains=[Explains("schema-missing", unless_common=True)],
)
def schema_type_unknown(page: Page) -> Findings:
    """An item has a type that schema.org does not have.

    Search engines ignore the item. Letter case matters. Types of other vocabularies are not judged.

    Fix: correct the type's name.
    """
    data = page.structured_data
    unknown: dict[str, Item] = {}
    for item in () if data.types <= all_types() else data.items:
        for name in item.types if item.is_schema_org else ():
            if name not in all_types() and ":" not in name:
                unknown.setdefault(name, item)
    for name, item in islice(unknown.items(), _MAX_UNKNOWN_TYPES):
        shown, near = shorten(name, 60), nearest_type(name[:60])
        fault = f'The type "{shown}" is not one of schema.org\'s'
        yield Finding(f"{fault}." + (f" Did you mean {near}?" if near else ""), item.block, key=shown, cause=fault)
    if data.unreadable:
        yield UNREADABLE


@page_rule(
    "schema-value-invalid",
    Severity.MEDIUM,
    Category.STRUCTURED_DATA,
    applies=has_structured_data,
    source=f"{RICH_RESULTS}/sd-policies",
    traits=Traits(reads="structured_data"),
)
def schema_value_invalid(page: Page) -> Findings:
    """A date, duration, price, currency, availability or rating has the wrong form.

    Search engines drop the value, and with a required one the rich result. HTML escapes in JSON-LD are undone once, as
    Google does. An official grade, such as a certification's "D", may have any form.

    Fix: write dates and durations in ISO 8601 and prices as bare numbers. In microdata, put that form in a content
    attribute.
    """
    data = page.structured_data
    for item in data.items:
        for name, value, form in invalid_values(item) if item.is_schema_org else ():
            kind = shorten(item.types[0], 60)
            yield Finding(
                f'The {name} of the {kind} is "{shorten(value, 60)}", which is not {form}.',
                at=item.block,
                key=f"{kind} {name}",
                gap=f"The {name} in {kind} markup has the wrong form",
            )
    if data.unreadable:
        yield UNREADABLE


@page_rule(
    "schema-feature-retired",
    Severity.INFO,
    Category.STRUCTURED_DATA,
    applies=has_structured_data,
    source="https://developers.google.com/search/updates#removing-faq-rich-result",
    traits=Traits(reads="structured_data"),
)
def schema_feature_retired(page: Page) -> Findings:
    """The page has markup for a rich result that Google has retired.

    FAQ, how-to and special announcement markup does no harm, and no longer changes how a result looks.

    Fix: nothing, unless the markup costs effort to keep up.
    """
    data = page.structured_data
    for item in () if data.types.isdisjoint(_RETIRED) else data.items:
        for name in filter(_RETIRED.__contains__, item.types):
            fault = f"{name} markup, though {_RETIRED[name]} results are retired"
            yield Finding(f"The page has {fault}.", at=item.block, key=name, cause=f"{{where}} has {fault}")
    if data.unreadable:
        yield UNREADABLE
