"""From border segments to regions that tile the unit square."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

Classify = Callable[[np.ndarray], np.ndarray]

_SNAP = 1e-9


class Segments(NamedTuple):
    """Pieces of border that touch only at their ends."""

    ends: np.ndarray  # (n, 2, 2): from and to
    sides: np.ndarray  # (n, 2): the codes to the left and to the right


@dataclass(frozen=True)
class Tiling:
    """Regions by code, and borders by pair of codes (the lower first)."""

    regions: dict[int, Any]
    borders: dict[tuple[int, int], Any]

    def holds(self, points: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Flag the points that lie in, or on the edge of, the region of their code."""
        inside = np.zeros(len(points), dtype=bool)
        for code, region in self.regions.items():
            if (own := codes == code).any():
                inside[own] = shapely.intersects_xy(region, points[own])
        return inside

    def classify(self, points: np.ndarray) -> np.ndarray:
        """Return the code of the region in which each point lies."""
        codes = np.zeros(len(points), dtype=np.intp)
        for code, region in self.regions.items():
            codes[shapely.intersects_xy(region, points)] = code
        return codes

    def lines(self) -> np.ndarray:
        """Return every border as one array of lines."""
        return shapely.get_parts(list(self.borders.values()))


def assemble(segments: Segments, only_code: int, tolerance: float = 0.0) -> Tiling:
    """Join segments into borders, simplify those, and cut the square along them.

    `only_code` fills the square if there is no segment.
    """
    if not len(segments.ends):
        return _tiling(
            {only_code: shapely.multipolygons([shapely.box(0, 0, 1, 1)])}, {}
        )
    flipped = segments.sides[:, :1] > segments.sides[:, 1:]
    # Swap the two ends of those, by the last bit of their indices.
    order = np.arange(2 * len(flipped)).reshape(-1, 2) ^ flipped
    ends = segments.ends.reshape(-1, 2).take(order, axis=0)
    lines, first = _chain(ends)
    sides = np.sort(segments.sides[first], axis=1)
    if tolerance:
        lines = _simplified(lines, tolerance)
    faces = _faces(np.concatenate([lines, _frame(ends.reshape(-1, 2))]))
    codes = _face_codes(faces, lines, sides)
    n = int(sides.max()) + 1
    borders = _grouped(shapely.multilinestrings, lines, sides @ (n, 1))
    return _tiling(
        _grouped(shapely.multipolygons, faces, codes),
        {divmod(pair, n): own for pair, own in borders.items()},
    )


def overlay(lines: np.ndarray, classify: Classify, tolerance: float = 0.0) -> Tiling:
    """Cut the square along lines that may cross, and merge the pieces of each class."""
    noded = shapely.union_all([shapely.box(0, 0, 1, 1).exterior, *lines])
    faces = _faces(shapely.get_parts(_snapped(noded)))
    codes = classify(shapely.get_coordinates(shapely.point_on_surface(faces)))
    ends, face = _face_edges(faces)
    keys = _middles(ends)
    order = np.argsort(keys)
    twin = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = order[twin], order[twin + 1]
    sides = np.column_stack([codes[face[one]], codes[face[other]]])
    differ = sides[:, 0] != sides[:, 1]
    return assemble(
        Segments(ends.take(one[differ], axis=0), sides[differ]),
        int(codes[0]),
        tolerance,
    )


