"""Where a legend goes, and in which of two layouts, so that it hides no data.

matplotlib's ``loc="best"`` looks at every point at every draw, and never leaves the
Axes. This looks once, at a sample, and moves out when there is no room inside.
"""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from fitplot._core.types import Floats
from fitplot._draw.axes import is_next_to, move, other_panels, sharing, size_in_points
from fitplot._draw.header import INSIDE, Outside, taken_by_legend
from fitplot._draw.notes import note_height
from fitplot._draw.room import Room, survey
from fitplot._draw.style import Style
from fitplot._draw.text import ZERO_WIDTH, font_points, label_font, text_width

# matplotlib's locations, as shares of the free space.
_EDGES = {
    "upper right": (1, 1),
    "upper left": (0, 1),
    "lower right": (1, 0),
    "lower left": (0, 0),
    "center right": (1, 0.5),
    "center left": (0, 0.5),
    "upper center": (0.5, 1),
    "lower center": (0.5, 0),
}
ANCHORS = _EDGES | {"center": (0.5, 0.5), "right": (1, 0.5)}
_UNBOXED: Style = {"frameon": False, "borderaxespad": 0.0}

# A legend's measures, in font sizes.
_PAD = 0.4
_INSET = 0.4  # from the Axes' frame
_KEY_GAP = 0.5
_COLUMN_GAP = 1.0
_ROW_GAP = 0.3
_LINE = 1.1
_NEXT_LINE = 1.35
_TITLE = 1.6  # the height of an Axes' title
_LABELS_AROUND = (5.5, 5.0)  # the width and height of an Axes' labels and title

_SLACK = 1.07  # the sizes of the legend and of the Axes are both estimates
_SNUG = 0.9  # of the Axes' side; a larger legend looks too big for it
_WITH_COLORBAR = 0.85  # of the Axes' width
_PANEL_GAP = 5.0  # points between panels with no labels
# How far a layout is taken to change an Axes' frame; more where panels share labels.
_LEEWAY = 0.15
_SHARED_LEEWAY = 0.35
_PAGE_MARGINS = 6  # points, left and right together
# The share of its side that an Axes keeps beside a legend: at the least; amply.
_LEAST_KEPT = 0.3
_AMPLE = 0.72


class KeySize(NamedTuple):
    """The size of a legend's keys, in font sizes."""

    length: float
    height: float


class Layout(NamedTuple):
    """The words of a legend. It knows its size without building one."""

    labels: list[str]
    font: float
    key: KeySize
    title: str

    def size(self, n_columns: int) -> Floats:
        """Return the width and height in points."""
        texts = [label.removeprefix(ZERO_WIDTH) for label in self.labels]
        widths = np.array([text_width(text, 10) / 10 for text in texts])
        widths += self.key.length + _KEY_GAP + _COLUMN_GAP
        n_breaks = np.char.count(texts, "\n")
        heights = np.maximum(_LINE + n_breaks * _NEXT_LINE, self.key.height) + _ROW_GAP

        width = sum(map(max, np.array_split(widths, n_columns))) - _COLUMN_GAP
        height = max(map(np.sum, np.array_split(heights, n_columns)))
        height += _LINE if self.title else -_ROW_GAP
        return (np.array([width, height]) + 2 * _PAD) * self.font

    def columns_for(self, height: float) -> int:
        """Count the columns that it takes to stay within a height."""
        return min(len(self.labels), math.ceil(self.size(1)[1] / height))

    def columns_across(self, width: float) -> int:
        """Count the most columns that fit a width, and are as even as can be."""
        n = len(self.labels)
        most = next((k for k in range(n, 1, -1) if self.size(k)[0] <= width), 1)
        n_rows = math.ceil(n / most)
        return math.ceil(n / n_rows)

    def style(self) -> Style:
        """Return the keywords with which matplotlib's `legend` has this size."""
        return {
            "fontsize": self.font,
            "title": self.title,
            "title_fontsize": self.font,
            "alignment": "left",
            "handlelength": self.key.length,
            "handleheight": self.key.height,
            "handletextpad": _KEY_GAP,
            "labelspacing": _ROW_GAP,
            "columnspacing": _COLUMN_GAP,
            "borderpad": _PAD,
            "borderaxespad": _INSET,
        }


