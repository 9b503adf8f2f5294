"""Starting, listing, cancelling and retrying audits."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
import sqlalchemy as sa

from siteproof.model.config.levels import level_changes
from siteproof.model.config.settings import Settings
from siteproof.model.results.extent import SCOPE_SETTINGS
from siteproof.model.results.records import Event
from siteproof.model.results.slices import Paging, Slice
from siteproof.model.url.parsing import origin_of, server_of
from siteproof.model.url.secrets import MASK, digest_site_name, mask_secrets
from siteproof.server.context import ServerContext
from siteproof.server.core.inputs import AuditRequest
from siteproof.server.core.rows import lock_row, slice_of, with_id
from siteproof.server.core.settings import crawl_settings
from siteproof.server.core.settings.ceilings import ceilings_of
from siteproof.server.core.sites import (
    add_command_line_sites,
    check_patterns,
    checked_url,
    insert_site,
    is_authorised,
    site_at,
    site_row,
)
from siteproof.server.db.database import Row, new_id, timestamp
from siteproof.server.db.tables import audit_revisions, audits, newest_first, shown_name, sites
from siteproof.server.errors import FieldError, conflict, not_found
from siteproof.server.records import ACTIVE, Run, Status, Trigger
from siteproof.service.running.targets import default_site_name

FINISHED = ("complete", "partial")
_MAX_ACTIVE_PER_SITE = 25
_UNLISTED_COLUMNS = ("events", "rules", "extent")  # They are large, and a `Run` does not show them.


def host_key(url: str) -> str:
    """Return the name under which audits of a URL's host take turns. A host and its www twin share one."""
    return server_of(url).removeprefix("www.")


def target_of(context: ServerContext, request: AuditRequest) -> tuple[Row | None, str]:
    """Return the site that a request means, or None if it is new, and the URL to start from."""
    if (request.url is None) == (request.site_id is None):
        raise FieldError({"url": "Give either url or site_id."}, "Give exactly one of them.", "no_target")
    if request.url is not None:
        url = checked_url(context, request.url)
        site = site_at(context, url)
        if site and site.header_names and origin_of(site.url) != origin_of(url):
            message = "A site that has this URL as its name is at another origin, which alone may get its headers."
            raise conflict(message, "Give that site's site_id, or add this URL as a site with a name of its own.")
        return site, url
    site = site_row(context, request.site_id or "")
    if site.is_folder:
        raise conflict("This site is a folder, which the server does not read.", "Audit it from the command line.")
    if MASK in site.url:
        message = "This site's address has a token, which the command line did not pass on."
        raise conflict(message, "Start the audit with the whole address as its url.")
    return site, checked_url(context, site.url)


def settings_for(context: ServerContext, site: Row | None, request: AuditRequest) -> tuple[dict[str, Any], list[str]]:
    """Return the settings that the audit would run with, and a warning for each that a ceiling lowered."""
    ceilings, requested = ceilings_of(context), request.given_settings()
    if site and site.rival_of:
        requested["standing"] = "competitor"
    authorised = site is not None and is_authorised(site, [*site.header_names, *request.given_headers()], ceilings)
    values = crawl_settings.for_one_audit(site.settings if site else {}, requested, is_authorised=authorised)
    return crawl_settings.within_ceilings(values, ceilings)


def has_usual_scope(context: ServerContext, site: Row, settings: dict[str, Any]) -> bool:
    """Whether these settings have the same limits and patterns as the site's saved ones, within the ceilings."""
    usual = crawl_settings.with_defaults(crawl_settings.within_ceilings(site.settings, ceilings_of(context))[0])
    given = crawl_settings.with_defaults(settings)
    return all(given[name] == usual[name] for name in SCOPE_SETTINGS)


def start_audit(context: ServerContext, request: AuditRequest) -> tuple[Run, list[str]]:
    """Queue an audit, and return it with any warnings. A URL that belongs to no site becomes a new one."""
    site, url = target_of(context, request)
    settings, warnings = settings_for(context, site, request)
    check_patterns(url, settings)
    site = site or insert_site(context, name=digest_site_name(default_site_name(url)), url=url) or site_at(context, url)
    if site is None:
        raise conflict("Another site has this URL as its name.", "Add the site under a name of its own.")
    encrypted = context.cipher.encrypt(request.given_headers())
    with context.db.writing() as connection:
        audit_id = queue_audit(
            context, connection, site.id, "request", settings, warnings, url=url, sealed_headers=encrypted
        )
    return get_run(context, audit_id), warnings


def find_active_duplicate(context: ServerContext, request: AuditRequest) -> str | None:
    """Return the id of a queued or running audit that is the same as this request would start."""
    site, url = target_of(context, request)
    if site is None:
        return None
    return _active_with(context, site.id, url, settings_for(context, site, request)[0])


