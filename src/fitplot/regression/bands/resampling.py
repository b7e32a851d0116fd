"""Bands for any model, from copies that are fitted again."""

import math
from functools import partial

import numpy as np

from fitplot._core.data import Data
from fitplot._core.model.refit import Refitter
from fitplot._core.types import Ask, Floats, Ints
from fitplot.regression.bands.noise import LOCAL, compared_rows, uneven_noise
from fitplot.regression.bands.task import Band, BandTask
from fitplot.regression.sampling import thin_grid

_RESAMPLES, _FOLDS = 200, 10


def bootstrap_band(task: BandTask) -> Band:
    """Take percentiles, at each point, of fits to rows drawn with replacement."""
    data, options = task.data, task.options
    tail = (1 - options.level) / 2
    # A higher level needs more resamples, to keep five in each tail.
    count = max(_RESAMPLES, round(5 / tail))
    if count > 10 * _RESAMPLES or data.n_rows < 3:
        raise ValueError(
            "A bootstrap band needs a level of at most 0.995, and three rows. Got "
            f"level={options.level} and {data.n_rows} rows."
        )
    thinned = [(view, *thin_grid(grid)) for view, grid, _ in task.curves]

    def ask(values: Ask) -> Floats:
        return np.concatenate([view.evaluate(values, x) for view, x, _ in thinned])

    rng = np.random.default_rng(options.random_state)
    seeds = rng.integers(2**31, size=count)
    jobs = ((_resample(data, rng), ask) for _ in seeds)
    refits = np.array(Refitter(task.model, data).run(jobs, seeds, options.n_jobs))
    ends = np.cumsum([len(stops) for _, stops, _ in thinned])[:-1]
    parts = zip(
        thinned, np.hsplit(_quantiles(refits, [tail, 1 - tail]), ends), strict=True
    )
    edges = np.hstack(
        [list(map(interpolate, part)) for (*_, interpolate), part in parts]
    )
    lower, upper = np.where(np.isnan(task.fit), np.nan, edges)
    method = "bootstrap" if data.groups is None else "bootstrap of groups"
    return task.band(lower, upper, "range of refits", method)


def _resample(data: Data, rng: np.random.Generator) -> Ints:
    """Draw rows or whole groups. In order, many rows are far faster to copy."""
    n = data.n_rows if data.groups is None else data.units.max() + 1
    drawn = np.sort(rng.integers(n, size=n, dtype=np.int32))
    if data.groups is None:
        return drawn
    return np.repeat(
        np.arange(data.n_rows), np.bincount(drawn, minlength=n)[data.units]
    )


def out_of_fold_band(task: BandTask) -> Band:
    """Find the errors that a new row stays within: a ten-fold jackknife interval."""
    data, options = task.data, task.options
    _error_rank(data.n_rows, options.level)  # refuses too few rows before any is fitted
    rng = np.random.default_rng(options.random_state)
    folds = (rng.permutation(data.units.max() + 1) % _FOLDS)[data.units]
    seeds = rng.integers(2**31, size=folds.max() + 1)

    def ask(rows: Ints, values: Ask) -> Floats:
        return np.column_stack([rows, data.X.evaluate(values, rows)])

    jobs = (
        (np.flatnonzero(folds != k), partial(ask, np.flatnonzero(folds == k)))
        for k in range(len(seeds))
    )
    answers = Refitter(task.model, data).run(jobs, seeds, options.n_jobs)
    (held_out, predicted), errors = np.vstack(answers).T, np.full(data.n_rows, np.nan)
    errors[held_out.astype(int)] = task.observed[held_out.astype(int)] - predicted
    method = "out-of-fold" if data.groups is None else "out-of-group"
    rows = compared_rows(task)
    if noise := uneven_noise(task, rows, errors[rows]):
        return task.around(noise.margins, "prediction band", method, LOCAL)
    sizes = np.sort(np.abs(errors[~np.isnan(errors)]))
    margin = sizes[_error_rank(len(sizes), options.level) - 1]
    return task.around(margin, "prediction band", method)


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
