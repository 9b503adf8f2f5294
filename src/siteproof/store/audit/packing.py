"""How records and lists of URL ids become blobs."""

import re
import struct
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from siteproof.model.facts.source import Source
from siteproof.model.url.secrets import mask_passwords, mask_values

T = TypeVar("T")
Ids = NDArray[np.uint32]
Mask = NDArray[np.bool_]  # One truth value for each URL id, or for each item of a list.

_ID = np.dtype("<u4")
# This pattern starts with a literal, so it is quick enough to try on everything that is stored.
_URL_WITH_PASSWORD = re.compile(r"://[^/\s:]{0,200}:[^/\s]{1,500}@")
# In MessagePack it takes only whole UTF-8 characters, so that it seldom runs on from one value into the next.
_WIDE = rb"[\xc2-\xf4][\x80-\xbf]{1,3}"
_URL_WITH_PASSWORD_BYTES = re.compile(
    rb"://(?:[^/\s:\x80-\xff]|%b){0,200}+:(?:[^/\s\x80-\xff]|%b){1,500}@" % (_WIDE, _WIDE)
)


class PackedPage(NamedTuple):
    """The parts of a page that the crawl stores without looking into them."""

    link_details: bytes | None
    ids: bytes | None
    text: bytes | None
    html: bytes | None = None
    rendered: bytes | None = None


def pack_ids(ids: Collection[int]) -> bytes:
    """Return the ids as little-endian 32-bit integers."""
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack_ids(blob: bytes) -> Ids:
    return np.frombuffer(blob, _ID)


def without_passwords(value: Any) -> Any:
    """Return plain data with the password of each URL masked, since a page may spell one out in its text."""
    return mask_values(value, text_without_passwords)


def text_without_passwords(text: str) -> str:
    return mask_passwords(text) if "@" in text and _URL_WITH_PASSWORD.search(text) else text


@cache
def _decoder(kind: Any) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(kind)


class Packer:
    """Packs values as MessagePack in zstd. Each file has its own, since zstd's contexts are not thread-safe."""

    def __init__(self) -> None:
        self._encoder = msgspec.msgpack.Encoder()
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._source_compressor = zstandard.ZstdCompressor(level=3)  # It saves 8%, of the largest part of an audit.
        self._decompressor = zstandard.ZstdDecompressor()

    def pack(self, value: object) -> bytes:
        """Return the value as a blob, with the password of any URL in it masked."""
        encoded = self._encoder.encode(value)
        if b"@" in encoded and _URL_WITH_PASSWORD_BYTES.search(encoded):
            encoded = self._encoder.encode(without_passwords(msgspec.msgpack.decode(encoded)))
        return self._compressor.compress(encoded)

    def pack_source(self, source: Source) -> bytes:
        """Return a masked document as a blob. Its text repeats its HTML, and so takes little room."""
        return self._source_compressor.compress(self._encoder.encode(source))

    def unpack(self, blob: bytes, kind: type[T]) -> T:
        hashable_kind: Any = kind
        value: T = _decoder(hashable_kind).decode(self._decompressor.decompress(blob))
        return value
