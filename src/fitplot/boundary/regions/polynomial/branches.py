"""Finding every branch of the curves on which a polynomial rule's borders may lie.

Each curve is contoured on a grid of its own, whose nodes move onto thin ridges and onto
the points of zero slope. So it shows strips, loops and crossings far below a cell.
Nodes and cells are indexed by `k` for the curve, `i` along x and `j` along y.
"""

import numpy as np

from fitplot._core.arrays import concatenated, rank_among_equals
from fitplot._core.types import Bools, Ints
from fitplot._core.view.view import View
from fitplot.boundary.regions.arrays import flagged
from fitplot.boundary.regions.grid import (
    ZERO,
    CrossedEdges,
    Grids,
    corners_differ,
    crossed_edges,
    grid_nodes,
)
from fitplot.boundary.regions.polynomial.rule import PolynomialRule
from fitplot.boundary.regions.polynomial.zero_curves import (
    Slopes,
    ZeroCurves,
    possible_borders,
)
from fitplot.boundary.regions.tiling import NoClosedFormError

# Nodes a side. High degrees and log axes bend a curve more tightly.
_COARSE = 65
_FINE = 129
_MOST_COARSE_DEGREE = 6

# The budget.
_MOST_CROSSINGS = 20_000  # of the grid, by all curves
_MOST_CRITICAL_POINTS = 64  # for each curve
_NODES_IN_BATCH = 280_000

_BENDS_FROM_ZERO = 4  # a polynomial that is farther cannot reach zero in a flat cell
_NOISE = 1e-14  # as a share of a polynomial's largest value

# The weights of nodes. A node that was moved stays joined to its like across a cell.
_PLAIN = 1
_ON_RIDGE = 3
_CRITICAL = 6


def find_branches(rule: PolynomialRule, view: View) -> tuple[ZeroCurves, CrossedEdges]:
    """Return the curves that may be borders, and the grid edges that they cross."""
    size = _COARSE if rule.degree <= _MOST_COARSE_DEGREE and view.is_linear else _FINE
    series, wanted = possible_borders(rule, view, size)
    curves = ZeroCurves(rule, view, series)

    no_points = np.empty((0, 2))
    no_numbers = np.empty(0, dtype=np.intp)
    found = CrossedEdges(no_points, no_points, no_numbers, no_numbers)
    batch_size = _NODES_IN_BATCH // size**2
    for start in range(0, len(curves), batch_size):
        batch = slice(start, start + batch_size)
        some = ZeroCurves(rule, view, series[:, batch])
        a, b, line, curve = _contour(some, wanted(batch))
        n_lines = found.line.max(initial=-1) + 1
        more = (a, b, n_lines + line, start + curve)
        found = CrossedEdges(*concatenated([found, more]))
        if len(found.line) > _MOST_CROSSINGS:
            raise NoClosedFormError("too many curves compete to be its borders")
    return curves, found


def _contour(curves: ZeroCurves, wanted: Bools) -> CrossedEdges:
    """Find the edges that each curve crosses, between the wanted nodes (k, i, j)."""
    size = wanted.shape[1]
    values, slopes = curves.on_grid(size)
    nodes = np.tile(grid_nodes(size).reshape(size, size, 2), (len(curves), 1, 1, 1))
    weights = np.full(values.shape, _PLAIN, dtype=np.int8)
    grids = Grids(values, nodes, weights, wanted)

    _move_onto_critical_points(curves, grids, slopes)
    # After those, or a ridge beside a saddle could close the gap that it opens.
    _move_onto_ridges(curves, grids, axis=0)
    transposed = Grids._make(np.swapaxes(part, 1, 2) for part in grids)
    _move_onto_ridges(curves, transposed, axis=1)
    return crossed_edges(grids)


def _move_onto_critical_points(
    curves: ZeroCurves, grids: Grids, slopes: Slopes
) -> None:
    """Move the nearest node onto each point of zero slope that is close to a curve.

    Each small loop goes round an extremum, and each crossing is a saddle.
    """
    k, i, j = _flat_cells(grids, slopes)
    if not len(k):
        return
    points, bends = curves.critical_points(grids.nodes[k, i, j], k)
    is_inside = ((points > 0) & (points < 1)).all(axis=1)
    points = points[is_inside]
    bends = bends[is_inside]
    k = k[is_inside]

    # Where lines cross, rounding decides the sign. Let it join the thin wedges.
    values = curves(points, k)
    is_noise = np.abs(values) < _NOISE * np.abs(grids.values).max(axis=(1, 2))[k]
    values = np.where(is_noise, np.copysign(ZERO, -bends), values)

    n_cells = grids.values.shape[1] - 1
    i, j = np.rint(points * n_cells).astype(np.intp).clip(1, n_cells - 1).T
    grids.values[k, i, j] = values
    grids.nodes[k, i, j] = points
    grids.weights[k, i, j] = _CRITICAL


def _flat_cells(grids: Grids, slopes: Slopes) -> Ints:
    """Index the cells (3, n) where the slope is zero and the polynomial nearly is."""
    along_x, along_y = slopes
    is_flat = corners_differ(along_x > 0) & corners_differ(along_y > 0)
    cells = np.array(flagged(is_flat & grids.wanted[:, :-1, :-1]))

    # The bend is how much the slopes change along the cell's diagonals.
    k, i, j = cells
    bends = sum(
        np.abs(slope[k, i + 1, j + 1] - slope[k, i, j])
        + np.abs(slope[k, i + 1, j] - slope[k, i, j + 1])
        for slope in slopes
    )
    cells = cells[:, np.abs(grids.values[k, i, j]) < _BENDS_FROM_ZERO * bends]
    return cells[:, rank_among_equals(cells[0]) < _MOST_CRITICAL_POINTS]


def _move_onto_ridges(curves: ZeroCurves, grids: Grids, axis: int) -> None:
    """Where a thin strip passes between nodes, move the nearest one into it.

    The index `i` of the grids runs along the given axis of the picture.
    """
    values, nodes, weights, wanted = grids
    changes_sign = np.diff(values > 0, axis=1)
    changes_before = changes_sign[:, :-1]
    changes_after = changes_sign[:, 1:]

    # A node between two of the other sign is in a strip already.
    inner_weights = weights[:, 1:-1]
    is_in_strip = changes_before & changes_after & (inner_weights == _PLAIN)
    np.copyto(inner_weights, _ON_RIDGE, where=is_in_strip)

    # A strip may hide where the values dip towards zero, and turn back.
    sizes = np.abs(values)
    middle = sizes[:, 1:-1]
    is_dip = (middle <= sizes[:, :-2]) & (middle < sizes[:, 2:])
    k, before, j = flagged(is_dip & ~(changes_before | changes_after) & wanted[:, 1:-1])
    if not len(k):
        return

    # Try the top of the parabola through the node and its two neighbours.
    i = before + 1
    three = [before, i, i + 1]
    a, b, c = nodes[k, three, j, axis]
    at_a, at_b, at_c = values[k, three, j]
    slope_before = (at_b - at_a) / (b - a)
    slope_after = (at_c - at_b) / (c - b)
    shift = slope_before / (slope_after - slope_before) * (c - a) / 2
    tops = nodes[k, i, j]
    tops[:, axis] = (a + b) / 2 - shift
    at_tops = curves(tops, k)

    is_hit = ((at_tops > 0) != (at_b > 0)) & (weights[k, i, j] != _CRITICAL)
    moved = (k[is_hit], i[is_hit], j[is_hit])
    values[moved] = at_tops[is_hit]
    nodes[moved] = tops[is_hit]
    weights[moved] = _ON_RIDGE
