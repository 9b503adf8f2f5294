"""Routes that start audits, follow them and end them."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
import sqlalchemy as sa
from fastapi import Header, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from siteproof.model.errors import SiteproofError
from siteproof.model.results.records import Estimate
from siteproof.report.envelopes import Error
from siteproof.server.api import shapes
from siteproof.server.api.routing import Paged, Search, Warned, route, router
from siteproof.server.api.shapes import Deleted, paging_fields
from siteproof.server.context import ServerContext
from siteproof.server.core import audits, history, preflight
from siteproof.server.core.inputs import AuditRequest, Retry
from siteproof.server.records import Run, Status
from siteproof.server.web.dependencies import RequestContext

_POLL_SECONDS = 0.5


@route("POST", "/v1/audits", 202)
def start_audit(context: RequestContext, request: AuditRequest) -> Warned[Run]:
    """Queues an audit. A level named here outranks the site's, while its scope and patterns still apply."""
    return Warned(*audits.start_audit(context, request))


@route("GET", "/v1/audits")
def list_audits(
    context: RequestContext, paging: Paged, site_id: Search = None, status: Status | None = None
) -> shapes.Audits:
    """The newest first."""
    part = audits.list_runs(context, paging, site_id, status)
    return shapes.Audits(part.items, **paging_fields(part))


@route("GET", "/v1/audits/{audit_id}")
def get_audit(context: RequestContext, audit_id: str) -> Run:
    """Its status and progress, and then its summary or its error."""
    return audits.get_run(context, audit_id)


@route("DELETE", "/v1/audits/{audit_id}")
def delete_audit(context: RequestContext, audit_id: str) -> Deleted:
    """Deletes one that has ended."""
    history.delete_audit(context, audit_id)
    return Deleted()


@route("POST", "/v1/audits/{audit_id}/cancel")
def cancel_audit(context: RequestContext, audit_id: str) -> Run:
    """A running audit ends within a few seconds, and keeps what it read."""
    return audits.cancel_audit(context, audit_id)


@route("POST", "/v1/audits/{audit_id}/retry", 202)
def retry_audit(context: RequestContext, audit_id: str, retry: Retry | None = None) -> Warned[Run]:
    """Queues a new audit with this one's recorded settings, or with the site's current ones."""
    return Warned(*audits.retry_audit(context, audit_id, current=bool(retry and retry.settings == "current")))


@route("POST", "/v1/estimate")
def estimate_audit(context: RequestContext, request: AuditRequest) -> Warned[Estimate]:
    """The most that this audit can take, from robots.txt and the sitemaps."""
    result = preflight.estimate(context, request)
    return Warned(result, result.warnings)


@route("POST", "/v1/access")
def check_access(context: RequestContext, request: AuditRequest) -> Warned[shapes.AccessCheck]:
    """Takes an audit's first steps, and says how far they came."""
    access = preflight.check_access(context, request)
    fields = {name: getattr(access, name) for name in shapes.AccessCheck.__struct_fields__}
    fields["error"] = Error.of(access.error) if access.error else None
    return Warned(shapes.AccessCheck(**fields), access.warnings)


@router.get(
    "/v1/audits/{audit_id}/events",
    operation_id="follow_audit",
    response_class=StreamingResponse,
    responses={200: {"description": "Server-sent events.", "content": {"text/event-stream": {}}}},
)
def follow_audit(context: RequestContext, audit_id: str, last_event_id: Annotated[str, Header()] = "") -> Response:
    """Server-sent events: `log` for each line of the event log, `progress` while it runs, and `end`."""
    audits.get_run(context, audit_id)
    sent = int(last_event_id) if last_event_id.isdecimal() and len(last_event_id) < 9 else 0
    headers = {"X-Accel-Buffering": "no"}  # Otherwise nginx buffers the events.
    return StreamingResponse(_events(context, audit_id, sent), media_type="text/event-stream", headers=headers)


async def _events(context: ServerContext, audit_id: str, sent: int) -> AsyncIterator[bytes]:
    while True:
        try:
            run = await run_in_threadpool(audits.get_run, context, audit_id)
            log = await run_in_threadpool(audits.events_of, context, audit_id)
        except (SiteproofError, sa.exc.SQLAlchemyError):  # The client reconnects, and then gets the error.
            return
        for event in log[sent:]:
            sent += 1
            yield b"id: %d\nevent: log\ndata: %s\n\n" % (sent, msgspec.json.encode(event))
        yield b"event: %s\ndata: %s\n\n" % (b"progress" if run.is_active else b"end", msgspec.json.encode(run))
        if not run.is_active:
            return
        await asyncio.sleep(_POLL_SECONDS)
