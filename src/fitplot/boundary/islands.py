"""Giving each row of the data its own class, where the lattice was too coarse to."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from fitplot._roots import bisect
from fitplot.boundary.tiling import Classify, Tiling, overlay

_ANGLES = (np.arange(12) + 0.5) * np.pi / 6
_RAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_MOST_VERTICES = 100_000  # past which a picture is a texture, and patching is slow
_SMALLEST = 1e-6  # rows this near to one of another class are on a border anyway


def patch_strays(
    tiling: Tiling,
    classify: Classify,
    points: np.ndarray,
    codes: np.ndarray,
    reach: float,
) -> Tiling:
    """Outline the patch of its own class around each point that lies in another's."""
    if (
        shapely.get_num_coordinates(list(tiling.borders.values())).sum()
        > _MOST_VERTICES
    ):
        return tiling
    strays = np.flatnonzero(~tiling.holds(points, codes))
    radii = np.minimum(reach, 0.49 * _clearance(points, codes, strays))
    strays, radii = strays[radii > _SMALLEST], radii[radii > _SMALLEST]
    if not len(strays):
        return tiling
    centres = points[strays].repeat(len(_RAYS), axis=0)
    tips = centres + (radii[:, None, None] * _RAYS).reshape(-1, 2)
    own = codes[strays].repeat(len(_RAYS))
    outlines = bisect(classify, own, centres, tips, 6).clip(0, 1)
    patches = shapely.polygons(outlines.reshape(len(strays), -1, 2))

    def patched(inner_points: np.ndarray) -> np.ndarray:
        found = tiling.classify(inner_points)
        point, patch = shapely.STRtree(patches).query(
            shapely.points(inner_points), predicate="intersects"
        )
        found[point] = codes[strays[patch]]
        return found

    return overlay(np.concatenate([tiling.lines(), shapely.boundary(patches)]), patched)


def _clearance(points: np.ndarray, codes: np.ndarray, strays: np.ndarray) -> np.ndarray:
    """Return each stray's distance from the nearest point of another class."""
    distances = np.empty(len(strays))
    for code in np.unique(codes[strays]):
        own = codes[strays] == code
        distances[own] = KDTree(points[codes != code]).query(points[strays[own]])[0]
    return distances
