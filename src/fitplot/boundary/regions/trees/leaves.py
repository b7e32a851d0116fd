"""The leaves of scikit-learn's trees as boxes, each with a share for every class."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from fitplot._core.model import Model
from fitplot._core.model.classifier import Classifier
from fitplot._core.model.splits import Splits
from fitplot._core.types import Array, Bools, Floats, Ints
from fitplot._core.view import View
from fitplot.boundary.regions.trees.corners import Lines

ANYWHERE = 0.371  # of a side; not a round number, at which a feature may be 0
_MOST_BOOSTED_SHARES = 100_000  # trees times classes, as each tree serves one class


class Cuts(NamedTuple):
    """Splits in the unit square. One that misses it lies at 0 or 1."""

    axes: Ints
    positions: Floats
    left_is_low: Bools


class Boxes(NamedTuple):
    """Leaves, between lines of the lattice."""

    bounds: Ints  # (n, 4): x0, y0, x1, y1
    shares: Array  # (n, classes)
    tree: Ints  # in order


def adds_leaves(classifier: Classifier, splits: Splits) -> bool:
    """Whether the class with the largest sum over the trees' leaves wins."""
    final = classifier.model.final
    if not (splits.values and hasattr(final, "classes_")):
        return False
    if not _is_boosted(classifier.model):
        return not hasattr(final, "learning_rate")  # AdaBoost's trees vote with weights
    n_shares = len(splits.values) * len(final.classes_)
    return n_shares <= _MOST_BOOSTED_SHARES and classifier.score is not None


def read_leaves(
    classifier: Classifier, view: View, splits: Splits, cuts: Cuts, lines: Lines
) -> tuple[Boxes, Floats]:
    """Return the leaves in view, and what each class has before they add to it."""
    model, moved = classifier.model, classifier.model.threshold
    leaves, bounds, tree = _walk(splits, cuts, lines)
    start = np.zeros(len(model.final.classes_))
    sign = -1 if moved and moved.is_for_first else 1
    if not _is_boosted(model):
        if moved:
            start[1] = sign * (1 - 2 * moved.value) * len(splits.values)
        return Boxes(bounds, _votes(model, splits)[leaves], tree), start
    # Boosting starts from a constant: its score at any point, less the leaves there.
    assert classifier.score
    scores = view.evaluate(classifier.score, view.to_data(np.full((1, 2), ANYWHERE)))
    start[-scores.size :] = scores.ravel()
    at_point = cuts._replace(positions=(cuts.positions > ANYWHERE).astype(float))
    there, _, its_tree = _walk(splits, at_point, [np.arange(2)] * 2)
    start -= _boosts(model, splits, there, its_tree).sum(axis=0)
    if moved:
        log_odds = logit(np.clip(moved.value, 1e-16, 1 - 1e-16))
        start[1] -= sign * (log_odds if moved.is_probability else moved.value)
    return Boxes(bounds, _boosts(model, splits, leaves, tree), tree), start


def _is_boosted(model: Model) -> bool:
    return hasattr(model.final, "n_trees_per_iteration_")


def _votes(model: Model, splits: Splits) -> Floats:
    """Return each node's class shares. A bagged tree may have met only some classes."""
    n, values = len(model.final.classes_), list(splits.values)
    for k, own in enumerate(splits.values):
        if own.shape[1] < n:
            values[k] = own @ np.eye(n)[model.final.estimators_[k].classes_.astype(int)]
    return np.vstack(values)


def _boosts(model: Model, splits: Splits, leaves: Ints, tree: Ints) -> Floats:
    """Each tree adds to the score of one class; of two classes, to the second's."""
    final, n = model.final, len(model.final.classes_)
    # Histogram boosting has already scaled its leaves by the rate.
    rate = final.learning_rate if hasattr(final, "init_") else 1
    steps = rate * np.concatenate(splits.values)[leaves]
    return steps * np.eye(n)[tree % n if n > 2 else 1]


def _walk(splits: Splits, cuts: Cuts, lines: Lines) -> tuple[Ints, Ints, Ints]:
    """Go down all trees at once, a level at a time. Return leaves, bounds and trees."""
    sizes = np.array([len(own) for own in splits.values])
    level = roots = sizes.cumsum() - sizes
    children = np.array(splits.children) + roots.repeat(sizes)
    nearest = np.empty(len(cuts.axes), dtype=np.intp)  # the line of each split
    for k, own in enumerate(lines):
        on_axis = cuts.axes == k
        nearest[on_axis] = np.searchsorted(
            (own[1:] + own[:-1]) / 2, cuts.positions[on_axis]
        )
    bounds = np.tile([0, 0, len(lines[0]) - 1, len(lines[1]) - 1], (len(roots), 1))
    leaves, boxes = [], []
    while len(level):
        is_leaf = splits.columns[level] < 0
        leaves.append(level[is_leaf])
        boxes.append(bounds.compress(is_leaf, axis=0))
        level, low = level[~is_leaf], bounds.compress(~is_leaf, axis=0)
        high, row, axis = low.copy(), np.arange(len(level)), cuts.axes[level]
        low[row, axis + 2] = np.minimum(low[row, axis + 2], nearest[level])
        high[row, axis] = np.maximum(high[row, axis], nearest[level])
        side, bounds = cuts.left_is_low[level].astype(np.intp), np.vstack([low, high])
        level = np.append(children[1 - side, level], children[side, level])
        in_view = (bounds[:, 0] < bounds[:, 2]) & (bounds[:, 1] < bounds[:, 3])
        level, bounds = level[in_view], bounds.compress(in_view, axis=0)
    found = np.concatenate(leaves)
    order = np.argsort(found)
    tree = np.searchsorted(roots, found[order], "right") - 1
    return found[order], np.vstack(boxes).take(order, axis=0), tree
