"""Exact regions of tree models, which are constant between their thresholds."""

import math

import numpy as np

from fitplot._inputs.splits import member_trees, node_splits, read_splits
from fitplot.boundary.cuts import Cuts, place_splits
from fitplot.boundary.forest import paint_forest
from fitplot.boundary.lattice import Edges, tile_lattice
from fitplot.boundary.leaves import adds_leaves, leaf_boxes, read_nodes
from fitplot.boundary.marching import grid_nodes
from fitplot.boundary.subject import NoClosedFormError, Subject
from fitplot.boundary.tiling import Tiling

MOST_PREDICTED_CELLS = 400_000  # where `predict` labels each cell
MOST_PAINTED_CELLS = 16_000_000  # where leaves add up, unless there are...
MOST_LEAVES = 60_000  # ...no more leaves than this
APPROXIMATE_CELLS = 1600  # a side, past those limits


def tile_trees(subject: Subject, approximate: bool) -> tuple[Tiling, bool] | None:
    """Return the regions and whether they are exact, or None if there are no trees."""
    if adds_leaves(subject.parts):
        return _tile_forest(subject, approximate)
    if (splits := read_splits(subject.parts.final)) is None:
        return None
    edges = _edges(subject, place_splits(subject, splits))
    if _n_cells(edges) > MOST_PREDICTED_CELLS:
        raise _too_large(edges, f"{MOST_PREDICTED_CELLS:,} cells")
    x, y = ((axis[1:] + axis[:-1]) / 2 for axis in edges)
    centres = grid_nodes(x, y).reshape(-1, 2)
    return tile_lattice(subject.classify(centres).reshape(len(x), len(y)), edges), True


def _tile_forest(subject: Subject, approximate: bool) -> tuple[Tiling, bool]:
    trees = member_trees(subject.parts.final) or []
    missing_left = np.concatenate([tree.tree_.missing_go_to_left for tree, _ in trees])
    cuts = place_splits(subject, node_splits(trees), missing_left)
    edges = _edges(subject, cuts)
    n_leaves = np.count_nonzero((cuts.positions > 0) & (cuts.positions < 1)) + len(
        trees
    )
    is_exact = _n_cells(edges) <= MOST_PAINTED_CELLS or n_leaves <= MOST_LEAVES
    if not is_exact:
        if not approximate:
            limit = f"{MOST_PAINTED_CELLS:,} cells or {MOST_LEAVES:,} leaves"
            raise _too_large(edges, limit)
        even = np.linspace(0, 1, APPROXIMATE_CELLS + 1)
        edges = [axis if len(axis) < len(even) else even for axis in edges]
    nodes = read_nodes(subject.parts, [tree for tree, _ in trees])
    boxes = leaf_boxes(nodes, cuts, _nearest_lines(cuts, edges), edges)
    return paint_forest(subject, nodes, boxes, edges), bool(is_exact)


def _edges(subject: Subject, cuts: Cuts) -> Edges:
    """Return the lines on each axis, less those that the axis cannot tell apart."""
    edges = []
    for axis, span in enumerate(subject.window.spans):
        size = max(map(abs, span.limits)) / (span.high - span.low)
        gap = 16 * np.finfo(float).eps * max(size, 1.0)
        lines = np.unique(cuts.positions[cuts.axes == axis])
        inner = (np.diff(lines, prepend=0) > gap) & (lines < 1 - gap)
        edges.append(np.r_[0, lines[inner], 1])
    return edges


def _nearest_lines(cuts: Cuts, edges: Edges) -> np.ndarray:
    lines = np.empty(len(cuts.axes), dtype=np.intp)
    for axis, own_edges in enumerate(edges):
        own = cuts.axes == axis
        lines[own] = np.searchsorted(
            (own_edges[1:] + own_edges[:-1]) / 2, cuts.positions[own]
        )
    return lines


def _n_cells(edges: Edges) -> int:
    return math.prod(len(axis) - 1 for axis in edges)


def _too_large(edges: Edges, limit: str) -> NoClosedFormError:
    return NoClosedFormError(
        f"its thresholds make a lattice of {len(edges[0]) - 1:,} by "
        f"{len(edges[1]) - 1:,} cells, past the limit of {limit}"
    )
