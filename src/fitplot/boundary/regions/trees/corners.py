"""From classes on the cells of a lattice to borders with square corners.

A block of cells is described by its corners alone: the mixed second differences of
its codes and of their squares. These simply add up, so blocks can be labelled one at
a time, on lattices of their own, and what lies between blocks cancels.

`corners` are rows of (x line, y line, difference of codes, difference of squares).
In them each code is raised by 1, and 0 is the outside.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from fitplot._core.arrays import midpoints, with_next
from fitplot._core.types import Array, Floats, Ints, Points
from fitplot.boundary.regions.arrays import flagged
from fitplot.boundary.regions.tiling import Tiling

# The lines on x and on y: their positions, or their numbers in a larger lattice.
Lattice: TypeAlias = Sequence[Array]

SAMPLED = 1600  # cells a side of the lattice that stands in for a finer one
_SPECKS_A_CELL = 128  # along a side
# A mixed difference adds the values at two opposite corners, and takes off the others.
CORNER_SIGNS = np.array([1, -1, -1, 1], dtype=np.int8)
_BOX_CORNERS = ([0, 1], [2, 1], [0, 3], [2, 3])  # as columns of (x0, y0, x1, y1)


def even_lattice(size: int) -> Lattice:
    """Return the lattice with so many equal cells a side."""
    lines = np.linspace(0, 1, size + 1)
    return lines, lines


def block_corners(codes: Ints, numbers: Lattice) -> Ints:
    """Return the corners of a block of codes (x, y), between lines of those numbers."""
    padded = np.zeros(np.add(codes.shape, 2), dtype=np.int32)
    np.add(codes, 1, out=padded[1:-1, 1:-1])

    # There is a corner only where the code changes both across and up.
    across = padded[1:] != padded[:-1]
    up = padded[:, 1:] != padded[:, :-1]
    i, j = flagged((across[:, 1:] | across[:, :-1]) & (up[1:] | up[:-1]))
    around = padded[[i, i + 1, i, i + 1], [j, j, j + 1, j + 1]].astype(np.int64)
    differences = CORNER_SIGNS @ [around, around**2]
    x, y = numbers
    return np.column_stack([x[i], y[j], *differences])


def change_corners(boxes: Ints, old: Ints, new: Ints) -> Ints:
    """Return the corners to add, to give boxes (x0, y0, x1, y1) new codes."""
    change = np.column_stack([new - old, (new + 1) ** 2 - (old + 1) ** 2])
    corners = zip(_BOX_CORNERS, CORNER_SIGNS, strict=True)
    return np.vstack([np.hstack([boxes[:, at], sign * change]) for at, sign in corners])


def summed(corners: Ints) -> Ints:
    """Add up the corners that coincide, sort by x and y, and drop those that cancel."""
    # A sparse table does all that. One complex entry holds both differences.
    x, y, of_codes, of_squares = corners.T
    table = csr_array((of_codes + 1j * of_squares, (x, y)))
    table.sum_duplicates()
    table.eliminate_zeros()
    sums = table.tocoo()
    columns = [sums.row, sums.col, sums.data.real, sums.data.imag]
    return np.column_stack(columns).astype(np.int64)


def tile_corners(corners: Ints, lattice: Lattice) -> Tiling:
    """Tile the unit square, given the `summed` corners of blocks that cover it."""
    x, y = lattice
    i, j, _, _ = corners.T
    points = np.column_stack([x[i], y[j]])
    differences = corners[:, 2:]

    upward, west_and_east = _runs(points, differences)
    by_row = np.argsort(j, stable=True)
    rightward, south_and_north = _runs(
        points.take(by_row, axis=0), differences.take(by_row, axis=0)
    )
    ends = np.vstack([upward, rightward])
    sides = np.vstack([west_and_east, south_and_north[:, ::-1]])
    return Tiling(ends, sides, int(differences[0, 0]) - 1)


def tile_cells(codes: Ints, lattice: Lattice) -> Tiling:
    """Tile the unit square, given the code of every cell (x, y)."""
    numbers = [np.arange(len(lines)) for lines in lattice]
    return tile_corners(block_corners(codes, numbers), lattice)


def tile_evenly(corners: Ints, size: int, unit: Points, codes: Ints) -> Tiling:
    """Tile by the corners of an `even_lattice`, but keep the codes of some points.

    A point that falls to another class gets a speck of its own, on a finer lattice.
    """
    # Summing the differences along both axes gives the codes back.
    i, j, differences, _ = corners.T
    table = np.zeros((size + 1, size + 1), dtype=np.int16)
    table[i, j] = differences
    sampled = table.cumsum(0, np.int16).cumsum(1, np.int16) - 1

    fine_size = size * _SPECKS_A_CELL
    specks = (unit * fine_size).astype(np.intp).clip(0, fine_size - 1)
    specks, first = np.unique(specks, return_index=True, axis=0)
    old = sampled[*(specks // _SPECKS_A_CELL).T].astype(np.intp)
    of_specks = change_corners(np.hstack([specks, specks + 1]), old, codes[first])
    of_cells = corners * (_SPECKS_A_CELL, _SPECKS_A_CELL, 1, 1)
    both = summed(np.vstack([of_cells, of_specks]))
    return replace(tile_corners(both, even_lattice(fine_size)), cell=1 / size)


def resampled(tiling: Tiling) -> Tiling:
    """Give each cell of an even lattice the code at its centre."""
    lattice = even_lattice(SAMPLED)
    codes = tiling.scan.codes_on_grid(*map(midpoints, lattice))
    return tile_cells(codes.T, lattice)


def _runs(points: Points, differences: Ints) -> tuple[Floats, Ints]:
    """Walk along the lines, from each of the sorted corners to the next.

    Return the ends of the borders on the way, and the codes a and b on their low and
    high sides. The running sums of the differences are b - a and b**2 - a**2.
    """
    of_codes, of_squares = differences.cumsum(axis=0).T
    starts = np.flatnonzero(of_codes)
    b_minus_a = of_codes[starts]
    b_plus_a = of_squares[starts] // b_minus_a
    a = (b_plus_a - b_minus_a) // 2
    b = a + b_minus_a
    is_inner = (a > 0) & (b > 0)
    sides = np.column_stack([a[is_inner], b[is_inner]]) - 1
    return with_next(points, starts[is_inner]), sides
