"""A surface on a flat Axes: filled contours, and points on the same colour scale."""

import math
from typing import Literal, get_args

import contourpy
import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LogNorm
from matplotlib.contour import QuadContourSet
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from scipy import ndimage

from fitplot._core.options import check_choice
from fitplot._core.types import Floats, Points
from fitplot._draw.memory import recall
from fitplot._draw.points import Mark, marker_width
from fitplot._draw.shapes import thin_contours
from fitplot._draw.style import Style
from fitplot._draw.text import literal
from fitplot.regression.display.picture import Key, Picture
from fitplot.regression.result import Regression

_Extend = Literal["neither", "min", "max", "both", None]
_KEYWORDS = ("alpha", "cmap", "extend", "levels", "norm", "vmax", "vmin", "zorder")
_LEVELS = 14
_MOST_LEAVES = 100  # whose outlines still leave room for the colours
_RAGGED_LEVELS = 4


def filled_contours(ax: Axes | None) -> QuadContourSet | None:
    """Return the contours of the first model on the Axes, if it has some."""
    return next((m for m in recall(ax, "model") if isinstance(m, QuadContourSet)), None)


class LevelLines(Picture):
    """Later models as labelled lines, at the levels of the first one's `Contours`."""

    def draw(self) -> list[Key]:
        return [self._draw_lines(fit, self.style) for fit in self.fits]

    def _draw_lines(self, fit: Regression, style: Style) -> Key:
        canvas = self.canvas
        under = np.asarray(getattr(filled_contours(canvas.ax), "levels", ()))
        own = {"linewidth": 0.7 * mpl.rcParams["lines.linewidth"], "color": "black"}
        style = canvas.next_look(-1).line | own | style
        key, width = canvas.line(np.empty(0), np.empty(0), **style), style["linewidth"]
        x, y, z = _lattice(fit)
        z, levels = _decluttered(z, under)
        lines = canvas.ax.contour(x, y, z, levels, colors=[style["color"]])
        lines.set(linewidth=width, linestyle=style["linestyle"], zorder=1.9)
        self._add(fit, lines)
        halo = withStroke(linewidth=width + 1, foreground="white")
        for artist in (lines, *canvas.label_levels(lines, style["color"])):
            artist.set_path_effects([halo])  # shows on both ends of the colour scale
        return [key]

    def _add(self, fit: Regression, lines: QuadContourSet) -> None:
        self.drawn.contours_ = self.drawn.contours_ or lines
        self.canvas.add_model(lines)
        self.canvas.frame([scale.limits for scale in fit._frame], fit.grid)
        self.obey_limits()


class Contours(LevelLines):
    """The first model, in filled levels that span it and the points alike."""

    @staticmethod
    def checked(style: Style) -> Style:
        """Refuse unknown keywords, of which `contourf` only warns after drawing."""
        if unknown := sorted(style.keys() - _KEYWORDS):
            raise TypeError(
                f"Got the keyword {unknown[0]!r}, which is neither an option here nor "
                f"one of filled contours: {', '.join(_KEYWORDS)}."
            )
        check_choice("extend", style.get("extend"), _Extend)
        mpl.colormaps.get_cmap(style.get("cmap", "viridis"))
        return {key: value for key, value in style.items() if value is not None}

    def draw(self) -> list[Key]:
        canvas, (fit, *later) = self.canvas, self.fits
        style = _with_levels(fit, self.style)
        filled = canvas.ax.contourf(*_lattice(fit), **style)
        self._add(fit, filled)
        if "alpha" not in style:  # outlines close the seams between bands
            filled.set(edgecolor="face", linewidth=0.3, antialiased=True)
            thin_contours(canvas.ax, filled)
        self._draw_rows(fit, filled)
        if splits := _splits(fit):
            self.drawn.splits_ = canvas.lines(splits, color="white", lw=0.6, zorder=1)
        # Legends take no contours, so an empty patch stands for them.
        key = Rectangle((0, 0), 0, 0, facecolor=filled.cmap(0.5), linewidth=0)
        return [[canvas.ax.add_artist(key)], *(self._draw_lines(f, {}) for f in later)]

    def _draw_rows(self, fit: Regression, filled: QuadContourSet) -> None:
        """Draw the rows in the colour of their y; those of `test` as rings."""
        canvas, user, n = self.canvas, self.point_style(fit), len(fit.rows)
        own: Style = {"c": fit.observed, "cmap": filled.cmap, "norm": filled.norm}
        if MarkerStyle(user.get("marker", "o")).is_filled():
            own |= {"edgecolor": "white", "linewidth": marker_width(canvas.ax, n) / 9}
        if n:
            dots = canvas.points(fit.points, Mark(canvas.ink), None, user, **own)
            self.drawn.points_ = dots.artists
        if len(xy := fit.test_points):
            own = {"edgecolor": filled.to_rgba(fit.test_observed), "linewidth": 1.0}
            own |= {"facecolor": "white", "crowd": n + len(xy)}
            rings = canvas.points(xy, Mark(canvas.ink, size=1.25), **own)
            self.drawn.test_points_ = rings.artists


