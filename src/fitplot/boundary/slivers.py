"""Bending a lattice, so that it shows the parts of curves thinner than a cell."""

import numpy as np

from fitplot.boundary.contouring import ZERO, Crossed, crossed_edges
from fitplot.boundary.marching import CORNERS, corners_differ, grid_nodes, where
from fitplot.boundary.surface import Surface

_MOST_CRITICAL_POINTS = 64  # for each curve
_PLAIN, _JOINED, _ON_RIDGE, _CRITICAL = 1, 2, 3, 6  # the weights of nodes


def cross_lattices(curves: Surface, grid: np.ndarray, is_wanted: np.ndarray) -> Crossed:
    """Find the edges that each curve crosses, where it is wanted (curve, x, y)."""
    lattices = _Lattices(curves, grid, is_wanted)
    starts = lattices.flat_places(curves.slopes_on_grid(grid))
    for axis in (0, 1):
        lattices.move_into_slivers(axis)
    lattices.move_to_critical_points(*starts)
    lattices.settle_saddles()
    return crossed_edges(lattices.values, lattices.nodes, lattices.weights, is_wanted)


class _Lattices:
    """A lattice for each curve, whose nodes may move."""

    def __init__(
        self, curves: Surface, grid: np.ndarray, is_wanted: np.ndarray
    ) -> None:
        self.curves, self.is_wanted = curves, is_wanted
        self.values = curves.on_grid(grid)
        self.nodes = grid_nodes(grid, grid)[None].repeat(len(self.values), axis=0)
        self.weights = np.full(self.values.shape, _PLAIN, dtype=np.int8)

    def flat_places(
        self, slopes: tuple[np.ndarray, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the cells where the slope is zero and the polynomial nearly is.

        Each small loop goes round an extremum, and each crossing is a saddle.
        """
        is_flat = corners_differ(slopes[0] > 0) & corners_differ(slopes[1] > 0)
        k, i, j = where(is_flat & self.is_wanted[:, :-1, :-1])
        bend = sum(np.abs(s[k, i + 1, j + 1] - s[k, i, j]) for s in slopes)
        bend += sum(np.abs(s[k, i + 1, j] - s[k, i, j + 1]) for s in slopes)
        k, i, j = (v[np.abs(self.values[k, i, j]) < 4 * bend] for v in (k, i, j))
        is_early = np.arange(len(k)) - np.searchsorted(k, k) < _MOST_CRITICAL_POINTS
        return self.nodes[k, i, j][is_early], k[is_early]

    def move_into_slivers(self, axis: int) -> None:
        """Where a sliver passes between nodes, move the nearest onto its ridge."""
        f, at, weights, is_wanted = (
            v.swapaxes(1, axis + 1)
            for v in (self.values, self.nodes, self.weights, self.is_wanted)
        )
        sizes, signs = np.abs(f), f > 0
        is_dip = (sizes[:, 1:-1] <= sizes[:, :-2]) & (sizes[:, 1:-1] < sizes[:, 2:])
        is_dip &= (signs[:, 1:-1] == signs[:, :-2]) & (signs[:, 1:-1] == signs[:, 2:])
        k, i, j = where(is_dip & is_wanted[:, 1:-1])
        if not len(k):
            return
        (a, b, c), (fa, fb, fc) = (
            v[k, [i, i + 1, i + 2], j] for v in (at[..., axis], f)
        )
        before, after = (fb - fa) / (b - a), (fc - fb) / (c - b)
        ridge = at[k, i + 1, j]
        ridge[:, axis] = (a + b) / 2 - before / (after - before) * (c - a) / 2
        found = self.curves(ridge, k)
        hit = (found > 0) != (fb > 0)
        moved = k[hit], i[hit] + 1, j[hit]
        f[moved], at[moved], weights[moved] = found[hit], ridge[hit], _ON_RIDGE

    def move_to_critical_points(self, starts: np.ndarray, curve: np.ndarray) -> None:
        if not len(starts):
            return
        centres, bends = self.curves.critical_points(starts, curve)
        inner = ((centres > 0) & (centres < 1)).all(axis=1)
        centres, bends, curve = centres[inner], bends[inner], curve[inner]
        found = self.curves(centres, curve)
        # Where lines cross, rounding decides the sign. Let it join the thin wedges.
        is_noise = np.abs(found) < 1e-14 * np.abs(self.values).max(axis=(1, 2))[curve]
        size = self.values.shape[1] - 1
        moved = (curve, *np.rint(centres * size).astype(np.intp).clip(1, size - 1).T)
        self.values[moved] = np.where(is_noise, np.copysign(ZERO, -bends), found)
        self.nodes[moved], self.weights[moved] = centres, _CRITICAL

    def settle_saddles(self) -> None:
        """Where no node has moved, a cell's centre tells which corners are joined."""
        signs = self.values > 0
        a, b = signs[:, :-1, :-1], signs[:, 1:, :-1]
        k, *cells = where((a == signs[:, 1:, 1:]) & (b == signs[:, :-1, 1:]) & (a != b))
        if not len(k):
            return
        i, j = (np.column_stack(cells)[:, None] + CORNERS).T
        centres = self.curves(self.nodes[k, i, j].mean(axis=0), k)
        is_still = (self.weights[k, i, j] == _PLAIN).all(axis=0)
        corner, cell = np.nonzero((signs[k, i, j] == (centres > 0)) & is_still)
        self.weights[k[cell], i[corner, cell], j[corner, cell]] = _JOINED
