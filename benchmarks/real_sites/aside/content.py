"""Sections of the Python manual, as plain text to fill an application with."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from benchmarks.real_sites.programs import MissingError
from tests.support.nginx import MANUAL, NO_MANUAL, has_manual

_MAX_BLOCKS = 14


@dataclass(frozen=True)
class Section:
    """`blocks` holds each paragraph or code sample, with its tag: `p` or `pre`."""

    title: str
    blocks: list[tuple[str, str]]

    @property
    def slug(self) -> str:
        return "_".join(re.findall(r"[a-z0-9]+", self.title.lower())[:6])


def read_sections(pattern: str, count: int) -> list[Section]:
    """Returns the first sections of the files that match, leaving out short ones and repeated titles."""
    if not has_manual():
        raise MissingError(NO_MANUAL)
    return list(islice({section.slug: section for section in _sections(pattern)}.values(), count))


def _sections(pattern: str) -> Iterator[Section]:
    for file in sorted(MANUAL.glob(pattern)):
        body = file.read_text(encoding="utf-8").partition('class="sphinxsidebar"')[0]
        for part in re.split(r"<h[23]>", body)[1:]:
            heading, is_section, rest = part.partition("¶")
            blocks = [(tag, _text(inner, tag)) for tag, inner in re.findall(r"(?s)<(p|pre)>(.*?)</\1>", rest)]
            if is_section and sum(len(text.split()) for tag, text in blocks[:_MAX_BLOCKS] if tag == "p") >= 150:
                yield Section(_text(heading, "p").lstrip("0123456789. "), blocks[:_MAX_BLOCKS])


def _text(markup: str, tag: str) -> str:
    text = html.unescape(re.sub(r"<[^>]*>", "", markup))
    return text.strip() if tag == "pre" else " ".join(text.split())