def draw_colorbar(ax: Axes, filled: QuadContourSet, label: str) -> Colorbar:
    # On a log scale, matplotlib would number only the powers of ten.
    numbers = "%g" if isinstance(filled.norm, LogNorm) else None
    return ax.figure.colorbar(filled, ax=ax, label=literal(label), format=numbers)


def _splits(fit: Regression) -> list[Points]:
    """Outline the flat parts of a fit that has few, by marching squares.

    Two leaves of a tree may fall into one band of colour, which hides their split.
    """
    x, y, z = _lattice(fit)
    leaves = np.unique(z[~np.isnan(z)])
    if len(leaves) > _MOST_LEAVES or _flat_share(z) < 0.85:
        return []
    tracers = (contourpy.contour_generator(x, y, 1.0 * (z == leaf)) for leaf in leaves)
    return [np.asarray(line) for tracer in tracers for line in tracer.lines(0.5)]


def _flat_share(z: Floats) -> float:
    """Return the share of neighbours that are equal, along the axis with fewer."""
    return min(float(np.mean(np.diff(z, axis=k) == 0)) for k in (0, 1))


def _decluttered(z: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Calm a forest's ragged lines: a median filter for specks, and fewer levels."""
    if len(np.unique(z)) <= _MOST_LEAVES or _flat_share(z) < 0.02 or np.isnan(z).any():
        return z, levels
    inner = levels[(levels > z.min()) & (levels < z.max())]
    step = max(1, math.ceil(len(inner) / _RAGGED_LEVELS))
    kept = inner[(len(inner) - 1) % step // 2 :: step] if len(inner) else levels
    return ndimage.median_filter(z, size=len(z) // 64 * 2 + 1), kept


def _with_levels(fit: Regression, style: Style) -> Style:
    """Choose round levels, unless the user has listed them."""
    values = np.r_[fit.prediction, fit._row_heights]
    levels = style.get("levels", _LEVELS)
    is_log = style.get("norm") == "log" or isinstance(style.get("norm"), LogNorm)
    values = values[values > 0] if is_log else values
    low, high = np.nanmin(values), np.nanmax(values)
    if np.ndim(levels) == 0:
        ends = style.get("vmin", low), style.get("vmax", high)
        levels = (_log_levels if is_log else _even_levels)(levels, *ends)
    # Whatever the levels leave out takes the end colours, rather than none.
    extend = get_args(_Extend)[int(low < levels[0]) + 2 * int(high > levels[-1])]
    own: Style = {"cmap": "viridis", "zorder": 0.9, "extend": extend}
    return own | style | {"levels": levels}


def _even_levels(most: int, low: float, high: float) -> Floats:
    locator = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10])
    return np.asarray(locator.tick_values(*locator.nonsingular(low, high)))


def _log_levels(most: int, low: float, high: float) -> Floats:
    """Step by 1, 2 and 5, or by powers of ten if those would be too many."""
    powers = np.arange(np.floor(np.log10(low)), np.floor(np.log10(high)) + 2)
    steps = [1, 2, 5] if 3 * len(powers) <= 2 * most else [1]
    levels = np.outer(10**powers, steps).ravel()
    first, last = np.searchsorted(levels, [low, high], "right")
    return levels[max(first - 1, 0) : last + 1]


def _lattice(fit: Regression) -> list[Floats]:
    return [values.reshape(fit.shape) for values in (*fit.grid.T, fit.prediction)]
