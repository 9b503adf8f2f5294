"""Places the nodes and lines of the link map. Each node has a row to itself, so that no two labels can collide."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_Point = tuple[float, float]

_ROW = 54
_MIN_RADIUS = 7
_MAX_RADIUS = 23
_WIDE = 1040
_NARROW = 340
_NARROW_X = 124
_STRONGEST = 2  # So many of each node's outgoing lines always show. The others show while it is pointed at.


class Spot(NamedTuple):
    x: float
    y: float
    radius: float
    side: int  # 1 if its label is on the right, and -1 if on the left.


class Line(NamedTuple):
    source: int
    target: int
    links: int
    path: str
    arrow: str
    width: float
    is_strong: bool


class Layout(NamedTuple):
    width: int
    height: int
    letters: int  # How many fit in a label.
    spots: list[Spot]
    lines: list[Line]


def ring(pages: Sequence[int], links: NDArray[np.int64]) -> Layout:
    """Place the nodes clockwise on a ring, with the lines bent towards its centre."""
    on_right = (len(pages) + 1) // 2
    height = max(on_right, 4) * _ROW + 20
    centre, half_width = (_WIDE / 2, height / 2), min(250, 40 * on_right + 90)
    spots = []
    for number, radius in enumerate(_radii(pages)):
        side, place, rows = (1, number, on_right) if number < on_right else (-1, len(pages) - 1 - number, 0)
        down = (place + 0.5) / (rows or len(pages) - on_right) * 2 - 1
        x = centre[0] + side * half_width * sqrt(1 - 0.9 * down * down)
        spots.append(Spot(round(x, 1), round(centre[1] + down * (height / 2 - 10), 1), radius, side))

    def bend(start: Spot, end: Spot) -> _Point:
        # The sideways push keeps the two directions between a pair apart.
        x = 0.35 * (start.x + end.x) / 2 + 0.65 * centre[0] + 0.07 * (end.y - start.y)
        return x, 0.35 * (start.y + end.y) / 2 + 0.65 * centre[1] - 0.07 * (end.x - start.x)

    lines = [_line(*found, spots, bend(spots[found[0]], spots[found[1]])) for found in _connections(links)]
    return Layout(_WIDE, height, 32, spots, lines)


def column(pages: Sequence[int], links: NDArray[np.int64]) -> Layout:
    """Place the nodes under each other, with the lines as arcs on their left, for a phone."""
    spots = [Spot(_NARROW_X, (number + 0.5) * _ROW, radius, 1) for number, radius in enumerate(_radii(pages))]

    def bend(start: Spot, end: Spot) -> _Point:
        reach = 40 + 180 * sqrt(abs(end.y - start.y) / (len(spots) * _ROW)) + (14 if end.y < start.y else 0)
        return _NARROW_X - reach, (start.y + end.y) / 2

    lines = [_line(*found, spots, bend(spots[found[0]], spots[found[1]])) for found in _connections(links)]
    return Layout(_NARROW, len(spots) * _ROW, 24, spots, lines)


def _radii(pages: Sequence[int]) -> list[float]:
    most = max([*pages, 20])
    return [round(_MIN_RADIUS + (_MAX_RADIUS - _MIN_RADIUS) * sqrt((count - 1) / most), 1) for count in pages]


def _connections(links: NDArray[np.int64]) -> list[tuple[int, int, int, float, bool]]:
    """Return each pair of nodes with its links, its line's width, and whether it always shows.

    A menu links every part of a site to every other, and so many lines would show nothing. A node's strongest
    incoming line shows too, or it would look cut off.
    """
    between = links.copy()
    np.fill_diagonal(between, 0)
    if not between.any():
        return []
    numbers = np.arange(len(between))
    is_strong = np.zeros(between.shape, dtype=bool)
    is_strong[numbers[:, None], np.argsort(-between, axis=1, kind="stable")[:, :_STRONGEST]] = True
    is_strong[between.argmax(axis=0), numbers] = True
    most = max(int(between.max()), 10)
    return [
        (source, target, count, round(0.8 + 5 * sqrt(count / most), 1), bool(is_strong[source, target]))
        for source, target in np.argwhere(between).tolist()
        for count in [int(between[source, target])]
    ]


def _line(source: int, target: int, links: int, width: float, is_strong: bool, spots: list[Spot], bend: _Point) -> Line:
    start, end, size = spots[source], spots[target], 5 + width
    first, tip = _towards(start, bend, start.radius + 1), _towards(end, bend, end.radius + 2)
    last = _towards(end, bend, end.radius + 2 + size)
    across = ((tip[1] - last[1]) * 0.55, (last[0] - tip[0]) * 0.55)
    corners = (tip, (last[0] + across[0], last[1] + across[1]), (last[0] - across[0], last[1] - across[1]))
    path = f"M{_text(first)}Q{_text(bend)} {_text(last)}"
    return Line(source, target, links, path, " ".join(map(_text, corners)), width, is_strong)


def _towards(spot: Spot, point: _Point, distance: float) -> _Point:
    scale = distance / (hypot(point[0] - spot.x, point[1] - spot.y) or 1)
    return spot.x + (point[0] - spot.x) * scale, spot.y + (point[1] - spot.y) * scale


def _text(point: _Point) -> str:
    return f"{point[0]:.0f},{point[1]:.0f}"
