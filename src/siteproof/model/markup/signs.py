"""What a page's markup shows of its purpose, in any language."""

import zlib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from siteproof.model.url.parsing import path_and_query

Declared = Literal["", "product", "article", "listing", "search", "account"]


class Signs(Struct, array_like=True, omit_defaults=True, gc=False):
    """The signs of a page's type. All but the nofollow links and the forms' targets are about its main content.

    A card is one of several like elements that each link to a page of the site. Keys come from `url_keys`.
    """

    words: int = 0
    links: int = 0  # Links to the site's other pages.
    prose: int = 0  # Bytes of running text outside the cards. Counting stops at about a thousand.
    heading: int = 0  # A hash of the h1, or else of the title.
    hints: int = 0  # The `Hint` bits of that heading.
    declared: Declared = ""  # What its structured data or og:type says that it is.
    cards: int = 0
    card_share: int = 0  # The percentage of the text that is in the cards.
    priced_cards: int = 0
    teaser_cards: int = 0  # Cards with a heading, a date or more text than a label has.
    card_keys: bytes = b""
    pager: bool = False
    prices: int = 0  # Prices that stand alone, outside the cards.
    has_order_form: bool = False  # It has such a price, and a POST form that asks for no text.
    has_button: bool = False  # It has such a price, and a button or a quantity field.
    passwords: int = 0
    post_forms: int = 0  # POST forms that ask for some text.
    editors: int = 0  # Text areas that come filled in.
    echoed: tuple[str, ...] = ()  # The URL's parameters whose value is shown in a search field.
    search_keys: bytes = b""  # Each search form's path without and with its field, as in "/find?" and "/find?q".
    order_keys: bytes = b""  # Where the forms beside a price post to.
    nofollow_keys: bytes = b""
    is_plain: bool = False  # It has no menu, header or footer, as a view for printing has none.
    says_missing: bool = False  # Its first h1 says only that the page was not found.


def url_key(url: str) -> int:
    """Return a 32-bit hash of a URL's path and query, which is the same on a preview's origin."""
    return zlib.crc32(path_and_query(url).encode(errors="replace"))


def url_keys(urls: Iterable[str]) -> bytes:
    """Return the distinct keys of the URLs, each as four bytes with the lowest first."""
    return b"".join([url_key(url).to_bytes(4, "little") for url in dict.fromkeys(urls)])
