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

_BYTES_IN_BLOCK = 3_000_000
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
    boxes, head_start = _in_parts(boxes, nodes.head_start, has_ties)
    tie = _TIE if has_ties else 0
    whole = np.array([0, 0, len(edges[0]) - 1, len(edges[1]) - 1])
    corners, ties = [], [np.empty((0, 5), dtype=np.intp)]
    for lines, rivals, leads in _blocks(boxes, whole, head_start, tie):
        codes, is_tied = _winners(rivals, leads, tie)
        corners.append(block_corners(codes, lines))
        (x, y), (i, j) = lines, where(is_tied)
        ties.append(np.column_stack([x[i], y[j], x[i + 1], y[j + 1], codes[i, j]]))
    tied = np.vstack(ties)
    centres = np.column_stack(
        [edges[k][tied[:, [k, k + 2]]].mean(axis=1) for k in (0, 1)]
    )
    corners.append(change_corners(tied[:, :4], tied[:, 4], subject.classify(centres)))
    return tile_corners(corners, edges)


def _in_parts(
    boxes: Boxes, head_start: np.ndarray, has_ties: bool
) -> tuple[Boxes, np.ndarray]:
    """Count shares in parts, or whole votes in the narrowest type for any lead."""
    most = _extremes(boxes._replace(shares=np.abs(boxes.shares)))[1]
    largest = (np.abs(head_start) + most).max()
    parts = 2.0 ** (_BITS - np.frexp(largest)[1]) if has_ties else 1
    kind = np.int64 if has_ties else np.min_scalar_type(-2 * int(largest) - 1)
    shares, start = (
        np.rint(v * parts).astype(kind) for v in (boxes.shares, head_start)
    )
    return boxes._replace(shares=shares), start


def _extremes(boxes: Boxes) -> list[np.ndarray]:
    """Return the least and the most that the trees can add to each class."""
    starts = np.flatnonzero(boxes.tree != np.append(-1, boxes.tree[:-1]))
    return [
        end.reduceat(boxes.shares, starts).sum(axis=0)
        for end in (np.minimum, np.maximum)
    ]


def _blocks(
    boxes: Boxes, block: np.ndarray, base: np.ndarray, tie: int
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
    rivals = np.flatnonzero(best >= worst.max() - tie)
    start = base[rivals[1:]] - base[rivals[0]]
    if not len(still_open) or len(rivals) == 1:
        yield [block[::2], block[1::2]], rivals, start[:, None, None]
        return
    lines, ranks = zip(
        *(_compress(boxes.bounds[:, k::2], *block[k::2]) for k in (0, 1)), strict=True
    )
    n_sums = len(lines[0]) * len(lines[1]) * len(rivals)
    if n_sums * boxes.shares.itemsize <= _BYTES_IN_BLOCK:
        leads = boxes.shares[:, rivals[1:]] - boxes.shares[:, rivals[:1]]
        yield lines, rivals, _paint(ranks, leads, start)
        return
    axis = int(len(lines[1]) > len(lines[0]))
    for side in (axis, axis + 2):
        half = block.copy()
        half[side] = lines[axis][len(lines[axis]) // 2]
        yield from _blocks(boxes, half, base, tie)


def _compress(ends: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the lines in use from `low` to `high`, and each end's rank among them."""
    ends = np.minimum(np.maximum(ends, low), high) - low
    is_used = np.zeros(high - low + 1, dtype=bool)
    is_used[ends] = True
    used, rank = np.flatnonzero(is_used), np.empty(len(is_used), dtype=np.intp)
    rank[used] = np.arange(len(used))
    return used + low, rank[ends]


def _paint(ranks: Any, shares: np.ndarray, base: np.ndarray) -> np.ndarray:
    x, y = ranks
    shape = (y.max() + 1, len(base), x.max() + 1)
    box, code = where(shares != 0)
    places = (y[box][:, [0, 1, 0, 1]] * shape[1] + code[:, None]) * shape[2]
    places += x[box][:, [0, 0, 1, 1]]
    weights = shares[box, code][:, None] * np.array([1, -1, -1, 1], dtype=np.int8)
    sums = np.zeros(shape, dtype=shares.dtype)  # may wrap round, but only on the way
    np.add.at(sums.reshape(-1), places.ravel(), weights.ravel())
    sums[0, :, 0] += base
    sums = _summed(np.ascontiguousarray(_summed(sums).T))
    return sums[:-1, :, :-1].swapaxes(0, 1)


def _summed(table: np.ndarray) -> np.ndarray:
    """Sum along the first axis in place, along which `cumsum` is slow."""
    for before, row in pairwise(table):
        row += before
    return table


def _winners(
    rivals: np.ndarray, leads: np.ndarray, tie: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the first class with the most, and flag the near ties."""
    most = np.zeros(leads.shape[1:], dtype=leads.dtype)
    rivals = rivals.astype(np.int32)
    winners = np.full(most.shape, rivals[0])
    for code, lead in zip(rivals[1:], leads, strict=True):  # in rising order
        np.maximum(winners, (lead > most) * code, out=winners)
        np.maximum(most, lead, out=most)
    if not tie:
        return winners, np.zeros((0, 0), dtype=bool)
    near = most - tie
    return winners, (leads > near).sum(axis=0, dtype=np.int16) + (near < 0) > 1
