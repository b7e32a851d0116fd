"""From classes on the nodes of a lattice to border segments."""

import numpy as np

from fitplot._roots import bisect
from fitplot.boundary.tiling import Classify, Segments

# Anticlockwise; side k of a cell runs from corner k to the next.
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def corners_differ(codes: np.ndarray) -> np.ndarray:
    """Flag the cells whose four corners are not all the same."""
    corner = codes[..., :-1, :-1]
    differs = (corner != codes[..., 1:, :-1]) | (corner != codes[..., :-1, 1:])
    return differs | (corner != codes[..., 1:, 1:])


def where(flags: np.ndarray) -> tuple[np.ndarray, ...]:
    """This is `np.nonzero`, which is slow on several dimensions."""
    return np.unravel_index(np.flatnonzero(flags), flags.shape)


def mixed_cells(codes: np.ndarray) -> np.ndarray:
    """Return the lower left nodes of the cells whose corners differ."""
    return np.column_stack(where(corners_differ(codes)))


def march(codes: np.ndarray, classify: Classify, bisections: int) -> Segments:
    """Find where the border crosses the cells' sides, and join those points."""
    size = len(codes) - 1
    cells = mixed_cells(codes)
    nodes = cells[:, None] + CORNERS
    corners = codes[nodes[..., 0], nodes[..., 1]]
    following = np.roll(corners, -1, axis=1)
    crossed = corners != following
    crossings = np.zeros((len(cells), 4, 2))
    pairs = np.stack([nodes[crossed], np.roll(nodes, -1, axis=1)[crossed]], axis=1)
    crossings[crossed] = _crossings(codes, pairs, classify, bisections)

    count = crossed.sum(axis=1)
    targets = np.empty_like(crossings)
    # Three or four classes meet in the middle of their crossings...
    targets[:] = (crossings.sum(axis=1) / count[:, None])[:, None]
    starts = crossed.copy()
    # ...and two are parted by a chord, from the first crossing to the last.
    chords = np.flatnonzero(count == 2)
    last = 3 - crossed[chords, ::-1].argmax(axis=1)
    targets[chords] = crossings[chords, last][:, None]
    starts[chords, last] = False
    # Where opposite corners agree, the centre tells whether they are joined.
    saddles = np.flatnonzero(count == 4)
    centres = classify((cells[saddles] + 0.5) / size)
    for k in (0, 1):
        joined = saddles[(corners[saddles, k::2] == centres[:, None]).all(axis=1)]
        targets[joined] = np.roll(crossings[joined], -1, axis=1)
        starts[joined, 1 - k :: 2] = False
    return Segments(
        np.stack([crossings[starts], targets[starts]], axis=1),
        np.column_stack([corners[starts], following[starts]]),
    )


def grid_nodes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the coordinates of a lattice's nodes, (x, y, 2)."""
    nodes = np.empty((len(x), len(y), 2))
    nodes[..., 0], nodes[..., 1] = x[:, None], y
    return nodes


def _crossings(
    codes: np.ndarray, pairs: np.ndarray, classify: Classify, bisections: int
) -> np.ndarray:
    """Bisect between pairs of nodes, once for the two cells that share a side."""
    size = len(codes) - 1
    keys = pairs.sum(axis=1) @ (2 * len(codes), 1)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    inside, outside = pairs[first, 0], pairs[first, 1]
    own = codes[inside[:, 0], inside[:, 1]]
    found = bisect(classify, own, inside / size, outside / size, bisections)
    return found[which]
