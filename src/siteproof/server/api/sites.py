"""Routes about sites: their settings, ownership, competitors, accepted findings and schedules."""

from siteproof.model.results.records import Verification
from siteproof.model.results.slices import Slice
from siteproof.server.api import shapes
from siteproof.server.api.routing import Paged, Search, Warned, route
from siteproof.server.api.shapes import Deleted, paging_fields
from siteproof.server.context import ServerContext
from siteproof.server.core import acceptances, audits, competitors, history, patterns, preflight, schedules, sites
from siteproof.server.core.inputs import (
    AuditRequest,
    NewAcceptance,
    NewCompetitor,
    NewSchedule,
    NewSite,
    PatternsToTry,
    SiteChange,
)
from siteproof.server.core.settings import standing
from siteproof.server.records import Accepted, Forecast, PatternTrial, Run, Schedule, Site
from siteproof.server.web.dependencies import RequestContext


@route("GET", "/v1/sites")
def list_sites(context: RequestContext, paging: Paged, search: Search = None) -> shapes.Sites:
    """By name, and without competitors."""
    part = sites.list_sites(context, paging, search or "")
    return shapes.Sites(part.items, **paging_fields(part))


@route("POST", "/v1/sites", 201)
def add_site(context: RequestContext, new: NewSite) -> Warned[shapes.AddedSite]:
    """Adds a site, and starts its first audit."""
    standing.check_new_site(context, new)
    site = sites.get_site(context, sites.add_site(context, new).id)
    run = audits.start_audit(context, AuditRequest(site_id=site.site_id))[0] if new.start else None
    return Warned(shapes.AddedSite(site.site_id, run.audit_id if run else None, site), site.over_ceiling)


@route("GET", "/v1/sites/{site_id}")
def get_site(context: RequestContext, site_id: str) -> Site:
    """A site, with its settings."""
    return sites.get_site(context, site_id)


@route("PATCH", "/v1/sites/{site_id}")
def change_site(context: RequestContext, site_id: str, change: SiteChange) -> Warned[Site]:
    """Changes its name and settings: all that are given, or none."""
    site = standing.save_settings(context, site_id, change)
    return Warned(site, site.over_ceiling)


@route("DELETE", "/v1/sites/{site_id}")
def delete_site(context: RequestContext, site_id: str) -> Deleted:
    """Deletes a site or a competitor, with the server's audits of it. Those of the command line stay on disk."""
    history.delete_site(context, site_id)
    return Deleted()


@route("GET", "/v1/sites/{site_id}/forecast")
def get_forecast(context: RequestContext, site_id: str) -> Forecast:
    """What its next audit can take, worked out with no request."""
    row = sites.site_row(context, site_id)
    return standing.forecast(context, row, row.settings, {})


@route("POST", "/v1/sites/{site_id}/patterns")
def try_patterns(context: RequestContext, site_id: str, given: PatternsToTry) -> PatternTrial:
    """Which URLs of its last audit the patterns match. It saves nothing, and sends no request."""
    return patterns.try_patterns(context, site_id, given)


@route("POST", "/v1/sites/{site_id}/verify")
def verify_site(context: RequestContext, site_id: str) -> Warned[Verification]:
    """Issues the ownership token, which is the same every time, and looks for it."""
    result = preflight.verify(context, site_id)
    return Warned(result, result.warnings)


@route("GET", "/v1/sites/{site_id}/competitors")
def list_competitors(context: RequestContext, site_id: str) -> shapes.Competitors:
    """Each with its last audit of the whole site."""
    listed = competitors.competitors_of(context, site_id)
    found = [shapes.Competitor(competitor, _latest(context, competitor.site_id)) for competitor in listed]
    return shapes.Competitors(_latest(context, site_id), found)


@route("POST", "/v1/sites/{site_id}/competitors", 201)
def add_competitor(context: RequestContext, site_id: str, new: NewCompetitor) -> shapes.AddedSite:
    """Adds a competitor, and audits it as one."""
    competitor, run = competitors.add_competitor(context, site_id, new)
    return shapes.AddedSite(competitor.site_id, run.audit_id, competitor)


@route("GET", "/v1/sites/{site_id}/accepted")
def list_accepted(context: RequestContext, site_id: str, paging: Paged) -> shapes.Acceptances:
    """What has been accepted."""
    entries = acceptances.acceptances_of(context, site_id)
    part = Slice(entries[paging.offset : paging.end], len(entries), paging)
    return shapes.Acceptances(part.items, **paging_fields(part))


@route("POST", "/v1/sites/{site_id}/accepted", 201)
def accept_findings(context: RequestContext, site_id: str, new: NewAcceptance) -> Warned[Accepted]:
    """Accepts findings, in the site's latest audit and in later ones. Accepting the same ones again adds nothing."""
    (accepted,), warnings = acceptances.accept(context, site_id, [new])
    return Warned(accepted, warnings)


@route("DELETE", "/v1/sites/{site_id}/accepted/{accepted_id}")
def withdraw_acceptance(context: RequestContext, site_id: str, accepted_id: str) -> Warned[Deleted]:
    """Makes its findings count again, at once."""
    return Warned(Deleted(), acceptances.withdraw(context, site_id, [accepted_id]))


@route("POST", "/v1/sites/{site_id}/schedules", 201)
def add_schedule(context: RequestContext, site_id: str, new: NewSchedule) -> Schedule:
    """Audits the site and its competitors at these times."""
    return schedules.add_schedule(context, site_id, new)


@route("GET", "/v1/schedules")
def list_schedules(context: RequestContext, paging: Paged, site_id: Search = None) -> shapes.Schedules:
    """The soonest first."""
    part = schedules.list_schedules(context, paging, site_id)
    return shapes.Schedules(part.items, **paging_fields(part))


@route("GET", "/v1/schedules/{schedule_id}")
def get_schedule(context: RequestContext, schedule_id: str) -> Schedule:
    """Its times, and when it is next due."""
    return schedules.get_schedule(context, schedule_id)


@route("PUT", "/v1/schedules/{schedule_id}")
def change_schedule(context: RequestContext, schedule_id: str, new: NewSchedule) -> Schedule:
    """Gives it other times."""
    return schedules.change_schedule(context, schedule_id, new)


@route("DELETE", "/v1/schedules/{schedule_id}")
def delete_schedule(context: RequestContext, schedule_id: str) -> Deleted:
    """An audit that it has started goes on."""
    schedules.delete_schedule(context, schedule_id)
    return Deleted()


def _latest(context: ServerContext, site_id: str) -> Run | None:
    """Return the site's last audit of the whole site."""
    return next(iter(audits.scored_runs(context, site_id, 1)), None)
