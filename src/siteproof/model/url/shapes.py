"""Groups URLs by their form, such as /p/{id} or /blog/{slug}."""

import re

from siteproof.model.url.parsing import origin_of, path_and_query, path_of
from siteproof.model.url.query import parameters

_ID = re.compile(r"\d+|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16,}", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2}([-_][a-z]{2,4})?", re.IGNORECASE)
_SLUG = re.compile(r".*\d.*|[^-]*-[^-]*-.*")


def shape_of(url: str) -> str:
    """Return a URL with its ids and slugs as placeholders, and only the names of its parameters.

    The first segment, after any language, names a section and is kept.
    """
    segments = [segment for segment in path_of(url).split("/") if segment]
    section = 1 if segments and _LANGUAGE.fullmatch(segments[0]) else 0
    parts = []
    for position, segment in enumerate(segments):
        if _ID.fullmatch(segment.partition(".")[0]):
            parts.append("{id}")
        elif position > section or (position == section == len(segments) - 1 and _SLUG.fullmatch(segment)):
            parts.append("{slug}")
        else:
            parts.append(segment)
    names = "&".join(sorted({name for name, _ in parameters(url)}))
    return f"{origin_of(url)}/{'/'.join(parts)}" + (f"?{names}" if names else "")


def template_of(url: str) -> str:
    """Return a coarse pattern for the pages that one template is likely to make. All top-level pages share one."""
    segments = [segment for segment in path_of(url).split("/") if segment]
    if segments and segments[-1].startswith("index."):
        segments.pop()
    language = f"/{segments.pop(0)}" if len(segments) > 2 and _LANGUAGE.fullmatch(segments[0]) else ""
    origin = origin_of(url)
    if len(segments) < 2:
        return f"{origin}{language}/{{page}}"
    return f"{origin}{language}/{'{id}' if _ID.fullmatch(segments[0]) else segments[0]}/{{slug}}"


def folder_of(url: str) -> str:
    """Return the URL's path up to its last segment, or up to its first parameter's value. It is "" at the top level."""
    address = path_and_query(url)
    if "?" in address:
        return address.partition("=")[0]
    parent = address.removesuffix("index.html").rstrip("/").rpartition("/")[0]
    return parent and f"{parent}/"
