"""A page's headings and text."""

from msgspec import Struct

from siteproof.model.markup.located import Located


class Prose(Struct, kw_only=True, omit_defaults=True):
    # The first heading that skips a level in each part of the layout. The value is as in "h2 to h4".
    heading_skips: list[Located] = []
    placeholders: list[Located] = []  # Text such as "Lorem ipsum" or {{ name }}.
    sketch: bytes = b""  # The main content's MinHash sketch, unless it is too short to compare.
    language: str = ""  # The code of the language that the main content is in, if that is clear.
    undeclared_language: Located | None = None  # That code with a sample, if the html element does not declare it.
