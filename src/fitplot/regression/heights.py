"""The range of heights that a picture of curves shows."""

from collections.abc import Sequence

import numpy as np

from fitplot._core.scale import AxisState
from fitplot._core.types import Floats

_EVEN_STOPS = 101  # a curve's own stops crowd at its bends, which would skew quartiles
_PADDING = np.array([-0.2, 0.2])  # of the height, to show that a curve runs off


def height_range(
    x: Floats, curves: Sequence[Floats], observed: Floats, axis: AxisState
) -> Floats:
    """Return the lowest and highest value to show; NaN if the axis can show none.

    That is all of the points and curves, unless a wild swing would flatten the rest.
    `x` and each curve have shape (m,), and `observed` (n,).
    """

    def on_page(values: Floats) -> Floats:
        return axis.transform.forward(values[axis.can_show(values)])

    points = on_page(observed)
    whole = extremes(np.r_[points, on_page(np.concatenate(curves))])
    if not len(points):
        return axis.transform.back(whole)

    # The core is the points, and the middle half of each curve.
    first, last = extremes(x)
    stops = np.linspace(first, last, _EVEN_STOPS)
    even = [on_page(np.interp(stops, x, y)) for y in curves]
    quartiles = [np.quantile(values, [0.25, 0.75]) for values in even if len(values)]
    core = extremes(np.concatenate([points, *quartiles]))
    height = np.ptp(core)
    is_wild = (np.abs(whole - core) > height) & (height > 0)
    return axis.transform.back(np.where(is_wild, core + _PADDING * height, whole))


def extremes(values: Floats) -> Floats:
    """Return the least and the greatest known value; NaN twice if there is none."""
    least = np.fmin.reduce(values, axis=None, initial=np.nan)
    greatest = np.fmax.reduce(values, axis=None, initial=np.nan)
    return np.array([least, greatest])
