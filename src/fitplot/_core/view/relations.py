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

from fitplot._core.types import Floats, Limits

Function: TypeAlias = Callable[..., Floats]  # of one array for each source column

_PRECISION = 1e-5  # float32, or a trip through a CSV file, keeps about six digits
_EVIDENCE = 12  # in nats: a chance of exp(-12) is taken for none
_ENDLESS = (-np.inf, np.inf)


def formula(function: Function, sources: Floats, values: Floats) -> Function | None:
    """Test for a `function` of the `sources`, perhaps rescaled and rounded.

    If it gives several terms, as columns, the test is for a weighted sum of them.
    """
    terms = function(*sources)
    if not np.isfinite(terms).all() or len(np.unique(values)) < 2:
        return None
    fitted, width = least_squares(terms, values), np.ptp(values)
    # Far from zero any two columns are close, so they must also vary together.
    if (misses := np.abs(values - fitted(terms))).max() > width / 100:
        return None
    n_free = len(np.unique(np.c_[terms].sum(axis=1))) - np.c_[terms].shape[1] - 1
    allowed = _lost_digits(values) + (step := _rounding(values)) / 2
    if terms.ndim == 1:
        gaps = np.abs(values - terms)
        if (gaps <= np.fmin(allowed + _blur(function, sources), width / 100)).all():
            nats = n_free * np.log(width / max(gaps.max(), 1e-9 * width))
            return np.asarray if max(nats, _information(values)) > _EVIDENCE else None
    nats = n_free * np.log(width / max(misses.max(), step, 1e-6 * width))
    # The weights are only estimates, so they may miss by a little more.
    is_close = (misses <= allowed + step / 4 + 1e-6 * width).all()
    return fitted if is_close and nats > 2 * _EVIDENCE else None


def least_squares(terms: Floats, values: Floats, ends: Limits = _ENDLESS) -> Function:
    """Fit a linear function of one term or several, which stays within `ends`."""
    x = np.c_[terms]
    mean, size = x.mean(axis=0), np.where(width := np.ptp(x, axis=0), width, np.inf)
    slopes = np.linalg.lstsq((x - mean) / size, values - values.mean(), 1e-10)[0] / size
    return partial(_on_line, mean, slopes, values.mean(), ends)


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


def _lost_digits(values: Floats) -> Floats:
    """Tell how far values may be off: more if float32 or a file has cut digits."""
    sizes = np.abs(values)
    leading = sizes / 10 ** np.floor(np.log10(sizes + (sizes == 0)))
    is_cut = (sizes == np.float32(sizes)) | (abs(leading - leading.round(8)) < 1e-13)
    return _PRECISION * (sizes if is_cut.all() else sizes.clip(0, np.ptp(values) / 10))


def _blur(function: Function, sources: Floats) -> Floats | float:
    """Tell how far a formula is off if its sources' decimals were rounded after it."""
    if np.array_equal(term := function(*sources), sources[0]):
        return 0  # a near copy is a second measurement
    nudges = np.diag([_rounding(x) % 1 / 2 for x in sources])[:, :, None]
    return sum(np.abs(function(*sources + nudge) - term) for nudge in nudges)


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


def _on_line(at: Floats, slopes: Floats, y: float, ends: Limits, x: Floats) -> Floats:
    return np.clip((np.c_[x] - at) @ slopes + y, *ends)


def _between_rows(spline: PPoly, x: Floats) -> Floats:
    return spline(x.clip(spline.x[0], spline.x[-1]))
