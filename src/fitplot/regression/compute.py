"""From a fitted regressor to its curve or surface."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitplot._core.data import Data
from fitplot._core.labels import as_floats, as_numbers
from fitplot._core.model import Model
from fitplot._core.polynomial import Terms, recognise_polynomials
from fitplot._core.sampling import sample_rows
from fitplot._core.scale import FREE, AxisState, Scale
from fitplot._core.types import (
    AskedLimits,
    At,
    Estimator,
    Features,
    Floats,
    Ints,
    Points,
    Rows,
    Seed,
    Vector,
)
from fitplot._core.view import View, placed_rows
from fitplot._core.view.slicing import amounts, choose_slice, list_columns
from fitplot.regression import sampling
from fitplot.regression.bands import compute_band
from fitplot.regression.options import BandKind, Options
from fitplot.regression.result import Regression

_LABELLERS = ("classifier", "clusterer", "outlier_detector", "density_estimator")
_MOST_PARTIAL_RESIDUALS = 20_000  # each costs two predictions
_MOST_ON_SURFACE = 2_000  # more would hide it


def compute_regression(
    estimator: Estimator,
    X: Rows,
    y: Vector = None,
    *,
    features: Features = None,
    at: At = None,
    xlim: AskedLimits = None,
    ylim: AskedLimits = None,
    band: BandKind = None,
    level: float = 0.95,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Regression:
    """Compute a regressor's curve or surface and its band, with no figure.

    The parameters are those of :func:`plot_regression`.

    Returns
    -------
    Regression
        The fit, as plain data.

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
    options, _ = Options.split(locals())
    return build_regression(*read_inputs(estimator, X, y, options), options)


def read_inputs(
    estimator: Estimator, X: Rows, y: Vector, options: Options
) -> tuple[Model, Data, View]:
    """Check the inputs and choose the slice, without yet calling the model."""
    model = Model(estimator)
    if model.kind in _LABELLERS or model.classes:
        raise ValueError(
            f"estimator must be a regressor. Got {model.name}, which is a classifier "
            "or another model of labels. Draw it with plot_boundary."
        )
    table = model.read_table(X)
    view = choose_slice(model, table, options.features, options.at, prefer_curve=True)
    if view is None:
        raise ValueError(
            f"features must pick one or two of the {table.n_columns} columns of X. "
            f"Got None. Choose from {list_columns(table, amounts(model, table))}."
        )
    data = Data.read(table, y)
    if data.y is not None:
        advice = "Convert them, or draw labels with plot_boundary."
        data = replace(data, y=as_floats(as_numbers(data.y, "y", advice)))
    return model, data, view


def build_regression(
    model: Model,
    data: Data,
    view: View,
    options: Options,
    axes: Sequence[AxisState] = (FREE, FREE),
) -> Regression:
    """Frame the rows as the `axes` allow, and make every call of the model."""
    points, asked = view.locate(data.X), (options.xlim, options.ylim)
    if data.y is None:
        rows = placed_rows(points, view.names)
    else:
        rows = placed_rows(np.c_[points, data.y], (*view.names, data.y_name))
    view = view.framed(points[rows], asked, axes)
    inside = rows[view.contains(points[rows])]
    rows, observed, fitted = _observe(model, data, view, points, inside)
    if len(view.names) == 2:
        grid, prediction = sampling.sample_surface(model, view)
        _check_answers(prediction, view)
        frame = view.scales
    else:
        view = _end_with_data(view, points[inside], options.xlim, axes[0])
        x = sampling.first_stops(model, view, points[inside])
        grid, prediction, frame = _trace(model, view, x, observed, asked, axes)
    if fitted is None:
        fitted = np.interp(points[rows, 0], grid[:, 0], prediction)
    band = options.band and compute_band(model, data, view, grid, prediction, options)
    lower, upper, band_name, band_has_noise = band or (None, None, None, False)
    return Regression(
        grid,
        prediction,
        lower,
        upper,
        band_name,
        polynomial=_polynomial(model, view, grid, prediction),
        rows=rows,
        points=points[rows],
        observed=observed,
        fitted=fitted,
        target=data.y_name,
        model_name=model.name,
        _view=view,
        _limits=tuple(scale.limits for scale in frame),
        _asked=asked,
        _band_has_noise=band_has_noise,
        _n_rows=data.n_rows,
        _n_in_window=len(inside),
    )


def _trace(
    model: Model,
    view: View,
    x: Floats,
    observed: Floats,
    asked: Sequence[AskedLimits],
    axes: Sequence[AxisState],
) -> tuple[Points, Floats, tuple[Scale, ...]]:
    """Frame a curve by its first stops `x`, and refine it to suit that height."""
    y = view.evaluate(model.values, x[:, None]).astype(float)
    _check_answers(y, view)
    heights = sampling.height_range(x, [y], observed, axes[1])
    spans = view.limits[0], heights if len(heights) else np.full(2, np.nan)
    frame = tuple(map(Scale().framed, spans, asked, axes, "xy"))
    x, y = sampling.refine_curve(model, view, x, y, frame[1])
    return x[:, None], y, frame


def _end_with_data(
    view: View, points: Points, xlim: AskedLimits, axis: AxisState
) -> View:
    """End a curve where its points do, unless the call or the Axes sets that end."""
    if axis.fixed or not len(points) or points.min() == points.max():
        return view
    given = (None, None) if xlim is None else xlim
    ends = zip(given, (points.min(), points.max()), strict=True)
    return view.framed(points, [[own if e is None else e for e, own in ends]], [axis])


def _observe(
    model: Model, data: Data, view: View, points: Points, inside: Ints
) -> tuple[Ints, Floats, Floats | None]:
    """Return the rows to draw, their y or partial residuals, and the fit at each.

    A whole curve leaves the last to interpolation, as it draws any number of rows.
    """
    if data.y is None or not len(inside):
        return inside[:0], np.empty(0), np.empty(0)
    is_curve = len(view.names) == 1
    if is_curve and view.is_whole:
        return inside, data.y[inside], None
    most = _MOST_PARTIAL_RESIDUALS if is_curve else _MOST_ON_SURFACE
    rows = sample_rows(inside, most)
    fitted = view.evaluate(model.values, points[rows])
    if view.is_whole:
        return rows, data.y[rows], fitted
    observed = data.y[rows] - data.X.evaluate(model.values, rows) + fitted
    known = placed_rows(observed[:, None], ("the model's prediction",))
    return rows[known], observed[known], fitted[known]


def _check_answers(prediction: Floats, view: View) -> None:
    if np.isnan(prediction).all():
        raise ValueError(
            "estimator must predict a finite number somewhere in the window "
            f"{view.window}. Got only NaN or infinity. Pass other limits."
        )


def _polynomial(model: Model, view: View, grid: Points, fit: Floats) -> Terms | None:
    if not model.overrides_predict and model.why_no_polynomial():
        return None
    found = recognise_polynomials(model, view, model.values, known=(grid, fit))
    return found[0].terms() if found else None
