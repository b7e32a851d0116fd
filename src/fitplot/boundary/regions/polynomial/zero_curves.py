"""The curves on which a polynomial rule's borders may lie, and where they may."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.polynomial.chebyshev import chebder, chebvander

from fitplot._core.polynomial.series import basis, centred
from fitplot._core.roots import find_zeros
from fitplot._core.types import Bools, Floats, Ints, Points
from fitplot._core.view.view import View
from fitplot.boundary.regions.polynomial.rule import PolynomialRule

_ON_CURVE = 1e-11  # how far a vertex may lie from its curve, as a share of the window
_NEWTON_STEPS = 6  # from within a cell; a conic needs only one
_FLAT = 1e-10  # a bend this much smaller than the other is none, as along a ridge
# Cells from a node within which a curve may pass, though its tangent does not. For a
# straight line the slope tells exactly whether it enters the square round the node.
_CURVED_REACH = 3
_STRAIGHT_REACH = 0.51

# Flags the nodes at which a slice of the curves may be a border: (curve, x, y). All at
# once would take too much memory with many classes.
Wanted: TypeAlias = Callable[[slice], Bools]
Slopes: TypeAlias = Sequence[Floats]  # the change a cell of values, along x and along y


@dataclass(frozen=True)
class ZeroCurves:
    """Curve `k` is where the polynomial with the terms `series[:, k]` is zero.

    Methods take points of the unit square, and the number of each one's `curve`.
    """

    rule: PolynomialRule
    view: View
    series: Floats  # (terms, curves)

    def __len__(self) -> int:
        return self.series.shape[1]

    def __call__(self, unit: Points, curve: Ints) -> Floats:
        """Evaluate at each point the polynomial of its own curve."""
        terms = basis(self.centred(unit), self.rule.degree)
        return np.einsum("ij,ji->i", terms, self.series.take(curve, axis=1))

    def centred(self, unit: Points) -> Floats:
        """Return the coordinates of the series: (2, n)."""
        if self.view.is_linear:
            return np.ascontiguousarray(unit.T) * 2 - 1
        return centred(self.view.to_data(unit), self.view.limits)

    def find(
        self,
        a: Points,
        b: Points,
        curve: Ints,
        tolerance: float = _ON_CURVE,
        ends: tuple[Floats, Floats] | None = None,
    ) -> Points:
        """Find each curve between two points of unlike sign, as `find_zeros` does."""
        return find_zeros(lambda unit, k: self(unit, curve[k]), a, b, tolerance, ends)

    def on_grid(self, size: int) -> tuple[Floats, Slopes]:
        """Return the values (curve, x, y) at `size` nodes a side, and their slopes."""
        diagonal = self.centred(np.linspace([0, 0], [1, 1], size))
        terms = chebvander(diagonal, self.rule.degree)
        x, y = terms
        dx, dy = np.gradient(terms, axis=1)
        tables = self.rule.tables(self.series)
        at_x = x @ tables
        return at_x @ y.T, (dx @ tables @ y.T, at_x @ dy.T)

    def critical_points(self, unit: Points, curve: Ints) -> tuple[Points, Floats]:
        """Go by Newton's method to where the slope is zero.

        Return those points, and the sum of the bends along x and y at each.
        """
        # These matrices take a series in one axis to its derivatives of order 0, 1, 2.
        degree = self.rule.degree
        same = np.eye(degree + 1)
        once = np.pad(chebder(same), [(0, 1), (0, 0)])
        orders = np.array([same, once, once @ once])

        tables = self.rule.tables(self.series)[curve]
        at = self.centred(unit)
        for _ in range(1 if degree == 2 else _NEWTON_STEPS):
            x, y = np.einsum("kni,aij->knaj", chebvander(at, degree), orders)
            derivatives = x @ tables @ y.mT  # (point, order in x, order in y)
            gradients = derivatives[:, [1, 0], [0, 1]]
            hessians = derivatives[:, [[2, 1], [1, 0]], [[0, 1], [1, 2]]]
            inverses = np.linalg.pinv(hessians, rcond=_FLAT, hermitian=True)
            at = (at - np.einsum("nij,nj->in", inverses, gradients)).clip(-1, 1)

        points = self.view.linear().to_data(at.T / 2 + 0.5)
        return self.view.to_unit(points), hessians.trace(axis1=1, axis2=2)


def possible_borders(
    rule: PolynomialRule, view: View, size: int
) -> tuple[Floats, Wanted]:
    """Return the series (terms, curves) that may be borders, and where on a grid."""
    if len(rule.codes) == 2:
        return rule.series[:, -1:], lambda _: np.ones((1, size, size), dtype=bool)
    values, slopes = ZeroCurves(rule, view, rule.series).on_grid(size)

    if rule.votes:
        series = rule.series
        if rule.breaks_ties:  # by the difference of two classes' sums
            series = np.hstack([series, series @ rule.tally @ rule.tally.T])
        matters = _deciding_votes(rule, values, slopes)
        kept = np.flatnonzero(matters.any(axis=(1, 2)))
        return series[:, kept], lambda batch: _widened(matters[kept[batch]])

    # Two classes can meet only where both are close to the lead.
    lags = values.max(axis=0) - values
    lag_slopes = np.gradient(lags, axis=(1, 2))
    is_rival = _widened(_is_near_zero(lags, lag_slopes, _CURVED_REACH))
    by_class = is_rival.reshape(len(values), -1).astype(np.float32)
    first, second = np.nonzero(np.triu(by_class @ by_class.T, 1))
    series = rule.series[:, second] - rule.series[:, first]
    return series, lambda batch: is_rival[first[batch]] & is_rival[second[batch]]


def _deciding_votes(rule: PolynomialRule, values: Floats, slopes: Slopes) -> Bools:
    """Flag the nodes where each pair's vote may change the winner: (pairs, x, y).

    If the rule breaks ties, as many more follow, for each pair's tie-break.
    """
    reach = _STRAIGHT_REACH if rule.is_straight else _CURVED_REACH
    is_open = _is_near_zero(values, slopes, reach)
    sure_signs = np.where(is_open, 0, np.sign(values, dtype=np.float32))
    tally = rule.tally.T.astype(np.float32)  # (classes, pairs)
    sure_votes = np.tensordot(tally, sure_signs, 1)
    open_votes = np.tensordot(np.abs(tally), is_open, 1)

    may_win = sure_votes + open_votes >= (sure_votes - open_votes).max(axis=0)
    may_win &= may_win.sum(axis=0) > 1  # a class without a rival has no border there
    first_may_win = may_win[tally.argmin(axis=0)]
    second_may_win = may_win[tally.argmax(axis=0)]
    decides = is_open & (first_may_win | second_may_win)
    if rule.breaks_ties:
        return np.concatenate([decides, first_may_win & second_may_win])
    return decides


def _is_near_zero(values: Floats, slopes: Slopes, reach: float) -> Bools:
    """Flag the values whose tangents reach zero within so many cells."""
    along_x, along_y = slopes
    return np.abs(values) <= reach * (np.abs(along_x) + np.abs(along_y))


def _widened(flags: Bools) -> Bools:
    """Dilate flags (curve, x, y) by one node, in place."""
    for along in (flags, flags.mT):
        along[:, 1:] |= along[:, :-1]
        along[:, :-1] |= along[:, 1:]
    return flags
