"""The values that are copied from a page's facts into the `visits` table, where SQL can filter and sort by them."""

import msgspec

from siteproof.model.facts.page import Page
from siteproof.model.facts.parts import is_whole, parts_of
from siteproof.store.audit.packing import text_without_passwords


def visit_row(page: Page, redirects_to: int | None) -> dict[str, object]:
    """Return the page's row of `visits`, by column name. `redirects_to` is the id of its redirect's target."""
    visit, canonical = page.visit, page.canonical
    assert visit is not None
    html = page.html if page.is_html else None
    title, description = (page.title, page.description) if html else (None, None)
    return {  # Flags are given as integers, which sqlite3 binds much faster than a bool.
        "url_id": page.id,
        "state": visit.state.value,
        "status": visit.status,
        "is_page": int(visit.is_page),
        "hop": visit.hop,
        "redirects_to": redirects_to,
        "attempts": visit.attempts,
        "detail": visit.detail,
        "content_type": visit.content_type,
        "size": visit.size,
        "response_ms": visit.response_ms,
        "noindex": int(is_noindex(page)),
        "indexable": int(page.indexable),
        "word_count": html.word_count if html else None,
        "title": text_without_passwords(title.value) if title else None,
        "description": text_without_passwords(description.value) if description else None,
        "canonical": canonical.value if canonical else None,
        "extracted": _as_json(html.custom.extracted) if html and html.custom.extracted else None,
        "rendered": int(page.facts.is_rendered),
        "parts": parts_of(page) if html and is_whole(html) else None,
        "main_words": html.main_word_count if html else None,
        "html_bytes": html.bytes_read if html else None,
        "lang": html.lang.value[:35].lower().replace("_", "-") if html else None,
        "text_language": html.prose.language if html else None,
    }


def is_noindex(page: Page) -> bool:
    """Whether the page has the status 200 and asks not to be indexed."""
    return page.status == 200 and page.noindex is not None


def _as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
