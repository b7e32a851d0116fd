"""Labelling an ensemble's lattice from its leaves, with hardly a call of `predict`.

Each leaf is a box that adds its class shares to the cells inside. A summed-area table
does that for all at once: add the corners of every box, and sum along both axes.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fitplot._core.model.classifier import Classifier
from fitplot._core.types import Array, Bools, Floats, Ints
from fitplot._core.view.view import View
from fitplot.boundary.regions.arrays import flagged
from fitplot.boundary.regions.asking import codes_at
from fitplot.boundary.regions.tiling import NoClosedFormError
from fitplot.boundary.regions.trees.corners import (
    CORNER_SIGNS,
    Lattice,
    block_corners,
    change_corners,
)
from fitplot.boundary.regions.trees.leaves import Boxes, areas, whole_bounds

_BYTES_IN_BLOCK = 1_500_000  # which stay in the processor's cache
# Shares are counted in fixed point, which adds up exactly and eight times as fast.
_BITS = 60  # for the largest possible sum in a block
_TIE = 2**17  # in `predict`, sums this close depend on the order of adding
# Where boosting diverges, a few outsized leaves would leave no bits for the rest.
_OUTSIZED = 1e6
_MOST_OUTSIZED = 200  # each of which costs blocks of its own


class _Block(NamedTuple):
    """A part of the lattice, and what adds to the sums of the classes there."""

    bounds: Ints  # x0, y0, x1, y1
    boxes: Boxes  # which each cover only a part of it
    rivals: Ints  # the classes that may win there
    base: Floats  # for every class, the sum of what covers all of it...
    largest_term: Floats  # ...and its largest term, which sets the rounding error


def paint_leaves(
    classifier: Classifier,
    view: View,
    boxes: Boxes,
    start: Floats,
    lattice: Lattice,
    most_ties: int,
) -> Ints:
    """Find the corners of the largest sum's regions, asking `predict` about ties.

    `start` is each class's sum before the boxes add to it.
    """
    # Whole votes add up exactly, and `predict` gives their ties to the first class too,
    # unless a wrapper applies a threshold.
    has_fractions = start.any() or (boxes.shares != boxes.shares.round()).any()
    are_whole = not (has_fractions or classifier.model.has_cutter)
    sizes = np.abs(boxes.shares)
    beyond_budget = np.sort(sizes[sizes > _OUTSIZED])[:-_MOST_OUTSIZED]
    outsized = beyond_budget.max(initial=_OUTSIZED)

    all_classes = np.arange(len(start))
    whole = _Block(whole_bounds(lattice), boxes, all_classes, start, np.abs(start))
    corners = []
    ties = []  # rows of (x0, y0, x1, y1, code)
    n_ties = 0
    for (x, y), codes, is_tied in _labelled(whole, are_whole, outsized):
        corners.append(block_corners(codes, (x, y)))
        i, j = flagged(is_tied)
        ties.append(np.column_stack([x[i], y[j], x[i + 1], y[j + 1], codes[i, j]]))
        n_ties += len(i)
        if n_ties > most_ties:
            raise NoClosedFormError("its trees' sums are too close in too many cells")

    tied = np.vstack(ties)
    x0, y0, x1, y1, guessed = tied.T
    x, y = lattice
    centres = np.column_stack([x[x0] + x[x1], y[y0] + y[y1]]) / 2
    settled = codes_at(classifier, view, view.to_data(centres))
    return np.vstack([*corners, change_corners(tied, guessed, settled)])


def _labelled(
    block: _Block, are_whole: bool, outsized: float
) -> Iterator[tuple[Lattice, Ints, Bools]]:
    """Cut a block into small ones. Yield each one's lines, winners and near ties.

    This is branch and bound: few thresholds matter within a small block, and none if
    one class leads by more than the trees that still split there can make up.
    """
    block, largest = _pruned(block)
    (x0, y0, x1, y1), boxes, rivals, base, _ = block

    # Blocks are cut round outsized leaves first, until those cover or miss them.
    is_outsized = np.abs(boxes.shares) > outsized
    has_outsized = is_outsized.any()
    edges = boxes.bounds[is_outsized] if has_outsized else boxes.bounds
    x, x_ranks = _lines_in_use(edges[:, 0::2], x0, x1)
    y, y_ranks = _lines_in_use(edges[:, 1::2], y0, y1)

    # A lead of one sum over another may be twice the largest, with either sign.
    dtype = np.min_scalar_type(-2 * int(largest) - 1 if are_whole else -(2**_BITS))
    shape = (len(y), len(rivals), len(x))
    is_large = np.prod(shape) * dtype.itemsize > _BYTES_IN_BLOCK
    if has_outsized or (is_large and len(edges)):
        axis, longer = (1, y) if len(y) > len(x) else (0, x)
        for half in _halves(block, axis, longer[len(longer) // 2]):
            yield from _labelled(half, are_whole, outsized)
        return

    _, exponent = np.frexp(largest)
    scale = 1 if are_whole else 2.0 ** (_BITS - exponent)
    shares = np.rint(boxes.shares * scale).astype(dtype)
    starts = np.rint(base[rivals] * scale).astype(dtype)
    rival = np.searchsorted(rivals, boxes.column)
    leads = _summed_areas(x_ranks, y_ranks, rival, shares, starts, shape)
    winners, best = _winners(rivals, leads)
    is_tied = np.zeros((0, 0), dtype=bool) if are_whole else _near_ties(leads, best)
    yield (x, y), winners, is_tied


def _pruned(block: _Block) -> tuple[_Block, float]:
    """Add the boxes that cover a block to its base, and drop classes that cannot win.

    With the new block comes the largest number that the sums of its rivals involve.
    """
    bounds, boxes, rivals, base, largest_term = block
    covers = areas(boxes.bounds) == areas(bounds)
    columns = boxes.column[covers]
    shares = boxes.shares[covers]
    base = base.copy()
    np.add.at(base, columns, shares)
    largest_term = largest_term.copy()
    np.maximum.at(largest_term, columns, np.abs(shares))
    boxes = boxes.where(~covers)

    worst, best = _extremes(boxes, bounds, base)
    sizes = np.max([largest_term, -worst, best], axis=0)
    errors = sizes * _TIE / 2**_BITS
    may_win = best + errors >= (worst - errors)[rivals].max()
    rivals = rivals[may_win[rivals]]

    # A class that is left alone wins everywhere, and needs no boxes.
    needs_boxes = np.zeros(len(base), dtype=bool)
    needs_boxes[rivals] = len(rivals) > 1
    boxes = boxes.where(needs_boxes[boxes.column])
    largest = max(sizes[rivals].max(), np.abs(boxes.shares).max(initial=0))
    return _Block(bounds, boxes, rivals, base, largest_term), largest


def _halves(block: _Block, axis: int, line: int) -> Iterator[_Block]:
    """Cut a block and its boxes in two, at a line on an axis."""
    for side in (axis, axis + 2):
        half = block.bounds.copy()
        half[side] = line
        bounds = block.boxes.bounds.copy()
        bounds[:, axis::2] = bounds[:, axis::2].clip(*half[axis::2])
        inside = block.boxes._replace(bounds=bounds).where(areas(bounds) > 0)
        yield block._replace(bounds=half, boxes=inside)


def _extremes(boxes: Boxes, bounds: Ints, base: Array) -> tuple[Array, Array]:
    """Return the least and the most that each class's sum can be within bounds."""
    starts = np.flatnonzero(np.diff(boxes.group, prepend=-1))
    # Where a group's boxes leave a gap, their tree adds nothing to that class.
    has_gap = np.add.reduceat(areas(boxes.bounds), starts) < areas(bounds)

    def total(extreme: np.ufunc) -> Array:
        of_groups = extreme.reduceat(boxes.shares, starts)
        of_groups = np.where(has_gap, extreme(of_groups, 0), of_groups)
        sums = base.copy()
        np.add.at(sums, boxes.column[starts], of_groups)
        return sums

    return total(np.minimum), total(np.maximum)


