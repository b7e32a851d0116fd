"""The rows that are drawn around a fit: y, partial residuals or outcomes."""

from typing import NamedTuple, Self

import numpy as np

from fitplot._core.data import Data
from fitplot._core.messages import warn
from fitplot._core.model.model import Model
from fitplot._core.model.risk import Risk
from fitplot._core.sampling import sample_by_class, sample_range
from fitplot._core.types import Array, Floats, Ints, Points
from fitplot._core.view.holding import has_levels
from fitplot._core.view.view import placed_rows
from fitplot.regression.inputs import FitSpec, Inputs

_MOST_PARTIAL_RESIDUALS = 20_000  # each costs two predictions
_MOST_OUTCOMES = 10_000  # drawing thins more, which would favour the rarer outcome
_MOST_ON_SURFACE = 2_000  # more would hide it


class Observations(NamedTuple):
    """Some rows of the data, at their places in the picture. Arrays have length n."""

    data: Data
    rows: Ints  # their positions in `data`
    points: Points
    y: Floats  # NaN if the call has none; for a risk, the position of the row's class
    subgroup: Ints  # the position of each row's, or -1

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    def take(self, chosen: Ints) -> Self:
        """Keep the rows at some rising positions. If that is all, nothing is copied."""
        if len(chosen) == self.n_rows:
            return self
        arrays: tuple[Array, ...] = self[1:]
        return type(self)(self.data, *(values[chosen] for values in arrays))

    def under(self, spec: FitSpec) -> Self:
        """Take the rows of one fit. For a risk, y becomes 1 or 0."""
        own = self.take(np.flatnonzero(self.subgroup == spec.subgroup))
        if isinstance(spec.model, Risk) and own.data.y is not None:
            return own._replace(y=(own.y == spec.model.column).astype(float))
        return own

    def predictions(self, model: Model) -> Floats:
        """Ask the model about the rows as they are, with all their own columns."""
        return self.data.X.evaluate(model.values, self.rows)


class Drawn(NamedTuple):
    """The rows that are drawn around one fit. Arrays have length n."""

    seen: Observations
    observed: Floats  # y, or partial residuals
    fitted: Floats  # the drawn fit at their places
    predicted: Floats  # the model's answers for the rows as they are


def place(inputs: Inputs, data: Data) -> Observations:
    """Locate the rows, and leave out those with a missing value."""
    model = inputs.model
    names = inputs.view.names
    points = inputs.view.locate(data.X)
    subgroup = inputs.subgroup_of(data.X)

    # Rows of a level that `at` leaves out are under no subgroup either, but not lost.
    is_lost = has_levels(data.X, inputs.named_levels) & (subgroup < 0)
    if is_lost.any():
        warn(
            f"{is_lost.sum()} of {data.n_rows} rows are left out: a missing or new "
            f"value in {inputs.subgroups[0].tags[0].title or 'by'!r}."
        )

    y = data.y
    if y is None:
        y = np.full(data.n_rows, np.nan)
        rows = placed_rows(points, names)
    else:
        if isinstance(model, Risk):
            codes = data.codes_in(model.classes or model.labels)
            y = np.where(codes < 0, np.nan, codes)
        rows = placed_rows(np.c_[points, y], (*names, data.y_name))
    every = Observations(data, data.X.every_row, points, y, subgroup)
    return every.take(rows[~is_lost[rows]])


def sample_to_draw(inputs: Inputs, inside: Observations) -> Observations:
    """Take a random sample of the rows, if they are too many to ask about or draw.

    Outcomes are sampled alike, so that their shares can be read against the risk.
    Other rows are sampled by subgroup, so that a rare level keeps its points.
    """
    if inputs.is_risk:
        most = _MOST_OUTCOMES if inputs.is_curve else _MOST_ON_SURFACE
        return inside.take(sample_range(inside.n_rows, most))
    if inputs.is_plain_curve:
        return inside
    most = _MOST_PARTIAL_RESIDUALS if inputs.is_curve else _MOST_ON_SURFACE
    every = np.arange(inside.n_rows)
    return inside.take(sample_by_class(every, inside.subgroup, most))


def partial_residuals(model: Model, seen: Observations, fitted: Floats) -> Drawn:
    """Move each row's error onto the drawn fit; as a ratio, under a log link.

    `fitted` (n,) is the fit at the rows' places. Rows with no answer are left out.
    """
    predicted = seen.predictions(model)
    if model.has_log_link:
        moved = seen.y / np.where(predicted > 0, predicted, np.nan) * fitted
    else:
        moved = seen.y - predicted + fitted
    kept = placed_rows(moved[:, None], ("the model's prediction",))
    return Drawn(seen.take(kept), moved[kept], fitted[kept], predicted[kept])


def r_squared(seen: Observations, predicted: Floats) -> float:
    """Return the share of y's variance that is explained; NaN if y does not vary."""
    weights = None if seen.data.weights is None else seen.data.weights[seen.rows]
    counted = seen.y if weights is None else seen.y[weights > 0]
    if not (len(counted) and np.ptp(counted)):
        return np.nan
    mean = np.average(seen.y, weights=weights)
    total = np.average((seen.y - mean) ** 2, weights=weights)
    left = np.average((seen.y - predicted) ** 2, weights=weights)
    return float(1 - left / total)
