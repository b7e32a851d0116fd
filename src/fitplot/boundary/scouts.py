"""Looking for islands and slivers that hold no row of the data.

Neighbours and trees have stepped probabilities. Where two classes nearly tie, one
step makes a small region, which a lattice can miss however far it follows borders.
"""

import numpy as np

from fitplot._inputs.window import spread
from fitplot.boundary.classifier import as_columns
from fitplot.boundary.marching import CORNERS
from fitplot.boundary.subject import Subject

_CELLS = 32
_CANDIDATES, _SCOUTS = 24_000, 3000


def scouting_points(subject: Subject) -> np.ndarray:
    """Return points of the unit square, off any lattice, that check the tracing."""
    # Of a model from elsewhere, nothing is known: it may hide a tree or a checkerboard.
    all_over = spread(200 if subject.parts.is_familiar else 1500)
    return np.vstack([all_over, _doubtful_points(subject)])


def _doubtful_points(subject: Subject) -> np.ndarray:
    """Return points where a stepped model is least sure."""
    if (probability := subject.classifier.probability) is None:
        return np.empty((0, 2))
    nodes = np.indices((_CELLS + 1,) * 2).reshape(2, -1).T / _CELLS
    shares = subject.evaluate(probability, subject.window.to_data(nodes))
    shares = np.sort(as_columns(shares.astype(float), is_probability=True), axis=1)
    leads = (shares[:, -1] - shares[:, -2:].min(axis=1)).reshape(_CELLS + 1, -1)
    unsure = leads[leads < 0.999]
    if len(np.unique(unsure)) >= 0.9 * len(unsure):  # smooth, or never in doubt
        return np.empty((0, 2))
    corners = np.array([leads[i : i + _CELLS, j : j + _CELLS] for i, j in CORNERS])
    doubt = corners.min(axis=0) + corners.mean(axis=0)
    candidates = spread(_CANDIDATES)
    cells = (candidates * _CELLS).astype(np.intp) @ (_CELLS, 1)
    rank = doubt.ravel().argsort(kind="stable").argsort().astype(np.int16)
    return candidates[rank[cells].argsort(kind="stable")[:_SCOUTS]]
