"""The regions of a polynomial rule, cut along the curves where its scores are zero."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely

from fitplot._inputs.window import Window
from fitplot._roots import find_zeros
from fitplot.boundary.chords import ON_CURVE, SAG, Lines, refine
from fitplot.boundary.rule import Rule
from fitplot.boundary.slivers import cross_lattices
from fitplot.boundary.subject import NoClosedFormError
from fitplot.boundary.surface import Surface
from fitplot.boundary.tiling import Tiling, overlay

_COARSE, _FINE = np.linspace(0, 1, 65), np.linspace(0, 1, 129)
_MOST_COARSE_DEGREE = 6
_MOST_CROSSINGS = 20_000  # of the lattice, by all curves
_NODES_IN_BATCH = 70_000

Wanted = Callable[[slice], np.ndarray]  # flags nodes for some curves: (curve, x, y)


def tile_curved(rule: Rule, window: Window) -> Tiling:
    """Tile the unit square by a rule."""
    is_plain = rule.degree <= _MOST_COARSE_DEGREE and window.is_linear
    grid = _COARSE if is_plain else _FINE
    columns, wanted = _rival_pairs(rule, window, grid)
    curves = Surface(rule, window, columns)
    shapes = _shapes(refine(curves, _contours(curves, grid, wanted)))
    # On a log axis only short pieces are straight both on the page and in the data.
    tolerance = SAG / 2 * window.is_linear
    return overlay(shapes, lambda unit: rule.classify(window.to_data(unit)), tolerance)


def _shapes(lines: Lines) -> np.ndarray:
    if not len(lines.points):
        return np.empty(0, dtype=object)
    return shapely.linestrings(lines.points, indices=lines.line)


def _rival_pairs(
    rule: Rule, window: Window, grid: np.ndarray
) -> tuple[np.ndarray, Wanted]:
    """Return the series of the curves that may be borders, and where they may."""
    columns = rule.series
    if rule.breaks_ties or len(rule.codes) == 2:
        columns = rule.voting_curves if rule.votes else columns[:, 1:]
        return columns, lambda _: np.ones((1, len(grid), len(grid)), dtype=bool)
    scores = Surface(rule, window, columns)
    values = scores.on_grid(grid)
    if rule.votes:
        is_close = np.abs(values) <= _slack(*scores.slopes_on_grid(grid))
        matters = _widened(_deciding_votes(values > 0, is_close, rule.tally))
        kept = np.flatnonzero(matters.any(axis=(1, 2)))
        return columns[:, kept], lambda batch: matters[kept[batch]]
    lags = values.max(axis=0) - values
    is_rival = _widened(lags <= _slack(*np.gradient(lags, axis=(1, 2))))
    flat = is_rival.reshape(len(values), -1).astype(np.float32)
    first, second = np.nonzero(np.triu(flat @ flat.T, 1))
    return (
        columns[:, second] - columns[:, first],
        lambda batch: is_rival[first[batch]] & is_rival[second[batch]],
    )


def _deciding_votes(
    is_for: np.ndarray, is_close: np.ndarray, tally: np.ndarray
) -> np.ndarray:
    """Flag where each pair's vote is close, and may change the winner."""
    votes = (2 * is_for.astype(np.int8) - 1) * ~is_close
    sure = np.tensordot(tally.T.astype(np.float32), votes, 1)
    open_votes = np.tensordot(np.abs(tally.T, dtype=np.float32), is_close, 1)
    may_win = sure + open_votes >= (sure - open_votes).max(axis=0)
    may_win &= may_win.sum(axis=0) > 1
    return is_close & (may_win[tally.argmin(axis=1)] | may_win[tally.argmax(axis=1)])


def _slack(along_x: np.ndarray, along_y: np.ndarray) -> np.ndarray:
    """Return more than values with these slopes can change by within a cell or two."""
    return 3 * (np.abs(along_x) + np.abs(along_y))


def _widened(flags: np.ndarray) -> np.ndarray:
    for axis in (1, 2):
        view = np.moveaxis(flags, axis, 0)
        view[1:] |= view[:-1]
        view[:-1] |= view[1:]
    return flags


def _contours(curves: Surface, grid: np.ndarray, wanted: Wanted) -> Lines:
    """Find where each curve crosses a lattice, in order along the curve."""
    n_curves, size = curves.columns.shape[1], _NODES_IN_BATCH // len(grid) ** 2
    none = np.empty(0, dtype=np.intp)
    a, b, line, curve = np.empty((0, 2)), np.empty((0, 2)), none, none
    for start in range(0, n_curves, size):
        batch = slice(start, start + size)
        some = replace(curves, columns=curves.columns[:, batch])
        crossed = cross_lattices(some, grid, wanted(batch))
        a, b = np.vstack([a, crossed.a]), np.vstack([b, crossed.b])
        line = np.append(line, crossed.line + line.max(initial=-1) + 1)
        curve = np.append(curve, crossed.lattice + start)
        if len(line) > _MOST_CROSSINGS:
            raise NoClosedFormError("too many curves compete to be its borders")
    points = find_zeros(lambda p, k: curves(p, curve[k]), a, b, ON_CURVE)
    return Lines(points, line, curve)
