"""Drawing the regions and their borders."""

import numpy as np
import shapely
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from fitplot._core.types import Label
from fitplot._draw.canvas import Canvas
from fitplot._draw.shapes import line_vertices, printed_dot, region_path
from fitplot._draw.style import LINE_STYLES, Color, Style, cycled
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.result import Boundary

FILL_ZORDER = 0.3  # under the grid and all else
_LIGHT_FILL = 0.22  # of a class's colour: pale enough for its own points to stand out
_DARK_FILL = 0.286  # dark paper swallows more of it
_PLAIN_LENGTH = 3  # sides of the window; longer borders get thinner lines
_LEAST_PLAINNESS = 0.04  # so that a line keeps a sixth of its width
_THINNING_POWER = 0.55  # under 1, so that more borders still look like more
_HATCH_STRENGTH = 0.6  # of a class's colour
_SEAM_WIDTH = 0.5  # points, of the edge that closes the gap between two fills
# Borders' widths, as shares of the usual: solid; dashed; dotted. Dashes need more
# weight than a solid line to be as plain, and dots still more.
_SOLID_WEIGHT = 0.7
_DASHED_WEIGHT = 0.875
_DOTTED_WEIGHT = 1.3
_DOTTED = LINE_STYLES[2]
_BORDER_ZORDER = 2.65  # over the points, and under the marks on them
_DEEP_LOOKS = (3, 13, 5, 14, 11)  # whose colours stand out on the pale regions


def draw_regions(
    canvas: Canvas, boundary: Boundary, looks: Looks, fill: Style | None, is_image: bool
) -> tuple[dict[Label, PathPatch], dict[Label, PathPatch]]:
    """Fill the regions in the style `fill`, unless that is None, and hatch them.

    Only a patch of their own shows hatches in every viewer. Where an image shows the
    regions, the patches only hold their styles. Returns the fills and the hatches.
    """
    shapes = boundary._shapes
    if is_image:
        regions = dict.fromkeys(shapes.codes, shapely.Polygon())
        dot = None
    else:
        regions = shapes.as_vectors.regions
        dot = printed_dot(canvas.ax, shapes.as_vectors.borders.values())

    fills = {}
    hatches = {}
    for label, region in regions.items():
        color, _, hatch, _ = looks[label]
        if fill is not None:
            fills[label] = _fill(canvas, region_path(region, dot), color, fill)
        if hatch:
            hatches[label] = PathPatch(
                region_path(region, dot),
                hatch=hatch,
                facecolor="none",
                edgecolor=canvas.tint(color, _HATCH_STRENGTH),
                linewidth=0,
                zorder=FILL_ZORDER + 0.1,
            )
    for patch in [*fills.values(), *hatches.values()]:
        canvas.ax.add_artist(patch)  # add_patch would visit each edge for the limits
        canvas.note_roles(patch, straight=True, coverable=False)
    return fills, hatches


def _fill(canvas: Canvas, path: Path, color: Color, user: Style) -> PathPatch:
    """Make a patch of a pale colour, or of the colour itself at the user's alpha."""
    if "alpha" not in user:
        color = canvas.tint(color, _DARK_FILL if canvas.is_dark else _LIGHT_FILL)
    patch = PathPatch(path, facecolor=color, lw=0, snap=False, zorder=FILL_ZORDER)
    patch.set(**user)
    face = patch.get_facecolor()
    is_opaque = to_rgba(face)[3] == 1
    if is_opaque and user.keys().isdisjoint({"edgecolor", "linewidth", "hatch"}):
        # Anti-aliasing would let the paper show between neighbours.
        patch.set(edgecolor=face, linewidth=_SEAM_WIDTH, joinstyle="round")
    return patch


def draw_borders(
    canvas: Canvas, boundary: Boundary, user: Style, is_image: bool
) -> LineCollection:
    """Draw a model's borders: in ink for the first model, and then in colours."""
    n_earlier = canvas.n_looks
    dashes = canvas.next_look().linestyle
    color: Color = canvas.ink
    weight = _SOLID_WEIGHT
    if n_earlier:
        color = canvas.look(cycled(_DEEP_LOOKS, n_earlier - 1)).color
        weight = _DOTTED_WEIGHT if dashes == _DOTTED else _DASHED_WEIGHT
    style: Style = {
        "linewidth": weight * canvas.line_width * _thinning(boundary),
        "linestyle": [dashes],
        "joinstyle": "round",
        "zorder": _BORDER_ZORDER,
        "snap": False,
    }
    if user.keys().isdisjoint({"color", "colors", "edgecolor"}):
        style["color"] = color
    shapes = [] if is_image else [*boundary._shapes.as_vectors.borders.values()]
    vertices = line_vertices(shapes, printed_dot(canvas.ax, shapes))
    return canvas.lines(vertices, straight=True, **style | user)


def _thinning(boundary: Boundary) -> float:
    """Return a share of the full width, which would black out a forest's slivers."""
    # The segments are (n, from and to, 2), in the unit square.
    ends = boundary._shapes.partition.tiling.ends
    length = np.linalg.norm(np.diff(ends, axis=1), axis=2).sum()
    plainness = _PLAIN_LENGTH / max(length, _PLAIN_LENGTH)
    return max(plainness, _LEAST_PLAINNESS) ** _THINNING_POWER
