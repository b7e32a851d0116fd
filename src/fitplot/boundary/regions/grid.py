"""Even grids on the unit square, and the lines on which values on them are zero."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator

from fitplot._core.roots import bisect
from fitplot._core.types import Array, Bools, Floats, Ints, Points

ZERO = 1e-300  # a value that has a sign, at a node that a line passes through


class CrossedEdges(NamedTuple):
    """Edges of grids, in order along the lines that cross them."""

    a: Array  # the point at one end
    b: Array
    line: Array  # the number of the line that crosses it
    grid: Array  # and of the grid that it is in


def grid_nodes(size: int) -> Points:
    """Return the nodes of a grid with `size` a side. They reshape to (x, y, 2)."""
    stops = np.arange(size) / (size - 1)
    return np.column_stack([stops.repeat(size), np.tile(stops, size)])


def corners_differ(values: Array) -> Bools:
    """Flag the cells whose four corners are not all the same."""
    corner = values[..., :-1, :-1]
    differs = (corner != values[..., 1:, :-1]) | (corner != values[..., :-1, 1:])
    return differs | (corner != values[..., 1:, 1:])


def flagged(flags: Bools) -> tuple[Ints, ...]:
    """Return the indices of the flags that are set; flat searches are far faster."""
    return np.unravel_index(np.flatnonzero(flags), flags.shape)


def level_lines(
    function: Callable[[Points], Floats], values: Floats, level: float
) -> list[Points]:
    """Contour a function's `values` (x, y) on a grid, and bisect for each vertex."""
    nodes = grid_nodes(len(values)).reshape(1, *values.shape, 2)
    ones = np.ones((1, *values.shape), dtype=np.intp)
    a, b, line, _ = crossed_edges(values[None] - level, nodes, ones, ones > 0)
    is_above = values[tuple(np.rint(a * (len(values) - 1)).astype(int).T)] > level
    found = bisect(lambda unit: function(unit) > level, is_above, a, b, 9)
    return np.split(found, np.flatnonzero(np.diff(line)) + 1) if len(line) else []


def crossed_edges(
    values: Floats, nodes: Floats, weights: Ints, wanted: Bools
) -> CrossedEdges:
    """Find the edges on which `values` (grids, x, y) change sign, by marching squares.

    Where opposite corners of a cell agree, the pair with more weight is joined.
    """
    # The grids lie side by side, parted by NaN. Heights from 1 to 6 keep each
    # crossing well inside its edge, so that rounding names the edge.
    # Only the columns with a wanted node are laid out, as most of many curves have few.
    grid, column = flagged(wanted.max(axis=2))
    is_apart = np.diff(grid * (values.shape[1] + 1) + column, prepend=-1) > 1
    place, own = np.arange(len(grid)) + is_apart.cumsum(), (grid, column)
    heights = np.full((place.max(initial=0) + 2, values.shape[2]), np.nan)
    signed = np.where(values[own] > 0, weights[own], -weights[own])
    heights[place] = np.where(wanted[own], signed, np.nan)
    z, kind = heights.T, "ChunkCombinedOffset"
    contours: Any = contour_generator(z=z, corner_mask=False, line_type=kind)
    (found,), (offsets,) = contours.lines(0)
    if found is None:
        found, offsets = np.empty((0, 2)), np.zeros(1, dtype=np.intp)
    corners = ((found + up).astype(np.intp).T for up in (0.1, 0.9))
    laid = ((np.searchsorted(place, i), j) for i, j in corners)
    a, b = ((grid[i], column[i], j) for i, j in laid)
    is_at_a, is_at_b = (np.abs(values[end])[:, None] <= ZERO for end in (a, b))
    ends = np.where(is_at_b, nodes[b], nodes[a]), np.where(is_at_a, nodes[a], nodes[b])
    return CrossedEdges(
        *ends, np.arange(len(offsets) - 1).repeat(np.diff(offsets)), a[0]
    )
