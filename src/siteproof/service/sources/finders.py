"""Runs a query on documents: a phrase in this process, and an expression in one that has limits."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from siteproof.extract.search.hits import Hit
from siteproof.extract.search.phrases import PhraseFinder
from siteproof.model.environment import LEAN_LIBRARIES, module_command, own_process_group
from siteproof.model.errors import InputError
from siteproof.model.facts.source import Source
from siteproof.model.results.sources import SearchQuery

Finder = Callable[[list[Source]], list[Hit | str | None]]
"""Returns for each document what was found, None for no match, or why the query failed on it."""

_KINDS = {"regex": "regular expression", "selector": "CSS selector", "xpath": "XPath expression"}
_SIMPLER = {
    "regex": "Avoid a repeat inside another, as in (a+)+, and a leading .* on long lines.",
    "selector": "Use fewer :has() and descendant steps.",
    "xpath": "Use fewer // steps, above all inside a predicate.",
}


@contextmanager
def finder_for(query: SearchQuery) -> Iterator[Finder]:
    """Yield the query's finder. Raise InputError if its expression is not valid, or later proves too costly."""
    if query.kind == "phrase":
        find = PhraseFinder(query.text, in_text=query.within == "text").find
        yield lambda sources: [find(source) for source in sources]
        return
    process = subprocess.Popen(
        module_command("siteproof.service.sources.search_worker"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("SITEPROOF_DEBUG") else subprocess.DEVNULL,
        env=os.environ | LEAN_LIBRARIES | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        **own_process_group(),
    )

    def ask(message: object) -> Any:
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            pickle.dump(message, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            message = f"The {_KINDS[query.kind]} takes too much time or memory, so the search was stopped."
            raise InputError("invalid_argument", message, _SIMPLER[query.kind]) from None

    with process:
        try:
            if error := ask(query):
                message = f"The {_KINDS[query.kind]} is not valid: {error.rstrip('.')}."
                raise InputError("invalid_argument", message, "Correct it, or search for it as a plain phrase.")
            yield ask
        finally:
            process.kill()
            with suppress(OSError):  # It may hold a part of a batch that the process never read.
                if process.stdin:
                    process.stdin.close()
