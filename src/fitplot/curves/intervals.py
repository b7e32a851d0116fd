"""Intervals and tests of the area under a ROC curve, from DeLong's variance."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri, stdtr, stdtrit

from fitplot._core.types import Floats
from fitplot.curves.counts import Counts, dot
from fitplot.curves.sample import Sample

AucMethod = Literal["logit", "delong", None]
Interval = tuple[float, float]


class Comparison(NamedTuple):
    """The first AUC minus the second, with its interval and two-sided test."""

    difference: float
    ci: Interval
    statistic: float
    pvalue: float


def why_no_inference(sample: Sample | None) -> str | None:
    """The reason that a curve's rows give no interval, band or test, if any."""
    if sample is None:
        return (
            "this is a mean of curves that share rows or training data. Use the curve "
            "of one class (pos_label=...) on a held-out test set"
        )
    if sample.pos_label is None:
        return (
            "the micro average counts each row once for every class. Use the curve of "
            "one class (pos_label=...)"
        )
    if sample.weights is not None:
        return (
            "the rows have weights, which may be counts, sampling weights or costs, "
            "each with another variance. Leave out sample_weight (repeat the rows, if "
            "the weights are counts)"
        )
    for side, size in zip(("negative", "positive"), sample.sizes, strict=True):
        if size < 2:
            return f"there is only one {side} row, and a variance needs at least two"
    return None


def independent_rows(sample: Sample | None, wanted: str) -> Sample:
    """Return a curve's rows, unless they cannot give the band or test `wanted`."""
    if (reason := why_no_inference(sample)) or sample is None:
        raise ValueError(f"There is no valid {wanted}: {reason}.")
    return sample


def auc_interval(counts: Counts, method: AucMethod, level: float) -> Interval:
    """Wald's interval, on the plain or on the logit scale."""
    auc, z = counts.auc, float(ndtri((1 + level) / 2))
    margin = z * _variance(counts) ** 0.5
    if method == "delong":
        return max(auc - margin, 0.0), min(auc + margin, 1.0)
    if margin == 0:  # separated classes, or one score for all
        return _newcombe_bound(auc, counts, z), 1 - _newcombe_bound(1 - auc, counts, z)
    margin /= auc * (1 - auc)
    return float(expit(logit(auc) - margin)), float(expit(logit(auc) + margin))


def compare_aucs(a: Sample, b: Sample, paired: bool, level: float) -> Comparison:
    """DeLong's test of the first AUC minus the second."""
    variance, freedom = (_paired_variance(a, b), np.inf) if paired else _welch(a, b)
    difference, error = a.counts.auc - b.counts.auc, variance**0.5
    if error > 0:
        statistic = difference / error
    else:
        statistic = float(np.copysign(np.inf, difference)) if difference else 0.0
    margin = error * float(stdtrit(freedom, (1 + level) / 2))
    ci = difference - margin, difference + margin
    pvalue = 2 * float(stdtr(freedom, -abs(statistic)))
    return Comparison(difference, ci, statistic, pvalue)


def _variance(counts: Counts) -> float:
    """DeLong's variance, summed over steps so that no row needs its own placement."""
    total = 0.0
    for own, other, mean in (
        (counts.false, counts.true, counts.auc),
        (counts.true, counts.false, 1 - counts.auc),
    ):
        deviation = _share_above(other)
        deviation -= mean
        deviation *= deviation
        total += dot(np.diff(own), deviation) / (own[-1] * (own[-1] - 1))
    return float(total)


def _paired_variance(a: Sample, b: Sample) -> float:
    if not np.array_equal(a.is_positive, b.is_positive):
        got = "; ".join(f"{s.sizes[1]} positive of {sum(s.sizes)} rows" for s in (a, b))
        raise ValueError(
            "A paired test needs the same rows in the same order, with the same "
            f"positive class, but the labels of these curves differ ({got}). For "
            "independent samples, pass paired=False."
        )
    change = _placements(a) - _placements(b)
    classes = change.compress(a.is_positive), change.compress(~a.is_positive)
    return float(sum(np.var(own, ddof=1) / len(own) for own in classes))


def _welch(a: Sample, b: Sample) -> tuple[float, float]:
    """The variance of an unpaired difference, and Welch's degrees of freedom."""
    first, second = _variance(a.counts), _variance(b.counts)
    spread = first**2 / (len(a.scores) - 1) + second**2 / (len(b.scores) - 1)
    return first + second, (first + second) ** 2 / spread if spread else np.inf


def _placements(sample: Sample) -> Floats:
    """For each row, the share of the other class that outranks it."""
    counts = sample.counts
    sizes = np.diff(counts.false + counts.true).astype(np.intp)
    steps = np.empty(len(sample.scores), dtype=np.intp)
    steps[np.argsort(sample.scores)[::-1]] = np.repeat(np.arange(len(sizes)), sizes)
    shares = np.column_stack([_share_above(counts.true), _share_above(counts.false)])
    return shares.ravel()[2 * steps + sample.is_positive]


def _share_above(totals: Floats) -> Floats:
    """For each step, the share of a class above it, with ties counting half."""
    shares = totals[1:] + totals[:-1]
    shares /= 2 * totals[-1]
    return shares


def _newcombe_bound(observed: float, counts: Counts, z: float) -> float:
    """The lower end of Newcombe's interval: it takes the variance at each true AUC."""
    n, m = counts.false[-1], counts.true[-1]

    def excess(true: float) -> float:
        shape = (1 - true) / (2 - true) + true / (1 + true)
        variance = true * (1 - true) * (1 + ((n + m) / 2 - 1) * shape) / (n * m)
        return observed - true - z * variance**0.5

    # At an observed 1 the top end is a root too, so stop just short of it.
    top = np.nextafter(observed, 0)
    return float(brentq(excess, 0, top, xtol=1e-15)) if observed else 0.0
