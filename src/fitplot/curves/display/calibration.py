"""The calibration figure."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, Unpack

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from fitplot._core.model.probabilities import ResponseMethod
from fitplot._core.prose import percent
from fitplot._core.types import (
    Column,
    Estimator,
    Floats,
    Label,
    Limits,
    Rows,
    Vector,
    YScore,
)
from fitplot._draw.axes import AxesArgument, sharing, size_in_points
from fitplot._draw.canvas import Canvas
from fitplot._draw.keywords import LineProperties
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.style import Colors
from fitplot._draw.text import SMALLEST_FONT, small_font
from fitplot.curves.calibration import Bins, Calibration, CalibrationKind
from fitplot.curves.display.display import CurveDisplay
from fitplot.curves.kind import ClassAverage

# Where the axes may end. With these ends and this foot below 0, both axes get the same
# ticks, and none is negative.
_ROUND_ENDS = np.array([10, 15, 20, 25, 30, 40, 50, 60])
_DECADES = 10.0 ** np.arange(7, 1, -1)
_TOPS = np.append(_ROUND_ENDS / _DECADES[:, None], 1)
_FOOT = 0.15
# The shares of all rows, and of the positives, whose risks the window must hold.
_MOST_ROWS = 0.99
_MOST_POSITIVES = 0.8
# The histograms, in shares of the Axes, so that they stay at its foot at any limits.
_MIDDLE = 0.068
_HEIGHTS = {True: 0.056, False: -0.056}  # of the positives, and of the negatives
_BARS = 40
# Their names: a height in shares of the Axes, and a drop from there in font sizes. On a
# small Axes, the drop keeps them off each other and off the label of the tick at 0.
_LABEL_PLACES = {"Pos.": (0.11, 0.65), "Neg.": (0.06, 1.05)}
_LABEL_SHARE = 0.04  # of the Axes' height, for their font

_FOOT_LABELS: Register[Annotation, None] = Register("foot")


class CalibrationDisplay(CurveDisplay[Calibration]):
    """Calibration curves, with what is drawn around them.

    Make one with :func:`plot_calibration` or a ``from_`` method.

    Parameters
    ----------
    curves : Calibration or sequence of Calibration
        What :func:`compute_calibration` returns.
    name : str, optional
        The default for :meth:`plot`.

    Attributes
    ----------
    curves, curve, ax_, figure_, lines_, line_, bands_, legend_, panels
        As in :class:`RocDisplay`.
    comparisons : dict
        With ``compare=True``, by name, each later model's Brier score against the
        first's; or each later subgroup's intercept.
    chance_ : Line2D or None
        The diagonal of perfect calibration.
    bins_ : list of Line2D
        With ``bins``, the grouped points of each curve.
    bin_bars_ : list of LineCollection
        Their confidence intervals.
    distributions_ : list of PolyCollection
        For each curve, the histograms of the positives' and the negatives' risks.

    Examples
    --------
    >>> from fitplot import CalibrationDisplay, compute_calibration
    >>> curve = compute_calibration([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.8])
    >>> CalibrationDisplay(curve).plot().curve is curve
    True
    """

    _kind = CalibrationKind
    _result = Calibration
    _axis_labels = "Predicted probability", "Observed proportion"
    _corner = "upper left"
    _helper = "plot_calibration"
    _noun = "Calibration curve"
    _baseline_sentence = "The dashed diagonal is perfect calibration."

    def _window(self) -> tuple[Limits, Limits]:
        return (0, self._top), (-_FOOT * self._top, self._top)

    @cached_property
    def _top(self) -> float:
        """The round number at which both axes end; below 1 for rare outcomes."""
        reach = max(_reach(series.curve) for series in self._figure_report.series)
        return float(_TOPS[np.searchsorted(_TOPS, reach)])

    def _draw_fills(self, canvas: Canvas) -> None:
        super()._draw_fills(canvas)
        self.bins_: list[Line2D] = []
        self.bin_bars_: list[LineCollection] = []
        self.distributions_: list[PolyCollection] = []
        for curve, line in zip(self.curves, self.lines_, strict=True):
            if curve.bins is not None:
                self._draw_bins(canvas, curve.bins, line)
        for series, line in self._compared():
            self._draw_risks(canvas, series.curve, line)
        self._label_foot(canvas)
        beyond = self._risks_beyond()
        if beyond:
            canvas.note([beyond])

    def _draw_bins(self, canvas: Canvas, bins: Bins, line: Line2D) -> None:
        """Draw a point with an error bar for each bin, in the look of its `line`."""
        x, y, lower, upper = bins
        color = line.get_color()
        width = line.get_linewidth()
        bars = np.transpose([[x, lower], [x, upper]], (2, 0, 1))  # (bins, ends, xy)
        self.bin_bars_.append(canvas.lines(bars, color=color, linewidth=0.5 * width))
        points = canvas.line(x, y, marker="o", ms=3 * width, ls="None", color=color)
        points.set(markeredgecolor=canvas.paper, markeredgewidth=0.4, zorder=3)
        self.bins_.append(points)

    def _draw_risks(self, canvas: Canvas, curve: Calibration, line: Line2D) -> None:
        """Draw a histogram for each outcome, scaled to its own peak."""
        color = line.get_color()
        edges = self._bar_edges()
        x = np.repeat(edges, 2)[1:-1]
        for outcome, height in _HEIGHTS.items():
            counts = np.zeros(_BARS)
            for fit in curve._fits:
                sample = fit.sample
                rows = sample.is_positive == outcome
                risks = sample.scores.compress(rows)
                # With no weights, numpy counts several times as fast.
                weights = None if sample.weights is None else sample.weights[rows]
                counts += np.histogram(risks, edges, weights=weights)[0]
            peak = counts.max() or 1  # No risk of this outcome may be in view.
            tips = _MIDDLE + height * np.repeat(counts, 2) / peak
            bars = canvas.band(x, np.full_like(x, _MIDDLE), tips, color, linewidth=0.5)
            bars.set(transform=self.ax_.get_xaxis_transform(), edgecolor=color)
            if len(self._compared()) > 1:  # Fills would mix into grey.
                bars.set(facecolor="none", alpha=1)
            self.distributions_.append(bars)

    def _bar_edges(self) -> Floats:
        """Return the edges of bars that are equally wide on the page, on any scale."""
        to_page = self.ax_.xaxis.get_transform()
        left, right = to_page.transform(np.clip(self.ax_.get_xbound(), 0, self._top))
        return to_page.inverted().transform(np.linspace(left, right, _BARS + 1))

    def _label_foot(self, canvas: Canvas) -> None:
        """Name the histograms, once for a row of Axes that share their y axis."""
        ax = self.ax_
        bottom = ax.get_position(original=True).y0
        for other in sharing(ax, "y"):
            is_in_row = other.get_position(original=True).y0 == bottom
            if is_in_row and recall(other, _FOOT_LABELS):
                return
        size = np.clip(
            _LABEL_SHARE * size_in_points(ax)[1], SMALLEST_FONT, small_font()
        )
        for text, (share, drop) in _LABEL_PLACES.items():
            label = ax.annotate(
                text, (0, share), (-0.4, -drop), "axes fraction", "offset fontsize"
            )
            label.set(ha="right", va="center", size=size, color=canvas.ink)
            remember(ax, _FOOT_LABELS, label, None)

    def _risks_beyond(self) -> str:
        """Say what share of the risks lies beyond the window, or return "" for none."""
        shares = [
            np.mean(sample.scores > self._top)
            for series in self._figure_report.series
            for sample in series.curve._samples
        ]
        if not any(shares):
            return ""
        share = percent(float(f"{max(shares):.2g}"))
        text = f"{share} of risks are above {self._top:g}"
        return f"Up to {text}" if len(shares) > 1 else text

    def _own_sentences(self) -> list[str]:
        sentences = [
            "Histograms at the foot show the risks of the positives (upwards) and the "
            "negatives (downwards), each scaled to its own peak."
        ]
        n_bins = self._report.series[0].curve._n_bins
        if n_bins:
            sentences.append(
                "Points give the observed proportion in bins, which cut the risks into "
                f"{n_bins} quantile groups; tied risks stay together."
            )
        beyond = self._risks_beyond()
        if beyond:
            sentences.append(f"{beyond}, where the axes end.")
        return sentences


def _reach(curve: Calibration) -> float:
    """Return how far both axes must go to show the curve over most rows."""
    bulk = curve.predicted[-1]
    if len(curve._samples) == 1:
        sample = curve._only_sample()
        positives = sample.scores.compress(sample.is_positive)
        bulk = max(
            np.quantile(sample.scores, _MOST_ROWS),
            np.quantile(positives, _MOST_POSITIVES),
        )
    heights = np.interp(curve.predicted.clip(max=bulk), curve.predicted, curve.observed)
    points = [] if curve.bins is None else [curve.bins.predicted, curve.bins.observed]
    return float(max(bulk, heights.max(), np.max(points, initial=0)))


def plot_calibration(
    ax: AxesArgument,
    estimator: Estimator = None,
    X: Rows = None,
    y: Vector = None,
    *,
    y_true: Vector = None,
    y_score: YScore = None,
    pos_label: Label | None = None,
    sample_weight: Vector = None,
    groups: Column | Vector = None,
    by: Column | Vector = None,
    response_method: ResponseMethod = "auto",
    average: ClassAverage = "macro",
    classes: Sequence[Label] | None = None,
    class_names: Sequence[str] | Mapping[Label, str] | None = None,
    ci: Literal["auto", None] = "auto",
    level: float = 0.95,
    band: bool = True,
    bins: int | None = None,
    compare: bool = False,
    name: str | None = None,
    colors: Colors = None,
    digits: int = 3,
    chance: bool = True,
    legend: bool | str = True,
    **line_kwargs: Unpack[LineProperties],
) -> CalibrationDisplay:
    """Draw smooth calibration curves, with their slope, intercept and Brier score.

    Pass either ``estimator, X, y``, or ``y_true`` and probabilities as ``y_score``.
    The foot shows the risks of the positives upwards, and of the negatives downwards.

    The legend gives a lone curve's three numbers with their intervals. Of several
    curves, or in panels, it gives the slopes and intercepts, and what is tested.
    :meth:`~CalibrationDisplay.table` has them all, and also observed over expected
    events (``oe_ratio``) and the integrated calibration index (``ici``).

    Parameters
    ----------
    ax, estimator, X, y, y_true, y_score, pos_label, sample_weight, groups, by
        As in :func:`plot_roc`.
    response_method, classes, class_names, level, colors, digits, legend
        As in :func:`plot_roc`.
    average : {"macro", "weighted", "micro", None}, default="macro"
        How the curves of more than two classes become one: the plain mean, the mean
        weighted by the classes' sizes, or the curve of all pairs of row and class.
        None draws the classes without an average.
    name : str, optional
        What the legend calls the curve; by default, the estimator's class. With
        several curves, it leads their names.
    ci : {"auto", None}, default="auto"
        None leaves out the confidence intervals and the band.
    band : bool, default=True
        Draw the pointwise confidence band, where the rows can give one.
    bins : int, optional
        Also draw this many groups of equal size, such as 10 for deciles of risk, each
        with Wilson's interval. In :meth:`~CalibrationDisplay.table` each is a row named
        ``observed``, with its mean risk as the ``threshold``.
    compare : bool, default=False
        Test each model's Brier score against the first's, on the same rows. With
        ``by``, test the slope and the intercept of each subgroup against the first's.
    chance : bool, default=True
        Draw the diagonal of perfect calibration.
    **line_kwargs
        Properties of the lines, as in :func:`plot_roc`.

    Returns
    -------
    CalibrationDisplay
        The curves and their artists.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from fitplot import plot_calibration
    >>> X, y = make_classification(400, random_state=0)
    >>> model = LogisticRegression().fit(X[:200], y[:200])
    >>> display = plot_calibration(None, model, X[200:], y[200:], bins=10)
    >>> display.curve.brier < 0.25
    True
    """
    return CalibrationDisplay._from_helper(locals())
