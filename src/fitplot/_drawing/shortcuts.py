"""Sparing matplotlib work that it repeats. No picture changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache, wraps
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection
from matplotlib.legend import Legend
from matplotlib.offsetbox import OffsetBox
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform, TransformedPath

_NO_CLIP = TransformedPath(Path.unit_rectangle(), IdentityTransform())


def add(ax: Axes, artist: Artist) -> None:
    """Add an artist; only points are visited to find the limits.

    All share one clip box. matplotlib would make one each, which vector files repeat.
    """
    if shares := isinstance(ax.patch, Rectangle) and not artist.get_clip_path():
        artist.set_clip_path(_NO_CLIP)
    if isinstance(artist, Collection):
        ax.add_collection(artist, autolim=isinstance(artist, PathCollection))
    else:
        ax.add_artist(artist)
    if shares:
        artist.set_clip_path(None)
        artist.set_clip_box(ax.bbox)


@contextmanager
def keeping_view(ax: Axes) -> Iterator[None]:
    """Keep the view, which must be final, from being found anew for each collection."""
    ax.get_xlim(), ax.get_ylim()  # settles any pending autoscaling
    was_on = ax.get_autoscalex_on(), ax.get_autoscaley_on()
    ax.set_autoscale_on(False)
    try:
        yield
    finally:
        ax.get_xlim()  # and drops what the collections have asked for
        ax.set_autoscalex_on(was_on[0])
        ax.set_autoscaley_on(was_on[1])


def copy_ticks(axis: Any, n: int) -> None:
    """Give an axis `n` ticks. matplotlib would build each, then copy the first."""
    ticks = axis.majorTicks
    if (
        not ticks
        or ticks[0].label1.get_bbox_patch()
        or ticks[0].label2.get_bbox_patch()
    ):
        return  # copies would share the box
    while len(ticks) < n:
        tick = copy(ticks[0])
        tick.stale_callback = ticks[0].stale_callback
        for name in ("tick1line", "tick2line", "gridline", "label1", "label2"):
            setattr(tick, name, copy(getattr(tick, name)))
        for label in (tick.label1, tick.label2):
            label.set_fontproperties(label.get_fontproperties())  # which copies them
        ticks.append(tick)


def measure_once_a_draw(legend: Legend) -> None:
    """Keep the legend's five levels of boxes from each measuring all the text."""
    legend.__class__ = _MeasuredOnce  # `Axes.legend` takes no class


class _MeasuredOnce(Legend):
    @wraps(Legend.draw)  # which tells matplotlib that it may be rasterized
    def draw(self, renderer: Any) -> None:
        with remembering(self.findobj(OffsetBox), "get_bbox"):
            super().draw(renderer)


@contextmanager
def remembering(artists: list[Any], method: str) -> Iterator[None]:
    """Let each artist work out the answer of a method only once."""
    for artist in artists:
        setattr(artist, method, cache(getattr(artist, method)))
    try:
        yield
    finally:
        for artist in artists:
            delattr(artist, method)
