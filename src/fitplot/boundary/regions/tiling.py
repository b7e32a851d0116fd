"""From pieces of border to regions that tile the unit square."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from fitplot._core.arrays import with_next
from fitplot._core.types import Array, Bools, Floats, Ints, Points
from fitplot.boundary.regions.arrays import onto_frame
from fitplot.boundary.regions.asking import Classify
from fitplot.boundary.regions.polynomial.rule import PolynomialRule
from fitplot.boundary.regions.scan import Scan
from fitplot.boundary.regions.segments import (
    join_segments,
    segment_keys,
    segments,
    simplified,
    with_frame,
)

_SQUARE = shapely.box(0, 0, 1, 1)
_SNAP = 1e-9  # ends that are this close differ only by rounding
_DOT = 1 / 2500  # of a printer, as a share of a side
_MOST_MOVES = 18_000  # of a pen, by a dot or more; these take up to 200 kB of a PDF


class NoClosedFormError(Exception):
    """An exact route does not apply. The message says why."""


@dataclass(frozen=True, eq=False)
class Tiling:
    """The unit square, cut by segments that touch only at their ends.

    Its shapes are built on first use, as a texture is checked and drawn without them.
    """

    ends: Floats  # (n, from and to, 2)
    sides: Ints  # (n, 2): the codes to the left and right of each segment
    corner_code: int  # at the origin
    rule: PolynomialRule | None = None  # that it was made from
    cell: float = 0.0  # if it was made on a grid: the width in which an island may hide

    @cached_property
    def codes(self) -> list[int]:
        """Those that have a region."""
        on_borders = np.flatnonzero(np.bincount(self.sides.ravel()))
        return on_borders.tolist() or [self.corner_code]

    @cached_property
    def regions(self) -> dict[int, shapely.MultiPolygon]:
        """The region of each code."""
        if not len(self.ends):
            return {self.corner_code: shapely.multipolygons([_SQUARE])}
        lines, sides = self._joined
        faces = _faces(with_frame(lines, self.ends))
        return _grouped(shapely.multipolygons, faces, _face_codes(faces, lines, sides))

    @cached_property
    def borders(self) -> dict[tuple[int, int], shapely.MultiLineString]:
        """The border of each pair of codes, the lower first."""
        lines, sides = self._joined
        base = self.codes[-1] + 1  # in which a pair is a number of two digits
        borders = _grouped(shapely.multilinestrings, lines, sides @ (base, 1))
        return {divmod(pair, base): border for pair, border in borders.items()}

    @property
    def lines(self) -> Array:
        """Every border as a line string, from junction to junction."""
        return self._joined[0]

    @cached_property
    def is_texture(self) -> bool:
        """Whether more vertices would show in print than a file should hold."""
        steps = np.abs(self.ends[:, 1] - self.ends[:, 0])  # along x, and along y
        moves = int(np.count_nonzero(steps > _DOT))
        # Each line takes one more, but an obvious texture is not worth joining.
        return moves > _MOST_MOVES or moves + len(self.lines) > _MOST_MOVES

    @cached_property
    def scan(self) -> Scan:
        return Scan.of(self.ends, self.sides, self.corner_code)

    @cached_property
    def _joined(self) -> tuple[Array, Ints]:
        return join_segments(self.ends, self.sides)

    def holds(self, unit: Points, codes: Ints) -> Bools:
        """Flag the points that lie in the region of their code, as it is drawn."""
        if self.is_texture:
            return self.scan.codes_at(unit) == codes
        inside = np.zeros(len(unit), dtype=bool)
        for code, region in self.regions.items():
            shapely.prepare(region)
            own = codes == code
            inside[own] = shapely.intersects_xy(region, unit.compress(own, axis=0))
        return inside


def overlay(lines: Array, classify: Classify, tolerance: float = 0) -> Tiling:
    """Cut the square along lines that may cross, and merge the faces of each class.

    The borders that are left are `simplified` to within the tolerance.
    """
    noded = shapely.union_all([_SQUARE.exterior, *lines])
    faces = _faces([_snapped(noded)])
    face_codes = classify(shapely.get_coordinates(shapely.point_on_surface(faces)))
    ends, face = _face_edges(faces)
    codes = face_codes[face]  # to the left of each edge

    # An edge that two faces share is listed twice, and sorting brings the two together.
    keys = segment_keys(ends)
    order = np.argsort(keys)
    twins = with_next(order, np.flatnonzero(np.diff(keys[order]) == 0))
    sides = codes[twins]
    is_border = sides[:, 0] != sides[:, 1]
    borders = simplified(ends[twins[is_border, 0]], sides[is_border], tolerance)

    # Faces wind anticlockwise, so one edge runs down the frame from (0, y) to (0, 0).
    down_to_origin = (ends[:, 0, 0] + ends[:, 1].sum(axis=1)).argmin()
    return Tiling(*borders, int(codes[down_to_origin]))


def _grouped(
    collect: Callable[[Array], shapely.Geometry], parts: Array, keys: Ints
) -> dict[int, shapely.Geometry]:
    """Collect into one geometry the parts that have the same key."""
    return {key: collect(parts[keys == key]) for key in np.unique(keys).tolist()}


def _faces(lines: Array | list[shapely.Geometry]) -> Array:
    """Return the polygons between noded lines, each with its inside to the left."""
    return shapely.orient_polygons(shapely.get_parts(shapely.polygonize(lines)))


def _face_edges(faces: Array) -> tuple[Floats, Ints]:
    """Return the ends of every edge of some polygons, and the polygon to its left."""
    rings, face = shapely.get_rings(faces, return_index=True)
    ends, ring = segments(rings)
    return ends, face[ring]


def _face_codes(faces: Array, lines: Array, sides: Ints) -> Ints:
    """Give each face the code on its side of the lines, however thin the face is."""
    sizes = shapely.get_num_points(lines)
    first_segments = with_next(shapely.get_coordinates(lines), sizes.cumsum() - sizes)
    line_keys, line_of_key = np.unique(segment_keys(first_segments), return_index=True)

    # Every face has an edge that is the first segment of a line.
    ends, face = _face_edges(faces)
    edge_keys = segment_keys(ends)
    key = np.searchsorted(line_keys[:-1], edge_keys)
    edge = np.flatnonzero(line_keys[key] == edge_keys)
    line = line_of_key[key[edge]]

    # The face is on the line's right if its edge runs the other way.
    is_on_right = (ends[edge, 0] != first_segments[line, 0]).any(axis=1)
    codes = np.empty(len(faces), dtype=np.intp)
    codes[face[edge]] = sides[line, is_on_right.astype(int)]
    return codes


def _snapped(noded: shapely.Geometry) -> shapely.Geometry:
    """Make one point of the several in which rounding lets three lines cross."""
    points, line = shapely.get_coordinates(shapely.get_parts(noded), return_index=True)
    firsts = np.flatnonzero(np.diff(line, prepend=-1))
    ends = np.append(firsts, firsts - 1)
    moved = onto_frame(points, 4 * _SNAP)  # wide enough for a whole cluster

    # Each end takes the place of the first in its cluster, which spreads pair by pair.
    a, b = KDTree(moved[ends]).query_pairs(_SNAP, output_type="ndarray").T
    leader = np.arange(len(ends))
    while (leader[a] != leader[b]).any():
        np.minimum.at(leader, np.append(a, b), leader[np.append(b, a)])
    moved[ends] = moved[ends[leader]]

    if np.array_equal(moved, points):
        return noded
    return shapely.union_all(shapely.set_coordinates(noded, moved))
