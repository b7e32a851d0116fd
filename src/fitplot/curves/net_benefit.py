"""The decision curve: its numbers, as a kind of score curve."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from fitplot._core.types import Floats, Label, Limits, Vector
from fitplot.curves import methods
from fitplot.curves.intervals import Estimate, check_inference, estimate
from fitplot.curves.kind import ClassAverage, Comparer, Curve, CurveKind, Statistic
from fitplot.curves.polyline import Bounds, Polyline
from fitplot.curves.report import compute_curve
from fitplot.curves.sample import OneOrMany, Sample

# Every hundredth, and finer towards 0 for rare outcomes. All curves share them.
_THRESHOLDS = np.unique([np.arange(100) / parts for parts in (100, 1000, 10_000)])
_TABULATED = np.r_[0.001, 0.002, 0.005, 0.01, 0.02, 0.05, np.arange(1, 10) / 10]
_TRACED = 200  # even steps of the line between given thresholds
_FADED = 0.1  # the share of the prevalence below which a benefit hardly shows
_PAST_FADING = 1.25  # how far the x axis goes, over the threshold where it has faded
_PAST_PREVALENCE = 2  # likewise, over that at which treating all has no benefit left


@dataclass(eq=False, repr=False)
class NetBenefit(Curve):
    """A decision curve, as :func:`compute_net_benefit` returns it.

    Attributes
    ----------
    thresholds : ndarray
        The rising risks at or above which a row is treated.
    net_benefit : ndarray
        At each threshold t, the true positives less t / (1 - t) times the false
        positives, for each row. Treating none gives 0.
    lower, upper : ndarray or None
        Its pointwise confidence band, or None where no valid one exists.
    treat_all : ndarray
        The net benefit of treating every row.
    prevalence : float
        The share of positives, which no net benefit can exceed.
    name, level, pos_label
        As in :class:`Roc`.

    Examples
    --------
    >>> from fitplot import compute_net_benefit
    >>> curve = compute_net_benefit([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8], thresholds=0.2)
    >>> curve.net_benefit, curve.treat_all
    (array([0.4375]), array([0.375]))
    """

    thresholds: Floats
    net_benefit: Floats
    prevalence: float
    _line: Polyline = field(repr=False)  # the benefits at finer thresholds
    _has_band: bool = field(default=False, repr=False)

    @property
    def treat_all(self) -> Floats:
        return self.prevalence - (1 - self.prevalence) * _odds(self.thresholds)

    @property
    def lower(self) -> Floats | None:
        return self._band[0] if self._has_band else None

    @property
    def upper(self) -> Floats | None:
        return self._band[1] if self._has_band else None

    @property
    def _traced(self) -> Self:
        """The same curve as it is drawn: also between the given thresholds."""
        return replace(self, thresholds=self._line.x, net_benefit=self._line.y)

    @cached_property
    def _band(self) -> Floats:
        """Wald's bounds (2, thresholds). Groups or weights make each cost a pass."""
        estimates = map(self._benefit, self.thresholds.tolist())
        return np.transpose([one.interval(self.level) for one in estimates])

    def _benefit(self, threshold: float) -> Estimate:
        """Estimate the net benefit at one threshold, with its error."""
        return self._estimate(partial(_estimate_benefit, threshold))


@dataclass(frozen=True)
class NetBenefitKind(CurveKind[NetBenefit]):
    band: bool = False
    compare: bool = False
    thresholds: ArrayLike | None = None

    y_range: ClassVar[Limits] = -np.inf, 1
    needs_probabilities: ClassVar[bool] = True
    accepts_hard_labels: ClassVar[bool] = True
    joins_runs: ClassVar[bool] = False

    def curve(self, sample: Sample) -> NetBenefit:
        given: Floats = _THRESHOLDS
        traced = given
        if self.thresholds is not None:
            given = _read_thresholds(self.thresholds)
            first = given[0]
            last = given[-1]
            between = np.linspace(first, last, _TRACED)
            traced = np.unique(np.r_[given, between, _THRESHOLDS.clip(first, last)])
        false, true = _treated(sample, traced)
        line = Polyline(traced, true - false * _odds(traced))
        prevalence = sample.counts.prevalence
        return NetBenefit(given.copy(), np.interp(given, *line), prevalence, line)

    def mean(self, curves: Sequence[NetBenefit], weights: Floats) -> NetBenefit:
        first = curves[0]
        benefits = np.average([curve._line.y for curve in curves], 0, weights)
        line = Polyline(first._line.x, benefits)
        prevalence = float(np.average([one.prevalence for one in curves], 0, weights))
        given = first.thresholds
        return NetBenefit(given, np.interp(given, *line), prevalence, line)

    def add_intervals(self, curve: NetBenefit) -> None:
        curve._has_band = True

    def statistics(self, curve: NetBenefit) -> list[Statistic]:
        return []

    def details(self, curve: NetBenefit) -> list[Statistic]:
        """List the given thresholds, or else round ones where the decision lies."""
        at = curve.thresholds
        table = np.column_stack([at, curve.net_benefit, curve.treat_all])
        if self.thresholds is None:
            matters = (at >= _FADED * curve.prevalence) & (at <= reach(curve))
            table = table[matters & np.isin(at, _TABULATED)]

        rows = [Statistic("prevalence", curve.prevalence)]
        for threshold, benefit, of_all in table.tolist():
            row = Statistic("net_benefit", benefit, threshold=threshold)
            estimator = partial(NetBenefit._benefit, threshold=threshold)
            row.comparer = Comparer(methods.NET_BENEFIT_TEST, estimator)
            if curve._has_band:
                row.interval = estimator(curve).interval(curve.level)
                row.method = methods.WALD
            rows += [row, Statistic("treat_all", of_all, threshold=threshold)]
        return rows

    def sentences(self, curves: Sequence[NetBenefit]) -> list[str]:
        return [methods.NET_BENEFIT]

    def line(self, curve: NetBenefit) -> Polyline:
        return curve._line

    def bounds(self, curve: NetBenefit) -> Bounds:
        check_inference(curve._samples, "confidence band")
        lower, upper = curve._traced._band
        return curve._line.x, lower, upper

    def band_sentence(self, curve: NetBenefit) -> str:
        return methods.NET_BENEFIT_BAND


