"""Ticks: few round numbers, dates, and the names of levels."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import AutoLocator

from fitplot._core.scale import Scale
from fitplot._draw.axes import axis_named, size_in_points
from fitplot._draw.style import Style
from fitplot._draw.text import literal, text_width, tick_font

_SLANT = 40  # degrees
_SLANTED: Style = {"rotation": _SLANT, "va": "top"}
_UPRIGHT: Style = {"rotation": 90, "va": "center_baseline"}


def few_ticks(axis: Axis, most_gaps: int) -> None:
    """Ask for a few round ticks, unless the user has chosen a locator.

    The locator stays matplotlib's default, so that dates can still replace it.
    """
    locator = axis.get_major_locator()
    if isinstance(locator, AutoLocator):
        locator.set_params(nbins=most_gaps, steps=[1, 2, 5, 10], min_n_ticks=3)


def scale_ticks(ax: Axes, scales: Sequence[Scale]) -> None:
    """Give x and y the units of their levels or dates, which later plots then share."""
    window = ax.dataLim.get_points().copy()
    for name, scale in zip("xy", scales, strict=False):
        axis = axis_named(ax, name)
        has_default_ticks = isinstance(axis.get_major_locator(), AutoLocator)
        if scale.discrete:
            _level_ticks(ax, axis, scale.names)
        elif scale.is_date and has_default_ticks:
            _date_ticks(axis, scale.zone)
    ax.dataLim.set_points(window)  # New units make matplotlib forget it.


def _date_ticks(axis: Axis, zone: str | None) -> None:
    axis.axis_date(zone)
    most = min(7, max(4, axis.get_tick_space()))
    locator = AutoDateLocator(zone, minticks=2, maxticks=most)
    axis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator, zone))


def _level_ticks(ax: Axes, axis: Axis, names: list[str]) -> None:
    """Make the names matplotlib's categories. It keeps ticks that the user has set."""
    axis.update_units(names)
    if not isinstance(axis.get_major_formatter(), StrCategoryFormatter):
        return
    escaped = [literal(name) for name in names]
    if escaped != names:
        places = {name: place for place, name in enumerate(escaped)}
        axis.set_major_formatter(StrCategoryFormatter(places))
    _keep_names_apart(ax, axis, escaped)


def _keep_names_apart(ax: Axes, axis: Axis, names: list[str]) -> None:
    """Turn names along x aslant or upright, and at last shrink them, as needed."""
    font = tick_font()
    width, height = size_in_points(ax)
    is_x = axis is ax.xaxis
    room = (width if is_x else height) / len(names)
    if room < font:
        axis.set_tick_params(labelsize=room)
    widest = max(text_width(name, font) for name in names)
    if is_x and widest + font / 2 > room:
        can_slant = room * np.sin(np.radians(_SLANT)) > 1.1 * font
        turn = _SLANTED if can_slant else _UPRIGHT
        for label in axis.get_ticklabels():
            label.set(ha="right", rotation_mode="anchor", **turn)
