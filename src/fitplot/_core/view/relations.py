"""Testing whether one column is a function of others, beyond what chance would give.

Each test returns that function, which pickles, or None. Each judges by distinct values,
since repeated rows are no evidence.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import CubicSpline, PchipInterpolator, PPoly, RBFInterpolator

from fitplot._core.types import Floats, Points

Function: TypeAlias = Callable[..., Floats]  # of one array for each source column

_PRECISION = 1e-5  # float32, or a trip through a CSV file, keeps about six digits
_EVIDENCE = 12  # a chance of exp(-12) is taken for none
_SURFACE_ROWS = 150


def formula(function: Function, term: Floats, values: Floats) -> Function | None:
    """Test for `function`, whose values are `term`, perhaps rescaled and rounded."""
    if not np.isfinite(term).all() or len(np.unique(values)) < 2 or not np.ptp(term):
        return None
    n_distinct, step, width = len(np.unique(term)), rounding(values), np.ptp(values)
    # Far from zero any two columns are close, so they must also vary together.
    allowed = np.minimum(_PRECISION * np.abs(values) + step, 0.01 * width)
    if ((gaps := np.abs(values - term)) <= allowed).all():
        nats = (n_distinct - 2) * np.log(width / max(gaps.max(), 1e-9 * width))
        return function if max(nats, _information(values)) > _EVIDENCE else None
    centred = term - term.mean()
    slope = centred @ (values - values.mean()) / (centred @ centred)
    gaps = np.abs(values - values.mean() - slope * centred)
    nats = (n_distinct - 2) * np.log(width / max(gaps.max(), step, 1e-6 * width))
    if (gaps <= allowed).all() and nats > 2 * _EVIDENCE:
        return partial(_rescaled, function, slope, values.mean() - slope * term.mean())
    return None


def steps(keys: Floats, values: Floats) -> Function | None:
    """Test for a step function of sorted `keys`, such as bins or a lookup table.

    By minimum description length: to list the steps must be shorter than the values.
    """
    is_change = np.diff(values) != 0
    if (is_change & (np.diff(keys) == 0)).any():
        return None
    ends = np.flatnonzero(is_change)
    lengths = np.diff(ends, prepend=-1, append=len(values) - 1)
    n_keys = len(np.unique(keys))
    saved = _information(values) - len(ends) * np.log(n_keys)
    # One clean cut through a noisy column is common; repeats that agree are not.
    needed = _EVIDENCE / 3 if len(keys) >= 3 * n_keys else 2 * _EVIDENCE
    # A cut through a noisy column flickers between the same values.
    flickers = lengths.min() < 3 and len(lengths) > len(np.unique(values))
    if saved < needed or flickers:
        return None
    edges = (keys[ends] + keys[ends + 1]) / 2
    return partial(_step, edges, values[np.append(ends, -1)])


def curve(x: Floats, values: Floats) -> Function | None:
    """Test for a smooth function of distinct sorted `x`, by leaving out each row.

    Its neighbours must give it back exactly, or far better by a cubic than by a line.
    Ranks, running totals and correlated columns miss about equally by both.
    """
    is_moving = values[3:-1] != values[1:-3]
    if len(x) < 12 or np.count_nonzero(is_moving) < 4:
        return None
    by_line, by_cubic = _misses(x, values, 1)[1:-1], _misses(x, values, 2)
    # Whole numbers that never repeat are counted, not rounded.
    step, width = rounding(values), np.ptp(values)
    step = 0 if step == 1 and is_moving.all() else step
    noise = min(step + 1e-7 * np.abs(values).max(), 0.003 * width)
    misses = np.minimum(by_line, by_cubic)
    is_hit = (misses <= 0.15 * by_line + noise)[is_moving]
    if is_hit.mean() < 0.6 or np.quantile(misses, 0.9) > 0.02 * width:
        return None
    # The shape-preserving spline does not ring round a kink, or a rounded value.
    is_smooth = not step and by_cubic.max() < 0.2 * by_line.max()
    spline = (CubicSpline if is_smooth else PchipInterpolator)(x, values)
    return partial(_between_rows, spline)


def surfaces(points: Points, values: Floats) -> dict[int, Function]:
    """Test many columns for a smooth function of two, by a polyharmonic spline."""
    rows = np.sort(np.unique(points, axis=0, return_index=True)[1])
    rows = rows[np.isfinite(points[rows]).all(axis=1)][: 2 * _SURFACE_ROWS]
    if len(rows) < 30 or not np.ptp(points[rows], axis=0).all():
        return {}
    frame = points[rows].mean(axis=0), points[rows].std(axis=0)
    unit, values = (points[rows] - frame[0]) / frame[1], values[rows]
    spline = partial(RBFInterpolator, kernel="quintic")
    with suppress(np.linalg.LinAlgError):  # the rows lie on a line or a conic
        gaps = np.abs(spline(unit[::2], values[::2])(unit[1::2]) - values[1::2])
        # Against the quartiles, since a column of mostly zeros is easily hit.
        allowed = 3e-4 * np.ptp(np.quantile(values, [0.25, 0.75], axis=0), axis=0)
        is_close = np.median(gaps, axis=0) < allowed
        return {
            k: partial(_on_surface, spline(unit, values[:, k]), *frame)
            for k in np.flatnonzero(is_close).tolist()
        }
    return {}


def rounding(values: Floats) -> float:
    """Return the last decimal place that a column uses, or 0 if it is not rounded."""
    for decimals in range(7):
        if not (np.abs(values - values.round(decimals)) > 1e-7 * np.abs(values)).any():
            return 10.0**-decimals
    return 0.0


def _misses(x: Floats, values: Floats, reach: int) -> Floats:
    """Miss each value by Lagrange's polynomial through `reach` others on each side."""
    for order in range(1, 2 * reach + 1):  # Newton's divided differences
        values = np.diff(values) / (x[order:] - x[:-order])
    windows = sliding_window_view(x, 2 * reach + 1)
    distances = np.delete(windows - windows[:, [reach]], reach, axis=1)
    return np.abs(values * distances.prod(axis=1))


def _information(values: Floats) -> float:
    """Return the entropy of all the values, in nats."""
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ np.log(len(values) / counts))


def _rescaled(function: Function, slope: float, offset: float, *x: Floats) -> Floats:
    return slope * function(*x) + offset


def _step(edges: Floats, heights: Floats, x: Floats) -> Floats:
    return heights[np.searchsorted(edges, x)]


def _between_rows(spline: PPoly, x: Floats) -> Floats:
    return spline(x.clip(spline.x[0], spline.x[-1]))


def _on_surface(spline: Function, mean: Floats, size: Floats, *x: Floats) -> Floats:
    return spline((np.column_stack(x) - mean) / size)
