"""Setting an Axes' limits without undoing what the user has set."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from fitplot._core.types import AskedLimits, Limits, Points
from fitplot._draw.axes import axis_named, is_fixed


def show_limits(ax: Axes, limits: Sequence[Limits], xy: Points) -> None:
    """Widen the view to the limits of x and y, except where the user has fixed it.

    Autoscaling stays on, so that later calls and shared axes can widen the view
    further. Only points beyond the limits, which would do so too, turn it off.
    """
    ax.update_datalim(np.transpose(limits))
    ax.autoscale_view()
    for name, (low, high), values in zip("xy", limits, xy.T, strict=False):
        if not is_fixed(ax, name) and ((values < low) | (values > high)).any():
            _set_limits(ax, name, (low, high))


def obey_limits(
    ax: Axes, asked: Sequence[AskedLimits], limits: Sequence[Limits]
) -> None:
    """Fix each axis for which the call gave limits; high before low inverts it."""
    for name, given, ends in zip("xy", asked, limits, strict=False):
        if given is not None:
            _set_limits(ax, name, ends)
            first, last = given
            if first is not None and last is not None and first > last:
                axis_named(ax, name).set_inverted(True)


def _set_limits(ax: Axes, name: str, limits: Limits) -> None:
    is_inverted = bool(axis_named(ax, name).get_inverted())
    getattr(ax, f"set_{name}lim")(sorted(limits, reverse=is_inverted))
