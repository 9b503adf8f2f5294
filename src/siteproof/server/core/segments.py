"""The segments that a site's team has saved. They apply to all of its audits, earlier ones too."""

import sqlalchemy as sa

from siteproof.model.config.rule_config import Segment
from siteproof.model.errors import InputError
from siteproof.model.lists.query import Query
from siteproof.model.text import printable
from siteproof.server.context import ServerContext
from siteproof.server.core.rows import lock_row, with_id
from siteproof.server.core.sites import site_row
from siteproof.server.db.database import Row, new_id, rows_changed
from siteproof.server.db.tables import saved_segments, sites
from siteproof.server.errors import FieldError, not_found
from siteproof.server.records import SavedSegment
from siteproof.service.lists.segments import check_condition
from siteproof.service.stored.audit import Audit

_MAX_SEGMENTS = 100
_KEY_PREFIXES = ("template:", "type:", "language:")


def segments_of(context: ServerContext, site_id: str) -> list[SavedSegment]:
    site_row(context, site_id)
    return [SavedSegment(row.id, row.name, row.url, row.condition) for row in _rows(context, site_id)]


def saved_for(context: ServerContext, site_id: str) -> list[Segment]:
    """Return a site's segments as `Audit.use_segments` takes them."""
    return [Segment(name=row.name, url=row.url, where=row.condition) for row in _rows(context, site_id)]


def save_segment(
    context: ServerContext, site_id: str, new: Segment, tried_on: Audit | None, segment_id: str | None = None
) -> SavedSegment:
    """Add a segment, or replace the one with `segment_id`. Its condition is first run on the audit, if there is one."""
    name = " ".join(new.name.split())
    if printable(name) != name or name.lower().startswith(_KEY_PREFIXES):
        raise FieldError({"name": "A segment cannot have that name."}, "Choose another.")
    try:
        if tried_on:
            tried_on.view("pages", Query(where=new.where))
        elif new.where:
            check_condition(new.where)
    except InputError as error:
        raise FieldError.of("where", error) from None
    values = {"name": name, "url": list(new.url), "condition": new.where}
    of_site = saved_segments.c.site_id == site_id
    with context.db.writing() as connection:
        lock_row(connection, sites, site_id, "site")
        others = [row for row in connection.execute(sa.select(saved_segments).where(of_site)) if row.id != segment_id]
        if any(row.name.casefold() == name.casefold() for row in others):
            raise FieldError({"name": "The site has a segment of that name."}, "Choose another.", "conflict")
        if len(others) >= _MAX_SEGMENTS:
            raise FieldError({"name": f"A site has at most {_MAX_SEGMENTS} segments."}, "Delete one.", "conflict")
        if segment_id is None:
            segment_id = new_id()
            connection.execute(saved_segments.insert().values(id=segment_id, site_id=site_id, **values))
        else:
            change = saved_segments.update().where(of_site, with_id(saved_segments, segment_id)).values(values)
            if not rows_changed(connection, change):
                raise not_found("segment")
    return SavedSegment(segment_id, name, list(new.url), new.where)


def delete_segment(context: ServerContext, site_id: str, segment_id: str) -> None:
    site_row(context, site_id)
    wanted = (saved_segments.c.site_id == site_id, with_id(saved_segments, segment_id))
    if not context.db.write(saved_segments.delete().where(*wanted)):
        raise not_found("segment")


def _rows(context: ServerContext, site_id: str) -> list[Row]:
    rows = context.db.all(sa.select(saved_segments).where(saved_segments.c.site_id == site_id))
    return sorted(rows, key=lambda row: row.name.casefold())
