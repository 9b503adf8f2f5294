"""Routes about the look of a site's reports."""

from siteproof.server.api.routing import route
from siteproof.server.core import branding
from siteproof.server.core.branding import Branding, BrandingChange
from siteproof.server.web.dependencies import RequestContext


@route("GET", "/v1/sites/{site_id}/report")
def get_branding(context: RequestContext, site_id: str) -> Branding:
    """The title, author, logo and colour of its HTML and PDF reports."""
    return branding.branding_of(context, site_id)


@route("PATCH", "/v1/sites/{site_id}/report")
def change_branding(context: RequestContext, site_id: str, change: BrandingChange) -> Branding:
    """Changes the title, author, logo or colour of its reports, those of earlier audits too."""
    return branding.change_branding(context, site_id, change)
