"""The ROC curve: its numbers, as a kind of score curve."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from operator import attrgetter
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fitplot._core.options import check_choice, check_level
from fitplot._core.progress import shows_progress
from fitplot._core.types import Floats, Label, Seed, Vector
from fitplot.curves import methods
from fitplot.curves.auc import AucMethod, auc_interval, estimate_auc
from fitplot.curves.intervals import Comparison, Estimate, Interval, compare
from fitplot.curves.kind import (
    ClassAverage,
    Comparer,
    CurveKind,
    Direction,
    RankCurve,
    Statistic,
)
from fitplot.curves.marks import MarkRules, OperatingPoint
from fitplot.curves.polyline import LINE_STEPS, Bounds, Polyline, mean_line
from fitplot.curves.report import compute_curve
from fitplot.curves.roc_bands import Band, RocBand, confidence_band
from fitplot.curves.sample import Sample


@dataclass(eq=False, repr=False)
class Roc(RankCurve):
    """A ROC curve with its area, as :func:`compute_roc` returns it.

    Attributes
    ----------
    fpr, tpr, thresholds : ndarray
        The whole curve, as :func:`sklearn.metrics.roc_curve` returns it. A mean of
        several curves has no thresholds of its own, and holds NaN there. With
        ``direction="low"`` they rise, in the units of the scores.
    auc : float
        The area under the curve.
    auc_ci : tuple of float or None
        Its confidence interval, or None where no valid one exists.
    name : str or None
        What the legend calls the curve.
    level : float
        The confidence level of ``auc_ci``.
    pos_label : object
        The positive class; None for an average over classes.

    Examples
    --------
    >>> from fitplot import compute_roc
    >>> roc = compute_roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> roc.auc
    0.75
    >>> roc.tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    """

    fpr: Floats
    tpr: Floats
    thresholds: Floats
    auc: float
    auc_ci: Interval | None = None
    _method: methods.Method | None = field(default=None, repr=False)  # of `auc_ci`

    def partial_auc(self, max_fpr: float, corrected: bool = True) -> float:
        """Return the area under the curve from 0 to ``max_fpr``.

        Parameters
        ----------
        max_fpr : float
            The highest false positive rate of interest, above 0 and at most 1.
        corrected : bool, default=True
            Apply McClish's correction, so that chance gives 0.5 and a perfect
            curve 1, as ``roc_auc_score(max_fpr=...)`` does.

        Examples
        --------
        >>> from fitplot import compute_roc
        >>> roc = compute_roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> roc.partial_auc(0.5, corrected=False)
        0.25
        """
        _check_max_fpr(max_fpr)
        fpr, tpr = self._line.up_to(max_fpr)
        missed = float(np.trapezoid(1 - tpr, fpr))
        if not corrected:
            return max_fpr - missed
        return 1 - 0.5 * missed / (max_fpr - max_fpr**2 / 2)

    @shows_progress
    def band(
        self,
        kind: RocBand = "pointwise",
        *,
        fpr: ArrayLike | None = None,
        level: float | None = None,
        random_state: Seed = 0,
    ) -> Band:
        """Return a confidence band as ``(fpr, lower, upper)``.

        Parameters
        ----------
        kind : {"pointwise", "simultaneous"}, default="pointwise"
            A pointwise band holds the true TPR at any one FPR chosen beforehand. A
            simultaneous band holds the whole true curve, and is wider.
        fpr : array-like, optional
            Where to bound the TPR. By default, about 130 rates along the curve.
        level : float, optional
            The confidence level. By default, the curve's own ``level``.
        random_state : int, Generator or None, default=0
            Seeds the pointwise band. The simultaneous band is not random.

        Examples
        --------
        >>> import numpy as np
        >>> from fitplot import compute_roc
        >>> y = np.repeat([0, 1], 100)
        >>> roc = compute_roc(y, np.tile(np.arange(100), 2) + 40 * y)
        >>> _, lower, upper = roc.band("simultaneous", fpr=[0.2])
        >>> print(lower.round(1), upper.round(1))
        [0.4] [0.8]
        """
        check_choice("band", kind, RocBand)
        level = self.level if level is None else level
        check_level(level)
        at = None if fpr is None else _read_rates(fpr)
        return confidence_band(kind, self._line, self._samples, at, level, random_state)

    @property
    def _line(self) -> Polyline:
        return Polyline(self.fpr, self.tpr)

    @cached_property
    def _area(self) -> Estimate:
        """The AUC with its error, which the interval and all tests share."""
        return self._estimate(estimate_auc)


@dataclass(frozen=True)
class RocKind(CurveKind[Roc]):
    ci: AucMethod = "auto"  # type: ignore[assignment]  # more methods than others
    direction: Direction = "high"
    band: Literal[RocBand, None] = None
    compare: bool = False
    mark: MarkRules = None
    max_fpr: float | None = None
    random_state: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_fpr is not None:
            _check_max_fpr(self.max_fpr)

    def curve(self, sample: Sample) -> Roc:
        counts = sample.counts
        corners = counts.corners()
        keep = slice(None) if corners.all() else corners  # which saves three copies
        fpr = counts.false[keep] / counts.negatives
        tpr = counts.true[keep] / counts.positives
        return Roc(fpr, tpr, sample.in_user_units(counts.thresholds[keep]), counts.auc)

    def add_intervals(self, curve: Roc) -> None:
        curve.auc_ci, curve._method = auc_interval(curve._area, self.ci, self.level)

    def mean(self, curves: Sequence[Roc], weights: Floats) -> Roc:
        fpr, tpr = mean_line([roc._line for roc in curves], weights)
        # Rounding can leave a mean a hair below the one before it, or off 1 at the end.
        tpr = np.maximum.accumulate(tpr)
        moves = np.append(True, (np.diff(fpr) > 0) | (np.diff(tpr) > 0))
        auc = float(np.average([roc.auc for roc in curves], weights=weights))
        thresholds = np.full(moves.sum(), np.nan)
        return Roc(fpr[moves], tpr[moves] / tpr[-1], thresholds, auc)

    def statistics(self, curve: Roc) -> list[Statistic]:
        area = Statistic("auc", curve.auc, curve.auc_ci, "AUC", method=curve._method)
        area.comparer = Comparer(methods.AUC_TEST, attrgetter("_area"))
        statistics = [area]
        if self.max_fpr is not None:
            partial = curve.partial_auc(self.max_fpr)
            statistics.append(Statistic("partial_auc", partial, label="partial AUC"))
        return statistics

    def sentences(self, curves: Sequence[Roc]) -> list[str]:
        return [] if self.max_fpr is None else [methods.PARTIAL_AUC]

    def line(self, curve: Roc) -> Polyline:
        return curve._line.thin(LINE_STEPS)

    def bounds(self, curve: Roc) -> Bounds:
        return curve.band(self.band or "pointwise", random_state=self.random_state)

    def band_sentence(self, curve: Roc) -> str:
        return methods.ROC_BANDS[self.band]

    def place(self, curve: Roc, point: OperatingPoint) -> tuple[float, float]:
        return point.fpr, point.tpr


def compute_roc(
    y_true: Vector,
    y_score: Vector,
    *,
    pos_label: Label | None = None,
    sample_weight: Vector = None,
    groups: Vector = None,
    direction: Direction = "high",
    ci: AucMethod = "auto",
    level: float = 0.95,
    average: ClassAverage = "macro",
    classes: Sequence[Label] | None = None,
    name: str | None = None,
) -> Roc:
    """Compute a ROC curve, its area and the area's confidence interval.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, of any type.
    y_score : array-like of shape (n,) or (n, n_classes)
        Scores that are high for the positive class, or one column a class.
    pos_label, sample_weight, groups, direction, ci, level, average, classes, name
        As in :func:`plot_roc`.

    Returns
    -------
    Roc
        The curve of the positive class. With more than two columns of scores and no
        ``pos_label``, the average over the classes.

    Examples
    --------
    >>> from fitplot import compute_roc
    >>> outcome = ["good", "good", "good", "poor", "poor", "poor"]
    >>> roc = compute_roc(outcome, [1, 2, 4, 3, 5, 6], pos_label="poor")
    >>> print(f"{roc.auc:.2f} ({roc.auc_ci[0]:.2f} to {roc.auc_ci[1]:.2f})")
    0.89 (0.18 to 1.00)
    """
    return compute_curve(RocKind, locals())


def compare_roc(
    a: Roc, b: Roc, *, paired: bool = True, level: float = 0.95
) -> Comparison:
    """Test whether two ROC curves have the same area, by DeLong's method.

    Under groups or weights, the errors allow for them.

    Parameters
    ----------
    a, b : Roc
        Curves from :func:`compute_roc`, or from a display's ``curves``.
    paired : bool, default=True
        Whether both curves score the same rows in the same order. Use False for
        two independent samples.
    level : float, default=0.95
        The confidence level of the difference's interval.

    Returns
    -------
    Comparison
        A named tuple of ``difference`` (``a.auc - b.auc``), its ``ci``, the test's
        ``statistic`` and the two-sided ``pvalue``.

    Examples
    --------
    >>> from fitplot import compare_roc, compute_roc
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> a = compute_roc(y, [1, 2, 3, 5, 4, 6, 7, 8])
    >>> b = compute_roc(y, [1, 6, 3, 7, 2, 5, 4, 8])
    >>> compare_roc(a, b).difference
    0.375
    """
    check_level(level)
    for argument, curve in ("a", a), ("b", b):
        if not isinstance(curve, Roc):
            raise TypeError(
                f"{argument} must be a Roc, from compute_roc or display.curve. "
                f"Got {type(curve).__name__}."
            )
    first = a._area
    second = b._area
    if paired:
        _check_same_rows(a, b)
    return compare(first, second, paired, level)


def _check_same_rows(a: Roc, b: Roc) -> None:
    """Refuse to pair two curves whose rows plainly differ."""
    parts = {"labels": "is_positive", "weights": "weights", "groups": "groups"}
    for name, part in parts.items():
        first = [getattr(sample, part) for sample in a._samples]
        second = [getattr(sample, part) for sample in b._samples]
        if not np.array_equal(first, second):
            raise ValueError(
                "A paired test needs the same rows in the same order, with the same "
                f"positive class or average, but the {name} of these curves differ. "
                f"Got {a._tally} and {b._tally}. For independent samples, pass "
                "paired=False."
            )


def _check_max_fpr(max_fpr: float) -> None:
    if not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise ValueError(f"max_fpr must be above 0 and at most 1. Got {max_fpr!r}.")


def _read_rates(fpr: ArrayLike) -> Floats:
    rates = np.array(fpr, dtype=float, ndmin=1)
    if rates.ndim > 1 or not rates.size or not np.all((rates >= 0) & (rates <= 1)):
        raise ValueError(f"fpr must be a list of rates from 0 to 1. Got {fpr!r}.")
    return rates
