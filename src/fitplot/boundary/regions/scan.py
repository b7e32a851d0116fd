"""Reading classes from the borders alone, along horizontal lines (scanline filling).

Unlike a test against polygons, this needs nothing to be built first.
"""

from typing import NamedTuple, Self

import numpy as np

from fitplot._core.types import Floats, Ints, Points

_INSIDE = 1e-12, 1 - 1e-12  # for points on the frame
_LINES_IN_BATCH = 4000


class Scan(NamedTuple):
    """The segments that a horizontal line can cross, and what each adds to the code."""

    x: Floats  # of the lower end
    low: Floats
    high: Floats
    slope: Floats  # of x against y
    step: Ints

    @classmethod
    def of(cls, ends: Floats, sides: Ints, corner_code: int) -> Self:
        """Take the members of a `Tiling`, and close it along the left of the frame."""
        (x0, y0), (x1, y1) = ends.transpose(1, 2, 0)
        step = sides[:, 1] - sides[:, 0]
        # Each border that meets the frame changes the code from there to the top.
        leaves, arrives = (x0 == 0) & (y0 > 0), (x1 == 0) & (y1 > 0)
        low = np.r_[0, y0[leaves], y1[arrives]]
        steps = np.r_[corner_code, -step[leaves], step[arrives]]
        parts = [(0 * low, low, 0 * low + 1, 0 * low, steps)]
        for sign, is_up in (1, y1 > y0), (-1, y1 < y0):
            (x, y), (to_x, to_y) = ends.compress(is_up, 0)[:, ::sign].transpose(1, 2, 0)
            parts.append((x, y, to_y, (to_x - x) / (to_y - y), sign * step[is_up]))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def codes_at(self, points: Points) -> Ints:
        """Add up the steps to the left of each point."""
        codes, (x, y) = np.empty(len(points), dtype=np.intp), points.clip(*_INSIDE).T
        for own in np.array_split(np.argsort(y), len(y) // _LINES_IN_BATCH + 1):
            line, at, step = self._crossings(y[own])
            codes[own] = np.bincount(line, step * (at < x[own][line]), len(own))
        return codes

    def codes_on_grid(self, x: Floats, y: Floats) -> Ints:
        """Return the codes (y, x) at rising coordinates."""
        line, at, step = self._crossings(y.clip(*_INSIDE))
        column = np.searchsorted(x.clip(*_INSIDE), at)
        table = np.zeros((len(y), len(x) + 1), dtype=np.int16)
        np.add.at(
            table.reshape(-1), line * (len(x) + 1) + column, step.astype(np.int16)
        )
        return table.cumsum(axis=1, dtype=np.int16)[:, :-1]

    def _crossings(self, heights: Floats) -> tuple[Ints, Floats, Ints]:
        """Return the line, the x and the step of each crossing at rising heights."""
        first, last = np.searchsorted(heights, [self.low, self.high])
        counts = last - first
        line = np.arange(counts.sum()) + (last - counts.cumsum()).repeat(counts)
        x = self.x.repeat(counts)
        if self.slope.any():
            x += (heights[line] - self.low.repeat(counts)) * self.slope.repeat(counts)
        return line, x, self.step.repeat(counts)
