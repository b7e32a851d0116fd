"""Shading each region by the model's confidence, and the colorbar for that."""

from collections.abc import Iterable
from typing import cast

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import QuadMesh
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, ListedColormap, Normalize, to_rgb
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.transforms import Bbox

from fitplot._core.arrays import first_of
from fitplot._core.types import Floats, Label
from fitplot._draw.axes import POINTS_PER_INCH
from fitplot._draw.canvas import Canvas
from fitplot._draw.colorbar import SCALES, add_colorbar
from fitplot._draw.memory import IN_POSTSCRIPT, REFRESHERS, Register, recall, remember
from fitplot._draw.style import Color
from fitplot._draw.text import label_font, text_width
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.display.regions import FILL_ZORDER
from fitplot.boundary.overlays import ValueGrid
from fitplot.boundary.result import Boundary

_SHADING_ZORDER = FILL_ZORDER + 0.05  # over the fills, and under the hatches
_PALEST = 0.03  # of the class's colour, so that a region is never blank
_DEEPEST = 0.42  # likewise, so that its points still stand out
_N_DEPTHS = 256
_UNEVEN = 1e-3  # steps that differ by this share would visibly shift an image
_STRIPE = 7  # points of a bar's width for each class
_MOST_FULL_STRIPES = 4  # more share the width of so many
_BAR_GAP = 0.03  # of the panels' width
# A ramp is steepest where the winners' values lie: near 1, or for scores near 0.
_PROBABILITY_POWER = 3
_SCORE_POWER = 0.7


class ShadeKey(ScalarMappable):
    """The scale of the shading. Its colorbar gets a stripe in each class's colour."""

    def __init__(
        self,
        ax: Axes,
        boundary: Boundary,
        grid: ValueGrid,
        norm: Normalize,
        ramps: dict[str, Colormap],
    ) -> None:
        self._bar: Colorbar | None = None
        super().__init__(norm, first_of(ramps.values()))
        self.axes = ax  # a colorbar takes its room from this
        self.ramps = ramps  # by the name of the class
        self.is_probability = grid.is_probability
        self.noun = boundary._noun
        self._grid = grid
        self._shapes = boundary._shapes

    @property
    def colorbar(self) -> Colorbar | None:
        return self._bar

    @colorbar.setter
    def colorbar(self, bar: Colorbar | None) -> None:
        """Let a user's bar replace ours, on all the panels that it is true of."""
        self._bar = bar
        if bar is None:
            return
        for default, key in _default_bars(self.axes):
            if key.axes is self.axes or (key.is_probability and self.is_probability):
                _remove(default, key.axes)

    def paint_users_bar(self) -> None:
        """Stripe it before a draw, since it was not yet built when it was set."""
        if self.colorbar and not recall(self.colorbar.ax, _STRIPES):
            _paint(self.colorbar, self.ramps.values())

    def least_winning(self) -> float:
        """Return the least probability of a class in its own region; at most a half."""
        regions = self._shapes.as_vectors.regions
        x, y = np.meshgrid(self._grid.x, self._grid.y, indexing="ij")
        least = 0.5
        for label, values in self._grid.values.items():
            is_own = shapely.contains_xy(regions.get(label), x, y)
            least = np.nanmin(values[is_own], initial=least)
        return least


# On the Axes of a colorbar: its stripes, and, if we added it, the key that it shows.
_STRIPES: Register[QuadMesh, None] = Register("stripes")
_DEFAULT_BAR: Register[Artist, tuple[Colorbar, ShadeKey]] = Register("bar")


def draw_shading(
    canvas: Canvas,
    boundary: Boundary,
    peers: Iterable[Boundary],
    regions: dict[Label, PathPatch],
    looks: Looks,
) -> ShadeKey | None:
    """Shade each region in its own colour, if asked. `peers` share one scale."""
    grid = boundary._overlays.shading
    if grid is None or not regions:
        return None
    top = 1.0
    if not grid.is_probability:
        grids = filter(None, (peer._overlays.shading for peer in peers))
        top = max(own.greatest for own in grids)

    ax = canvas.ax
    norm = Normalize(0, top)
    ramps = {}
    for label, region in regions.items():
        look = looks[label]
        ramp = ramps[look.name] = _ramp(canvas, look.color, grid)
        if label in grid.values:
            image = _image(ax, grid.x, grid.y, grid.values[label].T)
            image.set(cmap=ramp, norm=norm, zorder=_SHADING_ZORDER)
            image.set(clip_path=region, clip_box=ax.bbox)
    key = ShadeKey(ax, boundary, grid, norm, ramps)
    remember(ax, REFRESHERS, ax.patch, key.paint_users_bar)
    remember(ax, SCALES, ax.patch, key)
    return key


def _ramp(canvas: Canvas, color: Color, grid: ValueGrid) -> Colormap:
    """Go from the paper towards a colour."""
    power = _PROBABILITY_POWER if grid.is_probability else _SCORE_POWER
    depths = _PALEST + _DEEPEST * np.linspace(0, 1, _N_DEPTHS)[:, None] ** power
    paper = np.array(canvas.paper)
    return ListedColormap(paper + depths * (to_rgb(color) - paper))