def _active_with(
    context: ServerContext, site_id: str, url: str, settings: dict[str, Any], *also: sa.ColumnElement[bool]
) -> str | None:
    query = sa.select(audits.c.id, audits.c.settings).where(audits.c.site_id == site_id, audits.c.url == url, *also)
    rows = context.db.all(query.where(audits.c.status.in_(ACTIVE), ~audits.c.is_cancelling))
    return next((row.id for row in rows if row.settings == settings), None)


def retry_audit(context: ServerContext, audit_id: str, *, current: bool = False) -> tuple[Run, list[str]]:
    """Queue a new audit like one that has ended, with its recorded settings or with the site's `current` ones.

    If the same retry is under way, return that.
    """
    old = run_row(context, audit_id)
    if old.status in ACTIVE:
        raise conflict("The audit has not ended.", "Wait for it, or cancel it.", retryable=True)
    if old.trigger == "command_line":
        raise conflict("The audit was run from the command line.", "Start a new audit of its site.")
    site, headers, notes = site_row(context, old.site_id), old.sealed_headers, []
    if current:
        settings, warnings = settings_for(context, site, AuditRequest(site_id=site.id))
        saved = {name.lower() for name in site.header_names}
        own = context.cipher.decrypt(headers).items()
        headers = context.cipher.encrypt({name: value for name, value in own if name.lower() not in saved})
    else:
        replayed = crawl_settings.for_a_retry(old.settings, site.settings)
        settings, warnings = crawl_settings.within_ceilings(replayed, ceilings_of(context))
        if changed := changed_since(context, site, settings):
            notes = [
                f'The site\'s settings now differ in {", ".join(changed)}. To use them, send "settings": "current".'
            ]
    kept = {"url": checked_url(context, old.url), "sealed_headers": headers}
    with context.db.writing() as connection:
        lock_row(connection, sites, site.id, "site")
        same = (audits.c.trigger == "retry", audits.c.sealed_headers == headers)
        new = _active_with(context, site.id, kept["url"], settings, *same)
        new = new or queue_audit(context, connection, site.id, "retry", settings, warnings, **kept)
    return get_run(context, new), warnings + notes


def changed_since(context: ServerContext, site: Row, recorded: dict[str, Any]) -> list[str]:
    """Return the names of the settings in which the site's next audit would differ from an audit's recorded ones."""
    return crawl_settings.differences(recorded, settings_for(context, site, AuditRequest(site_id=site.id))[0])


def queue_audit(
    context: ServerContext,
    connection: sa.Connection,
    site_id: str,
    trigger: Trigger,
    settings: dict[str, Any],
    warnings: list[str],
    **columns: Any,
) -> str:
    """Insert a run and its job in the caller's transaction, and return the audit's id."""
    site = lock_row(connection, sites, site_id, "site")
    if active_count(connection, site_id) >= _MAX_ACTIVE_PER_SITE:
        message = f"{_MAX_ACTIVE_PER_SITE} audits of this site are waiting already."
        raise conflict(message, "Wait for them, or cancel some.", retryable=True)
    rules = context.db.get_state("rules")
    rules["accept"] = accept_entries(rules, site)
    audit_id, columns = new_id(), {"url": site.url, **columns}
    recorded = {"settings": settings, "rules": rules, "warnings": warnings, "trigger": trigger, **columns}
    connection.execute(
        audits.insert().values(id=audit_id, site_id=site_id, status="queued", created_at=timestamp(), **recorded)
    )
    context.enqueue(connection, "audit", audit_id, partition=host_key(columns["url"]))
    return audit_id


def accept_entries(rules: dict[str, Any], site: Row) -> list[dict[str, Any]]:
    """Return the [[accept]] entries of the operator's rules, and then the site's own."""
    own = [{name: value for name, value in one.items() if name != "accepted_id"} for one in site.accepted]
    return [*rules.get("accept", ()), *own]


def active_count(connection: sa.Connection, site_id: str) -> int:
    """Count the site's queued and running audits."""
    query = sa.select(sa.func.count()).where(audits.c.site_id == site_id, audits.c.status.in_(ACTIVE))
    return connection.scalar(query) or 0


def cancel_audit(context: ServerContext, audit_id: str) -> Run:
    """Cancel an audit. A running one ends within a few seconds, and keeps what it read."""
    _check_cancellable(run_row(context, audit_id))  # The command line's audits have no row to lock.
    with context.db.writing() as connection:
        row = lock_row(connection, audits, audit_id, "audit")
        _check_cancellable(row)
        ended = {"status": "cancelled", "finished_at": timestamp()} if row.status == "queued" else {}
        connection.execute(audits.update().where(audits.c.id == audit_id).values(is_cancelling=True, **ended))
    return get_run(context, audit_id)


def _check_cancellable(row: Row) -> None:
    if row.status not in (*ACTIVE, "cancelled"):
        raise conflict("The audit has already ended.", "There is nothing to cancel.")


