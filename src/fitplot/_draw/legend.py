"""A legend that keeps off the data, and the strip above the Axes that it may share.

matplotlib's ``loc="best"`` looks at every point at every draw, and never leaves the
Axes. This looks once, at a sample, and moves out when there is no room inside.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import (
    ScaledTranslation,
    Transform,
    blended_transform_factory,
)

from fitplot._core.types import Floats
from fitplot._draw.axes import size_in_points
from fitplot._draw.memory import recall, remember
from fitplot._draw.room import Room, survey
from fitplot._draw.style import Style
from fitplot._draw.text import ZERO_WIDTH, font_points, small_font, text_width

# matplotlib's locations, as shares of the free space. The first eight are tried.
_ANCHORS = {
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
_PAD, _KEY_GAP, _ROW_GAP, _COLUMN_GAP, _INSET, _ROW = 0.4, 0.5, 0.3, 1.0, 0.4, 1.1
_MARKER_KEY, _LINE_KEY, _HATCH_KEY = (1.4, 0.9), (2.0, 0.9), (2.6, 1.7)
_TIGHT_KEY, _TIGHT_GAP = (1.7, 0.7), 0.05  # of the last resort
_LABELS_AROUND = (5.5, 5.0)  # the width and height of an Axes' labels and title
_NOTE_HEIGHT = 1.3
_SLACK = 1.07  # the sizes of the legend and of the Axes are both estimates
_SMALLEST_FONT = 7.0
_LEAST_KEPT, _AMPLE = 0.42, 0.72  # of an Axes' side, with a legend outside
_UNBOXED: Style = {"frameon": False, "borderaxespad": 0.0}
NOTE_GAP = 3.0  # points


class Entry(NamedTuple):
    """What a legend needs to know of an artist, beyond its label."""

    wordings: Sequence[str]  # the best first
    key: tuple[Artist, ...]  # drawn one over the other
    topic: str | None  # each is listed once
    notes: Sequence[str] = ("",)  # what each wording leaves to a note above the Axes


class _Layout(NamedTuple):
    """A wording in a font size. It knows its size without building a legend."""

    labels: list[str]
    font: float
    key: tuple[float, float]
    row_gap: float
    has_title: bool
    note: str  # that it needs above the Axes
    rank: int  # a lower one is tried first, in all fonts

    def size(self, n_columns: int) -> Floats:
        """Return the width and height in points."""
        texts = [label.removeprefix(ZERO_WIDTH) for label in self.labels]
        widths = np.array([text_width(text, 10) / 10 for text in texts])
        lines = np.array([text.count("\n") + 1 for text in texts])
        heights = np.maximum(lines * _ROW, self.key[1]) + self.row_gap
        columns = np.array_split(np.arange(len(texts)), n_columns)
        width = sum(widths[c].max() + self.key[0] + _KEY_GAP for c in columns)
        height = max(heights[c].sum() for c in columns)
        height += (_ROW + self.row_gap) * self.has_title - self.row_gap
        width += (n_columns - 1) * _COLUMN_GAP
        return (np.array([width, height]) + 2 * _PAD) * self.font

    def columns_for(self, height: float) -> int:
        return min(len(self.labels), math.ceil(self.size(1)[1] / height))


def check_legend(legend: object) -> None:
    """Refuse a `legend=` that is neither a truth value nor a location."""
    if not np.isscalar(legend or 0) or legend not in (
        None,
        True,
        False,
        "best",
        *_ANCHORS,
    ):
        raise ValueError(
            f"legend must be True, False or a location: {', '.join(_ANCHORS)}. Got "
            f"{legend!r}."
        )


def draw_legend(
    ax: Axes,
    where: bool | str,
    prefer: str,
    shrink: bool,
    write_note: Callable[[str, str], None],
) -> Legend | None:
    """List the Axes' labelled artists; see `Canvas.legend`."""
    artists, entries = _entries(ax)
    if not where or not artists:
        return None
    earlier = ax.get_legend()
    title = earlier.get_title().get_text() if earlier else None
    layouts = _layouts(entries, _key_size(artists, entries), bool(title), shrink)
    loc = where if where in _ANCHORS else None
    layout, place = _place(ax, layouts, loc, prefer, shrink)
    if layout.note:
        write_note("legend", layout.note)
    if is_above := "bbox_transform" in place:
        up = raised(ax, notes_height(ax) + 2)
        place["bbox_transform"] = blended_transform_factory(place["bbox_transform"], up)
    reserve_header(ax, layout.size(place["ncols"])[1] if is_above else 0.0)
    for artist, label in zip(artists, layout.labels, strict=True):
        artist.set_label(label)  # so that a plain ax.legend() fits as well
    style = _style(artists, layout) | place
    keys = [_merged(entry.key, layout) for entry in entries]
    legend = ax.legend(keys, layout.labels, title=title, **style)
    legend.get_frame().set_linewidth(0.5)
    for text in legend.get_texts():
        text.set_text(text.get_text().removeprefix(ZERO_WIDTH))
    for patch in legend.findobj(Patch):
        if patch.get_hatch() and not patch.get_linewidth():
            patch.set_linewidth(0.4)  # or a few strokes would pass for a line's key
    return legend


