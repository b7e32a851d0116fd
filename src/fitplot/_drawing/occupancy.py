"""Where on an Axes something is drawn."""

from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection

_MOST_POINTS = 4000  # from each artist
_STEP = 0.02  # along lines, as a share of the Axes
_COVERABLE = "fitplot_coverable"


def allow_cover(artist: Artist) -> None:
    """Let a legend lie over this artist rather than leave the Axes."""
    setattr(artist, _COVERABLE, True)


def occupied(ax: Axes) -> tuple[np.ndarray, np.ndarray]:
    """Sample what is drawn: Axes coordinates, and how much hiding each would cost."""
    ax.get_xlim(), ax.get_ylim()  # settles any pending autoscaling
    to_axes = ax.transAxes.inverted()
    points, weights = [np.empty((0, 2))], [np.empty(0)]
    for artist, pixels, is_line in _drawn(ax):
        sample = to_axes.transform(pixels)
        sample = _along(sample) if is_line else sample
        points.append(sample[np.isfinite(sample).all(axis=1)])
        weight = 1e-4 if hasattr(artist, _COVERABLE) else 1.0
        weights.append(np.full(len(points[-1]), weight))
    return np.concatenate(points), np.concatenate(weights)


def _drawn(ax: Axes) -> Iterator[tuple[Artist, np.ndarray, bool]]:
    for line in ax.lines:
        xy = _sample(np.asarray(line.get_xydata()))
        yield line, line.get_transform().transform(xy), line.get_linestyle() != "None"
    for group in ax.collections:
        if isinstance(group, PathCollection):
            xy = _sample(np.asarray(group.get_offsets()))
            yield group, group.get_offset_transform().transform(xy), False
        elif isinstance(group, LineCollection | PolyCollection):
            paths = group.get_paths()
            gap = np.full((1, 2), np.nan)
            some = [
                np.asarray(path.vertices) for path in paths[:: len(paths) // 40 + 1]
            ]
            xy = np.vstack([gap, *(part for xy in some for part in (_sample(xy), gap))])
            yield group, group.get_transform().transform(xy), True
    for text in ax.texts:
        if text.get_text() and text.get_gid() is None:
            yield text, text.get_window_extent().corners(), True


def _sample(xy: np.ndarray) -> np.ndarray:
    return xy[:: len(xy) // _MOST_POINTS + 1]


def _along(vertices: np.ndarray) -> np.ndarray:
    """Space points evenly along a line, so that long straight stretches count.

    The line may have gaps of NaN, and the ends of all its parts count too.
    """
    lengths = np.hypot(*np.diff(vertices, axis=0).T)
    is_drawn = np.isfinite(lengths)
    distance = np.append(0, np.where(is_drawn, lengths, 0).cumsum())
    if not is_drawn.any():
        return vertices
    stops = np.linspace(
        0, distance[-1], int(min(distance[-1] / _STEP, _MOST_POINTS)) + 2
    )
    evenly = np.column_stack([np.interp(stops, distance, v) for v in vertices.T])
    return np.vstack([evenly, vertices[np.diff(np.r_[False, is_drawn, False])]])
