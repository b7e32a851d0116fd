"""Finding where the splits of a tree model cross a line through the picture."""

from typing import NamedTuple

import numpy as np

from fitplot._core.arrays import EPSILON, concatenated, rank_among_equals
from fitplot._core.data import read_table
from fitplot._core.model.model import Model
from fitplot._core.model.splits import Splits, float32_edge
from fitplot._core.roots import find_zeros
from fitplot._core.types import Bools, Floats, Ints, Points, Rows
from fitplot._core.view.view import View

_TOLERANCE = 1e-13  # of a side; a few hundred roundings of a float


class Crossings(NamedTuple):
    """Where a line through the picture passes from one side of a split to the other."""

    split: Ints
    points: Points
    is_rising: Bools  # whether the line goes from the left child to the right


def seen_columns(model: Model, view: View, columns: Ints, unit: Points) -> Floats:
    """Return columns as the final model sees them, at points of the unit square.

    The shape is (points, columns). A missing value is inf, and a category 0.
    """

    def numbers(rows: Rows) -> Floats:
        table = read_table(model.transform(rows))
        values = np.zeros((table.n_rows, columns.size))
        usable = [k for k, j in enumerate(columns) if table.kind(j) != "other"]
        if usable:
            values[:, usable] = table.numbers(columns[usable].tolist())
        return np.where(np.isnan(values), np.inf, values)

    return view.evaluate_unit(numbers, unit)


def place_splits(model: Model, view: View, splits: Splits, stops: Points) -> Crossings:
    """Follow the splits back through the steps to a line, in unit coordinates.

    The `stops` along the line bracket each crossing, and root finding pins it.
    """
    if view.epsilon > EPSILON:  # the rows themselves are rounded
        splits = splits._replace(thresholds=float32_edge(splits.thresholds))
    used = np.unique(splits.columns[splits.columns >= 0])
    curves = seen_columns(model, view, used, stops).T
    varies = (curves != curves[:, :1]).any(axis=1)

    found = [
        _cross(model, view, splits, stops, column, curve)
        for column, curve in zip(used[varies], curves[varies], strict=True)
    ]
    # The empty first part gives the shapes where no split is crossed.
    empty = Crossings(used[:0], stops[:0], varies[:0])
    return Crossings(*concatenated([empty, *found]))


def _cross(
    model: Model, view: View, splits: Splits, stops: Points, column: int, curve: Floats
) -> Crossings:
    """Place the splits on one column, whose values at the `stops` are `curve`."""
    own = np.flatnonzero(splits.columns == column)
    own = own[np.argsort(splits.thresholds[own])]
    stop, rank = _brackets(curve, splits.thresholds[own])
    crossed = own[rank]

    # Many trees share a threshold, which needs to be found only once.
    thresholds = splits.thresholds[crossed]
    is_new = np.diff([stop, thresholds], prepend=-1).any(axis=0)
    targets = thresholds[is_new]
    before = stop[is_new]
    after = before + 1

    def excess(unit: Points, which: Ints) -> Floats:
        values = seen_columns(model, view, np.array([column]), unit)
        return values[:, 0] - targets[which]

    ends = (curve[before] - targets, curve[after] - targets)
    points = find_zeros(excess, stops[before], stops[after], _TOLERANCE, ends)
    is_rising = curve[stop] < curve[stop + 1]
    return Crossings(crossed, points[is_new.cumsum() - 1], is_rising)


def _brackets(curve: Floats, thresholds: Floats) -> tuple[Ints, Ints]:
    """List each time that the curve passes one of the sorted thresholds.

    Return the stop before each such crossing, and the position of its threshold.
    """
    below = np.searchsorted(thresholds, curve)
    is_finite = np.isfinite(curve)
    counts = np.where(is_finite[:-1] & is_finite[1:], np.abs(np.diff(below)), 0)
    stop = np.arange(counts.size).repeat(counts)
    # From one stop to the next, the thresholds passed are neighbours in their order.
    lowest = np.minimum(below[:-1], below[1:])
    return stop, lowest[stop] + rank_among_equals(stop)
