"""The calibration figure."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from fitplot._core.model.scores import ResponseMethod
from fitplot._core.types import Column, Estimator, Label, Limits, Rows, Vector
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.text import small_font
from fitplot.curves import wording
from fitplot.curves.calibration import Bins, Calibration, CalibrationKind
from fitplot.curves.display import CurveDisplay
from fitplot.curves.kind import Average
from fitplot.curves.sample import Sample

# With these ends and this foot, both axes get the same ticks, and none is below 0.
_TOPS = np.append(np.array([10, 15, 20, 25, 30, 40, 50, 60]) / 10.0 ** np.c_[7:1:-1], 1)
_FOOT = 0.15
# The histograms, in shares of the Axes, so that they stay at its foot at any limits.
_MIDDLE, _HEIGHTS, _BARS = 0.068, {"Pos.": 0.056, "Neg.": -0.056}, 40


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
    curves, curve, ax_, figure_, lines_, line_, bands_, legend_
        As in :class:`RocDisplay`.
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

    _kind, _result = CalibrationKind, Calibration
    _axis_labels = "Predicted probability", "Observed proportion"
    _corner = "upper left"
    _calls = (
        "plot_calibration(ax, estimator, X, y) or "
        "plot_calibration(ax, y_true=y, y_score=risks)"
    )

    def _window(self) -> tuple[Limits, Limits]:
        return (0, self._top), (-_FOOT * self._top, self._top)

    @cached_property
    def _top(self) -> float:
        """The round number at which both axes end; below 1 for rare outcomes."""
        return float(_TOPS[np.searchsorted(_TOPS, max(map(_reach, self.curves)))])

    def _draw_baseline(self, canvas: Canvas) -> Line2D:
        return canvas.baseline("diagonal", np.arange(2.0), np.arange(2.0))

    def _draw_fills(self, canvas: Canvas) -> None:
        super()._draw_fills(canvas)
        self.bins_: list[Line2D] = []
        self.bin_bars_: list[LineCollection] = []
        self.distributions_: list[PolyCollection] = []
        for curve, line in zip(self.curves, self.lines_, strict=True):
            if curve.predicted[0] == curve.predicted[-1]:  # one risk for all rows
                line.set_marker("o")
            if curve.bins is not None:
                self._draw_bins(canvas, curve.bins, line)
        start, series = 0, self._report.series
        for one, line in self._compared():
            stop = series.index(one) + 1  # A mean of folds shows the rows before it.
            folds = [
                rows for fold in series[start:stop] for rows in fold.curve._samples
            ]
            self._draw_risks(canvas, one.curve._samples or folds, line)
            start = stop
        self._label_foot(canvas)

    def _draw_bins(self, canvas: Canvas, bins: Bins, line: Line2D) -> None:
        (x, y, lower, upper), color, width = (
            bins,
            line.get_color(),
            line.get_linewidth(),
        )
        bars = np.transpose([[x, lower], [x, upper]], (2, 0, 1))
        self.bin_bars_.append(canvas.lines(bars, color=color, linewidth=0.5 * width))
        points = canvas.line(x, y, marker="o", ms=3 * width, ls="None", color=color)
        points.set(markeredgecolor=canvas.paper, markeredgewidth=0.4, zorder=3)
        self.bins_.append(points)

    def _draw_risks(
        self, canvas: Canvas, samples: Sequence[Sample], line: Line2D
    ) -> None:
        """Draw a histogram for each outcome, scaled to its own peak."""
        color, edges = line.get_color(), np.linspace(0, self._top, _BARS + 1)
        x = np.repeat(edges, 2)[1:-1]
        for height in _HEIGHTS.values():
            counts = np.zeros(_BARS)
            for one in samples:
                weights = one.row_weights * (one.is_positive == (height > 0))
                counts += np.histogram(
                    one.scores, _BARS, (0, self._top), weights=weights
                )[0]
            tips = _MIDDLE + height * np.repeat(counts, 2) / (counts.max() or 1)
            bars = canvas.band(x, np.full_like(x, _MIDDLE), tips, color, linewidth=0.5)
            bars.set(transform=self.ax_.get_xaxis_transform(), edgecolor=color)
            self.distributions_.append(bars)

    def _label_foot(self, canvas: Canvas) -> None:
        """Name the histograms once, and tell of any rows beyond the window."""
        for text, height in () if recall(self.ax_, "foot") else _HEIGHTS.items():
            place = 0, _MIDDLE + 0.45 * height
            label = self.ax_.annotate(
                text, place, (-3, 0), "axes fraction", "offset points"
            )
            label.set(ha="right", va="center", size=small_font(), color=canvas.ink)
            remember(self.ax_, "foot", label)
        samples = [one for curve in self.curves for one in curve._samples]
        if beyond := max((np.mean(s.scores > self._top) for s in samples), default=0):
            share = wording.percent(float(f"{beyond:.2g}"))
            most = "Up to " * (len(samples) > 1)
            canvas.note([f"{most}{share} of risks are above {self._top:g}"])


def _reach(curve: Calibration) -> float:
    """How far the curve must be shown: over nearly all rows, and most positives."""
    bulk = curve.predicted[-1]
    if sample := curve._sample:
        positives = sample.scores.compress(sample.is_positive)
        bulk = max(np.quantile(sample.scores, 0.99), np.quantile(positives, 0.8))
    heights = np.interp(curve.predicted.clip(max=bulk), curve.predicted, curve.observed)
    points = [] if curve.bins is None else curve.bins[:2]
    return float(max(bulk, heights.max(), np.max(points, initial=0)))


def plot_calibration(
    ax: Axes | None,
    estimator: Estimator = None,
    X: Rows = None,
    y: Vector = None,
    *,
    y_true: Vector = None,
    y_score: Vector = None,
    pos_label: Label | None = None,
    sample_weight: Vector = None,
    groups: Vector = None,
    by: Column | Vector = None,
    response_method: ResponseMethod = "auto",
    average: Average = "macro",
    classes: Sequence[Label] | None = None,
    class_names: Sequence[str] | Mapping[Label, str] | None = None,
    ci: Literal["auto", None] = "auto",
    level: float = 0.95,
    band: bool = True,
    bins: int | None = None,
    name: str | None = None,
    digits: int = 3,
    chance: bool = True,
    legend: bool | str = True,
    **line_kwargs: Any,
) -> CalibrationDisplay:
    """Draw smooth calibration curves, with their slope, intercept and Brier score.

    Pass either ``estimator, X, y``, or ``y_true`` and probabilities as ``y_score``.
    The foot shows the risks of the positives upwards, and of the negatives downwards.

    Parameters
    ----------
    ax, estimator, X, y, y_true, y_score, pos_label, sample_weight, groups, by
        As in :func:`plot_roc`.
    response_method, average, classes, class_names, level, name, digits, legend
        As in :func:`plot_roc`.
    ci : {"auto", None}, default="auto"
        Whether there are confidence intervals and a band.
    band : bool, default=True
        Draw the pointwise confidence band, where the rows can give one.
    bins : int, optional
        Also draw this many groups of equal size, such as 10 for deciles of risk, each
        with Wilson's interval. In :meth:`~CalibrationDisplay.table` each is a row named
        ``observed``, with its mean risk as the ``threshold``.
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
