"""The dashboard's overview, lists, folder tree, link map and segments. Importing a module adds its routes."""

from siteproof.server.dashboard.explorer import lists, overview, segments, structure

__all__ = ["lists", "overview", "segments", "structure"]
