"""Takes real text from installed manuals, to fill the applications with."""

import html
import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real_sites.programs import MissingError
from tests.support.nginx import MANUAL, NO_MANUAL, has_manual


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str]


def sections(file: Path) -> list[Section]:
    """The text under each heading of an HTML file. The first is the page's own, and may have no paragraphs."""
    markup = file.read_text(encoding="utf-8").partition('class="sphinxsidebar"')[0]
    _, *parts = re.split(r"(?s)<h[123]\b[^>]*>(.*?)</h[123]>", markup[markup.index("<h1") :])
    found = [
        Section(_text(heading).lstrip("0123456789. "), [_text(text) for text in re.findall(r"(?s)<p>(.*?)</p>", body)])
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    ]
    return found[:1] + [section for section in found[1:] if section.paragraphs]


def python_manual(*names: str) -> list[list[Section]]:
    if not has_manual():
        raise MissingError(NO_MANUAL)
    return [sections(MANUAL / f"{name}.html") for name in names]


def _text(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]*>|¶", "", markup)).split())
