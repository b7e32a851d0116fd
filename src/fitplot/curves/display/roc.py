"""The ROC figure."""

from collections.abc import Mapping, Sequence
from typing import Unpack, cast

import numpy as np
from matplotlib.collections import PolyCollection

from fitplot._core.model.probabilities import ResponseMethod
from fitplot._core.types import Column, Estimator, Label, Rows, Seed, Vector, YScore
from fitplot._draw.axes import AxesArgument
from fitplot._draw.canvas import Canvas
from fitplot._draw.keywords import LineProperties
from fitplot._draw.style import Colors, Style
from fitplot.curves.auc import AucMethod
from fitplot.curves.display.display import CurveDisplay
from fitplot.curves.kind import ClassAverage, Direction
from fitplot.curves.marks import MarkRules
from fitplot.curves.polyline import FILL_STEPS, Polyline
from fitplot.curves.roc import Roc, RocKind
from fitplot.curves.roc_bands import RocBand

# Under the bands, and paler than they are, also in EPS, where both are opaque.
_PARTIAL_AREA: Style = {"strength": 0.25, "alpha": 0.6, "zorder": 1.55}


class RocDisplay(CurveDisplay[Roc]):
    """ROC curves, with what is drawn around them.

    Make one with :func:`plot_roc` or a ``from_`` method. The constructor only stores
    curves, for :meth:`plot` to draw.

    Parameters
    ----------
    curves : Roc or sequence of Roc
        What :func:`compute_roc` returns.
    name : str, optional
        The default for :meth:`plot`.

    Attributes
    ----------
    curves : list of Roc
        In the legend's order; an average or a mean over folds comes last.
    curve : Roc
        The only curve, the average over classes, the mean over folds, or the first
        model's curve.
    operating_points : list of list
        For each curve, the point of each rule in ``mark``. The point of ``"model"``
        has a threshold of NaN.
    comparisons : dict
        With ``compare=True``, by name, each later model or subgroup against the first.
    ax_, figure_ : Axes, Figure
        Where the curves were last drawn.
    lines_ : list of Line2D
        One for each of ``curves``.
    line_ : Line2D
        That of ``curve``.
    chance_ : Line2D or None
        The diagonal.
    bands_, partial_areas_ : list of PolyCollection
        The confidence bands or the spread of folds, and the shaded partial areas.
    marks_ : list of Line2D
        The operating points of each curve.
    mark_labels_ : list of Annotation
        Their labels.
    legend_ : Legend or None
        The legend.
    panels : dict
        With several Axes, the display of each panel, by model name or level. The call
        returns the first. Each has its own curves and artists, while ``comparisons``,
        :meth:`table` and :meth:`caption` are those of the whole figure.

    Examples
    --------
    >>> from fitplot import RocDisplay, compute_roc
    >>> roc = compute_roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], ci=None)
    >>> RocDisplay(roc).plot(name="Marker").line_.get_label()
    'Marker: AUC 0.750'
    """

    _kind = RocKind
    _result = Roc
    _helper = "plot_roc"
    _axis_labels = "False positive rate", "True positive rate"
    _corner = "lower right"
    _noun = "ROC curve"
    _baseline_sentence = "The dashed diagonal is chance."

    @property
    def _max_fpr(self) -> float | None:
        return cast(RocKind, self._report.kind).max_fpr

    def _draw_fills(self, canvas: Canvas) -> None:
        """Also shade the partial area of each curve, or only that of their average."""
        super()._draw_fills(canvas)
        self.partial_areas_: list[PolyCollection] = []
        if self._max_fpr is None:
            return
        lines = [line for _, line in self._compared()]
        if self._report.main.role == "average":
            lines = [self.line_]
        elif self._report.has_faint_classes:
            lines = self.lines_
        for line in lines:
            # The drawn line, unlike the curve, has the vertices that a log axis needs.
            drawn = Polyline(*np.transpose(line.get_xydata()))
            x, y = drawn.up_to(self._max_fpr).thin(FILL_STEPS)
            area = canvas.band(
                x, np.zeros_like(y), y, line.get_color(), **_PARTIAL_AREA
            )
            self.partial_areas_.append(area)
        canvas.explain(self.partial_areas_, f"FPR ≤ {self._max_fpr:g}")

    def _own_sentences(self) -> list[str]:
        sentences = ["AUC is the area under the curve."]
        if self._max_fpr is not None:
            sentences.append(
                "The shaded partial area ends at a false positive rate (FPR) of "
                f"{self._max_fpr:g}."
            )
        return sentences


