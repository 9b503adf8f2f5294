"""Renders a page of the dashboard, with the HTML report's templates and style at hand."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import datetime
from functools import cache, partial
from importlib.resources import files
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment
from markupsafe import Markup, escape
from pydantic import BeforeValidator

from siteproof.model.config.levels import level_label
from siteproof.model.errors import SiteproofError
from siteproof.model.version import VERSION
from siteproof.report.html.environment import environment, reword_with, static_text
from siteproof.server.advice import in_dashboard_words
from siteproof.server.dashboard.drafts import DraftKeepingRoute
from siteproof.server.dashboard.forms import form_at
from siteproof.server.errors import status_of, with_server_advice

_PACKAGE = "siteproof.server.dashboard"
_REPORT_STYLES = ("base.css", "components.css", "charts.css", "report.css", "print.css")
_READ_AS = {
    "owner": "as your own site",
    "authorised": "with the password or headers that you gave",
    "guest": "as a visitor, slowly and within robots.txt",
    "competitor": "as a competitor’s site, slowly and only in part",
}

router = APIRouter(include_in_schema=False, route_class=DraftKeepingRoute)

Offset = Annotated[int, Query(ge=0, le=1_000_000_000)]
OrBlank = BeforeValidator(lambda text: text or None)
"""Reads an empty query parameter as None, since a form of filters sends one for "any"."""


def page(request: Request, template: str, status: int = 200, **variables: Any) -> Response:
    """Render a template as a response. If a form was refused, the status is that of its error."""
    sent, caller = getattr(request.state, "sent", None), getattr(request.state, "caller", None)
    shared = {
        "user": caller,
        "may_change": bool(caller and caller.may_change),
        "form_at": partial(form_at, request),
        "saved": request.query_params.get("saved"),
        "secret": getattr(request.state, "secret", None),
        "once": secrets.token_hex(8),
        "same_page": partial(_same_page, request),
    }
    html = _environment().get_template(template).render(shared | variables)
    return HTMLResponse(html, status_of(sent.error) if sent and sent.error else status)


def refusal_page(request: Request, error: SiteproofError) -> Response:
    return page(request, "refusal.html", status_of(error), error=with_server_advice(error))


def go_to(path: str, saved: str | None = None) -> Response:
    """Redirect to a path. `saved` names a form on that page, which then says that it was saved."""
    return RedirectResponse(f"{path}?saved={saved}#{saved}" if saved else path, 303)


def address(path: str, **query: Any) -> Markup:
    """Return a path with a query, already escaped, since templates would shorten a long one."""
    given = {name: value for name, value in query.items() if value}
    return escape(f"{path}?{urlencode(given, doseq=True)}" if given else path)


@cache
def style() -> str:
    return "".join(map(static_text, _REPORT_STYLES)) + _own("dashboard", ".css")


@cache
def script() -> str:
    return _own("dashboard", ".js") + static_text("print.js")


def _own(first: str, suffix: str) -> str:
    """Join every file of one kind in static/. The others build on the one named `first`."""
    found = [one for one in (files(_PACKAGE) / "static").iterdir() if one.name.endswith(suffix)]
    found.sort(key=lambda one: (one.name != first + suffix, one.name))
    return "".join(one.read_text(encoding="utf-8") for one in found)


def _same_page(request: Request, **changes: Any) -> Markup:
    """Return a link to the current page with some query parameters changed, and at its first offset."""
    query = {**request.query_params, "saved": None, "kept": None, "offset": None, **changes}
    return escape("?" + urlencode({name: value for name, value in query.items() if value}))


@cache
def _environment() -> Environment:
    jinja = environment(_PACKAGE)
    reword_with(jinja, in_dashboard_words)  # No screen may name a flag.
    jinja.filters.update(moment=_moment, read_as=_READ_AS.get, site_name=_site_name, roughly=_roughly, pairs=_pairs)
    static_version = hashlib.sha256((style() + script()).encode()).hexdigest()[:12]
    jinja.globals.update(address=address, level_label=level_label, version=VERSION, static_version=static_version)
    return jinja


def _moment(timestamp: str) -> Markup:
    """Return a <time> element, which the script turns into the reader's own time."""
    when = datetime.fromisoformat(timestamp)
    return Markup('<time datetime="{}">{}</time>').format(timestamp, f"{when.day} {when:%b %Y, %H:%M} UTC")


def _site_name(name: str) -> str:
    return name.removeprefix("https://").removeprefix("http://").rstrip("/") or name


def _pairs(names: Iterable[str]) -> list[tuple[str, str]]:
    """Return (value, label) pairs for options whose labels are their values."""
    return [(name, name) for name in names]


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
