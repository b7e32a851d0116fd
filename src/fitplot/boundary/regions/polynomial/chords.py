"""The curved borders of a polynomial rule, as chords cut until they are close."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import shapely

from fitplot._core.arrays import rank_among_equals, with_next
from fitplot._core.types import Array, Floats, Ints, Points
from fitplot._core.view.view import View
from fitplot.boundary.regions.arrays import lengths, turned_right
from fitplot.boundary.regions.polynomial.branches import find_branches
from fitplot.boundary.regions.polynomial.rule import PolynomialRule
from fitplot.boundary.regions.polynomial.zero_curves import ZeroCurves

# As shares of the window.
SAG = 4e-6  # how far a chord may lie from its curve
_SAG_ERROR = SAG / 50  # to which that is measured
_AT_JUNCTION = 2e-5  # a chord this short crosses others where its curve does
_SLOPE_STEPS = 1e-5 * np.eye(2)  # along x and y, for central differences
_LONGEST_TIP = 0.25  # tangents that meet farther off are as good as parallel

# As shares of a chord's length.
_ASIDE = 1e-3  # where the classes beside it are read
_SHARP_SAG = 1 / 4  # past which its curve is no gentle arc
_FIRST_REACH = 1 / 64  # within which its curve nearly always lies
_LATER_REACHES = (1 / 8, 1, 8)

# Chords are cut in rounds, so that only the pieces that need it are cut again.
_MOST_ROUNDS = 12
_MOST_PIECES_FOR_SAG = 24
_MOST_PIECES_FOR_JUNCTION = 10


class _Chords(NamedTuple):
    """Straight pieces whose ends lie on curves."""

    start: Points
    stop: Points
    curve: Ints  # the number of each one's curve

    @property
    def steps(self) -> Points:
        return self.stop - self.start


class _Vertices(NamedTuple):
    """Points in order along lines. A chord is numbered as its first vertex is."""

    points: Points
    line: Ints  # the number of each one's line
    curve: Ints  # and of its curve

    def firsts(self) -> Ints:
        """List the vertices that start a chord: all but the last of each line."""
        return np.flatnonzero(self.line[1:] == self.line[:-1])

    def chords(self, firsts: Ints) -> _Chords:
        start = self.points.take(firsts, axis=0)
        stop = self.points.take(firsts + 1, axis=0)
        return _Chords(start, stop, self.curve[firsts])

    def inserted(self, firsts: Ints, points: Points) -> "_Vertices":
        """Add `points` (n, 2), each to the chord that its entry of `firsts` names.

        `firsts` are sorted, and the points of one chord are in order along it.
        """
        copies = np.bincount(firsts, minlength=len(self.line)) + 1
        longer = _Vertices._make(np.repeat(part, copies, axis=0) for part in self)
        longer.points[firsts + 1 + np.arange(len(firsts))] = points
        return longer


_CountPieces: TypeAlias = Callable[[ZeroCurves, _Chords], Ints]


def curved_borders(rule: PolynomialRule, view: View) -> Array:
    """Return line strings in the unit square that include every border."""
    curves, (a, b, line, curve) = find_branches(rule, view)
    vertices = _Vertices(curves.find(a, b, curve), line, curve)
    vertices = _with_tips(curves, vertices)
    have_junctions = len(curves) > 1 and len(line) > 0
    if have_junctions:
        vertices = _near_borders(curves, vertices)
    vertices = _cut(curves, vertices, _pieces_for_sag)
    if have_junctions:
        vertices = _cut(curves, vertices, _pieces_for_junctions)
    return shapely.linestrings(vertices.points, indices=vertices.line)


def _with_tips(curves: ZeroCurves, vertices: _Vertices) -> _Vertices:
    """Add the sharp tip that a chord cuts off, where its ends face opposite ways.

    A conic's tip lies between the chord's middle and the point where the tangents at
    its ends meet, however thin the conic is.
    """
    points, _, curve = vertices
    gradients = np.column_stack(
        [curves(points + h, curve) - curves(points - h, curve) for h in _SLOPE_STEPS]
    )
    firsts = vertices.firsts()
    turns_back = np.vecdot(gradients[firsts], gradients[firsts + 1]) < 0
    firsts = firsts[turns_back]
    curve = curve[firsts]

    # Solve for the move from the middle that reaches both tangents.
    normals = with_next(gradients, firsts)
    ends = with_next(points, firsts)
    middles = ends.mean(axis=1)
    gaps = (normals * (ends - middles[:, None])).sum(axis=2, keepdims=True)
    moves = (np.linalg.pinv(normals) @ gaps)[..., 0]
    meetings = (middles + moves).clip(0, 1)

    is_crossed = (curves(middles, curve) > 0) != (curves(meetings, curve) > 0)
    has_tip = is_crossed & (lengths(moves) < _LONGEST_TIP)
    tips = curves.find(middles[has_tip], meetings[has_tip], curve[has_tip])
    return vertices.inserted(firsts[has_tip], tips)


def _near_borders(curves: ZeroCurves, vertices: _Vertices) -> _Vertices:
    """Drop the stretches where the classes on both sides of a curve are beaten."""
    firsts = vertices.firsts()
    around = _codes_around(curves, vertices.chords(firsts))
    is_border = (around != around[0, 0]).any(axis=(0, 1))
    is_near_border = np.convolve(is_border, np.ones(3))[1:-1] > 0
    firsts = firsts[is_near_border]

    lasts = firsts + 1
    kept = np.union1d(firsts, lasts)
    starts_line = np.isin(kept, lasts, invert=True)
    line = starts_line.cumsum() - 1
    return _Vertices(vertices.points[kept], line, vertices.curve[kept])


def _cut(curves: ZeroCurves, vertices: _Vertices, count: _CountPieces) -> _Vertices:
    """Add vertices on the curves, until `count` leaves every chord in one piece."""
    todo = vertices.firsts()
    for _ in range(_MOST_ROUNDS):
        pieces = count(curves, vertices.chords(todo))
        n_new = pieces - 1
        firsts = todo.repeat(n_new)  # the chord of each new vertex
        if not len(firsts):
            break
        chords = vertices.chords(firsts)
        shares = (rank_among_equals(firsts) + 1) / pieces.repeat(n_new)
        on_chords = chords.start + shares[:, None] * chords.steps
        beyond, values = _brackets(curves, on_chords, chords)
        on_curves = curves.find(on_chords, beyond, chords.curve, ends=values)
        vertices = vertices.inserted(firsts, on_curves)

        # Only the new pieces, on both sides of a new vertex, are looked at again.
        before_new = firsts + np.arange(len(firsts))
        beside_new = np.append(before_new, before_new + 1)
        todo = np.flatnonzero(np.bincount(beside_new))  # each once, with no sort
    return vertices


def _codes_around(curves: ZeroCurves, chords: _Chords) -> Ints:
    """Classify both sides of both ends of chords: (end, side, chord)."""
    start, stop, _ = chords
    aside = _ASIDE * turned_right(chords.steps)
    around = np.vstack([start + aside, start - aside, stop + aside, stop - aside])
    return curves.rule.winners(curves.centred(around)).reshape(2, 2, -1)


def _pieces_for_junctions(curves: ZeroCurves, chords: _Chords) -> Ints:
    """Count the pieces that lead to a very short chord where a border meets another."""
    around = _codes_around(curves, chords)
    is_border = (around[:, 0] != around[:, 1]).any(axis=0)
    changes_on_the_way = (around[0] != around[1]).any(axis=0)
    needed = lengths(chords.steps) / _AT_JUNCTION + 1
    pieces = np.minimum(needed, _MOST_PIECES_FOR_JUNCTION).astype(np.intp)
    return np.where(is_border & changes_on_the_way, pieces, 1)


def _pieces_for_sag(curves: ZeroCurves, chords: _Chords) -> Ints:
    """Count the pieces that each chord needs; its sag falls with their square."""
    middles = (chords.start + chords.stop) / 2
    beyond, values = _brackets(curves, middles, chords)
    on_curves = curves.find(middles, beyond, chords.curve, _SAG_ERROR, values)
    sags = lengths(on_curves - middles)
    pieces = np.ceil(np.sqrt(sags / SAG)).clip(1, _MOST_PIECES_FOR_SAG).astype(np.intp)
    # Only from the middle is a sharp tip sure to be found.
    is_sharp = sags > np.maximum(_SHARP_SAG * lengths(chords.steps), SAG)
    return np.where(is_sharp, 2, pieces)


def _brackets(
    curves: ZeroCurves, points: Points, chords: _Chords
) -> tuple[Points, tuple[Floats, Floats]]:
    """From a point on each chord, look at right angles for one beyond the curve.

    Return those, and the values at both. If none is near, it is the point itself.
    """
    here = curves(points, chords.curve)
    # Contours keep the positive side on their left, so the curve can lie only one way.
    normals = turned_right(chords.steps) * np.where(here > 0, 1, -1)[:, None]
    beyond = points.copy()
    there = here.copy()

    def look(todo: Ints, reach: Floats | float) -> Floats:
        """Return how values change at a distance, and note the first that is beyond."""
        tried = points.take(todo, axis=0) + reach * normals.take(todo, axis=0)
        tried = tried.clip(0, 1)
        values = curves(tried, chords.curve[todo])
        start = here[todo]
        is_new = ((values > 0) != (start > 0)) & (there[todo] == start)
        found = todo[is_new]
        beyond[found] = tried.compress(is_new, axis=0)
        there[found] = values[is_new]
        return values - start

    look(np.arange(len(points)), _FIRST_REACH)
    for reach in _LATER_REACHES:
        todo = np.flatnonzero(there == here)
        if not len(todo):
            break
        # The other sign may be only a thin gap, so also try where a parabola turns.
        halfway = look(todo, reach / 2)
        far = look(todo, reach)
        bend = far - 2 * halfway
        turn = 0.5 - far / np.where(bend, bend, np.inf) / 4
        look(todo, reach * turn.clip(0, 1)[:, None])
    return beyond, (here, there)
