"""A surface on a flat Axes: filled contours, and points on the same colour scale."""

import math
from typing import cast

import contourpy
import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LogNorm
from matplotlib.contour import QuadContourSet
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from scipy import ndimage

from fitplot._core.options import check_choice
from fitplot._core.types import Floats, Points
from fitplot._draw.colorbar import add_colorbar
from fitplot._draw.memory import MODELS, recall
from fitplot._draw.points import Mark, has_filled_marker, marker_width
from fitplot._draw.shapes import thin_contours
from fitplot._draw.style import Style
from fitplot._draw.text import literal
from fitplot.regression.display.keywords import Extend
from fitplot.regression.display.picture import Key, Picture
from fitplot.regression.fit_set import FitSet
from fitplot.regression.heights import extremes
from fitplot.regression.result import Regression

# By whether there are values under the levels, and over them.
_EXTENDS = {
    (False, False): "neither",
    (True, False): "min",
    (False, True): "max",
    (True, True): "both",
}
_KEYWORDS = ("alpha", "cmap", "extend", "levels", "norm", "vmax", "vmin", "zorder")
_LEVELS = 14  # at most; more shades could not be told apart on the bar
_MOST_LEAVES = 100  # whose outlines still leave room for the colours
_TREE_FLATNESS = 0.85  # the share of equal neighbours in a tree's lattice, at least
_FOREST_FLATNESS = 0.02  # likewise in a forest's; a smooth fit has none
_RAGGED_LEVELS = 4  # more of a forest's lines would tangle
_SPECKS_ACROSS = 64  # what is smaller than this part of a side is a speck


def filled_contours(ax: Axes | None) -> QuadContourSet | None:
    """Return the contours of the first model on the Axes, if it has some."""
    models = recall(ax, MODELS)
    return next((m for m in models if isinstance(m, QuadContourSet)), None)


class LevelLinePicture(Picture):
    """Later models as labelled lines, at the levels of the first one's contours."""

    def draw(self) -> list[Key]:
        return [self._draw_lines(fit, self.request.style) for fit in self.fits]

    def _draw_lines(self, fit: Regression, user: Style) -> Key:
        """Draw one fit. Legends take no contours, so an empty line stands for it."""
        canvas = self.canvas
        chosen = self.request.looks[fit].color
        style: Style = {
            "color": "black" if chosen is None else chosen,
            "linestyle": canvas.next_look(-1).linestyle,  # the filled one has used none
            "linewidth": 0.7 * canvas.line_width,
        } | user
        key = canvas.line(np.empty(0), np.empty(0), **style)

        x, y, z = _lattice(fit)
        filled = cast(QuadContourSet, filled_contours(canvas.ax))
        levels = np.asarray(filled.levels)
        if self.fits.shows_classes:  # whose steep sides would bury each other's lines
            levels = np.array([0.5])
        if _is_ragged(z):
            z, levels = _decluttered(z, levels)
            self.sentences.append("Ragged level lines are smoothed by a median filter.")
        color = style["color"]
        width = style["linewidth"]
        lines = canvas.ax.contour(x, y, z, levels, colors=[color])
        lines.set(linewidth=width, linestyle=style["linestyle"], zorder=1.9)
        self._add(fit, lines)
        self.sentences.append("Labelled lines are the levels of each later fit.")

        halo = withStroke(linewidth=width + 1, foreground="white")
        for artist in (lines, *canvas.label_levels(lines, color)):
            artist.set_path_effects([halo])  # shows on both ends of the colour scale
        return [key]

    def _add(self, fit: Regression, lines: QuadContourSet) -> None:
        """Count some contours as a model of the Axes, and frame their window."""
        self.drawn.contours_ = self.drawn.contours_ or lines
        self.canvas.add_model(lines)
        self.canvas.frame([scale.limits for scale in fit._frame], fit.grid)
        self.obey_limits()


