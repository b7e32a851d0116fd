"""The calibration curve: its numbers, as a kind of score curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from fitplot._core import prose
from fitplot._core.arrays import grouped
from fitplot._core.types import Floats, Label, Vector
from fitplot.curves import methods
from fitplot.curves.intervals import SHARES, Estimate, Interval
from fitplot.curves.kind import ClassAverage, Comparer, Curve, CurveKind, Statistic
from fitplot.curves.polyline import Bounds, Polyline, evenly
from fitplot.curves.recalibration import Recalibration
from fitplot.curves.report import compute_curve
from fitplot.curves.sample import Sample
from fitplot.curves.smoothers import CountedShares, Spline, smooth

_MOST_BINS = 100
_MOST_RISKS = 4000  # on a mean curve, or its cost would grow with the classes squared
_MOST_ZEROS = 4  # further digits for the Brier score of a rare outcome


class Bins(NamedTuple):
    """Each group's mean risk and share of positives, whose bounds may be NaN."""

    predicted: Floats
    observed: Floats
    lower: Floats
    upper: Floats


@dataclass(eq=False, repr=False)
class Calibration(Curve):
    """A calibration curve, as :func:`compute_calibration` returns it.

    Attributes
    ----------
    predicted, observed : ndarray
        The smooth curve: risks that rise from the lowest given to the highest, and
        the share of positives at each. With few distinct risks, these are those risks
        and the shares counted at them.
    lower, upper : ndarray or None
        Its pointwise confidence band. A mean of several curves has none.
    slope : float
        That of the outcomes on the risks' log-odds, ideally 1. Below 1, the risks are
        too extreme. NaN if the risks of the two outcomes do not overlap.
    intercept : float
        The shift that the log-odds need, with the slope held at 1; ideally 0. Below 0,
        the risks are too high.
    brier : float
        The mean squared error of the risks.
    oe_ratio : float
        Observed over expected events, ideally 1. Below 1, the risks are too high.
    ici : float
        The integrated calibration index: the curve's mean distance from the diagonal,
        over the rows.
    slope_ci, intercept_ci, brier_ci, oe_ratio_ci : tuple of float or None
        Wald's confidence intervals, or None where no valid one exists.
    bins : named tuple or None
        With ``bins=``, each group's ``predicted``, ``observed``, ``lower`` and
        ``upper``. A mean of several curves has none.
    name, level, pos_label
        As in :class:`Roc`.

    Examples
    --------
    >>> from fitplot import compute_calibration
    >>> compute_calibration([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9], ci=None)
    Calibration(slope=1.012, intercept=-0.1374, brier=0.1925)
    """

    predicted: Floats
    observed: Floats
    slope: float
    intercept: float
    brier: float
    oe_ratio: float = field(repr=False)
    ici: float = field(repr=False)
    slope_ci: Interval | None = None
    intercept_ci: Interval | None = None
    brier_ci: Interval | None = None
    oe_ratio_ci: Interval | None = field(default=None, repr=False)
    lower: Floats | None = None
    upper: Floats | None = None
    bins: Bins | None = field(default=None, repr=False)
    _n_bins: int | None = field(default=None, repr=False)  # before ties join some
    # One of each, or one for each class or fold of a mean.
    _fits: Sequence[Recalibration] = field(default=(), repr=False)
    _smoothers: Sequence[CountedShares | Spline] = field(default=(), repr=False)

    def _of_fits(self, statistic: Callable[[Recalibration], Estimate]) -> Estimate:
        """Estimate a statistic of the fit, or its mean over those of the classes."""
        fits = {fit.sample: fit for fit in self._fits}
        return self._estimate(lambda sample: statistic(fits[sample]))

    def _slope(self) -> Estimate | None:
        if np.isnan(self.slope):
            return None
        return self._of_fits(lambda fit: fit.estimate_coefficient(has_slope=True))

    def _intercept(self) -> Estimate:
        return self._of_fits(lambda fit: fit.estimate_coefficient(has_slope=False))

    def _brier(self) -> Estimate:
        return self._of_fits(Recalibration.estimate_brier)


