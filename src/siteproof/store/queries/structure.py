"""Reads a finished audit's templates, and the evidence for each page's type and intent."""

from collections.abc import Callable, Iterator

import msgspec

from siteproof.model.results.structure import PageType, TemplateInfo
from siteproof.store.audit.file import AuditFile


def read_templates(file: AuditFile, mask: Callable[[str], str]) -> Iterator[TemplateInfo]:
    """Yield the templates without their causes, those with the most pages first."""
    query = "SELECT id, name, page_type, pages, examples, url_patterns, score FROM templates ORDER BY pages DESC, id"
    for template_id, name, page_type, pages, examples, url_patterns, score in file.rows(query):
        yield TemplateInfo(
            id=template_id,
            name=mask(name),
            page_type=PageType(page_type),
            pages=pages,
            examples=[mask(url) for url in msgspec.json.decode(examples)],
            url_patterns=[mask(pattern) for pattern in msgspec.json.decode(url_patterns)],
            score=score,
        )


def read_reasons(file: AuditFile, page_id: int, mask: Callable[[str], str]) -> tuple[list[str], list[str]]:
    """Return the evidence for the page's type, and for whether it is meant for search."""
    for (stored,) in file.rows("SELECT reasons FROM page_roles WHERE url_id = ?", page_id):
        reasons = msgspec.json.decode(stored)
        return [mask(one) for one in reasons["type"]], [mask(one) for one in reasons["intent"]]
    return [], []
