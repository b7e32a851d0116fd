"""Testing whether one column is a function of others, beyond what chance would give.

Each test returns that function, which pickles, or None. Each judges by distinct values,
since repeated rows are no evidence.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import CubicSpline, PchipInterpolator, PPoly

from fitplot._core.types import Floats

Function: TypeAlias = Callable[..., Floats]  # of one array for each source column

_PRECISION = 1e-5  # float32, or a trip through a CSV file, keeps about six digits
_EVIDENCE = 12  # in nats: a chance of exp(-12) is taken for none


def formula(function: Function, sources: Floats, values: Floats) -> Function | None:
    """Test for a `function` of the `sources`, perhaps rescaled and rounded."""
    term = function(*sources)
    if not np.isfinite(term).all() or len(np.unique(values)) < 2 or not np.ptp(term):
        return None
    n_free, step, width = len(np.unique(term)) - 2, _rounding(values), np.ptp(values)
    # Sources with decimals may have been rounded after the formula was applied.
    nudges = np.diag([_rounding(x) % 1 / 2 for x in sources])[:, :, None]
    blur = sum(np.abs(function(*sources + nudge) - term) for nudge in nudges)
    if np.array_equal(term, sources[0]):
        blur = 0  # a near copy is a second measurement
    allowed = _PRECISION * np.abs(values) + step / 2
    # Far from zero any two columns are close, so they must also vary together.
    if ((gaps := np.abs(values - term)) <= np.fmin(allowed + blur, width / 100)).all():
        nats = n_free * np.log(width / max(gaps.max(), 1e-9 * width))
        return np.asarray if max(nats, _information(values)) > _EVIDENCE else None
    centred = term - term.mean()
    slope = centred @ (values - values.mean()) / (centred @ centred)
    gaps = np.abs(values - values.mean() - slope * centred)
    nats = n_free * np.log(width / max(gaps.max(), step, 1e-6 * width))
    allowed += step / 4  # as the slope is only an estimate
    if (gaps <= np.fmin(allowed, width / 100)).all() and nats > 2 * _EVIDENCE:
        return np.polynomial.Polynomial([values.mean() - slope * term.mean(), slope])
    return None


def steps(keys: Floats, values: Floats, n_rows: int) -> Function | None:
    """Test for a step function of sorted `keys`, such as bins or a lookup table.

    By minimum description length: to list the steps must be shorter than the values.
    Each pair may stand for several of the `n_rows`, which agree.
    """
    is_change = np.diff(values) != 0
    if (is_change & (np.diff(keys) == 0)).any():
        return None
    ends = np.flatnonzero(is_change)
    lengths = np.diff(ends, prepend=-1, append=len(values) - 1)
    n_keys = len(np.unique(keys))
    information = _information(values)
    saved = information - len(ends) * np.log(n_keys)
    # One clean cut through a noisy column is common; repeats that agree are not.
    needed = _EVIDENCE / 3 if n_rows >= 5 * n_keys else 5 * _EVIDENCE
    # A cut through a noisy column flickers between the same values.
    flickers = lengths.min() < 3 and len(lengths) > len(np.unique(values))
    if saved < max(needed, information / 4) or flickers:
        return None
    edges = (keys[ends] + keys[ends + 1]) / 2
    return PPoly([values[np.append(ends, -1)]], np.r_[keys[0], edges, keys[-1]])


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
    step, width = _rounding(values), np.ptp(values)
    step = 0 if step == 1 and is_moving.all() else step
    noise = min(step / 2 + 1e-7 * np.abs(values).max(), 0.003 * width)
    misses = np.minimum(by_line, by_cubic)
    is_hit = (misses <= 0.15 * by_line + noise)[is_moving]
    if is_hit.mean() < 0.6 or np.quantile(misses, 0.9) > 0.02 * width:
        return None
    # The shape-preserving spline does not ring round a kink, or a rounded value.
    is_smooth = not step and by_cubic.max() < 0.2 * by_line.max()
    spline = (CubicSpline if is_smooth else PchipInterpolator)(x, values)
    return partial(_between_rows, spline)


def _rounding(values: Floats) -> float:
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


def _between_rows(spline: PPoly, x: Floats) -> Floats:
    return spline(x.clip(spline.x[0], spline.x[-1]))
