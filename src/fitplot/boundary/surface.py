"""Several polynomials of one rule, evaluated over the unit square."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from fitplot._inputs.expansion import exponents
from fitplot._inputs.window import Window
from fitplot._polynomial.series import scaled_basis
from fitplot.boundary.marching import CORNERS, ZERO, corners_differ, grid_nodes
from fitplot.boundary.rule import Rule

_MOST_CRITICAL_POINTS = 64


@dataclass(frozen=True)
class Surface:
    """Curve `k` is where the polynomial with the series `columns[:, k]` is zero."""

    rule: Rule
    window: Window
    columns: np.ndarray

    def __call__(self, unit: np.ndarray, curve: np.ndarray) -> np.ndarray:
        """Evaluate at each point the polynomial of its own curve."""
        terms = self._terms(unit)
        if self.columns.shape[1] == 1:
            return terms @ self.columns[:, 0]
        return np.einsum("ij,ji->i", terms, self.columns.take(curve, axis=1))

    def on_grid(self, curve: int | slice, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        along_x, along_y = (
            chebyshev.chebvander(self._scaled(unit, axis), self.rule.degree)
            for axis, unit in enumerate((x, y))
        )
        return along_x @ self._tables[curve] @ along_y.T

    def classes_around(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Classify both sides of both ends of chords: (end, side, chord)."""
        aside = 1e-3 * (b - a)[:, ::-1] * (1, -1)
        around = np.vstack([a + aside, a - aside, b + aside, b - aside])
        return self.rule.winners(self._terms(around) @ self.rule.series).reshape(
            2, 2, -1
        )

    def lattice(
        self, curve: int, x: np.ndarray, y: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Return values, nodes and weights that show what is thinner than a cell."""
        values, nodes = self.on_grid(curve, x, y), grid_nodes(x, y)
        starts = _flat_places(values, nodes)
        self._move_into_slivers(curve, values, nodes)
        if len(starts):
            self._move_to_critical_points(curve, values, nodes, starts, x, y)
        is_moved = (nodes[..., 0] != x[:, None]) | (nodes[..., 1] != y)
        weights = np.where(is_moved, 6.0, 1.0)
        signs = values > 0
        is_saddle = (signs[:-1, :-1] == signs[1:, 1:]) & (
            signs[1:, :-1] == signs[:-1, 1:]
        )
        cells = np.argwhere(is_saddle & (signs[:-1, :-1] != signs[1:, :-1]))
        if len(cells):  # elsewhere the centre tells which corners are joined
            i, j = (cells[:, None] + CORNERS).T
            centres = self(nodes[i, j].mean(axis=0), np.full(len(cells), curve))
            joined = (signs[i, j] == (centres > 0)) & ~is_moved[i, j].any(axis=0)
            weights[i[joined], j[joined]] = 2
        return values, nodes, weights

    def _move_to_critical_points(
        self,
        curve: int,
        values: np.ndarray,
        nodes: np.ndarray,
        starts: np.ndarray,
        x: np.ndarray,
        y: np.ndarray,
    ) -> None:
        centres, bends = self._critical_points(curve, starts)
        inner = ((centres > (x[0], y[0])) & (centres < (x[-1], y[-1]))).all(axis=1)
        centres, bends = centres[inner], bends[inner]
        found = self(centres, np.full(len(centres), curve))
        # Where lines cross, rounding decides the sign. Let it join the thin wedges.
        is_noise = np.abs(found) < 1e-14 * np.abs(values).max()
        nearest = np.rint((centres - (x[0], y[0])) / (x[1] - x[0])).astype(np.intp)
        i, j = nearest.clip(1, np.subtract(values.shape, 2)).T
        values[i, j] = np.where(is_noise, np.copysign(ZERO, -bends), found)
        nodes[i, j] = centres

    def _move_into_slivers(
        self, curve: int, values: np.ndarray, nodes: np.ndarray
    ) -> None:
        """Where a sliver passes between nodes, move the nearest onto its ridge."""
        for axis in (0, 1):
            f, at = values.swapaxes(axis, 0), nodes.swapaxes(axis, 0)
            sizes, signs = np.abs(f), f > 0
            is_dip = (sizes[1:-1] <= sizes[:-2]) & (sizes[1:-1] < sizes[2:])
            i, j = np.nonzero(
                is_dip & (signs[1:-1] == signs[:-2]) & (signs[1:-1] == signs[2:])
            )
            if not len(i):
                continue
            (a, b, c), (fa, fb, fc) = (
                v[[i, i + 1, i + 2], j] for v in (at[..., axis], f)
            )
            before, after = (fb - fa) / (b - a), (fc - fb) / (c - b)
            ridge = at[i + 1, j]
            ridge[:, axis] = (a + b) / 2 - before / (after - before) * (c - a) / 2
            found = self(ridge, np.full(len(i), curve))
            hit = (found > 0) != (fb > 0)
            f[i[hit] + 1, j[hit]], at[i[hit] + 1, j[hit]] = found[hit], ridge[hit]

    @cached_property
    def _tables(self) -> np.ndarray:
        """Each series as a square table, by power of x and of y."""
        i, j = exponents(2, self.rule.degree).T
        tables = np.zeros((self.columns.shape[1], i.max() + 1, j.max() + 1))
        tables[:, i, j] = self.columns.T
        return tables

    def _terms(self, unit: np.ndarray) -> np.ndarray:
        scaled = [self._scaled(unit[:, axis], axis) for axis in (0, 1)]
        return scaled_basis(np.array(scaled), self.rule.degree)

    def _scaled(self, unit: np.ndarray, axis: int) -> np.ndarray:
        """Return the coordinate of the series, which runs from -1 to 1."""
        span = self.window.spans[axis]
        if span.scale is None:
            return unit * 2 - 1
        return (span.to_data(unit) - span.low) / (span.high - span.low) * 2 - 1

    def _critical_points(
        self, curve: int, unit: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Go by Newton's method to where the slope is zero; give the mean bend too."""
        slopes = [chebyshev.chebder(self._tables[curve], axis=axis) for axis in (0, 1)]
        bends = [chebyshev.chebder(s, axis=axis) for s in slopes for axis in (0, 1)]
        at = np.column_stack([self._scaled(unit[:, axis], axis) for axis in (0, 1)])
        for _ in range(1 if self.rule.degree == 2 else 6):
            found = np.array(
                [chebyshev.chebval2d(at[:, 0], at[:, 1], s) for s in (*slopes, *bends)]
            ).T
            inverse = np.linalg.pinv(found[:, 2:].reshape(-1, 2, 2), rcond=1e-10)
            at = (at - (inverse @ found[:, :2, None])[..., 0]).clip(-1, 1)
        low, high = self.window.limits.T
        centres = self.window.to_unit(low + (at + 1) / 2 * (high - low))
        return centres, found[:, 2] + found[:, 5]


def _flat_places(values: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Find the cells where the slope is zero and the polynomial nearly is.

    Each small loop goes round an extremum, and each crossing is a saddle.
    """
    slopes = np.gradient(values)
    i, j = np.nonzero(corners_differ(slopes[0] > 0) & corners_differ(slopes[1] > 0))
    bend = sum(np.abs(slope[i + 1, j + 1] - slope[i, j]) for slope in slopes)
    bend += sum(np.abs(slope[i + 1, j] - slope[i, j + 1]) for slope in slopes)
    return nodes[i, j][np.abs(values[i, j]) < 4 * bend][:_MOST_CRITICAL_POINTS]
