"""Borders from the codes on a grid: marching squares, for any number of classes."""

import numpy as np

from fitplot._core.types import Bools, Floats, Ints, Points
from fitplot.boundary.regions.arrays import turned_right
from fitplot.boundary.regions.quadtree import CORNERS, Oracle, mixed_cells

_PULL = 0.003 * np.eye(2)  # of a junction to the middle, for lines that are parallel
_INSET = 0.02  # of a cell; a junction on its side would touch the next cell's lines


def march(codes: Ints, oracle: Oracle, bisections: int) -> tuple[Floats, Ints]:
    """Return the ends and sides of the segments that part a grid's codes (x, y).

    Arrays here have an entry for each side of each mixed cell: (cells, 4, ...).
    A segment runs from the crossing on a side to that side's target.
    """
    size = len(codes) - 1
    cells = mixed_cells(codes)
    nodes = cells[:, None] + CORNERS
    left = codes[*nodes.T].T  # of a border that enters through each side
    right = np.roll(left, -1, axis=1)
    is_crossed = left != right
    n_crossed = is_crossed.sum(axis=1)

    # Bisect each crossed edge, once for the two cells that share it.
    a = nodes[is_crossed]
    b = np.roll(nodes, -1, axis=1)[is_crossed]
    keys = (a + b) @ (2 * len(codes), 1)
    _, once, which = np.unique(keys, return_index=True, return_inverse=True)
    own = left[is_crossed][once]
    found = oracle.bisect(own, a[once] / size, b[once] / size, bisections)
    edge = np.zeros(is_crossed.shape, dtype=np.intp)
    edge[is_crossed] = which
    crossings = found[edge]  # which mean nothing where a side is not crossed

    # Two classes are parted by a chord, from the first crossing to the last.
    plain = np.flatnonzero(n_crossed == 2)
    first, last = np.nonzero(is_crossed[plain])[1].reshape(-1, 2).T
    firsts = (plain, first)
    lasts = (plain, last)
    targets = np.zeros_like(crossings)
    targets[firsts] = crossings[lasts]
    has_segment = is_crossed.copy()
    has_segment[lasts] = False

    # More meet where the chords of the cells around them point.
    chords = (targets - crossings)[firsts] * size
    headings = np.zeros_like(found)
    headings[edge[firsts]] = chords
    headings[edge[lasts]] = chords
    busy = np.flatnonzero(n_crossed > 2)
    junctions = _junctions(
        cells[busy], crossings[busy] * size, headings[edge[busy]], is_crossed[busy]
    )
    targets[busy] = junctions[:, None] / size

    # Where opposite corners agree, the centre tells whether they are joined. If so,
    # two chords cut off the other corners.
    saddles = np.flatnonzero(n_crossed == 4)
    at_centre = oracle.classify((cells[saddles] + 0.5) / size)
    for k in (0, 1):
        joined = saddles[(left[saddles, k::2] == at_centre[:, None]).all(axis=1)]
        targets[joined] = np.roll(crossings[joined], -1, axis=1)
        has_segment[joined, 1 - k :: 2] = False

    ends = np.stack([crossings[has_segment], targets[has_segment]], axis=1)
    return ends, np.column_stack([left[has_segment], right[has_segment]])


def _junctions(
    cells: Ints, crossings: Floats, headings: Floats, is_crossed: Bools
) -> Points:
    """Find the point of each cell nearest to the lines that enter it (dual contouring).

    The lines go through the `crossings` of its sides along `headings`, both (cells, 4,
    2). All lengths are in cells.
    """
    has_line = is_crossed[..., None]
    middles = crossings.mean(axis=1, where=has_line)
    normals = np.where(has_line, turned_right(headings), 0)
    gaps = (normals * (crossings - middles[:, None])).sum(axis=2, keepdims=True)
    moves = np.linalg.solve(normals.mT @ normals + _PULL, normals.mT @ gaps)
    return (middles + moves[..., 0]).clip(cells + _INSET, cells + (1 - _INSET))
