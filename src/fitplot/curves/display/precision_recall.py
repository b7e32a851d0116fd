"""The precision-recall figure."""

from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

import numpy as np

from fitplot._core.model.probabilities import ResponseMethod
from fitplot._core.types import Column, Estimator, Label, Rows, Vector, YScore
from fitplot._draw.axes import AxesArgument
from fitplot._draw.keywords import LineProperties
from fitplot._draw.style import Colors
from fitplot.curves.display.display import ENDS, CurveDisplay
from fitplot.curves.kind import ClassAverage, Direction
from fitplot.curves.marks import MarkRules
from fitplot.curves.polyline import Polyline
from fitplot.curves.precision_recall import PrecisionRecall, PrecisionRecallKind


class PrecisionRecallDisplay(CurveDisplay[PrecisionRecall]):
    """Precision-recall curves, with what is drawn around them.

    Make one with :func:`plot_precision_recall` or a ``from_`` method.

    Parameters
    ----------
    curves : PrecisionRecall or sequence of PrecisionRecall
        What :func:`compute_precision_recall` returns.
    name : str, optional
        The default for :meth:`plot`.

    Attributes
    ----------
    curves, curve, ax_, figure_, lines_, line_, bands_, legend_, panels
        As in :class:`RocDisplay`.
    operating_points, comparisons, marks_, mark_labels_
        As in :class:`RocDisplay`.
    chance_ : Line2D or None
        The prevalence; that of the first curve, where they differ.

    Examples
    --------
    >>> from fitplot import PrecisionRecallDisplay, compute_precision_recall
    >>> curve = compute_precision_recall([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.8])
    >>> PrecisionRecallDisplay(curve).plot().curve is curve
    True
    """

    _kind = PrecisionRecallKind
    _result = PrecisionRecall
    _axis_labels = "Recall", "Precision"
    _corner = "lower left"
    _helper = "plot_precision_recall"
    _noun = "Precision-recall curve"
    _baseline_label = "Prevalence"
    _baseline_sentence = (
        "A dashed level line is the prevalence, which is the precision of chance."
    )

    def _baseline(self, curve: PrecisionRecall) -> Polyline:
        return Polyline(ENDS, np.full(2, curve.prevalence))

    def _own_sentences(self) -> list[str]:
        return ["AP is the average precision, the area under the steps."]


def plot_precision_recall(
    ax: AxesArgument,
    estimator: Estimator = None,
    X: Rows = None,
    y: Vector = None,
    *,
    y_true: Vector = None,
    y_score: YScore = None,
    pos_label: Label | None = None,
    direction: Direction = "high",
    sample_weight: Vector = None,
    groups: Column | Vector = None,
    by: Column | Vector = None,
    response_method: ResponseMethod = "auto",
    average: ClassAverage = "macro",
    classes: Sequence[Label] | None = None,
    class_names: Sequence[str] | Mapping[Label, str] | None = None,
    ci: Literal["auto", None] = "auto",
    level: float = 0.95,
    mark: MarkRules = None,
    compare: bool = False,
    name: str | None = None,
    colors: Colors = None,
    digits: int = 3,
    chance: bool = True,
    legend: bool | str = True,
    **line_kwargs: Unpack[LineProperties],
) -> PrecisionRecallDisplay:
    """Draw precision-recall curves as steps, with each average precision (AP).

    Pass either ``estimator, X, y``, or ``y_true`` and ``y_score``.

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
        None gives the average precision without a confidence interval.
    direction, mark
        As in :func:`plot_roc`.
    compare : bool, default=False
        Test each model's average precision against the first's, on the same rows. With
        ``by``, test each model's subgroups against its first.
    chance : bool, default=True
        Draw the prevalence, which is the precision of scores that know nothing.
    **line_kwargs
        Properties of the lines, as in :func:`plot_roc`.

    Returns
    -------
    PrecisionRecallDisplay
        The curves and their artists.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from fitplot import plot_precision_recall
    >>> X, y = make_classification(400, random_state=0)
    >>> model = LogisticRegression().fit(X[:200], y[:200])
    >>> display = plot_precision_recall(None, model, X[200:], y[200:], mark=0.5)
    >>> display.curve.average_precision > display.curve.prevalence
    True
    """
    return PrecisionRecallDisplay._from_helper(locals())
