"""A site's other tabs: schedules, competitors, accepted findings, and access."""

from fastapi import Request, Response

from siteproof.server.core import acceptances, competitors, history, preflight, sites
from siteproof.server.core.inputs import AuditRequest, NewAcceptance, NewCompetitor
from siteproof.server.dashboard import proposals
from siteproof.server.dashboard.forms import Sent
from siteproof.server.dashboard.pages import go_to, router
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
    query, proposal = request.query_params, None
    proposed = {"rule": query.get("rule"), "url": query.getlist("url"), "target": query.getlist("target")}
    if query.get("audit") and query.get("cause"):
        with history.open_result(context, query["audit"]) as audit:
            proposal = proposals.for_cause(audit, query["cause"])
        proposed = {"rule": proposal.cause.rule_id, "url": proposal.url, "target": proposal.target}
    accepted = acceptances.acceptances_of(context, site_id)
    return site_page(
        request,
        context,
        site_id,
        "accepted.html",
        accepted=accepted,
        proposed=proposed,
        proposal=proposal,
        audit_id=query.get("audit"),
    )


@router.post("/sites/{site_id}/accepted")
def accept(request: Request, context: RequestContext, site_id: str, sent: Sent) -> Response:
    with sent:
        new = sent.read(NewAcceptance, "rule", "reason", "expires", url=sent.lines("url"), target=sent.lines("target"))
        effects = {}
        for audit_id, cause_id in zip(sent.lines("audit"), sent.lines("cause"), strict=False):
            with history.open_result(context, audit_id) as audit:
                effects = proposals.for_effects(audit, cause_id, new.rule)
        acceptances.accept(context, site_id, new)
        for rule_id, one in effects.items():
            acceptances.accept(
                context, site_id, new.model_copy(update={"rule": rule_id, "url": one.url, "target": one.target})
            )
        return go_to(f"/sites/{site_id}/accepted", "accept")
    return show_accepted(request, context, site_id)


@router.post("/sites/{site_id}/accepted/{accepted_id}/delete")
def withdraw(context: RequestContext, site_id: str, accepted_id: str) -> Response:
    acceptances.withdraw(context, site_id, accepted_id)
    return go_to(f"/sites/{site_id}/accepted")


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
