"""Edits the markup of a finding's evidence, to show it as it should be."""

import re
from collections.abc import Callable
from html import escape

from siteproof.rules.causes import Example

_ATTRIBUTE = r"""\s+[^\s"'>/=]+(?:="[^"]*"|='[^']*'|=[^\s"'>]+)?"""
_START_TAG = re.compile(rf"<[\w-]+(?:{_ATTRIBUTE})*+(?=\s*/?>)")
_URL = re.compile(r'(\s(?:href|src|action|content)=")([^"#]*)')


def with_url(snippet: str, url: str) -> str | None:
    """Return an element with another URL, or None if the snippet shows none. Its fragment is kept."""
    edited, count = _URL.subn(lambda found: found[1] + escape(url), snippet, 1)
    return edited if count else None


def setting(attributes: str) -> Callable[[Example], str | None]:
    """Return a function that gives the example's element these attributes, in place of any of the same names."""
    names = "|".join(re.findall(r'([\w-]+)(?:="[^"]*")?', attributes))

    def edit(example: Example) -> str | None:
        if (tag := _START_TAG.match(example.snippet)) is None:
            return None
        kept = re.sub(_ATTRIBUTE, lambda one: "" if re.match(rf"\s+({names})(=|$)", one[0]) else one[0], tag[0])
        return f"{kept} {attributes}{example.snippet[tag.end() :]}"

    return edit


def over_https(example: Example) -> str | None:
    """Return the example's element with https in its URL."""
    return example.snippet.replace('="http://', '="https://') if '="http://' in example.snippet else None


def own_canonical(example: Example) -> str | None:
    """Return a canonical for the example's page. With a query, only its owner knows which URL that should name."""
    return f'<link rel="canonical" href="{"…" if "?" in example.url else escape(example.url)}">'
