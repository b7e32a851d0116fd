"""Drawing what lies over the regions: lines, marks and words."""

import matplotlib as mpl
import numpy as np
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.contour import ContourSet
from matplotlib.lines import Line2D
from matplotlib.text import Text

from fitplot._core.types import Ints, Label
from fitplot._core.view.maps import Map
from fitplot._draw.axes import label_axes, scale_ticks
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.points import Mark
from fitplot._draw.style import LINE_STYLES, Color, Style, tint
from fitplot._draw.text import literal
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.overlays import Contours, Grid
from fitplot.boundary.regions import grid_nodes
from fitplot.boundary.result import Boundary

_MUCH_LOWER = 0.1  # than the share of all predictions that are reproduced
_VEIL_ZORDER, _VEIL_NODES, _VEIL_STEPS, _THICKEST_VEIL = 0.5, 81, 14, 0.85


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


def part_strips(canvas: Canvas, boundary: Boundary) -> None:
    """Part the levels of a category by thin lines in the paper's colour."""
    lines = [
        np.array([(level - 0.5, end) for end in across])[:, ::step]
        for scale, across, step in zip(
            boundary._view.scales, (boundary.ylim, boundary.xlim), (1, -1), strict=True
        )
        for level in range(1, len(scale.levels))
    ]
    if lines:
        canvas.lines(
            lines, coverable=True, color=canvas.paper, linewidth=1, zorder=0.45
        )


def fade_empty_space(canvas: Canvas, view: Map) -> Style:
    """Veil a map where no rows are near; return the style of borders that fade too."""
    if not recall(canvas.ax, "veil"):
        nodes, shape = grid_nodes(_VEIL_NODES), (_VEIL_NODES, _VEIL_NODES)
        x, y = view.to_data(nodes).T.reshape(2, *shape)
        levels = np.linspace(0.01, 1.01, _VEIL_STEPS + 1)
        colors = [(*canvas.paper, _THICKEST_VEIL * level) for level in levels[1:]]
        emptiness = 1 - view.nearness(nodes).reshape(shape)
        veil = canvas.ax.contourf(
            x, y, emptiness, levels, colors=colors, antialiased=True
        )
        veil.set(zorder=_VEIL_ZORDER)
        remember(canvas.ax, "veil", veil)
    return {"zorder": _VEIL_ZORDER - 0.01}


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
    xy = boundary._markers.xy
    return canvas.points(xy[rows], mark, crowd=len(xy), zorder=2.7).artists[0]


def name_axes(canvas: Canvas, boundary: Boundary, looks: Looks) -> None:
    """Name the features. Along a single one, y shows classes or their probability."""
    ax, curves, features = canvas.ax, boundary._overlays.curves, boundary._view.names
    label_axes(ax, *boundary._view.labels)
    scale_ticks(ax, boundary._view.scales)
    if curves:
        low, high = boundary.ylim
        if low <= 0 and high >= 1:  # or the rows under the curves would get ticks too
            ax.set_yticks(np.linspace(0, 1, 5))
        _, *others = (looks[label].name for label in curves.values)
        own = f"Probability of {others[0]}" if len(others) == 1 else "Probability"
        ax.set_ylabel(ax.get_ylabel() or own)
    elif len(features) == 1:
        names = tuple(look.name for look in looks.values())
        ax.set_yticks(range(len(names)), names)
        remember(ax, "levels", ax.yaxis, names)


def write_note(
    canvas: Canvas, models: dict[str | None, Boundary], looks: Looks
) -> Text | None:
    """Say what is held, and how far a slice or a projection can be trusted."""
    view, notes = next(iter(models.values()))._view, []
    held = [*map(literal, view.describe_held())]
    if held and any(held[0] in text.get_text() for text in canvas.ax.texts):
        held = []  # an earlier call has said so
    # Notes stack upwards, so the first model's comes last, with what all of them hold.
    for k, (name, boundary) in reversed([*enumerate(models.items())]):
        whose = name or literal(boundary._model_name) * (len(canvas.models) > 1)
        wordings = [] if view.is_whole else _reproduced(boundary, whose, looks)
        if k == 0 and held and wordings:
            lines = [f"{what}\n{how}" for what in held for how in wordings]
            wordings = [f"{held[0]}. {wordings[0]}", *lines, wordings[-1]]
        elif k == 0 and held:
            wordings = held
        if wordings:
            notes.append(canvas.note(wordings, is_escaped=True))
    return notes[-1] if notes else None


def _reproduced(boundary: Boundary, name: str, looks: Looks) -> list[str]:
    """Word the agreement, ever shorter, so that no reader takes it for accuracy."""
    if not (by_class := boundary.class_agreement):
        return []
    share, label = _percent(boundary.agreement), min(by_class, key=by_class.__getitem__)
    worst = ""
    if by_class[label] < boundary.agreement - _MUCH_LOWER and label in looks:
        worst = f" ({_percent(by_class[label])} for class {looks[label].name})"
    start = name and f"{name}: "
    return [
        f"{start}This view reproduces {share} of the model's predictions{worst}",
        f"{start}{share} of predictions reproduced{worst}",
        f"{start}{share} of predictions reproduced" + worst.replace(" (", "\n(", 1),
    ]


def _percent(share: float) -> str:
    """Round a share, but never up to a perfect score."""
    return literal(f"{min(round(100 * share), 99 + (share == 1))}%")
