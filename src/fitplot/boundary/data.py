"""The user's rows and labels, placed in the picture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitplot._inputs.labels import as_vector, encode, listing
from fitplot._inputs.plane import Plane, placed_rows
from fitplot._inputs.reading import read_table
from fitplot._inputs.slicing import choose_slice, make_slice
from fitplot._inputs.table import Table
from fitplot.boundary.classifier import MOST_LABELS, known_classes
from fitplot.boundary.options import Options
from fitplot.boundary.projection import Projection, choose_projection

_MOST_FRACTIONAL_LABELS = 20


@dataclass(frozen=True)
class Data:
    """X and y, and the plane in which they are seen."""

    table: Table
    plane: Plane
    points: np.ndarray  # with one feature, the second coordinate starts as 0
    rows: np.ndarray  # those that have a place
    labels: list[Any]  # of y, sorted
    positions: np.ndarray | None  # of each row's label in those, or -1

    @property
    def placed_points(self) -> np.ndarray:
        is_complete = len(self.rows) == len(self.points)
        return self.points if is_complete else self.points[self.rows]

    def answers(self, predict: Callable[[Any], Any], rows: np.ndarray) -> np.ndarray:
        """Ask the model about real rows, not about their places in the picture."""
        if self.plane.is_whole:
            return self.plane.evaluate(predict, self.points[rows])
        return self.table.evaluate(predict, rows, floats=self.plane.columns)

    def codes(self, labels: list[Any]) -> np.ndarray | None:
        """Find each row's label in `labels`: -1 if it has none, -2 if not there."""
        if self.positions is None:
            return None
        codes = {label: code for code, label in enumerate(labels)}
        own = [codes.get(label, -2) for label in self.labels]
        return np.array([*own, -1])[self.positions]


def read_data(
    estimator: Any, X: Any, y: Any, options: Options, shown: Plane | None
) -> Data:
    """Read X and y, and choose the plane: the one that is `shown` already, if any."""
    table = read_table(X, estimator)
    labels: list[Any] = []
    positions = None
    if y is not None:
        labels, positions = encode(as_vector(y, "y", table.n_rows))
    _check_labels(estimator, labels, table.n_rows)
    if shown is None or list(shown.template.keys) != list(table.keys):
        plane = _choose_plane(estimator, table, labels, options)
    else:
        plane = _same_plane(estimator, table, options, shown)
    points = plane.locate(table)
    rows = placed_rows(points, plane.names)
    if points.shape[1] == 1:
        points = np.column_stack([points, np.zeros(len(points))])
    return Data(table, plane, points, rows, labels, positions)


def _choose_plane(
    estimator: Any, table: Table, labels: list[Any], options: Options
) -> Plane:
    if options.projection is None and (
        plane := choose_slice(estimator, table, options.features, options.at)
    ):
        return plane
    return choose_projection(estimator, table, labels, options.projection, options.at)


def _same_plane(estimator: Any, table: Table, options: Options, shown: Plane) -> Plane:
    """Keep every row where an earlier model on the Axes has put it."""
    if isinstance(shown, Projection):
        is_same_kind = options.projection in (None, shown.kind)
        if is_same_kind and options.features is None and options.at is None:
            return shown
    elif options.projection is None:
        plotted = shown.columns[: len(shown.names)]
        plane = (
            None
            if options.features is None
            else choose_slice(estimator, table, options.features, options.at)
        )
        if plane is None or plane.names == shown.names:
            return plane or make_slice(table, plotted, options.at)
    raise ValueError(
        f"ax already shows X along {listing(shown.names)}. Got features="
        f"{options.features!r}, projection={options.projection!r} and "
        f"at={options.at!r}, which would put its rows elsewhere. Leave those out, or "
        "use another Axes."
    )


def _check_labels(estimator: Any, labels: list[Any], n_rows: int) -> None:
    """Refuse a continuous target, and labels in another coding than the model's."""
    known = known_classes(estimator)
    unknown = set(labels) - set(known)
    if hasattr(estimator, "classes_") and len(unknown) == len(labels) == len(known) > 1:
        raise ValueError(
            f"y must use the model's labels, {listing(known)}. Got {listing(labels)}. "
            "Pass y as it was in the fit, and name the classes with class_names=."
        )
    is_fractional = any(isinstance(label, float) and label % 1 for label in unknown)
    most = _MOST_FRACTIONAL_LABELS if is_fractional else max(100, n_rows // 3)
    if len(unknown) > min(most, MOST_LABELS):
        raise ValueError(
            f"y must hold class labels. Got {len(unknown)} different values that the "
            "model does not list as classes. For a continuous target, use "
            "plot_regression."
        )
