"""Drawing what lies over the regions: shading, lines, marks and words."""

import matplotlib as mpl
import numpy as np
from matplotlib.cbook import is_math_text
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import Colormap, ListedColormap, Normalize, to_rgb
from matplotlib.contour import ContourSet
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.text import Text

from fitplot._core.types import Ints, Label
from fitplot._draw.axes import label_axes
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.points import Mark
from fitplot._draw.style import LINE_STYLES, Color, tint
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.overlays import Contours, Grid
from fitplot.boundary.result import Boundary

_DEEPEST = 0.42  # of the class's colour, so that its points still stand out


def draw_shading(
    canvas: Canvas, grid: Grid, regions: dict[Label, PathPatch], looks: Looks
) -> ScalarMappable:
    """Shade each region in its own colour; return a grey key for a colorbar."""
    norm = Normalize(0, 1) if grid.is_probability else _score_norm(canvas, grid)
    for label in filter(grid.values.__contains__, regions):
        colors = _ramp(canvas, looks[label].color, grid.is_probability)
        values = grid.values[label]
        image = canvas.shade(grid.x, grid.y, values, colors, norm, regions[label])
        if not grid.is_probability:
            remember(canvas.ax, "scores", image)
    key = ScalarMappable(norm, _ramp(canvas, canvas.ink, grid.is_probability))
    key.axes = canvas.ax  # type: ignore[attr-defined]  # where a colorbar takes room
    return key


def _score_norm(canvas: Canvas, grid: Grid) -> Normalize:
    """Return the scale that all the figure's panels of scores share, widened to fit."""
    most = float(np.nanmax(list(grid.values.values())))
    panels = canvas.ax.figure.figure.axes  # of the whole figure, also in a subfigure
    norms = (image.norm for panel in panels for image in recall(panel, "scores"))
    norm = next(norms, Normalize(0, most))
    norm.vmax = max(most, norm.vmax or 0)
    return norm


def _ramp(canvas: Canvas, color: Color, is_probability: bool) -> Colormap:
    """Most of a probability's ramp goes to the upper half, where winners lie."""
    depths = np.linspace(0, 1, 256)[:, None] ** (3 if is_probability else 0.7)
    paper = np.array(canvas.paper)
    return ListedColormap(paper + (0.03 + _DEEPEST * depths) * (to_rgb(color) - paper))


def draw_levels(canvas: Canvas, contours: Contours, looks: Looks) -> list[ContourSet]:
    """Draw and label lines of equal probability, in their class's colour if several."""
    drawn, ink = [], canvas.ink
    for label, by_level in contours.items():
        if not (levels := [level for level, lines in by_level.items() if lines]):
            continue
        contour_set = ContourSet(
            canvas.ax,
            levels,
            [by_level[level] for level in levels],
            colors=[ink if len(contours) == 1 else tint(looks[label].color, ink, 0.55)],
            linewidths=0.45 * mpl.rcParams["lines.linewidth"],
            linestyles="dashed",
            zorder=2.62,
        )
        canvas.label_levels(contour_set, ink)
        drawn.append(contour_set)
    return drawn


def draw_margins(canvas: Canvas, contours: Contours) -> LineCollection:
    groups = [lines for by_level in contours.values() for lines in by_level.values()]
    return canvas.lines(
        [line for lines in groups for line in lines],
        coverable=True,
        color=canvas.ink,
        linewidth=0.5 * mpl.rcParams["lines.linewidth"],
        linestyle=[LINE_STYLES[1]],
        zorder=1.7,
    )


def draw_curves(
    canvas: Canvas, grid: Grid, looks: Looks, model_color: Color
) -> dict[Label, Line2D]:
    """Draw each class's probability; of two, the second's in the model's colour."""
    labels, curves = list(grid.values), {}
    for k, label in enumerate(labels[1:] if len(labels) == 2 else labels):
        curves[label] = canvas.line(
            grid.x,
            grid.values[label][:, 0],
            color=looks[label].color if len(labels) > 2 else model_color,
            linestyle=LINE_STYLES[k % len(LINE_STYLES)],
        )
    return curves


def mark_rows(
    canvas: Canvas, boundary: Boundary, rows: Ints, mark: Mark
) -> PathCollection:
    """Draw a mark over the points of some rows."""
    xy = boundary.points
    return canvas.points(xy[rows], mark, crowd=len(xy), zorder=2.7).artists[0]


def name_axes(canvas: Canvas, boundary: Boundary, looks: Looks) -> None:
    """Name the features. Along a single one, y shows classes or their probability."""
    ax, curves, features = canvas.ax, boundary._overlays.curves, boundary._view.names
    label_axes(ax, *features)
    if curves:
        low, high = boundary.ylim
        if low <= 0 and high >= 1:  # or the rows under the curves would get ticks too
            ax.set_yticks(np.linspace(0, 1, 5))
        _, *others = (looks[label].name for label in curves.values)
        own = f"Probability of {others[0]}" if len(others) == 1 else "Probability"
        ax.set_ylabel(ax.get_ylabel() or own)
    elif len(features) == 1:
        ax.set_yticks(range(len(looks)), [look.name for look in looks.values()])


def write_note(canvas: Canvas, boundary: Boundary, name: str | None) -> Text | None:
    """Say what is held, and how far a slice or a projection can be trusted."""
    if boundary._view.is_whole:
        return None
    held = boundary._view.describe_held()
    if np.isnan(boundary.agreement):
        return canvas.note(held) if held else None
    # Rounded, but never up to a perfect score.
    share = f"{min(round(100 * boundary.agreement), 99 + (boundary.agreement == 1))}%"
    long, short = f"agrees with the model on {share} of rows", f"{share} agreement"
    if name and not is_math_text(name):  # several models may each have a note
        long, short = f"agrees with {name} on {share} of rows", f"{short} with {name}"
    if not held:
        return canvas.note([f"This plane {long}", "A" + long[1:], short])
    wordings = [f"{what}; {how}" for what in held for how in (long, short)]
    return canvas.note([*wordings, short])
