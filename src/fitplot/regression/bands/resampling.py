"""Bands for any model, from copies that are fitted again."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby

import numpy as np

from fitplot._core.data import stack_rows
from fitplot._core.model.model import Model
from fitplot._core.model.refit import SEEDS, Refitter, for_class
from fitplot._core.sampling import sample_rows
from fitplot._core.types import Ask, Floats, Ints
from fitplot.regression.bands import methods
from fitplot.regression.bands.noise import Noise
from fitplot.regression.bands.task import MOST_SAMPLED, BandTask
from fitplot.regression.fit_set import FitSet
from fitplot.regression.result import Regression
from fitplot.regression.sampling import interpolate, thin_grid

_FOLDS = 10
_FEWEST_RESAMPLES = 200
_MOST_RESAMPLES = 2000
_FEWEST_ROWS = 3  # fewer have next to no distinct resamples
_REFITS_IN_TAIL = 5  # a percentile from fewer is mostly chance
_ANSWERS_IN_AVERAGE = 20_000  # for each refit and curve: about the cost of fitting
_FEWEST_AVERAGED = 50  # rows; over fewer, their own noise would widen the band


def bootstrap_band(task: BandTask, refitter: Refitter) -> FitSet:
    """Take percentiles, at each point, of fits to rows drawn with replacement."""
    data = task.data
    options = task.options
    n_resamples = max(_FEWEST_RESAMPLES, round(_REFITS_IN_TAIL / task.tail))
    if n_resamples > _MOST_RESAMPLES or data.n_rows < _FEWEST_ROWS:
        raise ValueError(
            "A bootstrap band needs a level of at most 0.995, and three rows. Got "
            f"level={options.level} and {data.n_rows} rows."
        )

    outputs = task.inputs.outputs
    by_class = groupby(task.fits, key=lambda fit: fit.pos_label)
    askers = [_asker(FitSet(fits)) for _, fits in by_class]

    def answer(models: Iterable[Model]) -> Floats:
        """Ask a model for each class along that class's fits, end to end."""
        pairs = zip(askers, models, strict=True)
        return np.concatenate([asker(model.values) for asker, model in pairs])

    def ask(refit: Model) -> Floats:
        return answer(for_class(refit, drawn) for drawn in outputs)

    rng = np.random.default_rng(options.random_state)
    seeds = rng.integers(SEEDS, size=n_resamples)
    jobs = ((_resample(task, rng), ask) for _ in seeds)
    answers = np.array(refitter.run(jobs, seeds, options.n_jobs))
    edges = _quantiles(answers, task.tail)

    method = methods.BOOTSTRAP if data.groups is None else methods.GROUP_BOOTSTRAP
    made = f"There are {len(answers):,} refits"
    if task.view.is_average:
        # Refits average over fewer rows, so only their change from the model counts.
        edges += task.fits.prediction - answer(outputs)
        if task.inputs.is_risk:
            edges = edges.clip(0, 1)
        n_rows = _rows_to_average(task.fits.first)
        made += f", each compared with the model on up to {n_rows:,} rows"
        made += " (fitplot's own rule)"
    else:
        edges = _on_grids(task.fits, edges)
        edges[:, np.isnan(task.fits.prediction)] = np.nan  # where the fit has a gap
    return task.between(edges, method, f"{made}.", methods.BIAS, kind="range of refits")


def _asker(fits: FitSet) -> Callable[[Ask], Floats]:
    """Return a function that calls a model along some fits, at a bearable cost."""
    if fits.first._view.is_average:
        n_rows = _rows_to_average(fits.first)
        parts = [(fit._view.thinned(n_rows), fit.grid) for fit in fits]
        return lambda ask: np.concatenate([v.evaluate(ask, grid) for v, grid in parts])
    # One table for all, since calling a pipeline takes about as long as fitting it.
    table = stack_rows([fit._view.rows(thin_grid(fit.grid)) for fit in fits])
    return table.evaluate


