"""Choosing the best method for a band that the model allows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fitplot._core.data import Data
from fitplot._core.labels import is_missing
from fitplot._core.model import Model
from fitplot._core.model.deviation import deviation, has_deviation, is_process
from fitplot._core.model.refit import check_refit
from fitplot._core.model.risk import Risk
from fitplot._core.types import Floats, Ints, Rows
from fitplot._core.view import View
from fitplot._core.wald import critical_value
from fitplot.regression.bands import linear
from fitplot.regression.bands.noise import LOCAL, compared_rows, uneven_noise
from fitplot.regression.bands.resampling import bootstrap_band, out_of_fold_band
from fitplot.regression.bands.task import Band, BandTask, Curve
from fitplot.regression.options import Options


def compute_bands(
    model: Model, data: Data, curves: Sequence[Curve], options: Options
) -> list[Band]:
    """Put a band round each of a model's curves, all from the same rows and refits."""
    rows = _training_rows(model, data, curves[0][0])
    band = _best_band(BandTask(model, rows, curves, options))
    ends = np.cumsum([len(grid) for _, grid, _ in curves])[:-1]
    edges = zip(np.split(band.lower, ends), np.split(band.upper, ends), strict=True)
    return [band._replace(lower=lower, upper=upper) for lower, upper in edges]


def _best_band(task: BandTask) -> Band:
    model, data = task.model, task.data
    if model.own_interval:
        return _statsmodels_band(task, model.own_interval)
    is_plain = data.weights is None and data.groups is None
    if is_plain and has_deviation(model, task.has_noise):
        return _deviation_band(task)
    if data.y is None and not (is_plain and linear.is_bayesian(model)):
        raise ValueError(
            "band needs y. Got y=None. Pass the X and y that the model was fitted on."
        )
    n_units = np.count_nonzero(np.bincount(data.units, data.weights))
    if n_units < 3 and not is_plain:
        raise ValueError(
            "band needs at least three rows with a weight, in at least three groups. "
            f"Got {n_units}. Pass other groups or sample_weight."
        )
    if linear.is_least_squares(model):
        return linear.least_squares_band(task)
    check_refit(model, data, task.observed)
    if linear.is_logistic(model):
        return linear.logistic_band(task)
    return out_of_fold_band(task) if task.has_noise else bootstrap_band(task)


def _statsmodels_band(
    task: BandTask, interval: Callable[[Rows, float, bool], Floats]
) -> Band:
    model, options = task.model, task.options
    if task.data.groups is not None:
        raise ValueError(
            "groups cannot change a statsmodels band, which is the fit's own. Leave it "
            "out, and fit with cov_type='cluster' and cov_kwds={'groups': ...}."
        )
    edges = task.evaluate(lambda rows: interval(rows, options.level, task.has_noise)).T
    is_first_class = isinstance(model, Risk) and model.column == 0
    lower, upper = 1 - edges[::-1] if is_first_class else edges
    return task.band(lower, upper, f"{options.band} band")


def _deviation_band(task: BandTask) -> Band:
    model, z = task.model, critical_value(task.options.level)

    def margin(with_noise: bool) -> Floats:
        return z * task.evaluate(partial(deviation, model, with_noise))

    if not is_process(model):  # claim no more than is known
        band = task.around(margin(False), "band", "model's own SD")
        return band._replace(has_noise=False)
    noise = None
    if task.data.y is not None and np.size(model.final.alpha) == 1:
        rows = compared_rows(task)
        errors = task.observed[rows] - task.data.X.evaluate(model.values, rows)
        noise = uneven_noise(task, rows, errors)
    if noise is None:
        kind = (
            ("prediction band", "posterior") if task.has_noise else ("credible band",)
        )
        return task.around(margin(task.has_noise), *kind)
    # A process averages nearby rows, so its error grows with their noise.
    widened = margin(False) * np.maximum(noise.ratio, 1)
    if task.has_noise:
        return task.around(np.hypot(noise.margins, widened), "prediction band", LOCAL)
    return task.around(widened, "credible band", LOCAL)


def _training_rows(model: Model, data: Data, view: View) -> Data:
    """Keep the rows that the model can have been fitted on, drawn or not."""
    is_kept = np.ones(data.n_rows, bool) if data.y is None else ~is_missing(data.y)
    has_gap = is_kept & np.isnan(view.locate(data.X)).any(axis=1)
    if has_gap.any() and not _can_predict(model, data, np.flatnonzero(has_gap)[:100]):
        is_kept &= ~has_gap
    kept = data if is_kept.all() else data.take(np.flatnonzero(is_kept))
    if kept.y is None or kept.y.dtype != object:
        return kept
    return replace(kept, y=np.array(kept.y.tolist()))  # as it was without the gaps


def _can_predict(model: Model, data: Data, rows: Ints) -> bool:
    try:
        return bool(np.isfinite(data.X.evaluate(model.values, rows)).all())
    except ValueError:
        return False
