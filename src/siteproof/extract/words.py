"""Counts words without splitting the text, and fairly in scripts that use no spaces."""

import re
import string

_WIDE_SEPARATORS = re.compile(
    "[\xa0-\xac\xae-\xbf\u2000-\u200b\u2012-\u2017\u2020-\u2bff\u3000-\u3004\u3008-\u3020\uff01\uff0c]"
)
_UNSPACED = re.compile(
    "(?P<ideographs>[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]+)"
    "|[\u0e00-\u109f\u1780-\u17ff]+"  # Thai, Lao, Tibetan, Burmese and Khmer.
)
_ANY_UNSPACED = re.compile("[\u0e00-\u17ff\u3040-\U0003ffff]")
_IDEOGRAPHS_PER_WORD = 2
_LETTERS_PER_WORD = 4

_PUNCTUATION = string.punctuation.encode()
_SHAPES = bytes(ord(" ") if byte <= 0x20 else ord("x") for byte in range(256))


def count_words(text: str) -> int:
    unspaced_words = 0.0
    if not text.isascii():
        text = _WIDE_SEPARATORS.sub(" ", text)
        if _ANY_UNSPACED.search(text):
            for run in _UNSPACED.finditer(text):
                per_word = _IDEOGRAPHS_PER_WORD if run["ideographs"] else _LETTERS_PER_WORD
                unspaced_words += max(1, len(run[0]) / per_word)
            text = _UNSPACED.sub(" ", text)
    # "It's a - b" becomes "xxx x  x", in which each word starts after a space.
    shape = text.encode().translate(_SHAPES, _PUNCTUATION)
    return shape.count(b" x") + shape.startswith(b"x") + round(unspaced_words)
