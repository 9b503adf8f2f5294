"""How a page looks when someone shares it."""

from siteproof.model.config.target import FOLDER_URL
from siteproof.model.facts.page import Page
from siteproof.model.markup.loading import AssetKind
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.text import shorten
from siteproof.model.url.parsing import is_written_in_full, resolve, same_page
from siteproof.rules.causes import Example, Remedy
from siteproof.rules.helpers.audit_kinds import ADDRESS_UNKNOWN
from siteproof.rules.helpers.evidence import describe_route, join_words
from siteproof.rules.helpers.files import FILE_UNKNOWN, loaded_file
from siteproof.rules.helpers.subjects import HEAD_CUT_SHORT, for_search, html_page, searchable
from siteproof.rules.helpers.url_kinds import split_page_number
from siteproof.rules.rule import Findings, cross_page_rule, page_rule
from siteproof.rules.site import Site

_OPEN_GRAPH = "https://ogp.me/"
_CARDS = "https://developer.x.com/en/docs/x-for-websites/cards/overview/markup"
_CARD_TYPES = ("summary", "summary_large_image", "app", "player")


def _has_social_tags(page: Page) -> bool | NotChecked:
    if (subject := html_page(page)) is not True:
        return subject
    html = page.html
    if not html.head_complete:
        return HEAD_CUT_SHORT
    return bool(html.structured.social) or any(asset.kind is AssetKind.SHARED for asset in html.assets)


def _missing_tags(page: Page) -> list[str]:
    tags = page.html.structured.social
    has_image = "og:image" in tags or "og:image:url" in tags
    return ["og:title"] * ("og:title" not in tags) + ["og:image"] * (not has_image)


def _tags_to_add(example: Example) -> str | None:
    page = example.site.page(example.url)
    return "\n".join(f'<meta property="{tag}" content="…">' for tag in _missing_tags(page)) if page else None


@page_rule(
    "open-graph-missing",
    Severity.LOW,
    Category.SOCIAL,
    applies=searchable,
    source=_OPEN_GRAPH,
    advice={
        "WordPress": "an SEO plugin adds both, from the title and the featured image.",
        "Sphinx": "add the sphinxext-opengraph extension.",
    },
    traits=Traits(parts=("open_graph",)),
    remedy=Remedy(markup=_tags_to_add),
)
def open_graph_missing(page: Page) -> Findings:
    """The page has no Open Graph title or image.

    Chat apps and social sites build a link's preview from them, and otherwise guess or show none.

    Fix: add <meta property="og:title"> and <meta property="og:image"> to the head.
    """
    missing = _missing_tags(page)
    if not page.html.head_complete:
        yield HEAD_CUT_SHORT
    elif missing:
        evidence = Seen(f'no <meta property="{missing[0]}">')
        yield Finding(
            f"The page lacks {join_words(missing)}.", at=evidence, gap=f"{{where}} lacks {join_words(missing)}"
        )


@cross_page_rule(
    "open-graph-image-not-ok",
    Severity.MEDIUM,
    Category.SOCIAL,
    applies=for_search(_has_social_tags),
    source=_OPEN_GRAPH,
)
def open_graph_image_not_ok(page: Page, site: Site) -> Findings:
    """The image that the page offers for sharing cannot be loaded.

    A shared link then has no picture. Social sites do not resolve a relative URL, and twitter:image counts too.

    Fix: give the full URL of an image that answers 200.
    """
    tag = page.html.structured.social.get("og:image")
    if tag and not is_written_in_full(tag.value):
        gap = "{where} gives og:image as a relative URL"
        yield Finding("og:image is a relative URL.", at=tag, target=resolve(page.url, tag.value), gap=gap)
    for asset in page.html.assets:
        if asset.kind is not AssetKind.SHARED:
            continue
        file = site.once(loaded_file, asset.url)
        if file.is_unknown:
            yield FILE_UNKNOWN
        elif file.is_broken or "html" in file.content_type:
            what = describe_route(file.route, site) if file.is_broken else "is an HTML page"
            fault = f"The sharing image {site.short(asset.url)} {what}"
            yield Finding(
                f"{fault}.", asset, asset.url, cause=fault, gap="{where} offers a sharing image that is missing"
            )


@cross_page_rule(
    "open-graph-url-mismatch", Severity.LOW, Category.SOCIAL, applies=for_search(_has_social_tags), source=_OPEN_GRAPH
)
def open_graph_url_mismatch(page: Page, site: Site) -> Findings:
    """The page has an og:url that is neither its URL nor its canonical.

    Social sites take that URL for the page's own: they show its preview, and count shares towards it. A later
    page of a list may name the first.

    Fix: set og:url to the page's canonical URL.
    """
    if (tag := page.html.structured.social.get("og:url")) is None or page.noindex:
        return
    url = resolve(page.url, tag.value) or tag.value
    first_page = split_page_number(page.url)[0]
    own_urls = (
        page.url,
        first_page,
        page.url.partition("?")[0],
        *(canonical.value for canonical in page.facts.canonicals),
    )
    if any(same_page(url, own) for own in own_urls):
        return
    if site.record.start_url == FOLDER_URL and not page.canonical:
        yield ADDRESS_UNKNOWN
    else:
        yield Finding(
            f"og:url points to {site.short(url)}.", at=tag, target=url, gap="{where} has another page's og:url"
        )


@page_rule(
    "twitter-card-invalid",
    Severity.LOW,
    Category.SOCIAL,
    applies=for_search(_has_social_tags),
    source=_CARDS,
    remedy=Remedy(markup='<meta name="twitter:card" content="summary">'),
)
def twitter_card_invalid(page: Page) -> Findings:
    """The page has a twitter:card that X cannot show.

    The link is then shared without a preview.

    Fix: set twitter:card to summary or summary_large_image. A player card also needs twitter:player.
    """
    tags = page.html.structured.social
    if (card := tags.get("twitter:card")) is None:
        return
    if card.value.lower() not in _CARD_TYPES:
        fault = f'twitter:card is "{shorten(card.value, 60)}", which is no kind of card'
        yield Finding(f"{fault}.", at=card, cause=fault)
    elif card.value == "player" and "twitter:player" not in tags:
        yield Finding("The player card has no twitter:player.", at=card, gap="{where} has a player card with no player")
