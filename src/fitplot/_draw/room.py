"""Where on an Axes something is drawn, and where there is room for a label."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from scipy.spatial import KDTree

from fitplot._core.types import Bools, Floats, Ints, Points
from fitplot._draw.axes import size_in_points
from fitplot._draw.memory import recall

_MOST_POINTS, _MOST_PATHS = 4000, 40  # sampled from each artist
_STEP = 0.02  # along lines, as a share of the Axes
_MOST_PLACEMENTS = 150  # over all the orders that are tried
_MARKER_RADIUS = 3.0
# A point's label lies at one of these gaps, in one of these directions.
_DEGREES = (-45, -20, 0, -70, -90, 135, 110, 90, 160, 180, 20, 45, -120, -150)
_GAPS, _ANGLES = np.transpose([*product((4, 9, 15, 23, 33, 46, 62, 85), _DEGREES)])
_RAYS = np.column_stack([np.cos(np.radians(_ANGLES)), np.sin(np.radians(_ANGLES))])
_NEEDS_LEADER = _GAPS[0] < _GAPS
# The nearer the better, and rather to the right, where a ROC figure is empty.
_DISTANCE_COST = _GAPS + _GAPS**2 / 20 + 6 * (_RAYS[:, 0] < -0.1)


class Room(NamedTuple):
    """What is on an Axes, in points from its lower left corner."""

    size: Floats
    ink: Points  # markers, and samples along lines
    faint_ink: Points  # the same, of coverable artists
    boxes: Floats  # (n, 2, 2): the lower left and upper right corners of texts

    def cost(self, low: Points, high: Points) -> Floats:
        """Price a label in each box: it must not leave the Axes or touch a text."""
        is_outside = ((low < 0) | (high > self.size)).any(axis=1)
        return (
            1e4 * is_outside
            + 1e4 * self.meets_text(low, high)
            + 200 * _meets(low, high, self.ink, self.ink)
            + 10 * _meets(low, high, self.faint_ink, self.faint_ink)
        )

    def meets_text(self, low: Points, high: Points) -> Bools:
        return _meets(low, high, self.boxes[:, 0], self.boxes[:, 1])

    def with_text(self, low: Floats, high: Floats) -> "Room":
        return self._replace(boxes=np.concatenate([self.boxes, [[low, high]]]))


class Spot(NamedTuple):
    """Where the label of a point goes."""

    offset: Floats  # of its centre from the point
    needs_leader: bool
    cost: float


def survey(ax: Axes) -> Room:
    """Sample what is drawn on a flat Axes."""
    ax.get_xlim()  # settles any pending autoscaling
    size, to_axes = size_in_points(ax), ax.transAxes.inverted()
    coverable, notes = recall(ax, "coverable"), recall(ax, "note")
    inks: list[list[Points]] = [[np.empty((0, 2))], [np.empty((0, 2))]]  # full, faint
    for artist, pixels, is_line in _drawn(ax):
        if artist.get_visible():
            shares = to_axes.transform(pixels)
            shares = _along(shares) if is_line else shares
            inks[artist in coverable].append(shares[np.isfinite(shares).all(axis=1)])
    texts = [t for t in ax.texts if t.get_visible() and t.get_text() and t not in notes]
    boxes = [to_axes.transform(text.get_window_extent().get_points()) for text in texts]
    ink, faint_ink = (np.concatenate(samples) * size for samples in inks)
    return Room(size, ink, faint_ink, np.reshape(boxes, (-1, 2, 2)) * size)


def spots_beside(room: Room, anchors: Points, sizes: Points) -> list[Spot]:
    """Place labels near their points: greedily, in several orders, keeping the best."""
    along_curve = np.argsort(anchors.sum(axis=1), kind="stable")
    rng = np.random.default_rng(0)
    shuffles = min(len(anchors) - 1, _MOST_PLACEMENTS // len(anchors))
    orders = [along_curve, along_curve[::-1]]
    orders += [rng.permutation(along_curve) for _ in range(shuffles)]
    attempts = (_place_in_order(room, anchors, sizes, order) for order in orders)
    return min(attempts, key=lambda spots: sum(spot.cost for spot in spots))


def spots_along(room: Room, lines: Sequence[Points], size: Floats) -> Iterator[int]:
    """Yield, for each line, the vertex at which a label is farthest from all else."""
    for line in lines:
        stride = len(line) // 200 + 1
        centres = line[::stride]
        taken = [room.ink, room.faint_ink, room.boxes.mean(axis=1), [2 * room.size]]
        from_ink = KDTree(np.vstack(taken)).query(centres)[0]
        from_frame = np.minimum(centres, room.size - centres).min(axis=1)
        low, high = centres - size / 2, centres + size / 2
        best = np.argmin(room.cost(low, high) - np.minimum(from_ink, from_frame))
        room = room.with_text(low[best], high[best])
        yield int(best) * stride


def _place_in_order(
    room: Room, anchors: Points, sizes: Points, order: Ints
) -> list[Spot]:
    spots = {}
    for i in order:
        anchor, others, half = anchors[i], np.delete(anchors, i, 0), sizes[i] / 2
        # A corner or a side of each candidate box touches the end of its ray.
        centres = anchor + _GAPS[:, None] * _RAYS + half * np.clip(2.5 * _RAYS, -1, 1)
        low, high = centres - half, centres + half
        leaders = np.linspace(anchor, centres, 30, axis=1)
        core, marker, near = (
            (others - reach, others + reach)
            for reach in np.multiply(_MARKER_RADIUS, (0.5, 1, 2))
        )
        cost = (
            _DISTANCE_COST
            + room.cost(low, high)
            + 1e4 * _meets(low, high, *marker)
            + 400 * room.meets_text(leaders, leaders).any(axis=1)
            + 100 * _meets(leaders, leaders, *core).any(axis=1)
            # Without a leader, a label beside two markers could belong to either.
            + 60 * (_meets(low, high, *near) & ~_NEEDS_LEADER)
        )
        best = cost.argmin()
        spots[i] = Spot(centres[best] - anchor, bool(_NEEDS_LEADER[best]), cost[best])
        room = room.with_text(low[best], high[best])
        room = room._replace(ink=np.concatenate([room.ink, leaders[best]]))
    return [spots[i] for i in sorted(spots)]


def _meets(low: Points, high: Points, starts: Points, ends: Points) -> Bools:
    """Whether each box (low, high) meets any box (start, end)."""
    across = (low[..., :1] < ends[:, 0]) & (high[..., :1] > starts[:, 0])
    up = (low[..., 1:] < ends[:, 1]) & (high[..., 1:] > starts[:, 1])
    return np.asarray(np.any(across & up, axis=-1))


def _drawn(ax: Axes) -> Iterator[tuple[Artist, Points, bool]]:
    """Yield each artist, some of its vertices in pixels, and if lines join them."""
    for line in ax.lines:
        xy = _some(np.asarray(line.get_xydata()))
        yield line, line.get_transform().transform(xy), line.get_linestyle() != "None"
    for group in ax.collections:
        if isinstance(group, PathCollection):
            xy = _some(np.asarray(group.get_offsets()))
            yield group, group.get_offset_transform().transform(xy), False
        elif isinstance(group, LineCollection | PolyCollection):
            paths, parts = group.get_paths(), [np.full((1, 2), np.nan)]
            for path in paths[:: len(paths) // _MOST_PATHS + 1]:
                parts += [_some(np.asarray(path.vertices)), parts[0]]
            yield group, group.get_transform().transform(np.vstack(parts)), True


def _some(xy: Points) -> Points:
    return xy[:: len(xy) // _MOST_POINTS + 1]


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
    return np.vstack([evenly, vertices[np.diff(np.r_[False, is_drawn, False])]])
