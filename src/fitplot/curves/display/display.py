"""The display that all kinds of score curve share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fitplot._core.model.model import Model
from fitplot._core.names import by_name
from fitplot._core.options import Keywords, check_digits, shows_options
from fitplot._core.progress import shows_progress
from fitplot._core.prose import percent
from fitplot._core.types import Estimator, Floats, Label, Limits, Rows, Vector, YScore
from fitplot._draw import axes
from fitplot._draw.canvas import Canvas
from fitplot._draw.display import Display
from fitplot._draw.keywords import LineProperties
from fitplot._draw.panels import draw_panels
from fitplot._draw.style import Colors, Style
from fitplot._draw.text import literal, with_math
from fitplot._draw.undo import undone_if_stopped
from fitplot.curves.display import caption
from fitplot.curves.display.frame import frame
from fitplot.curves.display.legend import curve_names, label_curves
from fitplot.curves.display.looks import LinePlan, line_style, plan_lines
from fitplot.curves.display.marks import draw_marks
from fitplot.curves.intervals import Comparison
from fitplot.curves.kind import C, Curve, CurveKind
from fitplot.curves.marks import OperatingPoint
from fitplot.curves.polyline import Polyline
from fitplot.curves.report import Report, Series, Sources, make_report
from fitplot.curves.table import Row, table_rows

_INPUTS = "estimator", "X", "y", "y_true", "y_score"
ENDS = np.array([0.0, 1.0])  # of a rate's range, for straight baselines
_BASELINE_TINT = 0.7  # of its curve's colour, where the curves' baselines differ
_LONE_BAND_ALPHA = 0.5
_BAND_ALPHA = 0.35  # among other curves, which must show through


class CurveDisplay(Display, Generic[C]):
    """Score curves of one kind. A subclass gives the kind, axes and baseline."""

    _kind: ClassVar[type[CurveKind[Any]]]
    _result: ClassVar[type[Curve]]
    _helper: ClassVar[str]  # the name of its plot_ function
    _calls: ClassVar[str]  # the two right calls of that, for messages
    _axis_labels: ClassVar[tuple[str, str]]
    _corner: ClassVar[str]  # where the legend is likely to find room
    _baseline_label: ClassVar[str] = ""  # A diagonal needs none.
    _noun: ClassVar[str]  # what a caption calls one curve
    _baseline_sentence: ClassVar[str]

    def __init_subclass__(cls) -> None:
        """Spell out the right calls, and the options of each constructor."""
        super().__init_subclass__()
        plot = cls._helper
        cls._calls = (
            f"{plot}(ax, estimator, X, y) or {plot}(ax, y_true=y, y_score=scores)"
        )
        show = shows_options(cls._kind, cls.plot)
        for name in "from_estimator", "from_predictions", "from_cv_results":
            setattr(cls, name, classmethod(show(getattr(cls, name).__func__)))

    def __init__(
        self, curves: C | Sequence[C] | Report[C], *, name: str | None = None
    ) -> None:
        self._report = curves if isinstance(curves, Report) else self._report_of(curves)
        self.name = name
        # As last drawn, for the caption.
        self._shown_name = name
        self._has_baseline = True

    @property
    def _figure_report(self) -> Report[C]:
        """The curves of the whole figure, which may have other panels."""
        return (self._whole or self)._report

    @property
    def curves(self) -> list[C]:
        return [series.curve for series in self._report.series]

    @property
    def curve(self) -> C:
        return self._report.main.curve

    @property
    def operating_points(self) -> list[list[OperatingPoint]]:
        return [[mark.point for mark in series.marks] for series in self._report.series]

    @property
    def comparisons(self) -> dict[str | None, Comparison]:
        return {
            series.curve.name: statistic.test
            for series in self._figure_report.series
            for statistic in series.statistics
            if statistic.test
        }

    def table(self) -> list[Row]:
        """Return every number of the figure, as dicts ready for ``pandas.DataFrame``.

        The keys are ``curve``, ``statistic``, ``threshold``, ``estimate``, ``low``,
        ``high``, ``pvalue`` and ``method``, which names the interval or the test, with
        None where there is none. Statistics are named as the curve's members. There
        are also ``rows``, ``positives``, a test's ``difference``, a deviation over
        folds such as ``auc_sd``, and for each mark ``sensitivity``, ``specificity``,
        ``ppv`` and ``npv``. A mark at a target sensitivity adds
        ``specificity_at_target``, and one at a target specificity
        ``sensitivity_at_target``. A panel's table is that of all the panels.

        Examples
        --------
        >>> from fitplot import plot_roc
        >>> display = plot_roc(None, y_true=[0, 0, 1, 1], y_score=[1, 4, 3, 8])
        >>> {row["statistic"]: row["estimate"] for row in display.table()}
        {'rows': 4, 'positives': 2, 'auc': 0.75}
        """
        return [row for one in self._figure_report.series for row in table_rows(one)]

    @classmethod
    @shows_progress
    def from_estimator(
        cls, estimator: Estimator, X: Rows, y: Vector, **keywords: Any
    ) -> Self:
        """Draw the curve of a fitted classifier, or of a dict of them by name.

        The parameters are those of the ``plot_`` function, such as :func:`plot_roc`.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from fitplot import RocDisplay
        >>> X, y = [[1], [2], [4], [3]], [0, 0, 1, 1]
        >>> RocDisplay.from_estimator(LogisticRegression().fit(X, y), X, y).curve.auc
        1.0
        """
        advice = f"Pass several as a dict of these by name. Call {cls._calls}."
        named = by_name(estimator, "estimator")
        models = {key: Model(given, advice) for key, given in named.items()}
        _check_given(X, y, cls._calls)
        return cls._from(models, X, y, keywords, are_folds=False)

    @classmethod
    @shows_progress
    def from_predictions(cls, y_true: Vector, y_score: YScore, **keywords: Any) -> Self:
        """Draw the curve of given scores, or of a dict of them by name.

        The parameters are those of the ``plot_`` function, such as :func:`plot_roc`.

        Examples
        --------
        >>> from fitplot import RocDisplay
        >>> RocDisplay.from_predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve.auc
        0.75
        """
        named = by_name(y_score, "y_score")
        return cls._from(named, None, y_true, keywords, are_folds=False)

    @classmethod
    @shows_progress
    def from_cv_results(
        cls, cv_results: Keywords, X: Rows, y: Vector, **keywords: Any
    ) -> Self:
        """Draw each fold's curve faintly, with their mean and their spread.

        The spread is one standard deviation over the folds. It is no confidence
        interval, because the folds share training rows. Folds too small for a curve,
        such as those of leave-one-out, are pooled into one.

        Parameters
        ----------
        cv_results : dict
            From ``cross_validate(..., return_estimator=True, return_indices=True)``,
            or a dict of such results by name.
        X, y : array-like
            The data given to ``cross_validate``.
        ax : Axes, or list or array of Axes, optional
            Where to draw, as in :func:`plot_roc`. By default, on a new figure.
        **keywords
            Those of the ``plot_`` function, except ``band``, ``mark`` and ``compare``.

        Examples
        --------
        >>> from sklearn.datasets import make_classification
        >>> from sklearn.model_selection import cross_validate
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from fitplot import RocDisplay
        >>> X, y = make_classification(random_state=0)
        >>> results = cross_validate(
        ...     GaussianNB(), X, y, return_estimator=True, return_indices=True
        ... )
        >>> RocDisplay.from_cv_results(results, X, y).curve.name
        'Mean of 5 folds'
        """
        _check_given(X, y, f"{cls.__name__}.from_cv_results(cv_results, X, y)")
        parts = list(cv_results.values()) if isinstance(cv_results, Mapping) else []
        named: Sources = {None: cv_results}
        if parts and all(isinstance(part, Mapping) for part in parts):
            named = by_name(cv_results, "cv_results")
        return cls._from(named, X, y, keywords, are_folds=True)

    @classmethod
    def _from(
        cls, sources: Sources, X: Rows, y: Vector, keywords: Keywords, are_folds: bool
    ) -> Self:
        """Compute and draw. A nameless curve takes the call's name, or its model's."""
        kind, style = cls._kind.split(keywords)
        report = make_report(kind, sources, X, y, are_folds)
        display = cls(report, name=style.get("name"))

        curve = report.series[0].curve
        curve.name = curve.name or display.name
        lone = sources.get(None)
        if isinstance(lone, Model) and lone.name != "<lambda>" and curve.name is None:
            curve.name = lone.name
            report.model = lone.description
        return display.plot(**style)

    @classmethod
    def _from_helper(cls, arguments: Keywords) -> Self:
        """Pass the `locals()` of a ``plot_`` function to the constructor they suit."""
        axes.check_axes(arguments["ax"], cls._calls)
        keywords = dict(arguments)
        keywords |= keywords.pop("line_kwargs")
        estimator, X, y, y_true, y_score = map(keywords.pop, _INPUTS)
        given = ", ".join(name for name in _INPUTS if arguments[name] is not None)
        if given == "y_true, y_score":
            return cls.from_predictions(y_true, y_score, **keywords)
        if estimator is not None and y_true is None and y_score is None:
            return cls.from_estimator(estimator, X, y, **keywords)
        raise TypeError(f"Call either {cls._calls}. Got {given or 'no data'}.")

    def _report_of(self, curves: C | Sequence[C]) -> Report[C]:
        """Check results that were computed earlier, and take each for a model."""
        listed = list(curves) if isinstance(curves, Sequence) else [curves]
        if not listed or not all(isinstance(curve, self._result) for curve in listed):
            raise TypeError(
                f"curves must be one or more {self._result.__name__} results. Got "
                f"{curves!r:.60}. For labels and scores, call "
                f"{type(self).__name__}.from_predictions(y_true, y_score)."
            )
        kind = self._kind()
        series = [Series(kind, one, source=one.name) for one in listed]
        if len(series) > 1:  # Panels and `colors` must tell nameless curves apart.
            for number, one in enumerate(series, 1):
                one.source = one.source or f"Model {number}"
        return Report(kind, series, {one.source: "" for one in series})

    @shows_progress
    @undone_if_stopped
    def plot(
        self,
        ax: axes.AxesArgument = None,
        *,
        name: str | None = None,
        colors: Colors = None,
        digits: int = 3,
        chance: bool = True,
        legend: bool | str = True,
        **line_kwargs: Unpack[LineProperties],
    ) -> Self:
        """Draw the stored curves, with no call to a model.

        The parameters are those of the ``plot_`` function, such as :func:`plot_roc`.
        """
        whole = self._start_plot(ax, self._calls, legend)
        check_digits(digits)
        names = name, line_kwargs.get("label"), self.name
        name = next((given for given in names if given is not None), None)
        has_panels = axes.is_grid(ax)
        # A look that an earlier call has used on any of the panels is taken on all.
        first_look = max((Canvas(one).n_looks for one in axes.list_axes(ax)), default=0)
        plans = plan_lines(
            whole._report, has_panels, first_look, colors, dict(line_kwargs)
        )
        curve_names(whole._report, name)  # Bad mathtext raises before any drawing.
        whole._shown_name = name
        whole._has_baseline = chance

        def draw(display: Self, own: Axes) -> None:
            display._draw(own, plans, name, digits, chance, legend)

        if not axes.is_grid(ax):
            draw(self, self._take_axes(ax))
            return self
        reports, titles = _split(whole._report)
        parts = {key: type(self)(one, name=whole.name) for key, one in reports.items()}
        return draw_panels(whole, ax, parts, titles, draw)

    def _draw(
        self,
        ax: Axes,
        plans: Mapping[Series[C], LinePlan],
        name: str | None,
        digits: int,
        chance: bool,
        legend: bool | str,
    ) -> None:
        """Draw on one Axes. The other arguments are those of `plot`, checked."""
        report = self._report
        canvas = Canvas(ax)
        axes.label_axes(ax, *self._axis_labels)
        vertices = [report.kind.line(curve) for curve in self.curves]
        frame(ax, self._window(), vertices)

        lines = {}
        markers = []
        for series, (x, y) in zip(report.series, vertices, strict=True):
            plan = plans[series]
            style = line_style(canvas, report, series, plan)
            lines[series] = canvas.line(x, y, straight=True, **_dot_if_lone(x) | style)
            markers.append(canvas.look(plan.look).marker)
            if series.role != "faint":
                canvas.add_model(lines[series], plan.look)
        self.lines_ = list(lines.values())
        self.line_ = lines[report.main]

        label_curves(canvas, report, lines, name, digits)
        self.chance_ = self._draw_baseline(canvas) if chance else None
        # Marks come first, as their labels may lie on fills.
        self.marks_, self.mark_labels_ = draw_marks(
            canvas, report, self.lines_, markers, digits
        )
        self._draw_fills(canvas)
        self._legend = canvas.legend(legend, self._corner, on_blank=True)

    def _sentences(self) -> list[str]:
        """Say what is drawn, on which rows, what its parts are, and the methods."""
        report = self._report
        return [
            caption.opening(report, self._noun, self._shown_name, bool(self._panels)),
            caption.rows(report),
            *(series.on_folds for series in report.series),
            self._baseline_sentence if self._has_baseline else "",
            *caption.marks(report.kind.criteria),
            *self._own_sentences(),
            *caption.readings(report),
            *caption.inference(report),
        ]

    def _own_sentences(self) -> list[str]:
        """Explain what only this kind of figure shows."""
        return []

    def _baseline(self, curve: C) -> Polyline:
        """The line that a curve is judged against."""
        return Polyline(ENDS, ENDS)

    def _draw_baseline(self, canvas: Canvas) -> Line2D:
        """Draw each curve's baseline: once in grey if all are alike, or else tinted."""
        label = self._baseline_label
        distinct = {}
        for series, drawn in self._compared():
            x, y = self._baseline(series.curve)
            # By this name, later calls on the Axes also find that they share it.
            distinct[f"{label} from {y[0]:.9f} to {x[-1]}"] = x, y, drawn.get_color()

        lines = []
        style: Style = {"coverable": not label}  # Unlike a diagonal, it is data.
        for name, (x, y, color) in distinct.items():
            if len(distinct) > 1:
                style["color"] = canvas.fade(color, _BASELINE_TINT)
            lines.append(canvas.baseline(name, x, y, **_dot_if_lone(x) | style))
        if label:
            canvas.explain(lines, label)
        return lines[0]

    def _compared(self) -> list[tuple[Series[C], Line2D]]:
        """The listed curves with their lines, less an average over listed classes."""
        found = [
            (series, line)
            for series, line in zip(self._report.series, self.lines_, strict=True)
            if series.role in ("plain", "mean")
        ]
        return found or [(self._report.main, self.line_)]

    def _window(self) -> tuple[Limits, Limits]:
        """The limits of x and y to show."""
        return (0, 1), (0, 1)

    def _draw_fills(self, canvas: Canvas) -> None:
        """Draw the bands. A kind may add what else lies around its curves."""
        report = self._report
        alpha = _BAND_ALPHA if len(report.listed) > 1 else _LONE_BAND_ALPHA
        self.bands_ = [
            canvas.band(*series.band, line.get_color(), alpha=alpha)
            for series, line in zip(report.series, self.lines_, strict=True)
            if series.band is not None
        ]
        which = "confidence" if report.kind.band is True else report.kind.band
        text = f"{percent(report.kind.level)} {which} band"
        canvas.explain(self.bands_, "Spread (± 1 SD)" if report.of_folds else text)


