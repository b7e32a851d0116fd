"""Placing the splits of tree models in the picture."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fitplot._inputs.splits import Splits, seen_columns
from fitplot._inputs.window import spread
from fitplot._roots import find_zeros
from fitplot.boundary.subject import NoClosedFormError, Subject

_STEPS = np.linspace(0, 1, 65)
_CHECKS = 1000
_ELSEWHERE = 0.371  # where the other axis is held; not a round number, which may be 0


class Cuts(NamedTuple):
    """Splits in the unit square. One that misses it lies at 0 or 1."""

    axes: np.ndarray
    positions: np.ndarray
    left_is_low: np.ndarray


def place_splits(subject: Subject, splits: Splits, missing_left: Any = True) -> Cuts:
    """Follow the splits back through the pipeline's steps to the axes."""
    n = len(splits.columns)
    cuts = Cuts(np.zeros(n, dtype=np.intp), np.ones(n), np.ones(n, dtype=bool))
    used = np.unique(splits.columns[splits.columns >= 0])
    if not len(used):
        return cuts
    values, varies = sample_axes(subject, used)
    held = values[0, 0][np.searchsorted(used, splits.columns)]
    goes_left = np.where(np.isinf(held), missing_left, held < splits.thresholds)
    cuts.positions[:] = goes_left
    for axis, k in np.argwhere(varies):
        own = splits.columns == used[k]
        thresholds, which = np.unique(splits.thresholds[own], return_inverse=True)
        curve = values[axis, :, k]
        cuts.axes[own], cuts.left_is_low[own] = axis, curve[-1] > curve[0]
        cuts.positions[own] = _invert(subject, axis, used[k], curve, thresholds)[which]
    return cuts


def sample_axes(subject: Subject, columns: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the final model's columns along each axis, and flag those that vary."""
    lines = np.vstack([_along(axis, _STEPS) for axis in (0, 1)])
    values = _transformed(subject, lines, columns).reshape(2, len(_STEPS), -1)
    varies = (values != values[:, :1]).any(axis=1)
    is_mixed = varies.all(axis=0).any()
    if subject.parts.steps and not is_mixed:  # a step may mix them off those lines
        i, j = (spread(_CHECKS) * len(_STEPS)).astype(np.intp).T
        found = _transformed(subject, np.column_stack([_STEPS[i], _STEPS[j]]), columns)
        expected = np.where(varies[0], values[0, i], values[1, j])
        is_mixed = not np.allclose(found, expected, rtol=1e-6, atol=0)
    if is_mixed:
        raise NoClosedFormError("its trees split on mixtures of the two axes")
    return values, varies


def _invert(
    subject: Subject, axis: int, column: int, curve: np.ndarray, thresholds: np.ndarray
) -> np.ndarray:
    """Find where along an axis a column, sampled in `curve`, has each threshold."""
    sign = 1 if curve[-1] > curve[0] else -1
    if not np.isfinite(curve).all() or (sign * np.diff(curve) < 0).any():
        raise NoClosedFormError(
            "a step before its trees does not keep a column's order"
        )
    step = np.searchsorted(sign * curve, sign * thresholds)
    positions = (step > 0).astype(float)
    inner = (step > 0) & (step < len(curve))
    if inner.any():
        targets = thresholds[inner]
        positions[inner] = find_zeros(
            lambda unit, k: _transformed(subject, unit, [column])[:, 0] - targets[k],
            _along(axis, _STEPS[step[inner] - 1]),
            _along(axis, _STEPS[step[inner]]),
            tolerance=1e-13,
            ends=(curve[step[inner] - 1] - targets, curve[step[inner]] - targets),
        )[:, axis]
    return positions


def _along(axis: int, positions: np.ndarray) -> np.ndarray:
    points = np.full((len(positions), 2), _ELSEWHERE)
    points[:, axis] = positions
    return points


def _transformed(subject: Subject, unit: np.ndarray, columns: Any) -> np.ndarray:
    """Return some columns as the final model sees them, with inf where missing."""
    values = subject.evaluate(
        partial(seen_columns, subject.parts, columns), subject.window.to_data(unit)
    )
    return np.where(np.isnan(values), np.inf, values)