def _entries(ax: Axes) -> tuple[list[Any], list[Entry]]:
    """List the labelled artists. Ours swap places into the order of their entries."""
    artists, known = ax.get_legend_handles_labels()[0], recall(ax, "entry")
    ours = (artist for artist in known if artist in artists)
    artists = [next(ours) if artist in known else artist for artist in artists]
    entries = []
    for artist in artists:
        label = str(artist.get_label())
        entry = known.get(artist) or Entry([label], (artist,), None)
        is_renamed = label not in entry.wordings
        entries.append(
            entry._replace(wordings=[label], notes=[""]) if is_renamed else entry
        )
    return artists, entries


def _layouts(
    entries: list[Entry], key: tuple[float, float], has_title: bool, shrink: bool
) -> list[_Layout]:
    """List each wording in each font, the best first."""
    n_wordings = max(len(entry.wordings) for entry in entries)
    is_few = sum(len(entry.wordings) > 1 for entry in entries) < 3
    layouts = []
    for font, k in product(_font_sizes(shrink), range(n_wordings)):
        labels = [entry.wordings[: k + 1][-1] for entry in entries]
        note = max(entry.notes[: k + 1][-1] for entry in entries)
        # The last wording leans most on its note, and a few entries should need none.
        is_last = k == n_wordings - 1 and any(any(entry.notes) for entry in entries)
        spacing = (_TIGHT_KEY, _TIGHT_GAP) if is_last else (key, _ROW_GAP)
        rank = (is_few and bool(note)) + is_last
        layouts.append(_Layout(labels, font, *spacing, has_title, note, rank))
    return sorted(layouts, key=lambda layout: layout.rank)


def _merged(key: tuple[Any, ...], layout: _Layout) -> tuple[Artist, ...]:
    """Turn a marker on a plain fill into one wide line with that marker.

    Of a key in layers, only the first reaches a legend built from `legend_handles`.
    """
    match key:
        case (LineCollection() as lines,) if not len(lines.get_edgecolor()):
            return (Line2D([], [], color="none"),)  # matplotlib's key needs a colour
        case (Patch() as fill, PathCollection() as points) if not fill.get_hatch():
            if points.get_array() is None and len(points.get_sizes()) == 1:
                shape = points.get_paths()[0]
                # Line2D scales a marker's path to fit the unit square.
                size = 2 * np.abs(shape.vertices).max() * points.get_sizes()[0] ** 0.5
                line = Line2D([], [], marker=shape, ms=size, color=fill.get_facecolor())
                line.set(
                    linewidth=0.92 * layout.key[1] * layout.font,
                    solid_capstyle="butt",
                    linestyle="-",
                    markerfacecolor=[*points.get_facecolor(), "none"][0],
                    markeredgecolor=[*points.get_edgecolor(), "none"][0],
                    markeredgewidth=np.max(points.get_linewidth()),
                )
                return (line,)
    return key


def _key_size(artists: list[Artist], entries: list[Entry]) -> tuple[float, float]:
    """A hatch needs room to show around its marker."""
    layers = [layer for entry in entries for layer in entry.key]
    if any(isinstance(layer, Patch) and layer.get_hatch() for layer in layers):
        return _HATCH_KEY
    is_short = all(isinstance(a, PathCollection) or _is_3d(a) for a in artists)
    return _MARKER_KEY if is_short else _LINE_KEY


def _is_3d(artist: Artist) -> bool:
    return getattr(getattr(artist, "axes", None), "name", None) == "3d"


def _font_sizes(shrink: bool) -> list[float]:
    chosen = mpl.rcParams["legend.fontsize"]
    sizes = [small_font() if chosen == "medium" else font_points(chosen)]
    while shrink and sizes[-1] > _SMALLEST_FONT:
        sizes.append(max(_SMALLEST_FONT, 0.9 * sizes[-1]))
    return sizes


