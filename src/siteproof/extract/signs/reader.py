"""Collects a page's signs."""

import re
import zlib
from itertools import islice

from turbohtml import Element

from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.signs.cards import HEADINGS, NO_CARDS, Cards, find_cards
from siteproof.extract.signs.forms import action_of, asks_for_text, is_post, read_forms
from siteproof.extract.signs.prices import count_prices, has_price
from siteproof.extract.text.content import Content
from siteproof.model.facts.response import Html
from siteproof.model.known.error_titles import reports_missing_page
from siteproof.model.known.page_words import hints_in
from siteproof.model.markup.signs import Declared, Signs, url_keys

_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:https?://schema\.org/)?(\w+)"')
_DECLARED: dict[str, Declared] = {
    "SearchResultsPage": "search",
    "CheckoutPage": "account",
    "CollectionPage": "listing",
    "ProductGroup": "product",
    "Product": "product",
    **dict.fromkeys(("Article", "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle", "Recipe"), "article"),
    **dict.fromkeys(("DiscussionForumPosting", "QAPage", "JobPosting"), "article"),
}
_PAGER = "a[rel~=next i],a[rel~=prev i],[class*=paginat i] a,[class*=pager i] a,a[href*='page='],a[href*='/page/']"
_PAGE_LINK = "a[href]:not([href^='#'])"
_DATE = re.compile(r"(?:19|20)\d\d")
_SENTENCE_END = re.compile(r"[.!?]\s|[。।؟]")
_MAX_HEADING_CHARS = 50
_MAX_NOTICE_CHARS = 80
_MAX_PARAGRAPHS = 40
_MAX_SAMPLED_CARDS = 6
_MAX_SAMPLED_BLOCKS = 10
_MAX_CONTROLS = 60
_MIN_PARAGRAPH_BYTES = 60
_MIN_TEASER_BYTES = 24
_ENOUGH_PROSE_BYTES = 1000
_MAX_WORDS_PER_LISTED_LINK = 400
_MIN_LONG_TEXT_WORDS = 400
_MIN_WORDS_PER_CITED_LINK = 6
_MAX_SHOP_WORDS = 3000


def read_signs(parsed: ParsedPage, content: Content) -> None:
    """Record the signs of the page's type. Call this after `read_content`, which removes the layout."""
    html, main, text = parsed.html, content.main, content.main_text
    heading = next((one.value for one in (*html.h1s, *html.titles) if one.value), "")
    signs = html.signs = Signs(
        words=html.main_word_count,
        links=html.main_internal_links,
        heading=zlib.crc32(heading.encode(errors="replace")),
        hints=hints_in(heading) if len(heading) <= _MAX_HEADING_CHARS else 0,
        declared=_declared(html),
        is_plain=html.word_count == html.main_word_count and html.main_internal_links < 2,
        says_missing=bool(html.h1s)
        and len(heading) <= _MAX_NOTICE_CHARS
        and reports_missing_page(heading, is_long=False),
        nofollow_keys=url_keys(link.value for link in html.anchors.nofollow),
    )
    read_forms(parsed, main, signs)
    shows_price = signs.words <= _MAX_SHOP_WORDS and has_price(text)
    signs.prose = _prose(main, text, set(), 0)
    cards = find_cards(parsed, main) if _may_list(parsed, main, signs, shows_price=shows_price) else NO_CARDS
    in_cards = set(cards.elements)
    if cards.elements:
        _describe_cards(cards, text, signs)
        signs.pager = signs.card_share >= 20 and main.select_one(_PAGER) is not None
        signs.prose = signs.prose and _prose(main, text, in_cards, signs.card_share)
    if shows_price:
        _read_offer(parsed, main, in_cards, signs)


def _may_list(parsed: ParsedPage, main: Element, signs: Signs, *, shows_price: bool) -> bool:
    """Whether cards are worth looking for. That is the dearest sign, and a long text with no teaser is no list."""
    if signs.links < 2 or signs.words > signs.links * _MAX_WORDS_PER_LISTED_LINK:
        return False
    is_long = signs.words >= max(_MIN_LONG_TEXT_WORDS, signs.links * _MIN_WORDS_PER_CITED_LINK)
    is_text = is_long and signs.prose >= _ENOUGH_PROSE_BYTES // 2 and not shows_price
    return not is_text or _has_teaser(parsed, main)


