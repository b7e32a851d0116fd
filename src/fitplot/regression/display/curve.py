"""Curves with their bands, points and stems. Along a category, a bar for each level."""

from itertools import cycle

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fitplot._core.types import Floats, Ints, Points
from fitplot._draw.axes import axis_states
from fitplot._draw.memory import recall, remember
from fitplot._draw.points import (
    MOST_VECTORS,
    Mark,
    PointSet,
    marker_width,
    visible_rows,
)
from fitplot._draw.style import MARKERS, Color, Style
from fitplot.regression.display.picture import Key, Picture
from fitplot.regression.result import Regression
from fitplot.regression.sampling import height_range, thin_curve

_CROWD = 500  # points that can bury a band
_BAR = np.array([-0.4, 0.4, np.nan])  # the ends of a level's bar, and a gap


class Curves(Picture):
    """Fits along one feature."""

    def draw(self) -> list[Key]:
        self._frame()
        first, models = self.fits[0], self.canvas.models
        # A second band goes round the line that the first one has.
        may_share = first.band_name and not self.style and not self.is_named
        earlier = [m for m in models if isinstance(m, Line2D) and may_share]
        for fit in self.fits:
            self.drawn.lines_.append(line := self._draw_line(fit, earlier))
            if fit.band_name:
                self._draw_band(fit, line.get_color())
            if self.residuals and len(fit.rows):
                self._draw_stems(fit, line.get_color())
            if fit._by is None and self.has_own_rows(fit):
                self._draw_rows(fit, line.get_color())
        keys: list[Key] = [[line] for line in self.drawn.lines_]
        if first._by is not None:
            self._draw_levels(keys)
        _hide_repeated_rows(self.canvas.ax)
        return keys

    def _frame(self) -> None:
        """Show the fits. Autoscaling stays on, so later calls can widen the view."""
        ax = self.canvas.ax
        for fit in self.fits:
            x, axis = fit.grid[:, 0], axis_states(ax)[1]
            if len(heights := height_range(x, fit._heights, fit._row_heights, axis)):
                margin = _BAR[:2] * fit._frame[0].discrete
                ax.update_datalim(np.column_stack([x[[0, -1]] + margin, heights]))
        ax.autoscale_view()
        self.obey_limits()

    def _dodge(self, fit: Regression, levels: Floats, offsets: Floats) -> Floats:
        """Within each level of a category, the fits of by= stand side by side."""
        peers = [fit] if fit._by is None else self.fits
        shift = peers.index(fit) - (len(peers) - 1) / 2
        return levels + 0.85 * (offsets + shift) / len(peers)

    def _path(self, fit: Regression, *heights: Floats) -> list[Floats]:
        """Return x and the heights: as they are, or as a bar for each level."""
        if not fit._frame[0].discrete:
            return [fit.grid[:, 0], *heights]
        bars = [self._dodge(fit, fit.grid, _BAR)]
        bars += [y[:, None] + 0 * _BAR for y in heights]
        return [values.ravel()[:-1] for values in bars]

    def _place(self, fit: Regression, points: Points, y: Floats) -> Points:
        """Place rows, which are spread out within their level."""
        x, scale = points[:, 0], fit._frame[0]
        x = self._dodge(fit, x, scale.spread(x) - x) if scale.discrete else x
        return np.c_[x, y]

    def _draw_line(self, fit: Regression, earlier: list[Line2D]) -> Line2D:
        """Draw a fit, unless it is among the `earlier` lines."""
        x, y = self._path(fit, fit.prediction)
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
        line = self.canvas.line(x, y, **own | self.canvas.next_look().line | self.style)
        self.canvas.add_model(line)
        return line

    def _draw_band(self, fit: Regression, color: Color) -> None:
        """Fill the band, and outline it above the points if they would bury it."""
        canvas, drawn = self.canvas, self.drawn
        x, lower, upper = self._path(fit, *fit._heights[1:])
        # Merge what is finer than print; matplotlib simplifies lines, but not fills.
        starts = thin_curve(x)
        edges = np.fmin.reduceat(lower, starts), np.fmax.reduceat(upper, starts)
        # The wider kind is paler, and lies under the other.
        strength, zorder = (0.3, 1.55) if fit._band_has_noise else (0.55, 1.6)
        drawn.bands_ += [canvas.band(x[starts], *edges, color, strength, zorder=zorder)]
        is_crowded = len(fit.rows) > _CROWD or fit._frame[0].discrete
        if is_crowded and fit.pos_label is None:
            lines = [np.c_[x[starts], y] for y in edges]
            width = 0.4 * mpl.rcParams["lines.linewidth"]
            outline = canvas.lines(lines, color=color, lw=width, zorder=2.4)
            drawn.band_edges_ = drawn.band_edges_ or outline

    def _draw_stems(self, fit: Regression, color: Color) -> None:
        canvas, n = self.canvas, len(fit.rows)
        tips = self._place(fit, fit.points, fit.observed)
        ends = np.stack([np.c_[tips[:, 0], fit.fitted], tips], axis=1)
        look: Style = {"color": canvas.tint(color, 0.6), "rasterized": n > MOST_VECTORS}
        look |= {"lw": marker_width(canvas.ax, n) / 7, "zorder": 1.8}
        stems = canvas.lines(ends[visible_rows(canvas.ax, tips)], **look)
        self.drawn.stems_ = self.drawn.stems_ or stems

    def _draw_rows(self, fit: Regression, color: Color) -> None:
        """Draw the rows in grey; or a model's partial residuals in its colour."""
        canvas, drawn = self.canvas, self.drawn
        if len(xy := self._place(fit, fit.points, fit.observed)):
            own: Style = {"favoured": _rare_outcomes(fit, xy)}
            if fit.pos_label is not None:  # a rug, as dots in a line would merge
                own |= {"marker": "|", "s": 40, "linewidth": 0.7}
            dots = canvas.grey_points(xy, color, self.point_style(fit), **own)
            drawn.points_ += dots.artists
        if len(test := self._place(fit, fit.test_points, fit.test_observed)):
            color = color if fit._is_partial else canvas.tint(canvas.ink, 0.8)
            mark, n = Mark(color, hollow=True), len(xy) + len(test)
            drawn.test_points_ += canvas.points(test, mark, once=True, crowd=n).artists

    def _draw_levels(self, keys: list[Key]) -> None:
        """Draw the rows of all levels at once, so that none buries the others."""
        canvas, drawn, fits = self.canvas, self.drawn, self.fits
        seen = [self._place(fit, fit.points, fit.observed) for fit in fits]
        test = [self._place(fit, fit.test_points, fit.test_observed) for fit in fits]

        def draw(sets: list[Points], hollow: bool, user: Style) -> PointSet:
            xy, codes = np.vstack(sets), np.arange(len(sets)).repeat([*map(len, sets)])
            colors = [line.get_color() for line in drawn.lines_]
            colors = colors if hollow else [canvas.fade(c, 0.6) for c in colors]
            looks = enumerate(zip(colors, cycle(MARKERS)))
            marks = {k: Mark(*look, hollow=hollow) for k, look in looks}
            own: Style = {"once": True, "crowd": sum(map(len, seen + test))}
            own["favoured"] = _rare_outcomes(fits[0], xy)
            return canvas.points(xy, marks, codes, user, **own)

        if any(map(len, seen)):
            dots = draw(seen, False, self.point_style(*fits))
            drawn.points_ += dots.artists
            for k, artist in dots.by_code.items():
                keys[k] += [drawn.lines_[k], artist]
                remember(canvas.ax, "level rows", artist, seen[k])
        if any(map(len, test)):
            drawn.test_points_ += draw(test, True, {}).artists


def _hide_repeated_rows(ax: Axes) -> None:
    """Keep the grey points of a pooled fit from burying those of the levels."""
    levels = [xy @ [1, 1j] for xy in recall(ax, "level rows").values()]
    for grey in recall(ax, "grey") if levels else ():
        xy = np.ma.array(grey.get_offsets())
        xy[np.isin(xy.data @ [1, 1j], np.concatenate(levels))] = np.ma.masked
        grey.set_offsets(xy)


def _rare_outcomes(fit: Regression, xy: Points) -> list[Ints]:
    """Return the rows of a risk curve's rarer outcome, which thinning is to spare."""
    rows = np.flatnonzero(xy[:, 1] == (xy[:, 1].mean() < 0.5))
    return [rows] if fit.pos_label is not None and len(rows) else []
