"""How siteproof starts and tunes the processes that are its own. None of it may be done to a program that calls it."""

import gc
import os
import subprocess
import sys
from typing import Any, BinaryIO

LEAN_LIBRARIES = {
    "OPENBLAS_NUM_THREADS": "1",  # NumPy would start a thread for each core, and the matrices here are small.
    "PYDANTIC_DISABLE_PLUGINS": "1",  # Looking for them reads every installed package.
}
"""Environment variables that make the libraries start more cheaply."""


def module_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs a module in this Python, with the working directory kept off the import path."""
    return [sys.executable, "-P", "-m", module, *arguments]


def own_process_group() -> dict[str, Any]:
    """Return the options of Popen that keep the parent's Ctrl-C from a child.

    A session of its own would do that too, but Linux would then ignore the child's `nice`.
    """
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"process_group": 0}


def reserve_stdout() -> BinaryIO:
    """Return standard output for messages to the parent, and send what a library or plugin prints to standard error."""
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return out


def collect_garbage_rarely() -> None:
    """Raise the collector's thresholds. An audit makes many objects and few cycles, so frequent runs find nothing."""
    gc.set_threshold(100_000, 3, 3)
