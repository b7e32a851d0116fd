"""Confidence bands for the true positive rate of a ROC curve.

Both allow for two errors: the false positive rate of a threshold is itself
estimated, and so is the true positive rate at that threshold.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import rel_entr

from fitplot._core.types import Floats
from fitplot.curves.polyline import FILL_STEPS, Polyline

_DRAWS = 4000
_DRAWS_AT_ONCE = 2**16
_SPLITS = np.sin(np.linspace(0, np.pi / 2, 17)) ** 2


class Band(NamedTuple):
    """Bounds on the true positive rate at each false positive rate."""

    fpr: Floats
    lower: Floats
    upper: Floats


def grid(roc: Polyline, negatives: int) -> Floats:
    """Rates that are dense where the curve is steep, and on a log axis."""
    fpr, tpr = roc.thin(FILL_STEPS)
    along_curve = np.interp(np.linspace(0, 2, 101), fpr + tpr, fpr)
    towards_zero = np.geomspace(0.1 / negatives, 0.1, 30)
    return np.unique(np.concatenate([along_curve, towards_zero]))


def pointwise(
    roc: Polyline,
    sizes: tuple[int, int],
    at: Floats,
    level: float,
    rng: np.random.Generator,
) -> Band:
    """Draw where each threshold lies among the negatives, then the TPR there."""
    negatives, positives = sizes
    bounds = []
    for rates in np.array_split(at[:, None], 1 + len(at) * _DRAWS // _DRAWS_AT_ONCE):
        observed_fpr = _draw_rate(np.repeat(rates, _DRAWS, axis=1), negatives, rng)
        observed_fpr.sort()  # Sorted look-ups stay in the cache.
        true_tpr = _draw_rate(roc.height(observed_fpr, "right"), positives, rng)
        bounds.append(np.quantile(true_tpr, [(1 - level) / 2, (1 + level) / 2], axis=1))
    lower, upper = np.concatenate(bounds, axis=1)
    # The curve never falls, so sorting the bounds only removes Monte Carlo noise.
    rank = np.argsort(np.argsort(at))
    return _enclosing(roc, Band(at, np.sort(lower)[rank], np.sort(upper)[rank]))


def simultaneous(
    roc: Polyline, sizes: tuple[int, int], at: Floats, level: float
) -> Band:
    """All points within one likelihood ratio of some point of the observed curve."""
    negatives, positives = sizes
    budget = _critical_value(negatives, positives, level) ** 2 / 2
    for_fpr = budget * _SPLITS[:, None] / negatives
    for_tpr = budget * (1 - _SPLITS[:, None]) / positives

    def bound(end: float) -> Floats:
        seen_fpr = _farthest(at, end, for_fpr, from_observed=False)
        seen_tpr = roc.height(seen_fpr, "right" if end else "left")
        return _farthest(seen_tpr, end, for_tpr, from_observed=True)

    return _enclosing(roc, Band(at, bound(0).min(axis=0), bound(1).max(axis=0)))


def _draw_rate(rate: Floats, size: int, rng: np.random.Generator) -> Floats:
    """Draw from Jeffreys' posterior of a binomial rate."""
    return rng.beta(size * rate + 0.5, size * (1 - rate) + 0.5)


def _enclosing(roc: Polyline, band: Band) -> Band:
    """Widen the band to the curve, and apply what is known at an FPR of 0 and 1."""
    lower = np.minimum(band.lower, roc.height(band.fpr, "left"))
    upper = np.maximum(band.upper, roc.height(band.fpr, "right"))
    lower[band.fpr == 0] = 0
    lower[band.fpr == 1] = 1
    return Band(band.fpr, lower, upper)


def _critical_value(negatives: int, positives: int, level: float) -> float:
    """The ``level`` quantile of the largest standardised error along the curve.

    This is Miller and Siegmund's tail of a standardised Brownian bridge. The bridge of
    a class of n rows is 2 log(n) long, and the error mixes those of both classes.
    """
    length = np.log(negatives) + np.log(positives)

    def excess(z: float) -> float:
        density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        return density * ((z - 1 / z) * length + 4 / z) - (1 - level)

    return brentq(excess, 1, 40) if excess(1) > 0 else 1.0


def _farthest(
    start: Floats, end: float, divergence: Floats, *, from_observed: bool
) -> Floats:
    """Bisect for the rate nearest ``end`` within a binomial ``divergence`` of start."""
    near = start + np.zeros_like(divergence)
    far = np.full_like(near, end)
    for _ in range(36):
        middle = (near + far) / 2
        seen, true = (start, middle) if from_observed else (middle, start)
        within = rel_entr(seen, true) + rel_entr(1 - seen, 1 - true) <= divergence
        near, far = np.where(within, middle, near), np.where(within, far, middle)
    return far
