"""The borders of a vote of the lowest planes: where two vie for the last seat."""

from typing import NamedTuple

import numpy as np

from fitplot.boundary.marching import where
from fitplot.boundary.subject import NoClosedFormError
from fitplot.boundary.tiling import Segments, merge_close
from fitplot.boundary.voters import FEW, Cells, Voters, contested_cells

_PAIRS = np.array(np.triu_indices(FEW, 1))


class _Pieces(NamedTuple):
    """Stretches of the lines on which two planes are level. Each is in one cell."""

    cell: np.ndarray
    rows: np.ndarray  # (2, n): the one that is lower to the left, and to the right
    origin: np.ndarray  # (2, n)
    step: np.ndarray  # (2, n)
    span: np.ndarray  # (2, n): the steps from the origin to each end

    def only(self, which: np.ndarray) -> "_Pieces":
        return _Pieces(*(part.take(which, axis=-1) for part in self))


def border_segments(voters: Voters) -> Segments:
    """Return the borders in the unit square, with the voters' classes for sides."""
    cells = contested_cells(voters)
    rivals = _distinct_rivals(voters, cells)
    pieces, lower = _cut(voters, rivals, _bisectors(voters, cells, rivals))
    free = (voters.seats - cells.votes.sum(axis=0))[pieces.cell] - lower.sum(axis=0)
    vie = np.flatnonzero((free > 0) & (free < voters.copies[pieces.rows].sum(axis=0)))
    pieces = pieces.only(vie)
    votes, index = cells.votes.T[pieces.cell], np.arange(len(vie))
    for rows, counts in zip(rivals[:, pieces.cell], lower[:, vie], strict=True):
        votes[index, voters.classes[rows]] += counts
    sides = [_winners(voters, votes, free[vie], *pieces.rows[::k]) for k in (1, -1)]
    return _joined(pieces, np.column_stack(sides))


def _distinct_rivals(voters: Voters, cells: Cells) -> np.ndarray:
    """Return (FEW, cells), filled up with -1."""
    is_first = voters.copies[cells.rivals] > 0
    owner = np.arange(len(cells.counts)).repeat(cells.counts)[is_first]
    counts = np.bincount(owner)
    place = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    rivals = np.full((FEW, len(cells.counts)), -1)
    rivals[place, owner] = cells.rivals[is_first]
    return rivals


def _bisectors(voters: Voters, cells: Cells, rivals: np.ndarray) -> _Pieces:
    """Find where rivals of unlike class are level within their cell."""
    first, second = voters.classes[rivals][_PAIRS]
    pair, cell = where((first != second) & (rivals >= 0)[_PAIRS[1]])
    rows = rivals.take(_PAIRS.take(pair, axis=1) * rivals.shape[1] + cell)
    gap = voters.planes.take(rows[1], axis=1) - voters.planes.take(rows[0], axis=1)
    sides = cells.centres + np.multiply.outer([-1, 1], cells.halves)
    with np.errstate(all="ignore"):  # parallel planes, and lines along an axis
        gap /= np.sqrt(gap[0] ** 2 + gap[1] ** 2)
        origin, step = -gap[:2] * gap[2], np.array([gap[1], -gap[0]])
        at_sides = (sides.clip(0, 1).take(cell, axis=2) - origin) / step
    span = np.array([np.maximum(*at_sides.min(0)), np.minimum(*at_sides.max(0))])
    return _Pieces(cell, rows, origin, step, span).only(*where(span[0] < span[1]))


def _cut(
    voters: Voters, rivals: np.ndarray, pieces: _Pieces
) -> tuple[_Pieces, np.ndarray]:
    """Cut pieces where other rivals cross them, and count each one's lower rows."""
    others = rivals.take(pieces.cell, axis=1)
    is_other = (others >= 0) & (others != pieces.rows[0]) & (others != pieces.rows[1])
    gaps = voters.planes.take(others, axis=1)
    gaps -= voters.planes.take(pieces.rows[:1], axis=1)
    start = gaps[0] * pieces.origin[0] + gaps[1] * pieces.origin[1] + gaps[2]
    rise = gaps[0] * pieces.step[0] + gaps[1] * pieces.step[1]
    cuts = np.full(others.shape, np.inf)
    np.divide(-start, rise, out=cuts, where=is_other & (rise != 0))
    low, high = pieces.span
    stops = np.vstack([low, np.sort(cuts, axis=0)[:-2].clip(low, high), high])
    k, piece = where(stops[1:] > stops[:-1])
    span = stops[[k, k + 1], piece]
    heights = start.take(piece, axis=1) + rise.take(piece, axis=1) * span.mean(axis=0)
    lower = (voters.copies[others] * is_other).take(piece, axis=1) * (heights < 0)
    return pieces.only(piece)._replace(span=span), lower


def _winners(
    voters: Voters,
    votes: np.ndarray,
    free: np.ndarray,
    nearer: np.ndarray,
    farther: np.ndarray,
) -> np.ndarray:
    """Give the free seats to the nearer row and its equals, and then to the other."""
    votes, index = votes.copy(), np.arange(len(votes))
    taken = np.minimum(free, voters.copies[nearer])
    votes[index, voters.classes[nearer]] += taken
    votes[index, voters.classes[farther]] += free - taken
    return votes.argmax(axis=1)


def _joined(pieces: _Pieces, sides: np.ndarray) -> Segments:
    """Keep the pieces between two classes, and join those that only cells part."""
    kept = np.flatnonzero(sides[:, 0] != sides[:, 1])
    line = (pieces.rows[0, kept] << 32) + pieces.rows[1, kept]
    order = np.lexsort((pieces.span[0, kept], line))
    pieces, sides, line = pieces.only(kept[order]), sides[kept[order]], line[order]
    (start, stop), before = pieces.span, np.arange(len(line)) - 1
    is_first = (line != line[before]) | (np.abs(start - stop[before]) > 1e-12)
    is_first |= (sides != sides[before]).any(axis=1)
    span = np.column_stack([start[is_first], stop[np.roll(is_first, -1)]])[..., None]
    ends = pieces.origin.T[is_first, None] + span * pieces.step.T[is_first, None]
    ends = merge_close(ends.reshape(-1, 2)).reshape(ends.shape)
    has_length = (ends[:, 0] != ends[:, 1]).any(axis=1)
    _check_closed(ends[has_length].reshape(-1, 2))
    return Segments(ends[has_length], sides[is_first][has_length])


def _check_closed(ends: np.ndarray) -> None:
    nodes, counts = np.unique(ends @ (1, 1j), return_counts=True)
    if ((counts == 1) & (nodes.real % 1 > 0) & (nodes.imag % 1 > 0)).any():
        raise NoClosedFormError("too many of its rows are equally far from one point")
