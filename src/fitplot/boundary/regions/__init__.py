"""A classifier's regions in a window: by a closed form if it has one, else by tracing.

All geometry is made in the unit square, which the `View` maps onto the window.
"""

from fitplot.boundary.regions.grid import grid_nodes, level_lines
from fitplot.boundary.regions.polynomial.rule import Rule
from fitplot.boundary.regions.routes import Partition, extend_regions, find_regions
from fitplot.boundary.regions.trace import MOST_RESOLUTION
from fitplot.boundary.regions.trees.corners import resampled

__all__ = [
    "MOST_RESOLUTION",
    "Partition",
    "Rule",
    "extend_regions",
    "find_regions",
    "grid_nodes",
    "level_lines",
    "resampled",
]
