"""Masks the tokens and passwords in a whole document, and moves nothing else in it.

The patterns that know a secret are too slow to run over all of every page. So they see only its long words, and each
of those once: most are the same on every page of a site.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from siteproof.model.facts.source import Token
from siteproof.model.url.secrets import is_secret_name, looks_generated, secret_spans
from siteproof.model.url.tokens import Span

_MIN_WORD_BYTES = 16
_MAX_PLAIN_WORDS = 20_000
_MAX_CACHED_BYTES = 300
_MAX_TAG_BYTES = 600
_MAX_NAME_BYTES = 60
_MAX_REPEATED_SECRETS = 50
_IN_A_WORD = bytes(byte > 32 and byte not in b"\"'<>`" for byte in range(256))
_SHORT_QUERY = re.compile(rb"""\?[^\s"'<>`]{5,14}(?![^\s"'<>`])""")
_SHORT_LOGIN = re.compile(rb"""://[^\s"'<>`/]{3,12}@[\w\[]""")
_GIVEN_VALUE = re.compile(rb"""[:=] ?(?:\\?["'`])?([^\s"'`<>\\]{8,})""")
_FIELD_NAME = re.compile(rb"""\s(?:name|id|type)=["']?([\w.\[\]:-]+)""", re.IGNORECASE)
_HAS_A_DIGIT = re.compile(rb"\d")
_REVERSED_NAME = re.compile(rb"[\w.-]*")
_FIELD_VALUES = ("value", "content")

# The last three letters of each name that is worth a closer look: those of secrets, and `_FIELD_VALUES`.
_NAME_ENDS = b"ken ret ord swd ase ure ial nce key sid _id -id nid srf sig mac pwd jwt uth ion lue ent"
_LOWER_CASE = 0x202020
_SIEVE_SIZE = 65_521
_MAY_END_A_NAME = np.zeros(_SIEVE_SIZE, bool)
_MAY_END_A_NAME[[(int.from_bytes(end, "little") | _LOWER_CASE) % _SIEVE_SIZE for end in _NAME_ENDS.split()]] = True
_FOLLOWS_A_NAME = np.frombuffer(bytes(byte in b" \\\"'" for byte in range(256)), np.uint8)

_plain_words: set[bytes] = set()  # These hold no secret.


def mask_tokens(data: bytes, known: Iterable[str] = ()) -> tuple[bytes, list[Token]]:
    """Return UTF-8 text with a star for each character of its secrets, and those of them that are no passwords.

    A generated secret is also masked wherever it stands alone, and so is each of those that are `known`.
    """
    spans = dict(_secrets(data))
    found = (data[start:stop].decode(errors="replace") for start, stop in spans)
    repeated = [secret for secret in dict.fromkeys([*known, *found]) if looks_generated(secret)]
    for secret in repeated[:_MAX_REPEATED_SECRETS]:
        for span in _occurrences(secret.encode(), data):
            spans.setdefault(span, False)
    if not spans:
        return data, []

    masked, tokens, position = bytearray(), [], 0
    for start, stop in sorted(spans, key=lambda span: (span[0], -span[1])):
        if stop <= position:
            continue
        masked += data[position:start]
        secret = data[max(start, position) : stop].decode(errors="replace")
        if not spans[start, stop]:
            tokens.append(Token(len(masked), len(secret), secret))
        masked += b"*" * len(secret)
        position = stop
    return bytes(masked + data[position:]), tokens


def _secrets(data: bytes) -> Iterator[tuple[Span, bool]]:
    """Yield where each secret is, and whether it is the password of a URL."""
    short_words = chain(_SHORT_QUERY.finditer(data), _SHORT_LOGIN.finditer(data) if b"@" in data else ())
    places = [*_long_words(data), *(slice(*word.span()) for word in short_words)]
    words = list(map(data.__getitem__, places))
    if len(_plain_words) >= _MAX_PLAIN_WORDS:
        _plain_words.clear()
    with_secrets = {}
    for word in set(words) - _plain_words:
        is_short = len(word) <= _MAX_CACHED_BYTES
        if spans := _spans_of_short(word) if is_short else _spans_of(word):
            with_secrets[word] = spans
        elif is_short:
            _plain_words.add(word)
    for place, word in compress(zip(places, words, strict=True), map(with_secrets.__contains__, words)):
        if not any("verif" in name.lower() for name in _field_names(data, place.start)):  # Such a code is published.
            for start, stop, is_password in with_secrets[word]:
                yield (place.start + start, place.start + stop), is_password
    for name, value in _named_values(data):
        if name.lower() in _FIELD_VALUES:
            if any(map(is_secret_name, _field_names(data, value.start()))):
                yield value.span(1), False
        elif is_secret_name(name) and _may_be_secret(value):
            yield value.span(1), False


def _may_be_secret(value: re.Match[bytes]) -> bool:
    """Whether what a secret's name is given is a value, and not a label such as "Password" or some code."""
    is_quoted = value.string[value.start(1) - 1] in b"\"'`"
    return bool(is_quoted and _HAS_A_DIGIT.search(value[1])) or looks_generated(value[1].decode(errors="replace"))


def _long_words(data: bytes) -> Iterator[slice]:
    """Yield the place of each long run of bytes that has no space, quote or angle bracket."""
    inside: NDArray[np.bool_] = np.frombuffer(b"\0" + data.translate(_IN_A_WORD) + b"\0", bool)
    for step in (1, 2, 4, _MIN_WORD_BYTES - 8):  # After this, a place is true if a long enough run starts there.
        inside = inside[:-step] & inside[step:]
    edges = np.flatnonzero(inside[1:] != inside[:-1])
    return map(slice, edges[::2].tolist(), (edges[1::2] + _MIN_WORD_BYTES - 1).tolist())


def _spans_of(word: bytes) -> list[tuple[int, int, bool]]:
    """Return a word's secrets as `secret_spans` does, but by their offsets in bytes."""
    text = word.decode(errors="surrogateescape")
    spans = list(secret_spans(text))
    if spans and len(text) != len(word):
        sizes = np.cumsum([0, *(len(char.encode(errors="surrogateescape")) for char in text)]).tolist()
        spans = [(sizes[start], sizes[stop], is_password) for start, stop, is_password in spans]
    return spans


_spans_of_short = lru_cache(maxsize=512)(_spans_of)


def _named_values(data: bytes) -> Iterator[tuple[str, re.Match[bytes]]]:
    """Yield the name and value of each pair, such as `nonce="…"` or `"csrfToken": "…"`, that may be a secret."""
    if len(data) < _MIN_WORD_BYTES:
        return
    codes = np.frombuffer(data, np.uint8)
    signs = np.flatnonzero((codes[5:] == ord("=")) | (codes[5:] == ord(":"))) + 5
    ends = signs - _FOLLOWS_A_NAME[codes[signs - 1]]
    ends -= _FOLLOWS_A_NAME[codes[ends - 1]]
    letters = np.ndarray(len(data) - 3, "<u4", data, strides=(1,))[ends - 3] & 0xFFFFFF
    is_likely = _MAY_END_A_NAME[(letters | _LOWER_CASE) % _SIEVE_SIZE]
    resume_at = 0
    for sign, end in zip(signs[is_likely].tolist(), ends[is_likely].tolist(), strict=True):
        if sign >= resume_at and (value := _GIVEN_VALUE.match(data, sign)):
            if len(value[1]) > _MAX_NAME_BYTES:  # Reading it again from each sign inside would take quadratic time.
                resume_at = value.end() - _MAX_NAME_BYTES
            if name := _REVERSED_NAME.match(data[max(0, end - _MAX_NAME_BYTES) : end][::-1]):
                yield name[0][::-1].decode(), value


def _field_names(data: bytes, position: int) -> list[str]:
    """Return the name, id and type of the tag around this position, if there is one."""
    start = data.rfind(b"<", max(0, position - _MAX_TAG_BYTES), position)
    if start < 0 or (end := data.find(b">", start, position + 10 * _MAX_TAG_BYTES)) < position:
        return []
    return [name.decode().rstrip("]").rpartition("[")[2] for name in _FIELD_NAME.findall(data, start, end)]


def _occurrences(secret: bytes, data: bytes) -> Iterator[Span]:
    start = data.find(secret)
    while start >= 0:
        yield start, start + len(secret)
        start = data.find(secret, start + len(secret))
