"""The decision curve figure."""

from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

import numpy as np
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from fitplot._core.model.probabilities import ResponseMethod
from fitplot._core.types import Column, Estimator, Label, Limits, Rows, Vector, YScore
from fitplot._draw.axes import AxesArgument
from fitplot._draw.canvas import Canvas
from fitplot._draw.keywords import LineProperties
from fitplot._draw.style import Colors
from fitplot.curves.display.display import ENDS, CurveDisplay
from fitplot.curves.kind import ClassAverage
from fitplot.curves.net_benefit import NetBenefit, NetBenefitKind, reach
from fitplot.curves.polyline import Polyline

# The window, in multiples of the greatest benefit. A band may use half the headroom.
_LEAST_HARM = 0.15
_MOST_HARM = 0.3
_HEADROOM = 1.1
_BAND_OVERHANG = 1.05
_LEAST_TOP = 0.1  # of the prevalence, so that a useless model's window has a height
_BELOW_START = 1.5  # A model that only does harm starts well in view.


class NetBenefitDisplay(CurveDisplay[NetBenefit]):
    """Decision curves, with what is drawn around them.

    Make one with :func:`plot_net_benefit` or a ``from_`` method.

    Parameters
    ----------
    curves : NetBenefit or sequence of NetBenefit
        What :func:`compute_net_benefit` returns.
    name : str, optional
        The default for :meth:`plot`.

    Attributes
    ----------
    curves, curve, ax_, figure_, lines_, line_, bands_, legend_, panels
        As in :class:`RocDisplay`.
    chance_, treat_none_ : Line2D or None
        The lines of treating all (the first curve's, where they differ), and none.

    Examples
    --------
    >>> from fitplot import NetBenefitDisplay, compute_net_benefit
    >>> curve = compute_net_benefit([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.8])
    >>> NetBenefitDisplay(curve).plot().curve is curve
    True
    """

    _kind = NetBenefitKind
    _result = NetBenefit
    _axis_labels = "Threshold probability", "Net benefit"
    _corner = "upper right"
    _helper = "plot_net_benefit"
    _noun = "Decision curve"
    _baseline_label = "Treat all"
    _baseline_sentence = (
        "Thin lines give the net benefit of treating all (dashed) and none (solid)."
    )
    treat_none_: Line2D | None = None

    def _window(self) -> tuple[Limits, Limits]:
        """Show all benefit, but little of the harm, which has no bound."""
        report = self._figure_report
        curves = [series.curve for series in report.listed or report.series]
        left = min(curve.thresholds[0] for curve in curves)
        right = max(map(reach, curves))
        x, y = np.hstack([curve._line for curve in curves])
        benefits = y[x <= right]

        tops = [benefits.max()]
        for series in report.series:
            tops += [series.curve.treat_all[0], _LEAST_TOP * series.curve.prevalence]
            if series.band is not None:
                _, _, upper = series.band
                tops.append(upper[0] / _BAND_OVERHANG)
        top = max(tops)

        harm = np.clip(-benefits.min(), _LEAST_HARM * top, _MOST_HARM * top)
        starts = [_BELOW_START * curve.net_benefit[0] for curve in curves]
        return (left, right), (min(-harm, *starts), _HEADROOM * top)

    def _baseline(self, curve: NetBenefit) -> Polyline:
        drawn = curve._traced
        return Polyline(drawn.thresholds, drawn.treat_all)

    def _draw_baseline(self, canvas: Canvas) -> Line2D:
        treat_all = super()._draw_baseline(canvas)
        self.treat_none_ = canvas.baseline("none", ENDS, np.zeros(2), linestyle="-")
        canvas.explain([self.treat_none_], "Treat none")
        return treat_all


def plot_net_benefit(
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
    band: bool = False,
    thresholds: ArrayLike | None = None,
    compare: bool = False,
    name: str | None = None,
    colors: Colors = None,
    digits: int = 3,
    chance: bool = True,
    legend: bool | str = True,
    **line_kwargs: Unpack[LineProperties],
) -> NetBenefitDisplay:
    """Draw decision curves: each model's net benefit, beside treating all and none.

    Pass either ``estimator, X, y``, or ``y_true`` and probabilities as ``y_score``.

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
        None leaves the confidence intervals out of the curves and the table.
    thresholds : array-like, optional
        The risks, from 0 to below 1, to compute and tabulate. The curve is traced
        finely between them. By default they run from 0 to 0.99, and the x axis ends
        where the models' benefit has faded.
    band : bool, default=False
        Draw a pointwise confidence band.
    compare : bool, default=False
        Give :meth:`~NetBenefitDisplay.table` a ``difference`` row for each later model
        and each threshold, against the first model, with its interval. With ``by``,
        compare each model's subgroups. The figure stays the same.
    chance : bool, default=True
        Draw the lines of treating all and treating none.
    **line_kwargs
        Properties of the lines, as in :func:`plot_roc`.

    Returns
    -------
    NetBenefitDisplay
        The curves and their artists.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from fitplot import plot_net_benefit
    >>> X, y = make_classification(400, random_state=0)
    >>> model = LogisticRegression().fit(X[:200], y[:200])
    >>> display = plot_net_benefit(None, model, X[200:], y[200:], band=True)
    >>> all(display.curve.net_benefit <= display.curve.prevalence)
    True
    """
    return NetBenefitDisplay._from_helper(locals())
