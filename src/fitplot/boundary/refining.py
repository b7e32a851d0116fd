"""A lattice that is predicted near the borders, and only guessed elsewhere."""

from typing import NamedTuple

import numpy as np

from fitplot.boundary.marching import CORNERS, grid_nodes, mixed_cells, where
from fitplot.boundary.tiling import Classify

COARSEST = 64
_MOST_MIXED_CELLS = 30_000  # beyond which they are not halved again
_MOST_NODES = 220_000  # that are predicted
_CHILDREN = np.indices((3, 3)).reshape(2, -1).T
# How far each call looks past a border's loose ends: all around, and along the axes,
# where the slivers of trees run. Growing steps bound the number of calls.
_REACHES = ((2, 3), (2, 8), (3, 24), (5, 96), (8, 192), (1, 1))


class Seeds(NamedTuple):
    """Points of the unit square whose classes are known."""

    points: np.ndarray
    codes: np.ndarray

    def plus(self, other: "Seeds") -> "Seeds":
        return Seeds(*map(np.concatenate, zip(self, other, strict=True)))


class Lattice:
    """Classes on the corners of square cells. It classifies the `scouts` too."""

    def __init__(self, classify: Classify, scouts: np.ndarray) -> None:
        self._classify = classify
        lines = np.linspace(0, 1, COARSEST + 1)
        nodes = grid_nodes(lines, lines).reshape(-1, 2)
        codes = classify(np.vstack([nodes, scouts]))
        self.codes = codes[: len(nodes)].astype(np.int32).reshape(len(lines), -1)
        self.scouts = Seeds(scouts, codes[len(nodes) :])
        self._known = np.ones(self.codes.shape, dtype=bool)
        self._surprise = 0.0

    @property
    def size(self) -> int:
        return len(self.codes) - 1

    def refine_to(self, size: int, seeds: Seeds) -> bool:
        """Halve the cells until there are `size` a side; False if out of budget."""
        while self.size < size:
            cells = mixed_cells(self.codes)
            if len(cells) > _MOST_MIXED_CELLS:
                return False
            self._halve(np.vstack([cells, self._stray_cells(seeds)]))
            if np.count_nonzero(self._known) > _MOST_NODES:
                self.codes = self.codes[::2, ::2]  # the last level is not complete
                return False
        return True

    def is_rough(self, seeds: Seeds) -> bool:
        """Whether the last halving found detail that the one before had missed."""
        return self._surprise > 0.005 or len(self._stray_cells(seeds)) > 0

    def _halve(self, cells: np.ndarray) -> None:
        self.codes = self.codes.repeat(2, axis=1)[:, :-1].repeat(2, axis=0)[:-1]
        known = np.zeros(self.codes.shape, dtype=bool)
        known[::2, ::2] = self._known
        self._known = known
        loose = self._loose_ends(self._predict(self._around(2 * cells, _CHILDREN)))
        self._surprise = len(loose) / max(len(cells), 1)
        for around, along in _REACHES:
            if not len(loose) or np.count_nonzero(self._known) > _MOST_NODES:
                break
            # Thousands of loose ends are a texture, which no long step follows.
            offsets = _cross(around, along) if len(loose) < 500 else _cross(1, 1)
            loose = self._loose_ends(self._predict(self._around(loose, offsets)))

    def _around(self, nodes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return the flat indices of nodes moved by offsets: (offset, node)."""
        i, j = ((nodes[:, k] + offsets[:, [k]]).clip(0, self.size) for k in (0, 1))
        return i * len(self.codes) + j

    def _predict(self, flat: np.ndarray) -> np.ndarray:
        """Predict those of the nodes that are only guessed so far, and return them."""
        was_known = self._known.copy()
        self._known.put(flat, True)
        i, j = where(self._known != was_known)
        nodes = np.column_stack([i, j])
        self.codes[i, j] = self._classify(nodes / self.size)
        return nodes

    def _loose_ends(self, nodes: np.ndarray) -> np.ndarray:
        """Pick the nodes that contradict a guess next to them."""
        flat = self._around(nodes, _CHILDREN - 1)
        codes = self.codes.take(flat)
        is_loose = (codes != codes[len(codes) // 2]) & ~self._known.take(flat)
        return nodes[is_loose.any(axis=0)]

    def _stray_cells(self, seeds: Seeds) -> np.ndarray:
        """Find the cells that hold a seed of a class which no corner has."""
        cells = (seeds.points * self.size).astype(np.intp).clip(0, self.size - 1)
        corners = self.codes.take(self._around(cells, CORNERS))
        return cells[(corners != seeds.codes).all(axis=0)]


def _cross(around: int, along: int) -> np.ndarray:
    """Return the offsets in a square, and on longer arms along both axes."""
    square = np.indices((2 * around + 1,) * 2).reshape(2, -1).T - around
    arm = np.arange(-along, along + 1)[:, None]
    return np.vstack([square, arm * (1, 0), arm * (0, 1)])
