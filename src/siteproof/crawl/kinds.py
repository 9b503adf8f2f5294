"""What a URL's spelling says about it: that it is a file, or that requesting it would do something."""

import re
from urllib.parse import unquote

from siteproof.model.query import parameters
from siteproof.model.urls import path_of

_FILE = re.compile(
    r"""\.(
        a?png | avif | bmp | gif | heic | ico | jpe?g | jxl | psd | svgz? | tiff? | webp
        | aac | avi | flac | m4[av] | mkv | mov | mp[34] | mpe?g | og[agv] | opus | wav | web[am] | wm[av]
        | csv | docx? | epub | ics | od[pst] | pdf | pptx? | rtf | txt | vcf | xlsx?
        | 7z | apk | bin | bz2 | deb | dmg | exe | gz | iso | jar | msi | pkg | rar | rpm
        | tar | tgz | whl | xz | zip | zst
        | atom | css | eot | m?js | json | otf | rss | ttf | wasm | woff2? | xml
    )$""",
    re.IGNORECASE | re.VERBOSE,
)

_VERBS = (
    r"log[-_]?(out|off)|sign[-_]?(out|off)|delete|remove|destroy|unsubscribe|confirm|deactivate|revoke"
    r"|add[-_]?to[-_]?(cart|basket|bag|wishlist|compare)|remove[-_]?(item|from[-_]?(cart|basket|wishlist))"
    r"|(empty|clear)[-_]?(cart|basket)"
)
# A script's extension keeps a segment an action. `.html` does not: /reference/delete.html is a manual's page.
_ACTION_SEGMENT = re.compile(rf"({_VERBS})(\.(php|aspx?|jsp|do|action|cgi))?")
_CART_PATH = re.compile(r"/(cart|basket|bag|wishlist|compare)/(add|change|clear|empty|update)(\.js)?(/|$)")
_ACTION_NAME = re.compile(rf"{_VERBS}|.*nonce|(csrf|xsrf).*|(.*[-_.])?token|(access|auth|reset)token|sesskey")
_ONE_TIME_LINK = re.compile(r"/(reset[-_]?password|password[-_/]reset|reset|verify|activate|magic)/(?=\w*\d)\w{20,}")
_KEY_NAMES = ("jwt", "signature", "key")
_SHORTEST_KEY = 20
_ROUTE_NAMES = ("route", "r")
_WORD_END = re.compile(r"[-_.]|(?<=[a-z])(?=[A-Z])")
_PAGING_TOKEN = re.compile(r"(next|prev|page|pagination|continuation|cursor).*")
_COMMAND_NAMES = ("action", "act", "do", "cmd", "op", "task", "mode")
_COMMAND = re.compile(rf"{_VERBS}|add|trash|purge|vote|cancel|approve")


def is_file(url: str) -> bool:
    """A guess, which saves a download. A status check that finds HTML there makes it a page after all."""
    return bool(_FILE.search(path_of(url)))


def is_action(url: str) -> bool:
    """Whether a segment or a parameter *is* an action. A slug that only contains the word is not."""
    return _is_action_path(unquote(path_of(url))) or any(_is_action_parameter(*pair) for pair in parameters(url))


def _is_action_path(path: str) -> bool:
    path = path.lower()
    if _CART_PATH.search(path) or _ONE_TIME_LINK.search(path):
        return True
    return any(_ACTION_SEGMENT.fullmatch(segment) for segment in path.split("/"))


def _is_action_parameter(name: str, value: str) -> bool:
    if name in _ROUTE_NAMES:
        return _is_action_path("/" + value.replace("|", "/").replace(".", "/"))
    if name in _COMMAND_NAMES:  # Its first word is the verb, as in deletePost and delete_post.
        return bool(_COMMAND.fullmatch(value.lower()) or _COMMAND.fullmatch(_WORD_END.split(value)[0].lower()))
    if _PAGING_TOKEN.fullmatch(name):
        return False
    return bool(_ACTION_NAME.fullmatch(name)) or (name in _KEY_NAMES and len(value) >= _SHORTEST_KEY)