@dataclass(frozen=True)
class CalibrationKind(CurveKind[Calibration]):
    band: bool = True
    bins: int | None = None
    compare: bool = False

    needs_probabilities: ClassVar[bool] = True
    least_in_fold: ClassVar[int] = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        is_whole = isinstance(self.bins, int | np.integer)
        if self.bins is not None and not (is_whole and 2 <= self.bins <= _MOST_BINS):
            raise ValueError(
                f"bins must be a number of groups from 2 to {_MOST_BINS}, such as 10 "
                f"for deciles, or None. Got {self.bins!r}."
            )

    def curve(self, sample: Sample) -> Calibration:
        fit = Recalibration(sample)
        smoother = smooth(fit)
        return Calibration(
            smoother.predicted,
            smoother.observed,
            slope=fit.line.item(0),
            intercept=fit.shift.item(),
            brier=fit.brier,
            oe_ratio=fit.oe_ratio,
            ici=float(smoother.ici),
            bins=self._quantile_bins(sample, self.bins) if self.bins else None,
            _n_bins=self.bins,
            _fits=[fit],
            _smoothers=[smoother],
        )

    def mean(self, curves: Sequence[Calibration], weights: Floats) -> Calibration:
        """Average the heights of the curves that reach each risk, and their numbers."""
        at = _shared_risks(curves)
        heights = [
            np.interp(at, curve.predicted, curve.observed, left=np.nan, right=np.nan)
            for curve in curves
        ]
        observed = np.ma.average(np.ma.masked_invalid(heights), 0, weights)
        numbers = [
            (curve.slope, curve.intercept, curve.brier, curve.oe_ratio, curve.ici)
            for curve in curves
        ]
        mean_numbers = np.average(numbers, 0, weights).tolist()
        mean = Calibration(at, np.asarray(observed), *mean_numbers)
        mean._fits = [fit for curve in curves for fit in curve._fits]
        mean._smoothers = [one for curve in curves for one in curve._smoothers]
        return mean

    def add_intervals(self, curve: Calibration) -> None:
        level = self.level
        slope = curve._slope()
        curve.slope_ci = slope.interval(level) if slope else None
        curve.intercept_ci = curve._intercept().interval(level)
        curve.brier_ci = curve._brier().interval(level, SHARES)
        ratio = curve._of_fits(Recalibration.estimate_oe_ratio)
        curve.oe_ratio_ci = None if np.isnan(ratio.value) else ratio.log_interval(level)
        if len(curve._smoothers) == 1:
            curve.lower, curve.upper = curve._smoothers[0].band(level)

    def statistics(self, curve: Calibration) -> list[Statistic]:
        slope = _coefficient("slope", curve.slope, curve.slope_ci)
        shift = _coefficient("intercept", curve.intercept, curve.intercept_ci)
        brier = Statistic(
            "brier", curve.brier, curve.brier_ci, "Brier", method=methods.CALIBRATION
        )
        if curve.brier:  # A rare outcome's gets a digit for each zero that leads it.
            zeros = -np.log10(10 * curve.brier)
            brier.more_digits = int(np.clip(zeros, 0, _MOST_ZEROS))
        if self.by is None:
            brier.comparer = Comparer(methods.BRIER_TEST, Calibration._brier)
        else:  # The Brier score follows the prevalence, which subgroups need not share.
            shift.comparer = Comparer(methods.INTERCEPT_TEST, Calibration._intercept)
            slope.comparer = Comparer(methods.SLOPE_TEST, Calibration._slope)
        return [slope, shift, brier]

    def details(self, curve: Calibration) -> list[Statistic]:
        ratio = Statistic(
            "oe_ratio", curve.oe_ratio, curve.oe_ratio_ci, method=methods.LOG_WALD
        )
        rows = [ratio, Statistic("ici", curve.ici)]
        bins = [] if curve.bins is None else np.transpose(curve.bins).tolist()
        for risk, share, low, high in bins:
            ci = None if np.isnan(low) else (low, high)
            rows.append(
                Statistic("observed", share, ci, threshold=risk, method=methods.BINS)
            )
        return rows

    def sentences(self, curves: Sequence[Calibration]) -> list[str]:
        found = [one.sentence for curve in curves for one in curve._smoothers]
        if methods.SPLINE in found:
            found.append(_which_smoothers(curves))
        found.append(methods.RECALIBRATION)
        fits = [fit for curve in curves for fit in curve._fits]
        if any(fit.has_certain_risks for fit in fits):
            found.append(methods.CERTAIN_RISKS)
        if not all(fit.has_slope for fit in fits):
            found.append(methods.NO_SLOPE)
        return found

    def band_sentence(self, curve: Calibration) -> str:
        return curve._smoothers[0].band_sentence

    def line(self, curve: Calibration) -> Polyline:
        return Polyline(curve.predicted, curve.observed)

    def bounds(self, curve: Calibration) -> Bounds | None:
        if curve.lower is None or curve.upper is None:
            return None
        return curve.predicted, curve.lower, curve.upper

    def _quantile_bins(self, sample: Sample, n_bins: int) -> Bins:
        """Cut at quantiles, as scikit-learn does. Tied risks stay in one bin."""
        edges = np.percentile(sample.scores, np.linspace(0, 1, n_bins + 1) * 100)
        shares = CountedShares(sample, np.searchsorted(edges[1:-1], sample.scores))
        bounds = shares.band(self.level)
        if not self.ci:
            bounds.fill(np.nan)
        return Bins(shares.predicted, shares.observed, *bounds)


