"""Joins what a page's HTML said with what a browser made of it."""

from itertools import islice

from siteproof.extract.dom.document import snippet_of
from siteproof.extract.page import Extraction
from siteproof.model.facts.response import Html
from siteproof.model.markup.anchors import Link
from siteproof.model.markup.located import Located
from siteproof.model.markup.rendering import Rendering
from siteproof.model.url.origins import Origins
from siteproof.model.url.parsing import same_page

_MAX_ADDED_LINKS = 50
_PLACEHOLDER_WORDS = 50  # A menu and "Loading…" have fewer.


def as_rendered(url: str, raw: Extraction, rendered: Extraction, rendering: Rendering, origins: Origins) -> Extraction:
    """Return a rendered page's extraction, with the facts about the server's bytes taken from the raw one."""
    before, html = raw.facts.html, rendered.facts.html
    assert before is not None
    assert html is not None
    html.encoding, html.bytes_read = before.encoding, before.bytes_read
    html.head.has_doctype, html.head.charsets = before.head.has_doctype, before.head.charsets
    html.head.ended_by, html.head.past_fetch_limit = before.head.ended_by, before.head.past_fetch_limit
    html.loading.blocking_scripts = before.loading.blocking_scripts  # A script that a script adds holds up nothing.
    html.loading.needed_scripts = before.loading.needed_scripts
    html.exposure.secrets = before.exposure.secrets or html.exposure.secrets
    html.truncated |= before.truncated
    _decide_shells(before, html, rendering)

    added = (
        Located(target, None, snippet_of(link.snippet), link.place)
        for target, link in rendered.links.items()
        if target not in raw.links and origins.contains(target) and not same_page(target, url)
    )
    rendering.added_links = list(islice(added, _MAX_ADDED_LINKS))
    rendering.raw_links = len(raw.links)
    rendered.facts.headers, rendered.facts.raw, rendered.facts.rendering = raw.facts.headers, raw.facts, rendering
    rendered.ids = None if html.is_shell or html.truncated else rendered.ids or []
    rendered.source, rendered.rendered_source = raw.source, rendered.source
    return rendered


def _decide_shells(before: Html, html: Html, rendering: Rendering) -> None:
    """Set `is_shell`, which says that a page waits for scripts to fill it, on its raw and its rendered facts."""
    # A page that is still empty stays a shell if we blocked its requests, or if it may not have finished loading.
    was_suspected = before.is_shell or before.loading.is_shell_unconfirmed
    is_empty = html.is_shell or (was_suspected and html.main_word_count < _PLACEHOLDER_WORDS)
    is_waiting = rendering.has_pending_timers if html.loading.is_shell_unconfirmed else html.is_shell
    may_be_late = is_waiting and not (rendering.errors or rendering.failed_requests)
    html.is_shell = may_be_late or (is_empty and (rendering.was_hindered or rendering.is_unsettled))
    html.loading.is_shell_unconfirmed &= html.is_shell
    if before.loading.is_shell_unconfirmed and not html.is_shell:
        before.is_shell = html.main_word_count > 2 * before.main_word_count
        before.loading.is_shell_unconfirmed = False


def as_redirect(raw: Extraction, rendering: Rendering, target: str) -> Extraction:
    """Return a page's extraction with a script's redirect recorded as a meta refresh and a link to `target`."""
    html = raw.facts.html
    assert html is not None
    html.refresh, html.is_shell = Located(target, None, snippet_of(f"a script goes to {target}")), False
    raw.links.setdefault(target, Link(target[:300], "(redirect by script)", None))
    raw.facts.rendering = rendering
    return raw
