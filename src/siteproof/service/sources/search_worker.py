"""A process that runs one expression on batches of documents, and ends itself if that takes too long.

It reads a SearchQuery, and replies with why it is not valid, or with None. Then it replies to each batch.
"""

import faulthandler
import os
import pickle
import sys
import time
from contextlib import suppress
from typing import BinaryIO

from siteproof.extract.search.expressions import NodeFinder, RegexFinder
from siteproof.extract.search.hits import Hit
from siteproof.model.environment import reserve_stdout
from siteproof.model.facts.source import Source

_MAX_MEMORY_BYTES = 1024**3
_MAX_BATCH_SECONDS = 10.0
# An expression may use this much CPU time beyond its allowance, which is some fifty times what a usual one takes.
_SPARE_CPU_SECONDS = 5.0
_CPU_SECONDS_PER_PAGE = 0.01
_CPU_SECONDS_PER_BYTE = 1e-6


def _serve(messages: BinaryIO, out: BinaryIO) -> None:
    def reply(message: object) -> None:
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(message, out)
        out.flush()

    query = pickle.load(messages)
    _start_deadline()
    try:
        finder = RegexFinder(query) if query.kind == "regex" else NodeFinder(query)
    except ValueError as error:
        reply(str(error))
        return
    reply(None)
    spare = _SPARE_CPU_SECONDS
    while spare > 0:
        batch: list[Source] = pickle.load(messages)
        _start_deadline()
        started = time.process_time()
        reply([_find(finder, source) for source in batch])
        spare += sum(_CPU_SECONDS_PER_PAGE + _CPU_SECONDS_PER_BYTE * len(source.html) for source in batch)
        spare = min(spare - (time.process_time() - started), _SPARE_CPU_SECONDS)


def _find(finder: RegexFinder | NodeFinder, source: Source) -> Hit | str | None:
    """Return what was found, or why the expression failed on this document."""
    try:
        return finder.find(source)
    except (ValueError, TypeError, RecursionError) as error:
        return str(error)


def _start_deadline() -> None:
    """End the process unless it replies in time. This watchdog needs no GIL, so it stops a library's C code too."""
    faulthandler.dump_traceback_later(_MAX_BATCH_SECONDS, exit=True)


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # There is a lower limit already, or the system takes none.
            resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))


def main() -> None:
    _limit_memory()
    with suppress(EOFError, BrokenPipeError, MemoryError):
        _serve(sys.stdin.buffer, reserve_stdout())
    os._exit(0)


if __name__ == "__main__":
    main()
