"""Drawing what lies over the regions: points, lines, marks and a veil."""

import numpy as np
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import ListedColormap
from matplotlib.contour import ContourSet
from matplotlib.lines import Line2D

from fitplot._core.arrays import first_or
from fitplot._core.types import Ints, Label
from fitplot._core.view.maps import Map
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import IN_POSTSCRIPT, Register, recall, remember
from fitplot._draw.points import MOST_VECTORS, Mark, PointSet, checked_point_style
from fitplot._draw.style import LINE_STYLES, Style, tint
from fitplot.boundary.display.looks import UNLABELLED, ClassLook, Looks
from fitplot.boundary.overlays import Contours, ValueGrid
from fitplot.boundary.regions.grid import grid_nodes
from fitplot.boundary.result import Boundary

# From the bottom up. The regions lie at 0.3, the points at 2 and the borders at 2.65.
_STRIP_ZORDER = 0.45
_VEIL_ZORDER = 0.5
_MARGIN_ZORDER = 1.7
_TEST_ZORDER = 2.02
_LEVEL_ZORDER = 2.62
_MARK_ZORDER = 2.7

# Shares of the usual width of a line, so that the borders stay the boldest.
_LEVEL_WEIGHT = 0.45
_MARGIN_WEIGHT = 0.5
# Shares of a class's colour, mixed with ink to stand out on its own tint and in grey.
_DARKENED = 0.55
_DARKENED_FOR_OPEN = 0.85
# Times a point's width, so that it still shows under the mark.
_RING_SIZE = 1.9
_CROSS_SIZE = 1.7

_VEIL_NODES = 81  # a side
_VEIL_STEPS = 14  # of opacity, which are enough to look smooth
_THICKEST_VEIL = 0.85  # so that a region still shows faintly
_OPAQUE_FROM = 0.9  # the emptiness past which PostScript, which has no alpha, is veiled
_VEIL: Register[ContourSet, None] = Register("veil")


def draw_levels(canvas: Canvas, contours: Contours, looks: Looks) -> list[ContourSet]:
    """Draw and label lines of equal value, in their class's colour if several."""
    drawn = []
    ink = canvas.ink
    for label, by_level in contours.items():
        levels = [level for level, lines in by_level.items() if lines]
        if not levels:
            continue
        color = ink if len(contours) == 1 else tint(looks[label].color, ink, _DARKENED)
        contour_set = ContourSet(
            canvas.ax,
            levels,
            [by_level[level] for level in levels],
            colors=[color],
            linewidths=_LEVEL_WEIGHT * canvas.line_width,
            linestyles="dashed",
            zorder=_LEVEL_ZORDER,
        )
        canvas.label_levels(contour_set, ink)
        drawn.append(contour_set)
    return drawn


def draw_margins(canvas: Canvas, contours: Contours | None) -> LineCollection | None:
    """Draw the margins of all classes, if there are any, as one thin dashed artist."""
    if not contours:
        return None
    groups = [lines for by_level in contours.values() for lines in by_level.values()]
    margins = canvas.lines(
        [line for lines in groups for line in lines],
        color=canvas.ink,
        linewidth=_MARGIN_WEIGHT * canvas.line_width,
        linestyle=[LINE_STYLES[1]],
        zorder=_MARGIN_ZORDER,
    )
    canvas.entry(margins, "Margin", topic="margin")
    return margins


def part_strips(canvas: Canvas, boundary: Boundary) -> None:
    """Part the levels of a category by thin lines in the paper's colour."""
    x_scale, y_scale = boundary._view.scales
    xs = np.arange(0.5, len(x_scale.levels) - 1)
    ys = np.arange(0.5, len(y_scale.levels) - 1)
    lines = [np.column_stack([(x, x), boundary.ylim]) for x in xs]
    lines += [np.column_stack([boundary.xlim, (y, y)]) for y in ys]
    if lines:
        canvas.lines(
            lines, coverable=True, color=canvas.paper, linewidth=1, zorder=_STRIP_ZORDER
        )


def fade_empty_space(canvas: Canvas, view: Map) -> Style:
    """Veil a map where no rows are near; return the style of borders that fade too."""
    if not recall(canvas.ax, _VEIL):
        _draw_veil(canvas, view)
    return {"zorder": _VEIL_ZORDER - 0.01}


