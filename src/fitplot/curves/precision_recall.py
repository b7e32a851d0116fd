"""The precision-recall curve: its numbers, as a kind of score curve."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from fitplot._core.messages import warn
from fitplot._core.types import Floats, Label, Vector
from fitplot.curves import methods
from fitplot.curves.counts import dot
from fitplot.curves.intervals import Estimate, Interval, estimate, wilson
from fitplot.curves.kind import (
    ClassAverage,
    Comparer,
    CurveKind,
    Direction,
    RankCurve,
    Statistic,
)
from fitplot.curves.marks import MarkRules, OperatingPoint
from fitplot.curves.polyline import Polyline
from fitplot.curves.report import compute_curve
from fitplot.curves.sample import Sample

_DRAWN_STEPS = 2000  # each is half a pixel wide at 300 dpi in a 3.5-inch figure

# With negatives five times as heavy as positives, the interval covers about 90%.
_HEAVY_RATIO = 3
_HEAVY_NEGATIVES = (
    "The negative rows weigh over three times as much as the positive ones, so the "
    "average precision tends to be too high, and fitplot gives it no interval or test."
)


@dataclass(eq=False, repr=False)
class PrecisionRecall(RankCurve):
    """A precision-recall curve, as :func:`compute_precision_recall` returns it.

    Attributes
    ----------
    precision, recall, thresholds : ndarray
        The whole curve, as :func:`sklearn.metrics.precision_recall_curve` returns it.
        Its last point, of precision 1, has no threshold and is never drawn. A mean of
        several curves has NaN for thresholds.
    average_precision : float
        The area under the steps, as :func:`sklearn.metrics.average_precision_score`.
    average_precision_ci : tuple of float or None
        Its confidence interval, or None where no valid one exists.
    prevalence : float
        The share of positives, which is the precision of chance.
    name, level, pos_label
        As in :class:`Roc`.

    Examples
    --------
    >>> from fitplot import compute_precision_recall
    >>> compute_precision_recall([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], ci=None)
    PrecisionRecall(average_precision=0.8333, prevalence=0.5)
    """

    precision: Floats
    recall: Floats
    thresholds: Floats
    average_precision: float
    average_precision_ci: Interval | None
    prevalence: float
    _method: methods.Method | None = field(default=None, repr=False)  # of the interval

    @property
    def _rising(self) -> Polyline:
        """The recall and the precision, from the strictest threshold down."""
        return Polyline(self.recall[::-1], self.precision[::-1])

    def _area(self) -> Estimate | None:
        """Estimate the average precision, unless it is too biased for an interval."""
        if any(map(_has_heavy_negatives, self._samples)):
            return None
        return self._estimate(_estimate_area)


@dataclass(frozen=True)
class PrecisionRecallKind(CurveKind[PrecisionRecall]):
    compare: bool = False
    mark: MarkRules = None
    direction: Direction = "high"

    joins_runs: ClassVar[bool] = False

    def curve(self, sample: Sample) -> PrecisionRecall:
        counts = sample.counts
        return PrecisionRecall(
            precision=counts.precision[::-1],
            recall=counts.true[::-1] / counts.positives,
            thresholds=sample.in_user_units(counts.thresholds[:0:-1]),
            average_precision=counts.average_precision,
            average_precision_ci=None,
            prevalence=counts.prevalence,
        )

    def mean(
        self, curves: Sequence[PrecisionRecall], weights: Floats
    ) -> PrecisionRecall:
        """Average the steps' heights, so that the area is the mean of the areas."""
        at = np.unique(np.concatenate([curve.recall for curve in curves]))[::-1]
        lines = [curve._rising for curve in curves]
        heights = [line.y[np.searchsorted(line.x, at)] for line in lines]
        numbers = [(curve.average_precision, curve.prevalence) for curve in curves]
        area, prevalence = np.average(numbers, 0, weights).tolist()
        precision = np.average(heights, 0, weights)
        thresholds = np.full(len(at) - 1, np.nan)
        return PrecisionRecall(precision, at, thresholds, area, None, prevalence)

    def add_intervals(self, curve: PrecisionRecall) -> None:
        area = curve._area()
        if area is None:
            curve._readings.append(_HEAVY_NEGATIVES)
            if self.compare:
                warn(_HEAVY_NEGATIVES)
        elif area.has_logit:
            curve.average_precision_ci = area.logit_interval(self.level)
            curve._method = methods.AVERAGE_PRECISION
        else:
            positives = min(one.kish_size(one.is_positive) for one in curve._samples)
            curve.average_precision_ci = wilson(area.value, positives, self.level)
            curve._method = methods.PERFECT_PRECISION

    def statistics(self, curve: PrecisionRecall) -> list[Statistic]:
        area = Statistic(
            "average_precision",
            curve.average_precision,
            curve.average_precision_ci,
            "AP",
            method=curve._method,
            comparer=Comparer(methods.AVERAGE_PRECISION_TEST, PrecisionRecall._area),
        )
        return [area]

    def details(self, curve: PrecisionRecall) -> list[Statistic]:
        return [Statistic("prevalence", curve.prevalence)]

    def line(self, curve: PrecisionRecall) -> Polyline:
        """Steps, whose height is the precision at their right end."""
        recall, precision = curve._rising
        keep = np.arange(1, len(recall))
        if len(keep) > _DRAWN_STEPS:
            # Keep both ends of each fall, and more points early, where precision jumps.
            rises = np.searchsorted(recall, np.linspace(0, 1, _DRAWN_STEPS))
            early = np.geomspace(1, len(keep), _DRAWN_STEPS // 2).round().astype(int)
            keep = np.unique(np.r_[rises - 1, rises, early].clip(1))
        x = np.append(0, np.repeat(recall[keep], 2)[:-1])
        return Polyline(x, np.repeat(precision[keep], 2))

    def place(
        self, curve: PrecisionRecall, point: OperatingPoint
    ) -> tuple[float, float]:
        true = point.tpr * curve.prevalence
        false = point.fpr * (1 - curve.prevalence)
        if not true + false:
            raise ValueError(
                "mark must call some row positive, or there is no precision. Got the "
                f"threshold {point.threshold:g}, which calls none. Pass a looser one."
            )
        return point.tpr, true / (true + false)


def _estimate_area(sample: Sample) -> Estimate:
    """Estimate the average precision: the mean precision at the positives' scores."""
    counts = sample.counts
    area = counts.average_precision
    positives = counts.positives
    # Only the steps with a positive count, and there may be few.
    steps = np.flatnonzero(np.diff(counts.true))
    ends = steps + 1
    true = counts.true[ends]
    false = counts.false[ends]
    precision = counts.precision[ends]
    gains = np.diff(true, prepend=0)

    # A row changes the precision of the positives at its score and below.
    pulls = gains / (true + false)
    of_negative = -_sum_from_each(pulls * precision)
    of_positive = precision - area + _sum_from_each(pulls) + of_negative

    def influence() -> Floats:
        below = np.searchsorted(steps, sample.steps())
        # A row under all the positives changes nothing.
        if_positive = np.append(of_positive, 0)[below]
        if_negative = np.append(of_negative, 0)[below]
        return np.where(sample.is_positive, if_positive, if_negative) / positives

    losses = np.diff(false, prepend=0)
    squares = dot(gains, of_positive**2) + dot(losses, of_negative**2)
    return estimate(sample, area, influence, squares / positives**2, of_ranks=True)


def _sum_from_each(values: Floats) -> Floats:
    """Add to each value all that follow it."""
    return np.cumsum(values[::-1])[::-1]


def _has_heavy_negatives(sample: Sample) -> bool:
    """Whether so few negatives stand for so many that the area is biased upwards."""
    negative, positive = sample.mean_weights
    return negative > _HEAVY_RATIO * positive


def compute_precision_recall(
    y_true: Vector,
    y_score: Vector,
    *,
    pos_label: Label | None = None,
    sample_weight: Vector = None,
    groups: Vector = None,
    direction: Direction = "high",
    ci: Literal["auto", None] = "auto",
    level: float = 0.95,
    average: ClassAverage = "macro",
    classes: Sequence[Label] | None = None,
    name: str | None = None,
) -> PrecisionRecall:
    """Compute a precision-recall curve, and the average precision with its interval.

    Parameters
    ----------
    y_true, y_score : array-like
        As in :func:`compute_roc`.
    pos_label, direction, sample_weight, groups, ci, level, average, classes, name
        As in :func:`plot_precision_recall`.

    Returns
    -------
    PrecisionRecall
        The curve of the positive class, or the average over several classes.

    Examples
    --------
    >>> from fitplot import compute_precision_recall
    >>> compute_precision_recall([0, 1, 0, 1], [1, 2, 3, 4]).recall
    array([1. , 1. , 0.5, 0.5, 0. ])
    """
    return compute_curve(PrecisionRecallKind, locals())
