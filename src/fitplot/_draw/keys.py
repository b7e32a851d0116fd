"""A legend's entries, and the keys that stand for their artists."""

from collections.abc import Sequence
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fitplot._core.arrays import first_or
from fitplot._draw.paper import Paper
from fitplot._draw.placing import KeySize, Layout
from fitplot._draw.style import Style
from fitplot._draw.text import ZERO_WIDTH

_NO_KEY = KeySize(length=0, height=0.9)
_MARKER_KEY = KeySize(length=1.4, height=0.9)
_LINE_KEY = KeySize(length=2.0, height=0.9)
_HATCH_KEY = KeySize(length=2.6, height=1.7)  # a hatch needs room round its marker
_LEAST_MARKER = 0.5  # font sizes; the shape and colour of a smaller one would not show


class Entry(NamedTuple):
    """One row of a legend."""

    artist: Artist  # which bears the label, so that a plain `ax.legend()` works too
    wordings: Sequence[str]  # the same words in one or two layouts, the best first
    key: tuple[Artist, ...]  # drawn one over the other
    topic: str | None = None  # each is listed once
    explains: bool = False  # whether it says what the artists of any model are

    @property
    def label(self) -> str:
        return self.wordings[0]


def key_size(entries: Sequence[Entry]) -> KeySize:
    """Choose the smallest key that shows all the entries."""
    layers = [layer for entry in entries for layer in entry.key]
    if not any(layer.get_visible() for layer in layers):
        return _NO_KEY
    if any(map(_is_hatched, layers)):
        return _HATCH_KEY
    is_3d = getattr(entries[0].artist.axes, "name", "") == "3d"
    are_points = all(isinstance(entry.artist, PathCollection) for entry in entries)
    return _MARKER_KEY if is_3d or are_points else _LINE_KEY


def legend_arguments(entries: Sequence[Entry], layout: Layout) -> Style:
    """Return the keywords for matplotlib's `legend`, less those that place it."""
    has_points = any(isinstance(entry.artist, PathCollection) for entry in entries)
    height = layout.key.height
    sunk = 0.35 * (height - 0.7)  # matplotlib lowers a tall key, but not its marker
    return layout.style() | {
        "handles": [_merged(entry.key, layout) for entry in entries],
        "labels": layout.labels,
        "framealpha": 1.0,
        # With no frame, the keys of points would pass for data.
        "frameon": has_points or mpl.rcParams["legend.frameon"],
        "markerscale": 1.0,
        "numpoints": 1,
        "scatterpoints": 1,
        "scatteryoffsets": [0.5 - sunk / (height - sunk)],
    }


def polish(legend: Legend, font: float) -> None:
    """Make the frame, the texts and the keys of a new legend legible in print."""
    legend.get_frame().set_linewidth(0.5)
    for text in legend.get_texts():
        text.set_text(text.get_text().removeprefix(ZERO_WIDTH))
    least_area = (_LEAST_MARKER * font) ** 2
    for points in legend.findobj(PathCollection):
        points.set_sizes(np.maximum(points.get_sizes(), least_area))
    for patch in legend.findobj(Patch):
        if patch.get_hatch() and not patch.get_linewidth():
            patch.set_linewidth(0.4)  # or a few strokes would pass for a line's key


def neutral_key(paper: Paper, artist: Artist) -> Artist:
    """Return a key in ink, to stand for artists like this one in several colours."""
    key = Line2D([], [], linestyle="None", marker="o", color=paper.ink)
    match artist:
        case PathCollection():
            faces = np.reshape(artist.get_facecolor(), (-1, 4))[:, :3]
            face = "none" if np.allclose(faces, paper.paper) else paper.ink
            size = 0.75 * paper.marker_size
            key.set(markersize=size, markeredgewidth=0.6, markerfacecolor=face)
        case Collection() | Patch():  # a paler band gets a paler key
            *fill, alpha = np.ravel(artist.get_facecolor())[:4]
            depth = np.abs(np.subtract(fill, paper.paper)).max()
            grey = paper.tint(paper.ink, 0.8 * depth * alpha)
            return Patch(facecolor=grey, linewidth=0)
        case Line2D() if artist.get_linestyle() == "None":
            key.set_markersize(0.8 * artist.get_markersize())
        case _:
            key.update_from(artist)  # for its width and dashes
            key.set_color(paper.tint(paper.ink, 0.45))
    return key


def _is_hatched(artist: Artist) -> bool:
    return isinstance(artist, Patch) and bool(artist.get_hatch())


def _merged(key: tuple[Artist, ...], layout: Layout) -> tuple[Artist, ...]:
    """Turn a marker on a plain fill into one wide line with that marker.

    Of a key in layers, only the first reaches a legend built from `legend_handles`.
    """
    match key:
        case (LineCollection() as lines,) if not len(lines.get_edgecolor()):
            return (Line2D([], [], color="none"),)  # matplotlib's key needs a colour
        case (Patch() as fill, PathCollection() as points) if not fill.get_hatch():
            are_alike = points.get_array() is None and len(points.get_sizes()) == 1
            if are_alike:
                return (_marker_on_fill(points, fill, layout),)
    return key


def _marker_on_fill(points: PathCollection, fill: Patch, layout: Layout) -> Line2D:
    shape = points.get_paths()[0]
    width = max(points.get_sizes()[0] ** 0.5, _LEAST_MARKER * layout.font)
    key = Line2D([], [])
    key.set(
        color=fill.get_facecolor(),
        linewidth=0.92 * layout.key.height * layout.font,
        linestyle="-",
        solid_capstyle="butt",
        marker=shape,
        # Line2D scales a marker's path to fit the unit square.
        markersize=2 * np.abs(shape.vertices).max() * width,
        markerfacecolor=first_or(points.get_facecolor(), "none"),
        markeredgecolor=first_or(points.get_edgecolor(), "none"),
        markeredgewidth=np.max(points.get_linewidth()),
    )
    return key
