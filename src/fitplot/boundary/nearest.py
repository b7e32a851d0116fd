"""The exact regions of one nearest neighbour: Voronoi cells, cut by the plane.

Less a term that all share, the squared distance to each training row is linear in the
picture. The cells are where each of those planes is lowest.
"""

from copy import copy
from typing import Any

import numpy as np
import shapely
from scipy.spatial import ConvexHull, QhullError

from fitplot._inputs.estimator import is_a
from fitplot.boundary.subject import NoClosedFormError, Subject
from fitplot.boundary.tiling import Tiling, overlay

MOST_ROWS = 10_000  # in the fit
# Three give each plane, and the others check that it is one.
_ANCHORS = np.array([(0, 0), (1, 0), (0, 1), (1, 1), (0.37, 0.61)])
# Seen from the middle of the square, its four sides and a floor far below.
_WALLS = np.array([(2, 0, 0), (-2, 0, 0), (0, 2, 0), (0, -2, 0), (0, 0, -1)])


def asks_one_neighbour(subject: Subject) -> bool:
    final = subject.parts.final
    return (
        is_a(final, "KNeighborsClassifier")
        and final.n_neighbors == 1
        and final.effective_metric_ == "euclidean"
        and len(subject.plane.names) == 2
    )


def tile_nearest(subject: Subject) -> Tiling:
    """Tile the unit square, which stands for a window with linear axes."""
    if subject.parts.final.n_samples_fit_ > MOST_ROWS:
        raise NoClosedFormError(f"it was fitted on more than {MOST_ROWS:,} rows")
    planes = _planes(subject)
    ends, rows = _cell_sides(planes)
    owners, which = np.unique(rows.ravel(), return_inverse=True)
    middles = ends.mean(axis=1).repeat(2, axis=0)
    sums = np.column_stack([np.bincount(which, values) for values in middles.T])
    centres = sums / np.bincount(which)[:, None]
    _check_twins(subject, planes, owners[1:], centres[1:])
    codes = subject.classify(centres)[which].reshape(-1, 2)
    is_border = (codes[:, 0] != codes[:, 1]) & (rows >= 0).all(axis=1)
    return overlay(shapely.linestrings(ends[is_border]), subject.classify, 1e-9)


def _check_twins(
    subject: Subject, planes: np.ndarray, owners: np.ndarray, centres: np.ndarray
) -> None:
    """Refuse equal rows of unlike class: which one counts can vary within a cell."""
    keys = planes.round(11) @ (1, np.e, np.pi)
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    if not (is_twin := sizes[group[owners]] > 1).any():
        return
    jury = copy(subject.parts.final).set_params(
        n_neighbors=int(sizes.max()), weights=lambda d: 1.0 * (d <= d[:, :1] * 1.000001)
    )
    shares = subject.evaluate(
        lambda X: jury.predict_proba(subject.parts.transform(X)),
        subject.window.to_data(centres[is_twin]),
    )
    if shares.max(axis=1).min() < 1:
        raise NoClosedFormError("it was fitted on equal rows of unlike class")


def _planes(subject: Subject) -> np.ndarray:
    """Return each row's slopes along x and y, and its height in the middle."""
    final = subject.parts.final

    def squared_distances(X: Any) -> np.ndarray:
        seen = subject.parts.transform(X)
        distances, rows = final.kneighbors(seen, final.n_samples_fit_)
        return np.take_along_axis(distances, rows.argsort(axis=1), axis=1) ** 2.0

    heights = subject.evaluate(squared_distances, subject.window.to_data(_ANCHORS))
    heights = heights - heights.mean(axis=1, keepdims=True)
    heights = heights / (np.abs(heights).max() or 1)
    slopes = heights[1:3] - heights[0]
    bend = np.abs(heights[0] + _ANCHORS @ slopes - heights).max()
    if not bend < max(1e-9, 100 * subject.window.precision(subject.plane)):
        raise NoClosedFormError("its distances are bent by a step before it")
    return np.column_stack([*slopes, heights[0] + slopes.mean(axis=0)])


def _cell_sides(planes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of each side, and the two rows that it parts (-1 is outside).

    The space under all planes is convex. Its dual has a point for each plane, and the
    hull of those has a face for each corner of the cells.
    """
    slopes, heights = planes[:, :2], planes[:, 2:] - planes[:, 2].min() + 4
    duals = np.column_stack([-slopes, np.ones(len(planes))]) / heights
    try:
        hull = ConvexHull(np.vstack([duals, _WALLS]))
    except QhullError as error:
        raise NoClosedFormError("its rows' cells are too thin to compute") from error
    corners = 0.5 - hull.equations[:, :2] / hull.equations[:, 3:]
    corners = np.where(
        np.abs(corners - corners.round()) < 1e-9, corners.round(), corners
    )
    face, k = np.nonzero(hull.neighbors > np.arange(len(corners))[:, None])
    rows = hull.simplices[face[:, None], (k[:, None] + (1, 2)) % 3]
    ends = corners[np.column_stack([face, hull.neighbors[face, k]])]
    rows = np.where(rows < len(planes), rows, -1)
    is_side = (rows >= 0).any(axis=1)
    return ends[is_side], rows[is_side]
