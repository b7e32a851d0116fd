"""Sparing matplotlib work that it repeats for each class. No picture changes."""

from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection
from matplotlib.legend import Legend
from matplotlib.markers import MarkerStyle
from matplotlib.offsetbox import OffsetBox
from matplotlib.path import Path
from matplotlib.transforms import Bbox, IdentityTransform


class _Outline(Path):
    """A marker. matplotlib would solve for its curves' extremes thrice a draw."""

    def get_extents(self, transform: Any = None, **_: Any) -> Bbox:
        points = np.asarray(self.vertices)
        points = points if transform is None else transform.transform(points)
        return Bbox([points.min(axis=0), points.max(axis=0)])


def add(ax: Axes, artist: Artist) -> None:
    """Add an artist, without visiting its vertices to find the limits."""
    if isinstance(artist, Collection):
        ax.add_collection(artist, autolim=False)
    else:
        ax.add_artist(artist)
    if artist.get_clip_path() is None:
        artist.set_clip_box(ax.bbox)  # vector files repeat each box that is not shared


def scatter(
    ax: Axes, xy: np.ndarray, style: dict[str, Any], is_users: bool
) -> PathCollection:
    """Draw points in a `point_style`, which the user may have added to.

    The caller sees to the Axes' data limits.
    """
    if is_users or not (marker := MarkerStyle(style["marker"])).is_filled():
        return ax.scatter(*xy.T, **style)
    path = marker.get_path()
    points = PathCollection(
        [_Outline(marker.get_transform().transform(path.vertices), path.codes)],
        [style["s"]],
        offsets=xy,
        offset_transform=ax.transData,
        facecolors=[style["color"]],
        edgecolors=[style.get("edgecolor", style["color"])],
        linewidths=style["linewidth"],
        zorder=style["zorder"],
    )
    points.set_transform(IdentityTransform())
    points.set_rasterized(style["rasterized"])
    add(ax, points)
    return points


def measure_once_a_draw(legend: Legend) -> None:
    """Keep the legend's five levels of boxes from each measuring all the text."""
    legend.draw = partial(_draw_legend, legend)  # type: ignore[method-assign]


def _draw_legend(legend: Legend, renderer: Any) -> None:
    boxes: list[Any] = legend.findobj(OffsetBox)
    for box in boxes:
        box.get_bbox = cache(box.get_bbox)
    try:
        Legend.draw(legend, renderer)
    finally:
        for box in boxes:
            del box.get_bbox
