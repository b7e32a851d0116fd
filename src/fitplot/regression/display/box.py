"""The box of a 3-D Axes: its view, walls, ticks and labels."""

from typing import cast

import matplotlib as mpl
import numpy as np
from matplotlib.cbook import strip_math
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.axis3d import Axis

from fitplot._core.types import Floats
from fitplot._draw.axes import shifted, size_in_points
from fitplot._draw.canvas import Canvas
from fitplot._draw.style import Style
from fitplot._draw.text import font_points

_DEFAULT_VIEW = (30, -60)  # matplotlib's elevation and azimuth
_ELEVATION = 22  # degrees; lower than the default, so that heights can be read
_AZIMUTHS = (-60, -120, -150, -30, 30, 60, 120, 150)  # the most familiar first
_ENOUGH_SHOWN = 0.3  # of a surface's area, as seen from straight above


def arrange_box(canvas: Canvas, normal: Floats) -> None:
    """Suit the box to a surface and to a small figure, keeping what the user set.

    `normal` (3,) is the sum of those of the surface's facets.
    """
    ax: Axes3D = canvas.ax
    if (ax.elev, ax.azim) == _DEFAULT_VIEW:
        ax.view_init(_ELEVATION, _best_azimuth(normal))
        ax.set_box_aspect(ax.get_box_aspect(), zoom=0.95)  # leaves room for the legend

    usual = cast(Style, mpl.rcParams)  # whose types allow only literal keys
    size = font_points(usual["ytick.labelsize"])
    n_bins = int(np.clip(size_in_points(ax)[0] / size / 4, 3, 6))
    for name, axis in zip("xyz", (ax.xaxis, ax.yaxis, ax.zaxis), strict=True):
        if axis.pane.get_facecolor() == to_rgba(usual[f"axes3d.{name}axis.panecolor"]):
            axis.set_pane_color(canvas.tint(canvas.ink, 0.03), 1)
        locator = axis.get_major_locator()
        if isinstance(locator, AutoLocator):
            locator.set_params(nbins=n_bins, steps=[1, 2, 5, 10])
        has_own_pad = "pad" in axis.get_tick_params()
        if not has_own_pad and axis.labelpad == usual["axes.labelpad"]:
            _space_labels(axis, size, is_upright=name == "z")
    _reserve_z_label(ax, 1.5 * ax.zaxis.labelpad + 6 * size)


def _best_azimuth(normal: Floats) -> float:
    """Choose the first direction from which the top of the surface shows well."""
    turn = np.radians(_AZIMUTHS)
    rise = np.radians(_ELEVATION)
    x, y, z = normal
    facing = x * np.cos(turn) + y * np.sin(turn)
    shown = facing * np.cos(rise) + z * np.sin(rise)
    enough = min(_ENOUGH_SHOWN * z, shown.max())
    return _AZIMUTHS[np.argmax(shown >= enough)]


def _space_labels(axis: Axis, size: float, is_upright: bool) -> None:
    """matplotlib centres 3-D labels at a fixed distance, however wide they are.

    So the pads are set here, in points, from the font's `size`. Each character after
    the third moves a label out by a quarter of that.
    """
    ticks = axis.get_major_formatter().format_ticks(axis.get_majorticklocs())
    longest = max((len(strip_math(tick)) for tick in ticks), default=0)
    excess = 0.25 * size * np.clip(longest - 3, 0, 4)
    tick_pad = excess + 0.15 * size - 1 if is_upright else -1
    axis.set_tick_params(pad=tick_pad)
    extra_lines = 0.5 * size * axis.get_label_text().count("\n")
    axis.labelpad += tick_pad + excess - 3 + extra_lines + 1.5 * max(0, size - 10)


def _reserve_z_label(ax: Axes3D, points: float) -> None:
    """Layout engines overlook the z label and cut it off, so a blank line stands in."""
    is_right = ax.azim % 180 >= 90
    beside = shifted(ax, points if is_right else -points, 0)
    x = [0.5, 1 if is_right else 0]  # slanted, as a box with no width is passed over
    ax.add_artist(Line2D(x, [0.4, 0.6], transform=beside, linestyle="", clip_on=False))
