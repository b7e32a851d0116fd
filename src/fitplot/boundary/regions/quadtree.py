"""Classes on a grid that is refined only along the borders, in few calls."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from fitplot._core.roots import FREE_POINTS, bisect
from fitplot._core.sampling import spread
from fitplot._core.types import Ints, Points
from fitplot.boundary.regions.grid import corners_differ, flagged, grid_nodes
from fitplot.boundary.regions.tiling import Classify

_COARSEST, SMOOTH, _ROUGH = 64, 256, 512  # cells a side: first, and last by default
_MANY_CLASSES = 40  # which make borders long and rows dear: smooth ones stop earlier
_SURPRISE = 0.005  # loose ends a halved cell, past which a border is rough...
_RAGGED = 0.04  # ...and past which much of it is finer than the grid
_MOST_MIXED_CELLS = 30_000  # beyond which they are not halved again
_MOST_NODES = 220_000  # that are predicted
_MOST_AROUND, _MOST_AHEAD = 20_000, 2000  # nodes in a call, shared by the loose ends
# How far a call looks past a border's loose ends: all around, and ahead along the axes,
# where the slivers of trees run. Growing steps bound the number of calls.
_REACHES = ((2, 24), (3, 128), (5, 256), (8, 256), (12, 256), (24, 256), (1, 1))
_FREE_FOR_TREES = 15_000  # points that are better asked about at once than in two calls
# Anticlockwise; side k of a cell runs from corner k to the next.
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_STEPS = np.roll(CORNERS, -1, axis=0) - CORNERS

Guides = tuple[Points, Ints]  # points of the unit square, and their known codes


class Oracle(NamedTuple):
    """What is traced, and how best to ask it."""

    classify: Classify
    n_probes: int = 200  # spread evenly, so they also tell how much is right
    has_trees: bool = False  # each of which takes long to start, so calls are dear

    def bisect(self, own: Ints, inside: Points, outside: Points, steps: int) -> Points:
        free = _FREE_FOR_TREES if self.has_trees else FREE_POINTS
        return bisect(self.classify, own, inside, outside, steps, free)


class Quadtree:
    """Classes on the nodes of a grid: predicted near the borders, guessed elsewhere.

    A loose end is a predicted node that contradicts the guess at a neighbour.
    """

    def __init__(self, oracle: Oracle, guides: Guides) -> None:
        nodes, probes = grid_nodes(_COARSEST + 1), spread(oracle.n_probes)
        codes = oracle.classify(np.vstack([nodes, probes]))
        self.codes = codes[: len(nodes)].astype(np.int32).reshape(_COARSEST + 1, -1)
        self.probes = probes, codes[len(nodes) :]
        self._points = np.vstack([guides[0], probes])
        self._point_codes = np.append(guides[1], self.probes[1])
        self._oracle = oracle
        self._known = np.ones(self.codes.shape, dtype=bool)
        self._loose = np.empty((0, 2), dtype=np.intp)
        self.is_ragged = False

    @property
    def size(self) -> int:
        return len(self.codes) - 1

    @property
    def _is_spent(self) -> bool:
        return int(np.count_nonzero(self._known)) > _MOST_NODES

    def refine(self, resolution: int | None) -> bool:
        """Halve cells up to a resolution, or while it pays; False if out of budget."""
        is_crowded = len(np.unique(self.codes)) > _MANY_CLASSES
        while self.size < (resolution or _ROUGH) and not self._is_spent:
            cells = np.column_stack(flagged(corners_differ(self.codes)))
            if len(cells) > _MOST_MIXED_CELLS:
                return False
            self._halve(np.vstack([cells, self._stray_cells()]))
            self.is_ragged = len(self._loose) > _RAGGED * len(cells)
            # A border is smooth if halving has found next to no new detail.
            few, strays = _SURPRISE * len(cells), len(self._stray_cells())
            is_smooth = len(self._loose) <= few and strays <= few * is_crowded
            if is_smooth and not resolution and (is_crowded or self.size >= SMOOTH):
                break
        self._follow()
        if self._is_spent:
            self.codes = self.codes[::2, ::2]  # the last level is not complete
        return not self._is_spent

    def _halve(self, cells: Ints) -> None:
        """Double the grid, and predict within some of its former cells."""
        self.codes = self.codes.repeat(2, axis=1)[:, :-1].repeat(2, axis=0)[:-1]
        coarse, self._known = self._known, np.zeros(self.codes.shape, dtype=bool)
        self._known[::2, ::2] = coarse
        self._predict(self._around(2 * cells + 1, _square(1)))

    def _follow(self) -> None:
        """Follow borders from their loose ends, in a bounded number of calls."""
        # Trees always have more slivers, and later calls find few of them.
        for reach in _REACHES[:2] if self._oracle.has_trees else _REACHES:
            if len(self._loose) and not self._is_spent:
                self._predict(self._past_loose_ends(*reach))

    def _past_loose_ends(self, around: int, ahead: int) -> Ints:
        """Return the nodes round each, and a band ahead of those that end a sliver."""
        loose, own = self._loose, self.codes[tuple(self._loose.T)]
        around = min(around, isqrt(_MOST_AROUND // (len(loose) + 1)) // 2) or 1
        found = [self._around(loose, _square(around))]
        for step in _STEPS:
            front, back = self._around(loose, np.array([step, -step]))
            is_open = (self.codes.take(front) != own) & ~self._known.take(front)
            tips = loose[is_open & (self.codes.take(back) == own)]
            length = min(ahead, _MOST_AHEAD // (len(tips) + 1))
            band = np.arange(0, length, 3)[:, None, None] * step + _square(1)
            found.append(self._around(tips, band.reshape(-1, 2)))
        return np.concatenate(found, axis=None)

    def _around(self, nodes: Ints, offsets: Ints) -> Ints:
        """Return the flat indices of nodes moved by offsets: (offset, node)."""
        i, j = ((nodes[:, k] + offsets[:, [k]]).clip(0, self.size) for k in (0, 1))
        return i * len(self.codes) + j

    def _predict(self, flat: Ints) -> None:
        """Predict those of some nodes that are guessed, and note the loose ends."""
        was_known = self._known.copy()
        self._known.put(flat, True)
        nodes = np.column_stack(flagged(self._known != was_known))
        self.codes[tuple(nodes.T)] = codes = self._oracle.classify(nodes / self.size)
        near = self._around(nodes, _square(1))
        is_loose = (self.codes.take(near) != codes) & ~self._known.take(near)
        self._loose = nodes[is_loose.any(axis=0)]

    def _stray_cells(self) -> Ints:
        """Find the cells that hold a point of a class which no corner has."""
        cells = (self._points * self.size).astype(np.intp).clip(0, self.size - 1)
        corners = self.codes.take(self._around(cells, CORNERS))
        return cells[(corners != self._point_codes).all(axis=0)]


def _square(radius: int) -> Ints:
    return np.indices((2 * radius + 1,) * 2).reshape(2, -1).T - radius
