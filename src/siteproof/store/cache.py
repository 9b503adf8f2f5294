"""Keeps what was computed from a finished audit in memory, so that a server's next request need not compute it."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from siteproof.store.audit.file import AuditFile

T = TypeVar("T")

_MAX_ENTRIES = 128
_MAX_BYTES = 400_000_000
_MIN_ENTRIES = 4  # These stay whatever their size, since one request may need them all.

_entries: OrderedDict[tuple[Any, ...], tuple[Any, int]] = OrderedDict()  # Each value with its size, oldest first.
_key_locks: dict[tuple[Any, ...], threading.Lock] = {}  # They keep two threads from computing the same value.
_lock = threading.Lock()


def cached(file: AuditFile, compute: Callable[[AuditFile], T]) -> T:
    """Return `compute(file)`, from the cache if it is there and the file has not changed since."""
    stat = file.path.stat()
    key = (str(file.path), stat.st_mtime_ns, stat.st_size, compute)
    with _lock:
        key_lock = _key_locks.setdefault(key, threading.Lock())
    with key_lock:
        with _lock:
            entry = _entries.get(key)
        value: T = entry[0] if entry else compute(file)
        with _lock:
            _entries[key] = entry or (value, _array_bytes(value))
            _entries.move_to_end(key)
            while _is_too_large():
                _key_locks.pop(_entries.popitem(last=False)[0], None)
    return value


def _is_too_large() -> bool:
    total_bytes = sum(size for _, size in _entries.values())
    return len(_entries) > _MAX_ENTRIES or (len(_entries) > _MIN_ENTRIES and total_bytes > _MAX_BYTES)


def _array_bytes(value: Any) -> int:
    """Return the size of the NumPy arrays in a value, at any depth."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, dict | list):
        return sum(map(_array_bytes, value.values() if isinstance(value, dict) else value))
    return _array_bytes(vars(value)) if hasattr(value, "__dict__") else 0
