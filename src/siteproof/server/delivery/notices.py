"""Decides who is told what, and queues it. A notice's payload is the `data` of its webhook."""

from typing import Any

import msgspec
import sqlalchemy as sa

from siteproof.model.results.extent import Extent
from siteproof.model.results.findings import Severity
from siteproof.model.url.secrets import mask_secrets
from siteproof.report.digest import cut_short_notice, top_causes
from siteproof.report.phrases import unreported_losses
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import as_revised, revision_column, run_of
from siteproof.server.db.database import Row, new_id, timestamp
from siteproof.server.db.tables import audits, channels, deliveries, newest_first, shown_name, sites
from siteproof.service.stored.audit import Audit

_CAUSES = 5
_WEEK_SECONDS = 7 * 24 * 3600
_LOGGED_SECONDS = 30 * 24 * 3600
_MAX_SITES = 200


def queue_notices(context: ServerContext, connection: sa.Connection, audit_id: str, audit: Audit | None) -> None:
    """Queue a notice of an audit that has just ended, for each channel that wants it. All get a failure."""
    query = sa.select(audits, shown_name.label("name"), sites.c.rival_of).join(sites).where(audits.c.id == audit_id)
    row = connection.execute(query).one()
    if row.status == "cancelled" or row.rival_of:  # Neither a competitor's findings nor its firewall are ours to fix.
        return
    result = {}
    if audit:  # It may be in the catalogue, which this transaction cannot read.
        result = {"summary": msgspec.to_builtins(audit.summary), "whole_site": audit.summary.whole_site}
    run = run_of({**row._mapping, **result})
    payload = {"audit_id": row.id, "site_id": row.site_id, "summary": run.summary, "error": run.error}
    # An audit that read no page has checked nothing, which matters as much as a failure.
    wanted = ["every"] if audit and audit.summary.pages else ["every", "new", "failures"]
    if audit:
        # With nothing to compare against, every finding is new.
        new = audit.changes.regressions if audit.changes else audit.summary.issue_counts
        new_count = sum(count for severity, count in new.items() if severity != Severity.INFO)
        wanted += ["new"] if new_count or (audit.changes and unreported_losses(audit.changes)) else []
        payload |= {"new_findings": new_count, "changes": audit.changes, "causes": top_causes(audit, _CAUSES).causes}
        payload["cut_short"] = cut_short_notice(audit)
    is_for_site = channels.c.site_id.is_(None) | (channels.c.site_id == row.site_id)
    for channel_id in connection.scalars(
        sa.select(channels.c.id).where(is_for_site, channels.c.notify.in_(wanted))
    ).all():
        queue_delivery(context, connection, channel_id, "audit.finished" if audit else "audit.failed", payload)


def queue_digest(context: ServerContext, connection: sa.Connection, now: float) -> None:
    """Queue the weekly digest for each channel that wants it, and delete old entries of the delivery log."""
    since = timestamp(now - _WEEK_SECONDS)
    for channel in connection.execute(sa.select(channels).where(channels.c.digest)).all():
        query = sa.select(sites).where(sites.c.id == channel.site_id if channel.site_id else sites.c.rival_of.is_(None))
        rows = connection.execute(query.order_by(shown_name)).all()
        weeks = [_week_of(context, site, since) for site in rows[:_MAX_SITES]]
        payload = {"since": since, "sites": weeks, "sites_left_out": len(rows) - len(weeks)}
        queue_delivery(context, connection, channel.id, "digest", payload)
    connection.execute(deliveries.delete().where(deliveries.c.created_at < timestamp(now - _LOGGED_SECONDS)))


def queue_delivery(
    context: ServerContext, connection: sa.Connection, channel_id: str, event: str, payload: dict[str, Any]
) -> str:
    """Insert a delivery and its job in the caller's transaction, and return its id."""
    delivery_id = new_id()
    columns = {"channel_id": channel_id, "event": event, "payload": msgspec.to_builtins(payload)}
    connection.execute(deliveries.insert().values(id=delivery_id, status="pending", created_at=timestamp(), **columns))
    context.enqueue(connection, "delivery", delivery_id)
    return delivery_id


def _week_of(context: ServerContext, site: Row, since: str) -> dict[str, Any]:
    """Return a site's entry in the digest: its audits, score and changes since a time."""
    with context.history.runs() as runs:
        query = sa.select(
            runs.c.status, runs.c.summary, runs.c.changes, runs.c.whole_site, runs.c.extent, revision_column(runs)
        )
        query = query.where(runs.c.site_id == site.id).order_by(*newest_first(runs))
        week = context.db.all(query.where(runs.c.created_at >= since))
        before = context.db.first(query.where(runs.c.created_at < since, runs.c.whole_site))
    results = [as_revised(row._mapping) for row in week if row.summary]
    latest = next((row for row in results if row["whole_site"]), None)
    earlier = as_revised(before._mapping) if before else None
    score_before, is_new_formula = None, False
    if latest and earlier:
        is_new_formula = earlier["summary"]["score_version"] != latest["summary"]["score_version"]
        old, new = (msgspec.convert(row["extent"], Extent | None) for row in (earlier, latest))
        if not is_new_formula and (old is None or new is None or new.scores_compare_with(old)):
            score_before = earlier["summary"]["score"]
    elif earlier:
        score_before = earlier["summary"]["score"]
    return {
        "site_id": site.id,
        "site": mask_secrets(site.label or site.name),
        "audits": len(results),
        "failed": sum(row.status == "failed" for row in week),
        "score": latest["summary"]["score"] if latest else None,
        "score_before": score_before,
        "score_version_changed": is_new_formula,
        **{change: sum(row["changes"][change] for row in results if row["changes"]) for change in ("new", "fixed")},
    }
