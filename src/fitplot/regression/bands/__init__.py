"""Choosing the best method for a band that the model allows."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from fitplot._core.data import Data
from fitplot._core.model import Model
from fitplot._core.model.deviation import deviation, has_deviation, is_bayesian
from fitplot._core.types import Floats, Ints, Points
from fitplot._core.view import View
from fitplot.regression.bands.least_squares import is_least_squares, t_half_width
from fitplot.regression.bands.resampling import bootstrap_edges, out_of_fold_half_width
from fitplot.regression.options import Options


class Band(NamedTuple):
    """The edges at each point of the grid, and what a legend calls them."""

    lower: Floats
    upper: Floats
    name: str
    has_noise: bool  # whether it is known to be for new rows, rather than for the fit


def compute_band(
    model: Model, data: Data, view: View, grid: Points, fit: Floats, options: Options
) -> Band:
    """Put a band round the `fit` on the `grid`: by a formula, or else by refits."""
    level, has_noise = options.level, options.band == "prediction"
    words = f"{options.band} band"
    training = partial(_training_rows, model, data, view)
    if is_least_squares(model):
        half = t_half_width(model, training(), view, grid, options)
    elif has_deviation(model, has_noise):
        deviations = view.evaluate(partial(deviation, model, has_noise), grid)
        half = special.ndtri((1 + level) / 2) * deviations
        words = "prediction band (posterior)" if has_noise else "credible band"
        if not is_bayesian(model):  # claim no more than is known
            words, has_noise = "band (model's own SD)", False
    elif has_noise:
        half = out_of_fold_half_width(model, training(), options)
        words += " (out-of-fold)"
    else:
        lower, upper = bootstrap_edges(model, training(), view, grid, fit, options)
        return Band(lower, upper, f"{100 * level:g}% {words} (bootstrap)", has_noise)
    return Band(fit - half, fit + half, f"{100 * level:g}% {words}", has_noise)


def _training_rows(model: Model, data: Data, view: View) -> Data:
    """Keep the rows that the model can have been fitted on, drawn or not."""
    if data.y is None:
        raise ValueError(
            "band needs y. Got y=None. Pass the X and y that the model was fitted on."
        )
    rows = np.flatnonzero(~np.isnan(data.y))
    has_gap = np.isnan(view.locate(data.X)[rows]).any(axis=1)
    if has_gap.any() and not _can_predict(model, data, rows[has_gap][:100]):
        rows = rows[~has_gap]
    return data.take(rows)


def _can_predict(model: Model, data: Data, rows: Ints) -> bool:
    try:
        return bool(np.isfinite(data.X.evaluate(model.values, rows)).all())
    except ValueError:
        return False
