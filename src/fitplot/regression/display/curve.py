"""A curve with its band, points and stems."""

import matplotlib as mpl
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from fitplot._draw.axes import axis_states, obey_limits
from fitplot._draw.canvas import Canvas
from fitplot._draw.points import MOST_VECTORS, marker_width, visible_rows
from fitplot._draw.style import Color, Style
from fitplot.regression.display.artists import Artists, Key
from fitplot.regression.result import Regression
from fitplot.regression.sampling import height_range, thin_curve

_CROWD = 500  # points that can bury a band


def draw_curve(
    canvas: Canvas,
    fit: Regression,
    style: Style,
    points: Style,
    drawn: Artists,
    is_named: bool,
) -> Key:
    """Draw a curve. A second band goes round the line that the first one has."""
    ax, x = canvas.ax, fit.grid[:, 0]
    # Autoscaling stays on, so that later calls can widen the view.
    heights = height_range(x, fit._heights, fit.observed, axis_states(ax)[1])
    if len(heights):
        ax.update_datalim(np.column_stack([x[[0, -1]], heights]))
    ax.autoscale_view()
    obey_limits(ax, fit._asked, fit._limits)
    may_share = fit.band_name and not style and not is_named
    line = _same_line(canvas, fit) if may_share else None
    if line is None:
        width = 1.25 * mpl.rcParams["lines.linewidth"]
        own = {"linewidth": width, "zorder": 2.5, "solid_capstyle": "butt"}
        line = canvas.line(x, fit.prediction, **own | canvas.next_look().line | style)
        canvas.add_model(line)
    drawn.line_, color = line, line.get_color()
    _draw_band(canvas, fit, color, drawn)
    if len(fit.rows):
        xy = np.c_[fit.points, fit.observed]
        drawn.scatter_ = canvas.grey_points(xy, color, points).artists[0]
    return [line]


def draw_stems(canvas: Canvas, fit: Regression, color: Color) -> LineCollection:
    tips, feet = np.c_[fit.points, fit.observed], np.c_[fit.points, fit.fitted]
    stems, n = np.stack([feet, tips], axis=1)[visible_rows(canvas.ax, tips)], len(tips)
    look: Style = {"color": canvas.tint(color, 0.6), "rasterized": n > MOST_VECTORS}
    return canvas.lines(stems, lw=marker_width(canvas.ax, n) / 7, zorder=1.8, **look)


def _same_line(canvas: Canvas, fit: Regression) -> Line2D | None:
    """Find this curve on the Axes, where an earlier call drew it with another band."""
    for line in (model for model in canvas.models if isinstance(model, Line2D)):
        x, y = np.asarray(line.get_xydata()).T
        # The stops differ a little, as the first band has changed the axis' height.
        _, here, there = np.intersect1d(fit.grid[:, 0], x, return_indices=True)
        is_same = np.allclose(fit.prediction[here], y[there], 1e-12, 0, equal_nan=True)
        if is_same and np.array_equal(fit.grid[[0, -1], 0], x[[0, -1]]):
            return line
    return None


def _draw_band(canvas: Canvas, fit: Regression, color: Color, drawn: Artists) -> None:
    """Fill the band, and outline it above the points if they are enough to bury it."""
    if fit.lower is None or fit.upper is None:
        return
    # Merge what is finer than print; matplotlib simplifies lines, but not fills.
    starts = thin_curve(fit.grid[:, 0])
    x = fit.grid[starts, 0]
    edges = np.fmin.reduceat(fit.lower, starts), np.fmax.reduceat(fit.upper, starts)
    # The wider kind is paler, and lies under the other.
    strength, zorder = (0.3, 1.55) if fit._band_has_noise else (0.55, 1.6)
    drawn.bands_ = [canvas.band(x, *edges, color, strength, zorder=zorder)]
    if len(fit.rows) > _CROWD:
        lines, width = [np.c_[x, y] for y in edges], mpl.rcParams["lines.linewidth"]
        drawn.band_edges_ = canvas.lines(lines, color=color, lw=0.4 * width, zorder=2.4)
