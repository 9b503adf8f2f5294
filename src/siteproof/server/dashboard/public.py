"""The routes that need no token: signing in, the page for site operators, the style sheet and the script."""

import re

from fastapi import Request, Response

from siteproof.model.version import VERSION
from siteproof.server.core.tokens import SESSION_SECONDS, begin_session, end_session
from siteproof.server.dashboard.forms import Sent
from siteproof.server.dashboard.pages import go_to, page, router, script, style
from siteproof.server.errors import FieldError
from siteproof.server.web.auth import cookie_name
from siteproof.server.web.dependencies import RequestContext

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")  # Browsers read //host and /\host as another site.
_CACHED = {"Cache-Control": "public, max-age=31536000, immutable"}  # Pages name them with a hash of their text.


def own_path(wanted: str | None) -> str:
    """Return the path if it is on this server, and otherwise the front page's."""
    return wanted if wanted and _OWN_PATH.fullmatch(wanted) else "/"


@router.api_route("/sign-in", methods=["GET", "POST"])
def sign_in(request: Request, context: RequestContext, sent: Sent) -> Response:
    wanted = own_path(sent.text("next"))
    if request.method == "POST" or "token" in sent.typed:
        with sent:
            # People paste the whole link that the first start shows.
            session = begin_session(context, (sent.text("token") or "").rpartition("token=")[2])
            if session is None:
                raise FieldError({"token": "The token is wrong, or was revoked."}, "Paste it again.", "unauthorised")
            response = go_to(wanted)
            is_secure = request.url.scheme == "https" or (context.public_url or "").startswith("https:")
            response.set_cookie(cookie_name(request), session, SESSION_SECONDS, secure=is_secure, httponly=True)
            return response
    return page(request, "sign_in.html", wanted=wanted)


@router.post("/sign-out")
def sign_out(request: Request, context: RequestContext) -> Response:
    end_session(context, request.cookies.get(cookie_name(request), ""))
    response = go_to("/sign-in")
    response.delete_cookie(cookie_name(request))
    return response


@router.get("/crawler")
def for_site_operators(request: Request, context: RequestContext) -> Response:
    operator = context.operator_settings()
    contact = operator.get("contact")
    user_agent = f"siteproof/{VERSION}" + (f" (+{contact})" if contact else "")
    return page(request, "crawler.html", contact=contact, user_agent=user_agent, sources=operator.get("source_address"))


@router.get("/static/style.css")
async def get_style() -> Response:
    return Response(style(), media_type="text/css", headers=_CACHED)


@router.get("/static/dashboard.js")
async def get_script() -> Response:
    return Response(script(), media_type="text/javascript", headers=_CACHED)