def _image(ax: Axes, x: Floats, y: Floats, values: Floats) -> AxesImage | QuadMesh:
    """Interpolate `values` (y, x) between the nodes of a grid."""
    nodes = np.array([x, y])
    steps = np.diff(nodes)
    first_steps = steps[:, :1]
    if not np.allclose(steps, first_steps, rtol=_UNEVEN, atol=0):
        # It was computed for a log axis, so it is evenly spaced only on the page.
        return ax.pcolormesh(x, y, values, shading="gouraud", rasterized=True)
    # A node is the middle of its pixel.
    (left, right), (bottom, top) = nodes[:, [0, -1]] + first_steps * [-0.5, 0.5]
    extent = (left, right, bottom, top)
    image = AxesImage(ax, origin="lower", extent=extent, interpolation="bilinear")
    image.set_data(values)
    remember(ax, IN_POSTSCRIPT, ax.add_image(image), {"interpolation": "none"})
    return image


def draw_shade_bar(
    keys: Iterable[ShadeKey | None], panels: list[Axes]
) -> Colorbar | None:
    """Add the one bar of the panels, if any of them has a key to its shading.

    It shows probabilities if any panel has them. Otherwise it shows scores: as they
    are if all have one scale, and else as shares of each panel's greatest.
    """
    shaded = list(filter(None, keys))
    if not shaded:
        return None
    served = [key for key in shaded if key.is_probability] or shaded
    first = served[0]
    what = "Probability" if first.is_probability else "Score"
    norm = first.norm
    if len({key.get_clim() for key in served}) > 1:
        what = "Relative score"
        norm = Normalize(0, 1)
    scale = ScalarMappable(norm, first.cmap)
    ramps = {name: ramp for key in served for name, ramp in key.ramps.items()}

    # An earlier bar outlives `ax.clear`, so an animation's frames take it over.
    pixels = Bbox.union([ax.bbox for ax in panels]).height
    height = pixels / first.axes.figure.dpi * POINTS_PER_INCH
    earlier = [bar for bar, key in _default_bars(first.axes) if key.axes in panels]
    if earlier:
        bar = earlier[0]
        bar.update_normal(scale)
    else:
        width = _STRIPE * np.clip(len(ramps), 2, _MOST_FULL_STRIPES)
        bar = add_colorbar(scale, panels, pad=_BAR_GAP, aspect=height / width)
    remember(bar.ax, _DEFAULT_BAR, bar.ax.patch, (bar, first))

    label = f"{what} of the predicted {first.noun}"
    if text_width(label, label_font()) > height:
        label = f"{what} of the\npredicted {first.noun}"
    bar.set_label(label)
    _paint(bar, ramps.values())
    if first.is_probability:  # it starts at the tenth below any that is drawn
        least = min(key.least_winning() for key in served)
        bar.ax.set_ylim(np.floor(10 * least + 0.01) / 10, 1)
    return bar


def _paint(bar: Colorbar, ramps: Iterable[Colormap]) -> None:
    """Cover a bar with a stripe for each ramp."""
    for earlier in recall(bar.ax, _STRIPES):
        earlier.remove()
    # Indexed [depth, stripe, RGBA].
    colors = np.stack([ramp(np.arange(_N_DEPTHS)) for ramp in ramps], axis=1)
    across = np.linspace(0, 1, colors.shape[1] + 1)
    along = np.linspace(*bar.mappable.get_clim(), _N_DEPTHS + 1)
    if bar.orientation == "horizontal":
        mesh = along, across, colors.swapaxes(0, 1)
    else:
        mesh = across, along, colors
    stripes = bar.ax.pcolormesh(*mesh, rasterized=True)
    remember(bar.ax, _STRIPES, stripes, None)


def remove_stale_bar(ax: Axes) -> None:
    """Remove a bar of ours whose shading `ax.clear` has wiped out."""
    for bar, key in _default_bars(ax):
        if key.axes is ax and not recall(ax, SCALES):
            _remove(bar, ax)


def _remove(bar: Colorbar, ax: Axes) -> None:
    """Remove the bar of an Axes. With no layout engine, close up the column it had."""
    cell = bar.ax.get_subplotspec()
    newest = ax.figure.axes[-1]
    if cell and newest.get_subplotspec():  # or the user's bar has moved the panels
        cell.get_gridspec().set_width_ratios([1, 1e-9])
        # An Axes follows its grid only when it is given its cell again.
        for panel in ax, newest:
            panel.set_subplotspec(panel.get_subplotspec())  # type: ignore[arg-type]
    bar.remove()


def _default_bars(ax: Axes) -> list[tuple[Colorbar, ShadeKey]]:
    """List our bars on the whole figure, also in a subfigure or beside an inset."""
    every = [*ax.figure.figure.axes, *cast(list[Axes], ax.child_axes)]
    return [found for one in every for found in recall(one, _DEFAULT_BAR).values()]
