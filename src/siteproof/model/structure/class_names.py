"""Tells the class names that say what an element is from those of state, style and build tools."""

import re
from functools import lru_cache
from typing import NamedTuple

_MAX_NAME_CHARS = 60
_STATE = re.compile(
    r"(?:is|has|no|js|ng|not)[-_].*|(?:.*[-_])?(?:active|current|selected|open|opened|closed|expanded|collapsed"
    r"|disabled|checked|visible|loaded|loading|focus|focused|first|last|odd|even|sticky|rtl|ltr)(?:[-_].*)?"
    r"|(?:lang|language|locale)[-_][a-z]{2}(?:[-_][a-z]{2,4})?|on|off|in|show|hide|js"
)
# Build tools make these up whole, so no part of them lasts from one build to the next.
_GENERATED = re.compile(r"(?:css|sc|jsx|jss|svelte|astro|emotion|_+(?:className|variable))[-_]?[\w-]*\d[\w-]*|sc-\w+")
_SUFFIX = re.compile(r"(.*?[A-Za-z\d])(?:_+|-+)([A-Za-z\d][\w-]{3,9}?)(?:_\d+)?")
# The default forms of Next.js and of Docusaurus, whose hashes may look like words.
_MODULE = re.compile(r"([A-Za-z][\w-]*_[A-Za-z][\w-]*?)__(?![a-z]{5})[\w-]{5}|([a-z]+[A-Z][A-Za-z]+)_[\w-]{4}")
_PREFIX = re.compile(r"^[a-z]{2}-")  # Tailwind can put one before each of its classes.
_WORDS = re.compile(r"[A-Za-z][a-z]{2,}(?:(?:[A-Z]|[-_]+[A-Za-z])[a-z]+)*\d{0,2}|[a-z_-]+\d*|\d+|[A-Z]+")
_UTILITY = re.compile(
    r".*[:\[/!@%.].*|-.*|(?:[mp][trblxyse]?|[whzfd]|[mp][ahv]|m[wh]|b[rwatbl]|fw|fs|lh|gap|gx|gy)-?(?:\d.*|auto|full|px)"
    r"|(?:[whd]|min|max|col|cols|offset|flex|grid|gap|space|items|justify|align|self|place|order|text|font|leading"
    r"|tracking|bg|border|rounded|shadow|ring|opacity|overflow|object|aspect|inset|float|pull|push|position|cursor"
    r"|transition|duration|ease|divide|shrink|grow|basis|whitespace|line-clamp|size|fill|stroke|decoration|fa|u)-.*"
    r"|(?:top|right|bottom|left)-\d.*|list-(?:none|disc|decimal|unstyled|inline)|inline(?:-.*)?|flex|grid|block|hidden"
    r"|relative|absolute|fixed|static|border|rounded|shadow|underline|uppercase|lowercase|capitalize|italic|truncate"
    r"|transition|transform|group|peer|grow|shrink|antialiased|clearfix|sr-only|visually-hidden|row|col|fa[srb]?"
)
_DIGITS = re.compile(r"[-_]*\d+")


class Classes(NamedTuple):
    """An element's classes, without those of state and without what a build tool made up."""

    names: tuple[str, ...]  # Those that say what it is, as written in order, without numbers and hashes.
    utilities: str  # Those that only style it, as in Tailwind.
    literal: str  # The first name that stands in the markup exactly so, and can therefore be used in a selector.

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""


@lru_cache(maxsize=4096)
def read_classes(attribute: str) -> Classes:
    """Sort the names in a class attribute."""
    names: dict[str, None] = {}
    utilities: set[str] = set()
    literal = ""
    for written in attribute.split():
        name = lasting_name(written)
        if name is None:
            utilities.add(written)
        elif name:
            names[name] = None
            literal = literal or (written if written.lower() == name else "")
    return Classes(tuple(names), " ".join(sorted(utilities)), literal)


@lru_cache(maxsize=8192)
def lasting_name(written: str) -> str | None:
    """Return the part of a class name or id that lasts from page to page and from build to build, in lower case.

    That is "" if no part does, and None for a utility class.
    """
    if len(written) > _MAX_NAME_CHARS or _GENERATED.fullmatch(written):
        return ""
    if _UTILITY.fullmatch(written) or _UTILITY.fullmatch(_PREFIX.sub("", written)):
        return None
    name = _without_hash(written).lower()
    return "" if _STATE.fullmatch(name) else _DIGITS.sub("", name).strip("-_")


def _without_hash(name: str) -> str:
    """Return a name without the hash that CSS modules append, as in `Card_title__x3F9a`, or "" if it is all hash."""
    if module := _MODULE.fullmatch(name):
        return module[1] or module[2]
    if (parts := _SUFFIX.fullmatch(name)) and not _WORDS.fullmatch(parts[2]):
        stem = parts[1]
        return stem if not (again := _SUFFIX.fullmatch(stem)) or _WORDS.fullmatch(again[2]) else again[1]
    return "" if name.isalnum() and len(name) > 4 and not _WORDS.fullmatch(name) else name
