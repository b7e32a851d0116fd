"""The error of the area under a ROC curve, and its confidence intervals."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
from scipy.optimize import brentq

from fitplot._core.arrays import neighbour_sums
from fitplot._core.messages import warn
from fitplot._core.types import Floats
from fitplot._core.wald import critical_value
from fitplot.curves import methods
from fitplot.curves.counts import dot
from fitplot.curves.intervals import SHARES, Estimate, Interval, estimate
from fitplot.curves.sample import Sample

AucMethod: TypeAlias = Literal["auto", "logit", "delong", None]

_UNSEEN_ROWS = 0.44  # times z², so 1.7 rows a class at 95%; set by simulation


def estimate_auc(sample: Sample) -> Estimate:
    """Estimate the AUC, with DeLong's variance or its form for groups and weights."""
    counts = sample.counts
    # DeLong's variance, summed over steps so that no row needs its own placement.
    variance = 0.0
    negatives, positives = sample.sides
    for rows, own, other, mean in (
        (negatives, counts.false, counts.true, counts.auc),
        (positives, counts.true, counts.false, 1 - counts.auc),
    ):
        squares = _share_above(other)
        squares -= mean  # in place, for speed
        squares *= squares
        spread = dot(np.diff(own), squares) / float(own[-1])
        variance += spread / max(sample.kish_size(rows) - 1, 1)
    influence = partial(_influence, sample)  # A closure would not pickle.
    return estimate(sample, counts.auc, influence, variance, of_ranks=True)


def auc_interval(
    auc: Estimate, ci: AucMethod, level: float
) -> tuple[Interval, methods.Method]:
    """Give the interval that `ci` asks for, and the method that it came to."""
    if ci == "delong":
        return auc.interval(level, SHARES), methods.DELONG
    value = auc.value
    z = critical_value(level)
    sizes = class_sizes(auc.samples)
    if auc.samples[0].n_groups:
        sizes /= auc.design_effect
    if not auc.has_logit:
        low = _newcombe_bound(value, sizes, z)
        high = 1 - _newcombe_bound(1 - value, sizes, z)
        return (low, high), methods.NEWCOMBE
    interval = auc.logit_interval(level)
    if ci == "logit":
        return interval, methods.DELONG_LOGIT

    # The variance knows nothing of hard rows so rare that the sample has none. Leave
    # room for them; adding cubes lets whichever margin is the larger decide.
    negatives, positives = sizes
    unseen = 1 - np.exp(-_UNSEEN_ROWS * z**2 * np.hypot(1 / negatives, 1 / positives))
    by_variance = np.subtract(interval, value)
    by_unseen = unseen * np.subtract(SHARES, value)
    margins = np.cbrt(by_variance**3 + by_unseen**3)
    low, high = np.clip(value + margins, *SHARES).tolist()
    return (low, high), methods.DELONG_WIDENED


def warn_if_reversed(sample: Sample, level: float) -> None:
    """Warn if the scores plainly point away from their class."""
    auc = sample.counts.auc
    if auc >= 0.5:
        return
    (_, high), _ = auc_interval(estimate_auc(sample), "auto", level)
    if high < 0.5:
        warn(
            f"The AUC for the class {sample.pos_label!r} is {auc:.3f}, and its "
            f"interval lies wholly below 0.5: {'high' if sample.sign > 0 else 'low'} "
            "scores point away from that class. The curve is not flipped. Check "
            "pos_label, and the direction of the scores."
        )


def class_sizes(samples: Sequence[Sample]) -> Floats:
    """Give the numbers of negative and positive rows behind an AUC, or a mean AUC."""
    sizes = [[one.kish_size(rows) for rows in one.sides] for one in samples]
    # Variances go as one over the size, and that of a mean of k is their sum over k².
    return len(sizes) ** 2 / np.reciprocal(sizes, dtype=float).sum(axis=0)


def _influence(sample: Sample) -> Floats:
    """Give the derivative of the AUC by each row's weight."""
    counts = sample.counts
    # A row's placement is the share of the other class that it is ranked rightly
    # against. These have a value for each step.
    of_negative = (_share_above(counts.true) - counts.auc) / counts.negatives
    of_positive = (1 - _share_above(counts.false) - counts.auc) / counts.positives
    steps = sample.steps()
    return np.where(sample.is_positive, of_positive[steps], of_negative[steps])


def _share_above(totals: Floats) -> Floats:
    """From a class's running totals, give its share above each step; ties are half."""
    shares = neighbour_sums(totals)
    shares /= 2 * totals[-1]
    return shares


def _newcombe_bound(observed: float, sizes: Floats, z: float) -> float:
    """Find the lower end of Newcombe's interval, whose variance is the true AUC's."""
    n, m = sizes  # the negatives and the positives

    def excess(true: float) -> float:
        shape = (1 - true) / (2 - true) + true / (1 + true)
        variance = true * (1 - true) * (1 + ((n + m) / 2 - 1) * shape) / (n * m)
        return observed - true - z * variance**0.5

    # At an observed 1 the top end is a root too, so stop just short of it.
    top = np.nextafter(observed, 0)
    return float(brentq(excess, 0, top, xtol=1e-15)) if observed else 0.0
