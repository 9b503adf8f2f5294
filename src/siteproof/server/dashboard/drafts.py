"""Keeps what was typed in a page's other cards when one is saved, and a new secret, across the redirect.

The cards of a page are one HTML form, so the browser sends them all, with or without scripts. Each card also sends the
values that it was drawn with, and what differs from those is its draft.
"""

import json
import secrets
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec
from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool

from siteproof.server.core import submissions
from siteproof.server.web.auth import credential_of

Drafts = dict[str, dict[str, str]]
"""The changed fields of each card, by the path that saves the card."""

SAVED_PREFIX = "saved:"
_KEPT_SECONDS = 600


def drafts_in(typed: Mapping[str, Any]) -> Drafts:
    drafts = {}
    for field, text in typed.items():
        if field.startswith(SAVED_PREFIX) and isinstance(text, str):
            with suppress(msgspec.DecodeError):
                saved = msgspec.json.decode(text, type=dict[str, str])
                now = {name: str(typed.get(name, "")).replace("\r\n", "\n") for name in saved}
                if changed := {name: value for name, value in now.items() if value != saved[name]}:
                    drafts[field.removeprefix(SAVED_PREFIX)] = changed
    return drafts


class DraftKeepingRoute(APIRoute):
    """A route whose request has `state.drafts` and `state.secret`. If it redirects, the next page gets them, once."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_with_drafts(request: Request) -> Response:
            state, context = request.state, request.app.state.context
            state.drafts, state.secret = {}, None
            if request.method == "POST":
                state.drafts = drafts_in(await request.form())
                state.drafts.pop(request.url.path, None)
            elif state.caller and (kept_id := request.query_params.get("kept")):
                kept = await run_in_threadpool(submissions.take, context, _key(request, kept_id))
                state.drafts, state.secret = json.loads(kept.get("drafts", "{}")), kept.get("secret")
            response = await handle(request)
            if response.status_code == 303 and state.caller and (state.drafts or state.secret):
                kept_id, kept = secrets.token_hex(6), {"drafts": json.dumps(state.drafts), "secret": state.secret}
                await run_in_threadpool(submissions.save, context, _key(request, kept_id), kept, _KEPT_SECONDS)
                target = urlsplit(response.headers["location"])
                query = f"{target.query}&kept={kept_id}".lstrip("&")
                response.headers["location"] = target._replace(query=query).geturl()
            return response

        return handle_with_drafts


def _key(request: Request, kept_id: str) -> str:
    return json.dumps([credential_of(request), kept_id])
