"""A page's hyperlinks."""

from msgspec import Struct

from siteproof.model.markup.located import Located, Place

MAX_HREF_CHARS = 300  # A link's href is cut off here.


class Link(Struct, array_like=True, frozen=True, gc=False):
    """The first `<a>` or `<area>` on a page that leads to one URL."""

    href: str
    text: str
    line: int | None
    place: Place = ""
    column: int | None = None
    rel: str | None = None  # In lower case. It is None in older audits.

    @property
    def snippet(self) -> str:
        return f'<a href="{self.href}">{" ".join(self.text.split())}</a>'


class Fragments(Struct, array_like=True, frozen=True):
    """A page's links to fragments of one other page. The lists have an item for each link."""

    url: str
    address: str  # The part of the href before the #, as written.
    names: list[str]
    lines: list[int | None]
    places: list[Place]
    columns: list[int | None] = []  # It is empty in older audits.

    def evidence(self, index: int) -> Located:
        """Return the evidence for one of the links."""
        snippet = f'<a href="{self.address}#{self.names[index]}">'
        return Located(
            "", self.lines[index], snippet, self.places[index], self.columns[index] if self.columns else None
        )


class LanguageLink(Struct, array_like=True, frozen=True, gc=False):
    """A link that is labelled with a language, as those of a language switcher are."""

    url: str
    language: str  # A tag in lower case, such as "de" or "pt-br".
    in_layout: bool


class Anchors(Struct, kw_only=True, omit_defaults=True):
    """What a page's links show beyond their targets. Unless it says otherwise, a value is the link's URL."""

    fragments: list[Fragments] = []
    missing_fragments: list[Located] = []  # Fragments of this page that it links to and does not have.
    invalid: list[Located] = []  # Links whose href cannot work. The value is the href as written.
    scripted: list[Located] = []  # Links that work only by script. The value is the link's text.
    generic: list[Located] = []  # Links whose text is a phrase such as "click here".
    nameless: list[Located] = []  # Links with no accessible name.
    nofollow: list[Located] = []
    tracked: list[Located] = []  # Links with a tracking parameter or a session id.
    offers_contact: bool = False  # The page has a mailto: or tel: link.
    outside_sources: int = 0  # The number of links in the content to other hosts.
    in_part: bool = False  # The page has more doubtful links than were examined.
    language_links: list[LanguageLink] = []
    around_images: dict[str, str] = {}  # For each image with no alt, by its URL, that of the link which holds it.
