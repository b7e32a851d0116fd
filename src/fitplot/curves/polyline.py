"""Geometry of lines that never turn back in x, and may rise vertically."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from fitplot._core.types import Floats, Limits

# For a line, heights at most 1/5000 apart: a fifth of a pixel at 300 dpi in a 3.5-inch
# figure. The edge of a fill needs fewer, and no backend simplifies it.
LINE_STEPS = 8000
FILL_STEPS = 1000

Bounds: TypeAlias = tuple[Floats, Floats, Floats]  # x, and the lower and upper y


class Polyline(NamedTuple):
    x: Floats
    y: Floats

    def height(self, at: Floats, side: Literal["left", "right"]) -> Floats:
        """Interpolate; at a vertical rise "left" is its foot and "right" its top."""
        x, y = self
        before = np.searchsorted(x[1:-1], at, side)  # the first vertex of its piece
        after = before + 1
        start = x[before]
        foot = y[before]
        run = x[after] - start
        along = np.full(run.shape, 1.0 if side == "right" else 0.0)  # of a rise
        np.divide(at - start, run, out=along, where=run > 0)
        return foot + along * (y[after] - foot)

    def up_to(self, limit: float) -> "Polyline":
        """Give the part of the line that lies left of ``limit``."""
        stop = np.searchsorted(self.x, limit)
        last = self.height(np.array([limit]), "left")
        return Polyline(np.append(self.x[:stop], limit), np.append(self.y[:stop], last))

    def thin(self, steps: int) -> "Polyline":
        """Of a line that rises from 0 to 1, keep the vertices around `steps` heights.

        What is dropped then lies between two such heights, so the vertical error is
        bounded whatever the scale of the x axis.
        """
        x, y = self
        if len(x) <= steps:
            return self
        # The heights are closer towards 0 and 1, where people zoom in.
        heights = np.sin(np.linspace(0, np.pi / 2, steps)) ** 2
        below = np.searchsorted(y[1:-1], heights)
        keep = np.sort(np.r_[below, below + 1, len(y) - 1])
        keep = keep[np.diff(keep, prepend=-1) > 0]  # each once; `np.unique` is slower
        return Polyline(x[keep], y[keep])


def mean_line(lines: Sequence[Polyline], weights: Floats) -> Polyline:
    """Average vertically at every vertex, so that the area is the mean of the areas."""
    at = np.unique(np.concatenate([line.x for line in lines]))
    total = sum(map(np.multiply, weights, _heights(lines, at)))
    return Polyline(np.repeat(at, 2), total / weights.sum())


def spread_of_lines(
    lines: Sequence[Polyline], mean: Polyline, limits: Limits
) -> Bounds:
    """Bound the lines' mean height by one deviation, at some of its vertices."""
    at = np.unique(evenly(mean.x, 2 * FILL_STEPS))
    heights = np.array(list(_heights(lines, at)))
    centre = heights.mean(axis=0)
    deviation = heights.std(axis=0, ddof=1)
    lower, upper = np.clip([centre - deviation, centre + deviation], *limits)
    return np.repeat(at, 2), lower, upper


def evenly(values: Floats, most: int) -> Floats:
    """Keep at `most` so many values, at even steps from the first to the last."""
    n = len(values)
    return values[np.linspace(0, n - 1, min(n, most)).round().astype(int)]


def _heights(lines: Sequence[Polyline], at: Floats) -> Iterator[Floats]:
    """For each line, give the foot and then the top of its rise at each x."""
    for line in lines:
        foot = line.height(at, "left")
        top = line.height(at, "right")
        yield np.column_stack([foot, top]).ravel()
