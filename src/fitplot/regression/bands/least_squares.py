"""The covariance of a least-squares fit, found from its rows in bounded memory."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fitplot._core.messages import warn
from fitplot._core.model.coefficients import MOST_COLUMNS, LinearStep
from fitplot._core.model.refit import NoBandError, other_rows
from fitplot._core.types import Floats, Ints, Rows
from fitplot._core.wald import Covariance, sandwich
from fitplot.regression.bands.task import BandTask

_CELLS_IN_BATCH = 2_000_000

# A singular value below this share of the largest is rounding.
_EXACT_FLOOR = 1e-14
_ITERATIVE_FLOOR = 1e-10

# A point breaks a tie between columns when it misses it by far more than the rows do,
# and by more than the rounding of the columns' means and of its own values.
_TIMES_ROWS_MISS = 1e4
_MEAN_ROUNDING = 1e-6
_VALUE_ROUNDING = 1e-9

# How nearly the given rows must give the model back.
_NEGLIGIBLE = 1e-4  # relative to the noise, the fit or the columns
_ITERATIVE_SLACK = 0.1  # of the noise, for solvers that stop when they are near
_ROUNDINGS = 100  # that a well-conditioned solution may gather
_SAME_SIZE = 1e-3  # the relative difference of the largest singular values


class _Batch(NamedTuple):
    """Some whole groups of rows. The residuals are multiplied by `root_weights`."""

    rows: Ints
    columns: Floats
    residuals: Floats
    root_weights: Floats  # (n, 1)


class LeastSquares:
    """All that the intervals need of the rows, which must be the model's own."""

    def __init__(self, task: BandTask) -> None:
        data = task.data
        step = LinearStep(task.model)
        n_ones = int(step.has_intercept)  # columns of ones in the design
        self._task = task
        self._data = data
        self._step = step
        self._width = len(step.coefficients)
        self._n_ones = n_ones
        self.weights = data.weights_or_ones

        # The factor's first row holds the means, and the rest the centred columns.
        factor = self._factorise()
        self._constant = 1 / factor[0, :n_ones]  # the column of ones, at unit length
        self._mean = factor[0, 1:-1] / factor[0, 0] if n_ones else np.zeros(self._width)
        self._triangle = factor[n_ones:, n_ones:-1]
        residual = factor[:, -1]

        # Only the directions in which the rows vary have been fitted.
        left, sizes, right = np.linalg.svd(self._triangle, full_matrices=False)
        rank = self._rank(sizes)
        self._sizes = sizes[:rank]
        self._right = right[:rank]
        self._n_fitted = rank + n_ones
        self._freedom = np.inf if step.has_prior else data.n_rows - self._n_fitted
        if self._freedom <= 0:
            raise ValueError(
                f"band needs more rows than coefficients. Got {data.n_rows} rows for "
                f"{self._n_fitted}, which leaves no degrees of freedom to measure the "
                "noise. Fit fewer terms, or leave the band out."
            )

        variance = float(residual @ residual) / min(data.n_rows, self._freedom)
        if step.has_prior and data.weights is None:  # it may count weights as rows
            variance = step.noise_variance
        self.sigma = math.sqrt(variance)
        explained = np.r_[residual[:n_ones], residual[n_ones:] @ left[:, :rank]]
        if not self._is_own_fit(np.linalg.norm(explained)):
            raise other_rows(task.model)

    def leverage(self, rows: Rows) -> Floats:
        """Return that of each row, if its weight is 1."""
        return np.sum(self._basis(self._step.columns(rows)) ** 2, axis=1)

    def covariance(self, is_robust: bool) -> Covariance:
        """Return the classic one, or the sandwich plus what a prior leaves open."""
        data = self._data
        matrix = self.sigma**2 * np.eye(self._n_fitted)
        if is_robust:  # swap each batch's classic share for its sandwich
            for batch in self._batches():
                basis = self._basis(batch.columns) * batch.root_weights
                groups = None if data.groups is None else data.groups[batch.rows]
                root = sandwich(basis, batch.residuals, groups, self.sigma)
                matrix += root @ root.T - self.sigma**2 * basis.T @ basis
        freedom = self._freedom if data.groups is None else self._task.n_units - 1
        return Covariance.of(matrix, freedom)

    def margin(self, covariance: Covariance) -> Floats:
        """Return half the interval at each point; warn where it is not estimable."""
        rows_miss = self._off_span(self._triangle).max(axis=0, initial=0)
        allowed = _TIMES_ROWS_MISS * rows_miss / np.sqrt(self._data.n_rows)
        allowed += _MEAN_ROUNDING * np.abs(self._mean)

        def measure(columns: Floats) -> Floats:
            margin = covariance.margin(self._basis(columns), self._task.options.level)
            centred = columns - self._mean
            rounding = _VALUE_ROUNDING * np.abs(centred).max()
            is_off = self._off_span(centred) > allowed + rounding
            return np.column_stack([margin, is_off.any(axis=1)])

        measured = self._task.evaluate(self._step.columns, measure, self._width)
        margin, is_outside = measured.T
        if is_outside.any():
            warn(
                "The columns of X depend on each other, and the picture breaks that "
                "tie, as when every one-hot column is held at 0. There the fit and its "
                "band are the solver's choice. Hold a real row with at=."
            )
        return margin

    def _rank(self, sizes: Floats) -> int:
        """Count the singular values that the solver did not take for zero."""
        if self._step.has_prior:
            return len(sizes)
        floor = _ITERATIVE_FLOOR if self._step.rank is None else _EXACT_FLOOR
        is_kept = sizes[: self._step.rank] > floor * sizes.max(initial=0)
        return is_kept.sum()

    def _basis(self, columns: Floats) -> Floats:
        """Change to coordinates in which the weighted rows' columns are orthonormal."""
        whitened = (columns - self._mean) @ self._right.T / self._sizes
        return np.column_stack([np.tile(self._constant, (len(columns), 1)), whitened])

    def _off_span(self, centred: Floats) -> Floats:
        """Return how far rows (n, p) break the ties that the data's columns keep."""
        return np.abs(centred - centred @ self._right.T @ self._right)

    def _batches(self) -> Iterator[_Batch]:
        """Yield all the rows, without splitting a group."""
        data = self._data
        widest = self._width if data.X.is_sparse else max(self._width, data.X.n_columns)
        size = max(self._width, _CELLS_IN_BATCH // widest)
        order = np.argsort(data.units, kind="stable")
        units = data.units[order]
        starts = np.unique(np.searchsorted(units, units[::size]))
        for rows in np.split(order, starts[1:]):
            # Each call gets its own copy of the rows, which a step may overwrite.
            fitted = self._task.model.values(data.X.take(rows).native)
            observed = fitted if data.y is None else data.y[rows]
            columns = self._step.columns(data.X.take(rows).native)
            roots = np.sqrt(self.weights[rows])
            yield _Batch(rows, columns, (observed - fitted) * roots, roots[:, None])

    def _factorise(self) -> Floats:
        """Return R of the QR factors of [ones, columns, residuals], by batch (TSQR)."""
        step = self._step
        if self._width > MOST_COLUMNS:
            raise NoBandError(
                f"band needs a linear model of at most {MOST_COLUMNS:,} columns. "
                f"Got {self._width:,}. Leave the band out."
            )
        factor: Floats = np.empty((0, self._n_ones + self._width + 1))
        if step.has_prior:  # a prior is a row with y = 0 for each coefficient
            strength = np.sqrt(step.prior_precision * step.noise_variance)
            prior = np.eye(self._width) * strength
            zeros = np.zeros((self._width, self._n_ones))
            factor = np.column_stack([zeros, prior, -prior @ step.coefficients])
        for _, columns, residuals, roots in self._batches():
            ones = roots[:, : self._n_ones]
            block = np.column_stack([ones, columns * roots, residuals])
            factor = np.asarray(np.linalg.qr(np.vstack([factor, block]), mode="r"))
        return factor

    def _is_own_fit(self, explained: np.floating) -> bool:
        """Whether the columns explain nothing of the residuals, as on a fit's own rows.

        `explained` is the length of the part that they do explain.
        """
        step = self._step
        sizes = self._sizes
        y = self._data.y
        if y is None:  # a Bayesian model, which has at least recorded the rows' mean
            gaps = np.abs(step.column_means - self._mean)[step.coefficients != 0]
            return (gaps <= _NEGLIGIBLE * (np.abs(self._mean).max() + sizes[0])).all()

        rounding = np.finfo(step.coefficients.dtype).eps * np.sqrt(self.weights @ y**2)
        condition = sizes[0] / sizes[-1] if len(sizes) else 1.0
        allowed = _NEGLIGIBLE * self.sigma + (_ROUNDINGS + condition) * rounding
        if step.singular_values is None:
            allowed += _ITERATIVE_SLACK * self.sigma
            allowed += _NEGLIGIBLE * np.linalg.norm(self._triangle @ step.coefficients)
        elif len(sizes) and self._data.weights is None:
            # Rows that are given twice have the same best fit, but not the same size.
            recorded = step.singular_values[0]
            if not np.isclose(sizes[0], recorded, _SAME_SIZE, atol=0):
                return False
        return explained < allowed or not rounding
