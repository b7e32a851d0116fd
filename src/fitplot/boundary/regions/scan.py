"""Reading classes from the borders alone, along horizontal lines (scanline filling).

Unlike a test against polygons, this needs nothing to be built first.
"""

from typing import NamedTuple, Self

import numpy as np

from fitplot._core.arrays import concatenated
from fitplot._core.types import Floats, Ints, Points

_INSIDE = (1e-12, 1 - 1e-12)  # to which points on the frame are moved
_CROSSINGS_IN_BATCH = 200_000  # which take about 10 MB
_CROSSINGS_A_SEGMENT = 10  # are added to that, so that a texture needs few batches


class Scan(NamedTuple):
    """The segments that a horizontal line can cross, and what each adds to the code."""

    x: Floats  # of the lower end
    low: Floats  # the y of that end
    high: Floats  # and of the other
    slope: Floats  # of x against y
    step: Ints  # the code to its east, less that to its west

    @classmethod
    def of(cls, ends: Floats, sides: Ints, corner_code: int) -> Self:
        """Take the members of a `Tiling`, and close it along the left of the frame."""
        left, right = sides.T
        step = right - left
        x, y = ends.T  # each is (from and to, n)

        # Each border that leaves or meets the frame changes the code from there up.
        is_on_frame = (x == 0) & (y > 0)
        low = np.r_[0, y[is_on_frame]]
        steps = np.r_[corner_code, np.array([-step, step])[is_on_frame]]
        zeros = np.zeros_like(low)
        parts = [cls(x=zeros, low=low, high=zeros + 1, slope=zeros, step=steps)]

        # Segments that go down are turned round, and level ones are never crossed.
        y0, y1 = y
        for sign, is_chosen in [(1, y1 > y0), (-1, y1 < y0)]:
            upward = ends.compress(is_chosen, axis=0)[:, ::sign]
            (low_x, high_x), (low, high) = upward.T
            slope = (high_x - low_x) / (high - low)
            parts.append(cls(low_x, low, high, slope, sign * step[is_chosen]))
        return cls(*concatenated(parts))

    def codes_at(self, unit: Points) -> Ints:
        """Return the code at each point, which is the sum of the steps to its west."""
        x, y = unit.clip(*_INSIDE).T
        codes = np.empty(len(unit), dtype=np.intp)
        # An average line crosses as many segments as their heights add up to.
        n_crossings = len(y) * (self.high - self.low).sum()
        # Each batch looks at every segment, so with more of them it is larger.
        batch_size = _CROSSINGS_IN_BATCH + _CROSSINGS_A_SEGMENT * len(self.x)
        n_batches = n_crossings // batch_size + 1
        for batch in np.array_split(np.argsort(y), int(n_batches)):
            line, crossing_x, step = self._crossings(y[batch])
            is_west = crossing_x < x[batch][line]
            codes[batch] = np.bincount(line, step * is_west, len(batch))
        return codes

    def codes_on_grid(self, x: Floats, y: Floats) -> Ints:
        """Return the codes (y, x) at rising coordinates."""
        line, crossing_x, step = self._crossings(y.clip(*_INSIDE))
        column = np.searchsorted(x.clip(*_INSIDE), crossing_x)
        width = len(x) + 1  # with a column for the crossings past the last x
        steps = np.zeros((len(y), width), dtype=np.int16)
        np.add.at(steps.ravel(), line * width + column, step.astype(np.int16))
        return steps.cumsum(axis=1, dtype=np.int16)[:, :-1]

    def _crossings(self, heights: Floats) -> tuple[Ints, Floats, Ints]:
        """Cross the segments with lines at rising heights.

        For each crossing, return the number of its line, its x, and its step.
        """
        first, last = np.searchsorted(heights, [self.low, self.high])
        counts = last - first
        # Every segment's range(first, last), one after another.
        line = np.arange(counts.sum()) + (last - counts.cumsum()).repeat(counts)
        x = self.x.repeat(counts)
        if self.slope.any():  # a tree's are all upright
            x += (heights[line] - self.low.repeat(counts)) * self.slope.repeat(counts)
        return line, x, self.step.repeat(counts)
