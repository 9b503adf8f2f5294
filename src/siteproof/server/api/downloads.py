"""Sends a table as a file."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from fastapi import Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from siteproof.report.file_names import download_name
from siteproof.server.api.routing import only_parameters_of, router
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import get_run
from siteproof.store.database import folder_errors

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
}


def add_download_route(path: str, handler: Callable[..., Response]) -> None:
    router.add_api_route(
        path,
        handler,
        operation_id=handler.__name__,
        response_class=FileResponse,
        responses={200: {"description": "The file.", "content": {one: {} for one in _MEDIA_TYPES.values()}}},
        dependencies=[only_parameters_of(handler, path)],
    )


def file_name(context: ServerContext, audit_id: str, ending: str, segment: str | None) -> str:
    summary = get_run(context, audit_id).summary
    return download_name(summary.site, summary.started_at, ending, segment)


def download(name: str, format_name: str, write: Callable[[BinaryIO], None]) -> Response:
    """Return what `write` writes. It goes to a file first, so that a failure cannot pass for a short list."""
    with folder_errors(Path("the temporary folder")):
        folder = Path(tempfile.mkdtemp(prefix="siteproof-"))
    try:
        with folder_errors(folder), (folder / "download").open("wb") as file:
            write(file)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    clean_up = BackgroundTask(shutil.rmtree, folder, ignore_errors=True)
    return FileResponse(folder / "download", media_type=_MEDIA_TYPES[format_name], filename=name, background=clean_up)
