"""The server's own pages: the access checker, notifications, tokens and ceilings."""

from typing import Any

from fastapi import Request, Response

from siteproof.model.results.slices import Paging
from siteproof.server.core import preflight, schedules, sites, tokens
from siteproof.server.core.inputs import AuditRequest, Ceilings, NewChannel, NewToken
from siteproof.server.core.settings import ceilings
from siteproof.server.dashboard.forms import Sent
from siteproof.server.dashboard.pages import Offset, go_to, page, router
from siteproof.server.dashboard.schedule_picker import picked_schedule, picker, picker_values
from siteproof.server.delivery import channels
from siteproof.server.web.dependencies import RequestCaller, RequestContext

_MAX_SITES_OFFERED = 1000
_MAX_CHANNELS_SHOWN = 200
_DELIVERIES_SHOWN = 25


@router.api_route("/access", methods=["GET", "POST"])
def check_access(request: Request, context: RequestContext, sent: Sent) -> Response:
    access = None
    if request.method == "POST":
        with sent:
            access = preflight.check_access(context, sent.read(AuditRequest, url=sent.text("url") or ""))
    return page(request, "access.html", access=access, typed=sent.typed)


@router.get("/notifications")
def show_notifications(request: Request, context: RequestContext) -> Response:
    listed = channels.list_channels(context, Paging(0, _MAX_CHANNELS_SHOWN))
    names = {site.site_id: site.name for site in sites.list_sites(context, Paging(0, _MAX_SITES_OFFERED)).items}
    return page(
        request,
        "notifications.html",
        channels=listed,
        site_names=names,
        can_mail=context.mailer is not None,
        deliveries=channels.list_deliveries(context, Paging(0, _DELIVERIES_SHOWN)),
        digest=picker_values(schedules.get_schedule(context, schedules.DIGEST_ID)),
        picker=picker(),
    )


@router.post("/notifications")
def add_channel(request: Request, context: RequestContext, sent: Sent) -> Response:
    with sent:
        new = sent.read(NewChannel, "kind", "address", "site_id", "notify", digest=sent.is_on("digest"))
        request.state.secret = channels.add_channel(context, new)[1]
        return go_to("/notifications?saved=webhook") if request.state.secret else go_to("/notifications", "channel")
    return show_notifications(request, context)


@router.post("/notifications/digest")
def save_digest(request: Request, context: RequestContext, sent: Sent) -> Response:
    with sent:
        schedules.change_schedule(context, schedules.DIGEST_ID, picked_schedule(sent))
        return go_to("/notifications", "digest")
    return show_notifications(request, context)


@router.post("/channels/{channel_id}/test")
def send_test(context: RequestContext, channel_id: str) -> Response:
    channels.send_test(context, channel_id)
    return go_to("/notifications#deliveries")


@router.post("/channels/{channel_id}/delete")
def delete_channel(context: RequestContext, channel_id: str) -> Response:
    channels.delete_channel(context, channel_id)
    return go_to("/notifications")


@router.api_route("/tokens", methods=["GET", "POST"])
def show_tokens(request: Request, context: RequestContext, sent: Sent, offset: Offset = 0) -> Response:
    if request.method == "POST":
        with sent:
            new = sent.read(NewToken, "name", "role")
            request.state.secret = tokens.make_token(context, new.name, new.role)[1]
            return go_to("/tokens?saved=new-token")
    part = tokens.list_tokens(context, Paging(offset))
    last = tokens.last_operator_token(context)
    return page(request, "tokens.html", part=part, last=last, has_variable=bool(context.operator_token))


@router.post("/tokens/{token_id}/delete")
def revoke_token(context: RequestContext, caller: RequestCaller, token_id: str) -> Response:
    tokens.revoke_token(context, caller, token_id)
    return go_to("/tokens")


@router.api_route("/ceilings", methods=["GET", "POST"])
def show_ceilings(request: Request, context: RequestContext, caller: RequestCaller, sent: Sent) -> Response:
    if request.method == "POST":
        with sent:
            values: dict[str, Any] = {name: sent.is_on(name) for name in Ceilings.model_fields}
            values["max_pages"] = sent.number("max_pages")
            ceilings.set_ceilings(context, caller.role, sent.read(Ceilings, **values))
            return go_to("/ceilings", "ceilings")
    return page(request, "ceilings.html", ceilings=ceilings.ceilings_of(context).model_dump())
