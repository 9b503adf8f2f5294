"""Finds the parts that a template's pages had in the old audit and lack in the new one, such as their canonical."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from siteproof.analysis.diff.side import Side
from siteproof.model.facts.parts import PART_NAMES, SCHEMA_TYPES, Part, is_whole, parts_of
from siteproof.model.results.changes import ChangedCause, Loss
from siteproof.model.results.structure import UTILITY_TYPES, PageType
from siteproof.model.url.shapes import folder_of
from siteproof.store.queries.parts import FIGURES, page_figures, template_members

_MIN_SHARE = 0.8
_MIN_WORDS = 40
_SHRINKING = 5  # The main content is lost if it is shorter by this factor, and under `_MIN_WORDS`.
_MIN_FOLDER_PAGES = 3
_MAX_NAMED = 3
_MAX_EXAMPLES = 5
_DATA = sum(part.value for part in SCHEMA_TYPES)
# A page that loses one of these parts loses the others with it, which is no second change.
_INCLUDED = {
    Part.MAIN_CONTENT: Part.H1 | Part.PRICE | Part.ITEMS | Part.BREADCRUMB,
    Part.STRUCTURED_DATA: Part(_DATA),
    Part.BREADCRUMB: Part.BREADCRUMB_DATA,
}

Bits = NDArray[np.int32]


class _Pages(NamedTuple):
    """The pages of one template that both audits read whole, as parallel arrays."""

    template: str
    name: str
    ids: Bits  # In the new audit.
    had: Bits
    lost: Bits

    def holds(self, part: Part) -> bool:
        """Whether most of the pages had the part."""
        return bool(np.count_nonzero(self.had & part.value) * 2 > len(self.ids))

    def loses(self, part: Part) -> bool:
        """Whether most of the pages had the part, and nearly all of those have lost it."""
        had, lost = np.count_nonzero(self.had & part.value), np.count_nonzero(self.lost & part.value)
        return self.holds(part) and bool(lost >= _MIN_SHARE * had)


def with_losses(old: Side, new: Side, causes: Sequence[ChangedCause]) -> tuple[list[Loss], list[ChangedCause]]:
    """Return what templates have lost, and the new causes with each that reports a loss under that loss's title."""
    templates = list(_compared(old, new))
    losses, titles = [], {}
    for part in PART_NAMES:
        for subject, losers in _changes(part, templates, new):
            ids = np.sort(np.concatenate([one.ids[(one.lost & part.value) != 0] for one in losers]))
            title = f"{subject[:1].upper()}{subject[1:]} lost {'its' if len(ids) == 1 else 'their'} {PART_NAMES[part]}"
            title, key = new.masker.mask(title), str(part.name).lower()
            reporting = [cause.id for cause in causes if cause.id not in titles and _reports(new, cause, key, ids)][:1]
            titles.update(dict.fromkeys(reporting, title))
            losses.append(
                Loss(
                    title=title,
                    part=key,
                    templates=list(dict.fromkeys(one.template for one in losers)),
                    pages=len(ids),
                    examples=[new.masker.mask(new.urls.url_of(one)) for one in ids[:_MAX_EXAMPLES].tolist()],
                    cause_ids=reporting,
                )
            )
    return losses, [structs.replace(cause, title=titles.get(cause.id, cause.title)) for cause in causes]


def _changes(part: Part, templates: list[_Pages], new: Side) -> Iterator[tuple[str, list[_Pages]]]:
    """Yield the templates that lost a part, with their name. If no template kept it, their layout lost it once."""
    holders = [one for one in templates if one.holds(part)]
    losers = [one for one in holders if one.loses(part)]
    for template in templates:
        if not template.loses(part):
            yield from ((one.name, [one]) for one in _folders_that_lose(part, template, new))
    losing, holding, total = (sum(len(one.ids) for one in some) for some in (losers, holders, templates))
    if len(losers) > _MAX_NAMED or (len(losers) > 1 and losing >= _MIN_SHARE * holding):
        names = list(dict.fromkeys(one.name for one in sorted(losers, key=lambda one: (-len(one.ids), one.name))))
        if len(names) > _MAX_NAMED:
            names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1} other templates"]
        listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
        yield "all pages" if losing == total else listed, losers
    else:
        yield from ((one.name, [one]) for one in losers)


def _folders_that_lose(part: Part, template: _Pages, new: Side) -> list[_Pages]:
    """Return the few folders of a template that lost a part. In plain markup, two templates may look like one."""
    if np.count_nonzero(template.lost & part.value) < _MIN_FOLDER_PAGES:
        return []
    positions = defaultdict(list)
    for position, url_id in enumerate(template.ids.tolist()):
        positions[folder_of(new.urls.url_of(url_id))].append(position)
    folders = (
        _Pages(template.template, f"pages under {folder}", template.ids[at], template.had[at], template.lost[at])
        for folder, at in sorted(positions.items())
        if folder and len(at) >= _MIN_FOLDER_PAGES
    )
    losers = [one for one in folders if one.loses(part)]
    return losers if len(losers) <= _MAX_NAMED else []


