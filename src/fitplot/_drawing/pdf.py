"""Writing shapes to a PDF to a thousandth of a point, which is smaller and quicker."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

_LONG = 100  # vertices, below which rounding costs more than it saves


def terse(renderer: Any, artist: Artist) -> Any:
    """Return a renderer for the artist: a `_Terse` one if it goes into a PDF."""
    is_pdf = hasattr(getattr(renderer, "file", None), "markerObject")
    return _Terse(renderer) if is_pdf and not artist.get_rasterized() else renderer


class _Terse:
    def __init__(self, renderer: Any) -> None:
        self._renderer = renderer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._renderer, name)

    def draw_path(self, gc: Any, path: Any, to_page: Any, face: Any = None) -> None:
        if len(path) > _LONG:
            path = Path(to_page.transform(path.vertices).round(3), path.codes)
            to_page = IdentityTransform()
        self._renderer.draw_path(gc, path, to_page, face)

    def draw_path_collection(
        self, gc: Any, to_page: Any, paths: Any, sizes: Any, *looks: Any, **more: Any
    ) -> None:
        """Write lines, which must look alike, as one path. Markers have `sizes`."""
        if len(paths) > 1 and not len(sizes):
            paths = [Path.make_compound_path(*paths)]
        self._renderer.draw_path_collection(gc, to_page, paths, sizes, *looks, **more)

    def draw_markers(
        self, gc: Any, shape: Path, size: Any, places: Path, to_page: Any, face: Any
    ) -> None:
        """Write all markers at once. matplotlib takes a dozen calls for each."""
        self.check_gc(gc, face)
        pen = gc.get_linewidth(), gc.get_joinstyle(), gc.get_capstyle()
        name = self.file.markerObject(shape, size, gc.fill(face), gc.stroke(), *pen)
        xy = to_page.transform(places.vertices)
        page = 72 * np.array([self.file.width, self.file.height])
        xy = xy[((xy >= 0) & (xy <= page)).all(axis=1)]
        one = b"q 1 0 0 1 %.3f %.3f cm " + name.pdfRepr() + b" Do Q\n"
        self.file.write(one * len(xy) % tuple(xy.ravel().tolist()))
