"""Shading each region by the model's confidence, and the colorbar for that."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import QuadMesh
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, ListedColormap, Normalize, to_rgb
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch

from fitplot._core.types import Floats, Label
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.style import Color
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.display.partition import FILL_ZORDER
from fitplot.boundary.overlays import Grid
from fitplot.boundary.result import Boundary

_DEEPEST = 0.42  # of the class's colour, so that its points still stand out


class ShadeKey(ScalarMappable):
    """The scale of the shading. Its colorbar gets a stripe in each class's colour."""

    def __init__(self, ax: Axes, norm: Normalize, ramps: list[Colormap]) -> None:
        self._bar: Colorbar | None = None
        super().__init__(norm, ramps[0])
        self.axes, self.ramps = ax, ramps  # a colorbar takes its room from `axes`
        self.default_bar: Colorbar | None = None

    @property
    def colorbar(self) -> Colorbar | None:
        return self._bar

    @colorbar.setter
    def colorbar(self, bar: Colorbar | None) -> None:
        """Make way for a bar that the user adds, which may serve all the panels."""
        self._bar = bar
        for key in _keys_with_default_bars(self.axes) if bar else ():
            _remove_default_bar(key)

    def paint(self) -> None:
        """Stripe the bar before a draw, since a later panel may widen the scale."""
        if (bar := self.colorbar or self.default_bar) is None:
            return
        (low, high), painted = self.get_clim(), recall(bar.ax, "stripes")
        if (self, high) in painted.values():
            return
        for earlier in painted:
            earlier.remove()
        depths = np.linspace(0, 1, 256)
        colors = np.stack([ramp(depths) for ramp in self.ramps], axis=1)
        edges = [np.linspace(0, 1, len(self.ramps) + 1), np.linspace(low, high, 257)]
        if bar.orientation == "horizontal":
            colors, edges = colors.swapaxes(0, 1), edges[::-1]
        stripes = bar.ax.pcolormesh(*edges, colors, rasterized=True)
        remember(bar.ax, "stripes", stripes, (self, high))


def draw_shading(
    canvas: Canvas, grid: Grid, regions: dict[Label, PathPatch], looks: Looks
) -> ShadeKey:
    """Shade each region in its own colour."""
    norm = Normalize(0, 1) if grid.is_probability else _score_norm(canvas, grid)
    ramps = {k: _ramp(canvas, looks[k].color, grid.is_probability) for k in regions}
    key = ShadeKey(canvas.ax, norm, [*ramps.values()])
    for label in filter(grid.values.__contains__, regions):
        image = _image(canvas.ax, grid.x, grid.y, grid.values[label].T)
        image.set(cmap=ramps[label], norm=norm, zorder=FILL_ZORDER + 0.05)
        image.set_clip_path(regions[label])
        image.set_clip_box(canvas.ax.bbox)
        if not grid.is_probability:
            remember(canvas.ax, "scores", image)
    remember(canvas.ax, "refresh", canvas.ax.patch, key.paint)
    return key


def _image(ax: Axes, x: Floats, y: Floats, values: Floats) -> AxesImage | QuadMesh:
    """Interpolate values between the nodes of a grid."""
    if not all(np.allclose(np.diff(v), v[1] - v[0], rtol=1e-3, atol=0) for v in (x, y)):
        # It was computed for a log axis, so it is evenly spaced only on the page.
        return ax.pcolormesh(x, y, values, shading="gouraud", rasterized=True)
    dx, dy = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    extent = (x[0] - dx, x[-1] + dx, y[0] - dy, y[-1] + dy)
    image = AxesImage(ax, origin="lower", extent=extent, interpolation="bilinear")
    image.set_data(values)
    remember(ax, "postscript", ax.add_image(image), {"interpolation": "none"})
    return image


def draw_colorbar(key: ShadeKey, grid: Grid, boundary: Boundary) -> Colorbar:
    """Add a bar; or take over the Axes' earlier one, which outlives `ax.clear`."""
    ax, plain = key.axes, ScalarMappable(key.norm, key.cmap)
    earlier = [other for other in _keys_with_default_bars(ax) if other.axes is ax]
    if earlier:
        bar, earlier[0].default_bar = earlier[0].default_bar, None
        bar.update_normal(plain)
    else:
        aspect = max(8, 32 / max(2, len(key.ramps)))
        bar = ax.figure.colorbar(plain, ax=ax, pad=0.03, aspect=aspect)
    what = "Probability" if grid.is_probability else "Score"
    bar.set_label(f"{what} of the predicted class")
    if grid.is_probability:  # start at the least that a winner has, such as a half
        x, y = np.meshgrid(grid.x, grid.y, indexing="ij")
        least = min(
            np.nanmin(values[shapely.contains_xy(region, x, y)], initial=0.5)
            for label, values in grid.values.items()
            for region in [boundary._shapes.as_vectors.regions.get(label)]
        )
        bar.ax.set_ylim(np.floor(10 * least + 0.01) / 10, 1)
    key.default_bar = bar
    remember(bar.ax, "bar", bar.ax.patch, key)
    return bar


def remove_stale_bar(ax: Axes) -> None:
    """Remove a bar of ours whose shading `ax.clear` has wiped out."""
    for key in _keys_with_default_bars(ax):
        if key.axes is ax and ax.patch not in recall(ax, "refresh"):
            _remove_default_bar(key)


def _remove_default_bar(key: Any) -> None:
    """With no layout engine, the bar has a column of a grid, which is closed up."""
    cell, newest = key.default_bar.ax.get_subplotspec(), key.axes.figure.axes[-1]
    if cell and newest.get_subplotspec():  # or the user's bar has moved the panels
        cell.get_gridspec().set_width_ratios([1, 1e-9])
        for panel in key.axes, newest:
            panel.set_subplotspec(panel.get_subplotspec())
    key.default_bar.remove()
    key.default_bar = None


def _keys_with_default_bars(ax: Axes) -> list[Any]:
    panels = ax.figure.figure.axes  # of the whole figure, also in a subfigure
    return [key for panel in panels for key in recall(panel, "bar").values()]


def _score_norm(canvas: Canvas, grid: Grid) -> Normalize:
    """Return the scale that all the figure's panels of scores share, widened to fit."""
    most = float(np.nanmax(list(grid.values.values())))
    panels = canvas.ax.figure.figure.axes
    norms = (image.norm for panel in panels for image in recall(panel, "scores"))
    norm = next(norms, Normalize(0, most))
    norm.vmax = max(most, norm.vmax or 0)
    return norm


def _ramp(canvas: Canvas, color: Color, is_probability: bool) -> Colormap:
    """Most of a probability's ramp goes to the upper half, where winners lie."""
    depths = np.linspace(0, 1, 256)[:, None] ** (3 if is_probability else 0.7)
    paper = np.array(canvas.paper)
    return ListedColormap(paper + (0.03 + _DEEPEST * depths) * (to_rgb(color) - paper))
