"""Converts between the settings cards and a site's settings. A card changes only its own settings."""

from typing import Any

from siteproof.model.config.levels import LEVELS
from siteproof.server.core.inputs import BasicAuth, SiteChange
from siteproof.server.core.settings.crawl_settings import LEVEL_SETTINGS, with_defaults
from siteproof.server.dashboard.forms import Submission, validated

_SWITCHES = ("internal_link_checks", "link_check_headers", "subdomains")
_LISTS = ("also_host", "include", "exclude")
_OPPOSITES = {"incremental": "fresh", "follow_twin": "exact_origin"}  # A box says what it turns on.
_LABELS = {
    "max_pages": "Pages",
    "max_depth": "Link depth",
    "render": "Rendering",
    "external_links": "Check links to other sites",
    "robots": "robots.txt",
    "fresh": "Incremental",
    "link_check_headers": "Send the headers with link checks",
    "max_checks": "Most checks",
    "exact_origin": "Follow the start to its twin",
    "also_host": "Other hosts",
    "base_url": "Base URL",
}


def labels_of(names: list[str]) -> list[str]:
    """Return what the cards call these settings."""
    return [_LABELS.get(name) or name.replace("_", " ").capitalize() for name in names]


def form_values(saved: dict[str, Any]) -> dict[str, Any]:
    """Return the values that the cards show for a site's saved settings."""
    values = with_defaults(saved)
    values |= {box: not values[setting] for box, setting in _OPPOSITES.items()}
    return values | {"shown_level": values["level"], "preview": saved.get("preview", "base_url" in saved)}


def level_change(sent: Submission) -> SiteChange:
    """Return the change that the Level form sent. A setting left at the old level's default takes the new level's."""
    values: dict[str, Any] = dict.fromkeys(LEVEL_SETTINGS)
    if not sent.is_on("reset"):
        values |= {name: sent.text(name) for name in ("strategy", "render")}
        values |= {name: sent.is_on(name) for name in ("external_links", "insights")}
        values["max_pages"] = sent.number("max_pages")
    unchanged = LEVELS.get(sent.text("shown_level") or "", {})
    values |= {name: None for name, default in unchanged.items() if str(values[name]) == str(default)}
    return validated(SiteChange, values | {"level": sent.text("level"), "max_depth": sent.number("max_depth")})


def rules_change(sent: Submission) -> SiteChange:
    """Read the Crawl rules card."""
    values: dict[str, Any] = {"scope": sent.text("scope"), "pace": sent.text("pace")}
    values |= {name: sent.number(name) for name in ("concurrency", "max_checks")}
    values |= {name: sent.is_on(name) for name in _SWITCHES}
    values |= {name: sent.lines(name) for name in _LISTS}
    values |= {setting: not sent.is_on(box) for box, setting in _OPPOSITES.items()}
    if "robots" in sent.typed:  # A browser does not send a disabled field, and so the preference is kept.
        values["robots"] = sent.text("robots")
    return validated(SiteChange, values)


def preview_change(sent: Submission, saved: dict[str, Any]) -> SiteChange:
    """Read the Preview card. A first base URL ticks the box, which can be cleared afterwards."""
    base_url = sent.text("base_url")
    is_preview = sent.is_on("preview") or bool(base_url and "base_url" not in saved)
    return validated(SiteChange, {"preview": is_preview, "base_url": base_url})


def basic_auth(sent: Submission) -> BasicAuth:
    """Read a user name and a password. The password's spaces are part of it."""
    return sent.read(BasicAuth, "username", password=sent.typed.get("password", ""))
