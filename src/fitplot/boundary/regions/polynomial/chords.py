"""The curved borders of a polynomial rule, as chords cut until they are close."""

import numpy as np
import shapely

from fitplot._core.roots import find_zeros
from fitplot._core.types import Array, Floats, Ints, Points
from fitplot._core.view import View
from fitplot.boundary.regions.polynomial.curves import Curves, find_curves
from fitplot.boundary.regions.polynomial.rule import Rule

SAG = 4e-6  # how far a chord may lie from its curve, as a share of the window
_ON_CURVE = 1e-11  # and how far a vertex may
_AT_JUNCTION = 2e-5  # a chord this short crosses others where its curve does
_MOST_ROUNDS, _MOST_PIECES = 16, 24
_REACHES = 8.0 ** np.arange(-2, 2)  # in chord lengths


def curved_borders(rule: Rule, view: View) -> Array:
    """Return lines in the unit square that include every border."""
    curves, (a, b, line, curve) = find_curves(rule, view)
    points = find_zeros(lambda p, k: curves(p, curve[k]), a, b, _ON_CURVE)
    chords = np.flatnonzero(line[1:] == line[:-1])  # each named by its first vertex
    if has_junctions := curves.series.shape[1] > 1 and len(chords):
        # Drop the stretches where the classes on both sides of a curve are beaten.
        sides = _classes_around(curves, points[chords], points[chords + 1])
        matters = (sides != sides[0, 0]).any(axis=(0, 1))
        chords = chords[np.convolve(matters, np.ones(3))[1:-1] > 0]
        kept = np.union1d(chords, chords + 1)
        line = np.cumsum(~np.isin(kept, chords + 1)) - 1
        points, curve, chords = points[kept], curve[kept], np.searchsorted(kept, chords)
    for _ in range(_MOST_ROUNDS):
        a, b = points[chords], points[chords + 1]
        pieces = _count_pieces(curves, a, b, curve[chords], bool(has_junctions))
        if not len(owner := np.arange(len(chords)).repeat(pieces - 1)):
            break
        rank = np.arange(len(owner)) - np.searchsorted(owner, owner) + 1
        steps, first = (b - a)[owner], chords[owner]
        on_chords = a[owner] + (rank / pieces[owner])[:, None] * steps
        added = _onto_curves(curves, on_chords, steps, curve[first], _ON_CURVE)
        copies = np.bincount(first, minlength=len(points)) + 1
        line, curve = line.repeat(copies), curve.repeat(copies)
        points = points.repeat(copies, axis=0)
        points[first + 1 + np.arange(len(first))] = added
        chords = np.flatnonzero((copies > 1).repeat(copies))
    return shapely.linestrings(points, indices=line) if len(line) else np.array([])


def _classes_around(curves: Curves, a: Points, b: Points) -> Ints:
    """Classify both sides of both ends of chords: (end, side, chord)."""
    aside = 1e-3 * (b - a)[:, ::-1] * (1, -1)
    around = np.vstack([a + aside, a - aside, b + aside, b - aside])
    return curves.rule.winners(curves.centred(around)).reshape(2, 2, -1)


def _count_pieces(
    curves: Curves, a: Points, b: Points, curve: Ints, has_junctions: bool
) -> Ints:
    """Tell into how many pieces to cut each chord; its sag falls with their square."""
    middles, lengths = (a + b) / 2, np.hypot(*(b - a).T)
    on_curves = _onto_curves(curves, middles, b - a, curve, SAG / 50)
    sags = np.hypot(*(on_curves - middles).T)
    pieces = np.ceil(np.sqrt(sags / SAG)).clip(1, _MOST_PIECES)
    if has_junctions:  # a very short chord goes wherever the classes beside it change
        passes = np.not_equal(*_classes_around(curves, a, b)).any(axis=0)
        pieces = np.maximum(pieces, passes * np.minimum(lengths / _AT_JUNCTION + 1, 10))
    # Only from the middle is a sharp tip sure to be found.
    return np.where(sags > np.maximum(lengths / 4, SAG), 2, pieces.astype(np.intp))


def _onto_curves(
    curves: Curves, points: Points, chords: Points, curve: Ints, tolerance: float
) -> Points:
    """Move points at right angles to their chords onto their curves, if near."""
    here = curves(points, curve)
    # Contours keep the positive side on their left, so the curve can lie only one way.
    normals = chords[:, ::-1] * (1, -1) * np.where(here > 0, 1, -1)[:, None]
    beyond, there, todo = points.copy(), here.copy(), np.arange(len(points))

    def look(reach: Floats | float) -> Floats:
        """Return the values at a distance, and note those that are past the curve."""
        tried = (points[todo] + reach * normals[todo]).clip(0, 1)
        values = curves(tried, curve[todo])
        is_new = ((values > 0) != (here[todo] > 0)) & (there[todo] == here[todo])
        beyond[todo[is_new]], there[todo[is_new]] = tried[is_new], values[is_new]
        return values

    look(_REACHES[0])
    for reach in _REACHES:
        if not len(todo := np.flatnonzero(there == here)):
            break
        # The other sign may be only a thin gap, where a parabola turns.
        near, far = look(reach / 2) - here[todo], look(reach) - here[todo]
        bend = np.where(far == 2 * near, np.inf, far - 2 * near)
        look(reach * (0.5 - far / bend / 4).clip(0, 1)[:, None])
    ends = (here, there)
    return find_zeros(lambda p, k: curves(p, curve[k]), points, beyond, tolerance, ends)
