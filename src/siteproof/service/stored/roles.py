"""Reads what a user typed for a template or a page type."""

from collections.abc import Mapping

from siteproof.model.errors import InputError, did_you_mean
from siteproof.model.results.structure import PageType
from siteproof.model.text import printable, shorten

_MAX_TEXT_CHARS = 80
_MAX_NAMED = 5


def find_template(text: str, names: Mapping[str, str]) -> str:
    """Return the id of the template that has this id or name, or whose id starts so. `names` is by id."""
    wanted = " ".join(text.casefold().split())
    found = (
        [one for one in names if one.casefold() == wanted]
        or [one for one, name in names.items() if name.casefold() == wanted]
        or [one for one, name in names.items() if name.casefold().removeprefix("the ") == wanted]
        or [one for one in names if wanted and one.startswith(wanted)]
    )
    if len(found) == 1:
        return found[0]
    shown, otherwise = shorten(printable(text), _MAX_TEXT_CHARS), "Run `siteproof templates` to list them."
    if found:
        choices = ", ".join(f"{one} ({names[one]})" for one in found[:_MAX_NAMED])
        raise InputError("invalid_argument", f'Several templates can be "{shown}".', f"Give an id: {choices}.")
    containing = next((name for name in names.values() if wanted and wanted in name.casefold()), None)
    quoted = [f'"{one}"' for one in (*names.values(), *names)]
    next_action = f'Did you mean "{containing}"?' if containing else did_you_mean(f'"{wanted}"', quoted, otherwise)
    raise InputError("invalid_argument", f'This audit has no template "{shown}".', next_action)


def find_page_type(text: str) -> PageType:
    wanted = text.strip().lower()
    if wanted not in list(PageType):
        next_action = did_you_mean(wanted, PageType, f"Choose one of {', '.join(PageType)}.")
        message = f'There is no page type "{shorten(printable(text), _MAX_TEXT_CHARS)}".'
        raise InputError("invalid_argument", message, next_action)
    return PageType(wanted)
