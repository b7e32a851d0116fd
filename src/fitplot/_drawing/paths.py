"""Polygons and lines as few artists, which stay true on any scale of the axes."""

from collections.abc import Sequence
from functools import wraps
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from matplotlib.collections import LineCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from fitplot._drawing.pdf import terse

_MOST_PATHS = 100  # each path costs time to save, so more lines share paths
_BEND = 0.05  # in pixels


class RegionPatch(PathPatch):
    """A patch whose straight edges bend as they should on a log axis."""

    def get_path(self) -> Path:
        return _bent(super().get_path(), self.axes)

    @wraps(PathPatch.draw)  # which tells matplotlib that it may be rasterized
    def draw(self, renderer: Any) -> None:
        super().draw(terse(renderer, self))


class BorderLines(LineCollection):
    """Lines that bend as they should on a log axis."""

    def get_paths(self) -> list[Path]:
        paths = super().get_paths()
        if self.get_path_effects():  # some of which fail at a gap
            paths = [Path(line) for line in self.get_segments()]
        return [_bent(path, self.axes) for path in paths]

    @wraps(LineCollection.draw)
    def draw(self, renderer: Any) -> None:
        looks = self.get_edgecolor(), self.get_linewidth(), self.get_linestyle()
        are_alike = all(len(look) == 1 for look in looks)  # type: ignore[arg-type]
        super().draw(terse(renderer, self) if are_alike else renderer)

    def get_segments(self) -> list[np.ndarray]:
        """Return each line's vertices, though several may share a path."""
        paths = [np.asarray(path.vertices) for path in super().get_paths()]
        parts = (
            p for xy in paths for p in np.split(xy, np.isnan(xy[:, 0]).nonzero()[0])
        )
        return [part[~np.isnan(part[:, 0])] for part in parts if len(part)]


def region_paths(regions: Sequence[Any]) -> list[Path]:
    """Make one compound path of each region, whose holes wind against their shells."""
    rings = shapely.get_rings(shapely.get_parts(regions))
    vertices, sizes = shapely.get_coordinates(rings), shapely.get_num_points(rings)
    codes, stops = np.full(len(vertices), Path.LINETO), sizes.cumsum()
    codes[stops - sizes], codes[stops - 1] = Path.MOVETO, Path.CLOSEPOLY
    bounds = pairwise([0, *shapely.get_num_coordinates(regions).cumsum()])
    return [Path(vertices[a:b], codes[a:b]) for a, b in bounds]


def line_segments(borders: Sequence[Any]) -> list[np.ndarray]:
    """Return each line's vertices; of many lines, several at a time with gaps."""
    lines = shapely.get_parts(list(borders))
    if not len(lines):
        return []
    vertices, line = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(np.diff(line)) + 1
    if len(lines) <= _MOST_PATHS:
        return np.split(vertices, starts)
    gaps = starts + np.arange(len(starts))
    return np.split(np.insert(vertices, starts, np.nan, axis=0), gaps[199::200])


def _bent(path: Path, ax: Any) -> Path:
    """Halve the pieces that are straight in the data but not on the page."""
    if ax is None or ax.transScale.is_affine:
        return path
    vertices, codes = np.asarray(path.vertices), path.codes
    for _ in range(24):
        middles = (vertices[1:] + vertices[:-1]) / 2
        ends, centres = (
            ax.transData.transform(vertices),
            ax.transData.transform(middles),
        )
        (dx, dy), (x, y) = np.diff(ends, axis=0).T, (centres - ends[:-1]).T
        bends = np.abs(dx * y - dy * x) > _BEND * np.hypot(dx, dy)
        if codes is not None:
            bends &= np.asarray(codes)[1:] != Path.MOVETO
        after = np.flatnonzero(bends) + 1
        if not len(after):
            break
        vertices = np.insert(vertices, after, middles[bends], axis=0)
        codes = None if codes is None else np.insert(codes, after, Path.LINETO)
    return Path(vertices, codes)
