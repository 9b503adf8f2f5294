"""Runs an application's server, and asks it which template made a page."""

import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_sites.programs import MissingError, find

_MAX_START_SECONDS = 180


@contextmanager
def listening(name: str, *arguments: str | Path, cwd: Path, port: int) -> Iterator[None]:
    """Keeps a server up for a `with` block, which starts once it accepts connections."""
    log = cwd.parent / "server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen([find(name), *arguments], cwd=cwd, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + _MAX_START_SECONDS
            while not _accepts(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise MissingError(f"{name} did not start:\n{log.read_text(errors='replace')[-2000:]}")
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def ask_template(url: str) -> str | None:
    """The application names its template only to a request that asks, so that an audit never sees it."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(urllib.request.Request(url, headers={"X-Template": "?"}), timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.headers["X-Template"]
