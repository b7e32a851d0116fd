"""The legend key of a filled class, as one artist: two take twice as long to save."""

from collections.abc import Sequence
from functools import wraps
from typing import Any

import numpy as np
from matplotlib.legend import Legend
from matplotlib.legend_handler import HandlerTuple
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from fitplot._drawing.markers import Markers


class KeyHandler(HandlerTuple):
    """Draws layers over each other, and a marker on a box as a `_MarkedBox`."""

    def create_artists(self, legend: Any, layers: Any, *place: Any) -> Sequence[Any]:
        layers = layers.layers if isinstance(layers, _MarkedBox) else layers
        if tuple(map(type, layers)) != (Rectangle, Markers):
            return super().create_artists(legend, layers, *place)
        left, low, width, height, _, transform = place
        box = Bbox.from_bounds(-left, -low, width, height)
        key = _MarkedBox(Path(box.corners()[[0, 2, 3, 1, 0]], closed=True))
        self.update_prop(key, layers[0], legend)
        key.set_transform(transform)
        key.mark(layers, legend.markerscale, (width / 2 - left, height / 2 - low))
        return [key]


class _MarkedBox(PathPatch):
    def mark(self, layers: Any, scale: float, centre: tuple[float, float]) -> None:
        """Copy the look of the upper layer's markers. Lengths are in points."""
        self.layers, points = layers, layers[1]
        shape, width = points.get_paths()[0], scale * np.sqrt(points.get_sizes()[0])
        self._marker = Path(shape.vertices * width + centre, shape.codes)
        self._face, self._rim = points.get_facecolor()[0], points.get_edgecolor()[0]
        self._rim_width = points.get_linewidth()[0]

    @wraps(PathPatch.draw)  # which tells matplotlib that it may be rasterized
    def draw(self, renderer: Any) -> None:
        super().draw(renderer)
        if self.get_visible():
            pen = renderer.new_gc()
            pen.set_foreground(tuple(self._rim), isRGBA=True)
            pen.set_linewidth(self._rim_width)
            pen.set_snap(False)
            renderer.draw_path(
                pen, self._marker, self.get_transform(), tuple(self._face)
            )
            pen.restore()


# So that a legend which is made from another's keys has their markers too.
Legend.update_default_handler_map({_MarkedBox: KeyHandler()})
