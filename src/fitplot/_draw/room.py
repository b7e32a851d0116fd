"""Where on an Axes something is drawn."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from numpy.typing import ArrayLike

from fitplot._core.arrays import finite_rows
from fitplot._core.sampling import strided
from fitplot._core.types import Bools, Floats, Ints, Points
from fitplot._draw.axes import size_in_points
from fitplot._draw.memory import COVERABLE, recall
from fitplot._draw.notes import NOTE

# How much is sampled from each artist.
_MOST_POINTS = 4000
_MOST_PATHS = 40
_STEP = 0.02  # along lines, as a share of the Axes
_GAP = np.full((1, 2), np.nan)  # between the parts of a line

# What it costs for a legend to hide something, where a marker counts 1.
_FAINT_INK_HIDDEN = 1e-4
_TEXT_HIDDEN = 20
# What it costs for a label to lie somewhere, where a point of distance counts about 1.
BARRED = 1e4
_ON_INK = 200
_ON_FAINT_INK = 10


class Room(NamedTuple):
    """What is on an Axes, in points from its lower left corner.

    Its methods take boxes, as their corners `low` and `high`, each of shape (..., 2).
    """

    size: Floats
    ink: Points  # markers, and samples along lines
    faint_ink: Points  # the same, of coverable artists
    boxes: Floats  # (n, 2, 2): the lower left and upper right corners of texts

    def hidden(self, low: Points, high: Points) -> Floats:
        """Weigh what a legend would hide in each box; under 1 is next to nothing."""
        ink = count_met(low, high, self.ink, self.ink)
        faint = count_met(low, high, self.faint_ink, self.faint_ink)
        text = self.meets_text(low, high)
        return ink + _FAINT_INK_HIDDEN * faint + _TEXT_HIDDEN * text

    def cost(self, low: Points, high: Points) -> Floats:
        """Price a label in each box: it must not leave the Axes or touch a text."""
        is_outside = ((low < 0) | (high > self.size)).any(axis=1)
        return (
            BARRED * is_outside
            + BARRED * self.meets_text(low, high)
            + _ON_INK * (count_met(low, high, self.ink, self.ink) > 0)
            + _ON_FAINT_INK * (count_met(low, high, self.faint_ink, self.faint_ink) > 0)
        )

    def meets_text(self, low: Points, high: Points) -> Bools:
        return count_met(low, high, self.boxes[:, 0], self.boxes[:, 1]) > 0

    def with_text(self, low: Floats, high: Floats) -> Self:
        return self._replace(boxes=np.concatenate([self.boxes, [[low, high]]]))

    def with_ink(self, points: Points) -> Self:
        return self._replace(ink=np.concatenate([self.ink, points]))


def survey(ax: Axes, size: Floats | None = None) -> Room:
    """Sample what is drawn on a flat Axes, as it is or at a coming `size` in points."""
    ax.get_xlim()  # settles any pending autoscaling
    size = size_in_points(ax) if size is None else size
    to_axes = ax.transAxes.inverted()

    coverable = recall(ax, COVERABLE)
    ink = [np.empty((0, 2))]
    faint_ink = ink.copy()
    for artist, pixels, is_line in _drawn(ax):
        if artist.get_visible():
            shares = to_axes.transform(pixels)
            shares = _along(shares) if is_line else shares
            samples = faint_ink if artist in coverable else ink
            samples.append(shares[finite_rows(shares)] * size)

    notes = recall(ax, NOTE)
    texts = [t for t in ax.texts if t.get_visible() and t.get_text() and t not in notes]
    corners = np.reshape([text.get_window_extent().extents for text in texts], (-1, 2))
    boxes = to_axes.transform(corners).reshape(-1, 2, 2) * size
    return Room(size, np.concatenate(ink), np.concatenate(faint_ink), boxes)


def count_met(low: Points, high: Points, starts: Points, ends: Points) -> Ints:
    """Count the boxes (start, end) that each box (low, high) meets."""
    across = (low[..., :1] < ends[:, 0]) & (high[..., :1] > starts[:, 0])
    up = (low[..., 1:] < ends[:, 1]) & (high[..., 1:] > starts[:, 1])
    return np.count_nonzero(across & up, axis=-1)


def _drawn(ax: Axes) -> Iterator[tuple[Artist, Points, bool]]:
    """Yield each artist, some of its vertices in pixels, and if lines join them."""
    for line in ax.lines:
        xy = _some(line.get_xydata())
        yield line, line.get_transform().transform(xy), line.get_linestyle() != "None"
    for group in ax.collections:
        if isinstance(group, PathCollection):
            xy = _some(group.get_offsets())
            yield group, group.get_offset_transform().transform(xy), False
        elif isinstance(group, LineCollection | PolyCollection):
            parts = [_GAP]
            for path in strided(group.get_paths(), _MOST_PATHS):
                parts += [_some(path.vertices), _GAP]
            yield group, group.get_transform().transform(np.vstack(parts)), True


def _some(xy: ArrayLike) -> Points:
    return strided(np.asarray(xy), _MOST_POINTS)


def _along(vertices: Points) -> Points:
    """Space points evenly along a line, so that long straight stretches count.

    The line may have gaps of NaN, and the ends of all its parts count too.
    """
    lengths = np.hypot(*np.diff(vertices, axis=0).T)
    is_drawn = np.isfinite(lengths)
    if not is_drawn.any():
        return vertices
    distance = np.append(0, np.where(is_drawn, lengths, 0).cumsum())
    n_stops = int(min(distance[-1] / _STEP, _MOST_POINTS)) + 2
    stops = np.linspace(0, distance[-1], n_stops)
    evenly = np.column_stack([np.interp(stops, distance, v) for v in vertices.T])
    is_end = np.diff(np.r_[False, is_drawn, False])
    return np.vstack([evenly, vertices[is_end]])