def plot_roc(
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
    ci: AucMethod = "auto",
    level: float = 0.95,
    band: RocBand | None = None,
    mark: MarkRules = None,
    compare: bool = False,
    max_fpr: float | None = None,
    random_state: Seed = 0,
    name: str | None = None,
    colors: Colors = None,
    digits: int = 3,
    chance: bool = True,
    legend: bool | str = True,
    **line_kwargs: Unpack[LineProperties],
) -> RocDisplay:
    """Draw ROC curves, with each AUC and its confidence interval in the legend.

    Pass either ``estimator, X, y``, or ``y_true`` and ``y_score``.

    Parameters
    ----------
    ax : Axes, list or array of Axes, or None
        Where to draw. None makes a new figure. Several Axes give a panel for each
        model of a dict, or for a lone model, for each level of ``by``.
    estimator : classifier, function or dict
        A fitted classifier, a function of ``X`` that returns scores, or a dict of
        these by name.
    X, y : array-like
        The test rows and their labels.
    y_true : array-like of shape (n,)
        The labels, where scores are given in place of an estimator.
    y_score : array-like of shape (n,) or (n, n_classes), or dict
        Scores that are high for the positive class, or one column a class, or a dict
        of either by name.
    pos_label : label, optional
        The positive class. By default an estimator's second class, or 1 (True) for
        scores with labels 0 and 1, -1 and 1, or booleans. With more than two classes,
        it picks one class to draw against the rest.
    direction : {"high", "low"}, default="high"
        Which scores point to the positive class. With "low", thresholds stay in the
        scores' units, and the rule is ``score <= threshold``.
    sample_weight : array-like of shape (n,), optional
        Sampling weights of the rows: their scale does not matter.
    groups : column of X, or array-like of shape (n,), optional
        Rows with one value, such as a patient's, are not independent. Intervals,
        bands and tests allow for that.
    by : column of X, or array-like of shape (n,), optional
        Draw one curve for each of its values. One whose rows are all of one class is
        left out, with a warning.
    response_method : {"auto", "predict_proba", "decision_function"}, default="auto"
        Where an estimator's scores come from. "auto" takes the first that it has,
        but ``decision_function`` where probabilities have rounded to 1. A number in
        ``mark`` is then still a probability.
    average : {"macro", "weighted", "micro", None}, default="macro"
        How the curves of more than two classes become one: the plain mean, the mean
        weighted by the classes' sizes, or the curve of all pairs of row and class, as
        in :func:`sklearn.metrics.roc_auc_score`. None draws the classes without an
        average.
    classes : sequence, optional
        The class of each column of scores. By default a frame's columns, if they are
        the labels, and otherwise the sorted labels, unless the rows contradict that.
        An estimator's ``classes_`` wins if ``y`` shares them.
    class_names : sequence or dict, optional
        What the legend calls the classes, in class order or by label.
    ci : {"auto", "logit", "delong", None}, default="auto"
        The AUC's confidence interval. "auto" also holds with few positives and near an
        AUC of 1. The others are DeLong's variance on the logit scale, and on the plain
        scale as in R's pROC. None gives the AUC without an interval.
    level : float, default=0.95
        The confidence level of intervals and bands.
    band : {"pointwise", "simultaneous"}, optional
        Draw a confidence band; see :meth:`Roc.band`.
    mark : {"youden", "closest", "model"}, float, dict, or a list of these, optional
        Up to 100 operating points to label, such as ``{"sensitivity": 0.9}``; see
        :meth:`Roc.operating_point`. ``"model"`` is where the estimator's own
        ``predict`` lands. :meth:`RocDisplay.table` has the numbers of each. For a
        target sensitivity it also has ``specificity_at_target``, and the reverse,
        whose interval allows for the threshold's being estimated.
    compare : bool, default=False
        Show each model's paired DeLong p-value against the first. With ``by``, test
        each model's subgroups against its first.
    max_fpr : float, optional
        Shade the area up to this false positive rate, and give its McClish-corrected
        partial AUC.
    random_state : int, Generator or None, default=0
        Seeds the pointwise band.
    name : str, optional
        What the legend calls the curve; by default, the estimator's class. With
        several curves, it leads their names.
    colors : sequence, dict or colormap, optional
        The colours of the models; or, where an Axes has one model, of the levels of
        ``by`` or the classes. A sequence is in their order, and a dict may name some.
    digits : int, default=3
        Decimals of the AUC. More are shown where a value below 1 would print as 1.
    chance : bool, default=True
        Draw the diagonal, once for each Axes.
    legend : bool or str, default=True
        Draw the legend, or give its location, such as ``"lower left"``. The lines are
        labelled either way.
    **line_kwargs
        Properties of the lines, such as ``linewidth``, or ``color``, which may be a
        list with one for each curve.

    Returns
    -------
    RocDisplay
        The curves and their artists.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from fitplot import plot_roc
    >>> X, y = make_classification(400, random_state=0)
    >>> model = LogisticRegression().fit(X[:200], y[:200])
    >>> display = plot_roc(None, model, X[200:], y[200:], band="pointwise")
    >>> low, high = display.curve.auc_ci
    >>> low < display.curve.auc < high
    True
    """
    return RocDisplay._from_helper(locals())
