"""The dashboard, rendered on the server. Importing a module adds its routes to the router."""

from siteproof.server.dashboard import (
    administration,
    audits,
    edited_card,
    public,
    reports,
    results,
    schedules,
    settings,
    site_tabs,
    sites,
)
from siteproof.server.dashboard.pages import router

__all__ = [
    "administration",
    "audits",
    "edited_card",
    "public",
    "reports",
    "results",
    "router",
    "schedules",
    "settings",
    "site_tabs",
    "sites",
]
