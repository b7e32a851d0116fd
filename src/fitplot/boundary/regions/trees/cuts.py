"""Placing a tree model's splits in the unit square, where they make a lattice."""

from typing import NamedTuple

import numpy as np

from fitplot._core.arrays import look_up
from fitplot._core.crossings import place_splits, seen_columns
from fitplot._core.model.model import Model
from fitplot._core.model.splits import Splits
from fitplot._core.sampling import spread
from fitplot._core.types import Bools, Floats, Ints
from fitplot._core.view.view import View
from fitplot.boundary.regions.tiling import NoClosedFormError
from fitplot.boundary.regions.trees.corners import Lattice

# The model's columns are followed along one line parallel to each axis.
_STOPS = np.linspace(0, 1, 65)
_ANYWHERE = 0.371  # of a side; not a round number, at which a feature may be 0
_LINES = np.where(np.eye(2)[:, None], _STOPS[:, None], _ANYWHERE)  # (axis, stop, 2)
_PROBES = 1000  # off those lines
_SAME = 1e-6  # a relative difference that float32 may make
_ROOT_ERROR = 1e-12  # of a side; more than `place_splits` leaves
_ROUNDINGS = 16  # of a coordinate, on its way to the data and back


class Cuts(NamedTuple):
    """Where each node of the trees cuts the unit square; at 0 or 1 if it does not."""

    axes: Ints
    positions: Floats
    left_is_low: Bools  # whether its left child is on the low side


def place_cuts(model: Model, view: View, splits: Splits) -> Cuts:
    """Place each split on the one axis that its column follows."""
    is_split = splits.columns >= 0
    used = np.unique(splits.columns[is_split])
    values = _columns_along_axes(model, view, used)

    # A split that misses the window sends all of it the same way.
    place = np.where(is_split, np.searchsorted(used, splits.columns), -1)
    held = look_up(values[0, 0], place)
    goes_left = np.where(np.isinf(held), splits.missing_left, held <= splits.thresholds)
    cuts = Cuts(np.zeros_like(place), goes_left.astype(float), np.ones_like(goes_left))

    for axis, line in enumerate(_LINES):
        split, points, is_rising = place_splits(model, view, splits, line)
        # A row right on a threshold goes left, so rounding must not put it right.
        nudges = np.where(is_rising, 1, -1) * (_ROOT_ERROR + _smallest_gap(view))
        cuts.axes[split] = axis
        cuts.positions[split] = (points[:, axis] + nudges).clip(0, 1)
        cuts.left_is_low[split] = is_rising
    return cuts


def lattice_of(cuts: Cuts, view: View) -> Lattice:
    """Return the frame and the cuts' lines, less those that cannot be told apart."""
    gap = _smallest_gap(view)
    lattice = []
    for axis in (0, 1):
        lines = np.unique(cuts.positions[cuts.axes == axis])
        is_distinct = (np.diff(lines, prepend=0) > gap) & (lines < 1 - gap)
        lattice.append(np.r_[0, lines[is_distinct], 1])
    return lattice


def _columns_along_axes(model: Model, view: View, used: Ints) -> Floats:
    """Follow the columns that the trees use, and refuse them if they make no lattice.

    Return their values along `_LINES`: (axis, stop, column).
    """
    values = seen_columns(model, view, used, _LINES.reshape(-1, 2))
    values = values.reshape(2, len(_STOPS), len(used))
    varies = (values != values[:, :1]).any(axis=1)  # (axis, column)

    is_mixed = varies.all(axis=0).any()
    if model.has_steps and not is_mixed:  # a step may mix the axes off those two lines
        stops = (spread(_PROBES) * len(_STOPS)).astype(np.intp)
        found = seen_columns(model, view, used, _STOPS[stops])
        i, j = stops.T
        expected = np.where(varies[0], values[0, i], values[1, j])
        is_mixed = not np.allclose(found, expected, rtol=_SAME, atol=0)
    if is_mixed:
        raise NoClosedFormError("its trees split on mixtures of the two axes")

    moving = values.mT[varies]  # (column, stop)
    before = moving[:, :-1]
    after = moving[:, 1:]
    turns = (before < after).any(axis=1) & (before > after).any(axis=1)
    if turns.any() or np.isinf(moving).any():
        raise NoClosedFormError(
            "a step before its trees does not keep a column's order"
        )
    return values


def _smallest_gap(view: View) -> float:
    """Return the share of a side that survives the way to the data and back."""
    return _ROUNDINGS * view.precision / view.epsilon * float(np.finfo(float).eps)
