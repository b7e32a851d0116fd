"""Tracing histogram boosting, which has trees but does not make them public.

Its score steps at a few hundred thresholds an axis. Once those are found, each cell
between them needs one prediction at most, and the borders have square corners.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fitplot._inputs.estimator import is_a
from fitplot._inputs.window import spread
from fitplot.boundary.cuts import sample_axes
from fitplot.boundary.lattice import Edges, tile_lattice
from fitplot.boundary.marching import where
from fitplot.boundary.refining import Lattice, Seeds
from fitplot.boundary.subject import NoClosedFormError, Subject
from fitplot.boundary.tiling import Tiling

_LINES = 4  # along each axis, on which steps are looked for
_STOPS, _HALVINGS = 128, 3  # on each of them
_PRECISION = 2e-5  # of the window
_SCOUTS = 8000  # most of which share a few large cells
_MOST_STEPS = 1000  # on both axes together

Score = Callable[[np.ndarray], np.ndarray]


def tile_hidden_trees(subject: Subject, seeds: Seeds) -> Tiling | None:
    """Return the regions, or None unless the score steps along the axes."""
    final = subject.parts.final
    if not is_a(final, "HistGradientBoostingClassifier"):
        return None

    def score_at(unit: np.ndarray) -> np.ndarray:
        values = subject.evaluate(
            lambda rows: final.decision_function(subject.parts.transform(rows)),
            subject.window.to_data(unit),
        )
        return values.reshape(len(unit), -1)

    try:
        sample_axes(subject, range(final.n_features_in_))
        return _label(subject, _find_edges(score_at, seeds.points), seeds)
    except NoClosedFormError:
        return None


class _Stretches(NamedTuple):
    """Short lines along an axis, and the scores at their ends."""

    a: np.ndarray
    b: np.ndarray
    at_a: np.ndarray
    at_b: np.ndarray

    def only(self, which: np.ndarray) -> "_Stretches":
        return _Stretches(*(part[which] for part in self))

    def stepping(self) -> "_Stretches":
        return self.only((self.at_a != self.at_b).any(axis=1))

    def halved(self, score: Score) -> "_Stretches":
        """Keep each half of the long ones that holds a step."""
        a, b, at_a, at_b = self
        middle, at_middle = b.copy(), at_b.copy()
        if (is_long := self.are_long()).any():
            middle[is_long] = (a + b)[is_long] / 2
            at_middle[is_long] = score(middle[is_long])
        halves = ((a, middle), (middle, b), (at_a, at_middle), (at_middle, at_b))
        return _Stretches(*map(np.vstack, halves)).stepping()

    def are_long(self) -> np.ndarray:
        return (self.b - self.a).max(axis=1) > _PRECISION


def _find_edges(score: Score, rows: np.ndarray) -> Edges:
    """Look for steps on several lines, and then close in on each along one."""
    steps = _first_stretches(score, rows).stepping()
    for _ in range(_HALVINGS):
        steps = steps.halved(score)
    places = np.where(steps.a == steps.b, -1, steps.a)
    steps = steps.only(np.unique(places, axis=0, return_index=True)[1])
    while steps.are_long().any():
        if len(steps.a) > _MOST_STEPS:
            raise NoClosedFormError("its score has too many steps")
        steps = steps.halved(score)
    return [
        _edges(low[low < high], high[low < high], values)
        for low, high, values in zip(steps.a.T, steps.b.T, rows.T, strict=True)
    ]


def _edges(low: np.ndarray, high: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Put a line within each pair, above any row there: it may be on the threshold."""
    rows = np.append(0, np.sort(rows))
    low = np.maximum(low, rows[np.searchsorted(rows, high) - 1])
    return np.unique(np.append((low + high) / 2, [0, 1]))


def _first_stretches(score: Score, rows: np.ndarray) -> _Stretches:
    """Thresholds are quantiles of the training data, for which the rows stand in."""
    rows = np.vstack([rows, spread(len(rows) // 6 + 16)])
    across = np.quantile(rows, (np.arange(_LINES) + 0.5) / _LINES, axis=0)
    along = np.quantile(rows, np.linspace(0, 1, _STOPS), axis=0)
    along[[0, -1]] = [[0], [1]]
    probes = np.tile(across[None, :, None], (2, 1, len(along), 1))
    probes[0, ..., 0], probes[1, ..., 1] = along.T
    probes = probes.reshape(-1, 2)
    values = score(probes)
    starts = np.flatnonzero(np.arange(1, len(probes) + 1) % len(along))
    return _Stretches(
        probes[starts], probes[starts + 1], values[starts], values[starts + 1]
    )


def _label(subject: Subject, edges: Edges, seeds: Seeds) -> Tiling | None:
    """Trace a square in which all cells are equally large."""
    centres = [(axis[1:] + axis[:-1]) / 2 for axis in edges]
    shape = np.array([len(axis) for axis in centres])
    table = np.full(shape, -1)

    def classify(even: np.ndarray) -> np.ndarray:
        cells = tuple(np.minimum(even * shape, shape - 1).astype(np.intp).T)
        is_new = np.zeros(shape, dtype=bool)
        is_new[cells] = table[cells] < 0
        i, j = where(is_new)
        table[i, j] = subject.classify(np.column_stack([centres[0][i], centres[1][j]]))
        return table[cells]

    def evened(unit: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [
                np.interp(v, e, np.linspace(0, 1, len(e)))
                for v, e in zip(unit.T, edges, strict=True)
            ]
        )

    lattice = Lattice(classify, evened(np.vstack([seeds.points, spread(_SCOUTS)])))
    if not lattice.refine_to(shape.max(), lattice.scouts):
        return None
    nodes = (-(-np.arange(n) * lattice.size // n) for n in shape)
    guesses = lattice.codes[np.ix_(*nodes)]
    return tile_lattice(np.where(table < 0, guesses, table), edges)