def _lines_in_use(edges: Ints, low: int, high: int) -> tuple[Ints, Ints]:
    """Return the lines `low`, `high` and `edges` in order, and each edge's rank.

    This is `np.unique` with its inverse, but needs no sort.
    """
    edges = edges - low
    is_used = np.zeros(high - low + 1, dtype=bool)
    is_used[edges] = True
    is_used[[0, -1]] = True
    return np.flatnonzero(is_used) + low, is_used.cumsum()[edges] - 1


def _summed_areas(
    x: Ints, y: Ints, rival: Ints, shares: Ints, base: Ints, shape: tuple[int, int, int]
) -> Ints:
    """Return each later rival's lead over the first in every cell: (rivals - 1, x, y).

    Boxes lie between the lines `x` and `y`, both (n, 2), and add `shares` to the `base`
    of their `rival`. `shape` counts the lines on y, the rivals, and the lines on x.
    """
    _, n_rivals, width = shape
    places = (y[:, [0, 1, 0, 1]] * n_rivals + rival[:, None]) * width
    places += x[:, [0, 0, 1, 1]]
    table = np.zeros(shape, dtype=shares.dtype)  # may wrap round, but only on the way
    np.add.at(table.ravel(), places.ravel(), (shares[:, None] * CORNER_SIGNS).ravel())
    table[0, :, 0] += base

    leads = table[:, 1:] - table[:, :1]
    along_y = _running_sums(leads)
    along_both = _running_sums(along_y.T.copy())
    return along_both[:-1, :, :-1].swapaxes(0, 1)


def _running_sums(table: Ints) -> Ints:
    """Sum along the first axis in place, a row at a time, which beats `cumsum`."""
    for before, row in pairwise(table):
        row += before
    return table


def _winners(rivals: Ints, leads: Ints) -> tuple[Ints, Ints]:
    """Return the first rival with the best lead in each cell, and that lead."""
    first, *others = rivals.astype(np.int32)
    best = np.zeros(leads.shape[1:], dtype=leads.dtype)
    winners = np.full(best.shape, first)
    for code, lead in zip(others, leads, strict=True):
        # The codes rise, so a maximum sets them, and far faster than a mask does.
        np.maximum(winners, (lead > best) * code, out=winners)
        np.maximum(best, lead, out=best)
    return winners, best


def _near_ties(leads: Ints, best: Ints) -> Bools:
    """Flag the cells where more than one rival is close to the best lead."""
    n_later_close = (leads > best - _TIE).sum(axis=0, dtype=np.int16)
    is_first_close = best < _TIE
    return n_later_close + is_first_close > 1
