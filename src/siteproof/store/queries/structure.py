"""Reads a finished audit's templates and the roles of its pages, and selects pages and causes by them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

import msgspec
import numpy as np

from siteproof.model.results.findings import Severity
from siteproof.model.results.structure import PageType, TemplateCause, TemplateInfo
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Ids, Mask, unpack_ids
from siteproof.store.cache import cached
from siteproof.store.queries.index import CAUSE_RANK

_MAX_CAUSES = 50
_SELECT_TEMPLATES = """SELECT id, name, page_type, pages, examples, url_patterns, score FROM templates
    ORDER BY pages DESC, id"""


def template_names(file: AuditFile, mask: Callable[[str], str]) -> dict[str, str]:
    """Return each template's name by its id, those with the most pages first."""
    return {row[0]: mask(row[1]) for row in file.rows(_SELECT_TEMPLATES)}


def read_templates(file: AuditFile, mask: Callable[[str], str]) -> Iterator[TemplateInfo]:
    """Yield the templates with their open causes, those with the most pages first."""
    for template_id, name, page_type, pages, examples, url_patterns, score in file.rows(_SELECT_TEMPLATES):
        causes, counts = cached(file, _causes_by_template)
        yield TemplateInfo(
            id=template_id,
            name=mask(name),
            page_type=PageType(page_type),
            pages=pages,
            examples=[mask(url) for url in msgspec.json.decode(examples)],
            url_patterns=[mask(pattern) for pattern in msgspec.json.decode(url_patterns)],
            score=score,
            cause_count=counts[template_id],
            causes=[msgspec.structs.replace(one, title=mask(one.title)) for one in causes.get(template_id, ())],
        )


def read_reasons(file: AuditFile, page_id: int, mask: Callable[[str], str]) -> tuple[list[str], list[str]]:
    """Return the evidence for the page's type, and for whether it is meant for search."""
    for (stored,) in file.rows("SELECT reasons FROM page_roles WHERE url_id = ?", page_id):
        reasons = msgspec.json.decode(stored)
        return [mask(one) for one in reasons["type"]], [mask(one) for one in reasons["intent"]]
    return [], []


def pages_with_role(file: AuditFile, template_id: str | None, page_type: PageType | None) -> Mask | None:
    """Return, by URL id, whether the page has this template and this type. Return None if neither is given."""
    if not (template_id or page_type):
        return None
    query = """SELECT group_concat(url_id) FROM page_roles
        WHERE (?1 IS NULL OR template = ?1) AND (?2 IS NULL OR page_type = ?2)"""
    selected = np.zeros(url_count(file), dtype=bool)
    if ids := next(file.rows(query, template_id or None, page_type))[0]:
        selected[np.fromstring(ids, dtype=np.uint32, sep=",")] = True
    return selected


def url_count(file: AuditFile) -> int:
    """Return one more than the highest URL id, which is the length of an array indexed by id."""
    return int(next(file.rows("SELECT coalesce(max(id), 0) + 1 FROM urls"))[0])


def _causes_by_template(file: AuditFile) -> tuple[dict[str, list[TemplateCause]], Counter[str]]:
    """Return each template's first open causes, and how many it has in all."""
    template_ids, numbers = _template_numbers(file)
    first: dict[str, list[TemplateCause]] = defaultdict(list)
    counts: Counter[str] = Counter()
    query = f"SELECT id, rule_id, severity, title FROM causes WHERE accepted IS NULL ORDER BY {CAUSE_RANK}"
    for cause_id, rule_id, severity, title in file.rows(query):
        packed = b"".join(pages for (pages,) in file.rows("SELECT pages FROM findings WHERE cause_id = ?", cause_id))
        on_template = Counter(numbers[np.unique(unpack_ids(packed))].tolist())
        del on_template[0]
        for number, pages in on_template.items():
            template_id, is_shared = template_ids[number], len(on_template) > 1
            counts[template_id] += 1
            if counts[template_id] <= _MAX_CAUSES:
                cause = TemplateCause(
                    id=cause_id,
                    rule_id=rule_id,
                    severity=Severity(severity),
                    title=title,
                    pages=pages,
                    shared=is_shared,
                )
                first[template_id].append(cause)
    return dict(first), counts


def _template_numbers(file: AuditFile) -> tuple[list[str], Ids]:
    """Return the templates' ids, and each URL id's position among them. Position 0 stands for no template."""
    template_ids, numbers = [""], np.zeros(url_count(file), dtype=np.uint32)
    rows = file.rows("SELECT template, url_id FROM page_roles WHERE template IS NOT NULL ORDER BY template")
    for template_id, members in groupby(rows, itemgetter(0)):
        numbers[np.fromiter(map(itemgetter(1), members), dtype=np.uint32)] = len(template_ids)
        template_ids.append(template_id)
    return template_ids, numbers
