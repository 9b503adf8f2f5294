"""Checks and forecasts settings by the standing that a site is expected to have. Nothing here sends a request."""

import math
from dataclasses import replace
from typing import Any

from siteproof.crawl.access.standing import Permissions, Proof, limit_to_guest, permissions_for
from siteproof.crawl.estimate import paced_seconds
from siteproof.crawl.stages.probes import PROBES
from siteproof.fetch.politeness.pace import PacePlan, Pacer
from siteproof.model.config.headers import carry_credentials
from siteproof.model.config.levels import effective_settings, level_changes, level_label
from siteproof.model.config.settings import Settings
from siteproof.model.config.target import Target
from siteproof.model.errors import InputError
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import results_of
from siteproof.server.core.inputs import Ceilings, NewSite, SiteChange
from siteproof.server.core.settings import crawl_settings
from siteproof.server.core.settings.ceilings import ceilings_of
from siteproof.server.core.sites import (
    change_site,
    checked_url,
    has_password,
    is_authorised,
    private_address_of,
    site_row,
)
from siteproof.server.db.database import Row
from siteproof.server.errors import FieldError
from siteproof.server.records import Forecast, Site

_RESPONSE_SECONDS = 0.1
_NEED_STANDING = ("pace", "concurrency", "robots", "vitals")


def save_settings(context: ServerContext, site_id: str, change: SiteChange) -> Site:
    """Save a site's settings. Refuse any that the user's standing does not allow, since the next audit would fail."""

    def check(row: Row, columns: dict[str, Any]) -> None:
        proof = _proof(context, row, columns.get("header_names", row.header_names))
        _check_standing(columns["settings"], row.settings, proof, ceilings_of(context))

    if change.basic_auth and not has_password(context, site_row(context, site_id)):
        implied = crawl_settings.implied_by_password(has_result=bool(results_of(context, site_id, 1)))
        change = change.model_copy(update={name: on for name, on in implied.items() if getattr(change, name) is None})
    return change_site(context, site_id, change, check)


def check_new_site(context: ServerContext, new: NewSite) -> None:
    """Refuse a new site's settings if its standing does not allow them."""
    proof = _proof_by_address(context, checked_url(context, new.url), list(new.given_headers()))
    _check_standing(crawl_settings.apply_change({}, new.given_settings()), {}, proof, ceilings_of(context))


def _check_standing(saved: dict[str, Any], before: dict[str, Any], proof: Proof, ceilings: Ceilings) -> None:
    """Raise FieldError for a changed setting that needs more standing than `proof` gives."""
    base = {"standing": saved.get("standing"), "require_verification": ceilings.require_verification}
    for name in _NEED_STANDING:
        if name in saved and saved[name] != before.get(name):
            alone = {name: saved[name]} | ({"pace": saved.get("pace")} if name == "concurrency" else {})
            try:
                permissions_for(Settings.model_validate(base | alone), proof)
            except InputError as error:
                advice = "Lower it." if name == "concurrency" else "Verify the site first, or leave it as it was."
                raise FieldError({name: error.message.removeprefix("--")}, advice, error.code) from None


def forecast(context: ServerContext, row: Row, saved: dict[str, Any], requested: dict[str, Any]) -> Forecast:
    """Work out the most pages, requests and time that a site's saved and requested settings can take."""
    ceilings = ceilings_of(context)
    values = crawl_settings.for_one_audit(
        saved, requested, is_authorised=is_authorised(row, row.header_names, ceilings)
    )
    values, warnings = crawl_settings.within_ceilings(values, ceilings)
    given = Settings.model_validate(values)
    settings = effective_settings(given, Target(row.url))[0]
    permissions = _permissions(settings, _proof(context, row, row.header_names), warnings)

    pages = settings.max_pages
    own = 2 + pages + settings.check_limit * settings.internal_link_checks + PROBES * settings.probes
    external = settings.check_limit * settings.external_links
    seconds = paced_seconds(Pacer(permissions.plan), own, _RESPONSE_SECONDS)
    seconds += paced_seconds(Pacer(PacePlan.of("polite")), external, _RESPONSE_SECONDS)  # At worst, all on one host.
    return Forecast(
        level=level_label(given.level, level_changes(given)),
        standing=permissions.standing,
        pace=f"{permissions.plan.top_rate:g} a second" if permissions.plan.name == "fixed" else permissions.plan.name,
        pages=pages,
        requests=own + external,
        seconds=float(math.ceil(min(seconds, settings.max_time or 1e12))),
        warnings=warnings,
    )


def _permissions(settings: Settings, proof: Proof, warnings: list[str]) -> Permissions:
    """Return what the settings permit. If they ask for too much, add a warning and return a guest's."""
    try:
        return permissions_for(settings, proof)
    except InputError as error:
        warnings.append(f"{error.message} The audit will be refused unless the site proves to be yours.")
        return permissions_for(limit_to_guest(settings).model_copy(update={"pace": None}), proof)


def _proof(context: ServerContext, row: Row, header_names: list[str]) -> Proof:
    """Guess the user's standing with a site from its address, last verification and last audit, with no request.

    An audit checks the standing again.
    """
    was_owner = any(last.summary.standing == "owner" for last in results_of(context, row.id, 1))
    is_verified = bool(row.verified_at) or was_owner
    return replace(_proof_by_address(context, row.url, header_names), is_verified=is_verified)


def _proof_by_address(context: ServerContext, url: str, header_names: list[str]) -> Proof:
    is_private = private_address_of(url) is not None
    return Proof(
        is_private=is_private,
        is_local=is_private and bool(context.operator_settings().get("allow_private")),
        has_credentials=carry_credentials(dict.fromkeys(header_names)),
    )
