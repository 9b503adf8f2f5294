"""Finds prices in text, in any common format."""

import re

from turbohtml import Element

_SYMBOLS = "$£¥\u20a0-\u20bf฿﷼￥＄"
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|BRL|MXN|ZAR|AED|SAR|TRY|RUB|UAH|KRW"
_BEFORE = (f"[{_SYMBOLS}]", f"(?:{_CODES})", r"\b(?:Rp|RM|Rs|kr)", r"\b(?:Rs|kr|Fr|Rp)\.", r"\bS/")
_AFTER = (
    rf"[{_SYMBOLS}円元원đ]|(?:{_CODES}|Euro?|euros?|kr|zł|Kč|Ft|lei|лв|руб|грн|TL|дин|บาท|ر\.س|د\.إ|ريال|تومان)(?!\w)"
)
# The pattern starts with a digit and looks back from there, which is many times quicker than trying each symbol.
_LOOKS_BACK = "|".join(rf"(?<={mark}{space}[0-9])" for mark in _BEFORE for space in ("", r"\s"))
_PRICE = re.compile(rf"[0-9](?<![0-9]{{2}})(?:(?:{_LOOKS_BACK})[0-9.,]*|[0-9.,]{{0,12}}[-–]?\s?(?:{_AFTER}))")
_MAX_LABEL_CHARS = 70
_MAX_TEXT_CHARS = 3000


def has_price(text: str) -> bool:
    """Whether the start of the text has a price."""
    return _PRICE.search(text, 0, _MAX_TEXT_CHARS) is not None


def count_prices(element: Element) -> int:
    """Count the prices in an element that stand alone. One in a sentence is only a mention."""
    labels = [text if len(text) <= _MAX_LABEL_CHARS else "|" for text in element.stripped_strings]
    return len(_PRICE.findall(" ".join(labels)))
