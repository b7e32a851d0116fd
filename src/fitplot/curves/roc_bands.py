"""Confidence bands for the true positive rate of a ROC curve.

Both allow for two errors: the false positive rate of a threshold is itself
estimated, and so is the true positive rate at that threshold.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import brentq
from scipy.special import rel_entr

from fitplot._core.types import Floats, Seed
from fitplot.curves.auc import class_sizes, estimate_auc
from fitplot.curves.intervals import average, check_inference, discounted
from fitplot.curves.polyline import FILL_STEPS, Polyline
from fitplot.curves.sample import Sample

RocBand: TypeAlias = Literal["pointwise", "simultaneous"]

_DRAWS = 4000  # at each rate, which fix a bound to about 1% of the band's width
_DRAWS_AT_ONCE = 2**16  # which bounds the memory
# The default rates: so many along the curve, and so many more for a log axis, which run
# from a tenth of a negative row to a rate of a tenth.
_ALONG_CURVE = 101
_TOWARDS_ZERO = 30
_LARGEST_Z = 40  # whose tail is 0 in float64
_BISECTIONS = 36  # which find a rate to within 1e-10
# Ways to share the likelihood ratio between the two rates, closer at the extremes.
_SPLITS = np.sin(np.linspace(0, np.pi / 2, 17))[:, None] ** 2


class Band(NamedTuple):
    """Bounds on the true positive rate at each false positive rate."""

    fpr: Floats
    lower: Floats
    upper: Floats


def confidence_band(
    kind: RocBand,
    roc: Polyline,
    samples: Sequence[Sample],
    at: Floats | None,
    level: float,
    random_state: Seed,
) -> Band:
    """Bound a curve of one sample, or the average of one sample a class."""
    check_inference(samples, "confidence band")
    sizes = _effective_sizes(samples, level)
    negatives, _ = sizes
    one_row = 1 / negatives
    at = _grid(roc, negatives) if at is None else at
    if kind == "simultaneous":
        lower, upper = _simultaneous(roc, sizes, at, level)
    else:
        rng = np.random.default_rng(random_state)
        lower, upper = _pointwise(roc, sizes, at, level, rng)
    lower = np.minimum(lower, roc.height(at, "left"))
    upper = np.maximum(upper, roc.height(at, "right"))
    # Beyond the outermost negative row, the curve may do anything.
    lower[at < one_row] = 0
    upper[at > 1 - one_row] = 1
    lower[at == 1] = 1
    return Band(at, lower, upper)


def _effective_sizes(samples: Sequence[Sample], level: float) -> Floats:
    """Give the numbers of independent negatives and positives that these are worth."""
    sizes = class_sizes(samples)
    sizes[0] /= len(samples)  # Classes share their negative rows, but no positive ones.
    auc = average(samples, estimate_auc, by_size=False)
    worth_of_a_row = discounted(1 / auc.design_effect, level, auc.freedom)
    return (sizes * worth_of_a_row).clip(min=1)


def _grid(roc: Polyline, negatives: float) -> Floats:
    """Choose rates that are dense where the curve is steep, and on a log axis."""
    fpr, tpr = roc.thin(FILL_STEPS)
    along_curve = np.interp(np.linspace(0, 2, _ALONG_CURVE), fpr + tpr, fpr)
    towards_zero = np.geomspace(0.1 / negatives, 0.1, _TOWARDS_ZERO)
    # The bounds jump at the outermost negative rows.
    jumps = np.array([0.999, 1, negatives - 1, negatives - 0.999]) / negatives
    return np.unique(np.concatenate([along_curve, towards_zero, jumps]))


def _pointwise(
    roc: Polyline, sizes: Floats, at: Floats, level: float, rng: np.random.Generator
) -> Floats:
    """Draw where each threshold lies among the negatives, then the TPR there.

    Returns the lower and upper bounds, of shape (2, len(at)).
    """
    negatives, positives = sizes
    bounds = []
    n_batches = 1 + len(at) * _DRAWS // _DRAWS_AT_ONCE
    for rates in np.array_split(at[:, None], n_batches):
        observed_fpr = _draw_rate(np.repeat(rates, _DRAWS, axis=1), negatives, rng)
        observed_fpr.sort()  # Sorted look-ups stay in the cache.
        observed_tpr = roc.height(observed_fpr, "right")
        # Past the outermost negatives no row says how the curve reaches its corners.
        observed_tpr *= np.minimum(observed_fpr * negatives, 1)
        past_last = (1 - (1 - observed_fpr) * negatives).clip(0)
        observed_tpr += (1 - observed_tpr) * past_last
        true_tpr = _draw_rate(observed_tpr, positives, rng)
        bounds.append(np.quantile(true_tpr, [(1 - level) / 2, (1 + level) / 2], axis=1))
    # The curve never falls, so sorting the bounds only removes Monte Carlo noise.
    rising = np.sort(np.concatenate(bounds, axis=1))
    ranks = np.argsort(np.argsort(at))
    return rising[:, ranks]


def _simultaneous(roc: Polyline, sizes: Floats, at: Floats, level: float) -> Floats:
    """Bound all points within one likelihood ratio of some point of the curve.

    Returns the lower and upper bounds, of shape (2, len(at)).
    """
    negatives, positives = sizes
    budget = _critical_value(negatives, positives, level) ** 2 / 2
    for_fpr = budget * _SPLITS / negatives
    for_tpr = budget * (1 - _SPLITS) / positives

    def bound(end: float) -> Floats:
        """Give the TPR nearest an `end` of 0 or 1, of shape (splits, len(at))."""
        seen_fpr = _farthest(at, end, for_fpr, from_observed=False)
        seen_tpr = roc.height(seen_fpr, "right" if end else "left")
        return _farthest(seen_tpr, end, for_tpr, from_observed=True)

    return np.array([bound(0).min(axis=0), bound(1).max(axis=0)])


def _draw_rate(rate: Floats, size: float, rng: np.random.Generator) -> Floats:
    """Draw from Jeffreys' posterior of a binomial rate."""
    return rng.beta(size * rate + 0.5, size * (1 - rate) + 0.5)


def _critical_value(negatives: float, positives: float, level: float) -> float:
    """Find the ``level`` quantile of the largest standardised error along the curve.

    This is Miller and Siegmund's tail of a standardised Brownian bridge. The bridge of
    a class of n rows is 2 log(n) long, and the error mixes those of both classes.
    """
    length = np.log(negatives) + np.log(positives)

    def excess(z: float) -> float:
        return NormalDist().pdf(z) * ((z - 1 / z) * length + 4 / z) - (1 - level)

    return brentq(excess, 1, _LARGEST_Z) if excess(1) > 0 else 1.0


def _farthest(
    start: Floats, end: float, divergence: Floats, *, from_observed: bool
) -> Floats:
    """Bisect for the rate nearest ``end`` within a binomial ``divergence`` of start."""
    near = start + np.zeros_like(divergence)
    far = np.full_like(near, end)
    for _ in range(_BISECTIONS):
        middle = (near + far) / 2
        seen, true = (start, middle) if from_observed else (middle, start)
        within = rel_entr(seen, true) + rel_entr(1 - seen, 1 - true) <= divergence
        near = np.where(within, middle, near)
        far = np.where(within, far, middle)
    return far
