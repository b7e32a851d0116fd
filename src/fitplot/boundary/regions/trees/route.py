"""The route for tree models, which are constant on the lattice of their thresholds."""

from collections.abc import Iterator

import numpy as np

from fitplot._core.arrays import midpoints
from fitplot._core.model.classifier import Classifier
from fitplot._core.model.splits import read_splits
from fitplot._core.types import Ints, Points
from fitplot._core.view.view import View
from fitplot.boundary.regions.asking import codes_at
from fitplot.boundary.regions.tiling import NoClosedFormError, Tiling
from fitplot.boundary.regions.trees.corners import (
    SAMPLED,
    Lattice,
    even_lattice,
    summed,
    tile_cells,
    tile_corners,
    tile_evenly,
)
from fitplot.boundary.regions.trees.cuts import Cuts, lattice_of, place_cuts
from fitplot.boundary.regions.trees.leaves import adds_leaves, read_leaves
from fitplot.boundary.regions.trees.painting import paint_leaves

MOST_PREDICTED_CELLS = 400_000  # where `predict` labels each cell
MOST_PAINTED_CELLS = 16_000_000  # where leaves add up, unless there are...
MOST_LEAVES = 60_000  # ...no more leaves than this

# Tighter limits, unless the border must be exact.
_USUAL_TIES = 70_000  # cells that `predict` settles for the leaves
_USUAL_CORNERS = 1_500_000  # which take about 400 MB
_LINES_A_ROW = 4  # on an axis; most of any more lie within a printer's dot
_USUAL_ROWS = 2500  # as which fewer rows count


def tile_trees(
    classifier: Classifier,
    view: View,
    points: Points,
    must_be_exact: bool,
    resolution: int | None,
) -> Iterator[Tiling]:
    """Label the lattice from the leaves if they add up, and else by `predict`.

    If there are too many leaves, an even lattice stands in for the true one.
    """
    splits = read_splits(classifier.model)
    if splits is None:
        return
    cuts = place_cuts(classifier.model, view, splits)
    lattice = lattice_of(cuts, view)
    width, height = (len(lines) - 1 for lines in lattice)
    n_cells = width * height

    def paint(used: Lattice) -> Ints:
        boxes, start = read_leaves(classifier, view, splits, cuts, used)
        most_ties = MOST_PREDICTED_CELLS if must_be_exact else _USUAL_TIES
        return summed(paint_leaves(classifier, view, boxes, start, used, most_ties))

    limit = f"{MOST_PREDICTED_CELLS:,} cells"
    if adds_leaves(classifier, splits):
        limit = f"{MOST_PAINTED_CELLS:,} cells or {MOST_LEAVES:,} leaves"
        usual_lines = _LINES_A_ROW * max(len(points), _USUAL_ROWS)
        is_worth_it = must_be_exact or n_cells <= usual_lines**2
        has_few_leaves = _n_leaves(cuts, len(splits.gains)) <= MOST_LEAVES
        is_paintable = n_cells <= MOST_PAINTED_CELLS or (has_few_leaves and is_worth_it)

        corners = paint(lattice) if is_paintable else None
        if corners is not None and (must_be_exact or len(corners) <= _USUAL_CORNERS):
            yield tile_corners(corners, lattice)
        elif not must_be_exact:
            size = resolution or SAMPLED
            codes = codes_at(classifier, view, points)
            corners = paint(even_lattice(size))
            yield tile_evenly(corners, size, view.to_unit(points), codes)

    if n_cells > MOST_PREDICTED_CELLS:
        raise NoClosedFormError(
            f"its thresholds make a lattice of {width:,} by {height:,} cells, past the "
            f"limit of {limit}"
        )
    yield _predict_cells(classifier, view, lattice)
    raise NoClosedFormError("its predict does not follow the splits of its trees")


def _n_leaves(cuts: Cuts, n_trees: int) -> int:
    """Count a leaf for each tree, and one more for each cut within the frame."""
    return n_trees + int(np.count_nonzero(cuts.positions % 1))


def _predict_cells(classifier: Classifier, view: View, lattice: Lattice) -> Tiling:
    """Tile by what `predict` answers at the centre of each cell."""
    x, y = np.meshgrid(*map(midpoints, lattice), indexing="ij")
    centres = view.to_data(np.column_stack([x.ravel(), y.ravel()]))
    return tile_cells(codes_at(classifier, view, centres).reshape(x.shape), lattice)
