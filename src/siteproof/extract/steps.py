"""Runs work that is written in steps, as a generator that yields after each.

The code that reads one page is larger than the processor's caches. So it is quicker to do each step for several pages
in a row than to read the pages one after another.
"""

from collections.abc import Callable, Generator, Sequence
from typing import ParamSpec, TypeAlias, TypeVar

T = TypeVar("T")
P = ParamSpec("P")

Steps: TypeAlias = Generator[None, None, T]


def run_in_turns(tasks: Sequence[Steps[T]]) -> list[T]:
    """Let the tasks take one step each until all have ended, and return their results in order."""
    results: dict[int, T] = {}
    while len(results) < len(tasks):
        for index, task in enumerate(tasks):
            if index not in results:
                try:
                    next(task)
                except StopIteration as end:
                    results[index] = end.value
    return [results[index] for index in range(len(tasks))]


def run_alone(start: Callable[P, Steps[T]]) -> Callable[P, T]:
    """Return a plain function that takes all the steps at once."""
    return lambda *arguments, **options: run_in_turns([start(*arguments, **options)])[0]
