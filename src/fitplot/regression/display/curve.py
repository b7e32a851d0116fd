"""Curves with their bands, points and stems. Along a category, a bar for each level."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.lines import Line2D

from fitplot._core.types import Floats, Ints, Points
from fitplot._draw.axes import axis_states, obey_limits
from fitplot._draw.canvas import Canvas
from fitplot._draw.points import (
    MOST_VECTORS,
    Mark,
    PointSet,
    marker_width,
    visible_rows,
)
from fitplot._draw.style import MARKERS, Color, Style
from fitplot.regression.display.artists import Artists, Key, PointStyle
from fitplot.regression.result import Regression
from fitplot.regression.sampling import height_range, thin_curve

_CROWD = 500  # points that can bury a band
_BAR = np.array([-0.4, 0.4, np.nan])  # the ends of a level's bar, and a gap


class _Layout(NamedTuple):
    """Where a fit is drawn. The fits of by= stand side by side within each level."""

    fit: Regression
    slot: int
    n_slots: int

    def line(self, *heights: Floats) -> list[Floats]:
        """Return x and the heights: as they are, or as a bar for each level."""
        x = self.fit.grid[:, 0]
        if not self.fit._view.scales[0].discrete:
            return [x, *heights]
        bars = [self._within(x[:, None], _BAR)]
        bars += [y[:, None] + 0 * _BAR for y in heights]
        return [values.ravel()[:-1] for values in bars]

    def points(self, points: Points, y: Floats) -> Points:
        """Place rows, which are spread out within their level."""
        x, scale = points[:, 0], self.fit._view.scales[0]
        return np.c_[self._within(x, scale.spread(x) - x) if scale.discrete else x, y]

    def _within(self, levels: Floats, offsets: Floats) -> Floats:
        shift = self.slot - (self.n_slots - 1) / 2
        return levels + 0.85 * (offsets + shift) / self.n_slots


def draw_curves(
    canvas: Canvas,
    fits: Sequence[Regression],
    style: Style,
    points: PointStyle,
    drawn: Artists,
    is_named: bool,
    residuals: bool,
) -> list[Key]:
    """Draw curves. A second band goes round the line that the first one has."""
    _frame(canvas, fits)
    has_levels = fits[0]._by is not None
    may_share = fits[0].band_name and not style and not is_named
    earlier = [m for m in canvas.models if isinstance(m, Line2D) and may_share]
    slots = [(k, len(fits)) if has_levels else (0, 1) for k in range(len(fits))]
    layouts = [_Layout(fit, *slot) for fit, slot in zip(fits, slots, strict=True)]
    for layout in layouts:
        line = _draw_line(canvas, layout, style, earlier)
        drawn.lines_.append(line)
        _draw_band(canvas, layout, line.get_color(), drawn)
        if residuals and len(layout.fit.rows):
            _draw_stems(canvas, layout, line.get_color(), drawn)
        if not has_levels:
            _draw_rows(canvas, layout, line.get_color(), points, drawn)
    if has_levels:
        return _draw_levels(canvas, layouts, points, drawn)
    return [[line] for line in drawn.lines_]


def _frame(canvas: Canvas, fits: Sequence[Regression]) -> None:
    """Show the fits. Autoscaling stays on, so that later calls can widen the view."""
    ax = canvas.ax
    for fit in fits:
        x, seen = fit.grid[:, 0], np.r_[fit.observed, fit.test_observed, fit._span]
        heights = height_range(x, fit._heights, seen, axis_states(ax)[1])
        if len(heights):
            margin = 0.4 * fit._view.scales[0].discrete * np.array([-1, 1])
            ax.update_datalim(np.column_stack([x[[0, -1]] + margin, heights]))
    ax.autoscale_view()
    ends = np.array([fit._limits for fit in fits])
    limits = zip(ends.min(axis=(0, 2)), ends.max(axis=(0, 2)), strict=True)
    obey_limits(ax, fits[0]._asked, list(limits))


def _draw_line(
    canvas: Canvas, layout: _Layout, style: Style, earlier: list[Line2D]
) -> Line2D:
    """Draw a fit, unless it is among the `earlier` lines, with another band."""
    x, y = layout.line(layout.fit.prediction)
    for line in earlier:
        old_x, old_y = np.asarray(line.get_xydata()).T
        # The stops differ a little, as the first band has changed the axis' height.
        _, here, there = np.intersect1d(x, old_x, return_indices=True)
        is_same = np.allclose(y[here], old_y[there], 1e-12, 0, equal_nan=True)
        if is_same and np.array_equal(x[[0, -1]], old_x[[0, -1]]):
            earlier.remove(line)
            return line
    width = 1.25 * mpl.rcParams["lines.linewidth"]
    own = {"linewidth": width, "zorder": 2.5, "solid_capstyle": "butt"}
    line = canvas.line(x, y, **own | canvas.next_look().line | style)
    canvas.add_model(line)
    return line


def _draw_band(canvas: Canvas, layout: _Layout, color: Color, drawn: Artists) -> None:
    """Fill the band, and outline it above the points if they are enough to bury it."""
    if not (fit := layout.fit).band_name:
        return
    x, lower, upper = layout.line(*fit._heights[1:])
    # Merge what is finer than print; matplotlib simplifies lines, but not fills.
    starts = thin_curve(x)
    x, edges = (
        x[starts],
        (np.fmin.reduceat(lower, starts), np.fmax.reduceat(upper, starts)),
    )
    # The wider kind is paler, and lies under the other.
    strength, zorder = (0.3, 1.55) if fit._band_has_noise else (0.55, 1.6)
    drawn.bands_.append(canvas.band(x, *edges, color, strength, zorder=zorder))
    if len(fit.rows) > _CROWD and fit.pos_label is None:
        lines, width = [np.c_[x, y] for y in edges], mpl.rcParams["lines.linewidth"]
        outline = canvas.lines(lines, color=color, lw=0.4 * width, zorder=2.4)
        drawn.band_edges_ = drawn.band_edges_ or outline


def _draw_stems(canvas: Canvas, layout: _Layout, color: Color, drawn: Artists) -> None:
    fit, ax, n = layout.fit, canvas.ax, len(layout.fit.rows)
    feet, tips = (layout.points(fit.points, y) for y in (fit.fitted, fit.observed))
    ends = np.stack([feet, tips], axis=1)[visible_rows(ax, tips)]
    look: Style = {"color": canvas.tint(color, 0.6), "rasterized": n > MOST_VECTORS}
    stems = canvas.lines(ends, lw=marker_width(ax, n) / 7, zorder=1.8, **look)
    drawn.stems_ = drawn.stems_ or stems


def _draw_rows(
    canvas: Canvas, layout: _Layout, color: Color, points: PointStyle, drawn: Artists
) -> None:
    """Draw the rows once, in grey; or each model's partial residuals in its colour."""
    fit = layout.fit
    if len(fit.rows) and (fit._is_partial or not drawn.points_):
        xy = layout.points(fit.points, fit.observed)
        own: Style = {"favoured": _rare_outcomes(fit, xy)}
        if fit.pos_label is not None:  # a rug, as dots in a line would merge
            own |= {"marker": "|", "s": 40, "linewidth": 0.7}
        drawn.points_ += canvas.grey_points(xy, color, points(fit.rows), **own).artists
    if len(fit.test_points) and (fit._is_partial or not drawn.test_points_):
        xy = layout.points(fit.test_points, fit.test_observed)
        mark = Mark(
            color if fit._is_partial else canvas.tint(canvas.ink, 0.8), hollow=True
        )
        crowd = len(fit.rows) + len(xy)
        drawn.test_points_ += canvas.points(xy, mark, once=True, crowd=crowd).artists


