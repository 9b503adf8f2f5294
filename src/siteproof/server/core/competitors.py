"""A site's competitors. Each is a site of its own, so that its audits never mix with those of an owner."""

from siteproof.model.results.slices import Paging
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import start_audit
from siteproof.server.core.inputs import AuditRequest, NewCompetitor
from siteproof.server.core.sites import checked_url, competitor_name, get_site, insert_site, list_sites, site_row
from siteproof.server.errors import FieldError
from siteproof.server.records import Run, Site

MAX_COMPETITORS = 10
_SETTINGS = {"level": "surface", "standing": "competitor", "max_pages": 20, "external_links": False}


def competitors_of(context: ServerContext, site_id: str) -> list[Site]:
    return list_sites(context, Paging(0, MAX_COMPETITORS), competitor_of=site_row(context, site_id).id).items


def add_competitor(context: ServerContext, site_id: str, new: NewCompetitor) -> tuple[Site, Run]:
    """Add a competitor to a site, and queue its first audit."""
    site, url = site_row(context, site_id), checked_url(context, new.url)
    if site.rival_of:
        raise FieldError({"url": "A competitor has no competitors."}, "Add it to the site itself.", "conflict")
    if len(competitors_of(context, site_id)) >= MAX_COMPETITORS:
        message = f"A site has at most {MAX_COMPETITORS} competitors."
        raise FieldError({"url": message}, "Remove one first.", "conflict")
    names = {"name": competitor_name(url, site.name), "label": site.label and competitor_name(url, site.label)}
    competitor = insert_site(context, url=url, rival_of=site_id, settings=_SETTINGS, **names)
    if competitor is None:
        raise FieldError({"url": "It is a competitor already."}, "Give another address.", "conflict")
    return get_site(context, competitor.id), start_audit(context, AuditRequest(site_id=competitor.id))[0]
