"""A legend that keeps off the data.

matplotlib's ``loc="best"`` looks at every point at every draw, and never leaves the
Axes. This looks once, at a sample, and moves out when there is no room inside.
"""

import math
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.legend import Legend
from matplotlib.patches import Patch

from fitplot._drawing.axes import size_in_points
from fitplot._drawing.entries import read_entries
from fitplot._drawing.header import notes_height, raised, reserve_header
from fitplot._drawing.keys import KeyHandler
from fitplot._drawing.occupancy import occupied
from fitplot._drawing.shortcuts import measure_once_a_draw
from fitplot._drawing.text import ZERO_WIDTH, font_points, small_font, text_width

_ANCHORS = {
    "upper right": (1, 1),
    "upper left": (0, 1),
    "lower right": (1, 0),
    "lower left": (0, 0),
    "center right": (1, 0.5),
    "center left": (0, 0.5),
    "upper center": (0.5, 1),
    "lower center": (0.5, 0),
}
# All in font sizes.
_PAD, _KEY_GAP, _ROW_GAP, _COLUMN_GAP, _INSET, _ROW = 0.4, 0.5, 0.3, 1.0, 0.4, 1.1
_MARKER_KEY, _LINE_KEY, _HATCH_KEY = (1.4, 0.9), (2.0, 0.9), (2.6, 1.7)
_LABELS_AROUND = (5.5, 5.0)  # the width and height of an Axes' labels and title
_SLACK = 1.07  # the sizes of the legend and of the Axes are both estimates


def show_legend(ax: Axes, prefer: str = "upper right", **options: Any) -> Legend | None:
    """List the Axes' labelled artists, at `prefer` or wherever no data lie."""
    artists, labels, keys = read_entries(ax)
    if not artists:
        return None
    key_length, key_height = _key_size(artists, keys)
    sunk = 0.35 * (key_height - 0.7)  # matplotlib lowers a tall key, but not its marker
    has_points = any(isinstance(artist, PathCollection) for artist in artists)
    style: dict[str, Any] = {
        "fontsize": _font_size(),
        "handlelength": key_length,
        "handleheight": key_height,
        "handletextpad": _KEY_GAP,
        "labelspacing": _ROW_GAP,
        "columnspacing": _COLUMN_GAP,
        "borderpad": _PAD,
        "borderaxespad": _INSET,
        "framealpha": 1.0,
        # With no frame, the keys of points would pass for data.
        "frameon": has_points or mpl.rcParams["legend.frameon"],
        "markerscale": _marker_scale(artists),
        "scatterpoints": 1,
        "scatteryoffsets": [0.5 - sunk / (key_height - sunk)],
    } | options
    if "loc" not in options:
        style |= _place(ax, _Layout(labels, style), prefer)
    legend = ax.legend(keys, labels, handler_map={tuple: KeyHandler()}, **style)
    legend.get_frame().set_linewidth(0.5)
    measure_once_a_draw(legend)
    for text in legend.get_texts():
        text.set_text(text.get_text().removeprefix(ZERO_WIDTH))
    return legend


def _key_size(artists: list[Any], keys: list[Any]) -> tuple[float, float]:
    """A hatch needs room to show around its marker."""
    layers = [layer for key in keys if isinstance(key, tuple) for layer in key]
    if any(isinstance(layer, Patch) and layer.get_hatch() for layer in layers):
        return _HATCH_KEY
    only_points = all(isinstance(artist, PathCollection) for artist in artists)
    return _MARKER_KEY if only_points else _LINE_KEY


def _marker_scale(artists: list[Any]) -> float:
    """Enlarge the keys of tiny points, whose shape and colour would not show."""
    areas = [a.get_sizes()[:1] for a in artists if isinstance(a, PathCollection)]
    width = math.sqrt(np.concatenate([[0], *areas]).max())
    return max(1.0, 0.5 * _font_size() / width) if width else 1.0


def _font_size() -> float:
    chosen = mpl.rcParams["legend.fontsize"]
    return small_font() if chosen == "medium" else font_points(chosen)


class _Layout:
    """The size in points that a legend will have, known without building it."""

    def __init__(self, labels: list[str], style: dict[str, Any]) -> None:
        self.em = font_points(style["fontsize"])
        key = (style["handlelength"] + _KEY_GAP) * self.em
        plain = [label.removeprefix(ZERO_WIDTH) for label in labels]
        self.widths = np.array([key + text_width(label, self.em) for label in plain])
        lines = np.array([label.count("\n") + 1 for label in labels])
        self.heights = (
            np.maximum(lines * _ROW, style["handleheight"]) + _ROW_GAP
        ) * self.em
        self.title_height = (_ROW + _ROW_GAP) * self.em * bool(style.get("title"))

    def size(self, n_columns: int) -> tuple[float, float]:
        columns = np.array_split(np.arange(len(self.widths)), n_columns)
        width = sum(self.widths[column].max() for column in columns)
        width += ((n_columns - 1) * _COLUMN_GAP + 2 * _PAD) * self.em
        height = self.heights[columns[0]].sum() + (2 * _PAD - _ROW_GAP) * self.em
        return width, height + self.title_height


