"""The words that a person at the dashboard must not meet."""

import re

JARGON = re.compile(
    r"(?<![\w<!-])--[a-z]{2}|`siteproof |\[\[[a-z]+\]\]|\b(?:[Ss]tanding|[Ee]quity|[Ff]acts|the config)\b"
)
