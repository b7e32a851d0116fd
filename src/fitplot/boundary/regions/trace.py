"""Tracing any model from its answers alone: in a plane, along a line, or by strips."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import KDTree

from fitplot._core.arrays import with_next
from fitplot._core.messages import warn
from fitplot._core.roots import bisect
from fitplot._core.types import Floats, Ints, Points
from fitplot._core.view.view import View
from fitplot.boundary.regions.asking import Classify
from fitplot.boundary.regions.marching import march
from fitplot.boundary.regions.quadtree import SMOOTH_SIZE, Guides, Oracle, Quadtree
from fitplot.boundary.regions.segments import simplified
from fitplot.boundary.regions.tiling import Tiling, overlay

MOST_RESOLUTION = 4096
_LEAST_RIGHT = 0.9  # share of the probes; fewer mean detail that the grid cannot see

# How often a crossed edge is halved. A ragged border lacks slivers, so finer crossings
# would add next to no truth; along a line they are few, and cost little.
_SMOOTH_BISECTIONS = 7
_ROUGH_BISECTIONS = 5
_RAGGED_BISECTIONS = 4
_LINE_BISECTIONS = 20
_STAIR = 0.6  # of the last half: the bumps that bisection leaves on a straight border

# Patches round stray rows.
_MOST_SEGMENTS = 100_000  # past which patching is slow
_LARGEST_PATCH = 1.5  # in cells; the grid would have met a larger one
_SMALLEST_PATCH = 1e-6  # rows this near to one of another class are on a border anyway
_SHORT_OF_HALFWAY = 0.49  # to a row of another class, whose patch it must not touch
_RAYS = np.exp(1j * (np.arange(12)[:, None] + 0.5) * np.pi / 6).view(float)  # (12, 2)


def trace_plane(
    oracle: Oracle, guides: Guides, resolution: int | None, is_linear: bool
) -> Tiling:
    """Tile the unit square by the class that the oracle gives each point.

    The grid is refined round any guide or probe that it contradicts.
    """
    grid = Quadtree(oracle, guides)
    is_finished = grid.refine(resolution)
    if is_finished and grid.size <= SMOOTH_SIZE:
        bisections = _SMOOTH_BISECTIONS
    elif is_finished and grid.is_ragged:
        bisections = _RAGGED_BISECTIONS
    else:
        bisections = _ROUGH_BISECTIONS

    ends, sides = march(grid.codes, oracle, bisections)
    # On a log axis only short pieces are straight both on the page and in the data.
    if is_linear and is_finished:
        ends, sides = simplified(ends, sides, _STAIR / grid.size / 2**bisections)
    tiling = Tiling(ends, sides, int(grid.codes[0, 0]), cell=1 / grid.size)
    if is_finished and tiling.holds(*grid.probes).mean() >= _LEAST_RIGHT:
        return tiling

    warn(
        "The border is too intricate to trace in full: refinement stopped at "
        f"{grid.size} cells a side, and finer detail is missing. Narrow xlim and ylim "
        "to see it."
    )
    return replace(tiling, cell=0)  # islands are not worth patching


def trace_line(classify: Classify, guides: Points, resolution: int | None) -> Tiling:
    """Tile the unit square by a class that depends on x alone."""
    cuts, sides = _cut_line(classify, guides[:, 0], resolution, axis=0, across=0)
    bottom_to_top = cuts[:, None] + [(0, 0), (0, 1)]
    at_origin = classify(np.zeros((1, 2)))
    return Tiling(bottom_to_top, sides, at_origin.item())


def is_table(view: View) -> bool:
    """Whether every feature in view has levels, which make a table of cells."""
    return sum(scale.discrete for scale in view.scales) == len(view.names)


def trace_strips(
    classify: Classify, view: View, guides: Points, resolution: int | None
) -> Tiling:
    """Tile by a strip for each level, each traced along the other axis if need be."""
    lines: list[Floats] = []
    for axis, scale in enumerate(view.scales):
        if not scale.discrete:
            continue
        # Points are written (across the strips, along them), and then put in order.
        other = 1 - axis
        order = [axis, other]
        between_levels = scale.to_unit(np.arange(len(scale.levels) - 1) + 0.5)
        edges = np.unique([0, *between_levels.clip(0, 1), 1])
        lines += [np.array([(edge, 0), (edge, 1)])[:, order] for edge in edges[1:-1]]
        if is_table(view):
            continue

        across, along = guides.T[order]
        for low, high in pairwise(edges):
            stops = along[(across > low) & (across < high)]
            cuts, _ = _cut_line(classify, stops, resolution, other, (low + high) / 2)
            for cut in cuts[:, other]:
                lines.append(np.array([(low, cut), (high, cut)])[:, order])
    return overlay(shapely.linestrings(np.reshape(lines, (-1, 2, 2))), classify)


def _cut_line(
    classify: Classify, stops: Floats, resolution: int | None, axis: int, across: float
) -> tuple[Points, Ints]:
    """Find where the class changes along an axis, with the other held at `across`.

    It looks at even steps and at the `stops`. Return the points (n, 2), and the codes
    before and after each (n, 2).
    """
    even = np.linspace(0, 1, (resolution or MOST_RESOLUTION) + 1)
    along = np.union1d(even, stops)
    points = np.full((len(along), 2), across, dtype=float)
    points[:, axis] = along
    codes = classify(points)

    before = np.flatnonzero(np.diff(codes))
    inside = points[before]
    outside = points[before + 1]
    cuts = bisect(classify, codes[before], inside, outside, _LINE_BISECTIONS)
    return cuts, with_next(codes, before)


def patch_islands(tiling: Tiling, oracle: Oracle, guides: Guides) -> Tiling:
    """Outline the patch of its own class round each guide that lies in another's.

    The outline is found by bisection along rays, which stop short of other classes.
    """
    points, codes = guides
    strays = np.flatnonzero(~tiling.holds(points, codes))
    radii = np.full(len(points), _LARGEST_PATCH * tiling.cell)
    for code in np.unique(codes[strays]):
        own = strays[codes[strays] == code]
        clearance, _ = KDTree(points[codes != code]).query(points[own])
        radii[own] = np.minimum(radii[own], _SHORT_OF_HALFWAY * clearance)
    strays = strays[radii[strays] > _SMALLEST_PATCH]
    if not len(strays) or len(tiling.ends) > _MOST_SEGMENTS:
        return tiling

    owner = strays.repeat(len(_RAYS))
    centres = points[owner]
    tips = centres + (radii[strays, None, None] * _RAYS).reshape(-1, 2)
    outlines = oracle.bisect(codes[owner], centres, tips, _ROUGH_BISECTIONS).clip(0, 1)
    patches = shapely.polygons(outlines.reshape(len(strays), -1, 2))

    def with_patches(unit: Points) -> Ints:
        found = tiling.scan.codes_at(unit)
        index = shapely.STRtree(patches)
        point, patch = index.query(shapely.points(unit), "intersects")
        found[point] = codes[strays[patch]]
        return found

    lines = np.concatenate([tiling.lines, shapely.boundary(patches)])
    return replace(overlay(lines, with_patches), cell=tiling.cell)
