"""From classes on the cells of a lattice to borders with square corners.

A block of cells is described by its corners alone: the mixed second differences of
its codes and of their squares. These simply add up, so blocks can be labelled one at
a time, on lattices of their own, and what lies between blocks cancels.
"""

from collections.abc import Sequence

import numpy as np

from fitplot.boundary.marching import where
from fitplot.boundary.tiling import Segments, Tiling, assemble

Edges = Sequence[np.ndarray]  # the lattice's lines, on x and on y


def tile_lattice(codes: np.ndarray, edges: Edges) -> Tiling:
    """Tile the unit square, given the class of every cell."""
    lines = [np.arange(len(axis)) for axis in edges]
    return tile_corners([block_corners(codes, lines)], edges)


def block_corners(codes: np.ndarray, lines: Edges) -> np.ndarray:
    """Return rows of (x line, y line, two differences) for a block between `lines`."""
    padded = np.zeros(np.add(codes.shape, 2), dtype=np.int32)
    np.add(codes, 1, out=padded[1:-1, 1:-1])
    across, up = padded[1:] != padded[:-1], padded[:, 1:] != padded[:, :-1]
    i, j = where((across[:, 1:] | across[:, :-1]) & (up[1:] | up[:-1]))
    around = padded[[i, i + 1, i, i + 1], [j, j, j + 1, j + 1]].astype(np.int64)
    signs = np.array([1, -1, -1, 1])
    return np.column_stack(
        [lines[0][i], lines[1][j], signs @ around, signs @ around**2]
    )


def change_corners(boxes: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return the corners that give boxes (x0, y0, x1, y1) new codes."""
    change = np.column_stack([new - old, (new + 1) ** 2 - (old + 1) ** 2])
    corners = [([0, 1], 1), ([2, 1], -1), ([0, 3], -1), ([2, 3], 1)]
    return np.vstack([np.hstack([boxes[:, at], sign * change]) for at, sign in corners])


def tile_corners(blocks: Sequence[np.ndarray], edges: Edges) -> Tiling:
    """Tile the unit square, given the corners of blocks that cover it."""
    corners = np.vstack(blocks)
    keys = corners[:, 0] * len(edges[1]) + corners[:, 1]
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    nodes = corners[order[starts], :2]
    changes = np.add.reduceat(corners[order, 2:], starts)
    nodes, changes = nodes[changes.any(axis=1)], changes[changes.any(axis=1)]
    points = np.column_stack([edges[0][nodes[:, 0]], edges[1][nodes[:, 1]]])
    by_row = np.argsort(nodes[:, 1], kind="stable")
    upward = _runs(points, changes)
    rightward = _runs(points[by_row], changes[by_row])
    segments = Segments(
        np.concatenate([upward.ends, rightward.ends]),
        np.concatenate([upward.sides, rightward.sides[:, ::-1]]),
    )
    return assemble(segments, int(changes[0, 0]) - 1)


def _runs(points: np.ndarray, changes: np.ndarray) -> Segments:
    """Walk along the lines; the running sums are b - a and b**2 - a**2 across them."""
    difference, of_squares = changes.cumsum(axis=0).T
    starts = np.flatnonzero(difference)
    total = of_squares[starts] // difference[starts]
    sides = (
        np.column_stack([total - difference[starts], total + difference[starts]]) // 2
    )
    inner = sides.all(axis=1)  # 0 is the outside
    starts = starts[inner]
    return Segments(
        np.stack([points[starts], points[starts + 1]], axis=1), sides[inner] - 1
    )
