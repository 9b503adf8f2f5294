"""Reads a report's logo, and checks that it is a picture and nothing more."""

import base64
import io
import re
import warnings
from pathlib import Path
from xml.etree import ElementTree

from siteproof.model.errors import InputError
from siteproof.model.text import printable

MAX_LOGO_BYTES = 500_000
_MAX_PIXELS = 25_000_000
_PRINT_SIZE = (1200, 400)  # Twice what the report needs at 300 dots an inch.
_SVG = "{http://www.w3.org/2000/svg}svg"
_ACTIVE_ELEMENTS = ("script", "foreignobject", "iframe", "set", "animate", "handler")
_INSIDE = r"""[\s"']*+(?:#|data:(?:image/(?:png|jpe?g|gif|webp)|font/|application/(?:x-)?font))"""
_OUTSIDE_IN_CSS = re.compile(rf"@import|image-set\(|url\((?!{_INSIDE})", re.IGNORECASE)
_USE_A_PICTURE = "Use a PNG, JPEG, WebP, GIF or SVG file of up to 500 KB."


def read_logo(path: Path) -> str:
    """Return a logo file as a data: URL, or raise InputError."""
    name = f"The logo {printable(str(path))}"
    try:
        if not path.is_file():
            next_action = "Give the path of a file on this computer. In [report], it starts at the config's folder."
            raise InputError("invalid_config", f"{name} was not found.", next_action)
        with path.open("rb") as file:
            return logo_url(file.read(MAX_LOGO_BYTES + 1))
    except OSError as error:
        raise InputError("invalid_config", f"{name} cannot be read: {error.strerror}.", _USE_A_PICTURE) from None
    except LogoError as error:
        raise InputError("invalid_config", f"{name} {error.problem}.", error.next_action) from None


class LogoError(Exception):
    """A file cannot be a logo. `problem` follows the file's name in a sentence."""

    def __init__(self, problem: str, next_action: str = _USE_A_PICTURE) -> None:
        self.problem, self.next_action = problem, next_action


def logo_url(data: bytes) -> str:
    """Return a logo as a data: URL, or raise LogoError. Its content decides its type, whatever the file is called."""
    if len(data) > MAX_LOGO_BYTES:
        raise LogoError("is over 500 KB")
    if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        _check_svg(data)
        media_type = "image/svg+xml"
    else:
        media_type, data = _scaled_down(data)
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _scaled_down(data: bytes) -> tuple[str, bytes]:
    """Decode a picture and write it again, no larger than print needs, and without its metadata."""
    from PIL import Image, ImageOps

    too_large = LogoError("has over 25 million pixels", "Scale it down. A width of 1,200 pixels is plenty.")
    try:
        with warnings.catch_warnings(action="ignore"):
            opened = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF"))
            if opened.width * opened.height > _MAX_PIXELS:
                raise too_large
            is_photo = opened.format in ("JPEG", "MPO")
            image = ImageOps.exif_transpose(opened).convert("RGB" if is_photo else "RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise LogoError("is not a picture of a known type, or is damaged") from None
    image.thumbnail(_PRINT_SIZE)
    image.info.clear()
    kind, out = "jpeg" if is_photo else "png", io.BytesIO()
    image.save(out, kind, quality=92)
    return f"image/{kind}", out.getvalue()


def _check_svg(data: bytes) -> None:
    """Refuse an SVG that would run or fetch anything.

    Reports show it in an <img>, where a browser allows neither. Such a logo would look wrong there, and would come
    alive again if a reader saved it.
    """
    try:
        nodes = [node for _, node in ElementTree.iterparse(io.BytesIO(data), ("end", "pi"))]
    except (ElementTree.ParseError, LookupError, ValueError):
        raise LogoError("is not a picture of a known type, or is damaged") from None
    if not any(node.tag == _SVG for node in nodes[-1:]):
        raise LogoError("is not an SVG picture that a browser can show")
    if any(map(_is_active, nodes)):
        next_action = "Export it as a plain SVG, with its text as outlines and its images embedded, or use a PNG."
        raise LogoError("has a script or an animation, or refers to another file", next_action)


def _is_active(node: ElementTree.Element) -> bool:
    if not isinstance(node.tag, str):  # A processing instruction.
        return (node.text or "").startswith("xml-stylesheet")
    tag = _local(node.tag)
    if tag in _ACTIVE_ELEMENTS or (tag == "style" and _fetches("".join(node.itertext()))):
        return True
    return any(
        name.startswith("on") or (name in ("href", "src") and not re.match(_INSIDE, value)) or _fetches(value)
        for name, value in ((_local(name), value) for name, value in node.attrib.items())
    )


def _fetches(css: str) -> bool:
    unescaped = re.sub(r"\\(?:0{0,4}([2-7][0-9a-fA-F])\s?)?", lambda one: chr(int(one[1], 16)) if one[1] else "", css)
    return bool(_OUTSIDE_IN_CSS.search(unescaped))


def _local(name: str) -> str:
    return name.rpartition("}")[2].lower()
