"""Bands by formula, for a linear or logistic model at the end of a pipeline."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from fitplot._core.data import Data
from fitplot._core.messages import warn
from fitplot._core.model import Model, is_a
from fitplot._core.model.refit import other_rows
from fitplot._core.model.risk import Risk
from fitplot._core.types import Bools, Floats, Ints, Rows
from fitplot._core.wald import Covariance, critical_value, logistic_covariance, sandwich
from fitplot.regression.bands.noise import LOCAL, compared_rows, uneven_noise
from fitplot.regression.bands.task import Band, BandTask

_MOST_COLUMNS = 2000
_CELLS_IN_BATCH = 2_000_000
_NO_PENALTY = 1e6  # a C from which the penalty is only a formality
_CLUSTERED = "cluster-robust"


class _Design(NamedTuple):
    """All that the intervals need of the rows, however many there are."""

    constant: Floats  # the intercept's column at unit length; empty if there is none
    mean: Floats  # zero with no intercept
    triangle: Floats  # R of the QR factors of the centred columns
    sizes: Floats  # its singular values, less those of dependent directions
    right: Floats  # and their directions
    sigma: float
    freedom: float

    def basis(self, columns: Floats) -> Floats:
        """Change to coordinates in which the weighted rows' columns are orthonormal."""
        whitened = (columns - self.mean) @ self.right.T / self.sizes
        return np.column_stack([np.tile(self.constant, (len(columns), 1)), whitened])


def is_bayesian(model: Model) -> bool:
    """Whether the last step is least squares with a normal prior, and not too wide."""
    is_linear = is_a(model.final, "ARDRegression", "BayesianRidge")
    return (
        is_linear and model.final.coef_.size <= _MOST_COLUMNS and _is_as_fitted(model)
    )


def is_least_squares(model: Model) -> bool:
    """Whether the last step is least squares, plain or with a normal prior."""
    is_plain = is_a(model.final, "LinearRegression") and not model.final.positive
    return (is_plain and _is_as_fitted(model)) or is_bayesian(model)


def is_logistic(model: Model) -> bool:
    """Whether the last step is a binary logistic regression by maximum likelihood."""
    final = model.final
    return (
        is_a(final, "LogisticRegression")
        and (
            getattr(final, "penalty", "") is None
            or getattr(final, "C", 0) >= _NO_PENALTY
        )
        and len(model.classes) == 2
        and final.class_weight is None
        and final.coef_.size <= _MOST_COLUMNS
        and _is_as_fitted(model)
    )


def _is_as_fitted(model: Model) -> bool:
    """Whether the last step answers for itself, and learnt from what it is now handed.

    A sampler or a `TargetEncoder` hands over other rows in `fit` than afterwards.
    """
    parts = [*model.steps, *(value for _, value in model.parameters)]
    parts += [step for w in model.wrappers for _, step in getattr(w, "steps", ())]
    differs = (is_a(p, "TargetEncoder") or hasattr(p, "fit_resample") for p in parts)
    return not model.overrides_predict and not any(differs)


def logistic_band(task: BandTask) -> Band:
    """Return the Wald band of the log-odds, turned into risks."""
    model, data, final = task.model, task.data, task.model.final
    sign = 1 if isinstance(model, Risk) and model.column else -1

    def design(rows: Rows) -> Floats:
        columns = _columns(model, rows)
        return np.column_stack([columns, np.full(len(columns), final.fit_intercept)])

    coefficients = sign * np.r_[final.coef_[0], final.intercept_]
    own = data.X.evaluate(design, np.arange(data.n_rows))
    risks, groups = special.expit(own @ coefficients), data.groups
    covariance = logistic_covariance(own, task.observed, risks, data.weights, groups)

    def edges(rows: Rows) -> Floats:
        asked = design(rows)
        margins = np.outer([-1, 1], covariance.margin(asked, task.options.level))
        return special.expit(asked @ coefficients + margins).T

    lower, upper = task.evaluate(edges).T
    return task.band(
        lower, upper, "confidence band", "" if groups is None else _CLUSTERED
    )