def _draw_veil(canvas: Canvas, view: Map) -> None:
    """Lay the paper's colour over a map, the more opaque the farther from any row."""
    ax = canvas.ax
    nodes = grid_nodes(_VEIL_NODES)
    shape = (_VEIL_NODES, _VEIL_NODES)
    x, y = view.to_data(nodes).T.reshape(2, *shape)
    emptiness = 1 - view.nearness(nodes).reshape(shape)

    # The steps start just above 0, which leaves the space around the rows clear.
    levels = np.linspace(0.01, 1.01, _VEIL_STEPS + 1)
    tops = levels[1:]
    colors = [(*canvas.paper, _THICKEST_VEIL * top) for top in tops]
    veil = ax.contourf(
        x, y, emptiness, levels, colors=colors, antialiased=True, zorder=_VEIL_ZORDER
    )
    remember(ax, _VEIL, veil, None)
    opaque = [(*canvas.paper, float(top > _OPAQUE_FROM)) for top in tops]
    remember(ax, IN_POSTSCRIPT, veil, {"cmap": ListedColormap(opaque)})


def draw_curves(
    canvas: Canvas,
    grid: ValueGrid,
    looks: Looks,
    borders: LineCollection,
    is_alone: bool,
) -> dict[Label, Line2D]:
    """Draw each class's probability; of two, only the second's.

    A curve has the dashes of its model's borders, unless that model `is_alone`.
    """
    labels = grid.drawn_labels
    curves = {}
    # Borders of the colour "none" have no colours at all.
    color = first_or(borders.get_edgecolor(), canvas.ink)
    for k, label in enumerate(labels):
        curve = canvas.line(
            grid.x,
            grid.values[label][:, 0],
            color=looks[label].color if len(labels) > 1 else color,
            linestyle=canvas.next_look(k if is_alone else 0).linestyle,
        )
        # So that an axis which is made logarithmic later still reaches down to it.
        canvas.ax.update_datalim(curve.get_xydata(), updatex=False)
        curves[label] = curve
    return curves


def draw_rows(
    canvas: Canvas,
    boundary: Boundary,
    looks: list[ClassLook],
    user: Style | None,
    crowd: int,
) -> tuple[PointSet, list[PathCollection]]:
    """Draw the rows of X in the `looks` of their codes, and the test rows hollow.

    The markers are sized as for a `crowd` of so many rows.
    """
    xy, labelling, rows, test_rows = boundary._markers
    codes = labelling.codes
    style = checked_point_style(user, len(boundary.points), rows)
    marks = {
        code: Mark(look.color, look.marker, tint(look.color, canvas.ink, _DARKENED))
        for code, look in [*enumerate(looks), (-1, UNLABELLED)]
    }
    common: Style = {"crowd": crowd, "over_frame": True}
    drawn = canvas.points(xy[rows], marks, codes[rows], style, **common)
    if not test_rows.size:
        return drawn, []

    # On a solid cloud, a ring shows only if the paper's colour fills it.
    is_on_cloud = rows.size > MOST_VECTORS > test_rows.size
    rings = np.ones_like(test_rows, bool) if is_on_cloud else True
    hollow = {
        code: mark._replace(
            color=tint(mark.color, canvas.ink, _DARKENED_FOR_OPEN), hollow=rings
        )
        for code, mark in marks.items()
    }
    test = canvas.points(
        xy[test_rows], hollow, codes[test_rows], zorder=_TEST_ZORDER, **common
    )
    return drawn, test.artists


def mark_rows(
    canvas: Canvas, boundary: Boundary, crowd: int
) -> tuple[PathCollection | None, PathCollection | None]:
    """Ring any support vectors and cross any errors; return the rings and crosses."""

    def draw(rows: Ints | None, mark: Mark, text: str) -> PathCollection | None:
        if rows is None:
            return None
        xy = boundary._markers.xy[rows]
        (marks,) = canvas.points(xy, mark, crowd=crowd, zorder=_MARK_ZORDER).artists
        canvas.entry(marks, text, topic=text)
        return marks

    ring = Mark(canvas.ink, hollow=True, size=_RING_SIZE)
    cross = Mark(canvas.ink, "x", size=_CROSS_SIZE)
    return (
        draw(boundary._overlays.support_rows, ring, "Support vector"),
        draw(boundary._overlays.error_rows, cross, "Misclassified"),
    )