def _style(artists: list[Artist], layout: _Layout) -> Style:
    areas = [a.get_sizes()[:1] for a in artists if isinstance(a, PathCollection)]
    marker = math.sqrt(np.concatenate([[0], *areas]).max()) or math.inf
    length, height = layout.key
    sunk = 0.35 * (height - 0.7)  # matplotlib lowers a tall key, but not its marker
    return {
        "fontsize": layout.font,
        "title_fontsize": layout.font,
        "handlelength": length,
        "handleheight": height,
        "handletextpad": _KEY_GAP,
        "labelspacing": layout.row_gap,
        "columnspacing": _COLUMN_GAP,
        "borderpad": _PAD,
        "borderaxespad": _INSET,
        "framealpha": 1.0,
        # With no frame, the keys of points would pass for data.
        "frameon": bool(areas) or mpl.rcParams["legend.frameon"],
        # The shape and colour of tiny points would not show.
        "markerscale": max(1.0, 0.5 * layout.font / marker),
        "numpoints": 1,
        "scatterpoints": 1,
        "scatteryoffsets": [0.5 - sunk / (height - sunk)],
    }


def _place(
    ax: Axes, layouts: list[_Layout], loc: str | bool | None, prefer: str, shrink: bool
) -> tuple[_Layout, Style]:
    """Choose the first layout that hides nothing: inside if it can be, or outside."""
    if ax.name == "3d":  # over the box, whose tick labels stick out by a tenth
        first, width = layouts[0], 1.1 * size_in_points(ax)[0]
        is_wide = not loc and len(first.labels) > 1 and first.size(2)[0] < width
        return first, _UNBOXED | {"loc": loc or "upper center", "ncols": 1 + is_wide}
    room, size = survey(ax), _size_after_layout(ax)
    places = [str(loc)] if loc else [prefer, *list(_ANCHORS)[:8]]
    most = 0.7 if shrink else 0.45  # of the Axes; the space under curves is blank
    inside = []
    for layout in layouts:
        (hidden, is_wide), place = _inside(room, size, layout, places, most)
        # One that spans the Axes looks cramped, so a narrower one comes first.
        inside.append(((int(hidden), is_wide), place, layout))
        if hidden < 1 and not is_wide:
            break
    (hidden, _), place, layout = min(inside, key=lambda choice: choice[0])
    if hidden >= 1 and not loc:
        # Take the first that leaves the Axes most of its size, or else the best.
        outside = [found for found in _outside(ax, layouts) if found[0] > _LEAST_KEPT]
        if outside:
            _, layout, place = max(outside, key=lambda found: min(found[0], _AMPLE))
            return layout, _UNBOXED | place
    return layout, place


def _inside(
    room: Room, size: Floats, layout: _Layout, places: list[str], most: float
) -> tuple[tuple[float, bool], Style]:
    """Find the place that hides least. Return how much, and if the legend is wide."""
    n_columns = layout.columns_for(0.9 * size[1])
    share = (layout.size(n_columns) + 2 * _INSET * layout.font) * _SLACK / size
    hidden = {}
    for loc in places:
        low = _ANCHORS[loc] * (1 - share) * room.size
        high = low + share * room.size
        ink, faint = (
            ((xy >= low) & (xy <= high)).all(axis=1).sum()
            for xy in (room.ink, room.faint_ink)
        )
        hidden[loc] = ink + 1e-4 * faint + 20 * room.meets_text(low, high)
    best = min(hidden, key=hidden.__getitem__)
    penalty = (share.prod() > most) + 1e4 * max(0, share[0] - _SLACK)
    return (hidden[best] + penalty, share[0] > 0.9), {"loc": best, "ncols": n_columns}


