"""Runs an application's server, and asks it which template made a page."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_sites.apps.hosting import ask_truth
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
    """These applications name only their template. The type is worked out from it, and from the URL."""
    truth = ask_truth(url)
    return truth.template if truth else None
