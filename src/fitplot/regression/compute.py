"""From a fitted model to its curves or surface."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fitplot._core.arrays import concatenated
from fitplot._core.held_out import HeldOut
from fitplot._core.model.model import Model
from fitplot._core.model.refit import NoBandError
from fitplot._core.model.risk import Risk
from fitplot._core.polynomial.fit import (
    MOST_DEGREE,
    fit_polynomials,
    recognise_polynomials,
)
from fitplot._core.polynomial.series import Polynomial
from fitplot._core.progress import shows_progress
from fitplot._core.scale import FREE, AxisState, Scale
from fitplot._core.types import (
    AskedLimits,
    At,
    Column,
    Estimator,
    Features,
    Floats,
    Label,
    Points,
    Rows,
    Seed,
    Vector,
)
from fitplot._core.view.average import average_over
from fitplot._core.view.holding import is_average
from fitplot._core.view.view import View
from fitplot.regression import sampling
from fitplot.regression.bands.choice import with_bands
from fitplot.regression.fit_set import FitSet
from fitplot.regression.heights import extremes, height_range
from fitplot.regression.inputs import (
    BandKind,
    FitSpec,
    Inputs,
    NoiseKind,
    RegressionOptions,
    event_of,
    read_inputs,
)
from fitplot.regression.observations import (
    Drawn,
    Observations,
    partial_residuals,
    place,
    r_squared,
    sample_to_draw,
)
from fitplot.regression.result import Regression, RowCounts
from fitplot.regression.scale_check import check_scale
from fitplot.regression.subgroups import holds_other_than

AxisStates = Sequence[AxisState]  # what x and y ask of a picture
_SHORT_LINE = np.array([[-0.02], [0.02]])  # its ends, in shares of the window's width


@shows_progress
def compute_regression(
    estimator: Estimator,
    X: Rows,
    y: Vector = None,
    *,
    features: Features = None,
    at: At = None,
    by: Column | Vector = None,
    test: HeldOut = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    xlim: AskedLimits = None,
    ylim: AskedLimits = None,
    band: BandKind = None,
    noise: NoiseKind = "auto",
    level: float = 0.95,
    sample_weight: Vector = None,
    groups: Column | Vector = None,
    summary: bool = False,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Regression | dict[Label, Regression]:
    """Compute a model's curve or surface and its band, with no figure.

    The parameters are those of :func:`plot_regression`. Here ``summary=True`` works out
    R² on all the rows, for a display to show.

    Returns
    -------
    Regression or dict of Regression
        The fit, as plain data; or a dict of them by model name, by value of ``by`` or
        by class. Where several of those apply, each key is a tuple in that order.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from fitplot import compute_regression
    >>> X, y = [[0], [1], [2], [3]], [1.1, 2.9, 4.9, 7.1]
    >>> fit = compute_regression(LinearRegression().fit(X, y), X, y, band="confidence")
    >>> fit.equation()
    'y = 2*x0 + 1'
    >>> print(f"{fit.lower[0]:.2f} to {fit.upper[0]:.2f}")
    0.49 to 1.51
    """
    options, _ = RegressionOptions.split(locals())
    fits = build_regressions(read_inputs(estimator, X, y, options), options)
    return fits.get(None, fits)  # a lone fit has no key


def build_regressions(
    models: list[Inputs], options: RegressionOptions, states: AxisStates = (FREE, FREE)
) -> dict[Label, Regression]:
    """Make every call of the models, and return the fits by key: None for a lone one.

    A model that can have no band goes without, unless none of them can have one.
    """
    fits: list[Regression] = []
    refusals = []
    for inputs in models:
        own = _Fitter(inputs, options, states).fit_all()
        try:
            fits += with_bands(inputs, own, options) if options.band else own
        except NoBandError as refusal:
            refusals.append(refusal)
            fits += own
    if len(refusals) == len(models):
        raise refusals[0]
    return {fit._key: fit for fit in fits}


class _Trace(NamedTuple):
    """A curve or a surface, as the model has answered for it."""

    view: View
    grid: Points
    prediction: Floats
    frame: tuple[Scale, ...]  # of x and y
    drawn: list[Drawn]  # the rows of X, and then any test rows


class _Fitter:
    """Follows one model over each of its subgroups, within a window that they share.

    Each list of `Observations` has those of X, and then any test rows.
    """

    def __init__(
        self, inputs: Inputs, options: RegressionOptions, states: AxisStates
    ) -> None:
        self.inputs = inputs
        self.options = options
        self.states = states
        self.asked = (options.xlim, options.ylim)

        self.placed = [place(inputs, data) for data in inputs.row_sets]
        self.points = np.vstack([rows.points for rows in self.placed])
        self.window = inputs.view.framed(self.points, self.asked, states)
        self.inside = [self._inside(rows) for rows in self.placed]
        self.sampled = [sample_to_draw(inputs, rows) for rows in self.inside]
        self.span = self._span()
        self.compared: list[tuple[Floats, Floats]] = []  # each fit's y and predictions

    def fit_all(self) -> FitSet:
        fits = FitSet(map(self._fit, self.inputs.specs()))
        if not self.inputs.is_risk:
            check_scale(self.inputs.model, *concatenated(self.compared))
        return fits

    def _inside(self, rows: Observations) -> Observations:
        """Keep the rows that have a y, a subgroup, and a place within the window."""
        is_known = ~np.isnan(rows.y) & (rows.subgroup >= 0)
        return rows.take(np.flatnonzero(is_known & self.window.contains(rows.points)))

    def _span(self) -> Floats:
        """Return heights to frame: all y where `at` picks a level, so panels match."""
        if self.inputs.is_risk:
            return np.array([0.0, 1.0])
        if not self.inputs.named_levels:
            return np.empty(0)
        return extremes(np.concatenate([rows.y for rows in self.placed]))

    def _fit(self, spec: FitSpec) -> Regression:
        """Follow one output over one subgroup."""
        inputs = self.inputs
        model = spec.model
        placed, inside, sampled = (
            [rows.under(spec) for rows in row_sets]
            for row_sets in (self.placed, self.inside, self.sampled)
        )
        view, grid, prediction, frame, drawn = self._trace(spec, placed, sampled)
        train, *tests = drawn
        if inputs.is_plain_curve:
            fitted = sampling.interpolate(view, grid, prediction, train.seen.points)
            train = train._replace(fitted=fitted, predicted=fitted)
        self.compared.append((train.seen.y, train.predicted))

        series = _polynomial(model, view, grid, prediction)
        return Regression(
            grid=grid,
            prediction=prediction,
            polynomial=series.terms() if series else None,
            rows=train.seen.rows,
            points=train.seen.points,
            observed=train.observed,
            fitted=train.fitted,
            test_points=tests[0].seen.points if tests else grid[:0],
            test_observed=tests[0].observed if tests else np.empty(0),
            pos_label=event_of(model),
            target=inputs.data.y_name,
            model_name=model.name,
            _series=series,
            _view=view,
            _frame=frame,
            _asked=tuple(map(Scale.as_coordinates, frame, self.asked)),
            _span=self.span,
            _tags=spec.tags,
            _by=inputs.by,
            _description=model.description,
            _remarks=tuple(model.remarks),
            _n_given=inputs.data.n_rows,
            _n_missing=inputs.data.n_rows - self.placed[0].n_rows,
            _counts=_count_rows(placed, inside, sampled, drawn),
            _has_weights=inputs.data.weights is not None,
            _r_squared=self._r_squared(model, placed[0], train),
            _is_partial=inputs.is_partial,
            _is_ratio=inputs.is_partial and model.has_log_link,
            _band_has_noise=self.options.band == "prediction",
        )

    def _trace(
        self, spec: FitSpec, placed: list[Observations], sampled: list[Observations]
    ) -> _Trace:
        """Ask the model along the picture, and about the rows that are drawn."""
        model = spec.model
        view = self._view(spec)
        if self.inputs.is_curve:
            points = self._curve_points(placed)
            view = self._ended_with(points, view)
            grid, prediction = sampling.first_curve(model, view, points)
        else:
            grid, prediction = sampling.sample_surface(model, view)
        _check_answers(prediction, view)
        drawn = [self._drawn(model, view, rows, grid, prediction) for rows in sampled]

        # How finely to follow a curve depends on the height of the picture.
        frame = view.scales
        if self.inputs.is_curve:
            frame = self._curve_frame(view, grid, prediction, drawn)
            grid, prediction = sampling.refine(model, view, grid, prediction, frame[1])
        return _Trace(view, grid, prediction, frame, drawn)

    def _view(self, spec: FitSpec) -> View:
        """Return a subgroup's slice in the shared window, or its average."""
        view = replace(spec.view, scales=self.window.scales)
        if not (is_average(self.options.at) and holds_other_than(view, view.asked)):
            return view
        data = self.inputs.data
        codes = self.inputs.outside_codes
        # All rows can be set to a level of a column, but not to one that X lacks.
        if codes is not None:
            data = data.take(np.flatnonzero(codes == spec.subgroup))
        return average_over(view, data, spec.model.values)

    def _curve_points(self, own: list[Observations]) -> Points:
        """Return the places (n, 1) for a curve to span: under `by`, its `own` rows'."""
        points = self.points
        if self.inputs.grouping:
            points = np.vstack([rows.points for rows in own])
            first, last = extremes(points)
            if first == last:  # one place gets a short line
                ends = self.window.to_unit(points[:1]) + _SHORT_LINE
                points = self.window.to_data(ends)
        return points[self.window.contains(points)]

    def _ended_with(self, points: Points, view: View) -> View:
        """End a curve with its points, unless the call or the Axes sets that end."""
        state = self.states[0]
        first, last = extremes(points)
        has_span = first < last
        if state.fixed or view.x_scale.discrete or not has_span:
            return view
        given = (None, None) if self.options.xlim is None else self.options.xlim
        pairs = zip(given, (first, last), strict=True)
        ends = [own if asked is None else asked for asked, own in pairs]
        return view.framed(points, [ends], [state])

    def _curve_frame(
        self, view: View, grid: Points, fit: Floats, drawn: list[Drawn]
    ) -> tuple[Scale, Scale]:
        """Return the x and y axes that show a curve and its rows."""
        x_state, y_state = self.states
        heights = np.concatenate([self.span, *(rows.observed for rows in drawn)])
        ends = height_range(grid[:, 0], [fit], heights, y_state)
        return (
            view.x_scale.framed(view.limits[0], self.options.xlim, x_state, "x"),
            Scale().framed(ends, self.options.ylim, y_state, "y"),
        )

    def _drawn(
        self, model: Model, view: View, seen: Observations, grid: Points, fit: Floats
    ) -> Drawn:
        """Find the fit at some rows, and perhaps turn y into partial residuals."""
        if self.inputs.is_plain_curve:  # read off the finished curve later
            unknown = np.full(seen.n_rows, np.nan)
            return Drawn(seen, seen.y, unknown, unknown)

        if view.is_average:  # each answer would cost a whole sample of rows
            fitted = sampling.interpolate(view, grid, fit, seen.points)
        else:
            fitted = view.evaluate(model.values, seen.points)
        if self.inputs.is_partial:
            return partial_residuals(model, seen, fitted)
        return Drawn(seen, seen.y, fitted, fitted)

    def _r_squared(self, model: Model, own: Observations, drawn: Drawn) -> float | None:
        """Score the model on all the rows of a fit, if that is asked for or is free."""
        if own.data.y is None:
            return np.nan
        if self.options.summary:
            return r_squared(own, own.predictions(model))
        is_free = drawn.seen.n_rows == own.n_rows and not self.inputs.is_risk
        return r_squared(own, drawn.predicted) if is_free else None


