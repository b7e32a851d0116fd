"""Labelling an ensemble's lattice from its leaves, with hardly a call of `predict`.

Each leaf is a box that adds its class shares to the cells inside. A summed-area table
does that for all at once: add the corners of every box, and sum along both axes.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fitplot._core.model.classifier import Classifier
from fitplot._core.types import Array, Bools, Floats, Ints
from fitplot._core.view import View
from fitplot.boundary.regions.grid import flagged
from fitplot.boundary.regions.tiling import Tiling
from fitplot.boundary.regions.trees.corners import (
    Lines,
    block_corners,
    change_corners,
    tile_corners,
)
from fitplot.boundary.regions.trees.leaves import Boxes

_BYTES_IN_BLOCK = 3_000_000
# Shares are counted in fixed point, which adds up exactly and eight times as fast.
_BITS = 60  # for the largest possible sum
_TIE = 2**17  # in `predict`, sums this close depend on the order of adding


def paint_leaves(
    classifier: Classifier, view: View, boxes: Boxes, start: Floats, lines: Lines
) -> Tiling:
    """Give each cell the class with the largest sum, asking `predict` about ties."""
    # Whole votes add up exactly, and `predict` gives their ties to the first class too,
    # unless a wrapper applies a threshold.
    is_cut = any(hasattr(w, "response_method") for w in classifier.model.wrappers)
    are_whole = not (
        is_cut or start.any() or (boxes.shares != boxes.shares.round()).any()
    )
    largest = (np.abs(start) + _extremes(np.abs(boxes.shares), boxes.tree)[1]).max()
    scale, tie = (1, 0) if are_whole else (2.0 ** (_BITS - np.frexp(largest)[1]), _TIE)
    kind = np.min_scalar_type(-2 * int(largest) - 1) if are_whole else np.int64
    shares, base = (np.rint(v * scale).astype(kind) for v in (boxes.shares, start))
    whole = np.array([0, 0, len(lines[0]) - 1, len(lines[1]) - 1])
    corners, ties = [], []
    for (x, y), rivals, leads in _blocks(
        boxes._replace(shares=shares), whole, base, tie
    ):
        codes, is_tied = _winners(rivals, leads, tie)
        corners.append(block_corners(codes, (x, y)))
        i, j = flagged(is_tied)
        ties.append(np.column_stack([x[i], y[j], x[i + 1], y[j + 1], codes[i, j]]))
    tied = np.vstack(ties)
    centres = np.column_stack([lines[k][tied[:, k:4:2]].mean(axis=1) for k in (0, 1)])
    settled = classifier.codes_at(view, view.to_data(centres))
    return tile_corners([*corners, change_corners(tied, tied[:, 4], settled)], lines)


def _extremes(shares: Array, tree: Ints) -> list[Array]:
    """Return the least and the most that the trees can add to each class."""
    starts = np.flatnonzero(tree != np.append(-1, tree[:-1]))
    return [
        end.reduceat(shares, starts).sum(axis=0) for end in (np.minimum, np.maximum)
    ]


def _blocks(
    boxes: Boxes, block: Ints, base: Ints, tie: int
) -> Iterator[tuple[Lines, Ints, Ints]]:
    """Yield blocks of cells, the classes that may win there, and their leads.

    The leads are over the first of those classes, as (other classes, x, y). This is
    branch and bound: few thresholds matter within a small block, and none if one class
    leads by more than the trees that still split there can make up.
    """
    x0, y0, x1, y1 = boxes.bounds.T
    covers = (x0 <= block[0]) & (y0 <= block[1]) & (x1 >= block[2]) & (y1 >= block[3])
    meets = (x0 < block[2]) & (y0 < block[3]) & (x1 > block[0]) & (y1 > block[1])
    base = base + boxes.shares.compress(covers, axis=0).sum(axis=0)
    boxes = Boxes(*(part.compress(meets & ~covers, axis=0) for part in boxes))
    worst, best = base + _extremes(boxes.shares, boxes.tree)
    rivals = np.flatnonzero(best >= worst.max() - tie)
    start = base[rivals[1:]] - base[rivals[0]]
    if not len(boxes.tree) or len(rivals) == 1:
        yield [block[::2], block[1::2]], rivals, start[:, None, None]
        return
    (x, i), (y, j) = (_ranked(boxes.bounds[:, k::2], *block[k::2]) for k in (0, 1))
    if len(x) * len(y) * len(rivals) * boxes.shares.itemsize <= _BYTES_IN_BLOCK:
        leads = boxes.shares[:, rivals[1:]] - boxes.shares[:, rivals[:1]]
        yield (x, y), rivals, _summed_areas(i, j, leads, start)
        return
    axis, longer = (1, y) if len(y) > len(x) else (0, x)
    for side in (axis, axis + 2):
        half = block.copy()
        half[side] = longer[len(longer) // 2]
        yield from _blocks(boxes, half, base, tie)


def _ranked(ends: Ints, low: int, high: int) -> tuple[Ints, Ints]:
    """Return the lines in use from `low` to `high`, and each end's rank among them."""
    ends, is_used = ends.clip(low, high) - low, np.zeros(high - low + 1, dtype=bool)
    is_used[ends] = True
    return np.flatnonzero(is_used) + low, is_used.cumsum()[ends] - 1


def _summed_areas(x: Ints, y: Ints, shares: Ints, base: Ints) -> Ints:
    """Add up boxes between the lines `x` and `y` (box, 2), as (classes, x, y)."""
    shape = (y.max() + 1, len(base), x.max() + 1)
    box, code = flagged(shares != 0)
    places = (y[box][:, [0, 1, 0, 1]] * shape[1] + code[:, None]) * shape[2]
    places += x[box][:, [0, 0, 1, 1]]
    weights = shares[box, code][:, None] * np.array([1, -1, -1, 1], dtype=np.int8)
    sums = np.zeros(shape, dtype=shares.dtype)  # may wrap round, but only on the way
    np.add.at(sums.reshape(-1), places.ravel(), weights.ravel())
    sums[0, :, 0] += base
    return _running_sums(_running_sums(sums).T.copy())[:-1, :, :-1].swapaxes(0, 1)


def _running_sums(table: Ints) -> Ints:
    """Sum along the first axis in place, a whole row at a time."""
    for before, row in pairwise(table):
        row += before
    return table


def _winners(rivals: Ints, leads: Ints, tie: int) -> tuple[Ints, Bools]:
    """Return the first class with the most, and flag the near ties."""
    most, rivals = np.zeros(leads.shape[1:], dtype=leads.dtype), rivals.astype(np.int32)
    winners = np.full(most.shape, rivals[0])
    for code, lead in zip(rivals[1:], leads, strict=True):  # in rising order
        np.maximum(winners, (lead > most) * code, out=winners)
        np.maximum(most, lead, out=most)
    if not tie:
        return winners, np.zeros((0, 0), dtype=bool)
    return winners, (leads > most - tie).sum(axis=0, dtype=np.int16) + (most < tie) > 1
