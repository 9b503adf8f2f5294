"""Pure functions that merge a site's settings, a request's and the ceilings into those that an audit runs with."""

from typing import Any

from pydantic import ValidationError

from siteproof.model.config.levels import COMPETITOR_PAGES, LEVELS
from siteproof.model.config.settings import Settings
from siteproof.server.core.inputs import Ceilings
from siteproof.server.errors import field_error_from

Values = dict[str, Any]

LEVEL_SETTINGS = tuple(LEVELS["full"])
_LINK_CHECKS = ("external_links", "internal_link_checks")


def defaults_of(level: str) -> Values:
    return Settings().model_dump(mode="json") | LEVELS[level] | {"level": level}


def with_defaults(values: Values) -> Values:
    """Return the values with every missing setting filled in from their level."""
    return defaults_of(values.get("level", "full")) | values


def apply_change(saved: Values, change: Values) -> Values:
    """Return what a site saves after a change: its level, and what differs from it. None resets a setting."""
    merged = {name: value for name, value in (saved | change).items() if value is not None}
    defaults = defaults_of(merged.setdefault("level", "full"))
    if "base_url" in merged:  # It implies a preview, so "no" has to be saved too.
        defaults["preview"] = None
    return _validated({name: value for name, value in merged.items() if name == "level" or value != defaults[name]})


def implied_by_password(*, has_result: bool) -> Values:
    """Return the settings that a site's first password turns on.

    Its assets are behind the password too. One that could never be read without it is not published.
    """
    return {"link_check_headers": True} | ({} if has_result else {"preview": True})


def for_one_audit(saved: Values, requested: Values, *, is_authorised: bool) -> Values:
    """Return the site's saved settings with those of one request laid over them."""
    saved, requested = dict(saved), {name: value for name, value in requested.items() if value is not None}
    if "level" in requested:  # It outranks the site's, but does not switch on requests to other people's hosts.
        saved = {name: value for name, value in saved.items() if name not in LEVEL_SETTINGS or name in _LINK_CHECKS}
    if is_authorised:  # The preference is kept for when the headers are gone.
        saved.pop("robots", None)
    return _validated(saved | requested)


def for_a_retry(recorded: Values, saved: Values) -> Values:
    """Return the recorded settings, without the link checks that the site has since switched off."""
    return recorded | {name: False for name in _LINK_CHECKS if saved.get(name) is False}


def differences(recorded: Values, current: Values) -> list[str]:
    """Return the names of the settings that differ, whether each was given or is its level's default."""
    old, new = with_defaults(recorded), with_defaults(current)
    return [name for name in new if old[name] != new[name]]


def within_ceilings(values: Values, ceilings: Ceilings) -> tuple[Values, list[str]]:
    """Return the settings lowered to the ceilings, and a sentence for each that was lowered."""
    values, full, notes = dict(values), with_defaults(values), []
    pages = min(full["max_pages"], COMPETITOR_PAGES) if full["standing"] == "competitor" else full["max_pages"]
    if pages > ceilings.max_pages:
        notes.append(f"This server reads at most {ceilings.max_pages:,} pages in an audit, not {pages:,}.")
        values["max_pages"] = ceilings.max_pages
    if full["strategy"] == "all" and not ceilings.allow_all_strategy:
        notes.append("This server does not allow the strategy all, so pages are sampled.")
        values["strategy"] = "sampled"
    if (full["render"] != "off" or full["vitals"]) and not ceilings.allow_rendering:
        notes.append("This server does not allow rendering, so pages are read as their HTML stands.")
        values |= {"render": "off", "vitals": False}
    if ceilings.require_verification:
        values["require_verification"] = True
    return values, notes


def _validated(values: Values) -> Values:
    """Return the values, or raise FieldError if they contradict each other."""
    try:
        Settings.model_validate(values)
    except ValidationError as error:
        raise field_error_from(error.errors()) from None
    return values
