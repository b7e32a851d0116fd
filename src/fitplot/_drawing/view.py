"""Agreeing on the window with an Axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from fitplot._drawing.ticks import calm_ticks
from fitplot._inputs.window import AxisView


def read_views(ax: Axes | None) -> tuple[AxisView, ...]:
    """Read the fixed limits, the contents and the scale of x and of y."""
    return () if ax is None else (_read_view(ax, "x"), _read_view(ax, "y"))


def show_window(
    ax: Axes,
    artist: Artist,
    limits: Sequence[tuple[float, float]],
    points: np.ndarray,
    most_gaps: int = 7,
) -> None:
    """Make x (and y) show their `limits`, except where the user has fixed others.

    Autoscaling stays on where it can, so that later calls and shared axes widen
    the view instead of hiding their data.
    """
    for k, (name, (low, high)) in enumerate(zip("xy", limits, strict=False)):
        axis = getattr(ax, f"{name}axis")
        calm_ticks(axis, min(most_gaps, max(3, axis.get_tick_space())))
        if not getattr(ax, f"get_autoscale{name}_on")():
            continue
        getattr(artist.sticky_edges, name)[:] = [low, high]
        ax.update_datalim([(low, low), (high, high)], updatex=k == 0, updatey=k == 1)
        if np.nanmin(points[:, k]) < low or np.nanmax(points[:, k]) > high:
            _set_limits(ax, name, low, high)
    ax.autoscale_view()


def obey_limits(
    ax: Axes, asked: Sequence[Any], limits: Sequence[tuple[float, float]]
) -> None:
    """Fix each axis for which the call gave limits; high before low inverts it."""
    for name, given, (low, high) in zip("xy", asked, limits, strict=False):
        if given is not None:
            _set_limits(ax, name, low, high)
            if None not in tuple(given) and given[0] > given[1]:
                getattr(ax, f"{name}axis").set_inverted(True)


def _set_limits(ax: Axes, name: str, low: float, high: float) -> None:
    is_inverted = getattr(ax, f"{name}axis").get_inverted()
    getattr(ax, f"set_{name}lim")(sorted((low, high), reverse=bool(is_inverted)))


def _read_view(ax: Axes, name: str) -> AxisView:
    axis = getattr(ax, f"{name}axis")
    is_fixed = not getattr(ax, f"get_autoscale{name}_on")()
    siblings = getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)
    drawn = [
        getattr(a, f"{name}axis").get_data_interval() for a in siblings if a.has_data()
    ]
    ends = np.ravel(drawn)[np.isfinite(np.ravel(drawn))]
    transform = axis.get_transform()
    return AxisView(
        fixed=getattr(ax, f"get_{name}lim")() if is_fixed else None,
        shown=(ends.min(), ends.max()) if len(ends) else None,
        scale=None
        if axis.get_scale() == "linear"
        else (transform.transform, transform.inverted().transform),
    )
