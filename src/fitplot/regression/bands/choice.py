"""Choosing the best method for a band that the model allows."""

from dataclasses import replace

import numpy as np

from fitplot._core.data import Data
from fitplot._core.labels import is_missing
from fitplot._core.model.coefficients import (
    has_normal_prior,
    is_least_squares,
    is_logistic,
)
from fitplot._core.model.deviation import has_deviation, has_noise_by_row
from fitplot._core.model.model import Model
from fitplot._core.model.refit import checked_refitter
from fitplot._core.types import Ints
from fitplot.regression.bands import formulas, resampling
from fitplot.regression.bands.task import BandTask
from fitplot.regression.fit_set import FitSet
from fitplot.regression.inputs import Inputs, RegressionOptions

_FEWEST_UNITS = 3  # rows or groups; leaving one out must leave some to differ
_ROWS_TRIED = 100  # of those with the same gaps, which a model takes all or none of


def with_bands(inputs: Inputs, fits: FitSet, options: RegressionOptions) -> FitSet:
    """Put a band round each of a model's fits, all from the same rows and refits.

    Raises `NoBandError` if the model can have none, whatever rows are given.
    """
    model = inputs.model
    kept = _training_rows(inputs)
    data = _take(inputs.data, kept)
    task = BandTask(inputs, data, kept, fits, options)
    if options.noise == "varying":
        _require_y(data)
    own_interval = model.own_interval
    if own_interval:
        return formulas.statsmodels_band(
            task, lambda rows: own_interval(rows, options.level, task.has_noise)
        )

    is_plain = data.weights is None and data.groups is None
    # A row's deviation says nothing of an average's, nor its noise of a new row's.
    needs_more = task.view.is_average or (task.has_noise and has_noise_by_row(model))
    if has_deviation(model) and is_plain and not needs_more:
        return formulas.deviation_band(task)

    if not is_plain:
        _check_units(data)
    if is_least_squares(model):
        if not (is_plain and has_normal_prior(model)):
            _require_y(data)
        return formulas.least_squares_band(task)

    _require_y(data)
    refitter = checked_refitter(model, data, task.observed)
    if is_logistic(model):
        return formulas.logistic_band(task)
    if task.has_noise:
        return resampling.out_of_fold_band(task, refitter)
    return resampling.bootstrap_band(task, refitter)


def _require_y(data: Data) -> None:
    if data.y is None:
        raise ValueError(
            "band needs y. Got y=None. Pass the X and y that the model was fitted on."
        )


def _check_units(data: Data) -> None:
    n_units = np.count_nonzero(np.bincount(data.units, data.weights))
    if n_units < _FEWEST_UNITS:
        raise ValueError(
            "band needs at least three rows with a weight, in at least three groups. "
            f"Got {n_units}. Pass other groups or sample_weight."
        )


def _training_rows(inputs: Inputs) -> Ints:
    """Find the rows that the model can have been fitted on, drawn or not."""
    data = inputs.data
    is_kept = np.ones(data.n_rows, bool) if data.y is None else ~is_missing(data.y)

    # A row with a gap in what is plotted counts only if the model fills that gap.
    lacks_level = (is_missing(data.X.column(j)) for j in inputs.levels)
    gaps = np.column_stack([np.isnan(inputs.view.locate(data.X)), *lacks_level])
    for pattern in np.unique(gaps[gaps.any(axis=1)], axis=0):
        rows = np.flatnonzero((gaps == pattern).all(axis=1))
        is_kept[rows] &= _can_predict(inputs.model, data, rows[:_ROWS_TRIED])
    return np.flatnonzero(is_kept)


def _take(data: Data, rows: Ints) -> Data:
    """Keep some rows, and give y the dtype that it would have without its gaps."""
    kept = data if len(rows) == data.n_rows else data.take(rows)
    if kept.y is None or kept.y.dtype != object:
        return kept
    return replace(kept, y=np.array(kept.y.tolist()))


def _can_predict(model: Model, data: Data, rows: Ints) -> bool:
    try:
        return np.isfinite(data.X.evaluate(model.values, rows)).all()
    except ValueError:
        return False
