"""Splits pages into a few bands by one column, for a chart's bars or a picture's colours."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from siteproof.model.lists.columns import ListColumn
from siteproof.server.dashboard.explorer.filters import Filter

_Counts = Mapping[Any, int]

_STEPS = 5  # The style sheet has this many shades, and _HUES colours.
_HUES = 6
_UNKNOWN = {"status": "No status", "indexable": "Not checked", "depth": "No path found", "template_name": "No template"}
EXCLUSIONS = {
    "noindex": "Noindex",
    "canonical": "Canonical elsewhere",
    "redirect": "Redirect",
    "refresh": "Meta refresh",
    "expired": "Expired",
    "status": "Status not 200",
}


class Band(NamedTuple):
    """Some pages. `filters` list exactly those, and `tone` is a class of the style sheet."""

    label: str
    tone: str
    filters: tuple[Filter, ...]
    pages: int


def bands_of(column: ListColumn, count_by: Callable[[str], _Counts], most: int = _HUES) -> list[Band]:
    """Return bands that have each page once. `count_by` counts pages by a column. A text has `most` values named."""
    name, counts = column.name, count_by(column.name)
    if name == "status":
        bands = _statuses(counts)
    elif name == "indexable":
        bands = _indexability(counts, count_by("not_indexable_because"))
    elif column.type == "boolean":
        answers = (("yes", "hue-1", True), ("no", "hue-2", False))
        bands = [Band(a.title(), tone, (Filter(name, "is", a),), counts.get(key, 0)) for a, tone, key in answers]
    elif name == "depth":
        steps = _ranges(name, counts, list(range(1, max(most, _HUES))), is_whole=True)
        bands = [one._replace(label=f"{one.label} {'click' if one.label == '1' else 'clicks'}") for one in steps]
    elif column.type in ("integer", "number"):
        bands = _ranges(name, counts, _edges(counts), is_whole=column.type == "integer")
    else:
        bands = _commonest(column, counts, most)
    unknown = _UNKNOWN.get(name, "None" if column.type == "text" else "Not known")
    bands.append(Band(unknown, "quiet", (Filter(name, "empty"),), counts.get(None, 0) + counts.get("", 0)))
    return [band for band in bands if band.pages]


def can_band(column: ListColumn) -> bool:
    """Whether pages share this column's values, so that its bands say something."""
    is_prose = column.name in ("title", "description", "h1", "lastmod", "template")
    return column.type in ("integer", "number", "boolean", "text") and not is_prose


def _statuses(counts: _Counts) -> list[Band]:
    def tone(status: int) -> str:
        return "plain" if status < 300 else "fair" if status < 400 else "bad" if status < 500 else "hue-6"

    known = sorted(status for status in counts if status is not None)
    if len(known) <= _HUES:
        return [Band(str(one), tone(one), (Filter("status", "is", str(one)),), counts[one]) for one in known]
    return [
        Band(f"{low // 100}xx", tone(low), _between("status", low, low + 100), _count_between(counts, low, low + 100))
        for low in sorted({status // 100 * 100 for status in known})
    ]


def _indexability(counts: _Counts, reasons: _Counts) -> list[Band]:
    bands = [Band("Indexable", "plain", (Filter("indexable", "is", "yes"),), counts.get(True, 0))]
    tones = ("hue-4", "hue-5", "fair", "hue-3", "hue-6", "bad")
    for (reason, label), tone in zip(EXCLUSIONS.items(), tones, strict=True):
        bands.append(Band(label, tone, (Filter("not_indexable_because", "is", reason),), reasons.get(reason, 0)))
    unexplained = (Filter("indexable", "is", "no"), Filter("not_indexable_because", "empty"))
    return [*bands, Band("Other reason", "high", unexplained, counts.get(False, 0) - sum(b.pages for b in bands[1:]))]


def _edges(counts: _Counts) -> list[float]:
    """Return round numbers that split the values into parts of about equal size."""
    values = sorted(value for value in counts if value is not None)
    if len(values) <= _STEPS:
        return list(dict.fromkeys(round(value, 4) for value in values[1:]))
    before = list(accumulate((counts[value] for value in values), initial=0))
    cuts = (
        next((value for value, pages in zip(values, before, strict=False) if pages >= share), values[-1])
        for share in (before[-1] * step / _STEPS for step in range(1, _STEPS))
    )
    return sorted({edge for cut in cuts if (edge := round(float(f"{cut:.2g}"), 4)) > values[0]})


def _ranges(name: str, counts: _Counts, edges: list[float], *, is_whole: bool) -> list[Band]:
    bands = []
    values = [value for value in counts if value is not None]
    for number, (low, high) in enumerate(pairwise([None, *edges, None])):
        inside = [value for value in values if _is_between(value, low, high)]
        filters = _between(name, low, high) or (Filter(name, "filled"),)
        if not inside:
            continue
        if is_whole and len(inside) == 1:
            label, filters = f"{inside[0]:,}", (Filter(name, "is", str(inside[0])),)
        elif high is None:
            label = f"{_figure(min(inside) if low is None else low, ',')} or more"
        elif low is None:
            label = f"Under {_figure(high, ',')}"
        else:
            label = f"{_figure(low, ',')} to {_figure(high - is_whole, ',')}"
        shade = 1 + round(number * (_STEPS - 1) / min(len(edges), _STEPS - 1)) if edges else 3
        bands.append(Band(label, f"shade-{min(shade, _STEPS + 1)}", filters, sum(counts[value] for value in inside)))
    return bands


def _commonest(column: ListColumn, counts: _Counts, most: int) -> list[Band]:
    name = column.name
    spellings: dict[str, str] = {}
    merged: Counter[str] = Counter()  # A filter ignores letter case.
    for value, count in counts.items():
        if value:
            merged[spellings.setdefault(value.lower(), value)] += count
    named = [pair for pair in merged.most_common() if pair[0] == pair[0].strip()][:most]
    bands = [
        Band(_label(value, column.choices), f"hue-{number % _HUES + 1}", (Filter(name, "is", value),), count)
        for number, (value, count) in enumerate(named)
    ]
    others = (Filter(name, "filled"), *(Filter(name, "not", value) for value, _ in named))
    label = f"{len(merged) - len(named):,} more"
    return [*bands, Band(label, "rest", others, merged.total() - sum(count for _, count in named))]


def _label(value: str, choices: Iterable[str]) -> str:
    return value.replace("_", " ").capitalize() if value in choices else value


def _between(name: str, low: float | None, high: float | None) -> tuple[Filter, ...]:
    limits = (("ge", low), ("lt", high))
    return tuple(Filter(name, operator, _figure(limit)) for operator, limit in limits if limit is not None)


def _count_between(counts: _Counts, low: float, high: float) -> int:
    return sum(count for value, count in counts.items() if value is not None and _is_between(value, low, high))


def _is_between(value: float, low: float | None, high: float | None) -> bool:
    return (low is None or value >= low) and (high is None or value < high)


def _figure(number: float, separator: str = "") -> str:
    return f"{number:{separator}.4f}".rstrip("0").removesuffix(".")
