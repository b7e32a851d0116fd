"""The leaves of scikit-learn's trees as boxes, each with a share for every class."""

from typing import Any, NamedTuple

import numpy as np

from fitplot._inputs.estimator import Parts
from fitplot._inputs.splits import member_trees
from fitplot.boundary.cuts import Cuts
from fitplot.boundary.lattice import Edges
from fitplot.boundary.scores import probability_threshold

_MOST_BOOSTED_SHARES = 100_000  # trees times classes, as each tree serves one class


class Nodes(NamedTuple):
    """The nodes of all trees, numbered through."""

    roots: np.ndarray
    children: np.ndarray  # (n, 2), -1 at a leaf
    shares: np.ndarray  # (n, classes)
    head_start: np.ndarray  # what each class has before any tree adds to it


class Boxes(NamedTuple):
    """Leaves, between lines of the lattice."""

    bounds: np.ndarray  # (n, 4): x0, y0, x1, y1
    shares: np.ndarray
    tree: np.ndarray  # in order


def adds_leaves(parts: Parts) -> bool:
    """Whether the class with the largest sum over the trees' leaves wins."""
    model = parts.final
    if not (hasattr(model, "classes_") and (trees := member_trees(model))):
        return False
    if not hasattr(model, "learning_rate"):
        return True
    return (
        getattr(model, "init", "AdaBoost") is None  # it starts from the classes' priors
        and parts.thresholded is None
        and len(trees) * len(model.classes_) <= _MOST_BOOSTED_SHARES
    )


def read_nodes(parts: Parts, trees: list[Any]) -> Nodes:
    """Gather the trees' nodes."""
    sizes = np.array([tree.tree_.node_count for tree in trees])
    roots = sizes.cumsum() - sizes
    left = np.concatenate([tree.tree_.children_left for tree in trees])
    right = np.concatenate([tree.tree_.children_right for tree in trees])
    children = np.where(left < 0, -1, np.array([left, right]) + roots.repeat(sizes)).T
    read = _boosted_shares if hasattr(parts.final, "init_") else _averaged_shares
    return Nodes(roots, children, *read(parts, trees, sizes))


def _averaged_shares(
    parts: Parts, trees: list[Any], sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    shares = np.zeros((sizes.sum(), len(parts.final.classes_)))
    for tree, own in zip(trees, np.split(shares, sizes.cumsum()[:-1]), strict=True):
        # A bagged tree may have met only some classes, which it knows by number.
        has_all = len(tree.classes_) == shares.shape[1]
        seen = slice(None) if has_all else tree.classes_.astype(np.intp)
        own[:, seen] = tree.tree_.value[:, 0]
    head_start = np.zeros(shares.shape[1])
    if cut := probability_threshold(parts):
        head_start[1] = (1 - 2 * cut) * len(trees)
    return shares, head_start


def _boosted_shares(
    parts: Parts, trees: list[Any], sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each tree adds to the score of one class; of two classes, to the second's."""
    model, n = parts.final, len(parts.final.classes_)
    values = np.concatenate([tree.tree_.value for tree in trees])[:, 0, 0]
    code = np.arange(len(trees)) % n if n > 2 else np.ones(len(trees), dtype=np.intp)
    shares = np.zeros((len(values), n))
    shares[np.arange(len(values)), code.repeat(sizes)] = model.learning_rate * values
    priors = np.log(model.init_.class_prior_.clip(np.finfo(float).eps))
    return shares, priors / (2 if model.loss == "exponential" else 1)


def leaf_boxes(nodes: Nodes, cuts: Cuts, lines: np.ndarray, edges: Edges) -> Boxes:
    """Walk down all trees at once, a level at a time."""
    level = nodes.roots
    bounds = np.tile([0, 0, len(edges[0]) - 1, len(edges[1]) - 1], (len(level), 1))
    leaves, boxes = [], []
    while len(level):
        is_leaf = nodes.children[level, 0] < 0
        leaves.append(level[is_leaf])
        boxes.append(bounds.compress(is_leaf, axis=0))
        level, low = level[~is_leaf], bounds.compress(~is_leaf, axis=0)
        high, row, axis = low.copy(), np.arange(len(level)), cuts.axes[level]
        low[row, axis + 2] = np.minimum(low[row, axis + 2], lines[level])
        high[row, axis] = np.maximum(high[row, axis], lines[level])
        side = cuts.left_is_low[level].astype(np.intp)
        level = np.r_[nodes.children[level, 1 - side], nodes.children[level, side]]
        bounds = np.vstack([low, high])
        in_view = (bounds[:, 0] < bounds[:, 2]) & (bounds[:, 1] < bounds[:, 3])
        level, bounds = level[in_view], bounds.compress(in_view, axis=0)
    found = np.concatenate(leaves)
    order = np.argsort(found)
    tree = np.searchsorted(nodes.roots, found[order], "right")
    return Boxes(np.vstack(boxes).take(order, axis=0), nodes.shares[found[order]], tree)