def _compared(old: Side, new: Side) -> Iterator[_Pages]:
    """Group the pages by their old template, since a loss may change what a page looks like, or else by the new one."""
    old_ids = old.ids_of(new.hashes)
    before, after = _figures_by_id(old)[old_ids], _figures_by_id(new)
    is_compared = (before["id"] > 0) & (after["id"] > 0) & (old.is_rendered[old_ids] == new.is_rendered)
    had = before["parts"] | (before["words"] >= _MIN_WORDS) * np.int32(Part.MAIN_CONTENT)
    is_emptied = (after["words"] < _MIN_WORDS) & (after["words"] * _SHRINKING <= before["words"])
    lost_prose = (before["parts"] & ~after["parts"] & Part.PROSE.value) != 0
    is_emptied |= lost_prose & (after["words"] * 2 <= before["words"])
    lost = had & ~(after["parts"] | ~is_emptied * np.int32(Part.MAIN_CONTENT)) & ~np.int32(_not_comparable(old, new))
    for part, included in _INCLUDED.items():
        lost[(lost & part.value) != 0] &= ~included.value
    if not lost[is_compared].any():
        return
    keys, members = _templates(old)
    numbers = members[old_ids]
    if not keys:
        keys, members = _templates(new)
        numbers = members
    of_type = np.bincount(members[members >= 0], minlength=len(keys)).tolist()
    sizes: Counter[str] = Counter()
    for (template, *_), count in zip(keys, of_type, strict=True):
        sizes[template] += count
    ids = np.flatnonzero(is_compared & (numbers >= 0)).astype(np.int32)
    ids = ids[np.argsort(numbers[ids], kind="stable")]
    for group in np.split(ids, np.flatnonzero(np.diff(numbers[ids])) + 1) if len(ids) else ():
        template, name, page_type = keys[numbers[group[0]]]
        if of_type[numbers[group[0]]] * 2 < sizes[template]:  # The template's name is that of its other pages.
            name = f"{page_type.value} pages"
        matters = _parts_that_matter(page_type)
        # One page of a larger template is no template, as when it was the only one that both audits read.
        if len(group) > 1 or sizes[template] == 1:
            yield _Pages(template, name, group, had[group] & matters, lost[group] & matters)


def _templates(side: Side) -> tuple[list[tuple[str, str, PageType]], Bits]:
    """Return each pair of a template and a page type, and for each URL id its index among those or -1."""
    keys: dict[tuple[str, str, PageType], int] = {}
    numbers = np.full(side.urls.size, -1, dtype=np.int32)
    for url_id, template, name, page_type in template_members(side.file):
        numbers[url_id] = keys.setdefault((template, name, page_type), len(keys))
    return list(keys), numbers


def _parts_that_matter(page_type: PageType) -> int:
    if (
        page_type in UTILITY_TYPES or page_type is PageType.ERROR
    ):  # Keeping these out of search results is good practice.
        return Part.ANALYTICS.value
    own = {PageType.PRODUCT: Part.PRICE.value, PageType.LISTING: Part.ITEMS.value}.get(page_type, 0)
    return own | ~(Part.PRICE | Part.ITEMS).value


def _not_comparable(old: Side, new: Side) -> int:
    """Return the parts that the new audit may not have seen, though the live site has them."""
    is_same_stage = (old.record.is_preview, old.record.is_folder) == (new.record.is_preview, new.record.is_folder)
    unseen = (not is_same_stage) * Part.ANALYTICS.value | (not new.record.sitemaps.is_whole) * Part.HREFLANG.value
    return unseen | (new.record.facts_version < 2) * (Part.BREADCRUMB | Part.PRICE | Part.ITEMS).value


def _figures_by_id(side: Side) -> NDArray[np.void]:
    """Return the `FIGURES` of each URL id, which are zeros unless the page was read whole."""
    rows = page_figures(side.file) if side.record.facts_version > 1 else np.fromiter(_from_facts(side), FIGURES)
    figures = np.zeros(side.urls.size, FIGURES)
    figures[rows["id"]] = rows
    return figures


def _from_facts(side: Side) -> Iterator[tuple[int, int, int, int, int]]:
    """Work out the figures that an older audit did not store."""
    for page in side.facts.html_pages():
        if is_whole(page.html):
            parts = (
                parts_of(page) | page.indexable * Part.INDEXABILITY.value | bool(page.alternates) * Part.HREFLANG.value
            )
            yield page.id, parts, page.html.main_word_count, 0, 0


def _reports(new: Side, cause: ChangedCause, part: str, ids: Bits) -> bool:
    """Whether a new cause is about the absence of this part, and nearly all of it is on these pages."""
    if cause.rule_id not in new.traits or part not in new.traits[cause.rule_id].parts:
        return False
    rows = (np.asarray(row.pages) for row in new.history.findings(cause.rule_id) if row.fields.cause_id == cause.id)
    pages = np.unique(np.concatenate([ids[:0], *rows]))
    return bool(np.isin(pages, ids).sum() >= max(1, _MIN_SHARE * min(cause.count, len(pages))))
