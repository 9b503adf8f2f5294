"""A site's other tabs: schedules, competitors, accepted findings, and access."""

from contextlib import suppress

from fastapi import Request, Response

from siteproof.model.dates import today_in
from siteproof.model.errors import InputError
from siteproof.server.core import acceptances, audits, competitors, history, preflight, revisions, sites
from siteproof.server.core.inputs import AuditRequest, NewAcceptance, NewCompetitor
from siteproof.server.dashboard import proposals
from siteproof.server.dashboard.forms import Sent
from siteproof.server.dashboard.pages import address, go_to, router
from siteproof.server.dashboard.sites import site_page, trend_of
from siteproof.server.web.dependencies import RequestContext


@router.get("/sites/{site_id}/competitors")
def show_competitors(request: Request, context: RequestContext, site_id: str) -> Response:
    compared = [sites.get_site(context, site_id), *competitors.competitors_of(context, site_id)]
    trends = [trend_of(context, site, 1) for site in compared]
    categories = dict.fromkeys(name for trend in trends for run in trend.results for name in run.summary.scores)
    return site_page(request, context, site_id, "competitors.html", trends=trends, categories=list(categories))


@router.post("/sites/{site_id}/competitors")
def add_competitor(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        competitors.add_competitor(context, site_id, sent.read(NewCompetitor, "url"))
        return go_to(f"/sites/{site_id}/competitors", "competitor")
    return show_competitors(request, context, site_id)


@router.get("/sites/{site_id}/accepted")
def show_accepted(request: Request, context: RequestContext, site_id: str) -> Response:
    """Show a site's acceptances. A link from a finding or from a cause fills the form in."""
    query, proposal, segment = request.query_params, None, None
    proposed = {"rule": query.get("rule"), "url": query.getlist("url"), "target": query.getlist("target")}
    if query.get("audit") and query.get("cause"):
        # A cause that has been accepted since the link was drawn has another id.
        with history.open_result(context, query["audit"]) as audit, suppress(InputError):
            segment = audit.segment_named(query["segment"]) if query.get("segment") else None
            proposal = proposals.for_cause(audit, query["cause"], segment.key if segment else None)
    if proposal:
        proposed = {"rule": proposal.rule_id, "url": proposal.url, "target": proposal.target}
    accepted = acceptances.acceptances_of(context, site_id)
    return site_page(
        request,
        context,
        site_id,
        "accepted.html",
        accepted=accepted,
        proposed=proposed,
        proposal=proposal,
        segment=segment,
        audit_id=query.get("audit"),
        latest=next(iter(audits.results_of(context, site_id, 1)), None),
        just_added=[one for one in accepted if one.accepted_id in query.getlist("added")],
        was_withdrawn="withdrawn" in query,
        is_deferred="deferred" in query and not revisions.is_in_step(context, site_id),
        today_in=today_in,
    )


@router.post("/sites/{site_id}/accepted")
def accept(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        patterns = {"url": sent.lines("url"), "target": sent.lines("target")}
        new = sent.read(NewAcceptance, "rule", "reason", "expires", "time_zone", **patterns)
        effects = {}
        for audit_id, cause_id in zip(sent.lines("audit"), sent.lines("cause"), strict=False):
            with history.open_result(context, audit_id) as audit, suppress(InputError):  # It is accepted already.
                effects = proposals.for_effects(audit, cause_id, sent.text("segment") or None, new.rule)
        changes = ({"rule": rule_id, "url": one.url, "target": one.target} for rule_id, one in effects.items())
        added, warnings = acceptances.accept(context, site_id, [new, *(new.model_copy(update=one) for one in changes)])
        return _after_change(site_id, warnings, added=[one.accepted_id for one in added])
    return show_accepted(request, context, site_id)


@router.post("/sites/{site_id}/accepted/{accepted_id}/delete")
def withdraw(context: RequestContext, site_id: str, accepted_id: str) -> Response:
    """Withdraw an acceptance. "Undo" names all that one form added, joined by commas."""
    return _after_change(site_id, acceptances.withdraw(context, site_id, accepted_id.split(",")), withdrawn=1)


def _after_change(site_id: str, warnings: list[str], **query: object) -> Response:
    return go_to(address(f"/sites/{site_id}/accepted", deferred=len(warnings), **query).unescape())


@router.api_route("/sites/{site_id}/access", methods=["GET", "POST"])
def check_site_access(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    access = None
    with sent:
        access = preflight.check_access(context, AuditRequest(site_id=site_id)) if request.method == "POST" else None
    return site_page(request, context, site_id, "site_access.html", access=access)


@router.api_route("/sites/{site_id}/ownership", methods=["GET", "POST"])
def verify_ownership(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    verification = None
    with sent:
        verification = preflight.verify(context, site_id) if request.method == "POST" else None
    return site_page(request, context, site_id, "ownership.html", verification=verification)
