"""Curves with their bands, points and stems. Along a category, a bar for each level."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D

from fitplot._core.types import Floats, Ints, Points
from fitplot._draw.axis_state import axis_states
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.points import (
    GREY_POINTS,
    MOST_VECTORS,
    Mark,
    PointSet,
    marker_width,
    visible_rows,
)
from fitplot._draw.style import Color, Style
from fitplot.regression.display.picture import (
    EDGE_WIDTH,
    Key,
    Picture,
)
from fitplot.regression.heights import extremes, height_range
from fitplot.regression.result import Regression
from fitplot.regression.sampling import thin_curve

_LINE_WIDTH = 1.25  # times the usual one, to stand out from the points
_CROWD = 500  # points that can bury a band
_ROUNDING = 1e-12  # the relative difference of two curves that are the same
_BAR = np.array([-0.4, 0.4, np.nan])  # the ends of a level's bar, and a gap
_FLAT = np.array([1, 1, np.nan])  # its height at those three
_DODGED_WIDTH = 0.85  # of a level, which leaves a gap before the next
_RUG: Style = {"marker": "|", "s": 40, "linewidth": 0.7}  # dots in a line would merge
_NARROW_RUG: Style = _RUG | {"s": 20}  # for one of several classes
_LANES = 0.13  # the height of all classes' or levels' outcomes; short of a tick at 1.2
_AS_COMPLEX = (1, 1j)

# The points of a level under by=, with the places of all its rows.
_LEVEL_ROWS: Register[PathCollection, Points] = Register("level rows")


class CurvePicture(Picture):
    """Fits along one feature."""

    def draw(self) -> list[Key]:
        self._frame()
        # A second band goes round the line that the first one has.
        is_plain = not self.request.style and self.request.name is None
        may_share = is_plain and self.fits.banded
        lines = [model for model in self.canvas.models if isinstance(model, Line2D)]
        earlier = lines if may_share else []

        keys: dict[Regression, Key] = {}
        levels = {}  # the colours of the fits whose rows are drawn together
        for fit in self.fits:
            line = self._draw_line(fit, earlier)
            self.drawn.lines_.append(line)
            keys[fit] = [line]
            color = line.get_color()
            if fit.band_name:
                self._draw_band(fit, color)
            if self.request.residuals and len(fit.rows):
                self._draw_stems(fit, color)

            if not self.has_own_rows(fit):
                continue
            if self.fits.shows_classes:
                self._draw_class(fit, color)
            elif fit._by_tag:
                levels[fit] = color
            else:
                self._draw_rows(fit, color)

        if levels:
            self._draw_levels(levels, keys)
        _hide_repeated_rows(self.canvas.ax)
        return list(keys.values())

    def _frame(self) -> None:
        """Show the fits. Autoscaling stays on, so later calls can widen the view."""
        ax = self.canvas.ax
        state = axis_states(ax)[1]
        for fit in self.fits:
            x = fit.grid[:, 0]
            heights = height_range(x, fit._heights, fit._row_heights, state)
            margin = _BAR[:2] if fit._is_categorical else 0
            ax.update_datalim(np.column_stack([extremes(x) + margin, heights]))
        ax.autoscale_view()
        self.obey_limits()

    def _dodge(self, fit: Regression, levels: Floats, offsets: Floats) -> Floats:
        """Within each level of a category, subgroups and classes stand side by side."""
        is_split = any(tag.kind != "model" for tag in fit._tags)
        peers = self.fits if is_split else [fit]
        shift = peers.index(fit) - (len(peers) - 1) / 2
        return levels + _DODGED_WIDTH * (offsets + shift) / len(peers)

    def _path(self, fit: Regression, *heights: Floats) -> list[Floats]:
        """Return x and the heights: as they are, or as a bar for each level."""
        if not fit._is_categorical:
            return [fit.grid[:, 0], *heights]
        bars = [self._dodge(fit, fit.grid, _BAR)]
        bars += [np.outer(y, _FLAT) for y in heights]
        return [values.ravel()[:-1] for values in bars]

    def _place(self, fit: Regression, points: Points, y: Floats) -> Points:
        """Return the places (n, 2) of rows, which are spread out within their level."""
        x = points[:, 0]
        if fit._is_categorical:
            x = self._dodge(fit, x, fit._frame[0].spread(x) - x)
        elif fit._is_risk:  # outcomes move out to a lane for each level
            tags = [part._by_tag for part in self.fits.subgroups]
            shift = _LANES * tags.index(fit._by_tag) / len(tags)
            y = np.where(y == 1, 1 + shift, 0 - shift)
        return np.c_[x, y]

    def _draw_line(self, fit: Regression, earlier: list[Line2D]) -> Line2D:
        """Draw a fit, unless it is among the `earlier` lines."""
        x, y = self._path(fit, fit.prediction)
        for line in earlier:
            old_x, old_y = np.asarray(line.get_xydata()).T
            # The stops differ a little, as the first band has changed the axis' height.
            _, here, there = np.intersect1d(x, old_x, return_indices=True)
            is_same = np.allclose(y[here], old_y[there], _ROUNDING, 0, equal_nan=True)
            if is_same and np.array_equal(extremes(x), extremes(old_x)):
                earlier.remove(line)
                return line

        width = _LINE_WIDTH * self.canvas.line_width
        own: Style = {"linewidth": width, "zorder": 2.5, "solid_capstyle": "butt"}
        style = own | self.look(fit).line | self.request.style
        line = self.canvas.line(x, y, **style)
        self.add_model(fit, line)
        return line

    def _draw_band(self, fit: Regression, color: Color) -> None:
        """Fill the band, and outline it above the points if they would bury it."""
        x, lower, upper = self._path(fit, *fit._heights[1:])
        # Merge what is finer than print; matplotlib simplifies lines, but not fills.
        starts = thin_curve(x)
        x = x[starts]
        lower = np.fmin.reduceat(lower, starts)
        upper = np.fmax.reduceat(upper, starts)

        # The wider kind is paler, and lies under the other.
        strength = 0.3 if fit._band_has_noise else 0.55
        zorder = 1.55 if fit._band_has_noise else 1.6
        band = self.canvas.band(x, lower, upper, color, strength, zorder=zorder)
        self.drawn.bands_.append(band)
        self.bands[fit] = band

        n_rows = self.crowd if self.request.has_panels else len(fit.rows)
        if (n_rows > _CROWD or fit._is_categorical) and not fit._is_risk:
            edges = [np.c_[x, lower], np.c_[x, upper]]
            width = EDGE_WIDTH * self.canvas.line_width
            outline = self.canvas.lines(edges, color=color, lw=width, zorder=2.4)
            self.drawn.band_edges_ = self.drawn.band_edges_ or outline

    def _draw_stems(self, fit: Regression, color: Color) -> None:
        canvas = self.canvas
        tips = self._place(fit, fit.points, fit.observed)
        ends = np.stack([np.c_[tips[:, 0], fit.fitted], tips], axis=1)
        stems = canvas.lines(
            ends[visible_rows(canvas.ax, tips)],
            color=canvas.tint(color, 0.6),
            linewidth=marker_width(canvas.ax, len(tips)) / 7,
            rasterized=len(tips) > MOST_VECTORS,
            zorder=1.8,
        )
        self.drawn.stems_ = self.drawn.stems_ or stems

    def _draw_rows(self, fit: Regression, color: Color) -> None:
        """Draw the rows in grey; or a model's partial residuals in its colour."""
        canvas = self.canvas
        xy = self._place(fit, fit.points, fit.observed)
        if len(xy):
            own = _RUG if fit._is_risk else {}
            dots = canvas.grey_points(xy, color, self.point_style(fit.rows), **own)
            self.drawn.points_ += dots.artists
            self._explain(dots, len(xy))

        test = self._place(fit, fit.test_points, fit.test_observed)
        color = color if fit._is_partial else canvas.tint(canvas.ink, 0.8)
        self.add_test_rows(test, Mark(color, hollow=True), once=True)

    def _draw_class(self, fit: Regression, color: Color) -> None:
        """Draw the rows of one of several classes, in a rug of its own above 1."""
        if fit._is_categorical:  # where a rug would pass for another estimate
            return
        classes = self.fits.classes
        lane = 1 + _LANES * (classes.index(fit.pos_label) + 1) / len(classes)
        self.draw_class(fit, color, lane, _NARROW_RUG)

    def _draw_levels(
        self, colors: dict[Regression, Color], keys: dict[Regression, Key]
    ) -> None:
        """Draw the rows of some fits at once, so that no level buries the others.

        Each fit's key in the legend gets its marker, on its line.
        """
        canvas = self.canvas
        fits = list(colors)
        # In a panel of its own, a crowded level needs only to set off its curve.
        is_alone = self.request.has_panels and len(fits) == 1
        strength = 0.35 if is_alone and self.crowd > _CROWD else 0.6
        solid = {}
        hollow = {}
        for code, (fit, color) in enumerate(colors.items()):
            marker = self.look(fit).marker
            solid[code] = Mark(canvas.fade(color, strength), marker)
            hollow[code] = Mark(color, marker, hollow=True)

        seen = [self._place(fit, fit.points, fit.observed) for fit in fits]
        xy, codes = _stacked(seen)
        if len(xy):
            rows = np.concatenate([fit.rows for fit in fits])
            dots = self.add_rows(xy, solid, rows, codes, once=True)
            self._explain(dots, len(xy))
            for code, artist in dots.by_code.items():
                fit = fits[code]
                (curve,) = keys[fit]
                keys[fit] = [curve, curve, artist]
                remember(canvas.ax, _LEVEL_ROWS, artist, seen[code])

        test = [self._place(fit, fit.test_points, fit.test_observed) for fit in fits]
        xy, codes = _stacked(test)
        self.add_test_rows(xy, hollow, codes, once=True)

    def _explain(self, dots: PointSet, n_rows: int) -> None:
        """Tell the caption how some rows are drawn."""
        if dots.n_drawn < n_rows:
            self.sentences.append("Where points overlap, only one of them is drawn.")
        first = self.fits.first
        if first._is_categorical:
            self.sentences.append("Points are spread sideways within each level.")
        elif first._is_risk and len(self.fits.subgroups) > 1:
            self.sentences.append(
                "Each subgroup's outcomes are moved to their own row."
            )


def _stacked(sets: list[Points]) -> tuple[Points, Ints]:
    """Join some sets of places, and say of which set each place is."""
    return np.vstack(sets), np.arange(len(sets)).repeat([len(xy) for xy in sets])


def _hide_repeated_rows(ax: Axes) -> None:
    """Keep the grey points of a pooled fit from burying those of the levels."""
    levels = list(recall(ax, _LEVEL_ROWS).values())
    if not levels:
        return
    # As complex numbers, places can be looked up in one step.
    taken = np.vstack(levels) @ _AS_COMPLEX
    for grey in recall(ax, GREY_POINTS):
        xy: np.ma.MaskedArray = np.ma.array(grey.get_offsets())
        xy[np.isin(xy.data @ _AS_COMPLEX, taken)] = np.ma.masked
        grey.set_offsets(xy)
