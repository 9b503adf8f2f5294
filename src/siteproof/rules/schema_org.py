"""The hierarchy of schema.org's types."""

from functools import cache
from importlib.resources import files


@cache
def with_subtypes(name: str) -> frozenset[str]:
    """The type, and every type that descends from it."""
    return frozenset({name}).union(*map(with_subtypes, _direct_subtypes().get(name, ())))


@cache
def _direct_subtypes() -> dict[str, list[str]]:
    text = files("siteproof.rules").joinpath("schema_types.txt").read_text(encoding="utf-8")
    rows = (line.partition(":") for line in text.splitlines() if not line.startswith("#"))
    return {parent: children.split() for parent, _, children in rows}
