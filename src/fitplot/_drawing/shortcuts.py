"""Sparing matplotlib work that it repeats for each class. No picture changes."""

from functools import cache, partial
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.legend import Legend
from matplotlib.offsetbox import OffsetBox


def add(ax: Axes, artist: Artist) -> None:
    """Add an artist, without visiting its vertices to find the limits."""
    if isinstance(artist, Collection):
        ax.add_collection(artist, autolim=False)
    else:
        ax.add_artist(artist)
    if artist.get_clip_path() is None:
        artist.set_clip_box(ax.bbox)  # vector files repeat each box that is not shared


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
