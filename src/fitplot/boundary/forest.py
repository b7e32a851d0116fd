"""Labelling the lattice of a forest from its leaves, with hardly a call of `predict`.

Each leaf is a box that adds its class shares to the cells inside. Adding the corners
of every box into a table and summing along both axes does that for all at once.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from fitplot.boundary.lattice import Edges, block_corners, change_corners, tile_corners
from fitplot.boundary.leaves import Boxes, Nodes
from fitplot.boundary.marching import where
from fitplot.boundary.subject import Subject
from fitplot.boundary.tiling import Tiling

_CELLS_IN_BLOCK = 100_000
# Shares are counted in whole parts, which add up exactly and eight times as fast.
_BITS = 60  # for the largest possible sum
_TIE = 2**17  # parts; in `predict`, sums this close depend on the order of adding


def paint_forest(subject: Subject, nodes: Nodes, boxes: Boxes, edges: Edges) -> Tiling:
    """Give each cell the class with the largest sum, asking `predict` about ties."""
    # Whole votes add up exactly, and `predict` gives their ties to the first class too.
    has_ties = bool(
        subject.parts.thresholded
        or nodes.head_start.any()
        or (boxes.shares != boxes.shares.round()).any()
    )
    boxes, head_start = _in_parts(boxes, nodes.head_start)
    whole = np.array([0, 0, len(edges[0]) - 1, len(edges[1]) - 1])
    corners, ties = [], [np.empty((0, 5), dtype=np.intp)]
    for lines, rivals, leads in _blocks(boxes, whole, head_start):
        winners, is_tied = _winners(leads, has_ties)
        codes = rivals[winners]
        corners.append(block_corners(codes, lines))
        (x, y), (i, j) = lines, where(is_tied)
        ties.append(np.column_stack([x[i], y[j], x[i + 1], y[j + 1], codes[i, j]]))
    tied = np.vstack(ties)
    centres = np.column_stack(
        [edges[k][tied[:, [k, k + 2]]].mean(axis=1) for k in (0, 1)]
    )
    corners.append(change_corners(tied[:, :4], tied[:, 4], subject.classify(centres)))
    return tile_corners(corners, edges)


def _in_parts(boxes: Boxes, head_start: np.ndarray) -> tuple[Boxes, np.ndarray]:
    """Scale by a power of two, so that whole votes stay equal."""
    most = _extremes(boxes._replace(shares=np.abs(boxes.shares)))[1]
    parts = 2.0 ** (_BITS - np.frexp((np.abs(head_start) + most).max())[1])
    shares, start = (
        np.rint(v * parts).astype(np.int64) for v in (boxes.shares, head_start)
    )
    return boxes._replace(shares=shares), start


def _extremes(boxes: Boxes) -> list[np.ndarray]:
    """Return the least and the most that the trees can add to each class."""
    starts = np.flatnonzero(np.diff(boxes.tree, prepend=-1))
    return [
        end.reduceat(boxes.shares, starts).sum(axis=0)
        for end in (np.minimum, np.maximum)
    ]


def _blocks(
    boxes: Boxes, block: np.ndarray, base: np.ndarray
) -> Iterator[tuple[Edges, np.ndarray, np.ndarray]]:
    """Yield blocks of cells, the classes that may win there, and their leads.

    The leads are over the first of those classes, as (other classes, x, y). Few of a
    forest's thresholds matter within a small block, and none if one class leads by
    more than the trees that still split there can make up.
    """
    x0, y0, x1, y1 = boxes.bounds.T
    covers = (x0 <= block[0]) & (y0 <= block[1]) & (x1 >= block[2]) & (y1 >= block[3])
    meets = (x0 < block[2]) & (y0 < block[3]) & (x1 > block[0]) & (y1 > block[1])
    base = base + boxes.shares.compress(covers, axis=0).sum(axis=0)
    still_open = np.flatnonzero(meets & ~covers)
    boxes = Boxes(*(part.take(still_open, axis=0) for part in boxes))
    worst, best = base + _extremes(boxes)
    rivals = np.flatnonzero(best > worst.max() - _TIE)
    start = base[rivals[1:]] - base[rivals[0]]
    if not len(still_open) or len(rivals) == 1:
        yield [block[::2], block[1::2]], rivals, start[:, None, None]
        return
    lines, ranks = zip(
        *(_compress(boxes.bounds[:, k::2], *block[k::2]) for k in (0, 1)), strict=True
    )
    if len(lines[0]) * len(lines[1]) <= _CELLS_IN_BLOCK:
        leads = boxes.shares[:, rivals[1:]] - boxes.shares[:, rivals[:1]]
        yield lines, rivals, _paint(ranks, leads, start)
        return
    axis = int(len(lines[1]) > len(lines[0]))
    for side in (axis, axis + 2):
        half = block.copy()
        half[side] = lines[axis][len(lines[axis]) // 2]
        yield from _blocks(boxes, half, base)


def _compress(ends: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the lines in use from `low` to `high`, and each end's rank among them."""
    ends = (ends - low).clip(0, high - low)
    is_used = np.zeros(high - low + 1, dtype=bool)
    is_used[ends] = True
    return np.flatnonzero(is_used) + low, (is_used.cumsum() - 1)[ends]


def _paint(ranks: Any, shares: np.ndarray, base: np.ndarray) -> np.ndarray:
    x, y = ranks
    shape = (x.max() + 1, len(base), y.max() + 1)
    box, code = where(shares != 0)
    places = (x[box][:, [0, 1, 0, 1]] * shape[1] + code[:, None]) * shape[2]
    places += y[box][:, [0, 0, 1, 1]]
    weights = shares[box, code][:, None] * (1, -1, -1, 1)
    sums = np.zeros(shape, dtype=np.int64)
    np.add.at(sums.reshape(-1), places.ravel(), weights.ravel())
    sums[0, :, 0] += base
    for before, column in pairwise(
        sums
    ):  # `cumsum` is slow along any but the last axis
        column += before
    return sums.cumsum(axis=2, out=sums)[:-1, :, :-1].swapaxes(0, 1)


def _winners(leads: np.ndarray, has_ties: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the place of the first class with the most, and flag the near ties."""
    most = leads.max(axis=0, initial=0)
    winners = np.zeros(most.shape, dtype=np.intp)
    for k in range(len(leads), 0, -1):
        winners[leads[k - 1] == most] = k
    winners[most == 0] = 0
    if not has_ties:
        return winners, np.zeros((0, 0), dtype=bool)
    near = most - _TIE
    return winners, (leads > near).sum(axis=0, dtype=np.int16) + (near < 0) > 1