def edges(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of every straight piece of some lines, and the line it is in."""
    points, line = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(line[1:] == line[:-1])
    return points.take(starts[:, None] + (0, 1), axis=0), line[starts]


def merge_close(points: np.ndarray) -> np.ndarray:
    """Move points that only rounding parts onto each other, or onto the frame."""
    nodes, which = np.unique(_complex(points), return_inverse=True)
    nodes = np.column_stack([nodes.real, nodes.imag])
    low, high = KDTree(nodes).query_pairs(_SNAP, output_type="ndarray").T
    leader = np.arange(len(nodes))
    while (leader[low] != leader[high]).any():
        np.minimum.at(leader, np.append(low, high), leader[np.append(high, low)])
    return _onto_frame(nodes)[leader[which]]


def _tiling(regions: dict[int, Any], borders: dict[tuple[int, int], Any]) -> Tiling:
    shapely.prepare(list(regions.values()))
    return Tiling(regions, borders)


def _grouped(
    collect: Callable[..., Any], parts: np.ndarray, keys: np.ndarray
) -> dict[int, Any]:
    """Collect the parts that have the same key."""
    distinct, group = np.unique(keys, return_inverse=True)
    order = np.argsort(group, kind="stable")
    wholes = collect(parts[order], indices=group[order])
    return dict(zip(distinct.tolist(), wholes, strict=True))


def _chain(ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Join directed segments from junction to junction; also give each line's first.

    This is `shapely.line_merge`, without making an object of each segment.
    """
    n = len(ends)
    points, node = np.unique(_complex(ends.reshape(-1, 2)), return_inverse=True)
    start, stop = node.reshape(n, 2).T
    is_plain = (np.bincount(node) == 2) & (
        np.bincount(start, minlength=len(points)) == 1
    )
    is_plain &= (points.real % 1 > 0) & (points.imag % 1 > 0)  # not on the frame
    arriving = np.zeros(len(points), dtype=np.intp)
    arriving[stop] = np.arange(n)
    before = np.where(is_plain[start], arriving[start], np.arange(n))
    # Each pass doubles how far back a segment sees. A loop starts at its lowest.
    index = lowest = np.arange(n)
    far = before
    for _ in range(n.bit_length()):
        lowest, far = np.minimum(lowest, lowest[far]), far[far]
    is_first = (before == index) | ((before[far] != far) & (lowest == index))
    far, rank = np.where(is_first, index, before), (~is_first).astype(np.intp)
    while not is_first[far].all():
        rank, far = rank + rank[far], far[far]
    first, line = np.flatnonzero(is_first), (is_first.cumsum() - 1)[far]
    counts = np.bincount(line) + 1
    offsets = counts.cumsum() - counts
    vertices = np.empty((n + len(first), 2))
    vertices[offsets], vertices[offsets[line] + rank + 1] = ends[first, 0], ends[:, 1]
    owner = np.arange(len(first)).repeat(counts)
    return shapely.linestrings(vertices, indices=owner), first


def _simplified(lines: np.ndarray, tolerance: float) -> np.ndarray:
    """Drop needless vertices, but move no line across another."""
    quick = shapely.simplify(lines, tolerance, preserve_topology=False)
    is_whole = shapely.get_num_points(quick) > 3 * shapely.is_closed(quick)
    if is_whole.all() and shapely.is_simple(shapely.multilinestrings(quick)):
        return quick
    careful = shapely.simplify(shapely.multilinestrings(lines), tolerance)
    return shapely.get_parts(careful)


def _frame(points: np.ndarray) -> np.ndarray:
    """Return the square's outline, cut wherever a border meets it."""
    on_frame = points[np.flatnonzero((points == 0) | (points == 1)) // 2]
    places = np.unique(np.append(_complex(on_frame), [0, 1, 1 + 1j, 1j]))
    x, y = places.real, places.imag
    stops = np.column_stack([x, y])[np.argsort(np.where(y <= x, x + y, 4 - x - y))]
    return shapely.linestrings(np.stack([stops, np.roll(stops, -1, axis=0)], axis=1))


def _faces(lines: np.ndarray) -> np.ndarray:
    """Return the polygons between noded lines, each with its inside to the left."""
    return shapely.orient_polygons(shapely.get_parts(shapely.polygonize(lines)))


def _face_edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rings, face = shapely.get_rings(faces, return_index=True)
    ends, ring = edges(rings)
    return ends, face[ring]


def _face_codes(faces: np.ndarray, lines: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Give each face the code on its side of the lines, however thin the face is."""
    sizes = shapely.get_num_points(lines)
    known = shapely.get_coordinates(lines)[(sizes.cumsum() - sizes)[:, None] + (0, 1)]
    keys, order = np.unique(_middles(known), return_index=True)
    ends, face = _face_edges(faces)
    middles = _middles(ends)
    place = np.minimum(np.searchsorted(keys, middles), len(keys) - 1)
    found = np.flatnonzero(keys[place] == middles)
    line = order[place[found]]
    is_backwards = (ends[found, 0] != known[line, 0]).any(axis=1)
    codes = np.empty(len(faces), dtype=np.intp)
    codes[face[found]] = sides[line, is_backwards.astype(int)]
    return codes


def _snapped(noded: Any) -> Any:
    """Make one point of the several in which rounding lets three lines cross."""
    points, line = shapely.get_coordinates(shapely.get_parts(noded), return_index=True)
    starts = np.flatnonzero(np.diff(line, prepend=-1))
    ends = np.append(starts, starts - 1)
    moved = _onto_frame(points)
    moved[ends] = merge_close(points[ends])
    if np.array_equal(moved, points):
        return noded
    return shapely.union_all(shapely.get_parts(shapely.set_coordinates(noded, moved)))


def _onto_frame(points: np.ndarray) -> np.ndarray:
    return np.where(np.abs(points - points.round()) < 4 * _SNAP, points.round(), points)


def _middles(ends: np.ndarray) -> np.ndarray:
    """Return a sortable key for each segment, the same in both directions."""
    return _complex(ends[:, 0] + ends[:, 1])


def _complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, dtype=float).view(complex)[:, 0]
