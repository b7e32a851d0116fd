"""The error of the area under a ROC curve, and its confidence intervals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from fitplot._core.messages import warn
from fitplot._core.types import Floats
from fitplot._core.wald import critical_value
from fitplot.curves.counts import Counts, dot
from fitplot.curves.intervals import Estimate, Interval, estimate
from fitplot.curves.sample import Sample

AucMethod = Literal["auto", "logit", "delong", None]

_UNSEEN_ROWS = 0.44  # times z², so 1.7 rows a class at 95%; set by simulation


def estimate_auc(sample: Sample) -> Estimate:
    """The AUC, with DeLong's variance and its form for groups and weights."""
    counts = sample.counts

    def influence() -> Floats:
        negative = (_share_above(counts.true) - counts.auc) / counts.false[-1]
        positive = (1 - _share_above(counts.false) - counts.auc) / counts.true[-1]
        steps = sample.steps_in(counts)
        return np.where(sample.is_positive, positive[steps], negative[steps])

    variance = _variance(counts) if sample.is_plain else np.nan
    return estimate(sample, counts.auc, influence, variance, rests_on=sample.sides)


def auc_interval(auc: Estimate, method: AucMethod, level: float) -> Interval:
    if method == "delong":
        return auc.interval(level, (0, 1))
    value, z = auc.value, critical_value(level)
    if not (auc.variance and 0 < value < 1):  # separated classes, or all tied
        n, m = _sizes(auc.samples)
        return _newcombe_bound(value, n, m, z), 1 - _newcombe_bound(1 - value, n, m, z)
    margin = auc.margin(level) / (value * (1 - value))
    low, high = expit(logit(value) + np.array([-margin, margin])).tolist()
    if method == "logit":
        return low, high
    # The variance knows nothing of hard rows so rare that the sample has none. Leave
    # room for them; adding cubes lets whichever margin is the larger decide.
    # A hard case may be one row or a whole group, hence the geometric mean.
    rows = _sizes([replace(sample, groups=None) for sample in auc.samples])
    cases = np.sqrt(rows * _sizes(auc.samples))
    unseen = 1 - np.exp(-_UNSEEN_ROWS * z**2 * np.hypot(*(1 / cases)))
    below = np.cbrt((value - low) ** 3 + (unseen * value) ** 3)
    above = np.cbrt((high - value) ** 3 + (unseen * (1 - value)) ** 3)
    return float(max(value - below, 0)), float(min(value + above, 1))


def warn_if_reversed(sample: Sample, level: float) -> None:
    """Warn if the scores plainly point away from their class."""
    auc = sample.counts.auc
    if auc < 0.5 and auc_interval(estimate_auc(sample), "auto", level)[1] < 0.5:
        warn(
            f"The AUC for the class {sample.pos_label!r} is {auc:.3f}, and its "
            f"interval lies wholly below 0.5: {'high' if sample.sign > 0 else 'low'} "
            "scores point away from that class. The curve is not flipped. Check "
            "pos_label, and the direction of the scores."
        )


def _sizes(samples: Sequence[Sample]) -> Floats:
    """The effective numbers of negatives and positives behind a mean of AUCs."""
    each = [[one.effective_size(rows) for rows in one.sides] for one in samples]
    return len(each) ** 2 / np.reciprocal(each).sum(axis=0)


def _variance(counts: Counts) -> float:
    """DeLong's variance, summed over steps so that no row needs its own placement."""
    total = 0.0
    for own, other in (counts.false, counts.true), (counts.true, counts.false):
        deviation = _share_above(other)
        deviation -= counts.auc if own is counts.false else 1 - counts.auc
        deviation *= deviation
        total += dot(np.diff(own), deviation) / (own[-1] * (own[-1] - 1))
    return float(total)


def _share_above(totals: Floats) -> Floats:
    """For each step, the share of a class above it, with ties counting half."""
    shares = totals[1:] + totals[:-1]
    shares /= 2 * totals[-1]
    return shares


def _newcombe_bound(observed: float, n: float, m: float, z: float) -> float:
    """The lower end of Newcombe's interval: it takes the variance at each true AUC."""

    def excess(true: float) -> float:
        shape = (1 - true) / (2 - true) + true / (1 + true)
        variance = true * (1 - true) * (1 + ((n + m) / 2 - 1) * shape) / (n * m)
        return observed - true - z * variance**0.5

    # At an observed 1 the top end is a root too, so stop just short of it.
    top = np.nextafter(observed, 0)
    return float(brentq(excess, 0, top, xtol=1e-15)) if observed else 0.0
