"""Counts words without splitting the text, and fairly in scripts that use no spaces."""

import re
import string

import numpy as np
from numpy.typing import NDArray

_WIDE_SEPARATORS = re.compile(
    "[\xa0-\xac\xae-\xbf\u2000-\u200b\u2012-\u2017\u2020-\u2bff\u3000-\u3004\u3008-\u3020\uff01\uff0c]"
)
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_UNSPACED_LETTERS = "\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese and Khmer.
_UNSPACED_RUN = re.compile(f"(?P<ideographs>[{_IDEOGRAPHS}]+)|[{_UNSPACED_LETTERS}]+")
_ANY_UNSPACED = re.compile(f"[{_IDEOGRAPHS}{_UNSPACED_LETTERS}]")
_IDEOGRAPHS_PER_WORD = 2
_LETTERS_PER_WORD = 4

_FIRST_WIDE_BYTE = 0x80
_PUNCTUATION = string.punctuation.encode()
_PIECE_BYTES = 64 * 1024
_MAX_REPLACED_SEPARATORS = 12


def count_words(text: bytes) -> int:
    """Count the words of a text in UTF-8. It is taken in pieces, so that the copies made on the way stay small."""
    words, start = 0.0, 0
    while len(text) - start > _PIECE_BYTES:
        space = text.rfind(b" ", start + _PIECE_BYTES // 2, start + _PIECE_BYTES)
        end = space if space >= 0 else start + _PIECE_BYTES
        while text[end] & 0xC0 == 0x80:  # It is inside a character.
            end -= 1
        words += _count_piece(text[start:end])
        start = end
    return round(words + _count_piece(text[start:]))


def _count_piece(data: bytes) -> float:
    if data.isascii():
        return _spaced_words(data)
    # Working on only what is not ASCII is many times quicker on the many pages that have little of it.
    letters = _letters_of(data)
    (wide_at,) = (letters >= _FIRST_WIDE_BYTE).nonzero()
    wide = letters[wide_at].tobytes()
    separators = set(_WIDE_SEPARATORS.findall(text := wide.decode()))
    if len(separators) > _MAX_REPLACED_SEPARATORS or _ANY_UNSPACED.search(text):
        return _mixed_words(data.decode())
    in_word = letters > ord(" ")
    for separator in map(str.encode, separators):
        wide = wide.replace(separator, b" " * len(separator))
    in_word[wide_at] = np.frombuffer(wide, np.uint8) > ord(" ")
    return _count_starts(in_word)


def _mixed_words(text: str) -> float:
    """Count the words of a text that may use scripts without spaces, whose words are estimated from their length."""
    unspaced = sum(
        max(1, len(run[0]) / (_IDEOGRAPHS_PER_WORD if run["ideographs"] else _LETTERS_PER_WORD))
        for run in _UNSPACED_RUN.finditer(text)
    )
    return unspaced + _spaced_words(_UNSPACED_RUN.sub(" ", _WIDE_SEPARATORS.sub(" ", text)).encode())


def _spaced_words(data: bytes) -> int:
    return _count_starts(_letters_of(data) > ord(" "))


def _letters_of(data: bytes) -> NDArray[np.uint8]:
    """Return the bytes without ASCII punctuation, and after a space, so that the first word has a start too."""
    return np.frombuffer(b" " + data.translate(None, _PUNCTUATION), np.uint8)


def _count_starts(in_word: NDArray[np.bool_]) -> int:
    return int(np.count_nonzero(in_word[1:] > in_word[:-1]))