class Place(NamedTuple):
    """A layout at a place."""

    layout: Layout
    style: Style  # the keywords for `Axes.legend` that put it there
    taken: Outside = INSIDE
    kept: float = 1  # the share of its height or width that it leaves the Axes
    hides: int = 0  # roughly, how many markers and pieces of line
    is_snug: bool = False

    @property
    def is_outside(self) -> bool:
        return self.taken != INSIDE

    @property
    def is_good(self) -> bool:
        return not self.hides and self.kept >= _AMPLE


class _Space(NamedTuple):
    """The widths and heights, in points, that an Axes is going to have."""

    size: Floats  # of the Axes, with no legend outside
    cell: Floats  # of the room that it can share with one


def choose_place(
    ax: Axes, layouts: list[Layout], where: bool | str, prefer: str, most: float
) -> Place:
    """Choose the first layout that hides nothing: inside if it can be, or outside.

    Inside, it may cover the share `most` of the Axes. A location in `where` is obeyed.
    """
    asked = str(where) if where in ANCHORS else None
    if ax.name == "3d":
        return _over_box(ax, layouts[0], asked)
    room = survey(ax)
    space = _foresee(ax)
    locations = [asked] if asked else [prefer, *_EDGES]
    inside = [_inside(room, space, layout, locations, most) for layout in layouts]
    best = min(inside, key=lambda place: (place.hides, place.is_snug))
    if asked or not best.hides:
        return best

    # Take the first that leaves the Axes most of its size, or else the best.
    sides = (_above, _beside)
    outside = [side(ax, space, layout) for layout in layouts for side in sides]
    usable = [place for place in outside if place.kept >= _LEAST_KEPT]
    return max(usable, key=lambda place: min(place.kept, _AMPLE), default=best)


def make_room(ax: Axes, taken: Outside) -> None:
    """Shrink the Axes until its legend fits, unless a layout engine will."""
    if taken.beside:  # Layout engines misjudge a square Axes in the middle of its cell.
        ax.set_anchor("W")
    if ax.figure.figure.get_layout_engine():
        return
    needed = np.array([taken.beside, taken.above])
    besides = np.add(_PAGE_MARGINS, (0, note_height(ax) + _title_height(ax)))
    lacking = np.where(needed, needed + besides - _free_space(ax), 0).clip(0)
    if lacking.any():
        box = ax.get_position(original=True)
        width, height = box.size - lacking / size_in_points(ax.figure)
        move(ax, (box.x0, box.y0, width, height))


def coming_size(ax: Axes, place: Place) -> Floats:
    """Estimate the Axes' least width and height, with a legend at this place."""
    return _foresee(ax).size * min(place.kept, 1)


def _over_box(ax: Axes, layout: Layout, asked: str | None) -> Place:
    """Place a legend over a 3-D box, in two columns if they fit."""
    width = 1.1 * size_in_points(ax)[0]  # its tick labels stick out by a tenth
    is_wide = not asked and len(layout.labels) > 1 and layout.size(2)[0] < width
    style = {"loc": asked or "upper center", "ncols": 2 if is_wide else 1}
    return Place(layout, _UNBOXED | style)


def _inside(
    room: Room, space: _Space, layout: Layout, locations: list[str], most: float
) -> Place:
    """Find the first of the locations at which a layout hides least."""
    n_columns = layout.columns_for(_SNUG * space.size[1])
    size = layout.size(n_columns) + 2 * _INSET * layout.font
    share = size * _SLACK / space.size
    corners = [ANCHORS[name] for name in locations] * (1 - share) * room.size
    hidden = room.hidden(corners, corners + share * room.size)

    is_too_large = share.prod() > most
    of_width = share[0]
    overhang = max(0, of_width - _SLACK)
    hides = int(hidden.min() + is_too_large + 1e4 * overhang)
    style = {"loc": locations[hidden.argmin()], "ncols": n_columns}
    return Place(layout, style, hides=hides, is_snug=of_width > _SNUG)