def _draw_levels(
    canvas: Canvas,
    layouts: list[_Layout],
    points: PointStyle,
    drawn: Artists,
) -> list[Key]:
    """Draw the rows of all levels at once, so that none buries the others."""

    def draw(sets: list[Points], hollow: bool, user: Style) -> PointSet:
        codes = np.repeat(np.arange(len(sets)), [len(xy) for xy in sets])
        colors = [
            canvas.fade(a.get_color(), 1 if hollow else 0.6) for a in drawn.lines_
        ]
        looks = zip(colors, cycle(MARKERS))
        marks = {k: Mark(*look, hollow=hollow) for k, look in enumerate(looks)}
        xy = np.vstack(sets)
        rare = _rare_outcomes(layouts[0].fit, xy)
        return canvas.points(xy, marks, codes, user, once=True, crowd=n, favoured=rare)

    rows = np.concatenate([layout.fit.rows for layout in layouts])
    test = [at.points(at.fit.test_points, at.fit.test_observed) for at in layouts]
    n = len(rows) + sum(map(len, test))
    keys: list[Key] = [[line] for line in drawn.lines_]
    if len(rows):
        seen = [at.points(at.fit.points, at.fit.observed) for at in layouts]
        dots = draw(seen, False, points(rows))
        drawn.points_ += dots.artists
        for code, artist in dots.by_code.items():
            keys[code] += [keys[code][0], artist]
    if n > len(rows):
        drawn.test_points_ += draw(test, True, {}).artists
    return keys


def _rare_outcomes(fit: Regression, xy: Points) -> list[Ints]:
    """Return the rows of a risk curve's rarer outcome, which thinning is to spare."""
    rows = np.flatnonzero(xy[:, 1] == (xy[:, 1].mean() < 0.5))
    return [rows] if fit.pos_label is not None and len(rows) else []
