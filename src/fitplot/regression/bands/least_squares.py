"""Exact t intervals for least squares at the end of a pipeline."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from fitplot._core.data import Data
from fitplot._core.messages import warn
from fitplot._core.model import Model, is_a
from fitplot._core.types import Bools, Floats, Points, Rows
from fitplot._core.view import View
from fitplot.regression.options import Options

_MOST_COLUMNS = 2000
_CELLS_IN_BATCH = 2_000_000


class _Design(NamedTuple):
    """All that the intervals need of the rows, however many there are."""

    n_rows: int
    has_intercept: bool
    mean: Floats  # zero with no intercept
    triangle: Floats  # R of the QR factors of the centred columns
    residual: Floats  # in the same basis, after its part along the intercept
    rounding: float  # how far from the best fit rounding alone can leave a solver


def is_least_squares(model: Model) -> bool:
    """Whether the last step is plain least squares on what the others hand it."""
    parts = [*model.steps, *(value for _, value in model.parameters)]
    return (
        is_a(model.final, "LinearRegression")
        and not model.final.positive
        and not model.overrides_predict
        # This encoder hands over other columns in `fit` than afterwards.
        and not any(is_a(part, "TargetEncoder") for part in parts)
    )


def t_half_width(
    model: Model, data: Data, view: View, grid: Points, options: Options
) -> Floats:
    """Return half the interval for the mean at each point, or for a new row."""
    design, final = _factorise(model, data), model.final
    left, sizes, right = np.linalg.svd(design.triangle, full_matrices=False)
    # The solver's own rank says which directions it took for dependent.
    floor = (1e-14 if hasattr(final, "rank_") else 1e-10) * sizes.max(initial=0)
    rank = int(np.count_nonzero(sizes[: getattr(final, "rank_", None)] > floor))
    left, sizes, right = left[:, :rank], sizes[:rank], right[:rank]
    freedom = _degrees_of_freedom(data.n_rows, rank + design.has_intercept)
    sigma = float(np.linalg.norm(design.residual)) / np.sqrt(freedom)
    _check_rows(model, design, left, sizes, sigma)

    def measure(rows: Rows) -> Floats:
        centred = _dense(model.transform(rows)) - design.mean
        leverage = ((centred @ right.T / sizes) ** 2).sum(axis=1)
        return np.column_stack([leverage, _leave_span(centred, design, right)])

    leverage, is_outside = view.evaluate(measure, grid).T
    if is_outside.any():
        warn(
            "The columns of X depend on each other, and the picture breaks that tie, "
            "as when every one-hot column is held at 0. The fit and its band there "
            "are the solver's choice among equal fits. Hold a real row with at=."
        )
    has_noise = options.band == "prediction"
    variance = leverage + design.has_intercept / data.n_rows + has_noise
    return special.stdtrit(freedom, (1 + options.level) / 2) * sigma * np.sqrt(variance)


def _factorise(model: Model, data: Data) -> _Design:
    """Factor [ones, columns, residuals] by QR, a batch of rows at a time (TSQR)."""
    width, ones = np.size(model.final.coef_), int(model.final.fit_intercept)
    if width > _MOST_COLUMNS:
        raise ValueError(
            f"band needs a least-squares model of at most {_MOST_COLUMNS:,} columns. "
            f"Got {width:,}. Leave the band out."
        )
    r: Any = np.empty((0, ones + width + 1))
    n, y = data.n_rows, np.asarray(data.y)
    widest = width if data.X.is_sparse else max(width, data.X.n_columns)
    size = max(width, _CELLS_IN_BATCH // widest)
    for rows in np.split(np.arange(n), range(size, n, size)):
        columns = model.transform(data.X.take(rows).native)
        fitted = Model(model.final).values(columns)
        block = [np.ones((len(rows), ones)), _dense(columns), y[rows] - fitted]
        r = np.linalg.qr(np.vstack([r, np.column_stack(block)]), mode="r")
    mean = r[0, 1:-1] / r[0, 0] if ones else np.zeros(width)
    rounding = float(np.finfo(fitted.dtype).eps * np.linalg.norm(y))
    return _Design(n, bool(ones), mean, r[ones:, ones:-1], r[:, -1], rounding)


def _dense(columns: Any) -> Floats:
    return np.asarray(columns.toarray() if sparse.issparse(columns) else columns, float)


def _degrees_of_freedom(n_rows: int, n_coefficients: int) -> int:
    if n_rows <= n_coefficients:
        raise ValueError(
            f"band needs more rows than coefficients. Got {n_rows} rows for "
            f"{n_coefficients}, which leaves no degrees of freedom to measure the "
            "noise. Fit fewer terms, or leave the band out."
        )
    return n_rows - n_coefficients


def _check_rows(
    model: Model, design: _Design, left: Floats, sizes: Floats, sigma: float
) -> None:
    """On its own rows, least squares leaves nothing that its columns could explain."""
    intercept, rest = np.split(design.residual, [design.has_intercept])
    explained = np.linalg.norm(np.r_[intercept, left.T @ rest])
    condition = sizes[0] / sizes[-1] if len(sizes) else 1.0
    allowed = 1e-4 * sigma + (100 + condition) * design.rounding
    final, is_same_spread = model.final, True
    if not hasattr(final, "singular_"):  # the sparse solver stops when it is near
        allowed += 0.1 * sigma + 1e-4 * np.linalg.norm(design.triangle @ final.coef_.T)
    elif len(sizes):  # rows that are all given twice have the same best fit
        is_same_spread = np.allclose(sizes[0], final.singular_[0], 1e-3, 0)
    if explained > allowed or not is_same_spread:
        raise ValueError(
            "band needs the X and y that the model was fitted on. Got rows for which "
            "it is not the least-squares fit: other rows, or a fit with sample_weight. "
            "Pass the training rows, and add others with ax.scatter."
        )


def _leave_span(centred: Floats, design: _Design, right: Floats) -> Bools:
    """Flag the rows that break a tie between the columns which every data row keeps."""

    def outside(rows: Floats) -> Floats:
        return np.abs(rows - rows @ right.T @ right)

    usual = outside(design.triangle).max(axis=0, initial=0) / np.sqrt(design.n_rows)
    rounding = 1e-9 * np.abs(centred).max() + 1e-6 * np.abs(design.mean)
    return (outside(centred) > 1e4 * usual + rounding).any(axis=1)
