"""Straight pieces of border: joining them into lines, and cutting lines into them.

Segments are given by `ends` (n, from and to, 2), and by `sides` (n, 2), which are the
codes to their left and right. Lines are arrays of shapely's line strings.
"""

import numpy as np
import shapely

from fitplot._core.arrays import with_next
from fitplot._core.types import Array, Floats, Ints, Points

_SQUARE_CORNERS = (0, 1, 1 + 1j, 1j)  # as `_keys` writes them


def segments(lines: Array) -> tuple[Floats, Ints]:
    """Return the ends of every straight piece of some lines, and the line it is in."""
    points, line = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(line[1:] == line[:-1])
    return with_next(points, starts), line[starts]


def join_segments(ends: Floats, sides: Ints) -> tuple[Array, Ints]:
    """Join segments into lines from junction to junction; also return their sides.

    Each line has the lower code on its left. `shapely.line_merge` would need an object
    for each segment, which takes far longer.
    """
    is_flipped = sides[:, 0] > sides[:, 1]
    ends = np.where(is_flipped[:, None, None], ends[:, ::-1], ends)
    own_first, rank = _ranked_in_lines(_predecessors(ends))
    is_first = rank == 0
    first = np.flatnonzero(is_first)
    line = is_first.cumsum()[own_first] - 1

    # A line has the start of its first segment, and the stop of every one.
    sizes = np.bincount(line) + 1
    offsets = sizes.cumsum() - sizes
    vertices = np.empty((sizes.sum(), 2))
    vertices[offsets] = ends[first, 0]
    vertices[offsets[line] + rank + 1] = ends[:, 1]
    lines = shapely.linestrings(vertices, indices=np.arange(len(first)).repeat(sizes))
    return lines, np.sort(sides[first], axis=1)


def simplified(ends: Floats, sides: Ints, tolerance: float) -> tuple[Floats, Ints]:
    """Drop needless vertices (Douglas-Peucker), but let no two lines meet."""
    if not tolerance:
        return ends, sides
    lines, sides = join_segments(ends, sides)
    lines = with_frame(lines, ends)  # which a sliver may run along

    # The careful method is slow, so it is used only if the quick one does harm.
    fewer = shapely.simplify(lines, tolerance, preserve_topology=False)
    fewest_points = np.where(shapely.is_closed(fewer), 4, 1)
    has_collapsed = (shapely.get_num_points(fewer) < fewest_points).any()
    if has_collapsed or not shapely.is_simple(shapely.multilinestrings(fewer)):
        careful = shapely.simplify(shapely.multilinestrings(lines), tolerance)
        fewer = shapely.get_parts(careful)
    ends, line = segments(fewer[: len(sides)])
    return ends, sides[line]


def with_frame(lines: Array, ends: Floats) -> Array:
    """Add the square's outline to lines, cut wherever one of their `ends` meets it."""
    points = ends.reshape(-1, 2)
    on_frame = points[np.flatnonzero((points == 0) | (points == 1)) // 2]
    places = np.unique(np.append(_keys(on_frame), _SQUARE_CORNERS))
    x = places.real
    y = places.imag
    way_round = np.where(y <= x, x + y, 4 - x - y)  # anticlockwise from the origin
    stops = np.column_stack([x, y])[np.argsort(way_round)]
    pieces = np.stack([stops, np.roll(stops, -1, axis=0)], axis=1)
    return np.concatenate([lines, shapely.linestrings(pieces)])


def segment_keys(ends: Floats) -> Array:
    """Return a sortable key for each segment, the same in both directions."""
    return _keys(ends[:, 0] + ends[:, 1])


def _keys(points: Points) -> Array:
    """Write points as complex numbers, which numpy sorts far faster than rows."""
    return np.ascontiguousarray(points, dtype=float).view(complex)[:, 0]


def _predecessors(ends: Floats) -> Ints:
    """Return the segment before each one; at a junction or the frame, itself."""
    points, node = np.unique(_keys(ends.reshape(-1, 2)), return_inverse=True)
    start, stop = node.reshape(-1, 2).T
    n_leaving = np.bincount(start, minlength=len(points))
    is_off_frame = (points.real % 1 > 0) & (points.imag % 1 > 0)
    is_passed_through = (np.bincount(node) == 2) & (n_leaving == 1) & is_off_frame

    itself = np.arange(len(ends))
    arriving = np.zeros(len(points), dtype=np.intp)
    arriving[stop] = itself
    return np.where(is_passed_through[start], arriving[start], itself)


def _ranked_in_lines(before: Ints) -> tuple[Ints, Ints]:
    """Return for each segment the first of its line, and how many come before it.

    This is pointer jumping. Each segment notes the lowest key that it can see, and how
    far back that is; each pass doubles how far it sees.
    """
    # A first segment gets the lowest key. A loop has none, so it opens at its lowest.
    n_segments = len(before)
    itself = np.arange(n_segments)
    lowest = np.where(before == itself, itself - n_segments, itself)
    rank = np.zeros_like(before)

    back = before
    distance = 1
    while True:
        seen = lowest[back]
        is_lower = seen < lowest
        if not is_lower.any():
            return lowest % n_segments, rank
        rank = np.where(is_lower, rank[back] + distance, rank)
        lowest = np.minimum(lowest, seen)
        back = back[back]
        distance *= 2
