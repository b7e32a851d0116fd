"""Sparing matplotlib work that it repeats for each class. No picture changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection
from matplotlib.legend import Legend
from matplotlib.offsetbox import OffsetBox


def add(ax: Axes, artist: Artist) -> None:
    """Add an artist; only points are visited to find the limits."""
    if isinstance(artist, Collection):
        ax.add_collection(artist, autolim=isinstance(artist, PathCollection))
    else:
        ax.add_artist(artist)
    if artist.get_clip_path() is None:
        artist.set_clip_box(ax.bbox)  # vector files repeat each box that is not shared


@contextmanager
def autoscaling_once(ax: Axes) -> Iterator[None]:
    """Find the view after all collections are added, and not again for each."""
    ax.get_xlim(), ax.get_ylim()  # settles any pending autoscaling
    was_on = ax.get_autoscalex_on(), ax.get_autoscaley_on()
    ax.set_autoscale_on(False)
    try:
        yield
    finally:
        ax.set(autoscalex_on=was_on[0], autoscaley_on=was_on[1])


def measure_once_a_draw(legend: Legend) -> None:
    """Keep the legend's five levels of boxes from each measuring all the text."""
    legend.__class__ = _MeasuredOnce  # `Axes.legend` takes no class


class _MeasuredOnce(Legend):
    @wraps(Legend.draw)  # which tells matplotlib that it may be rasterized
    def draw(self, renderer: Any) -> None:
        boxes: list[Any] = self.findobj(OffsetBox)
        for box in boxes:
            box.get_bbox = cache(box.get_bbox)
        try:
            super().draw(renderer)
        finally:
            for box in boxes:
                del box.get_bbox