def least_squares_band(task: BandTask) -> Band:
    """Return the t or posterior interval, or where that is untrue the sandwich's."""
    if (weights := task.data.weights) is not None:
        task = replace(task, data=task.data.take(np.flatnonzero(weights)))
    model, data, level = task.model, task.data, task.options.level
    design, rows = _factorise(model, data), compared_rows(task)
    noise = weighted_noise = None
    if data.y is not None:
        errors, spare = _studentised(model, data.take(rows), design)
        noise = weighted_noise = uneven_noise(task, rows, errors)
        if data.weights is not None:
            weighted = errors * np.sqrt(data.weights[rows])
            weighted_noise = uneven_noise(task, rows, weighted, by_weight=True)
    root = design.sigma * np.eye(len(design.constant) + len(design.sizes))
    covariance, method = Covariance(root, design.freedom), ""
    if weighted_noise or data.groups is not None:
        covariance = _robust_covariance(model, data, design)
        method = "HC3" if data.groups is None else _CLUSTERED
    margin = _margin(task, design, covariance)
    if not task.has_noise:
        kind = "credible band" if is_bayesian(model) else "confidence band"
        return task.around(margin, kind, method)
    if noise:
        return task.around(np.hypot(noise.margins, margin), "prediction band", LOCAL)
    # The scale of weights is arbitrary, so a new row is taken to be like the others.
    sigma = design.sigma if weights is None else np.average(errors**2, 0, spare) ** 0.5
    margin = np.hypot(margin, critical_value(level, covariance.freedom) * sigma)
    return task.around(
        margin, "prediction band", "posterior" * is_bayesian(model), method
    )


def _margin(task: BandTask, design: _Design, covariance: Covariance) -> Floats:
    def measure(rows: Rows) -> Floats:
        columns = _columns(task.model, rows)
        margin = covariance.margin(design.basis(columns), task.options.level)
        return np.column_stack([margin, _leave_span(columns, design, task.data.n_rows)])

    margin, is_outside = task.evaluate(measure).T
    if is_outside.any():
        warn(
            "The columns of X depend on each other, and the picture breaks that tie, "
            "as when every one-hot column is held at 0. The fit and its band there "
            "are the solver's choice among equal fits. Hold a real row with at=."
        )
    return margin


def _columns(model: Model, rows: Rows) -> Floats:
    """Return what the last step is handed, with zeros for what ARD has pruned."""
    columns, final = model.transform(rows), model.final
    dense = np.asarray(
        columns.toarray() if sparse.issparse(columns) else columns, float
    )
    is_pruning = is_a(final, "ARDRegression")
    return dense * (final.lambda_ < final.threshold_lambda) if is_pruning else dense