def _has_teaser(parsed: ParsedPage, main: Element) -> bool:
    """Whether the page has several articles, or one of its first headings or paragraphs goes with a link."""
    if len(parsed.by_tag("article")) > 1:
        return True
    for element in islice(main.iter_elements(("h2", "h3", "h4", "p")), _MAX_SAMPLED_BLOCKS):
        if element.matches("a>*,a+p") or (element.tag != "p" and _has_page_link(element)):
            return True
    return False


def _has_page_link(element: Element) -> bool:
    return any(link.matches(_PAGE_LINK) for link in element.iter_elements("a"))


def _declared(html: Html) -> Declared:
    """Return the type that the page declares. Several products or articles are a list's, and say nothing."""
    types = [name for block in (*html.json_ld, *html.structured.inline_items) for name in _TYPE.findall(block.value)]
    for name, declared in _DECLARED.items() if types else ():
        if types.count(name) == 1:
            return declared
    social = html.structured.social.get("og:type")
    return "product" if social and social.value.lower().removeprefix("og:").startswith("product") else ""


def _describe_cards(cards: Cards, text: str, signs: Signs) -> None:
    signs.cards, signs.card_keys = len(cards.elements), url_keys(cards.urls)
    signs.card_share = min(100, 100 * cards.characters // max(1, len(text) - text.count(" ") - text.count("\n")))
    sample = cards.elements[:_MAX_SAMPLED_CARDS]
    signs.teaser_cards = signs.cards * sum(map(_is_teaser, sample)) // len(sample)


def _is_teaser(card: Element) -> bool:
    if card.matches(HEADINGS) or card.select_one(f"{HEADINGS},time") is not None:
        return True
    text = " ".join(card.stripped_strings)
    return len(text.encode(errors="replace")) >= _MIN_TEASER_BYTES or _DATE.search(text) is not None


def _prose(main: Element, text: str, cards: set[Element], card_share: int) -> int:
    """Return the bytes of running text outside the cards. A page without paragraphs is judged by its sentences."""
    size = 0
    for paragraph in islice(main.iter_elements("p"), _MAX_PARAGRAPHS):
        length = len(" ".join(paragraph.text[:_ENOUGH_PROSE_BYTES].split()).encode(errors="replace"))
        if length >= _MIN_PARAGRAPH_BYTES and not _is_in(paragraph, cards):
            size += length
            if size >= _ENOUGH_PROSE_BYTES // 2:
                return size
    if card_share < 20 and (sentences := len(_SENTENCE_END.findall(text, 0, _ENOUGH_PROSE_BYTES))) >= 4:
        return max(size, min(sentences * _MIN_PARAGRAPH_BYTES, len(text)))
    return size


def _read_offer(parsed: ParsedPage, main: Element, cards: set[Element], signs: Signs) -> None:
    """Record the prices in and outside the cards, and whether the page offers an item of its own."""
    in_cards = [count_prices(card) for card in cards]
    in_code = sum(count_prices(code) for code in main.select("pre,code:not(pre *)")[:_MAX_CONTROLS])
    signs.priced_cards = sum(map(bool, in_cards))
    signs.prices = max(0, count_prices(main) - sum(in_cards) - in_code)
    forms = [form for form in main.select("form")[:_MAX_CONTROLS] if is_post(form) and not asks_for_text(form)]
    signs.order_keys = url_keys(action_of(parsed, form) for form in forms)
    if signs.prices:
        buttons = main.select("button:not(form *,nav *,[aria-expanded],[aria-controls]),form [type=number]")
        signs.has_order_form = any(not _is_in(form, cards) for form in forms)
        signs.has_button = any(not _is_in(button, cards) for button in buttons[:_MAX_CONTROLS])


def _is_in(element: Element, cards: set[Element]) -> bool:
    return bool(cards) and (element in cards or not cards.isdisjoint(element.ancestors))
