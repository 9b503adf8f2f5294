"""A worker process: it reads batches of pages from its input, and writes their parse results to its output."""

import gc
import os
import signal
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from siteproof.crawl.parsing.markup import PageBytes, PageParser
from siteproof.crawl.scope.base_url import BaseUrlRewriter
from siteproof.model.environment import collect_garbage_rarely, reserve_stdout
from siteproof.model.url.origins import Origins

LENGTH = struct.Struct("<I")  # Each message is preceded by its length.


class WorkerSetup(Struct):
    """The first message to a worker, which replies with an empty batch."""

    max_text: int
    rewriter: tuple[str, str, Origins] | None
    queries: dict[str, Any]  # These are the config's custom checks and columns.
    with_cues: bool = False
    keep_html: bool = False


def framed(message: object) -> bytearray:
    """Encode a message, with its length before it."""
    frame = bytearray(LENGTH.size)
    msgspec.msgpack.Encoder().encode_into(message, frame, LENGTH.size)
    LENGTH.pack_into(frame, 0, len(frame) - LENGTH.size)
    return frame


def _messages(stream: BinaryIO) -> Iterator[bytes]:
    """Yield each message until the stream ends, even if the audit was killed in the middle of one."""
    while len(start := stream.read(LENGTH.size)) == LENGTH.size:
        (length,) = LENGTH.unpack(start)
        if len(message := stream.read(length)) < length:
            return
        yield message


def _parser_for(setup: WorkerSetup) -> PageParser:
    custom = None
    if setup.queries:  # Without them a worker needs no Pydantic, which would be a third of its start.
        from siteproof.extract.readers.custom import CustomReader
        from siteproof.model.config.rule_config import RuleConfig

        rules = RuleConfig.model_validate(setup.queries)
        custom = CustomReader(rules.check, rules.extract)
    rewriter = BaseUrlRewriter(*setup.rewriter) if setup.rewriter else None
    return PageParser(setup.max_text, rewriter, custom, with_cues=setup.with_cues, keep_html=setup.keep_html)


def _serve(messages: Iterator[bytes], out: BinaryIO) -> None:
    parser = _parser_for(msgspec.msgpack.decode(next(messages), type=WorkerSetup))
    gc.freeze()
    collect_garbage_rarely()
    out.write(framed([]))
    out.flush()
    for message in messages:
        out.write(framed(parser.parse(msgspec.msgpack.decode(message, type=list[PageBytes]))))
        out.flush()


def main() -> None:
    # A service manager signals every process. The audit still needs its workers then, and ends them itself.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    out = reserve_stdout()
    with suppress(BrokenPipeError, StopIteration):
        _serve(_messages(os.fdopen(0, "rb")), out)
    os._exit(0)


if __name__ == "__main__":
    main()
