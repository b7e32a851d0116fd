"""From a fitted model to its curves or surface."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitplot._core.held_out import HeldOut
from fitplot._core.model import Model
from fitplot._core.model.risk import Risk
from fitplot._core.polynomial import Polynomial, recognise_polynomials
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
from fitplot._core.view import View
from fitplot.regression import sampling
from fitplot.regression.bands import compute_bands
from fitplot.regression.inputs import Inputs, Subgroup, read_inputs
from fitplot.regression.observations import (
    PlacedRows,
    check_scale,
    no_observations,
    observe,
    place,
)
from fitplot.regression.options import BandKind, Options
from fitplot.regression.result import Regression


def compute_regression(
    estimator: Estimator,
    X: Rows,
    y: Vector = None,
    *,
    features: Features = None,
    at: At = None,
    by: Column | None = None,
    test: HeldOut = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    xlim: AskedLimits = None,
    ylim: AskedLimits = None,
    band: BandKind = None,
    level: float = 0.95,
    sample_weight: Vector = None,
    groups: Vector = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Regression | dict[Label, Regression]:
    """Compute a model's curve or surface and its band, with no figure.

    The parameters are those of :func:`plot_regression`.

    Returns
    -------
    Regression or dict of Regression
        The fit, as plain data; a dict by name for a dict of models, and by level for
        a curve for each level.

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
    fits = build_regressions(read_inputs(estimator, X, y, options), options)
    return fits.get(None, fits)


def build_regressions(
    models: Sequence[Inputs], options: Options, axes: Sequence[AxisState] = (FREE, FREE)
) -> dict[Label, Regression]:
    """Make every call of the models. A lone fit has the key None."""
    fits: dict[Label, Regression] = {}
    for inputs in models:
        view = inputs.subgroups[0].view
        placed = [place(inputs.model, data, view) for data in inputs.row_sets]
        own = [_fit(inputs, part, placed, options, axes) for part in inputs.subgroups]
        if inputs.data.y is not None and not isinstance(inputs.model, Risk):
            check_scale(inputs.model, inputs.data.y, own)
        if options.band:
            own = _with_bands(inputs, own, options)
        fits |= zip((part.key for part in inputs.subgroups), own, strict=True)
    return fits


def _fit(
    inputs: Inputs,
    part: Subgroup,
    placed: Sequence[PlacedRows],
    options: Options,
    axes: Sequence[AxisState],
) -> Regression:
    """Frame all rows as the `axes` allow, and follow the model over a subgroup's."""
    model, asked = inputs.model, (options.xlim, options.ylim)
    points = np.vstack([rows.points for rows in placed])
    view = part.view.framed(points, asked, axes)
    seen, *others = (observe(model, rows, part, view) for rows in placed)
    test = others[0] if others else no_observations(len(view.names))
    is_panel = part.levels.keys() - {inputs.by}
    span = _span(model, placed) if is_panel or isinstance(model, Risk) else []
    if len(view.names) == 2:
        grid, prediction = sampling.sample_surface(model, view)
        _check_answers(prediction, view)
        frame = view.scales
    else:
        if inputs.by is not None:
            points = _own_points(part, placed, view)
        points = points[view.contains(points)]
        view = _end_with_data(view, points, options.xlim, axes[0])
        heights = np.r_[seen.observed, test.observed, span]
        grid, prediction, frame = _trace(model, view, points, heights, asked, axes)
    fitted, series = seen.fitted, _polynomial(model, view, grid, prediction)
    if fitted is None:
        fitted = np.interp(seen.points[:, 0], grid[:, 0], prediction)
    return Regression(
        grid,
        prediction,
        lower=None,
        upper=None,
        band_name=None,
        polynomial=series.terms() if series else None,
        rows=seen.rows,
        points=seen.points,
        observed=seen.observed,
        fitted=fitted,
        test_points=test.points,
        test_observed=test.observed,
        pos_label=model.label if isinstance(model, Risk) else None,
        target=inputs.data.y_name,
        model_name=model.name,
        _series=series,
        _view=view,
        _limits=tuple(scale.limits for scale in frame),
        _asked=tuple(map(Scale.as_coordinates, frame, asked)),
        _span=np.array(span),
        _by=inputs.by,
        _description=model.description,
        _is_partial=part.is_partial(model),
        _band_has_noise=False,
        _n_rows=inputs.data.n_rows,
        _n_in_window=seen.n_in_window + test.n_in_window,
    )


def _with_bands(
    inputs: Inputs, fits: list[Regression], options: Options
) -> list[Regression]:
    curves = [(fit._view, fit.grid, fit.prediction) for fit in fits]
    bands = compute_bands(inputs.model, inputs.data, curves, options)
    return [
        replace(fit, lower=lower, upper=upper, band_name=name, _band_has_noise=noisy)
        for fit, (lower, upper, name, noisy) in zip(fits, bands, strict=True)
    ]


def _own_points(part: Subgroup, placed: Sequence[PlacedRows], view: View) -> Points:
    """Return a level's points. If they all lie at one place, they get a short line."""
    points = np.vstack([r.points[part.has(r.data.X)[r.rows]] for r in placed])
    if len(points) and not np.ptp(points):
        return view.to_data(view.to_unit(points[:1]) + np.array([[-0.02], [0.02]]))
    return points


def _span(model: Model, placed: Sequence[PlacedRows]) -> list[float]:
    """Return the range of y over all rows, so that the panels of subgroups match."""
    if isinstance(model, Risk):
        return [0, 1]
    y = np.concatenate([rows.y for rows in placed])
    return [y.min(), y.max()] if len(y) else []


def _trace(
    model: Model,
    view: View,
    points: Points,
    observed: Floats,
    asked: Sequence[AskedLimits],
    axes: Sequence[AxisState],
) -> tuple[Points, Floats, tuple[Scale, ...]]:
    """Frame a curve by its first stops, and refine it to suit that height."""
    every = sampling.every_stop(view.scales[0])
    x = sampling.first_stops(model, view, points) if every is None else every
    y = view.evaluate(model.values, x[:, None]).astype(float) if len(x) else x
    _check_answers(y, view)
    heights = sampling.height_range(x, [y], observed, axes[1])
    spans = view.limits[0], heights if len(heights) else np.full(2, np.nan)
    frame = tuple(map(Scale.framed, (*view.scales, Scale()), spans, asked, axes, "xy"))
    if every is None:
        x, y = sampling.refine_curve(model, view, x, y, frame[1])
    return x[:, None], y, frame


def _end_with_data(
    view: View, points: Points, xlim: AskedLimits, axis: AxisState
) -> View:
    """End a curve where its points do, unless the call or the Axes sets that end."""
    has_range = len(points) and points.min() < points.max()
    if axis.fixed or view.scales[0].discrete or not has_range:
        return view
    given = (None, None) if xlim is None else xlim
    ends = zip(given, (points.min(), points.max()), strict=True)
    return view.framed(points, [[own if e is None else e for e, own in ends]], [axis])


def _check_answers(prediction: Floats, view: View) -> None:
    if np.isnan(prediction).all():
        raise ValueError(
            "estimator must predict a finite number somewhere in the window "
            f"{view.window}. Got only NaN or infinity. Pass other limits."
        )


def _polynomial(
    model: Model, view: View, grid: Points, fit: Floats
) -> Polynomial | None:
    if view.scales[0].discrete or isinstance(model, Risk):
        return None
    if not model.overrides_predict and model.why_no_polynomial():
        return None
    found = recognise_polynomials(model, view, model.values, known=(grid, fit))
    return found[0] if found else None
