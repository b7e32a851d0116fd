"""Reading a call's model and data, and choosing the slice and the window."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np

from fitplot._inputs.estimator import runnable
from fitplot._inputs.labels import as_vector
from fitplot._inputs.plane import placed_rows
from fitplot._inputs.reading import read_table
from fitplot._inputs.slicing import Slice, amounts, choose_slice, list_columns
from fitplot._inputs.table import Table
from fitplot._inputs.window import AxisView, Window, make_window
from fitplot.regression.model import check_regressor, predict, read_numbers
from fitplot.regression.options import Options


@dataclass(frozen=True)
class Problem:
    """A model with its data. Unlike a result, it lives only during the call."""

    estimator: Any
    table: Table
    y: np.ndarray | None
    target: str  # the name of y
    plane: Slice
    points: np.ndarray  # where each row lies along the plotted features
    placed: np.ndarray  # the rows that miss no coordinate
    window: Window

    def predict_at(self, points: np.ndarray) -> np.ndarray:
        """Ask the model about some points of the picture."""
        with self.window.blamed():
            return self.plane.evaluate(partial(predict, self.estimator), points)

    def predict_rows(self, rows: np.ndarray) -> np.ndarray:
        """Ask the model about some rows of X."""
        return self.table.evaluate(partial(predict, self.estimator), rows)

    def training_data(self) -> tuple[Table, np.ndarray]:
        """Return the rows that the model can have been fitted on, and their y."""
        if self.y is None:
            raise ValueError(
                "band needs y. Got y=None. Pass the X and y that the model was "
                "fitted on."
            )
        rows = np.flatnonzero(~np.isnan(self.y))
        undrawn = np.setdiff1d(rows, self.placed, assume_unique=True)
        if len(undrawn) and not self._accepts(undrawn[:100]):
            rows = self.placed
        return self.table.take(rows), self.y[rows]

    def _accepts(self, incomplete: np.ndarray) -> bool:
        try:
            return bool(np.isfinite(self.predict_rows(incomplete)).all())
        except ValueError:
            return False


def read_problem(
    estimator: Any, X: Any, y: Any, options: Options, views: Sequence[AxisView]
) -> Problem:
    """Check the inputs, without yet calling the model."""
    estimator = runnable(estimator)
    check_regressor(estimator)
    table = read_table(X, estimator)
    plane = choose_slice(
        estimator, table, options.features, options.at, prefer_curve=True
    )
    if plane is None:
        raise ValueError(
            f"features must pick one or two of the {table.n_columns} columns of X. "
            f"Got None. Choose from {list_columns(table, amounts(estimator, table))}."
        )
    points, target = plane.locate(table), _name_of(y)
    if y is None:
        placed = placed_rows(points, plane.names)
    else:
        y = read_numbers(as_vector(y, "y", table.n_rows), "y")
        placed = placed_rows(np.column_stack([points, y]), (*plane.names, target))
    window = _choose_window(points[placed], options, views)
    return Problem(estimator, table, y, target, plane, points, placed, window)


def _name_of(y: Any) -> str:
    wrapped = nw.from_native(y, allow_series=True, pass_through=True)
    is_frame = isinstance(wrapped, nw.DataFrame)
    name = wrapped.columns[0] if is_frame else getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def _choose_window(
    points: np.ndarray, options: Options, views: Sequence[AxisView]
) -> Window:
    """Pad a surface, but end a curve where the data ends unless told otherwise."""
    window = make_window(points, (options.xlim, options.ylim), views)
    if points.shape[1] == 2 or (views and views[0].fixed):
        return window
    x = points[window.contains(points), 0]
    if not len(x) or x.min() == x.max():
        return window
    given = (None, None) if options.xlim is None else options.xlim
    ends = zip(given, (x.min(), x.max()), strict=True)
    return make_window(
        x[:, None], [[own if g is None else g for g, own in ends]], views
    )
