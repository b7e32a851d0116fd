"""Tracing `predict`, for any model: a lattice that is refined along the borders."""

import numpy as np

from fitplot._inputs.calling import warn
from fitplot._roots import bisect
from fitplot.boundary.lattice import tile_lattice
from fitplot.boundary.marching import march
from fitplot.boundary.refining import Lattice, Seeds
from fitplot.boundary.tiling import Classify, Tiling, assemble

MOST_RESOLUTION = 4096
_SMOOTH, _ROUGH = 256, 512  # cells a side at which tracing stops by default
_LEAST_RIGHT = 0.9  # share of the scouts; fewer mean detail that the lattice cannot see


def trace(
    classify: Classify,
    seeds: Seeds,
    scouts: np.ndarray,
    resolution: int | None,
    is_linear: bool,
) -> tuple[Tiling, int]:
    """Tile the unit square by the class that `classify` gives each point.

    Also return the cells a side of the finest lattice, or 0 if it was too coarse.
    """
    lattice = Lattice(classify, scouts)
    known = seeds.plus(lattice.scouts)
    is_finished = lattice.refine_to(resolution or _SMOOTH, known)
    if is_finished and resolution is None and lattice.is_rough(known):
        is_finished = lattice.refine_to(_ROUGH, known)
    size = lattice.size
    bisections = 7 if size <= _SMOOTH and is_finished else 5
    segments = march(lattice.codes, classify, bisections)
    # On a log axis only short pieces are straight both on the page and in the data.
    tolerance = 0.6 / size / 2**bisections if is_linear and is_finished else 0.0
    tiling = assemble(segments, int(lattice.codes[0, 0]), tolerance)
    if not is_finished or tiling.holds(*lattice.scouts).mean() < _LEAST_RIGHT:
        warn(
            "The border is too intricate to trace in full: refinement stopped at "
            f"{size} cells a side, and finer detail is missing. Narrow xlim and ylim "
            "to see it."
        )
        return tiling, 0
    return tiling, size


def trace_line(classify: Classify, seeds: Seeds, resolution: int | None) -> Tiling:
    """Tile the unit square by a class that depends on x alone."""
    x = np.union1d(
        np.linspace(0, 1, (resolution or MOST_RESOLUTION) + 1), seeds.points[:, 0]
    )
    points = np.column_stack([x, np.zeros_like(x)])
    codes = classify(points)
    steps = np.flatnonzero(np.diff(codes))
    own = codes[steps]
    cuts = bisect(classify, own, points[steps], points[steps + 1], 20)
    edges = (np.r_[0, cuts[:, 0], 1], np.array([0.0, 1.0]))
    return tile_lattice(np.r_[own, codes[-1]][:, None], edges)