def _batches(model: Model, data: Data) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
    """Yield whole groups of rows: their columns, residuals and roots of weights."""
    width, order = np.size(model.final.coef_), np.argsort(data.units, kind="stable")
    widest = width if data.X.is_sparse else max(width, data.X.n_columns)
    units, size = data.units[order], max(width, _CELLS_IN_BATCH // widest)
    for rows in np.split(order, np.unique(np.searchsorted(units, units[::size]))[1:]):
        part = data.take(rows)
        fitted = model.values(part.X.native)
        residuals = 0 * fitted if part.y is None else part.y - fitted
        roots = np.ones(len(rows)) if part.weights is None else np.sqrt(part.weights)
        yield rows, _columns(model, data.X.take(rows).native), residuals, roots


def _factorise(model: Model, data: Data) -> _Design:
    """Factor [ones, columns, residuals] by QR, a batch of rows at a time (TSQR)."""
    final, has_prior = model.final, is_bayesian(model)
    width, ones = np.size(final.coef_), int(final.fit_intercept)
    if width > _MOST_COLUMNS:
        raise ValueError(
            f"band needs a linear model of at most {_MOST_COLUMNS:,} columns. "
            f"Got {width:,}. Leave the band out."
        )
    r: Any = np.empty((0, ones + width + 1))
    if has_prior:  # a normal prior is one more row for each coefficient, with y = 0
        prior = np.eye(width) * np.sqrt(final.lambda_ / final.alpha_)
        r = np.column_stack([np.zeros((width, ones)), prior, -prior @ final.coef_])
    for rows, columns, residuals, roots in _batches(model, data):
        block = np.column_stack([np.ones((len(rows), ones)), columns, residuals])
        r = np.linalg.qr(np.vstack([r, block * roots[:, None]]), mode="r")
    mean = r[0, 1:-1] / r[0, 0] if ones else np.zeros(width)
    triangle, residual = r[ones:, ones:-1], r[:, -1]
    left, sizes, right = np.linalg.svd(triangle, full_matrices=False)
    # The solver's own rank says which directions it took for dependent.
    floor = 0 if has_prior else 1e-14 if hasattr(final, "rank_") else 1e-10
    kept = sizes[: getattr(final, "rank_", None)] > floor * sizes.max(initial=0)
    rank = int(np.count_nonzero(kept))
    spare = data.n_rows if has_prior else _degrees_of_freedom(data.n_rows, rank + ones)
    sigma = float(np.linalg.norm(residual)) / np.sqrt(spare)
    if (
        has_prior and data.weights is None
    ):  # with weights, alpha_ may count them as rows
        sigma = final.alpha_**-0.5
    freedom = np.inf if has_prior else spare
    design = _Design(
        1 / r[0, :ones], mean, triangle, sizes[:rank], right[:rank], sigma, freedom
    )
    explained = np.r_[residual[:ones], residual[ones:] @ left[:, :rank]]
    if not _is_own_fit(model, data, design, float(np.linalg.norm(explained))):
        raise other_rows(model)
    return design


def _degrees_of_freedom(n_rows: int, n_coefficients: int) -> int:
    if n_rows <= n_coefficients:
        raise ValueError(
            f"band needs more rows than coefficients. Got {n_rows} rows for "
            f"{n_coefficients}, which leaves no degrees of freedom to measure the "
            "noise. Fit fewer terms, or leave the band out."
        )
    return n_rows - n_coefficients


def _is_own_fit(model: Model, data: Data, design: _Design, explained: float) -> bool:
    """On its own rows, least squares leaves nothing that its columns could explain."""
    final, sizes = model.final, design.sizes
    if data.y is None:  # a Bayesian model, which has at least recorded their mean
        gaps = np.abs(final.X_offset_ - design.mean)[final.coef_ != 0]
        return bool((gaps <= 1e-4 * (np.abs(design.mean).max() + sizes[0])).all())
    y = data.y if data.weights is None else data.y * np.sqrt(data.weights)
    rounding = np.finfo(final.coef_.dtype).eps * np.linalg.norm(y)
    condition = sizes[0] / sizes[-1] if len(sizes) else 1.0
    allowed = 1e-4 * design.sigma + (100 + condition) * rounding
    if not hasattr(final, "singular_"):  # the other solvers stop when they are near
        allowed += 0.1 * design.sigma
        allowed += 1e-4 * np.linalg.norm(design.triangle @ final.coef_.T)
    elif len(sizes) and data.weights is None:  # rows given twice have the same best fit
        return explained <= allowed and np.allclose(
            sizes[0], final.singular_[0], 1e-3, 0
        )
    return explained <= allowed


def _studentised(model: Model, data: Data, design: _Design) -> Floats:
    """Return each row's residual, enlarged for its leverage h, and its 1 - h."""
    found = np.empty((2, data.n_rows))
    for rows, columns, residuals, roots in _batches(model, data):
        spare = (1 - (design.basis(columns) ** 2).sum(axis=1) * roots**2).clip(1e-9)
        found[:, rows] = residuals / np.sqrt(spare), spare
    return found


def _robust_covariance(model: Model, data: Data, design: _Design) -> Covariance:
    """Return the sandwich, in the design's basis, plus what a prior leaves open."""
    matrix: Any = 0
    for rows, columns, residuals, roots in _batches(model, data):
        basis = design.basis(columns) * roots[:, None]
        groups = None if data.groups is None else data.groups[rows]
        root = sandwich(basis, residuals * roots, groups, design.sigma)
        matrix += root @ root.T - design.sigma**2 * basis.T @ basis
    sizes, axes = np.linalg.eigh(matrix + design.sigma**2 * np.eye(len(matrix)))
    freedom = design.freedom if data.groups is None else data.units.max()
    return Covariance(axes * np.sqrt(sizes.clip(0)), freedom)


def _leave_span(columns: Floats, design: _Design, n_rows: int) -> Bools:
    """Flag the rows that break a tie between the columns which every data row keeps."""

    def outside(rows: Floats) -> Floats:
        return np.abs(rows - rows @ design.right.T @ design.right)

    centred = columns - design.mean
    usual = outside(design.triangle).max(axis=0, initial=0) / np.sqrt(n_rows)
    rounding = 1e-9 * np.abs(centred).max() + 1e-6 * np.abs(design.mean)
    return (outside(centred) > 1e4 * usual + rounding).any(axis=1)
