"""The measures that compare an audit with what the application knows: templates and page types."""

from collections import defaultdict
from collections.abc import Iterator

from benchmarks.understanding.auditor import Auditor
from benchmarks.understanding.changes import Case
from benchmarks.understanding.describe import path_of
from benchmarks.understanding.scoring import count_types, pairwise

MIN_F1 = 0.9
MIN_TYPES_RIGHT = 0.9

# URLs, by their true label and the one that the audit gave.
Table = dict[tuple[str, str | None], list[str]]


def try_templates(auditor: Auditor, _wanted: str) -> Iterator[Case]:
    table = _table(auditor, "template")
    agreement = pairwise(_labels(table))
    true, found = ({labels[side] for labels in table} for side in (0, 1))
    note = (
        f"F1 {agreement.f1:.3f} (precision {agreement.precision:.3f}, recall {agreement.recall:.3f}); "
        f"{len(_labels(table))} pages of {len(true)} templates, {len(found - {None})} found"
    )
    yield Case("templates", "pass" if agreement.f1 >= MIN_F1 else "FAIL", note, _describe(table))


def try_types(auditor: Auditor, _wanted: str) -> Iterator[Case]:
    table = _table(auditor, "page_type")
    counts = count_types(_labels(table))
    share = counts["right"] / counts.total()
    note = f"{share:.1%} of {counts.total()} pages right, {counts['other']} other, {counts['wrong']} wrong"
    yield Case("page types", "pass" if share >= MIN_TYPES_RIGHT else "FAIL", note, _describe(table))


def _table(auditor: Auditor, field: str) -> Table:
    table, pages = defaultdict(list), auditor.full().pages
    for url, truth in auditor.truths().items():
        table[getattr(truth, field), getattr(pages[url], field)].append(url)
    if not table:
        raise RuntimeError(f"{auditor.application.name} knows none of the pages that were read.")
    return table


def _labels(table: Table) -> list[tuple[str, str | None]]:
    return [labels for labels, urls in table.items() for _ in urls]


def _describe(table: Table) -> Iterator[str]:
    yield f"{'true':<36}{'found':<24}pages"
    for (true, found), urls in sorted(table.items(), key=lambda row: (row[0][0], -len(row[1]))):
        examples = " ".join(map(path_of, dict.fromkeys((urls[0], urls[-1]))))
        yield f"{true:<35} {found or '-':<23} {len(urls):>5}  {examples}"
