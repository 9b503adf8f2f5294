"""Puts the web application together."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.routing import Route

from siteproof.mcp.http import http_app
from siteproof.mcp.server import build_server
from siteproof.model.errors import InputError, SiteproofError
from siteproof.model.version import VERSION
from siteproof.server import api, dashboard
from siteproof.server.api.mcp import ServerBackend
from siteproof.server.api.routing import describe
from siteproof.server.context import ServerContext
from siteproof.server.dashboard.pages import refusal_page
from siteproof.server.errors import field_error_from, not_found
from siteproof.server.web.auth import AuthMiddleware
from siteproof.server.web.envelope import failure, wants_html
from siteproof.server.web.idempotency import IdempotencyMiddleware

_DESCRIPTION = "Audit sites, and read the results. Answers use the envelope of `siteproof --json`."

log = logging.getLogger("siteproof")


def build_app(context: ServerContext) -> FastAPI:
    mcp, serving_mcp = http_app(build_server(ServerBackend(context)))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with serving_mcp():
            yield

    # FastAPI's own documentation pages would load scripts from a CDN.
    app = FastAPI(title="siteproof", version=VERSION, description=_DESCRIPTION, openapi_url=None, lifespan=lifespan)
    app.router.redirect_slashes = False
    app.state.context = context
    app.include_router(api.router)
    app.include_router(dashboard.router)
    described = cache(lambda: describe(app))
    app.add_route("/openapi.json", lambda request: JSONResponse(described()), include_in_schema=False)
    app.router.routes.append(Route("/mcp", mcp, methods=["POST"]))
    for kind in (SiteproofError, RequestValidationError, HTTPException, sa.exc.SQLAlchemyError, Exception):
        app.add_exception_handler(kind, _on_error)
    app.add_middleware(IdempotencyMiddleware, context=context, refuse=_refuse)
    app.add_middleware(AuthMiddleware, context=context, refuse=_refuse)
    return app


def _refuse(request: Request, error: SiteproofError) -> Response:
    return refusal_page(request, error) if wants_html(request) else failure(error)


def _on_error(request: Request, error: Exception) -> Response:
    response = _refuse(request, _as_siteproof_error(request.app.state.context, error))
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _as_siteproof_error(context: ServerContext, error: Exception) -> SiteproofError:
    """Turn an exception from a route into an error with a code and a next action."""
    match error:
        case SiteproofError():
            return error
        case RequestValidationError() if all(one["type"] != "json_invalid" for one in error.errors()):
            return field_error_from(error.errors())
        case RequestValidationError() | HTTPException(status_code=400):
            return InputError("invalid_json", "The request's body cannot be read.", "Send one JSON object, in UTF-8.")
        case HTTPException(status_code=405):
            return InputError("method_not_allowed", "This address does not take that method.", "See /openapi.json.")
        case HTTPException():
            return not_found("address")
        case sa.exc.IntegrityError():
            return InputError("conflict", "Something that it needs has just been deleted.", "Try again.", True)
        case sa.exc.OperationalError() | sa.exc.TimeoutError() | sa.exc.InterfaceError():
            unavailable = context.db.unavailable(error)
            log.warning("%s", unavailable.message)
            return unavailable
    return SiteproofError("internal_error", "The server failed.", "See its log, and report it as a bug.")