def _dot_if_lone(x: Floats) -> Style:
    """A curve of one risk or one threshold has no length, so a marker must show it."""
    return {"marker": "o"} if x[0] == x[-1] else {}


def _check_given(X: Rows, y: Vector, call: str) -> None:
    """Refuse a missing X or y, and show the right `call`."""
    if X is None or y is None:
        missing = "X" if X is None else "y"
        raise TypeError(f"An estimator needs X and y. Got no {missing}: {call}.")


def _split(report: Report[C]) -> tuple[dict[Label, Report[C]], list[str]]:
    """Return each panel's report by its model or level, and their escaped titles.

    Both are empty if there is nothing to split by.
    """
    is_by_level = report.is_split_by_level
    parts: dict[Label, list[Series[C]]] = defaultdict(list)
    titles: dict[Label, str] = {}
    for series in report.series:
        if is_by_level:
            key = series.level
            titles[key] = literal(series.from_data)  # A mean comes after its folds.
        elif series.source is not None:
            key = series.source
            titles[key] = with_math(key)
        else:
            return {}, []
        parts[key].append(series)
    reports = {}
    for key, own in parts.items():
        origins = {one.source: report.origins[one.source] for one in own}
        reports[key] = replace(report, series=own, origins=origins)
    return reports, list(titles.values())
