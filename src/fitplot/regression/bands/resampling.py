"""Bands for any model, from clones that are fitted again."""

import math
from functools import partial

import numpy as np

from fitplot._core.data import Data
from fitplot._core.messages import warn
from fitplot._core.model import Model
from fitplot._core.model.refit import run_refits
from fitplot._core.types import Floats, Points
from fitplot._core.view import View
from fitplot.regression.options import Options
from fitplot.regression.sampling import thin_grid

_RESAMPLES, _FOLDS = 200, 10


def bootstrap_edges(
    model: Model, data: Data, view: View, grid: Points, fit: Floats, options: Options
) -> Floats:
    """Return percentiles, at each point, of fits to rows drawn with replacement."""
    n, tail = data.n_rows, (1 - options.level) / 2
    # A higher level needs more resamples, to keep five in each tail.
    count = max(_RESAMPLES, round(5 / tail))
    if count > 10 * _RESAMPLES or n < 3:
        raise ValueError(
            "A bootstrap band needs a level of at most 0.995, and three rows. Got "
            f"level={options.level} and {n} rows."
        )
    stops, interpolate = thin_grid(grid)
    rng = np.random.default_rng(options.random_state)
    seeds, ask = rng.integers(2**31, size=count), partial(view.evaluate, points=stops)
    jobs = ((rng.integers(n, size=n), ask) for _ in seeds)
    refits = np.array(run_refits(model, data, jobs, seeds, options.n_jobs))
    ends = _quantiles(refits, [0, tail, 1 - tail, 1])
    least, lower, upper, most = map(interpolate, ends)
    slack = 1e-6 * np.abs(fit)
    if np.mean((fit < least - slack) | (fit > most + slack)) > 0.25:
        warn(
            "Refits on X and y do not resemble the model, so the band is not its own. "
            "Pass the rows that it was fitted on; sample_weight is not carried over."
        )
    return np.where(np.isnan(fit), np.nan, [lower, upper])


def out_of_fold_half_width(model: Model, data: Data, options: Options) -> Floats:
    """Return the error that a new row stays within: a ten-fold jackknife interval."""
    n, rng = data.n_rows, np.random.default_rng(options.random_state)
    _error_rank(n, options.level)  # refuses too few rows before any is fitted
    folds = np.array_split(rng.permutation(n), min(_FOLDS, n))
    seeds = rng.integers(2**31, size=len(folds))
    jobs = (
        (np.delete(np.arange(n), fold), partial(data.X.evaluate, rows=fold))
        for fold in folds
    )
    held_out = np.concatenate(run_refits(model, data, jobs, seeds, options.n_jobs))
    errors = np.abs(np.asarray(data.y)[np.concatenate(folds)] - held_out)
    errors = np.sort(errors[~np.isnan(errors)])
    return errors[_error_rank(len(errors), options.level) - 1]


def _error_rank(n: int, level: float) -> int:
    """A new error is as likely to take any of n + 1 places among n others."""
    rank = math.ceil(round(level * (n + 1), 9))
    if rank > n or n < 2:
        least = max(2, math.ceil(round(level / (1 - level), 9)))
        raise ValueError(
            f"A prediction band at level={level} needs at least {least} rows for this "
            f"model. Got {n}. Lower the level, or leave the band out."
        )
    return rank


def _quantiles(refits: Floats, shares: list[float]) -> Floats:
    """Pass over the refits that have no answer at a point, unless most have none."""
    ends = np.quantile(refits, shares, axis=0, method="weibull")
    missing = np.isnan(refits).mean(axis=0)
    if (partly := (missing > 0) & (missing <= 0.5)).any():
        ends[:, partly] = np.nanquantile(refits[:, partly], shares, 0, method="weibull")
    return ends
