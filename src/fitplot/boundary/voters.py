"""Narrowing a vote of the lowest planes down to small cells with few rivals.

Within a cell, some planes surely vote and most surely do not. A cell whose winner the
others cannot change is dropped, and the rest are quartered.
"""

from typing import NamedTuple, Self

import numpy as np

from fitplot.boundary.subject import NoClosedFormError

FEW = 6  # rivals, among which every pair is tried
_MOST_ENTRIES = 3_000_000  # rivals and classes, over all cells
_SMALLEST = 1e-10  # the half-width at which a cell is a point
# The first cell is off centre, so that no border of symmetric data runs along a side.
_CENTRE, _HALVES = np.array([[0.50137], [0.49781]]), np.full((2, 1), 0.5031)
# The centres of a cell's quarters, in their own half-widths.
_SQUARES = np.array([(-1.0, 1, -1, 1), (-1, -1, 1, 1)])
_STRIPS = np.array([(-3.0, -1, 1, 3), (0, 0, 0, 0)])


class Voters(NamedTuple):
    """The training rows. Equal ones are next to each other."""

    planes: np.ndarray  # (3, rows): the slopes along x and y, and the height at 0
    classes: np.ndarray
    copies: np.ndarray  # how many are equal, for the first of them; else 0
    seats: int

    @classmethod
    def of(cls, planes: np.ndarray, classes: np.ndarray, seats: int) -> Self:
        keys = (1, np.e, np.pi) @ planes
        order = np.argsort(keys)
        planes, classes = planes[:, order], classes[order]
        is_first = np.abs(np.diff(planes, prepend=np.inf)).max(axis=0) > 1e-12
        group = is_first.cumsum() - 1
        if (classes != classes[is_first][group]).any():
            raise NoClosedFormError("it was fitted on equal rows of unlike class")
        copies = np.bincount(group)[group] * is_first
        return cls(planes[:, is_first][:, group], classes, copies, seats)


class Cells(NamedTuple):
    """Rectangles, and for each the rivals: the rows that may or may not vote there."""

    centres: np.ndarray  # (2, cells)
    halves: np.ndarray  # (2, cells): of their widths and heights
    votes: np.ndarray  # (classes, cells): those that are sure
    counts: np.ndarray  # of the rivals
    rivals: np.ndarray  # of one cell after another

    def only(self, is_kept: np.ndarray) -> "Cells":
        flags = (*[is_kept] * 4, is_kept.repeat(self.counts))
        return Cells(
            *(v.compress(f, axis=-1) for v, f in zip(self, flags, strict=True))
        )


def contested_cells(voters: Voters) -> Cells:
    """Return cells with few distinct rivals, which together hold every border."""
    n = len(voters.classes)
    votes = np.zeros((voters.classes.max() + 1, 1), dtype=np.int16)
    cells = Cells(_CENTRE, _HALVES, votes, np.array([n]), np.arange(n))
    found, budget = [], _MOST_ENTRIES
    while len(cells.counts) and cells.halves[:, 0].max() > _SMALLEST:
        if (budget := budget - 4 * len(cells.rivals) - cells.votes.size) < 0:
            raise NoClosedFormError("its borders have too many corners")
        cells, is_open = _quarter(voters, cells)
        seen = np.append(0, (voters.copies > 0)[cells.rivals].cumsum())
        is_small = np.diff(seen[cells.counts.cumsum()], prepend=0) <= FEW
        found.append(cells.only(is_open & is_small))
        cells = cells.only(is_open & ~is_small)
    return Cells(*(np.concatenate(part, axis=-1) for part in zip(*found, strict=True)))


def _quarter(voters: Voters, cells: Cells) -> tuple[Cells, np.ndarray]:
    """Split each cell; also flag the quarters whose winner is not yet known."""
    places, halves = _quarters(voters, cells.halves[:, :1])
    is_in, is_out = _sort_out(voters, cells, places, halves)
    n = len(cells.counts)
    owner = np.arange(n).repeat(cells.counts) + n * np.arange(4)[:, None]
    slots = (owner + 4 * n * voters.classes[cells.rivals]).ravel()
    still = np.flatnonzero(~(is_in | is_out))

    def tally(which: np.ndarray) -> np.ndarray:
        counts = np.bincount(slots[which], minlength=4 * cells.votes.size)
        return counts.reshape(-1, 4 * n).astype(np.int16)

    votes, hopes = np.tile(cells.votes, 4) + tally(np.flatnonzero(is_in)), tally(still)
    quarters = Cells(
        np.tile(cells.centres, 4) + places.repeat(n, axis=1),
        halves.repeat(4 * n, axis=1),
        votes,
        hopes.sum(axis=0),
        np.tile(cells.rivals, 4)[still],
    )
    return quarters, _is_open(votes, hopes, voters.seats)


def _quarters(voters: Voters, halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where a cell's quarters lie, and their half-widths.

    They are strips while one axis outweighs the other, as it does in unscaled data.
    """
    x, y = np.ptp(voters.planes[:2], axis=1) * halves[:, 0]
    places = _STRIPS if x > 2 * y else _STRIPS[::-1] if y > 2 * x else _SQUARES
    halves = halves / (places[:, -1:] + 1)
    return places * halves, halves


def _sort_out(
    voters: Voters, cells: Cells, places: np.ndarray, halves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Flag the rivals that surely vote in each quarter, and those that surely don't."""
    counts = cells.counts
    starts = counts.cumsum() - counts
    planes = voters.planes.take(cells.rivals, axis=1)
    planes -= (np.add.reduceat(planes, starts, axis=1) / counts).repeat(counts, axis=1)
    x, y = cells.centres.repeat(counts, axis=1)
    middle = planes[0] * x + planes[1] * y + planes[2]
    reach = halves[0] * np.abs(planes[0]) + halves[1] * np.abs(planes[1]) + 1e-15
    # With each cell's heights scaled into a band of their own, one sort serves all.
    scale = 0.4 / np.maximum.reduceat(np.abs(middle) + 4 * reach, starts).repeat(counts)
    heights = places.T @ (planes[:2] * scale)
    heights += middle * scale + np.arange(len(counts)).repeat(counts)
    low, high = heights - reach * scale, heights + reach * scale
    last_seat = starts + voters.seats - cells.votes.sum(axis=0) - 1
    least, most = (np.sort(v)[:, last_seat].repeat(counts, axis=1) for v in (low, high))
    return high < least, low > most


def _is_open(votes: np.ndarray, hopes: np.ndarray, seats: int) -> np.ndarray:
    """Flag the cells that two classes may win. Of equal votes, the first class wins."""
    free = seats - votes.sum(axis=0, dtype=np.int16)
    losers = hopes.sum(axis=0, dtype=np.int16) - free
    seniority = np.linspace(0.5, 0, len(votes), dtype=np.float32)[:, None]
    least = votes + np.maximum(hopes - losers, 0) + seniority
    most = votes + np.minimum(hopes, free) + seniority
    return (most >= least.max(axis=0)).sum(axis=0) > 1
