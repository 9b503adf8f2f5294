"""What assistive technology needs of a page."""

from msgspec import Struct

from siteproof.model.markup.located import Located


class Controls(Struct, kw_only=True, omit_defaults=True):
    """A page's faulty controls. The value of each names it as a selector would, such as `input#email`."""

    unlabelled_fields: list[Located] = []
    nameless_buttons: list[Located] = []
    untitled_frames: list[Located] = []
    broken_references: list[Located] = []  # ARIA attributes that name no element, as in `aria-labelledby="title"`.
    repeated_ids: list[Located] = []
    has_main: bool = True  # The page has a main landmark.
    in_part: bool = False  # The page has more controls than were looked at.
    unnamed_repeats: set[str] = set()  # The repeated ids that no label, link or ARIA attribute of the page names.
