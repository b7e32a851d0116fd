"""Tracing histogram boosting, which has trees but does not make them public.

Its score steps at a few hundred thresholds an axis. Once those are found, each cell
between them needs one prediction at most, and the borders have square corners.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fitplot._inputs.estimator import is_a
from fitplot._inputs.window import spread
from fitplot.boundary.cuts import sample_axes
from fitplot.boundary.lattice import Edges, tile_lattice
from fitplot.boundary.marching import where
from fitplot.boundary.refining import Lattice, Seeds
from fitplot.boundary.steps import find_steps
from fitplot.boundary.subject import NoClosedFormError, Subject
from fitplot.boundary.tiling import Tiling

_SCOUTS = 8000  # most of which share a few large cells
_QUANTILES = ("averaged_inverted_cdf", "midpoint")  # in new and in older scikit-learn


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
        guesses = _likely_bins(subject, seeds.points)
        return _label(subject, find_steps(score_at, seeds.points, guesses), seeds)
    except NoClosedFormError:
        return None


def _likely_bins(subject: Subject, rows: np.ndarray) -> Iterator[Edges]:
    """Yield the thresholds that the model may use, if these are its training rows."""
    n_bins = subject.parts.final.max_bins
    percentiles = np.linspace(0, 100, n_bins + 1)[1:-1]

    def thresholds(values: np.ndarray, method: Any) -> np.ndarray:
        if len(distinct := np.unique(values)) <= n_bins:
            return (distinct[1:] + distinct[:-1]) / 2
        return np.unique(np.percentile(values, percentiles, method=method))

    if subject.window.is_linear:
        for method in _QUANTILES:
            yield [thresholds(values, method) for values in rows.T]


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