def _shared_risks(curves: Sequence[Calibration]) -> Floats:
    """Choose rising risks that all curves reach, or else the most of them."""
    at = np.sort(np.concatenate([curve.predicted for curve in curves]))
    starts = np.sort([curve.predicted[0] for curve in curves])
    ends = np.sort([curve.predicted[-1] for curve in curves])
    # The curves that have begun at each risk, less those that have ended.
    n_curves = np.searchsorted(starts, at, "right") - np.searchsorted(ends, at)
    return evenly(at[n_curves == n_curves.max()], _MOST_RISKS)


def _coefficient(name: str, value: float, interval: Interval | None) -> Statistic:
    """Report the slope or the intercept, which need a digit less than a share."""
    return Statistic(
        name,
        value,
        interval,
        name.capitalize(),
        more_digits=-1,
        is_share=False,
        method=methods.CALIBRATION,
    )


def _which_smoothers(curves: Sequence[Calibration]) -> str:
    """Say how many knots each curve has, or that it is counted. Means are left out."""
    names = grouped(
        (curve._smoothers[0].summary, curve.name or "an unnamed curve")
        for curve in curves
        if len(curve._smoothers) == 1
    )
    uses = list(names)
    if len(names) > 1:
        uses = [f"{use} for {prose.series(own)}" for use, own in names.items()]
    return f"Smoothing uses {'; '.join(uses)}." if uses else ""


def compute_calibration(
    y_true: Vector,
    y_score: Vector,
    *,
    pos_label: Label | None = None,
    sample_weight: Vector = None,
    groups: Vector = None,
    bins: int | None = None,
    ci: Literal["auto", None] = "auto",
    level: float = 0.95,
    average: ClassAverage = "macro",
    classes: Sequence[Label] | None = None,
    name: str | None = None,
) -> Calibration:
    """Compute a smooth calibration curve, with its slope, intercept and Brier score.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, of any type.
    y_score : array-like of shape (n,) or (n, n_classes)
        Probabilities of the positive class, or one column a class.
    pos_label, sample_weight, groups, bins, ci, level, average, classes, name
        As in :func:`plot_calibration`.

    Returns
    -------
    Calibration
        The curve of the positive class, or the average over several classes.

    Examples
    --------
    >>> from fitplot import compute_calibration
    >>> risks = [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9]
    >>> compute_calibration([0, 0, 1, 0, 1, 0, 1, 1], risks, bins=2).bins.observed
    array([0.25, 0.75])
    """
    return compute_curve(CalibrationKind, locals())
