"""Following the lines on which values on a lattice are zero."""

from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator

ZERO = 1e-300  # a value that has a sign, at a node that a line passes through


class Crossed(NamedTuple):
    """Edges of lattices, in order along the lines that cross them."""

    a: np.ndarray  # one end
    b: np.ndarray
    line: np.ndarray
    lattice: np.ndarray


def crossed_edges(
    values: np.ndarray, nodes: np.ndarray, weights: Any = 1, is_wanted: Any = True
) -> Crossed:
    """Find the edges on which `values` (lattices, x, y) change sign.

    Where opposite corners of a cell agree, the pair with more weight is joined.
    """
    # The lattices lie side by side, parted by NaN. Heights from 1 to 6 keep each
    # crossing well inside its edge, so that rounding names the edge.
    count, width, height = values.shape
    heights = np.full((count, width + 1, height), np.nan)
    np.copyto(heights[:, :-1], np.where(values > 0, weights, -weights), where=is_wanted)
    contours: Any = contour_generator(
        z=heights.reshape(-1, height).T,
        corner_mask=False,
        line_type="ChunkCombinedOffset",
    )
    (found,), (offsets,) = contours.lines(0)
    if found is None:
        found, offsets = np.empty((0, 2)), np.zeros(1, dtype=np.intp)
    corners = ((found + up).astype(np.intp).T for up in (0.1, 0.9))
    a, b = ((*np.divmod(i, width + 1), j) for i, j in corners)
    is_at_a, is_at_b = (np.abs(values[end])[:, None] <= ZERO for end in (a, b))
    return Crossed(
        np.where(is_at_b, nodes[b], nodes[a]),
        np.where(is_at_a, nodes[a], nodes[b]),
        np.arange(len(offsets) - 1).repeat(np.diff(offsets)),
        a[0],
    )
