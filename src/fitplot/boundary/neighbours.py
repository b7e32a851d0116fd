"""Reading a nearest-neighbour classifier, to construct its regions.

Less a term that all share, the squared distance to each training row is linear in the
picture. So each row is a plane, and the lowest few planes vote.
"""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from fitplot._inputs.estimator import is_a
from fitplot.boundary.bisectors import border_segments
from fitplot.boundary.subject import NoClosedFormError, Subject
from fitplot.boundary.tiling import Tiling, assemble
from fitplot.boundary.voters import Voters

MOST_ROWS = 5000  # in the fit
# Three give each plane, and the others check that it is one.
_ANCHORS = np.array([(0, 0), (1, 0), (0, 1), (1, 1), (0.3719, 0.6137)])
_BITS = 48  # of a share, each of which names a row


def counts_neighbours(subject: Subject) -> bool:
    """Whether the model gives one vote to each of the rows nearest by a ruler."""
    final = subject.parts.final
    return (
        is_a(final, "KNeighborsClassifier")
        and subject.parts.is_familiar  # a subclass may find its neighbours otherwise
        and (final.weights in (None, "uniform") or final.n_neighbors == 1)
        and final.n_neighbors <= final.n_samples_fit_
        and final.effective_metric_ == "euclidean"
        and subject.parts.thresholded is None
        and len(subject.plane.names) == 2
    )


def tile_neighbours(subject: Subject) -> Tiling:
    """Tile the unit square, which stands for a window with linear axes."""
    final = subject.parts.final
    if final.n_samples_fit_ > MOST_ROWS:
        raise NoClosedFormError(f"it was fitted on more than {MOST_ROWS:,} rows")
    answers = _ask(subject, lambda jury, X: np.stack(jury.kneighbors(X), 1), _ANCHORS)
    distances, rows = answers[:, 0], answers[:, 1].astype(np.intp)
    by_row = np.take_along_axis(distances, rows.argsort(axis=1), axis=1)
    planes = _planes(subject, by_row[:, rows[-1]] ** 2)
    segments = border_segments(Voters.of(planes, _classes(subject), final.n_neighbors))
    codes = subject.classifier.column_codes(len(final.classes_))
    only_code = 0 if len(segments.ends) else int(subject.classify(_ANCHORS[-1:])[0])
    return assemble(segments._replace(sides=codes[segments.sides]), only_code)


def _ask(subject: Subject, ask: Callable[..., Any], unit: np.ndarray) -> np.ndarray:
    """Question a copy of the model to which every row is a neighbour."""
    jury = copy(subject.parts.final)
    jury.n_neighbors, jury.n_jobs = jury.n_samples_fit_, None
    return subject.evaluate(
        lambda X: ask(jury, subject.parts.transform(X)), subject.window.to_data(unit)
    )


def _classes(subject: Subject) -> np.ndarray:
    """Return the rows' classes, in order of their distance from the last anchor.

    They are not public. But with powers of two for weights, the bits of each class's
    share tell which rows belong to it.
    """
    n = subject.parts.final.n_samples_fit_
    question, bit = np.divmod(np.arange(n), _BITS)
    weights = np.zeros((question[-1] + 1, n))
    weights[question, np.arange(n)] = 2.0**bit
    unused = iter(weights)  # wide rows are asked in several batches

    def vote(jury: Any, X: Any) -> np.ndarray:
        jury.weights = lambda asked: np.array([next(unused) for _ in asked])
        return jury.predict_proba(X)

    shares = _ask(subject, vote, _ANCHORS[-1:].repeat(len(weights), axis=0))
    sums = np.rint(shares * weights.sum(axis=1, keepdims=True)).astype(np.int64)
    return (sums[question] >> bit[:, None] & 1).argmax(axis=1)


def _planes(subject: Subject, heights: np.ndarray) -> np.ndarray:
    """Return the rows' slopes along x and y, and their heights at the origin."""
    heights = heights - heights.mean(axis=1, keepdims=True)
    heights = heights / (np.abs(heights).max() or 1)
    slopes = heights[1:3] - heights[0]
    bend = np.abs(heights[0] + _ANCHORS @ slopes - heights).max()
    if not bend < max(1e-9, 100 * subject.window.precision(subject.plane)):
        raise NoClosedFormError("its distances are bent by a step before it")
    return np.vstack([slopes, heights[0]])
