"""Audits of one host from one data directory wait their turn, so that together they keep its pace."""

import asyncio
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from siteproof.model.findings import stable_id
from siteproof.model.urls import origin_of
from siteproof.store.database import folder_errors

_POLL_SECONDS = 0.1
_SEVERAL_HOSTS = "several hosts"


class Turns:
    """The locks are the operating system's, so an audit that is killed gives them up."""

    def __init__(self, data_dir: Path, *, leave_no_trace: bool = False) -> None:
        self._folder = data_dir / "turns"
        self._leave_no_trace = leave_no_trace
        self._held: dict[str, BaseFileLock] = {}
        self.waiting_for: str | None = None

    async def take_for_several_hosts(self) -> None:
        """Only one audit at a time may hold more than one host. Two that did could wait for each other for ever."""
        await self._take(_SEVERAL_HOSTS)

    async def take(self, url: str) -> bool:
        """Returns whether another audit had the host just before."""
        return await self._take(origin_of(url).partition("//")[2].removeprefix("www."))

    def release(self) -> None:
        while self._held:
            self._held.popitem()[1].release()

    async def _take(self, name: str) -> bool:
        path = self._folder / f"{stable_id(name)}.lock"
        with folder_errors(self._folder):
            if name in self._held or (self._leave_no_trace and not path.exists()):
                return False
            lock = self._held[name] = FileLock(path, thread_local=False)
            has_waited = False
            try:
                while not _try(lock):
                    has_waited, self.waiting_for = True, name
                    await asyncio.sleep(_POLL_SECONDS)
            finally:
                self.waiting_for = None
        return has_waited


def _try(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
