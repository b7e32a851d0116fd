"""Labels of points and of contour lines, put where there is room."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import ContourSet
from matplotlib.text import Annotation, Text
from scipy.spatial import KDTree

from fitplot._core.sampling import strided
from fitplot._core.types import Bools, Floats, Ints, Limits, Points
from fitplot._draw.axes import to_shares
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.paper import Paper
from fitplot._draw.room import BARRED, Room, count_met, survey
from fitplot._draw.style import Color, Style
from fitplot._draw.text import literal, small_font, text_width

_PADDING = 3.0  # points round a label
_MARKER_RADIUS = 3.0  # points
_MOST_PLACEMENTS = 150  # of points' labels, over all the orders that are tried

_MOST_LEVEL_LABELS = 8
_SHORTEST_LABELLED = 0.25  # contour line, as a share of the Axes' side
_MOST_CENTRES = 200  # that are tried along a contour line

# The candidates for a point's label: each of these gaps, in each of these directions.
_GAP_CHOICES = (4, 9, 15, 23, 33, 46, 62, 85)  # points
_DEGREES = (-45, -20, 0, -70, -90, 135, 110, 90, 160, 180, 20, 45, -120, -150)
_GAPS, _ANGLES = np.transpose([*product(_GAP_CHOICES, np.radians(_DEGREES))])
_RAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_NEEDS_LEADER = _GAP_CHOICES[0] < _GAPS

# What a candidate costs, in the units of `Room.cost`. The nearer the better, and rather
# to the right, where a ROC figure is empty.
_DISTANCE_COST = _GAPS + _GAPS**2 / 20 + 6 * (_RAYS[:, 0] < -0.1)
_LEADER_OVER_TEXT = 400
_LEADER_OVER_MARKER = 100
_AMBIGUOUS = 60  # with no leader, a label beside two markers could belong to either

_LABELS: Register[Annotation, None] = Register("label")


class _LabelPlaces(NamedTuple):
    """Where n labels lie."""

    cost: float
    candidates: Ints  # (n,), the one that each has taken


class LabelsMixin(Paper):
    """The labels of a `Canvas`."""

    def label_points(self, labels: Iterable[tuple[Limits, str]]) -> list[Annotation]:
        """Label places (x, y), and move earlier labels that a new curve may cross."""
        new = [self._annotate(place, text) for place, text in labels]
        arrange_labels(self.ax)
        return new

    def _annotate(self, place: Limits, text: str) -> Annotation:
        label = self.ax.annotate(
            literal(text),
            place,
            xytext=(0, 0),
            textcoords="offset points",
            size=small_font(),
            ha="center",
            va="center_baseline",
            color=self.ink,
            bbox={"boxstyle": "square,pad=0.1", "fc": "none", "ec": "none"},
            arrowprops={"arrowstyle": "-", "color": self.ink, "lw": 0.5, "shrinkA": 0},
            in_layout=False,
        )
        remember(self.ax, _LABELS, label, None)
        return label

    def label_levels(self, contours: ContourSet, color: Color) -> list[Text]:
        """Write its level into each of the longest contour lines, where it is clear."""
        lines = [line for level in contours.allsegs for line in level if len(line)]
        shares = [to_shares(self.ax, line) for line in lines]
        lengths = np.array([np.hypot(*np.diff(xy, axis=0).T).sum() for xy in shares])
        longest = np.argsort(-lengths)[:_MOST_LEVEL_LABELS]

        room = survey(self.ax)
        half = _half_size(f"{max(contours.levels):g}")
        places = []
        for k in longest[lengths[longest] > _SHORTEST_LABELLED]:
            vertices = strided(lines[k], _MOST_CENTRES)
            centres = to_shares(self.ax, vertices) * room.size
            best = _clearest(room, centres, half)
            room = room.with_text(centres[best] - half, centres[best] + half)
            places.append(tuple(vertices[best]))
        font = small_font()
        style: Style = {"colors": [color], "fontsize": font, "inline_spacing": 2}
        return contours.clabel(fmt="%g", manual=places, **style) if places else []


def arrange_labels(ax: Axes, size: Floats | None = None) -> None:
    """Place all labels of points, for the Axes as it is or at a coming `size`."""
    labels = [label for label in recall(ax, _LABELS) if label.get_visible()]
    if not labels:
        return
    for label in labels:
        label.set_visible(False)  # It then takes up no room.
    room = survey(ax, size)
    anchors = to_shares(ax, np.array([label.xy for label in labels])) * room.size
    halves = [_half_size(label.get_text()) for label in labels]
    tried = (_arrange(room, anchors, halves, order) for order in _orders(anchors))
    best = min(tried, key=lambda arrangement: arrangement.cost)
    for label, half, k in zip(labels, halves, best.candidates, strict=True):
        label.set(position=tuple(_offsets(half)[k]), visible=True)
        if label.arrow_patch:
            label.arrow_patch.set_visible(_NEEDS_LEADER[k])


def _half_size(text: str) -> Floats:
    """Return half the width and height of a label, with its padding."""
    font = small_font()
    height = font * (1 + 1.2 * text.count("\n"))
    return np.add([text_width(text, font), height], _PADDING) / 2


def _clearest(room: Room, centres: Points, half: Floats) -> int:
    """Find the centre at which a label of size `2 * half` is farthest from all else."""
    far_away = [2 * room.size]  # so that there is something on an empty Axes
    taken = [room.ink, room.faint_ink, room.boxes.mean(axis=1), far_away]
    from_ink, _ = KDTree(np.vstack(taken)).query(centres)
    from_frame = np.minimum(centres, room.size - centres).min(axis=1)
    cost = room.cost(centres - half, centres + half)
    return int(np.argmin(cost - np.minimum(from_ink, from_frame)))


def _orders(anchors: Points) -> list[Ints]:
    """List orders in which to place the labels: along the curve, back, and shuffled."""
    along = np.argsort(anchors.sum(axis=1), kind="stable")
    rng = np.random.default_rng(0)
    n_shuffles = min(len(anchors) - 1, _MOST_PLACEMENTS // len(anchors))
    return [along, along[::-1], *(rng.permutation(along) for _ in range(n_shuffles))]


def _offsets(half: Floats) -> Points:
    """Return where each candidate's centre lies from the point that it labels.

    A corner or a side of its box, of size `2 * half`, touches the end of its ray.
    """
    return _GAPS[:, None] * _RAYS + half * np.clip(2.5 * _RAYS, -1, 1)


def _arrange(
    room: Room, anchors: Points, halves: list[Floats], order: Ints
) -> _LabelPlaces:
    """Give the label of each of the `anchors` (n, 2) in turn its cheapest candidate."""
    total = 0.0
    candidates = np.empty_like(order)
    for i in order:
        anchor = anchors[i]
        half = halves[i]
        centres = anchor + _offsets(half)
        low = centres - half
        high = centres + half
        leaders = np.linspace(anchor, centres, 30, axis=1)
        costs = _costs(room, low, high, leaders, np.delete(anchors, i, 0))

        best = costs.argmin()
        total += costs[best]
        candidates[i] = best
        room = room.with_text(low[best], high[best]).with_ink(leaders[best])
    return _LabelPlaces(total, candidates)


def _costs(
    room: Room, low: Points, high: Points, leaders: Floats, markers: Points
) -> Floats:
    """Price candidates by their boxes' corners, and points (k, m, 2) along leaders."""

    def meet_marker(low: Points, high: Points, radii: float) -> Bools:
        reach = radii * _MARKER_RADIUS
        return count_met(low, high, markers - reach, markers + reach) > 0

    return (
        _DISTANCE_COST
        + room.cost(low, high)
        + BARRED * meet_marker(low, high, radii=1)
        + _LEADER_OVER_TEXT * room.meets_text(leaders, leaders).any(axis=1)
        + _LEADER_OVER_MARKER * meet_marker(leaders, leaders, radii=0.5).any(axis=1)
        + _AMBIGUOUS * meet_marker(low, high, radii=2) * ~_NEEDS_LEADER
    )
