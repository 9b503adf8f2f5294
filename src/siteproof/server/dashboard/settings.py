"""A site's crawl settings: several cards, each saved alone."""

from typing import Any

from fastapi import Request, Response

from siteproof.crawl.access.diagnosis import is_refusal_of_headers
from siteproof.model.config.headers import checked_headers
from siteproof.model.config.levels import LEVELS
from siteproof.server.context import ServerContext
from siteproof.server.core import patterns, preflight, sites
from siteproof.server.core.inputs import AuditRequest, PatternsToTry, SiteChange
from siteproof.server.core.settings import ceilings, crawl_settings, standing
from siteproof.server.dashboard import cards
from siteproof.server.dashboard.forms import Sent, Submission
from siteproof.server.dashboard.pages import go_to, page, router
from siteproof.server.dashboard.sites import site_page
from siteproof.server.errors import FieldError
from siteproof.server.web.dependencies import RequestContext


@router.get("/sites/{site_id}/settings")
def show_settings(request: Request, context: RequestContext, site_id: str) -> Response:
    return _settings_page(request, context, site_id, trial=None, refusal=None, tried="")


def _settings_page(request: Request, context: ServerContext, site_id: str, **variables: Any) -> Response:
    row = sites.site_row(context, site_id)
    return site_page(
        request,
        context,
        site_id,
        "settings.html",
        values=cards.form_values(row.settings),
        levels=LEVELS,
        forecast=standing.forecast(context, row, row.settings, {}),
        ceilings=ceilings.ceilings_of(context),
        has_password=sites.has_password(context, row),
        **variables,
    )


@router.post("/sites/{site_id}/settings/level")
def save_level(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        standing.save_settings(context, site_id, cards.level_change(sent))
        return go_to(f"/sites/{site_id}/settings", "level")
    return show_settings(request, context, site_id)


@router.get("/sites/{site_id}/settings/estimate")
def estimate_level(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    row, forecast = sites.site_row(context, site_id), None
    with sent:
        edited = crawl_settings.apply_change(row.settings, cards.level_change(sent).given_settings())
        forecast = standing.forecast(context, row, edited, {})
    sent.error = None  # A form in the middle of an edit is no failure.
    return page(request, "forecast.html", forecast=forecast)


@router.post("/sites/{site_id}/settings/rules")
def save_rules(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        standing.save_settings(context, site_id, cards.rules_change(sent))
        return go_to(f"/sites/{site_id}/settings", "rules")
    return show_settings(request, context, site_id)


@router.post("/sites/{site_id}/settings/headers")
def save_header(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        sites.edit_headers(context, site_id, _header(sent))
        return go_to(f"/sites/{site_id}/settings", "headers")
    return show_settings(request, context, site_id)


@router.post("/sites/{site_id}/settings/headers/remove")
def remove_header(context: RequestContext, site_id: str, sent: Sent) -> Response:
    sites.edit_headers(context, site_id, {}, sent.text("chosen") or "")
    return go_to(f"/sites/{site_id}/settings#sign-in")


@router.post("/sites/{site_id}/settings/password")
def save_password(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        standing.save_settings(context, site_id, SiteChange.model_validate({"basic_auth": cards.basic_auth(sent)}))
        return go_to(f"/sites/{site_id}/settings", "password")
    return show_settings(request, context, site_id)


@router.post("/sites/{site_id}/settings/check")
def check_headers(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    """Send the saved headers to the site. Its answer is recorded, and so only another failure needs showing."""
    with sent:
        error = preflight.check_access(context, AuditRequest(site_id=site_id)).error
        if error and not is_refusal_of_headers(error):
            raise error
        return go_to(f"/sites/{site_id}/settings#sign-in")
    return show_settings(request, context, site_id)


@router.post("/sites/{site_id}/settings/preview")
def save_preview(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        standing.save_settings(context, site_id, cards.preview_change(sent, sites.site_row(context, site_id).settings))
        return go_to(f"/sites/{site_id}/settings", "preview")
    return show_settings(request, context, site_id)


@router.post("/sites/{site_id}/settings/name")
def rename_site(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        standing.save_settings(context, site_id, sent.read(SiteChange, name=sent.text("name") or ""))
        return go_to(f"/sites/{site_id}/settings", "rename")
    return show_settings(request, context, site_id)


@router.api_route("/sites/{site_id}/settings/patterns", methods=["GET", "POST"])
def try_patterns(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    """Show what the typed patterns match: alone for the script, and otherwise on the whole page."""
    trial, tried = None, sent.text("try_url")
    with sent:
        given = sent.read(PatternsToTry, url=tried, include=sent.lines("include"), exclude=sent.lines("exclude"))
        trial = patterns.try_patterns(context, site_id, given)
    refusal, sent.error = sent.error, None
    if request.method == "GET":
        return page(request, "pattern_trial.html", trial=trial, refusal=refusal)
    return _settings_page(request, context, site_id, trial=trial, refusal=refusal, tried=tried)


def _header(sent: Submission) -> dict[str, str]:
    """Return the header in the form. Its name is checked alone first, so that an error is at the right field."""
    name = (sent.text("header_name") or "").removesuffix(":")
    for field, value in (("header_name", "any"), ("header_value", sent.text("header_value") or "")):
        try:
            header = checked_headers({name: value})
        except ValueError as error:
            raise FieldError({field: f"This {error}."}, "Correct it, and try again.") from None
    return header
