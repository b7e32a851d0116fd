"""From classes on the cells of a lattice to borders with square corners.

A block of cells is described by its corners alone: the mixed second differences of
its codes and of their squares. These simply add up, so blocks can be labelled one at
a time, on lattices of their own, and what lies between blocks cancels.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitplot._core.types import Array, Floats, Ints, Points
from fitplot.boundary.regions.grid import flagged
from fitplot.boundary.regions.tiling import Tiling

Lines = Sequence[Array]  # of a lattice, on x and on y: their positions or their numbers
SAMPLED = 1600  # cells a side of the lattice that stands in for a finer one
_SPECKS_A_CELL = 128  # along a side


def block_corners(codes: Ints, lines: Lines) -> Ints:
    """Return rows of (x line, y line, two differences) for a block between `lines`."""
    padded = np.zeros(np.add(codes.shape, 2), dtype=np.int32)
    np.add(codes, 1, out=padded[1:-1, 1:-1])
    across, up = padded[1:] != padded[:-1], padded[:, 1:] != padded[:, :-1]
    i, j = flagged((across[:, 1:] | across[:, :-1]) & (up[1:] | up[:-1]))
    around = padded[[i, i + 1, i, i + 1], [j, j, j + 1, j + 1]].astype(np.int64)
    differences = np.array([1, -1, -1, 1]) @ [around, around**2]
    return np.column_stack([lines[0][i], lines[1][j], *differences])


def change_corners(boxes: Ints, old: Ints, new: Ints) -> Ints:
    """Return the corners that give boxes (x0, y0, x1, y1) new codes."""
    change = np.column_stack([new - old, (new + 1) ** 2 - (old + 1) ** 2])
    corners = [([0, 1], 1), ([2, 1], -1), ([0, 3], -1), ([2, 3], 1)]
    return np.vstack([np.hstack([boxes[:, at], sign * change]) for at, sign in corners])


def summed(corners: Ints) -> Ints:
    """Add up the corners that coincide, sort them, and drop those that cancel."""
    keys = corners[:, 0] * (corners[:, 1].max() + 1) + corners[:, 1]
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    changes = np.add.reduceat(corners[:, 2:].take(order, axis=0), starts)
    kept = np.flatnonzero(changes[:, 0] | changes[:, 1])
    places = corners.take(order[starts[kept]], axis=0)[:, :2]
    return np.hstack([places, changes.take(kept, axis=0)])


def tile_evenly(corners: Ints, size: int, points: Points, codes: Ints) -> Tiling:
    """Tile by the corners of an even lattice, but keep some points' codes.

    A point that falls to another class gets a speck of its own, on a finer lattice.
    """
    table = np.zeros((size + 1, size + 1), dtype=np.int16)
    table[*corners[:, :2].T] = corners[:, 2]
    sampled = table.cumsum(0, np.int16).cumsum(1, np.int16) - 1  # a summed-area table
    fine = size * _SPECKS_A_CELL
    specks = (points * fine).astype(np.intp).clip(0, fine - 1)
    specks, first = np.unique(specks, return_index=True, axis=0)
    old = sampled[*(specks // _SPECKS_A_CELL).T].astype(np.intp)
    kept = change_corners(np.hstack([specks, specks + 1]), old, codes[first])
    moved = corners * (_SPECKS_A_CELL, _SPECKS_A_CELL, 1, 1)
    lines = [np.linspace(0, 1, fine + 1)] * 2
    return replace(tile_corners(summed(np.vstack([moved, kept])), lines), cell=1 / size)


def resampled(tiling: Tiling) -> Tiling:
    """Give each cell of an even lattice the code at its centre."""
    lines = np.linspace(0, 1, SAMPLED + 1)
    centres = (lines[1:] + lines[:-1]) / 2
    codes = tiling.scan.codes_on_grid(centres, centres).T
    return tile_corners(block_corners(codes, [np.arange(len(lines))] * 2), [lines] * 2)


def tile_corners(corners: Ints, lines: Lines) -> Tiling:
    """Tile the unit square, given the `summed` corners of blocks that cover it."""
    (i, j), changes = corners[:, :2].T, corners[:, 2:]
    points = np.column_stack([lines[0][i], lines[1][j]])
    by_row = np.argsort(j, stable=True)
    upward, beside = _runs(points, changes)
    rightward, below = _runs(points.take(by_row, axis=0), changes.take(by_row, axis=0))
    ends, sides = np.vstack([upward, rightward]), np.vstack([beside, below[:, ::-1]])
    return Tiling(ends, sides, int(changes[0, 0]) - 1)


def _runs(points: Points, changes: Ints) -> tuple[Floats, Ints]:
    """Walk along the lines; the running sums are b - a and b**2 - a**2 across them."""
    difference, of_squares = changes.cumsum(axis=0).T
    starts = np.flatnonzero(difference)
    difference, total = difference[starts], of_squares[starts] // difference[starts]
    a, b = (total - difference) // 2, (total + difference) // 2
    inner = (a > 0) & (b > 0)  # 0 is the outside
    ends = points.take(starts[inner, None] + (0, 1), axis=0)
    return ends, np.column_stack([a[inner], b[inner]]) - 1
