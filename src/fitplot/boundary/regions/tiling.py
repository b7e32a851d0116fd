"""From pieces of border to regions that tile the unit square."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import shapely
from scipy.spatial import KDTree

from fitplot._core.types import Array, Bools, Floats, Ints, Points
from fitplot.boundary.regions.scan import Scan

if TYPE_CHECKING:
    from fitplot.boundary.regions.polynomial.rule import Rule

Classify = Callable[[Points], Ints]  # the class codes at points of the unit square

_SNAP = 1e-9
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
    sides: Ints  # the codes to the left and right of each segment
    corner_code: int  # at the origin
    rule: "Rule | None" = None  # the polynomials that it was made from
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
            return {self.corner_code: shapely.multipolygons([shapely.box(0, 0, 1, 1)])}
        faces = _faces(np.concatenate([self.lines, _frame(self.ends)]))
        return _grouped(shapely.multipolygons, faces, _face_codes(faces, *self._chains))

    @cached_property
    def borders(self) -> dict[tuple[int, int], shapely.MultiLineString]:
        """The border of each pair of codes, the lower first."""
        (lines, sides), n = self._chains, self.codes[-1] + 1
        borders = _grouped(shapely.multilinestrings, lines, sides @ (n, 1))
        return {divmod(pair, n): own for pair, own in borders.items()}

    @property
    def lines(self) -> Array:
        """Every border, from junction to junction."""
        return self._chains[0]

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
    def _chains(self) -> tuple[Array, Ints]:
        return _joined(self.ends, self.sides)

    def holds(self, points: Points, codes: Ints) -> Bools:
        """Flag the points that lie in the region of their code, as it is drawn."""
        if self.is_texture:
            return self.scan.codes_at(points) == codes
        inside = np.zeros(len(points), dtype=bool)
        for code, region in self.regions.items():
            shapely.prepare(region)
            own = codes == code
            inside[own] = shapely.intersects_xy(region, points.compress(own, axis=0))
        return inside


def simplified(ends: Floats, sides: Ints, tolerance: float) -> tuple[Floats, Ints]:
    """Drop needless vertices (Douglas-Peucker), but let no two lines meet."""
    if not (tolerance and len(ends)):
        return ends, sides
    lines, sides = _joined(ends, sides)
    lines = np.concatenate([lines, _frame(ends)])  # which a sliver may run along
    fewer = shapely.simplify(lines, tolerance, preserve_topology=False)
    is_whole = shapely.get_num_points(fewer) > 3 * shapely.is_closed(fewer)
    if not (is_whole.all() and shapely.is_simple(shapely.multilinestrings(fewer))):
        careful = shapely.simplify(shapely.multilinestrings(lines), tolerance)
        fewer = shapely.get_parts(careful)
    ends, line = segments(fewer[: len(sides)])
    return ends, sides[line]


def overlay(lines: Array, classify: Classify, tolerance: float = 0) -> Tiling:
    """Cut the square along lines that may cross, and merge the pieces of each class."""
    noded = shapely.union_all([shapely.box(0, 0, 1, 1).exterior, *lines])
    faces = _faces(np.array([_snapped(noded)]))
    codes = classify(shapely.get_coordinates(shapely.point_on_surface(faces)))
    ends, face = _face_edges(faces)
    # An edge that two faces share is listed twice, and sorting brings the two together.
    keys = _middles(ends)
    order = np.argsort(keys)
    twins = order[np.flatnonzero(np.diff(keys[order]) == 0)[:, None] + (0, 1)]
    sides = codes[face[twins]]
    differ = sides[:, 0] != sides[:, 1]
    pieces = simplified(ends[twins[differ, 0]], sides[differ], tolerance)
    # Faces wind anticlockwise, so one edge runs down the frame from (0, y) to (0, 0).
    down_to_origin = (ends[:, 0, 0] + ends[:, 1].sum(axis=1)).argmin()
    return Tiling(*pieces, int(codes[face[down_to_origin]]))


def segments(lines: Array) -> tuple[Floats, Ints]:
    """Return the ends of every straight piece of some lines, and the line it is in."""
    points, line = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(line[1:] == line[:-1])
    return points.take(starts[:, None] + (0, 1), axis=0), line[starts]


def _grouped(
    collect: Callable[..., Array], parts: Array, keys: Ints
) -> dict[int, shapely.Geometry]:
    """Collect the parts that have the same key."""
    return {key: collect(parts[keys == key]) for key in np.unique(keys).tolist()}


def _joined(ends: Floats, sides: Ints) -> tuple[Array, Ints]:
    """Join segments into lines that have the lower code on their left."""
    if not len(ends):
        return np.empty(0, dtype=object), sides
    is_flipped = sides[:, 0] > sides[:, 1]
    lines, first = _chained(np.where(is_flipped[:, None, None], ends[:, ::-1], ends))
    return lines, np.sort(sides[first], axis=1)


def _chained(ends: Floats) -> tuple[Array, Ints]:
    """Join directed segments from junction to junction; also give each line's first.

    This ranks linked lists by pointer jumping: each pass doubles how far back a segment
    sees. `shapely.line_merge` would need an object for each segment.
    """
    index = np.arange(len(ends))
    points, node = np.unique(_complex(ends.reshape(-1, 2)), return_inverse=True)
    start, stop = node.reshape(-1, 2).T
    leaving = np.bincount(start, minlength=len(points))
    is_inner = (points.real % 1 > 0) & (points.imag % 1 > 0)  # not on the frame
    is_plain = (np.bincount(node) == 2) & (leaving == 1) & is_inner
    arriving = np.zeros(len(points), dtype=np.intp)
    arriving[stop] = index
    before = np.where(is_plain[start], arriving[start], index)
    lowest, far = index, before
    for _ in range(len(ends).bit_length()):
        lowest, far = np.minimum(lowest, lowest[far]), far[far]
    # A loop starts at its lowest segment.
    is_first = (before == index) | ((before[far] != far) & (lowest == index))
    far, rank = np.where(is_first, index, before), (~is_first).astype(np.intp)
    while not is_first[far].all():
        rank, far = rank + rank[far], far[far]
    first, line = np.flatnonzero(is_first), (is_first.cumsum() - 1)[far]
    counts = np.bincount(line) + 1
    offsets, vertices = counts.cumsum() - counts, np.empty((counts.sum(), 2))
    vertices[offsets], vertices[offsets[line] + rank + 1] = ends[first, 0], ends[:, 1]
    owner = np.arange(len(first)).repeat(counts)
    return shapely.linestrings(vertices, indices=owner), first


def _frame(ends: Floats) -> Array:
    """Return the square's outline, cut wherever a border meets it."""
    points = ends.reshape(-1, 2)
    on_frame = points[np.flatnonzero((points == 0) | (points == 1)) // 2]
    places = np.unique(np.append(_complex(on_frame), [0, 1, 1 + 1j, 1j]))
    x, y = places.real, places.imag
    stops = np.column_stack([x, y])[np.argsort(np.where(y <= x, x + y, 4 - x - y))]
    return shapely.linestrings(np.stack([stops, np.roll(stops, -1, axis=0)], axis=1))


def _faces(lines: Array) -> Array:
    """Return the polygons between noded lines, each with its inside to the left."""
    return shapely.orient_polygons(shapely.get_parts(shapely.polygonize(lines)))


def _face_edges(faces: Array) -> tuple[Floats, Ints]:
    rings, face = shapely.get_rings(faces, return_index=True)
    ends, ring = segments(rings)
    return ends, face[ring]


def _face_codes(faces: Array, lines: Array, sides: Ints) -> Ints:
    """Give each face the code on its side of the lines, however thin the face is."""
    sizes = shapely.get_num_points(lines)
    firsts = shapely.get_coordinates(lines)[(sizes.cumsum() - sizes)[:, None] + (0, 1)]
    keys, order = np.unique(_middles(firsts), return_index=True)
    ends, face = _face_edges(faces)
    middles = _middles(ends)
    place = np.minimum(np.searchsorted(keys, middles), len(keys) - 1)
    found = np.flatnonzero(keys[place] == middles)
    line = order[place[found]]
    is_backwards = (ends[found, 0] != firsts[line, 0]).any(axis=1)
    codes = np.empty(len(faces), dtype=np.intp)
    codes[face[found]] = sides[line, is_backwards.astype(int)]
    return codes


def _snapped(noded: shapely.Geometry) -> shapely.Geometry:
    """Make one point of the several in which rounding lets three lines cross."""
    points, line = shapely.get_coordinates(shapely.get_parts(noded), return_index=True)
    starts = np.flatnonzero(np.diff(line, prepend=-1))
    ends = np.append(starts, starts - 1)
    moved = np.where(
        np.abs(points - points.round()) < 4 * _SNAP, points.round(), points
    )
    # Each end takes the place of the first in its cluster.
    low, high = KDTree(moved[ends]).query_pairs(_SNAP, output_type="ndarray").T
    leader = np.arange(len(ends))
    while (leader[low] != leader[high]).any():
        np.minimum.at(leader, np.append(low, high), leader[np.append(high, low)])
    moved[ends] = moved[ends[leader]]
    if np.array_equal(moved, points):
        return noded
    return shapely.union_all(shapely.set_coordinates(noded, moved))


def _middles(ends: Floats) -> Array:
    """Return a sortable key for each segment, the same in both directions."""
    return _complex(ends[:, 0] + ends[:, 1])


def _complex(points: Points) -> Array:
    return np.ascontiguousarray(points, dtype=float).view(complex)[:, 0]
