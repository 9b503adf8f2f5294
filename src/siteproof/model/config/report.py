"""What siteproof.toml's [report] table says: whose name and look the HTML and PDF reports carry."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from siteproof.model.text import printable

_MAX_CHARS = 100


def _one_line(text: str) -> str | None:
    text = printable(" ".join(text.split()))
    if len(text) > _MAX_CHARS:
        raise ValueError(f"is over {_MAX_CHARS} characters long")
    return text or None


def _hex_colour(text: str) -> str | None:
    """Return a CSS colour as #rrggbb, the only form that reaches a style sheet."""
    from tinycss2.color3 import RGBA, parse_color  # type: ignore[import-untyped]

    if not (text := text.strip()):
        return None
    colour = parse_color(re.sub(r"(?i)^(?=(?:[0-9a-f]{3}){1,2}$)", "#", text)) if len(text) <= _MAX_CHARS else None
    if not isinstance(colour, RGBA) or colour.alpha != 1:
        raise ValueError("must be a solid colour such as #0b6e4f or navy")
    return "#" + "".join(f"{round(min(max(part, 0), 1) * 255):02x}" for part in colour[:3])


Line = Annotated[str, AfterValidator(_one_line)]
Colour = Annotated[str, AfterValidator(_hex_colour)]


class ReportStyle(BaseModel):
    """The parts of a report's branding that are text."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    title: Line | None = Field(default=None, description='The title of the report. By default "Site audit".')
    author: Line | None = Field(default=None, description="Who prepared it: your name, or your firm's.")
    colour: Colour | None = Field(default=None, description="The colour of its headings and rules, such as #0b6e4f.")


class ReportTable(ReportStyle):
    """The name and look of the HTML and PDF reports."""

    logo: str | None = Field(
        default=None, description="A PNG, JPEG, WebP, GIF or SVG file of up to 500 KB, relative to the config file."
    )
