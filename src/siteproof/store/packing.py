"""How records and lists of URL ids become blobs."""

import struct
from collections.abc import Collection
from functools import cache
from typing import Any, TypeVar

import msgspec
import numpy as np
import xxhash
import zstandard
from numpy.typing import NDArray

T = TypeVar("T")
Ids = NDArray[np.uint32]

_ID = np.dtype("<u4")


def pack_ids(ids: Collection[int]) -> bytes:
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack_ids(blob: bytes) -> Ids:
    return np.frombuffer(blob, _ID)


def text_hash(text: str) -> int:
    """Fits SQLite's signed integers."""
    return xxhash.xxh3_64_intdigest(text.encode()) >> 1


@cache
def _decoder(kind: Any) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(kind)


class Packer:
    """MessagePack in zstd. One for each file, since zstd's contexts are not for two threads at once."""

    def __init__(self) -> None:
        self._encoder = msgspec.msgpack.Encoder()
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._decompressor = zstandard.ZstdDecompressor()

    def pack(self, value: object) -> bytes:
        return self._compressor.compress(self._encoder.encode(value))

    def unpack(self, blob: bytes, kind: type[T]) -> T:
        hashable_kind: Any = kind
        value: T = _decoder(hashable_kind).decode(self._decompressor.decompress(blob))
        return value
