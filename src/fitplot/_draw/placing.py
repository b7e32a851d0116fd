"""Where a legend goes, and in which wording and font, so that it hides no data.

matplotlib's ``loc="best"`` looks at every point at every draw, and never leaves the
Axes. This looks once, at a sample, and moves out when there is no room inside.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from fitplot._core.types import Floats
from fitplot._draw.axes import other_panels, size_in_points
from fitplot._draw.notes import LINE_HEIGHT, notes_height, taken_by_legend
from fitplot._draw.room import Room, survey
from fitplot._draw.style import Style
from fitplot._draw.text import ZERO_WIDTH, font_points, small_font, text_width

# matplotlib's locations, as shares of the free space. The first eight are tried.
ANCHORS = {
    "upper right": (1, 1),
    "upper left": (0, 1),
    "lower right": (1, 0),
    "lower left": (0, 0),
    "center right": (1, 0.5),
    "center left": (0, 0.5),
    "upper center": (0.5, 1),
    "lower center": (0.5, 0),
    "center": (0.5, 0.5),
    "right": (1, 0.5),
}
# All in font sizes.
_PAD, _KEY_GAP, _COLUMN_GAP, _INSET, _ROW = 0.4, 0.5, 1.0, 0.4, 1.1
_LABELS_AROUND = (5.5, 5.0)  # the width and height of an Axes' labels and title
_SLACK = 1.07  # the sizes of the legend and of the Axes are both estimates
_LEAST_KEPT, _AMPLE = 0.3, 0.72  # of an Axes' side, with a legend outside
_UNBOXED: Style = {"frameon": False, "borderaxespad": 0.0}


class Layout(NamedTuple):
    """A wording in a font size. It knows its size without building a legend."""

    labels: list[str]
    font: float
    key: tuple[float, float]  # its length and height, in font sizes
    row_gap: float
    title: str
    note: str  # that it needs above the Axes
    rank: int  # a higher one is used only if the lower ones hide something

    def size(self, n_columns: int) -> Floats:
        """Return the width and height in points."""
        texts = [label.removeprefix(ZERO_WIDTH) for label in self.labels]
        widths = np.array([text_width(text, 10) / 10 for text in texts])
        lines = np.array([text.count("\n") + 1 for text in texts])
        heights = np.maximum(lines * _ROW, self.key[1]) + self.row_gap
        columns = np.array_split(np.arange(len(texts)), n_columns)
        width = sum(widths[c].max() + self.key[0] + _KEY_GAP for c in columns)
        height = max(heights[c].sum() for c in columns)
        height += (_ROW + self.row_gap) * bool(self.title) - self.row_gap
        width += (n_columns - 1) * _COLUMN_GAP
        return (np.array([width, height]) + 2 * _PAD) * self.font

    def columns_for(self, height: float) -> int:
        """Count the columns that it takes to stay within a height."""
        return min(len(self.labels), math.ceil(self.size(1)[1] / height))

    def columns_across(self, width: float) -> int:
        """Count the most columns that fit a width, and are as even as can be."""
        n = len(self.labels)
        most = next((k for k in range(n, 1, -1) if self.size(k)[0] <= width), 1)
        return math.ceil(n / math.ceil(n / most))

    def style(self) -> Style:
        """Return the keywords with which `Axes.legend` has this size."""
        return {
            "fontsize": self.font,
            "title": self.title,
            "title_fontsize": self.font,
            "handlelength": self.key[0],
            "handleheight": self.key[1],
            "handletextpad": _KEY_GAP,
            "labelspacing": self.row_gap,
            "columnspacing": _COLUMN_GAP,
            "borderpad": _PAD,
            "borderaxespad": _INSET,
        }


class Place(NamedTuple):
    """A layout at a place."""

    layout: Layout
    style: Style  # the keywords for `Axes.legend` that put it there
    taken: tuple[float, float] = (0, 0)  # the points beside the Axes, and above it
    is_poor: bool = False  # it hides something, or shrinks the Axes much


def choose_place(
    ax: Axes, layouts: list[Layout], where: bool | str, prefer: str, most: float
) -> Place:
    """Choose the first layout that hides nothing: inside if it can be, or outside.

    Inside, it may cover the share `most` of the Axes.
    """
    loc = str(where) if where in ANCHORS else None
    if ax.name == "3d":  # over the box, whose tick labels stick out by a tenth
        first, width = layouts[0], 1.1 * size_in_points(ax)[0]
        is_wide = not loc and len(first.labels) > 1 and first.size(2)[0] < width
        style = {"loc": loc or "upper center", "ncols": 1 + is_wide}
        return Place(first, _UNBOXED | style)
    room, (size, cell, least) = survey(ax), _foresee(ax)
    locs, inside = [loc] if loc else [prefer, *list(ANCHORS)[:8]], []
    for layout in layouts:
        inside.append(_inside(room, size, layout, locs, most))
        if inside[-1][0] == (0, layout.rank, False):
            break
    (hidden, *_), best = min(inside, key=lambda found: found[0])
    if hidden and not loc:
        # Take the first that leaves the Axes most of its size, or else the best.
        outside = [o for o in _outside(ax, layouts, size, cell) if o[0] >= least]
        kept, best = max(outside, key=lambda o: min(o[0], _AMPLE), default=(0, best))
        return best._replace(is_poor=kept < _AMPLE)
    return best


def _inside(
    room: Room, size: Floats, layout: Layout, locs: list[str], most: float
) -> tuple[tuple[int, int, bool], Place]:
    """Find the location that hides least.

    With it come its flaws: how much it hides, its rank, and if it looks too wide.
    """
    n_columns = layout.columns_for(0.9 * size[1])
    share = (layout.size(n_columns) + 2 * _INSET * layout.font) * _SLACK / size
    low = [ANCHORS[loc] for loc in locs] * (1 - share) * room.size
    hidden = room.hidden(low, low + share * room.size)
    penalty = (share.prod() > most) + 1e4 * max(0, share[0] - _SLACK)
    place = Place(layout, {"loc": locs[hidden.argmin()], "ncols": n_columns})
    return (int(hidden.min() + penalty), layout.rank, share[0] > 0.9), place


def _outside(
    ax: Axes, layouts: list[Layout], size: Floats, cell: Floats
) -> Iterator[tuple[float, Place]]:
    """Yield the places above and beside the Axes that would hold a legend.

    With each comes the share of its height or width that the Axes would keep.
    """
    title = 1.6 * font_points("large") * bool(ax.get_title())
    # A square Axes narrows as it is pushed down, so a wide legend is centred on it.
    is_square = ax.get_box_aspect() is not None
    # Over the only Axes of a figure, a legend may also span the labels of the y axis.
    widest = size_in_points(ax.figure)[0] - 6 if len(ax.figure.axes) == 1 else cell[0]
    for layout in layouts:
        n_columns = layout.columns_across(cell[0])
        width, height = layout.size(n_columns)
        note = bool(layout.note) * LINE_HEIGHT * small_font()
        kept, spans = (cell[1] - height - note - title) / size[1], width > cell[0]
        is_centred = spans or (is_square and width > min(kept, 1) * size[0])
        style: Style = {
            "loc": "lower center" if is_centred else "lower left",
            "bbox_to_anchor": (0.5 * is_centred, 1),
            # For x only: its height is known once the notes are written.
            "bbox_transform": ax.figure.transSubfigure if spans else ax.transAxes,
            "ncols": n_columns,
        }
        if width <= widest:
            yield kept, Place(layout, _UNBOXED | style, (0, height))
        n_columns = layout.columns_for(size[1] if not is_square else cell[1])
        width, height = layout.size(n_columns)
        kept = (cell[0] - width) / size[0]
        is_centred = is_square and height > min(kept, 1) * size[1]
        style = {
            "loc": "center left" if is_centred else "upper left",
            "bbox_to_anchor": (1.01, 1 - 0.5 * is_centred),
            "ncols": n_columns,
        }
        if _free_space(ax)[0]:
            yield kept, Place(layout, _UNBOXED | style, (width, 0))


def _foresee(ax: Axes) -> tuple[Floats, Floats, float]:
    """Foresee the figure's layout, in points.

    Returns the Axes' size, the room that it can share with a legend outside, and the
    least share of a side that it must keep then: all, with no layout engine.
    """
    size, spec, notes = size_in_points(ax), ax.get_subplotspec(), (0, notes_height(ax))
    with_bar = (0.85 if ax.images else 1, 1)  # a colorbar may follow
    if spec is None or ax.figure.figure.get_layout_engine() is None:
        return size * with_bar, size + _free_space(ax) - notes, 1.0
    grid = np.array(spec.get_geometry()[1::-1])  # its columns and rows
    labels = np.multiply(_LABELS_AROUND, font_points(mpl.rcParams["axes.labelsize"]))
    cell = size_in_points(ax.figure) * (len(spec.colspan), len(spec.rowspan)) / grid
    # The grid may have uneven cells, or a colorbar.
    frame = size * ax.get_position(original=True).size / ax.get_position().size
    cell = (cell - labels - notes).clip(0.85 * frame, 1.15 * frame)
    # All panels shrink to make room for a legend outside any of them.
    taken = [(0, 0), *map(taken_by_legend, other_panels(ax))]
    growth = (cell - np.max(taken, axis=0) / grid) / size
    size = size * (growth if ax.get_box_aspect() is None else growth.min())
    return size * with_bar, cell, _LEAST_KEPT


def _free_space(ax: Axes) -> Floats:
    """Return the points right of and above the Axes; none where another one lies."""
    box = ax.get_position()
    others = [other.get_position() for other in other_panels(ax)]
    right = any(o.x0 >= box.x1 and o.y0 < box.y1 and o.y1 > box.y0 for o in others)
    above = any(o.y0 >= box.y1 and o.x0 < box.x1 and o.x1 > box.x0 for o in others)
    margins = np.subtract(1, box.max) * size_in_points(ax.figure)
    return np.where([right, above], 0, margins)
