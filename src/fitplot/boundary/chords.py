"""Refining the chords that stand for a polynomial rule's curves."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fitplot._roots import find_zeros
from fitplot.boundary.surface import Surface

SAG = 4e-6  # how far a chord may lie from its curve, as a share of the window
ON_CURVE = 1e-11  # and how far a vertex may
_AT_JUNCTION = 2e-5  # a chord this short crosses others where its curve does
_MOST_ROUNDS, _MOST_PIECES = 12, 24
_REACHES = 8.0 ** np.arange(-2, 2)  # in chord lengths


@dataclass(frozen=True)
class Lines:
    """Vertices in order, each with the number of its line and of its curve."""

    points: np.ndarray
    line: np.ndarray
    curve: np.ndarray

    def chords(self) -> np.ndarray:
        """Return the vertices that have a next one."""
        return np.flatnonzero(self.line[1:] == self.line[:-1])

    def ends(self, chords: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.points.take(chords, axis=0), self.points.take(chords + 1, axis=0)


def refine(curves: Surface, lines: Lines) -> Lines:
    """Keep the stretches that are borders, and bring their chords close to them."""
    if curves.columns.shape[1] == 1 or not len(lines.points):
        return _subdivide(curves, lines)
    return _pin_junctions(curves, _subdivide(curves, _near_borders(curves, lines)))


def _near_borders(curves: Surface, lines: Lines) -> Lines:
    """Drop the stretches where the classes on both sides of a curve are beaten."""
    chords = lines.chords()
    sides = curves.classes_around(*lines.ends(chords))
    matters = np.zeros(len(lines.points), dtype=bool)
    matters[chords] = (sides != sides[0, 0]).any(axis=(0, 1))
    kept = np.flatnonzero(np.convolve(matters, np.ones(4))[1 : 1 + len(matters)])
    begins = (np.diff(kept, prepend=-2) > 1) | (
        np.diff(lines.line[kept], prepend=-1) > 0
    )
    is_lone = begins & np.append(begins[1:], True)[: len(begins)]
    kept, begins = kept[~is_lone], begins[~is_lone]
    return Lines(lines.points[kept], begins.cumsum() - 1, lines.curve[kept])


def _subdivide(curves: Surface, lines: Lines) -> Lines:
    """Add vertices on the curves until the chords are close."""
    chords = lines.chords()
    for _ in range(_MOST_ROUNDS):
        pieces = _count_pieces(curves, *lines.ends(chords), lines.curve[chords])
        if not (is_cut := pieces > 1).any():
            break
        lines, chords, _ = _cut(curves, lines, chords[is_cut], pieces[is_cut])
    return lines


def _pin_junctions(curves: Surface, lines: Lines) -> Lines:
    """Put a very short chord wherever the classes beside a curve change."""
    chords, is_needed = lines.chords(), np.ones(len(lines.points), dtype=bool)
    for _ in range(_MOST_ROUNDS):
        a, b = lines.ends(chords)
        at_start, at_end = curves.classes_around(a, b)
        passes = (at_start != at_end).any(axis=0)
        is_needed[chords[passes]] = is_needed[chords[passes] + 1] = True
        lengths = np.hypot(*(b - a).T) / _AT_JUNCTION
        if not (is_cut := passes & (lengths > 1)).any():
            break
        pieces = np.minimum(lengths[is_cut] + 1, 10).astype(np.intp)
        lines, chords, before = _cut(curves, lines, chords[is_cut], pieces)
        is_needed = np.insert(is_needed, before, False)
    return Lines(lines.points[is_needed], lines.line[is_needed], lines.curve[is_needed])


def _cut(
    curves: Surface, lines: Lines, chords: np.ndarray, pieces: np.ndarray
) -> tuple[Lines, np.ndarray, np.ndarray]:
    """Cut chords; also return the pieces, and where vertices were inserted."""
    owner = chords.repeat(pieces - 1)
    rank = np.arange(len(owner)) - np.searchsorted(owner, owner) + 1
    a, b = lines.ends(owner)
    on_chords = a + (rank / pieces.repeat(pieces - 1))[:, None] * (b - a)
    added = _onto_curves(curves, on_chords, b - a, lines.curve[owner], ON_CURVE)
    copies = np.bincount(owner, minlength=len(lines.points)) + 1
    points, line, curve, is_piece = (
        v.repeat(copies, axis=0)
        for v in (lines.points, lines.line, lines.curve, copies > 1)
    )
    points[owner + 1 + np.arange(len(owner))] = added
    return Lines(points, line, curve), np.flatnonzero(is_piece), owner + 1


def _count_pieces(
    curves: Surface, a: np.ndarray, b: np.ndarray, curve: np.ndarray
) -> np.ndarray:
    """Tell into how many pieces to cut each chord; its sag falls with their square."""
    middles, lengths = (a + b) / 2, np.hypot(*(b - a).T)
    on_curves = _onto_curves(curves, middles, b - a, curve, SAG / 50)
    sags = np.hypot(*(on_curves - middles).T)
    pieces = np.ceil(np.sqrt(sags / SAG)).clip(1, _MOST_PIECES).astype(np.intp)
    # Only from the middle is a sharp tip sure to be found.
    return np.where(sags > np.maximum(lengths / 4, SAG), 2, pieces)


def _onto_curves(
    curves: Surface,
    points: np.ndarray,
    chords: np.ndarray,
    curve: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Move points at right angles to their chords onto their curves, if near."""
    if not len(points):
        return points
    here = curves(points, curve)
    # Contours keep the positive side on their left, so the curve can lie only one way.
    normals = chords[:, ::-1] * (1, -1) * np.where(here > 0, 1, -1)[:, None]
    beyond, there = points.copy(), here.copy()

    def look(todo: np.ndarray, reach: Any) -> tuple[np.ndarray, np.ndarray]:
        """Note the points that have the curve within reach; return the others."""
        tried = (points[todo] + reach * normals[todo]).clip(0, 1)
        values = curves(tried, curve[todo]) if len(todo) else here[:0]
        is_beyond = (values > 0) != (here[todo] > 0)
        beyond[todo[is_beyond]] = tried.compress(is_beyond, axis=0)
        there[todo[is_beyond]] = values[is_beyond]
        return todo[~is_beyond], values[~is_beyond]

    todo, last = look(np.arange(len(points)), _REACHES[0])
    for near, far in pairwise(_REACHES):
        if not len(todo):
            break
        # Near a crossing, the other sign may be a thin gap, where a parabola turns.
        slopes = (last - here[todo]) / near
        left, at_far = look(todo, far)
        slopes = slopes[np.isin(todo, left)]
        bends = ((at_far - here[left]) / far - slopes) / (far - near)
        turns = (near - slopes / np.where(bends == 0, np.inf, bends)) / 2
        todo, _ = look(left, turns.clip(0, far)[:, None])
        last = at_far[np.isin(left, todo)]
    return find_zeros(
        lambda p, k: curves(p, curve[k]), points, beyond, tolerance, (here, there)
    )