def _count_rows(
    placed: list[Observations],
    inside: list[Observations],
    sampled: list[Observations],
    drawn: list[Drawn],
) -> RowCounts:
    """Count a fit's rows, given what is left of them after each step."""
    own = placed[0]
    seen = [rows.seen for rows in drawn]
    steps = (placed, inside, sampled, seen)
    n_placed, n_inside, n_sampled, n_drawn = map(_total, steps)
    n_unanswered = n_sampled - n_drawn
    return RowCounts(
        own=own.n_rows,
        positive=int(np.count_nonzero(own.y == 1)),
        inside=n_inside - n_unanswered,
        beyond=n_placed - n_inside,
        unanswered=n_unanswered,
        drawn=n_drawn,
        tested=_total(seen[1:]),
    )


def _total(row_sets: list[Observations]) -> int:
    return sum(rows.n_rows for rows in row_sets)


def _check_answers(prediction: Floats, view: View) -> None:
    if np.isnan(prediction).all():
        raise ValueError(
            "estimator must predict a finite number somewhere in the window "
            f"{view.window}. Got only NaN or infinity. Pass other limits."
        )


def _polynomial(
    model: Model, view: View, grid: Points, fit: Floats
) -> Polynomial | None:
    """Recognise a fit, of shape (m,) on its `grid`, as a polynomial if it is one."""
    if isinstance(model, Risk):
        return None
    if not model.overrides_predict and model.why_no_polynomial():
        return None
    if view.x_scale.discrete:  # along 0 and 1, the line through the two estimates
        is_flag = view.x_scale.levels == (0, 1) and len(fit) == 2
        series = np.array([fit.mean(), fit[-1] - fit.mean()])
        return Polynomial(grid.T, series, 0.0) if is_flag else None

    if not view.is_average:
        found = recognise_polynomials(model, view, model.values, known=(grid, fit))
    elif len(grid) > 2 * MOST_DEGREE:  # new stops would cost more than the whole fit
        found = fit_polynomials(model, view, fit[:, None], (grid, np.ones(len(grid))))
    else:
        return None
    return found[0] if found else None