def run_row(context: ServerContext, audit_id: str, *columns: str) -> Row:
    """Return a run with its result and its site's name. `columns` names any large ones that are wanted too."""

    def find() -> Row | None:
        with context.history.runs() as runs:
            query = _listed(runs).add_columns(*(runs.c[name] for name in columns))
            return context.db.first(query.where(with_id(runs, audit_id)))

    row = find()
    if row is None:
        add_command_line_sites(context)
        row = find()
    if row is None:
        raise not_found("audit")
    return row


def get_run(context: ServerContext, audit_id: str) -> Run:
    return run_of(run_row(context, audit_id)._mapping)


def events_of(context: ServerContext, audit_id: str) -> list[Event]:
    return msgspec.convert(run_row(context, audit_id, "events").events, list[Event])


def list_runs(
    context: ServerContext, paging: Paging, site_id: str | None = None, status: Status | None = None
) -> Slice[Run]:
    if site_id is None:
        add_command_line_sites(context)
    else:
        site_row(context, site_id)
    with context.history.runs() as runs:
        query = _listed(runs)
        if site_id is not None:
            query = query.where(runs.c.site_id == site_id)
        if status:
            query = query.where(runs.c.status == status)
        return slice_of(context, query, paging, lambda row: run_of(row._mapping))


def last_run(context: ServerContext, site_id: str) -> Run | None:
    """Return the site's newest run, however that ended."""
    with context.history.runs() as runs:
        row = context.db.first(_listed(runs).where(runs.c.site_id == site_id))
    return run_of(row._mapping) if row else None


def results_of(context: ServerContext, site_id: str, limit: int, before: str | None = None) -> list[Run]:
    """Return the site's audits that have a result, the newest first. With `before`, only those older than that one."""
    later = run_row(context, before) if before else None
    with context.history.runs() as runs:
        query = _listed(runs).where(runs.c.site_id == site_id, runs.c.file_key.is_not(None))
        if later:
            query = query.where(sa.tuple_(runs.c.created_at, runs.c.number) < (later.created_at, later.number))
        return [run_of(row._mapping) for row in context.db.all(query.limit(limit))]


def scored_runs(context: ServerContext, site_id: str, limit: int) -> list[Run]:
    """Return the audits of the whole site, the newest first. Only their scores are the site's."""
    with context.history.runs() as runs:
        query = _listed(runs).where(runs.c.site_id == site_id, runs.c.whole_site)
        return [run_of(row._mapping) for row in context.db.all(query.limit(limit))]


@cache
def _listed(runs: sa.Subquery) -> sa.Select[Any]:
    """Select what a `Run` is made of, the newest first."""
    columns = (one for one in runs.c if one.name not in _UNLISTED_COLUMNS)
    # With a join, SQLite would start from the sites, and then have to sort every run.
    name = sa.select(shown_name).where(sites.c.id == runs.c.site_id).scalar_subquery().label("name")
    return sa.select(*columns, name, revision_column(runs)).order_by(*newest_first(runs))


def revision_column(runs: sa.Subquery) -> sa.Label[Any]:
    """Return the column that `revision_of` and `as_revised` read."""
    query = sa.select(audit_revisions.c.revision).where(audit_revisions.c.id == runs.c.id)
    return query.scalar_subquery().label("revision")


def revision_of(row: Mapping[Any, Any]) -> dict[str, Any] | None:
    """Return a run's copy with other acceptances, unless the audit has been resumed since that was made."""
    revision: dict[str, Any] | None = row.get("revision")
    is_stale = revision and revision["summary"]["duration_s"] != (row["summary"] or {}).get("duration_s")
    return None if is_stale else revision


def as_revised(row: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Return a run's columns, with the summary and changes of its revision if it has one."""
    revision = revision_of(row)
    return {**row, "summary": revision["summary"], "changes": revision["changes"]} if revision else row


def run_of(row: Mapping[Any, Any]) -> Run:
    """Make the API's record from the columns of a run and its site's `name`."""
    row = as_revised(row)
    summary = row["summary"] or {
        "audit_id": row["id"],
        "site": row["name"],
        "start_url": row["url"],
        "started_at": row["created_at"],
        "level": row["settings"].get("level", "full"),
        "level_changes": level_changes(Settings.model_construct(**row["settings"])),
    }
    # The site may have been renamed, and an older siteproof, which knew fewer secrets, may have written the summary.
    summary = summary | {"site": digest_site_name(row["name"]), "start_url": mask_secrets(summary["start_url"])}
    whole_site = bool(row["whole_site"]) if row["summary"] else None
    fields = {
        **{name: row[name] for name in ("site_id", "trigger", "created_at", "finished_at", "error", "changes")},
        "audit_id": row["id"],
        "summary": summary | {"status": row["status"], "whole_site": whole_site},
        "has_result": row["file_key"] is not None,
        "progress": row["progress"] if row["status"] == "running" else None,
        "settings": row["settings"],
    }
    return msgspec.convert(fields, Run)
