"""Choosing the way to the regions: a closed form that `predict` confirms, or tracing.

A route takes a `Classifier` and a `View`, and yields the tilings that may be true. It
yields none for another kind of model, and raises `NoClosedFormError` to say why a model
of its own kind has none. Nothing that it yields is believed until it has been checked.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import shapely

from fitplot._core.model.classifier import Classifier
from fitplot._core.sampling import spread
from fitplot._core.types import Bools, Floats, Ints, Points
from fitplot._core.view.maps import Map
from fitplot._core.view.view import View
from fitplot.boundary.regions.arrays import lengths, turned_right
from fitplot.boundary.regions.asking import by_predict, codes_at
from fitplot.boundary.regions.polynomial.route import (
    stand_ins,
    tile_polynomials,
    tile_rule,
)
from fitplot.boundary.regions.polynomial.rule import PolynomialRule
from fitplot.boundary.regions.quadtree import Guides, Oracle
from fitplot.boundary.regions.tiling import NoClosedFormError, Tiling, overlay
from fitplot.boundary.regions.trace import (
    is_table,
    patch_islands,
    trace_line,
    trace_plane,
    trace_strips,
)
from fitplot.boundary.regions.trees.route import tile_trees

# How far from `predict`'s border an exact one may lie, as a share of the window. It
# grows with the rounding of the rows, but never to what a picture could show.
_LEAST_MARGIN = 2e-5
_MOST_MARGIN = 2.5e-4
_ROUNDINGS_IN_MARGIN = 200
_CELLS_IN_MARGIN = 3  # for a tiling that was sampled on a lattice
_LEAST_RIGHT_IF_SAMPLED = 0.6  # share of the probes; it lacks the finest slivers
# How far outside its region a row may lie, as rounded data may be right on a border.
_ROUNDINGS_IN_SLACK = 10
_LEAST_SLACK = 1e-9

# Probes all over the window. A model from elsewhere may hide a tree or a checkerboard,
# so its closed form gets as close a look as tracing would start with.
_PROBES_OF_KNOWN_MODEL = 256
_PROBES_OF_OTHER_MODEL = 4096
_PROBES_IN_TRACING_OTHER_MODEL = 1500
_PROBES_OF_STAND_IN = 200
# Pairs of probes beside the borders.
_PAIRS_A_SEGMENT = 16
_MOST_PAIRS = 128
_STRIPS = 12  # in which probes are sorted


@dataclass(frozen=True)
class Partition:
    """The regions of a window, and what is known of how true they are."""

    tiling: Tiling
    view: View  # which maps the tiling onto the window
    codes: Ints  # predicted at the points that have guided it
    exact: bool
    no_equation: str  # the reason to give if there is no rule

    @property
    def rule(self) -> PolynomialRule | None:
        return self.tiling.rule

    def holds(self, points: Points, codes: Ints) -> Bools:
        """Flag the points, in the axes' units, that lie in their code's region."""
        unit = self.view.to_unit(points)
        holds = self.tiling.holds(unit, codes)
        if self.view.is_whole:
            rounding = _ROUNDINGS_IN_SLACK * self.view.precision
            slack = np.clip(rounding, _LEAST_SLACK, _MOST_MARGIN)
            misses = ~holds
            own = [self.tiling.regions.get(code) for code in codes[misses].tolist()]
            holds[misses] = shapely.dwithin(own, shapely.points(unit[misses]), slack)
        return holds


def find_regions(
    classifier: Classifier,
    view: View,
    points: Points,
    method: str,
    resolution: int | None,
) -> Partition:
    """Find the regions, so that each of some `points` in the window lies in its own."""
    if is_table(view):  # each cell is one row, so `predict` itself is the closed form
        cells = trace_strips(by_predict(classifier, view), view, points, None)
        codes = codes_at(classifier, view, points)
        return Partition(cells, view, codes, True, "its axes are categories")

    must_be_exact = method == "analytic"
    try:
        return _confirmed(classifier, view, points, must_be_exact, resolution)
    except NoClosedFormError as error:
        reason = f"{classifier.model.name} has no closed form here: {error}"
    if must_be_exact:
        raise ValueError(
            f"method='analytic' needs an exact border, but {reason}. Use "
            "method='contour' to trace the border instead."
        )

    guides = Guides(view.to_unit(points), codes_at(classifier, view, points))
    oracle = _oracle(classifier, view)
    tiling = _trace(classifier, view, oracle, guides, resolution)
    if tiling.cell:
        tiling = patch_islands(tiling, oracle, guides)
    return Partition(tiling, view, guides.codes, False, reason)


def extend_regions(rule: PolynomialRule, view: View) -> Partition:
    """Tile another window, which needs no model if its rule holds everywhere."""
    tiling = tile_rule(rule.on_window(view.limits), view)
    return Partition(tiling, rule.tiled_view(view), np.empty(0, np.intp), True, "")


def _confirmed(
    classifier: Classifier,
    view: View,
    points: Points,
    must_be_exact: bool,
    resolution: int | None,
) -> Partition:
    """Return the first closed form that `predict` agrees with, or raise the reason."""
    if classifier.model.overrides_predict:
        raise NoClosedFormError("it overrides predict, or the score under it")
    if not all(scale.is_number for scale in view.scales):
        raise NoClosedFormError("an axis holds categories or dates")
    if isinstance(view, Map):
        raise NoClosedFormError("it is drawn on a map")

    trees = tile_trees(classifier, view, points, must_be_exact, resolution)
    for tiling in chain(trees, tile_polynomials(classifier, view)):
        own_view = tiling.rule.tiled_view(view) if tiling.rule else view
        codes = _check(classifier, own_view, tiling, points)
        if codes is not None:
            reason = "the borders of a tree model are steps at its thresholds"
            return Partition(tiling, own_view, codes, not tiling.cell, reason)
    raise NoClosedFormError("its predict follows no polynomial score or probability")


def _check(
    classifier: Classifier, view: View, tiling: Tiling, points: Points
) -> Ints | None:
    """Compare a tiling with `predict` at the points, all over, and beside its borders.

    Return the points' codes if the two agree, and else None.
    """
    if tiling.cell:
        margin = _CELLS_IN_MARGIN * tiling.cell
    else:
        rounding = _ROUNDINGS_IN_MARGIN * view.precision
        margin = np.clip(rounding, _LEAST_MARGIN, _MOST_MARGIN)
    is_known = classifier.model.follows_conventions
    all_over = spread(_PROBES_OF_KNOWN_MODEL if is_known else _PROBES_OF_OTHER_MODEL)
    beside = _beside(tiling.ends, 2 * margin)
    probes = np.vstack([points, view.to_data(np.vstack([all_over, beside]))])
    unit = view.to_unit(probes)

    # Trees answer twice as fast if each point lies near the last.
    order = np.argsort(np.floor(_STRIPS * unit[:, 0]) + unit[:, 1])
    codes = np.empty(len(probes), dtype=np.intp)
    codes[order] = codes_at(classifier, view, probes[order])

    holds = tiling.holds(unit, codes)
    if tiling.rule and len(beside):  # the last hair of a sharp tip may be cut off
        last = slice(-len(beside), None)
        holds[last] = tiling.rule.classify(probes[last]) == codes[last]
    if tiling.cell:
        agrees = holds.mean() > _LEAST_RIGHT_IF_SAMPLED
    else:
        agrees = holds.all() or _are_on_borders(tiling, unit[~holds], margin)
    return codes[: len(points)] if agrees else None


def _are_on_borders(tiling: Tiling, unit: Points, margin: float) -> bool:
    """Whether each of some points lies within `margin` of a border."""
    borders = shapely.STRtree(tiling.lines)
    near, _ = borders.query(shapely.points(unit), "dwithin", margin)
    return len(np.unique(near)) == len(unit)


def _trace(
    classifier: Classifier,
    view: View,
    oracle: Oracle,
    guides: Guides,
    resolution: int | None,
) -> Tiling:
    """Trace `predict`, or in its place a polynomial that is as good and far cheaper."""
    classify = oracle.classify
    if view.has_category:
        return trace_strips(classify, view, guides.points, resolution)
    if view.has_one_feature:
        return trace_line(classify, guides.points, resolution)
    if isinstance(view, Map):  # one row for each Voronoi cell
        return overlay(view.cell_edges(), classify)

    for rule in stand_ins(classifier, view):
        by_rule = rule.on_unit_square(view)
        if (by_rule(guides.points) == guides.codes).all():
            tiling = trace_plane(Oracle(by_rule), guides, resolution, view.is_linear)
            beside = _beside(tiling.ends, 2 * _LEAST_MARGIN)
            probes = np.vstack([spread(_PROBES_OF_STAND_IN), beside])
            if (by_rule(probes) == classify(probes)).all():
                return tiling
    return trace_plane(oracle, guides, resolution, view.is_linear)


def _oracle(classifier: Classifier, view: View) -> Oracle:
    classify = by_predict(classifier, view)
    if classifier.model.is_standard:
        return Oracle(classify, has_trees=classifier.model.has_trees)
    return Oracle(classify, n_probes=_PROBES_IN_TRACING_OTHER_MODEL)


def _beside(ends: Floats, distance: float) -> Points:
    """Return points at a distance to both sides of segments (n, from and to, 2)."""
    which, along = spread(min(len(ends) * _PAIRS_A_SEGMENT, _MOST_PAIRS)).T
    start, stop = ends[(which * len(ends)).astype(np.intp)].swapaxes(0, 1)
    step = stop - start
    on_border = start + along[:, None] * step
    aside = turned_right(step) * distance / lengths(step)[:, None]
    return np.vstack([on_border + aside, on_border - aside]).clip(0, 1)
