"""Where a finding's evidence is in its page, and which of the site's components hold it."""

from typing import NamedTuple


class Component(NamedTuple):
    """A part of the markup that recurs, whatever its text and targets, such as the footer or a product card."""

    id: str
    name: str  # As in "the footer".
    selector: str


class Location(NamedTuple):
    """The element behind a finding. The defaults stand for evidence that is no element, such as a header."""

    column: int | None = None  # It counts from 1.
    selector: str | None = None  # It selects the element in its page.
    components: tuple[Component, ...] = ()  # Those that hold the element, innermost first.
    slot: str = ""
    """An id for the place in the site's code that wrote the element, such as a card's share link.

    It is the same on every page and in every repeat of a card. It is empty in prose.
    """
    slot_selector: str = ""  # It selects the slot's elements on any page that has them.
    in_prose: bool = False  # An author wrote the element for this page, so a fault in it is an edit of its own.
    in_head: bool = False
    repeats: int = 1  # How many elements of the slot the page has, as one for each of its cards.


NOWHERE = Location()
