"""Several polynomials of one rule, evaluated over the unit square."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from fitplot._inputs.window import Window
from fitplot._polynomial.series import as_tables, scaled_basis, single_terms
from fitplot.boundary.rule import Rule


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

    def on_grid(self, grid: np.ndarray) -> np.ndarray:
        """Evaluate every polynomial on a square lattice: (curve, x, y)."""
        x, y = self._along(grid)
        return x @ self._tables @ y.T

    def slopes_on_grid(self, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return what `np.gradient` would of `on_grid`, in a fraction of its time."""
        x, y = along = self._along(grid)
        dx, dy = np.gradient(along, axis=1)
        return dx @ self._tables @ y.T, x @ self._tables @ dy.T

    def classes_around(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Classify both sides of both ends of chords: (end, side, chord)."""
        aside = 1e-3 * (b - a)[:, ::-1] * (1, -1)
        around = np.vstack([a + aside, a - aside, b + aside, b - aside])
        return self.rule.winners(self._terms(around) @ self.rule.series).reshape(
            2, 2, -1
        )

    def critical_points(
        self, unit: np.ndarray, curve: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Go by Newton's method to where the slope is zero; give the mean bend too."""
        slopes = [
            self._slope @ self._tables[curve],
            self._tables[curve] @ self._slope.T,
        ]
        bends = [
            self._slope @ slopes[0],
            self._slope @ slopes[1],
            slopes[1] @ self._slope.T,
        ]
        tables = np.array([*slopes, *bends])
        at = np.array([self._scaled(unit[:, axis], axis) for axis in (0, 1)])
        for _ in range(1 if self.rule.degree == 2 else 6):
            x, y = single_terms(at, self.rule.degree).transpose(1, 2, 0)
            found = np.einsum("ni,knij,nj->nk", x, tables, y)
            hessians = found[:, [2, 3, 3, 4]].reshape(-1, 2, 2)
            inverse = np.linalg.pinv(hessians, rcond=1e-10, hermitian=True)
            at = (at - (inverse @ found[:, :2, None])[..., 0].T).clip(-1, 1)
        low, high = self.window.limits.T
        centres = self.window.to_unit(low + (at.T + 1) / 2 * (high - low))
        return centres, found[:, 2] + found[:, 4]

    @cached_property
    def _slope(self) -> np.ndarray:
        """The matrix that differentiates a series of one axis."""
        size = self.rule.degree + 1
        return np.vstack([chebyshev.chebder(np.eye(size)), np.zeros(size)])

    @cached_property
    def _tables(self) -> np.ndarray:
        return as_tables(self.columns, self.rule.degree)

    def _along(self, grid: np.ndarray) -> np.ndarray:
        """Return the terms of one axis at a time: (axis, node, degree)."""
        scaled = np.array([self._scaled(grid, axis) for axis in (0, 1)])
        return single_terms(scaled, self.rule.degree).transpose(1, 2, 0)

    def _terms(self, unit: np.ndarray) -> np.ndarray:
        scaled = [self._scaled(unit[:, axis], axis) for axis in (0, 1)]
        return scaled_basis(np.array(scaled), self.rule.degree)

    def _scaled(self, unit: np.ndarray, axis: int) -> np.ndarray:
        """Return the coordinate of the series, which runs from -1 to 1."""
        span = self.window.spans[axis]
        if span.scale is None:
            return unit * 2 - 1
        return (span.to_data(unit) - span.low) / (span.high - span.low) * 2 - 1
