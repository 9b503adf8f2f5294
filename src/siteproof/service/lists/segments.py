"""An audit's segments: the user's own, and its templates, page types and languages."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, NamedTuple

from siteproof.analysis.score.segments import SegmentScores
from siteproof.model.config.rule_config import Segment
from siteproof.model.errors import InputError
from siteproof.model.lists.columns import LISTS, column_named
from siteproof.model.lists.segments import SegmentInfo, SegmentKind
from siteproof.model.results.structure import PageType
from siteproof.model.text import printable, shorten
from siteproof.service.stored.roles import find_template
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Mask
from siteproof.store.audit.score_inputs import read_score_inputs
from siteproof.store.cache import cached
from siteproof.store.lists.base import Scope
from siteproof.store.lists.pages import PageList
from siteproof.store.lists.parts import open_counts, requested_ids
from siteproof.store.lists.table import ListTable
from siteproof.store.lists.urls import mask_of_ids, urls_matching
from siteproof.store.masking import Masker
from siteproof.store.queries.structure import pages_with_role, template_names

_MAX_LANGUAGES = 200
_MAX_KEPT_VALUES = 2000
_MAX_KEPT_COUNTS = 200
_NO_SCORES = "Segments have no score in an audit that an earlier siteproof made. Audit the site again to get one."


class FoundSegment(NamedTuple):
    name: str
    kind: SegmentKind
    key: str
    pages: Callable[[], Mask]  # By URL id.
    definition: Segment


class Segments:
    def __init__(self, file: AuditFile, pages: PageList) -> None:
        self._file, self._pages = file, pages
        self._added: list[Segment] = []

    def add(self, segments: Iterable[Segment]) -> None:
        """Add segments to those that the audit was run with. One with the same name replaces the earlier."""
        self._added += segments

    def all(self) -> Iterator[FoundSegment]:
        yield from map(self._custom, self._defined.values())
        yield from map(self._of_template, self._template_names)
        yield from (self._of_type(PageType(one)) for one in self._values("page_type"))
        yield from map(self._of_language, self._values("language")[:_MAX_LANGUAGES])

    def find(self, text: str) -> FoundSegment:
        """Return the segment with this name or key, or raise InputError. The user's own come first."""
        if defined := self._defined.get(_folded(text)):
            return self._custom(defined)
        kind, _, name = _folded(text).partition(":")
        if kind not in ("template", "type", "language"):
            kind, name = "", _folded(text)
        if kind in ("", "type") and name in list(PageType) and self._values("page_type"):
            return self._of_type(PageType(name))
        tag = name.replace("_", "-")
        if kind in ("", "language") and any(_is_in_language(one, tag) for one in self._values("language")):
            return self._of_language(tag)
        if kind in ("", "template"):
            with suppress(InputError):
                return self._of_template(find_template(name, self._template_names))
        nearest = get_close_matches(text, [one.name for one in self.all()], n=1)
        next_action = f'Did you mean "{nearest[0]}"?' if nearest else "Run `siteproof segments` to list them."
        message = f'This audit has no segment "{shorten(printable(text), 80)}".'
        raise InputError("invalid_argument", message, next_action)

    def counts(self, column: str, segment: FoundSegment | None = None) -> Mapping[Any, int]:
        """Return how many pages have each value of a column, the commonest first. Short answers are cached."""
        known, key = cached(self._file, _known_counts), (column, segment and segment.definition)
        if (counts := known.get(key)) is None:
            rows = self._pages.within(Scope(pages=segment.pages() if segment else None))
            counts = self._pages.count_by(column_named(column, self._pages.columns, "pages"), rows)
            if len(counts) <= _MAX_KEPT_VALUES and len(known) < _MAX_KEPT_COUNTS:
                known[key] = counts
        return counts

    def describe(self, segment: FoundSegment, pages: Mask | None = None) -> SegmentInfo:
        """Return a segment's figures. `pages` are its pages, if they are known already."""
        pages = segment.pages() if pages is None else pages
        causes, issue_counts = open_counts(self._file, pages)
        return SegmentInfo(
            name=segment.name,
            kind=segment.kind,
            key=segment.key,
            pages=int(pages[cached(self._file, requested_ids)].sum()),
            urls=int(pages[self._pages.everything()].sum()),
            score=self.score(segment, pages),
            causes=causes,
            issue_counts=issue_counts,
        )

    def notice(self, segment: SegmentInfo) -> str | None:
        """Return what a reader must know of a segment's figures, if anything."""
        if not segment.urls:
            return f'The segment "{segment.name}" has no pages in this audit.'
        return None if cached(self._file, read_score_inputs) else _NO_SCORES

    def score(self, segment: FoundSegment, pages: Mask) -> int | None:
        if segment.kind != "template":
            return SegmentScores(self._file, pages).overall()
        query = "SELECT score FROM templates WHERE id = ?"
        score: int | None = next(self._file.rows(query, segment.key.partition(":")[2]))[0]
        return score

    def pages_of(self, segment: Segment) -> Mask:
        """Return the pages of a segment of the user's, or raise InputError if its condition is wrong."""
        try:
            where = self._pages.checked(segment.where) if segment.where else None
            scope = Scope(pages=urls_matching(self._file, tuple(segment.url)) if segment.url else None)
            return mask_of_ids(self._file, self._pages.select(scope, where))
        except InputError as error:
            raise InputError(error.code, f'Segment "{segment.name}": {error.message}', error.next_action) from None

    @property
    def defined(self) -> list[Segment]:
        """The user's own segments."""
        return list(self._defined.values())

    @property
    def _defined(self) -> Mapping[str, Segment]:
        return {_folded(one.name): one for one in (*self._stored, *self._added)}

    @cached_property
    def _stored(self) -> list[Segment]:
        return self._file.rule_config().segment

    @cached_property
    def _template_names(self) -> dict[str, str]:
        return template_names(self._file, Masker(self._file).mask)

    def _values(self, column: str) -> list[str]:
        """Return the values that pages have in a column, the commonest first."""
        return [value for value in self.counts(column) if value]

    def _custom(self, segment: Segment) -> FoundSegment:
        return FoundSegment(segment.name, "custom", segment.name, partial(self.pages_of, segment), segment)

    def _of_template(self, template_id: str) -> FoundSegment:
        pages = partial(self._with_role, template_id, None)
        definition = Segment(name="template", url=(), where=f"template = '{template_id}'")
        return FoundSegment(self._template_names[template_id], "template", f"template:{template_id}", pages, definition)

    def _of_type(self, page_type: PageType) -> FoundSegment:
        pages = partial(self._with_role, None, page_type)
        definition = Segment(name="type", url=(), where=f"page_type = '{page_type}'")
        return FoundSegment(page_type.value, "page_type", f"type:{page_type}", pages, definition)

    def _of_language(self, tag: str) -> FoundSegment:
        """Return the segment of a language, which takes in its regions: `de` has the pages in `de-at` too."""
        text = tag.replace("'", "''")
        where = f"language = '{text}' or substr(language, 1, {len(tag) + 1}) = '{text}-'"
        definition = Segment(name="language", url=(), where=where)
        return FoundSegment(tag, "language", f"language:{tag}", partial(self.pages_of, definition), definition)

    def _with_role(self, template_id: str | None, page_type: PageType | None) -> Mask:
        pages = pages_with_role(self._file, template_id, page_type)
        assert pages is not None
        return pages


def check_condition(where: str) -> None:
    """Raise InputError if a condition over the pages is wrong. With no audit, no [[extract]] has a column."""
    ListTable("pages", LISTS["pages"]).checked(where)


def _known_counts(_: AuditFile) -> dict[tuple[str, Segment | None], Mapping[Any, int]]:
    return {}


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _is_in_language(tag: str, language: str) -> bool:
    return tag == language or tag.startswith(f"{language}-")
