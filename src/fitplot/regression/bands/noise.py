"""Finding whether the size of the noise varies over the rows, and following it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, special, stats

from fitplot._core.types import Floats, Ints
from fitplot.regression.bands.task import BandTask

LOCAL = "local noise"  # the method, as a legend names it

_SIGNIFICANCE = 0.01
_PLAIN_RATIO = 1.25  # of the largest size to the smallest
_MOST_HELD, _MOST_LEVELS, _MOST_TERMS = 20, 30, 6


class Noise(NamedTuple):
    """The noise at each point of the curves."""

    ratio: Floats  # of its size to the root mean square over the rows
    margins: Floats  # how far below and above the fit a new row can fall: two rows


def uneven_noise(task: BandTask, errors: Floats, *weights: Floats) -> Noise | None:
    """Model the size of the errors of the task's sample; None unless it plainly varies.

    The model is a gamma regression with a log link, built by forward selection. It may
    also depend on any `weights` of those rows.
    """
    is_known = np.r_[~np.isnan(errors), np.ones(len(task.prediction), bool)]
    rows, errors = task.sample[~np.isnan(errors)], errors[~np.isnan(errors)]
    n, units = len(rows), None if task.data.groups is None else task.data.groups[rows]
    if n < 10 or errors.std() <= 1e-4 * task.observed[rows].std():
        return None  # too few to tell, or only the rounding of an exact fit
    variables = [values[is_known] for values in _variables(task, *weights)]
    terms = [term for values in variables for term in _terms(values, n)]
    alpha = _SIGNIFICANCE / len(variables)

    def grow(design: Floats, scores: Floats) -> Floats:
        """Add the best of the simplest terms that explain the scores, if any does."""
        basis = linalg.orth(design[:n], 1e-9)
        scores = scores - basis @ (scores @ basis)
        for width in sorted({term.shape[1] for term in terms}):
            peers = [term for term in terms if term.shape[1] == width]
            gains = [_score_test(basis, term[:n], scores, units) for term in peers]
            # Bonferroni's bound, which asks more of wide terms.
            if max(gains) > special.chdtri(width, alpha / width):
                return np.column_stack([design, peers[np.argmax(gains)]])
        return design

    design: Floats = np.ones((len(variables[0]), 1))  # the rows, then the fits
    trend, size = design, design[:, 0]
    # A fit that is too stiff leaves a trend in the errors, which is not noise.
    for _ in range(_MOST_TERMS):
        if trend is (trend := grow(trend, errors)):
            break
    scatter: Floats = errors - _projection(trend[:n], errors)
    for _ in range(_MOST_TERMS):
        ranks = stats.rankdata(np.abs(scatter) / size[:n])
        if design is (design := grow(design, special.ndtri((1 + ranks / (n + 1)) / 2))):
            break
        scatter, size = errors, np.exp(design @ _fit_sizes(design[:n], np.abs(errors)))
    known, asked = size[:n], size[n:].clip(size[:n].min() / 2, size[:n].max() * 2)
    if known.max() < _PLAIN_RATIO * known.min():
        return None
    tail = (1 - task.options.level) / 2
    low, high = np.quantile(errors / known, [tail, 1 - tail], method="weibull")
    # The sizes were fitted to these very errors, so new ones are a little larger.
    sides = np.maximum([-low, high], 0) * (1 + design.shape[1] / n)
    return Noise(asked / np.sqrt(np.mean(known**2)), np.outer(sides, asked))


def _variables(task: BandTask, *weights: Floats) -> Iterator[Floats]:
    """Yield what the noise may depend on, in the sample and then along the fits."""
    table, view = task.data.X.take(task.sample), task.fits[0]._view
    yield from np.vstack([view.locate(table), *(fit.grid for fit in task.fits)]).T
    yield from (np.r_[own, np.nan * task.prediction] for own in weights)
    if view.held:
        yield np.r_[task.fitted, task.prediction]
    repeats = [1] * table.n_rows + [len(fit.grid) for fit in task.fits]
    tables = table, *(fit._view.template for fit in task.fits)
    for key in list(view.held)[:_MOST_HELD]:
        j = table.position(key, "at")
        if table.kind(j) == "number":
            values = np.concatenate([t.numbers([j])[:, 0] for t in tables])
        else:
            texts = [str(value) for t in tables for value in t.column(j)]
            values = np.unique(texts, return_inverse=True)[1].astype(float)
        yield np.repeat(values, repeats)


def _terms(values: Floats, n: int) -> Iterator[Floats]:
    """Yield ever more flexible bases in a variable, whose first `n` values are rows."""
    known = values[:n][np.isfinite(values[:n])]
    if len(levels := np.unique(known)) < 2:
        return
    values = np.where(np.isnan(values), np.median(known), values)
    if len(levels) <= min(_MOST_LEVELS, n / 5):  # a size for each level
        yield np.array([np.interp(values, levels, k) for k in np.eye(len(levels))]).T
    above = (values - levels[0]).clip(0)  # for a power law, which draws a plain fan
    yield np.log(above / (known.mean() - levels[0]) + 0.25)[:, None]
    # Halfway between value and rank, to resolve both sparse tails and crowded parts.
    # The last few rows share one size, since alone they could make it anything.
    few = min(15 / n, 0.03)
    knots = np.unique(np.quantile(known, np.linspace(few, 1 - few, 9)))
    shares = (knots - knots[0]) / (np.ptp(knots) or 1)
    place = np.interp(values, knots, np.linspace(0, 1, len(knots)) + shares - 1)
    powers = np.polynomial.legendre.legvander(place, 8)[:, 1:]
    yield from (powers[:, :k] for k in (1, 2, 4, 8) if k < len(levels) and 10 * k <= n)


def _score_test(
    basis: Floats, term: Floats, scores: Floats, units: Ints | None
) -> float:
    """Return Koenker's chi-squared, n R^2, to add a term to an orthonormal set."""
    term = term - basis @ (basis.T @ term)
    if not scores.any() or np.abs(term).max() < 1e-6:
        return 0.0
    statistic = len(scores) * (_projection(term, scores) @ scores) / (scores @ scores)
    if units is None:
        return float(statistic)
    parts = term.T * scores  # for Rao and Scott's design effect
    by_unit = sum((np.bincount(units, part) ** 2).sum() for part in parts)
    return float(statistic / max(1, by_unit / (parts**2).sum()))


def _projection(design: Floats, values: Floats) -> Floats:
    """Solve the normal equations, which is quick, and safe for such tame columns."""
    return design @ np.linalg.lstsq(design.T @ design, design.T @ values, 1e-12)[0]


def _fit_sizes(design: Floats, sizes: Floats) -> Floats:
    """Fisher scoring, with a cap on outliers and a ridge worth about one row."""
    sizes, coefficients = sizes / sizes.mean(), np.zeros(design.shape[1])
    inverse = np.linalg.inv(design.T @ design + np.eye(len(coefficients)) / 2)
    for _ in range(50):
        excess = (sizes / np.exp(design @ coefficients)).clip(max=5) - 1
        coefficients += inverse @ (excess @ design - coefficients / 2)
    return coefficients
