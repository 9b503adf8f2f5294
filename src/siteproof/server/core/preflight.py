"""The checks that request a site while the caller waits: the estimate, the access checker and verification."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from siteproof.inputs.config.options import Options
from siteproof.model.errors import SiteproofError
from siteproof.model.results.records import Access, Estimate, Verification
from siteproof.model.url.parsing import origin_of
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import host_key, settings_for, target_of
from siteproof.server.core.inputs import AuditRequest
from siteproof.server.core.ownership import issue_ownership_token, ownership_tokens
from siteproof.server.core.sites import record_header_check, site_row
from siteproof.server.db.database import Row, timestamp
from siteproof.server.db.tables import sites
from siteproof.server.errors import conflict, with_server_advice
from siteproof.server.jobs.leases import Lease
from siteproof.service.preflight.access import diagnose_access
from siteproof.service.preflight.estimate import estimate_audit
from siteproof.service.preflight.verify import verify_origin


def estimate(context: ServerContext, request: AuditRequest) -> Estimate:
    with visiting(context, request) as (options, url):
        return estimate_audit(options, url)


def check_access(context: ServerContext, request: AuditRequest) -> Access:
    site = target_of(context, request)[0]
    with visiting(context, request) as (options, url):
        access = diagnose_access(options, url)
    if site and not request.given_headers() and (access.error or access.steps[-1].outcome == "ok"):
        record_header_check(context, site, access.error)
    if access.error:
        with_server_advice(access.error)
    return access


def verify(context: ServerContext, site_id: str) -> Verification:
    """Issue the site's ownership token if it has none, look for it, and record whether it was found."""
    with visiting(context, AuditRequest(site_id=site_row(context, site_id).id)) as (options, url):
        issue_ownership_token(context, origin_of(url))
        result = verify_origin(replace(options, ownership_tokens=ownership_tokens(context)), url)
    context.db.write(
        sites.update().where(sites.c.id == site_id).values(verified_at=timestamp() if result.verified else None)
    )
    return result


@contextmanager
def visiting(context: ServerContext, request: AuditRequest) -> Iterator[tuple[Options, str]]:
    """Give the options and the URL for a check, and hold the host's lease meanwhile, so that its pace is kept."""
    site, url = target_of(context, request)
    values, warnings = settings_for(context, site, request)
    options = context.options_for(values | {"headers": headers_for(context, site, request.given_headers())}, warnings)
    options = replace(options, ownership_tokens=ownership_tokens(context))
    lease = Lease(context, [host_key(url)], "server")
    if not lease.take():
        raise conflict(f"{host_key(url)} is being read just now.", "Try again when that has ended.", retryable=True)
    try:
        with lease.held():
            yield options, url
    except SiteproofError as error:
        raise with_server_advice(error) from None


def headers_for(context: ServerContext, site: Row | None, requested: dict[str, str]) -> dict[str, str]:
    """Return the site's saved headers, with those of the request in place of any of the same name."""
    saved = context.cipher.decrypt(site.sealed_headers) if site else {}
    return {name: value for name, value in saved.items() if name.lower() not in map(str.lower, requested)} | requested
