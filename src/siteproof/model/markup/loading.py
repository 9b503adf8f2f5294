"""What a page loads, and how."""

from enum import StrEnum

from msgspec import Struct

from siteproof.model.markup.located import Located, Place


class AssetKind(StrEnum):
    IMAGE = "image"
    SCRIPT = "script"
    STYLESHEET = "stylesheet"
    FONT = "font"
    MEDIA = "media"
    ICON = "icon"
    FRAME = "frame"
    OTHER = "resource"
    SHARED = "sharing image"  # Offered to social sites. The page itself does not load it.


class Asset(Struct, array_like=True, frozen=True, gc=False):
    url: str
    kind: AssetKind
    line: int | None
    snippet: str
    place: Place = ""
    is_optional: bool = False  # It is lazy, or one of several sizes or formats of which a browser loads one.
    column: int | None = None


class Loading(Struct, kw_only=True, omit_defaults=True):
    """How a page loads its images and scripts. Each value is a URL, or is empty for an image that is inline data."""

    unsized_images: list[Located] = []
    images_named_by_file: list[Located] = []  # Images whose alt text is a file's name.
    fallback_images: set[str] = set()  # Images for which a <picture> or a srcset also offers a modern format.
    blocking_scripts: list[Located] = []
    repeated_scripts: list[Located] = []
    declares_icon: bool = False
    elements: int = 0  # The number of elements in the document.
    needed_scripts: list[Located] = []  # Blocking scripts that cannot be deferred, since an inline script may use them.
    without_url: list[Located] = []  # Elements with nothing to load. The value is like `img.hero has an empty src`.
    missing_maps: list[Located] = []  # The value is a usemap that names no map.
    is_shell_unconfirmed: bool = False  # The page is nearly empty, and its scripts may or may not add to it.
    has_room_for_content: bool = (
        False  # A nearly empty page has an empty container, or an inline script that may write.
    )