class ContourPicture(LevelLinePicture):
    """The first model in filled levels, which span the first models of all panels."""

    @staticmethod
    def checked(style: Style) -> Style:
        """Refuse unknown keywords, of which `contourf` only warns after drawing."""
        unknown = sorted(style.keys() - _KEYWORDS)
        if unknown:
            raise TypeError(
                f"Got the keyword {unknown[0]!r}, which is neither an option here nor "
                f"one of filled contours: {', '.join(_KEYWORDS)}."
            )
        check_choice("extend", style.get("extend"), Extend)
        mpl.colormaps.get_cmap(style.get("cmap", "viridis"))
        return {key: value for key, value in style.items() if value is not None}

    def draw(self) -> list[Key]:
        canvas = self.canvas
        fit, *later = self.fits
        style = _with_levels(self.request.firsts, self.request.style)
        filled = canvas.ax.contourf(*_lattice(fit), **style)
        self._add(fit, filled)
        if "alpha" not in style:  # outlines close the seams between bands
            filled.set(edgecolor="face", linewidth=0.3, antialiased=True)
            thin_contours(canvas.ax, filled)

        self._draw_rows(fit, filled)
        splits = _splits(fit)
        if splits:
            self.drawn.splits_ = canvas.lines(splits, color="white", lw=0.6, zorder=1)
            self.sentences.append("White lines outline the leaves of a tree-like fit.")

        # Legends take no contours, so an empty patch stands for them.
        key = Rectangle((0, 0), 0, 0, facecolor=filled.cmap(0.5), linewidth=0)
        canvas.ax.add_artist(key)
        return [[key], *(self._draw_lines(other, {}) for other in later)]

    def _draw_rows(self, fit: Regression, filled: QuadContourSet) -> None:
        """Draw the rows in the colour of their y; those of `test` as rings."""
        canvas = self.canvas
        if len(fit.rows):
            own: Style = {"c": fit.observed, "cmap": filled.cmap, "norm": filled.norm}
            if has_filled_marker(self.request.scatter_kwargs or {}):
                own["edgecolor"] = "white"
                own["linewidth"] = marker_width(canvas.ax, self.crowd) / 9
            self.add_rows(fit.points, Mark(canvas.ink), fit.rows, **own)
            self.sentences.append(
                "Points share the fit's colour scale, and its end colours beyond it."
            )
        self.add_test_rows(
            fit.test_points,
            Mark(canvas.ink, size=1.25),
            edgecolor=filled.to_rgba(fit.test_observed),
            facecolor="white",
            linewidth=1.0,
        )


def draw_contour_bar(
    panels: list[Axes], filled: QuadContourSet, label: str
) -> Colorbar:
    # On a log scale, matplotlib would number only the powers of ten.
    numbers = "%g" if isinstance(filled.norm, LogNorm) else None
    return add_colorbar(filled, panels, label=literal(label), format=numbers)


def _splits(fit: Regression) -> list[Points]:
    """Outline the flat parts of a fit that has few, by marching squares.

    Two leaves of a tree may fall into one band of colour, which hides their split.
    """
    x, y, z = _lattice(fit)
    leaves = np.unique(z[~np.isnan(z)])
    if len(leaves) > _MOST_LEAVES or _flat_share(z) < _TREE_FLATNESS:
        return []
    outlines: list[Points] = []
    for leaf in leaves:
        tracer = contourpy.contour_generator(x, y, np.where(z == leaf, 1.0, 0.0))
        outlines += map(np.asarray, tracer.lines(0.5))
    return outlines


def _flat_share(z: Floats) -> float:
    """Return the share of neighbours that are equal, along the axis with fewer."""
    return min(np.mean(np.diff(side) == 0) for side in (z, z.T))


def _is_ragged(z: Floats) -> bool:
    """Whether a lattice has many small flat parts, as a forest's has, and no holes."""
    has_many = len(np.unique(z)) > _MOST_LEAVES
    return has_many and _flat_share(z) >= _FOREST_FLATNESS and not np.isnan(z).any()


def _decluttered(z: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Calm a forest's ragged lines: a median filter for specks, and fewer levels."""
    low, high = extremes(z)
    inner = levels[(levels > low) & (levels < high)]
    step = max(1, math.ceil(len(inner) / _RAGGED_LEVELS))
    start = (len(inner) - 1) % step // 2  # which centres those that are kept
    kept = inner[start::step] if len(inner) else levels
    reach = len(z) // _SPECKS_ACROSS
    return ndimage.median_filter(z, size=2 * reach + 1), kept


def _with_levels(fits: FitSet, style: Style) -> Style:
    """Choose round levels that span some fits, unless the user has listed them.

    The points have no say, since a few outliers would flatten the fit to one colour.
    """
    norm = style.get("norm")
    is_log = norm == "log" or isinstance(norm, LogNorm)
    fitted = fits.prediction
    seen = [y for fit in fits for y in (fit.observed, fit.test_observed)]
    values = np.concatenate([fitted, *seen])
    if is_log:
        fitted = fitted[fitted > 0]
        values = values[values > 0]

    levels = style.get("levels", _LEVELS)
    if np.ndim(levels) == 0:
        low, high = extremes(fitted)
        choose = _log_levels if is_log else _even_levels
        levels = choose(levels, style.get("vmin", low), style.get("vmax", high))

    # Whatever the levels leave out takes the end colours, rather than none.
    low, high = extremes(values)
    extend = _EXTENDS[low < levels[0], high > levels[-1]]
    own: Style = {"cmap": "viridis", "zorder": 0.9, "extend": extend}
    return own | style | {"levels": levels}


def _even_levels(most: int, low: float, high: float) -> Floats:
    """Return round levels that enclose `low` and `high`, in up to `most` steps."""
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
    """Return x, y and the prediction, each as a square array."""
    return [values.reshape(fit.shape) for values in (*fit.grid.T, fit.prediction)]