def _rows_to_average(fit: Regression) -> int:
    """Return over how many rows a refit is averaged at each of a fit's stops."""
    return max(_FEWEST_AVERAGED, _ANSWERS_IN_AVERAGE // len(fit.grid))


def _resample(task: BandTask, rng: np.random.Generator) -> Ints:
    """Draw rows or whole groups. In order, many rows are far faster to copy."""
    data = task.data
    n_units = task.n_units
    drawn = np.sort(rng.integers(n_units, size=n_units, dtype=np.int32))
    if data.groups is None:
        return drawn
    times_drawn = np.bincount(drawn, minlength=n_units)
    return np.arange(data.n_rows).repeat(times_drawn[data.units])


def _quantiles(answers: Floats, tail: float) -> Floats:
    """Return the two tails (2, k) of the refits' `answers` (n_refits, k).

    Refits that have no answer at a point are passed over, unless most have none.
    """
    shares = [tail, 1 - tail]
    edges = np.quantile(answers, shares, axis=0, method="weibull")
    missing = np.isnan(answers).mean(axis=0)
    is_partial = (missing > 0) & (missing <= 0.5)
    if is_partial.any():  # nanquantile is slow, so it gets only those points
        partly = answers[:, is_partial]
        edges[:, is_partial] = np.nanquantile(partly, shares, axis=0, method="weibull")
    return edges


def _on_grids(fits: FitSet, edges: Floats) -> Floats:
    """Interpolate edges (2, k) from each fit's `thin_grid` to its grid, (2, m)."""
    stops = [thin_grid(fit.grid) for fit in fits]
    parts = np.hsplit(edges, np.cumsum([len(own) for own in stops]))
    filled = []
    for fit, own, part in zip(fits, stops, parts, strict=False):
        filled.append([interpolate(fit._view, own, edge, fit.grid) for edge in part])
    return np.hstack(filled)


def out_of_fold_band(task: BandTask, refitter: Refitter) -> FitSet:
    """Find the errors that a new row stays within: a ten-fold jackknife interval."""
    data = task.data
    options = task.options
    _error_rank(data.n_rows, options.level)  # refuses too few rows before any is fitted
    rng = np.random.default_rng(options.random_state)
    folds = (rng.permutation(task.n_units) % _FOLDS)[data.units]
    seeds = rng.integers(SEEDS, size=folds.max() + 1)

    def ask(fold: int, refit: Model) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(folds == fold)
        return rows, data.X.evaluate(refit.values, rows)

    jobs = ((np.flatnonzero(folds != k), partial(ask, k)) for k in range(len(seeds)))
    errors = np.full(data.n_rows, np.nan)
    for rows, predicted in refitter.run(jobs, seeds, options.n_jobs):
        errors[rows] = task.observed[rows] - predicted
    if data.weights is not None:
        errors[data.weights == 0] = np.nan  # such rows do not count
    if task.fits.first._is_ratio:
        errors *= _ratios_as_drawn(task)

    known = np.flatnonzero(np.isfinite(errors))
    sample = sample_rows(known, MOST_SAMPLED)
    noise = Noise(task, sample, errors[sample])
    method = methods.OUT_OF_FOLD if data.groups is None else methods.OUT_OF_GROUP
    if noise.is_varying:
        method = method._replace(label=f"{method.label}, {methods.LOCAL_LABEL}")
        return task.around(noise.margins(), method, noise.sentence, methods.LOCAL_NOISE)
    sizes = np.sort(np.abs(errors[known]))
    margin = sizes[_error_rank(len(sizes), options.level) - 1]
    return task.around(margin, method, noise.sentence)


def _ratios_as_drawn(task: BandTask) -> Floats:
    """Return what each row's error is multiplied by in the picture; NaN if not drawn.

    Under a log link, a row is moved to the slice by a ratio of predictions.
    """
    given = task.inputs.data.X
    ratios = np.full(given.n_rows, np.nan)
    for fit in task.fits:
        ratios[fit.rows] = fit.fitted / given.evaluate(task.model.values, fit.rows)
    return ratios[task.kept]


def _error_rank(n_errors: int, level: float) -> int:
    """Return the rank, from 1, of the error that a new one stays within.

    A new error is as likely to take any of n + 1 places among n others.
    """
    # Rounded first, so that 19.000000001 does not become 20.
    fewest = max(2, math.ceil(round(level / (1 - level), 9)))
    if n_errors < fewest:
        raise ValueError(
            f"A prediction band at level={level} needs at least {fewest} rows for this "
            f"model. Got {n_errors}. Lower the level, or leave the band out."
        )
    return math.ceil(round(level * (n_errors + 1), 9))