def _outside(
    ax: Axes, layouts: list[_Layout]
) -> Iterator[tuple[float, _Layout, Style]]:
    """Yield the places above and beside the Axes that would hold a legend.

    With each comes the share of its width or height that the Axes would keep.
    """
    size, cell, free = _size_after_layout(ax), _cell(ax), _free_space(ax)
    title = 1.6 * font_points("large") * bool(ax.get_title())
    is_square, is_lone = ax.get_box_aspect() is not None, len(ax.figure.axes) == 1
    for layout in layouts:
        n = len(layout.labels)
        n_columns = next(
            (k for k in range(n, 1, -1) if layout.size(k)[0] <= cell[0]), 1
        )
        n_columns = math.ceil(n / math.ceil(n / n_columns))  # as even as can be
        width, height = layout.size(n_columns)
        height += bool(layout.note) * _NOTE_HEIGHT * small_font()
        kept = (cell[1] - height - title) / size[1]
        if not _has_layout_engine(ax):
            kept = float(height + title + notes_height(ax) <= free[1])
        # A square Axes narrows as it is pushed down.
        is_centred = is_square and width > kept * size[0]
        # Over the only Axes of a figure, it may also span the labels of the y axis.
        spans = (
            is_lone and cell[0] < width < ax.figure.bbox.width * 72 / ax.figure.dpi - 6
        )
        if width <= cell[0] or spans:
            is_centred = is_centred or spans
            place: Style = {
                "loc": "lower center" if is_centred else "lower left",
                "bbox_to_anchor": (0.5 * is_centred, 1),
                # For x only: its height is known once the notes are written.
                "bbox_transform": ax.figure.transSubfigure if spans else ax.transAxes,
            }
            yield kept, layout, place | {"ncols": n_columns}
        n_columns = layout.columns_for(cell[1])
        width, height = layout.size(n_columns)
        kept = (cell[0] - width) / size[0]
        if not _has_layout_engine(ax):
            kept = float(width <= free[0])
        is_centred = is_square and height > kept * size[1]
        if free[0]:
            place = {
                "loc": "center left" if is_centred else "upper left",
                "bbox_to_anchor": (1.01, 1 - 0.5 * is_centred),
            }
            yield kept, layout, place | {"ncols": n_columns}


def _cell(ax: Axes) -> Floats:
    """Foresee the points that layout leaves the Axes: its cell, less its labels."""
    size, cell = size_in_points(ax), ax.get_subplotspec()
    if cell is None or not _has_layout_engine(ax):
        return size
    n_rows, n_columns = cell.get_geometry()[:2]
    share = np.array([len(cell.colspan) / n_columns, len(cell.rowspan) / n_rows])
    labels = np.multiply(_LABELS_AROUND, font_points(mpl.rcParams["axes.labelsize"]))
    room = share * ax.figure.bbox.size * 72 / ax.figure.dpi - labels
    # The grid may have uneven cells, or a colorbar.
    frame = size * ax.get_position(original=True).size / ax.get_position().size
    return (room - (0, notes_height(ax))).clip(0.85 * frame, 1.15 * frame)


def _size_after_layout(ax: Axes) -> Floats:
    size, growth = size_in_points(ax), _cell(ax) / size_in_points(ax)
    size = size * (growth if ax.get_box_aspect() is None else growth.min())
    return size * (0.85 if ax.images else 1, 1)  # a colorbar may follow


def _has_layout_engine(ax: Axes) -> bool:
    figure = ax.get_figure(root=True)
    return figure is not None and figure.get_layout_engine() is not None


def _free_space(ax: Axes) -> Floats:
    """Return the points right of and above the Axes; none where another one lies."""
    box = ax.get_position()
    others = [other.get_position() for other in ax.figure.axes if other is not ax]
    right = any(o.x0 >= box.x1 and o.y0 < box.y1 and o.y1 > box.y0 for o in others)
    above = any(o.y0 >= box.y1 and o.x0 < box.x1 and o.x1 > box.x0 for o in others)
    return np.where(
        [right, above], 0, np.subtract(1, box.max) * size_in_points(ax) / box.size
    )


def notes_height(ax: Axes) -> float:
    """Return the points that the notes above the Axes take up, from the highest."""
    return max(recall(ax, "note").values(), default=0) * _NOTE_HEIGHT * small_font()


def raised(ax: Axes, points: float) -> Transform:
    """Return Axes coordinates, moved up by some points."""
    return ax.transAxes + ScaledTranslation(0, points / 72, ax.figure.dpi_scale_trans)


def reserve_header(ax: Axes, legend_height: float = 0.0) -> None:
    """Keep the title, even one set later, above the notes and a legend.

    matplotlib lifts a title over any inset Axes, so an empty one holds the place.
    """
    height, earlier = notes_height(ax) + legend_height, recall(ax, "header")
    if height in earlier.values():
        return
    for spacer in earlier:
        spacer.remove()
    if height:
        place = raised(ax, height + NOTE_GAP)
        spacer = ax.inset_axes((0, 0.999, 1, 0.001), transform=place)
        spacer.set(xticks=[], yticks=[], navigate=False)
        spacer.set_axis_off()
        remember(ax, "header", spacer, height)
