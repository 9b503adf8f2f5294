"""Schedules. Each holds the next time that it is due, and moves that on in the transaction that queues its work."""

import logging
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import sqlalchemy as sa
from cronsim import CronSim, CronSimError

from siteproof.model.errors import StoreError, did_you_mean
from siteproof.model.results.slices import Paging, Slice
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import active_count, queue_audit, settings_for
from siteproof.server.core.inputs import AuditRequest, NewSchedule
from siteproof.server.core.rows import delete_row, lock_row, row_of, slice_of, with_id
from siteproof.server.core.sites import add_command_line_sites, site_row
from siteproof.server.db.database import Row, new_id, rows_changed, timestamp
from siteproof.server.db.tables import schedules, sites
from siteproof.server.delivery.notices import queue_digest
from siteproof.server.errors import FieldError, conflict, not_found
from siteproof.server.records import Schedule

DIGEST_ID = "0" * 12
_MAX_SCHEDULES_PER_SITE = 10
_RUNS_SHOWN = 3
_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}

log = logging.getLogger("siteproof")


def next_time(cron: str, time_zone: str, after: float) -> float:
    """Return when a cron expression is next due. If the clocks change, a time comes once, as in Debian's cron."""
    try:
        zone = ZoneInfo(time_zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        advice = did_you_mean(time_zone, available_timezones(), "Give a name such as Europe/Berlin, or UTC.")
        raise FieldError({"time_zone": "There is no such time zone."}, advice) from None
    advice = "Give minute, hour, day, month and weekday, as in 0 6 * * 1 for Mondays at 06:00."
    if len(cron.split()) != 5:
        raise FieldError({"cron": "A cron expression has five fields."}, advice)
    try:
        times = (one.timestamp() for one in CronSim(cron, datetime.fromtimestamp(after, UTC).astimezone(zone)))
        # Asked in the second pass of a repeated hour, CronSim gives times of the first.
        return next(one for one in times if one > after)
    except (CronSimError, ValueError) as error:
        why = f" ({str(error).lower()})" if isinstance(error, CronSimError) else ""
        raise FieldError({"cron": f"The cron expression is not valid{why}."}, advice) from None
    except StopIteration:
        raise FieldError({"cron": "That time never comes."}, advice) from None


def describe(new: NewSchedule) -> tuple[str, list[str]]:
    """Return a schedule in words, and its next times, without saving it."""
    columns = _columns(new)
    return _in_words(columns["cron"]), _next_runs(**columns)


def add_schedule(context: ServerContext, site_id: str, new: NewSchedule) -> Schedule:
    """Add a schedule to a site. If the site has the same one already, return that."""
    columns = _columns(new)
    with context.db.writing() as connection:
        if lock_row(connection, sites, site_id, "site").is_folder:
            message = "This site is a folder, which the server does not read."
            raise conflict(message, "Audit it from the command line.")
        listed = list_schedules(context, Paging(), site_id).items
        if same := [one for one in listed if (one.cron, one.time_zone) == (columns["cron"], new.time_zone)]:
            return same[0]
        if len(listed) >= _MAX_SCHEDULES_PER_SITE:
            raise conflict(f"A site has at most {_MAX_SCHEDULES_PER_SITE} schedules.", "Delete one first.")
        schedule_id = new_id()
        connection.execute(schedules.insert().values(id=schedule_id, site_id=site_id, **columns))
    return get_schedule(context, schedule_id)


def change_schedule(context: ServerContext, schedule_id: str, new: NewSchedule) -> Schedule:
    context.db.write(schedules.update().where(with_id(schedules, schedule_id)).values(_columns(new)))
    return get_schedule(context, schedule_id)


def delete_schedule(context: ServerContext, schedule_id: str) -> None:
    if schedule_id == DIGEST_ID:
        raise not_found("schedule of a site")
    delete_row(context, schedules, schedule_id, "schedule")


def get_schedule(context: ServerContext, schedule_id: str) -> Schedule:
    return _schedule_of(row_of(context, schedules, schedule_id, "schedule"))


def list_schedules(context: ServerContext, paging: Paging, site_id: str | None = None) -> Slice[Schedule]:
    query = sa.select(schedules).join(sites).order_by(schedules.c.next_at, schedules.c.id)
    if site_id is not None:
        query = query.where(sites.c.id == site_row(context, site_id).id)
    return slice_of(context, query, paging, _schedule_of)


def ensure_digest(context: ServerContext) -> None:
    """Create the digest's schedule, for Mondays at 08:00 UTC, unless it exists."""
    insert = context.db.insert(schedules).values(id=DIGEST_ID, **_columns(NewSchedule(cron="0 8 * * 1")))
    context.db.write(insert.on_conflict_do_nothing())


def fire_due(context: ServerContext, now: float) -> None:
    """Start the work of each due schedule once, however many times were missed and however many workers try."""
    for due in context.db.all(sa.select(schedules).where(schedules.c.next_at <= now).order_by(schedules.c.next_at)):
        if due.site_id is None:
            with suppress(StoreError):
                add_command_line_sites(context)  # The digest covers them too.
        is_unmoved = (schedules.c.id == due.id) & (schedules.c.next_at == due.next_at)
        move_on = schedules.update().where(is_unmoved).values(next_at=next_time(due.cron, due.time_zone, now))
        with context.db.writing() as connection:
            if not rows_changed(connection, move_on):
                continue
            if due.site_id is None:
                try:
                    queue_digest(context, connection, now)
                except StoreError as error:  # A damaged catalogue must not hold up the other schedules.
                    log.warning("The digest was not sent. %s", error.message)
            else:
                _audit_with_competitors(context, connection, due.site_id)


def _audit_with_competitors(context: ServerContext, connection: sa.Connection, site_id: str) -> None:
    query = sa.select(sites).where((sites.c.id == site_id) | (sites.c.rival_of == site_id)).order_by(sites.c.id)
    for site in connection.execute(query.with_for_update(key_share=True)).all():
        if not active_count(connection, site.id):  # Otherwise a slow site's audits would pile up.
            settings, warnings = settings_for(context, site, AuditRequest(site_id=site.id))
            queue_audit(context, connection, site.id, "schedule", settings, warnings)


def _columns(new: NewSchedule) -> dict[str, Any]:
    cron = " ".join(_NICKNAMES.get(new.cron.lower(), new.cron).split())
    return {"cron": cron, "time_zone": new.time_zone, "next_at": next_time(cron, new.time_zone, time.time())}


def _in_words(cron: str) -> str:
    return CronSim(cron, datetime.now(UTC)).explain()


def _next_runs(cron: str, time_zone: str, next_at: float) -> list[str]:
    times = [next_at]
    with suppress(FieldError):  # CronSim looks only 50 years ahead.
        while len(times) < _RUNS_SHOWN:
            times.append(next_time(cron, time_zone, times[-1]))
    return [timestamp(one) for one in times]


def _schedule_of(row: Row) -> Schedule:
    return Schedule(
        schedule_id=row.id,
        site_id=row.site_id,
        cron=row.cron,
        time_zone=row.time_zone,
        in_words=_in_words(row.cron),
        next_at=timestamp(row.next_at),
        next_runs=_next_runs(row.cron, row.time_zone, row.next_at),
    )