def reach(curve: NetBenefit) -> float:
    """Find where the benefit has faded, and treating all has long failed.

    Thresholds that the user chose, which do not run from 0 to 0.99, all matter.
    """
    at = curve.thresholds
    if not np.array_equal(at, _THRESHOLDS):
        return float(at[-1])
    useful = at[curve.net_benefit >= _FADED * curve.prevalence]
    end = max(_PAST_FADING * useful.max(), _PAST_PREVALENCE * curve.prevalence)
    return float(min(end, 1))


def _odds(risks: OneOrMany) -> OneOrMany:
    return risks / (1 - risks)


def _treated(sample: Sample, thresholds: ArrayLike) -> tuple[Floats, Floats]:
    """Give the false and the true positives at each threshold, as shares of all."""
    counts = sample.counts
    # In the risks' precision, so that a float32 0.7 reaches the threshold 0.7.
    at = np.asarray(thresholds, np.result_type(sample.scores, np.float32))
    steps = len(counts.ends) - np.searchsorted(counts.thresholds[::-1], at)
    total = counts.negatives + counts.positives
    return counts.false[steps] / total, counts.true[steps] / total


def _estimate_benefit(threshold: float, sample: Sample) -> Estimate:
    """Estimate one net benefit, which is the mean of each row's gain."""
    false, true = map(float, _treated(sample, threshold))
    odds = _odds(threshold)
    benefit = true - false * odds

    def influence() -> Floats:
        if_treated = np.where(sample.is_positive, 1, -odds)
        gains = np.where(sample.scores >= threshold, if_treated, 0)
        return (gains - benefit) / sample.row_weights.sum()

    mean_square = true + false * odds**2
    variance = max(mean_square - benefit**2, 0) / (len(sample.scores) - 1)
    return estimate(sample, benefit, influence, variance)


def _read_thresholds(given: ArrayLike) -> Floats:
    """Check the user's thresholds, and return the distinct ones in rising order."""
    values = np.ravel(given)
    is_numeric = values.size and values.dtype.kind in "fiu"
    if not (is_numeric and np.all((values >= 0) & (values < 1))):
        raise ValueError(
            "thresholds must be risks from 0 to below 1, such as "
            f"np.arange(1, 31) / 100 for 1% to 30%. Got {given!r:.60}."
        )
    return np.unique(values).astype(float)


def compute_net_benefit(
    y_true: Vector,
    y_score: Vector,
    *,
    pos_label: Label | None = None,
    sample_weight: Vector = None,
    groups: Vector = None,
    thresholds: ArrayLike | None = None,
    ci: Literal["auto", None] = "auto",
    level: float = 0.95,
    average: ClassAverage = "macro",
    classes: Sequence[Label] | None = None,
    name: str | None = None,
) -> NetBenefit:
    """Compute a decision curve: the net benefit of treating at each threshold of risk.

    Parameters
    ----------
    y_true, y_score : array-like
        As in :func:`compute_calibration`.
    pos_label, sample_weight, groups, thresholds, ci, level, average, classes, name
        As in :func:`plot_net_benefit`.

    Returns
    -------
    NetBenefit
        The curve of the positive class, or the average over several classes.

    Examples
    --------
    >>> from fitplot import compute_net_benefit
    >>> risks = [0.1, 0.4, 0.3, 0.8]
    >>> compute_net_benefit([0, 0, 1, 1], risks, thresholds=[0.2, 0.5]).net_benefit
    array([0.4375, 0.25  ])
    """
    return compute_curve(NetBenefitKind, locals())