def _above(ax: Axes, space: _Space, layout: Layout) -> Place:
    cell_width, cell_height = space.cell
    n_columns = layout.columns_across(cell_width)
    width, height = layout.size(n_columns)
    kept = (cell_height - height - _title_height(ax)) / space.size[1]

    # Over the only Axes of a figure, a legend may also span the labels of the y axis.
    spans = width > cell_width
    page_width = size_in_points(ax.figure)[0] - _PAGE_MARGINS
    if spans and (other_panels(ax) or width > page_width):
        kept = 0
    is_centred = spans or _outgrows_square(ax, width / space.size[0], kept)
    transform = ax.figure.transSubfigure if spans else ax.transAxes
    taken = Outside(above=height, x=0.5 if is_centred else 0, transform=transform)
    style = {"loc": "lower center" if is_centred else "lower left", "ncols": n_columns}
    return Place(layout, _UNBOXED | style, taken, kept)


def _beside(ax: Axes, space: _Space, layout: Layout) -> Place:
    tallest = space.cell if ax.get_box_aspect() else space.size
    n_columns = layout.columns_for(tallest[1])
    width, height = layout.size(n_columns)
    kept = (space.cell[0] - width) / space.size[0] if _free_space(ax)[0] else 0
    is_centred = _outgrows_square(ax, height / space.size[1], kept)
    style = {
        "loc": "center left" if is_centred else "upper left",
        "bbox_to_anchor": (1.01, 0.5 if is_centred else 1),
        "ncols": n_columns,
    }
    return Place(layout, _UNBOXED | style, Outside(beside=width), kept)


def _outgrows_square(ax: Axes, share: float, kept: float) -> bool:
    """A square Axes shrinks both ways, so a legend may get longer than its side."""
    return ax.get_box_aspect() is not None and share > min(kept, 1)


def _title_height(ax: Axes) -> float:
    return _TITLE * font_points("large") if ax.get_title() else 0


def _foresee(ax: Axes) -> _Space:
    """Estimate what the figure's layout is going to give an Axes."""
    size = size_in_points(ax)
    note = (0, note_height(ax))
    with_bar = (_WITH_COLORBAR if ax.images else 1, 1)  # one may follow shading
    spec = ax.get_subplotspec()
    if spec is None or ax.figure.figure.get_layout_engine() is None:
        return _Space(size * with_bar, size + _free_space(ax) - note)

    page = size_in_points(ax.figure)
    n_rows, n_columns, *_ = spec.get_geometry()
    grid = np.array([n_columns, n_rows])
    cell = page * (len(spec.colspan), len(spec.rowspan)) / grid
    # The grid may have uneven cells, or a colorbar, so stay near the present frame.
    frame = ax.get_position(original=True).size * page
    labels = _labels_around()
    leeway = _LEEWAY
    if len(sharing(ax, "y")) > 1:
        # Only one panel of a row has them.
        labels[0] = labels[0] / n_columns + _PANEL_GAP
        leeway = _SHARED_LEEWAY
    cell = (cell - labels - note).clip((1 - leeway) * frame, (1 + leeway) * frame)

    # All panels shrink to make room for a legend outside any of them.
    taken = [taken_by_legend(panel)[:2] for panel in other_panels(ax)]
    growth = (cell - np.max([(0, 0), *taken], axis=0) / grid) / size
    if ax.get_box_aspect():
        growth = growth.min()
    return _Space(size * growth * with_bar, cell)


def _free_space(ax: Axes) -> Floats:
    """Return the points right of and above the Axes, less what any neighbour needs."""
    box = ax.get_position()
    page = size_in_points(ax.figure)
    free = np.subtract(1, box.max) * page
    for other in other_panels(ax):
        gaps = np.subtract(other.get_position().min, box.max) * page - _labels_around()
        free = np.where(is_next_to(ax, other), np.minimum(free, gaps), free)
    return free.clip(0)


def _labels_around() -> Floats:
    return np.multiply(_LABELS_AROUND, label_font())
