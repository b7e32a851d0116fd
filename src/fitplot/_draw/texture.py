"""Shapes too intricate for a vector file, which gets one image of them instead."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import LineCollection
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.transforms import Affine2D

from fitplot._draw.axes import size_in_points
from fitplot._draw.memory import remember
from fitplot._draw.shapes import PRINTER_DPI

_MOST_VERTICES = 55_000  # which take about 200 kB of a PDF


def flatten_if_intricate(
    ax: Axes, fills: Sequence[PathPatch], borders: LineCollection
) -> None:
    """Make a texture of very many vertices. Its borders would bury the points."""
    paths = [*(fill.get_path() for fill in fills), *borders.get_paths()]
    if fills and sum(map(len, paths)) > _MOST_VERTICES:
        borders.set_zorder(max(fill.get_zorder() for fill in fills))
        texture = _Texture(ax, [*fills, borders])
        remember(ax, "refresh", ax.add_artist(texture), texture.hide_shapes)


class _Texture(AxesImage):
    """Takes the place of some shapes while a PDF or SVG is written.

    `rasterized=True` would blur them to the figure's dpi. The image is made at each
    save, so it follows the limits, the size and any restyling.
    """

    def __init__(self, ax: Axes, shapes: list[PathPatch | LineCollection]) -> None:
        super().__init__(ax, interpolation="none", origin="upper", extent=(0, 1, 0, 1))
        self.set(transform=ax.transAxes, zorder=shapes[-1].get_zorder(), data=[[0]])
        self.set(in_layout=False, mouseover=False)
        self._ax, self._shapes, self._hidden = ax, shapes, shapes[:0]

    def hide_shapes(self) -> None:
        """Keep the shapes out of the draw that is starting, if it is to such a file."""
        from matplotlib.backends import backend_pdf, backend_svg  # slow to import

        files = backend_pdf.FigureCanvasPdf, backend_svg.FigureCanvasSVG
        if isinstance(self._ax.figure.canvas, files):
            # Not those that the user has since hidden, removed or moved.
            self._hidden = [
                shape
                for shape in self._shapes
                if shape.get_visible() and shape.axes and shape.zorder == self.zorder
            ]
            for shape in self._hidden:
                shape.set_visible(False)

    def draw(
        self, renderer: RendererBase, *arguments: object, **keywords: object
    ) -> None:
        """Draw the hidden shapes, whose turn has passed, and show them again."""
        shapes, self._hidden = self._hidden, []
        if not shapes:
            return
        for shape in shapes:
            shape.set_visible(True)
        ax = self._ax
        width, height = np.ceil(size_in_points(ax) / 72 * PRINTER_DPI).astype(int)
        page = RendererAgg(width, height, PRINTER_DPI)
        to_dots = ax.transScale + ax.transLimits + Affine2D().scale(width, height)
        for twin in map(copy, shapes):
            # Without anti-aliasing there are few colours, which compress well. But
            # a line then inks each dot that it touches, and so is a dot wider.
            own = np.max(twin.get_linewidth())
            twin.set_linewidth(max(own - 72 / PRINTER_DPI, own / 4))
            twin.set(transform=to_dots, clip_on=False, antialiased=False)
            twin.draw(page)
        self.set_data(np.asarray(page.buffer_rgba()))
        super().draw(renderer)
        self.set_data([[0]])  # frees the pixels
