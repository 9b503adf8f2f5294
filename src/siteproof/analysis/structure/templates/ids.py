"""Gives templates ids that last.

A template keeps the id that most of its pages had in the earlier audit. Otherwise its id is made from where its pages
are and what they are for, which no small edit of the markup changes.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from siteproof.analysis.structure.templates.survey import UrlSurvey
from siteproof.analysis.structure.templates.url_forms import split_path
from siteproof.model.results.findings import stable_id
from siteproof.model.results.structure import UTILITY_TYPES, PageType

_ID_CHARS = 8
_MIN_TOP_LEVEL_PAGES = 3


def template_ids(
    surveys: Sequence[UrlSurvey], types: Sequence[PageType], earlier: Iterable[tuple[int, str]]
) -> list[str]:
    """Return an id for each template, of which the largest must come first.

    `earlier` has, for each page of both audits, the index of its template and the id of the one that it had then.
    """
    overlaps = Counter(earlier)
    known = Counter[int]()
    for (index, _), pages in overlaps.items():
        known[index] += pages
    ids: dict[int, str] = {}
    for (index, old_id), pages in sorted(overlaps.items(), key=lambda item: (-item[1], item[0])):
        if index not in ids and old_id not in ids.values() and 3 * pages >= known[index]:
            ids[index] = old_id
    for index, survey in enumerate(surveys):
        if index not in ids:
            candidates = (
                stable_id("template", *parts)[:_ID_CHARS] for parts in _descriptions(survey, types[index], index)
            )
            ids[index] = next(one for one in candidates if one not in ids.values())
    return [ids[index] for index in range(len(surveys))]


def _descriptions(survey: UrlSurvey, page_type: PageType, index: int) -> Iterable[tuple[str, ...]]:
    """Yield ever narrower descriptions of where a template's pages are. The first does not name a page that may go."""
    form, example = survey.form, survey.examples[0]
    if page_type in (PageType.FACET, PageType.SEARCH):  # Which of their parameters were read depends on the limit.
        yield form.section, page_type.value
    if form.depth != 1 or survey.at_top_level >= max(_MIN_TOP_LEVEL_PAGES, survey.pages / 2):
        # A list may pass for a text while it is short, so those two types must give the same id.
        is_distinct = page_type is PageType.PRODUCT or page_type in UTILITY_TYPES
        yield *map(str, form), *([page_type.value] if is_distinct else [])
    path = "/".join(split_path(example)[1])
    yield path, form.query
    yield path, example.partition("?")[2], ""
    for attempt in range(index + 1000):
        yield path, str(attempt), "", ""
