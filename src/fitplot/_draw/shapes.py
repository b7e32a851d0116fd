"""Polygons and lines as matplotlib's paths, which stay true on a log axis."""

from collections.abc import Iterable

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.contour import ContourSet
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from fitplot._core.arrays import midpoints
from fitplot._core.types import Array, Floats, Ints, Points

_MOST_SAG = 0.05  # pixels between a straight piece and the curve that it stands for
_MOST_HALVINGS = 24
_MOST_UNTHINNED = 8000  # vertices
PRINTER_DPI = 600  # what more are thinned for
_MOST_IN_CONTOURS = 25_000  # vertices, which take about 200 kB of a PDF
_MOST_PATHS = 1000  # past which lines take longer to start than to draw


def region_path(region: shapely.Geometry, dot: Floats | None = None) -> Path:
    """Make one compound path of polygons whose holes wind against their shells."""
    return _rings_path(shapely.get_rings(shapely.get_parts(region)), dot)


def thin_contours(ax: Axes, filled: ContourSet) -> None:
    """Thin ragged bands, and round them to every other dot, which compresses well."""
    paths = filled.get_paths()
    dot = _dot(ax) if sum(map(len, paths)) > _MOST_IN_CONTOURS else None
    if dot is not None:
        filled.set_paths([_rounded(path, dot) if len(path) else path for path in paths])


def _rounded(path: Path, dot: Floats) -> Path:
    vertices = np.rint(np.divide(path.vertices, 2 * dot)) * (2 * dot)
    ring = (np.asarray(path.codes) == Path.MOVETO).cumsum() - 1
    return _rings_path(shapely.linestrings(vertices, indices=ring), dot)


def _rings_path(rings: Array, dot: Floats | None) -> Path:
    """Join shapely's closed lines into one path, thinned to any `dot`."""
    vertices, sizes = _thinned(rings, dot, keeps_specks=False)
    # A ring that has collapsed lies under its border.
    has_area = sizes > 3
    vertices = vertices[has_area.repeat(sizes)]
    sizes = sizes[has_area]

    stops = sizes.cumsum()
    codes = np.full(len(vertices), Path.LINETO)
    codes[stops - sizes] = Path.MOVETO
    codes[stops - 1] = Path.CLOSEPOLY
    return Path(vertices, codes)


def line_vertices(
    lines: Iterable[shapely.Geometry], dot: Floats | None = None
) -> list[Points]:
    """Return the vertices of each part of each line; of very many, parted by NaN."""
    vertices, sizes = _thinned(shapely.get_parts(list(lines)), dot, keeps_specks=True)
    stops = sizes.cumsum()
    if len(stops) > _MOST_PATHS:
        return [np.insert(vertices, stops, np.nan, axis=0)]
    return np.split(vertices, stops)[:-1]


def printed_dot(ax: Axes, shapes: Iterable[shapely.Geometry]) -> Floats | None:
    """Return the width and height of a printer's dot, if shapes need thinning to it."""
    n_vertices = shapely.get_num_coordinates(list(shapes)).sum()
    return _dot(ax) if n_vertices > _MOST_UNTHINNED else None


def _dot(ax: Axes) -> Floats | None:
    """Return a printer's dot in data units; a log axis has no one size for it."""
    if not ax.transScale.is_affine:
        return None
    spans = np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1)
    return spans / ax.bbox.size * ax.figure.dpi / PRINTER_DPI


def _thinned(
    lines: Array, dot: Floats | None, keeps_specks: bool
) -> tuple[Points, Ints]:
    """Return the vertices, to within a `dot` by Douglas-Peucker, and their counts."""
    vertices, line = shapely.get_coordinates(lines, return_index=True)
    if dot is None or not len(lines):
        return vertices, shapely.get_num_points(lines)
    lines = shapely.linestrings(vertices / dot, indices=line)
    fewer = shapely.simplify(lines, 1, preserve_topology=False)
    if keeps_specks:  # a loop that collapses would no longer ink its dot
        fewer = np.where(shapely.length(fewer) > 0, fewer, lines)
    return shapely.get_coordinates(fewer) * dot, shapely.get_num_points(fewer)


def bend(artist: Artist, ax: Axes) -> None:
    """Add vertices to the edges that are straight in the data but not on the page.

    matplotlib joins vertices by straight lines even on a log axis. The new ones lie
    on the old edges, so the shape in data coordinates does not change.
    """
    if ax.transScale.is_affine:
        return
    if isinstance(artist, PathPatch):
        artist.set_path(_bent(artist.get_path(), ax))
    elif isinstance(artist, LineCollection):
        artist.set_segments([_bent(path, ax).vertices for path in artist.get_paths()])
    elif isinstance(artist, Line2D):
        artist.set_data(*np.transpose(_bent(Path(artist.get_xydata()), ax).vertices))


def _bent(path: Path, ax: Axes) -> Path:
    """Halve each piece until its midpoint lies on its chord (adaptive subdivision)."""
    vertices = np.asarray(path.vertices)
    codes = path.codes
    for _ in range(_MOST_HALVINGS):
        middles = midpoints(vertices)
        ends = ax.transData.transform(vertices)
        dx, dy = np.diff(ends, axis=0).T
        x, y = (ax.transData.transform(middles) - ends[:-1]).T
        # The cross product is the midpoint's distance times the chord's length.
        sags = np.abs(dx * y - dy * x) > _MOST_SAG * np.hypot(dx, dy)
        if codes is not None:
            sags &= np.asarray(codes)[1:] != Path.MOVETO
        if not sags.any():
            break
        after = np.flatnonzero(sags) + 1
        vertices = np.insert(vertices, after, middles[sags], axis=0)
        codes = None if codes is None else np.insert(codes, after, Path.LINETO)
    return Path(vertices, codes)
