"""The leaves of scikit-learn's trees as boxes that add to the classes' sums."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from fitplot._core.arrays import concatenated, midpoints
from fitplot._core.model.classifier import Classifier
from fitplot._core.model.splits import Splits
from fitplot._core.sampling import spread
from fitplot._core.types import Array, Bools, Floats, Ints
from fitplot._core.view.view import View
from fitplot.boundary.regions.arrays import flagged
from fitplot.boundary.regions.trees.corners import Lattice, even_lattice
from fitplot.boundary.regions.trees.cuts import Cuts

_POINTS_TRIED = 55  # for one at which a booster's scores are small
_FINITE_ODDS = (1e-16, 1 - 1e-16)  # the range of thresholds that have them


class Boxes(NamedTuple):
    """A box for each leaf and each class that it adds to, as most add to only one."""

    bounds: Ints  # (n, 4), as lines of the lattice: x0, y0, x1, y1
    shares: Array  # what it adds
    column: Ints  # of the class
    group: Ints  # in order: one number for each tree and class, whose boxes are apart

    def where(self, flags: Bools) -> "Boxes":
        return Boxes(*(part.compress(flags, axis=0) for part in self))


class _Leaves(NamedTuple):
    """The leaves that are in view, tree by tree."""

    node: Ints  # numbered through all trees
    bounds: Ints  # as those of `Boxes`
    tree: Ints


def adds_leaves(classifier: Classifier, splits: Splits) -> bool:
    """Whether the class with the largest sum over the trees' leaves wins."""
    if splits.sums == "steps":
        return classifier.score is not None
    if splits.sums == "votes":  # AdaBoost's probability is no share of the votes
        return not classifier.model.threshold
    return splits.sums == "shares"


def whole_bounds(lattice: Lattice) -> Ints:
    """Return the bounds of the box that covers a lattice."""
    x, y = lattice
    return np.array([0, 0, len(x) - 1, len(y) - 1])


def areas(bounds: Ints) -> Ints:
    """Count the cells within bounds (..., 4)."""
    x0, y0, x1, y1 = bounds.T
    return (x1 - x0) * (y1 - y0)


def read_leaves(
    classifier: Classifier, view: View, splits: Splits, cuts: Cuts, lattice: Lattice
) -> tuple[Boxes, Floats]:
    """Return the leaves in view, and what each class has before they add to it."""
    n_classes = len(classifier.model.classes)
    leaves = _walk(splits, cuts, lattice)
    if splits.sums == "steps":
        boxes = _step_boxes(splits, leaves, n_classes)
        start = _start_of_boosting(classifier, view, splits, cuts)
    else:
        boxes = _share_boxes(splits, leaves, n_classes)
        start = np.zeros(n_classes)

    # A moved threshold is a lead that one of the two classes needs over the other.
    threshold = classifier.model.threshold
    if threshold:
        if splits.sums != "steps":
            lead = (2 * threshold.value - 1) * len(splits.gains)
        elif threshold.is_probability:
            lead = logit(np.clip(threshold.value, *_FINITE_ODDS))
        else:
            lead = threshold.value
        start[1] += lead if threshold.is_for_first else -lead
    return boxes, start


def _start_of_boosting(
    classifier: Classifier, view: View, splits: Splits, cuts: Cuts
) -> Floats:
    """Return each class's constant: its score at any point, less the leaves there."""
    assert classifier.score
    points = spread(_POINTS_TRIED)
    scores = view.evaluate_unit(classifier.score, points)
    scores = scores.reshape(_POINTS_TRIED, -1)
    best = np.abs(scores).max(axis=1).argmin()  # huge leaves would round it away
    n_classes = len(classifier.model.classes)
    start = np.zeros(n_classes)
    start[-scores.shape[1] :] = scores[best]  # of two classes, only the second has one

    # With every cut pushed away from the point to the frame, its leaves alone are left.
    is_past = cuts.positions > points[best, cuts.axes]
    pushed = cuts._replace(positions=is_past.astype(float))
    there = _step_boxes(splits, _walk(splits, pushed, even_lattice(1)), n_classes)
    return start - np.bincount(there.column, there.shares, n_classes)


def _share_boxes(splits: Splits, leaves: _Leaves, n_classes: int) -> Boxes:
    """Make the boxes of leaves that add a share of each class, or a vote for one."""
    parts = []
    root = 0
    for tree, gains in enumerate(splits.gains):
        first, last = np.searchsorted(leaves.tree, [tree, tree + 1])
        shares = gains[leaves.node[first:last] - root].T  # (classes, leaves)
        column, leaf = flagged(shares != 0)
        group = tree * n_classes + column
        parts.append((leaves.bounds[first + leaf], shares[column, leaf], column, group))
        root += len(gains)
    return Boxes(*concatenated(parts))


def _step_boxes(splits: Splits, leaves: _Leaves, n_classes: int) -> Boxes:
    """Make the boxes of a booster, whose trees add to the classes' scores in turn.

    Of two classes, all add to the second's.
    """
    node, bounds, tree = leaves
    steps = np.concatenate(splits.gains)[node, 0]
    column = tree % n_classes if n_classes > 2 else np.ones_like(tree)
    return Boxes(bounds, steps, column, group=tree)


def _walk(splits: Splits, cuts: Cuts, lattice: Lattice) -> _Leaves:
    """Find the leaves in view by going down all trees at once, a level at a time."""
    sizes = list(map(len, splits.gains))
    roots = np.cumsum(sizes) - sizes
    left, right = splits.children + roots.repeat(sizes)
    children = np.where(cuts.left_is_low, [left, right], [right, left])  # low and high
    nearest_line = np.empty_like(cuts.axes)
    for axis, lines in enumerate(lattice):
        own = cuts.axes == axis
        nearest_line[own] = np.searchsorted(midpoints(lines), cuts.positions[own])
    is_split = splits.columns >= 0

    bounds = np.zeros((len(is_split), 4), dtype=np.intp)  # empty until it is reached
    bounds[roots] = whole_bounds(lattice)
    nodes = roots
    while len(nodes):
        nodes = nodes[is_split[nodes] & (areas(bounds.take(nodes, axis=0)) > 0)]

        # Each split parts its box into a low and a high one.
        start = cuts.axes[nodes]
        stop = start + 2
        line = nearest_line[nodes].clip(bounds[nodes, start], bounds[nodes, stop])
        low, high = children[:, nodes]
        bounds[low] = bounds[high] = bounds.take(nodes, axis=0)
        bounds[low, stop] = line
        bounds[high, start] = line
        nodes = np.append(low, high)

    leaves = np.flatnonzero(np.where(is_split, 0, areas(bounds)))
    tree = np.searchsorted(roots, leaves, "right") - 1
    return _Leaves(leaves, bounds.take(leaves, axis=0), tree)