def _place(ax: Axes, layout: _Layout, prefer: str) -> dict[str, Any]:
    covered, inside = _least_covering(ax, layout, prefer)
    outside = (_above(ax, layout) or _beside(ax, layout)) if covered >= 1 else None
    place = outside or inside
    is_above = place["loc"] == "lower left" and place is outside
    reserve_header(ax, layout.size(place["ncols"])[1] if is_above else 0.0)
    return place


def _least_covering(
    ax: Axes, layout: _Layout, prefer: str
) -> tuple[float, dict[str, Any]]:
    room = _size_after_layout(ax) * (0.85 if ax.images else 1, 1)  # for a colorbar
    n_columns = min(len(layout.widths), math.ceil(layout.size(1)[1] / (0.9 * room[1])))
    size = (np.array(layout.size(n_columns)) + 2 * _INSET * layout.em) * _SLACK / room
    points, weights = occupied(ax)
    x, y = points.T
    covered = {}
    for loc in (prefer, *_ANCHORS):
        left, low = _ANCHORS[loc] * (1 - size)
        under = (x >= left) & (x <= left + size[0]) & (y >= low) & (y <= low + size[1])
        covered[loc] = float(weights[under].sum())
    best = min(covered, key=covered.__getitem__)
    too_large = size[0] > _SLACK or size.prod() > 0.45
    return covered[best] + too_large, {"loc": best, "ncols": n_columns}


def _above(ax: Axes, layout: _Layout) -> dict[str, Any] | None:
    """Lay the entries out in rows between the Axes and its title, if they fit."""
    width, height = size_in_points(ax)
    room = 0.35 * height if _has_layout_engine(ax) else _free_space(ax)[1]
    room -= notes_height(ax) + 1.6 * font_points("large") * bool(ax.get_title())
    n = len(layout.widths)
    for n_columns in (math.ceil(n / rows) for rows in (1, 2, 3)):
        size = layout.size(n_columns)
        if size[0] <= width and size[1] <= room:
            return _outside("lower left", (0, 1), n_columns) | {
                "bbox_transform": raised(ax, notes_height(ax) + 2)
            }
    return None


def _beside(ax: Axes, layout: _Layout) -> dict[str, Any] | None:
    """Stand the entries to the right of the Axes, if they fit."""
    width, height = size_in_points(ax)
    room = 0.5 * width if _has_layout_engine(ax) else _free_space(ax)[0]
    n_columns = min(len(layout.widths), math.ceil(layout.size(1)[1] / height))
    if layout.size(n_columns)[0] > room or not _free_space(ax)[0]:
        return None
    return _outside("upper left", (1.01, 1), n_columns)


def _outside(loc: str, anchor: tuple[float, float], n_columns: int) -> dict[str, Any]:
    style = {"frameon": False, "borderaxespad": 0.0}
    return {"loc": loc, "bbox_to_anchor": anchor, "ncols": n_columns} | style


def _size_after_layout(ax: Axes) -> np.ndarray:
    """Foresee the Axes' size in points: its cell of the grid, less its labels."""
    size, cell = np.array(size_in_points(ax)), ax.get_subplotspec()
    if cell is None or not _has_layout_engine(ax):
        return size
    n_rows, n_columns = cell.get_geometry()[:2]
    share = np.array([len(cell.colspan) / n_columns, len(cell.rowspan) / n_rows])
    labels = np.multiply(_LABELS_AROUND, font_points(mpl.rcParams["axes.labelsize"]))
    room = share * ax.figure.bbox.size * 72 / ax.figure.dpi - labels
    growth = ((room - (0, notes_height(ax))) / size).clip(0.85, 1.15)
    return size * (growth if ax.get_box_aspect() is None else growth.min())


def _has_layout_engine(ax: Axes) -> bool:
    figure = ax.get_figure(root=True)
    return figure is not None and figure.get_layout_engine() is not None


def _free_space(ax: Axes) -> tuple[float, float]:
    """Return the points right of and above the Axes; none where another one lies."""
    box = ax.get_position()
    others = [other.get_position() for other in ax.figure.axes if other is not ax]
    right = any(o.x0 >= box.x1 and o.y0 < box.y1 and o.y1 > box.y0 for o in others)
    above = any(o.y0 >= box.y1 and o.x0 < box.x1 and o.x1 > box.x0 for o in others)
    width, height = size_in_points(ax)
    return (
        0.0 if right else (1 - box.x1) * width / box.width,
        0.0 if above else (1 - box.y1) * height / box.height,
    )
