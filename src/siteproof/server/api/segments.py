"""Routes for the segments that are saved with a site."""

from siteproof.model.config.rule_config import Segment
from siteproof.model.results.slices import Slice
from siteproof.server.api import shapes
from siteproof.server.api.routing import Paged, route
from siteproof.server.api.shapes import Deleted, paging_fields
from siteproof.server.core import segments
from siteproof.server.core.history import last_result
from siteproof.server.records import SavedSegment
from siteproof.server.web.dependencies import RequestContext


@route("GET", "/v1/sites/{site_id}/segments")
def list_saved_segments(context: RequestContext, site_id: str, paging: Paged) -> shapes.SavedSegments:
    """The site's own segments. An audit's list of segments has their scores."""
    found = segments.segments_of(context, site_id)
    part = Slice(found[paging.offset : paging.end], len(found), paging)
    return shapes.SavedSegments(part.items, **paging_fields(part))


@route("POST", "/v1/sites/{site_id}/segments", 201)
def add_segment(context: RequestContext, site_id: str, new: Segment) -> SavedSegment:
    """Saves a segment. It works at once, on earlier audits too."""
    with last_result(context, site_id) as audit:
        return segments.save_segment(context, site_id, new, audit)


@route("PUT", "/v1/sites/{site_id}/segments/{segment_id}")
def change_segment(context: RequestContext, site_id: str, segment_id: str, new: Segment) -> SavedSegment:
    """Gives it another name, patterns or condition."""
    with last_result(context, site_id) as audit:
        return segments.save_segment(context, site_id, new, audit, segment_id)


@route("DELETE", "/v1/sites/{site_id}/segments/{segment_id}")
def delete_segment(context: RequestContext, site_id: str, segment_id: str) -> Deleted:
    """No audit is changed."""
    segments.delete_segment(context, site_id, segment_id)
    return Deleted()
