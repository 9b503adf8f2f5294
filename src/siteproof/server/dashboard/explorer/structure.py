"""The tree of a site's folders, and the map of its links."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from markupsafe import Markup

from siteproof.model.lists.columns import column_named
from siteproof.model.results.slices import Paging, Slice
from siteproof.server.api.routing import Search
from siteproof.server.core.history import open_result
from siteproof.server.dashboard.explorer import map_layout
from siteproof.server.dashboard.explorer.bands import can_band
from siteproof.server.dashboard.explorer.groups import TREE_ROWS, Grouping
from siteproof.server.dashboard.explorer.segments import segment_choices
from siteproof.server.dashboard.explorer.state import ListState
from siteproof.server.dashboard.pages import Offset, address, router
from siteproof.server.dashboard.results import result_page
from siteproof.server.web.dependencies import RequestContext
from siteproof.service.stored.browse import BrowsedAudit

_DEFAULT_COLOUR = "indexable"


@dataclass(frozen=True)
class _Asked:
    """The parameters of both pictures. `open` is for the tree, and `group` for the map."""

    folder: Annotated[str | None, Query(max_length=8192)] = None
    colour: Search = None
    segment: Search = None
    group: Search = None
    open: Annotated[tuple[str, ...], Query(max_length=100)] = ()
    offset: Offset = 0


@router.get("/audits/{audit_id}/folders")
def show_folders(
    request: Request, context: RequestContext, audit_id: str, asked: Annotated[_Asked, Depends()]
) -> Response:
    with open_result(context, audit_id) as audit:
        grouping, variables = _picture(audit, asked, "folders")
        rows, total = grouping.tree(asked.open, asked.offset)
        part = Slice([row for row in rows if not row.level], total, Paging(asked.offset, TREE_ROWS))
        return result_page(request, context, audit, "explorer/folders.html", rows=rows, part=part, **variables)


@router.get("/audits/{audit_id}/map")
def show_map(request: Request, context: RequestContext, audit_id: str, asked: Annotated[_Asked, Depends()]) -> Response:
    with open_result(context, audit_id) as audit:
        grouping, variables = _picture(audit, replace(asked, folder=None) if asked.group else asked, "map")
        if asked.group:
            groups = grouping.by_column(column_named(asked.group, variables["columns"], "pages"))
        else:
            groups = grouping.by_folder(asked.offset)
        links, pages = grouping.links_between(groups), [group.pages for group in groups]
        layouts = {"wide": map_layout.ring(pages, links), "slim": map_layout.column(pages, links)}
        variables |= {"groups": groups, "links": links.tolist(), "layouts": layouts}
        return result_page(request, context, audit, "explorer/map.html", **variables)


def _picture(audit: BrowsedAudit, asked: _Asked, name: str) -> tuple[Grouping, dict[str, Any]]:
    """Return the pages to draw, and the variables that both templates take."""
    columns = [column for column in audit.list_columns("pages") if can_band(column)]
    colour = column_named(asked.colour or _DEFAULT_COLOUR, columns, "pages")
    choices, segment = segment_choices(audit, asked.segment)
    key = segment.key if segment else None
    grouping = Grouping(audit, key, asked.folder, colour)
    return grouping, {
        "asked": asked,
        "top": grouping.top,
        "bands": grouping.bands,
        "columns": columns,
        "colour": colour,
        "segment_choices": choices,
        "segment": segment,
        "pages": ListState("pages").having(segment=key),
        "trail": _trail(asked.folder or "", audit.origin),
        "here": _linker(f"/audits/{audit.id}/{name}", asked),
    }


def _linker(path: str, asked: _Asked) -> Callable[..., Markup]:
    """Return a function that gives this page's address with some parameters changed."""
    return lambda **changes: address(path, **(vars(asked) | changes))


def _trail(folder: str, origin: str) -> list[tuple[str, str]]:
    """Return the name and the URL of each folder down to this one."""
    scheme, slashes, rest = folder.partition("//")
    names = [f"{name}/" for name in rest.removesuffix("/").split("/")] if rest else []
    urls = [scheme + slashes + path for path in accumulate(names)]
    return [(name, url) for name, url in zip(names, urls, strict=True) if url != f"{origin}/"]
