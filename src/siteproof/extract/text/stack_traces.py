"""Finds the stack trace of a failed request, and tells it from one that an article quotes."""

import html
import re
from itertools import islice

from msgspec.structs import replace
from turbohtml import Element

from siteproof.extract.dom.document import snippet_of
from siteproof.extract.dom.parsed import ParsedPage
from siteproof.extract.dom.places import CODE_SAMPLES
from siteproof.extract.text.credentials import mask_credentials
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse

# Every trace names a source file. This is quick, and rules out nearly every page.
_SOURCE_FILE = re.compile(r"""\.(?:py",|php(?=[ (:])|java:|[cm]?[jt]s:(?=\d)|cs:line|rb:(?=\d))""")
_PATH = r"(?:/|[A-Z]:\\)[^\s\"()]{1,200}"
_TRACES = {
    "Python": re.compile(rf'Traceback \(most recent call last\):\s{{0,20}}File "{_PATH}\.py", line \d+'),
    "PHP": re.compile(
        rf"(?:Fatal error|Parse error|Warning|Notice|Deprecated) ?:.{{1,400}}? in {_PATH}\.php(?: on line |:)\d+"
    ),
    "Java": re.compile(r"(?:\bat [\w.$/<>]{5,200}\(\w{1,100}\.java:\d+\) ?){2}"),
    "Node.js": re.compile(rf"(?:\bat (?:[^()]{{1,100}} \()?(?:file://)?{_PATH}\.[cm]?[jt]s:\d+:\d+\)? ?){{2}}"),
    ".NET": re.compile(rf"\bat [\w.`<>\[\]]{{5,200}}\([^()]{{0,200}}\) in {_PATH}\.cs:line \d+"),
    "Ruby": re.compile(r"(?:[\w./-]{1,200}\.rb:\d+:in [`'][^']{1,100}' ?(?:from )?){2}"),
}
_DEBUG_PAGES = {
    "Django": "because you have DEBUG = True",
    "Werkzeug": "Werkzeug Debugger",
    "Rails": "Action Controller: Exception caught",
}
_TAG = re.compile(r"<[^<>]*>")
_CONTEXT_CHARS = 700
_MAX_TRIES = 20
_QUOTED = f":is({CODE_SAMPLES}):not(pre),pre[class],blockquote,[class*=highlight],[class*=comment]"


def trace_in_error_page(body: bytes) -> Located | None:
    """Return the stack trace or debug page in an error response.

    Such a body quotes nothing, so any trace in it is the server's own.
    """
    body, _ = mask_credentials(body)
    text = " ".join(html.unescape(_TAG.sub(" ", body.decode("utf-8", "replace"))).split())
    for framework, sign in _DEBUG_PAGES.items():
        if sign in text:
            return Located(framework, None, sign)
    return _trace_in(text.replace("\\n", " ").replace('\\"', '"'), None)


def trace_in_page(parsed: ParsedPage, text: str) -> Located | None:
    """Return a stack trace that a page shows outside code samples and quotations. `text` is all that a visitor sees."""
    if (seen := _trace_in(text, None)) is None:
        return None
    ending = _SOURCE_FILE.search(f"{seen.snippet} ")
    holders = parsed.elements_with_text(ending[0] if ending else ".")
    for holder in holders[:_MAX_TRIES]:
        if holder.closest(_QUOTED) is None:
            # PHP puts the file's name in a <b> of its own.
            block = holder.parent if holder.tag == "b" and isinstance(holder.parent, Element) else holder
            if found := _trace_in(block.text, holder.source_line):
                return replace(found, column=parsed.column_of(holder))
    return None


def _trace_in(text: str, line: int | None) -> Located | None:
    """Return the first stack trace in the text, with its language as the value, or None."""
    for file in islice(_SOURCE_FILE.finditer(text), _MAX_TRIES):
        passage = collapse(
            text[max(0, file.start() - _CONTEXT_CHARS) : file.end() + _CONTEXT_CHARS], 2 * _CONTEXT_CHARS
        )
        for language, pattern in _TRACES.items():
            if trace := pattern.search(passage):
                return Located(language, line, snippet_of(trace[0].strip()))
    return None
