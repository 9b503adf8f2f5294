"""Writes the site's templates, and what each page is for."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import msgspec

from siteproof.model.results.structure import PageType, TemplateInfo
from siteproof.model.text import storable
from siteproof.model.url.parsing import relative_to
from siteproof.store.audit.file import AuditFile
from siteproof.store.database import insert


class PageRole(NamedTuple):
    """A row of `page_roles`. Each reason is a short sentence, which one page's view shows as evidence."""

    url_id: int
    template: str | None  # The template's id.
    page_type: PageType | None
    meant_for_search: bool | None
    type_reasons: tuple[str, ...] = ()
    intent_reasons: tuple[str, ...] = ()


def save_templates(file: AuditFile, templates: Iterable[TemplateInfo]) -> None:
    """Store the templates. Their causes are not stored here, since each cause names its templates."""
    for template in templates:
        row = {
            "id": template.id,
            "name": storable(template.name),
            "page_type": template.page_type.value,
            "pages": template.pages,
            "examples": _as_json(template.examples),
            "url_patterns": _as_json(template.url_patterns),
            "score": template.score,
        }
        insert(file.sql, "templates", row)


def keep_earlier_templates(file: AuditFile, origin: str, earlier: AuditFile, earlier_origin: str) -> None:
    """Store which template each page had in an earlier audit, so that ids last, even through a rerun."""
    file.sql.execute("DELETE FROM earlier_templates")
    rows = earlier.rows("SELECT url, template FROM page_roles JOIN urls ON id = url_id WHERE template IS NOT NULL")
    file.sql.executemany(
        "INSERT OR IGNORE INTO earlier_templates (url_id, template) SELECT id, ?2 FROM urls WHERE url = ?1",
        ((origin + path if (path := relative_to(earlier_origin, url)) != url else url, old) for url, old in rows),
    )


def save_template_scores(file: AuditFile, scores: Mapping[str, int | None]) -> None:
    """Store each template's score, by its id. The scores are known only after the rules have run."""
    file.sql.executemany("UPDATE templates SET score = ?2 WHERE id = ?1", scores.items())


def save_page_roles(file: AuditFile, roles: Iterable[PageRole]) -> None:
    """Store each page's template, type and intent."""
    reasons_json = lru_cache(maxsize=1024)(_reasons_json)
    file.sql.executemany(
        "INSERT INTO page_roles (url_id, template, page_type, meant_for_search, reasons) VALUES (?, ?, ?, ?, ?)",
        ((*role[:4], reasons_json(role.type_reasons, role.intent_reasons)) for role in roles),
    )


def _reasons_json(type_reasons: tuple[str, ...], intent_reasons: tuple[str, ...]) -> str:
    return f'{{"type":{_as_json(type_reasons)},"intent":{_as_json(intent_reasons)}}}'


def _as_json(texts: Iterable[str]) -> str:
    return msgspec.json.encode([storable(text) for text in texts]).decode()
