"""The rows that are drawn around a fit: y, partial residuals or outcomes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitplot._core.data import Data
from fitplot._core.messages import warn
from fitplot._core.model import Model
from fitplot._core.model.risk import Risk
from fitplot._core.sampling import sample_by_class, sample_rows
from fitplot._core.types import Floats, Ints, Points
from fitplot._core.view import View, placed_rows
from fitplot.regression.inputs import Subgroup
from fitplot.regression.result import Regression

_MOST_PARTIAL_RESIDUALS = 20_000  # each costs two predictions
_MOST_ON_SURFACE = 2_000  # more would hide it


class PlacedRows(NamedTuple):
    """The rows of some data that have a place in the picture."""

    data: Data
    rows: Ints
    points: Points
    y: Floats  # empty if there is none


class Observations(NamedTuple):
    """What :class:`fitplot.Regression` reports of the drawn rows."""

    rows: Ints
    points: Points
    observed: Floats
    fitted: Floats | None  # None leaves it to interpolation along the curve
    n_in_window: int


def no_observations(n_features: int) -> Observations:
    none = np.empty(0)
    return Observations(none.astype(int), np.empty((0, n_features)), none, none, 0)


def place(model: Model, data: Data, view: View) -> PlacedRows:
    """Locate the rows, and leave out those with a missing value."""
    points, y = view.locate(data.X), data.y
    if y is None:
        rows = placed_rows(points, view.names)
        return PlacedRows(data, rows, points[rows], np.empty(0))
    if isinstance(model, Risk):
        y = np.where(data.codes < 0, np.nan, data.codes_in([model.positive]) == 0)
    rows = placed_rows(np.c_[points, y], (*view.names, data.y_name))
    return PlacedRows(data, rows, points[rows], y[rows])


def observe(
    model: Model, placed: PlacedRows, part: Subgroup, view: View
) -> Observations:
    """Choose a subgroup's rows in the window, and adjust y for what is held."""
    data, rows, points, y = placed
    inside = np.flatnonzero(view.contains(points) & part.has(data.X)[rows])
    n, is_curve = len(inside), len(view.names) == 1
    if not len(y) or not n:
        return no_observations(len(view.names))
    if is_curve and not part.is_partial(model):  # which draws any number of rows
        return Observations(rows[inside], points[inside], y[inside], None, n)
    most = _MOST_PARTIAL_RESIDUALS if is_curve else _MOST_ON_SURFACE
    if isinstance(model, Risk):
        kept = sample_by_class(inside, y[inside].astype(int), most)
    else:
        kept = sample_rows(inside, most)
    rows, points, y = rows[kept], points[kept], y[kept]
    fitted = view.evaluate(model.values, points)
    if not part.is_partial(model):
        return Observations(rows, points, y, fitted, n)
    observed = y - data.X.evaluate(model.values, rows) + fitted
    known = placed_rows(observed[:, None], ("the model's prediction",))
    return Observations(rows[known], points[known], observed[known], fitted[known], n)


def check_scale(model: Model, y: Floats, fits: Sequence[Regression]) -> None:
    """Warn of predictions on another scale than y, such as logarithms or rates."""
    y = y[np.concatenate([fit.rows for fit in fits])]
    predicted = y - np.concatenate([fit.observed - fit.fitted for fit in fits])
    pair = np.array([y, predicted])[:, ~np.isnan(predicted)]
    settings = [model.name, *(v for _, v in model.parameters if isinstance(v, str))]
    is_quantile = "quantile" in " ".join(settings).lower()
    if pair.shape[1] >= 20 and not is_quantile and _differ_in_scale(pair):
        warn(
            f"The fit is on another scale than y: its predictions average "
            f"{pair[1].mean():.3g}, and y {pair[0].mean():.3g}. If it is a model of "
            "log(y) or of a rate, pass that as y, or a function that converts back."
        )


def _differ_in_scale(pair: Floats) -> bool:
    """Whether predictions miss nearly all y on one side, by more than a poor fit does.

    That is tenfold in mean and median; or fourfold or by a logarithm, if they follow y.
    """
    # No rate is below a count of zero, so those rows tell nothing of the side.
    sides = np.sign(np.diff(pair[:, pair[0] != 0], axis=0))
    is_constant = np.ptp(pair, axis=1) <= 1e-12 * np.abs(pair).max()
    if is_constant.any() or (bias := abs(sides.mean())) <= 0.7:
        return False
    medians = np.median(pair, axis=1)
    centres = np.array([pair.mean(axis=1), medians])
    gap = min(np.ptp(centres, axis=1) / np.abs(centres).max(axis=1).clip(1e-300))
    # Taking log(y) or log(1 + y), of either one, must close most of the gap.
    logs = np.log(medians[::-1].clip(1e-300) + np.array([[0], [1]]))
    is_log = np.abs(logs - medians).min() < 0.2 * np.ptp(medians)
    follows = np.corrcoef(pair).min() > 2.5 / np.sqrt(pair.shape[1])  # beyond chance
    return (follows and is_log) or (bias > 0.9 and gap > (0.75 if follows else 0.9))
