"""Finding the lines along which a score steps, from its values alone."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fitplot._inputs.table import sample_rows
from fitplot._inputs.window import nearby_order, spread
from fitplot._roots import FREE_POINTS
from fitplot.boundary.lattice import Edges
from fitplot.boundary.subject import NoClosedFormError

_LINES = 2  # along each axis, on which steps are looked for
_STOPS, _CUTS = 128, 3  # on each of them
_CHECKS = 1000  # rows, and as many points all over
_WIDEST_CELL = 1 / 32  # in a wider one, two steps might cancel
_PRECISION = 2e-5  # of the window
_ROUNDING = 1e-11  # of a row's place, on its way to the unit square and back
_MOST_STRETCHES = 4000

Score = Callable[[np.ndarray], np.ndarray]


class _Stretches(NamedTuple):
    """Pieces of lines along an axis, and the scores at their ends."""

    a: np.ndarray
    b: np.ndarray
    at_a: np.ndarray
    at_b: np.ndarray

    def only(self, which: np.ndarray) -> "_Stretches":
        return _Stretches(*(part[which] for part in self))

    def plus(self, other: "_Stretches") -> "_Stretches":
        return _Stretches(*map(np.vstack, zip(self, other, strict=True)))

    def are_long(self) -> np.ndarray:
        return (self.b - self.a).max(axis=1) > _PRECISION

    def along(self, axis: int) -> tuple[np.ndarray, np.ndarray]:
        """Return where those that run along an axis begin and end, in order."""
        low, high = self.a[:, axis], self.b[:, axis]
        return np.sort(low[low < high]), np.sort(high[low < high])


def find_steps(score: Score, rows: np.ndarray, guesses: Iterable[Edges]) -> Edges:
    """Return the lines of the unit square between which a score is constant."""
    for guess in guesses:
        if _has_all_steps(score, guess):
            return [_edges(v, v, own) for v, own in zip(guess, rows.T, strict=True)]
    steps = _on_lines(score, rows)
    for _ in range(_CUTS):
        steps = _cut(score, steps, 2)
    places = np.where(steps.a == steps.b, -1, steps.a)
    steps = steps.only(np.unique(places, axis=0, return_index=True)[1])
    checks = np.vstack(
        [rows[sample_rows(np.arange(len(rows)), _CHECKS)], spread(_CHECKS)]
    )
    steps = steps.plus(_within_cells(score, steps, checks[nearby_order(checks)]))
    while n_long := np.count_nonzero(steps.are_long()):
        if n_long > _MOST_STRETCHES:
            raise NoClosedFormError("its score has too many steps")
        steps = _cut(score, steps, min(2 + FREE_POINTS // int(n_long), 32))
    return [_edges(*steps.along(axis), rows[:, axis]) for axis in (0, 1)]


def _has_all_steps(score: Score, lines: Edges) -> bool:
    """Try a cell in every row and column between the lines, and some all over."""
    places = spread(max(map(len, lines)) + 1)
    places[:, 1] = places[places[:, 1].argsort().argsort(), 0]
    even = [
        np.interp(v, np.linspace(0, 1, len(own) + 2), np.r_[0, own, 1])
        for v, own in zip(places.T, lines, strict=True)
    ]
    points = np.vstack([np.column_stack(even), spread(_CHECKS // 8)])
    blurred = [(own - _PRECISION / 2, own + _PRECISION / 2) for own in lines]
    stairs = _stairs(blurred, points[nearby_order(points)])
    values = _scores(score, stairs[::2, (stairs[0] < stairs[-1]).all(axis=1)])
    return bool((values == values[0]).all())


def _on_lines(score: Score, rows: np.ndarray) -> _Stretches:
    """Thresholds are quantiles of the training data, for which the rows stand in."""
    rows = np.vstack([rows, spread(len(rows) // 6 + 16)])
    across = np.quantile(rows, (np.arange(_LINES) + 0.5) / _LINES, axis=0)
    along = np.quantile(rows, np.linspace(0, 1, _STOPS), axis=0)
    along[[0, -1]] = [[0], [1]]
    stops = np.tile(across, (_STOPS, 2, 1, 1))
    stops[:, 0, :, 0], stops[:, 1, :, 1] = along[:, :1], along[:, 1:]
    stops = stops.reshape(_STOPS, -1, 2)
    return _stepping(stops, _scores(score, stops))


def _stairs(
    known: list[tuple[np.ndarray, np.ndarray]], points: np.ndarray
) -> np.ndarray:
    """Go from a corner of each point's cell, through the point, to the opposite one."""
    sides, inner = [], []
    for (low, high), own in zip(known, points.T, strict=True):
        gap = np.searchsorted(high, own)
        start = np.minimum(own // _WIDEST_CELL * _WIDEST_CELL, 1 - _WIDEST_CELL)
        ends = np.append(0, high)[gap], np.append(low, 1)[gap]
        sides.append(np.clip(ends, start, start + _WIDEST_CELL))
        inner.append(np.minimum(own, sides[-1][1]))
    ((x0, x1), (y0, y1)), (x, y) = sides, inner
    return np.array([(x0, y0), (x, y0), (x, y), (x1, y), (x1, y1)]).swapaxes(1, 2)


def _within_cells(score: Score, known: _Stretches, points: np.ndarray) -> _Stretches:
    """Find steps that no line has crossed, between points and their cells' sides."""
    stairs = _stairs([known.along(axis) for axis in (0, 1)], points)
    values = _scores(score, stairs[::2])
    if not (differ := (values != values[0]).any(axis=(0, 2))).any():
        return known.only(np.arange(0))
    stairs, values = stairs[:, differ], values[:, differ]
    turns = _scores(score, stairs[1::2])
    return _stepping(stairs, np.insert(values, [1, 2], turns, axis=0))


def _cut(score: Score, steps: _Stretches, pieces: int) -> _Stretches:
    """Cut the long stretches, and keep each piece that holds a step."""
    if not (is_long := steps.are_long()).any():
        return steps
    a, b, at_a, at_b = steps.only(is_long)
    stops = np.linspace(a, b, pieces + 1)
    values = np.concatenate([[at_a], _scores(score, stops[1:-1]), [at_b]])
    return steps.only(~is_long).plus(_stepping(stops, values))


def _scores(score: Score, stops: np.ndarray) -> np.ndarray:
    """Score (stop, line, 2) a line at a time, which trees answer faster."""
    values = score(stops.swapaxes(0, 1).reshape(-1, 2))
    return values.reshape(stops.shape[1], len(stops), -1).swapaxes(0, 1)


def _stepping(stops: np.ndarray, values: np.ndarray) -> _Stretches:
    """Return the stretches between the stops of lines that differ in their scores."""
    line, k = np.nonzero((values[1:] != values[:-1]).any(axis=2).T)
    return _Stretches(
        stops[k, line], stops[k + 1, line], values[k, line], values[k + 1, line]
    )


def _edges(low: np.ndarray, high: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Put a line within each pair, above any row there: it may be on the threshold."""
    is_first = low >= np.append(0, high[:-1])  # pairs that overlap found the same step
    low, high = low[is_first], high[is_first]
    rows = np.append(0, np.sort(rows))
    highest = rows[np.searchsorted(rows, high + _ROUNDING) - 1]
    lines = np.maximum((low + high) / 2, highest + _ROUNDING)
    return np.unique(np.append(lines.clip(0, 1), [0, 1]))
