"""Scatter plots that stay fair, quick and small however many rows there are."""

import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import is_color_like, to_rgb
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Bbox, TransformedBbox
from numpy.typing import ArrayLike

from fitplot._core.types import Bools, Ints, Points
from fitplot._draw.axes import size_in_points, to_shares
from fitplot._draw.memory import IN_POSTSCRIPT, Register, recall, remember
from fitplot._draw.notes import NotesMixin
from fitplot._draw.style import Color, Marker, Style, checked_style, full_names

MOST_VECTORS = 5000  # more make a solid cloud, and most of the time to save it
_MOST_UNTHINNED = 10_000
_MOST_LAYERS = 10
_MOST_ARTISTS = 60  # over all layers and classes, since each takes milliseconds
_LAYER_SHARE = 0.4  # of the rows that are left, which each layer takes
_HARMLESS_OVERLAP = 0.1  # the share of rows that may lie under another class
_RARE = 0.05  # of the largest class
_QUOTA = 2000  # rows of a rare class that thinning spares
# Markers' widths in points: the least; that takes a rim; that shows its shape.
_LEAST_WIDTH = 1.4
_RIMMED_WIDTH = 2.5
_PLAIN_WIDTH = 3.5
_DENSE_GREY = 2000  # rows, from which grey points are paler
_FRAME_ZORDER = 2.5  # matplotlib's own, for the spines
COLOR_KEYS = {"c", "color", "facecolor"}
_ROW_KEYS = {*COLOR_KEYS, "edgecolor", "s", "alpha", "linewidth"}
_SCATTER_KEYS = {"s", "c", "marker", "vmin", "vmax", "plotnonfinite", "depthshade"}
# matplotlib fits each marker into one square, so that these look lighter or heavier.
_AREAS = {"s": 0.8, "D": 0.68, "P": 1.3, "X": 1.3, "p": 1.25, "h": 1.15}
_AREAS |= dict.fromkeys("^v<>", 1.2)
_BULK = {"s": 3, "D": 2, "o": 1, "h": 1, "p": 1}  # each would hide those with less


class Mark(NamedTuple):
    """How one class of points is drawn."""

    color: Color
    marker: Marker = "o"
    rim: Color | None = None  # by default the paper's colour
    hollow: bool | Bools = False  # for all rows, or for each
    size: float = 1.0  # times the usual width


class PointSet(NamedTuple):
    """The artists of some rows."""

    artists: list[PathCollection]  # from the bottom up
    by_code: dict[int, PathCollection]  # the first of each class, for the legend
    n_drawn: int  # fewer than the rows, if they were thinned


# A checksum of the rows that an artist shows, and the artists of all those rows.
_POINTS: Register[PathCollection, tuple[int | None, PointSet]] = Register("points")
# The colour that grey points take once another set joins them.
GREY_POINTS: Register[PathCollection, Color] = Register("grey")


def checked_point_style(
    user: Style | None, n_rows: int, rows: Ints | None = None
) -> Style:
    """Check `scatter_kwargs`, and cut what it holds for each row down to `rows`."""
    sample = PathCollection([])
    what = "a scatter plot"
    style = full_names(user, sample, what)
    for key in {"s", "c"} & style.keys():
        value = style[key]
        is_one = is_color_like(value) if key == "c" else np.size(value) == 1
        if not is_one and np.shape(value)[:1] != (n_rows,):
            raise ValueError(
                f"scatter_kwargs[{key!r}] must be one value, or one for each of the "
                f"{n_rows} rows. Got {value!r:.60}."
            )
    checked_style(_without(style, _SCATTER_KEYS), sample, what)
    MarkerStyle(style.get("marker", "o"))
    return style if rows is None else _for_rows(style, rows, n_rows)


def has_filled_marker(style: Style) -> bool:
    """Whether the marker of some keywords for `scatter` has a face, as a dot has."""
    return MarkerStyle(style.get("marker", "o")).is_filled()


def marker_width(ax: Axes, n: int) -> float:
    """Choose a diameter in points that shrinks as the Axes fills with `n` rows."""
    area = size_in_points(ax).prod() / (2 if ax.name == "3d" else 1)  # of the box
    largest = 0.95 * mpl.rcParams["lines.markersize"]
    # Slower than the square root, so that a fuller Axes still looks fuller.
    width = 1.05 * (area / max(n, 1)) ** 0.28
    return float(min(largest, max(_LEAST_WIDTH, width)))


def visible_rows(ax: Axes, xy: Points, favoured: Sequence[Ints] = ()) -> Ints:
    """Pick the rows to draw, in shuffled order if they are thinned.

    Of many rows, one at random stands for all in a cell of half a marker's width, so
    that every outlier stays and each class shows in proportion. Each `favoured` set of
    rows, such as a rare class, keeps a quota on top of that.
    """
    n = len(xy)
    if n <= _MOST_UNTHINNED or ax.name == "3d":
        return np.arange(n)
    cells = _cells(ax, xy, marker_width(ax, n) / 2)
    order = np.random.default_rng(0).permutation(n)
    winners = np.full(cells.max() + 1, -1)
    winners[cells[order]] = order
    is_kept = np.zeros(n, dtype=bool)
    is_kept[winners[winners >= 0]] = True
    for rows in favoured:
        is_kept[rows[:: math.ceil(len(rows) / _QUOTA)]] = True
    return order[is_kept[order]]


class PointsMixin(NotesMixin):
    """The points of a `Canvas`."""

    def points(
        self,
        xy: Points,
        marks: Mark | Mapping[int, Mark],
        codes: Ints | None = None,
        user: Style | None = None,
        *,
        once: bool = False,
        crowd: int | None = None,
        over_frame: bool = False,
        **style: Any,
    ) -> PointSet:
        """Draw rows of two or three coordinates: sized, thinned and layered.

        Parameters
        ----------
        marks : Mark, or a dict of them by the rows' `codes`
        user : dict
            From `checked_point_style`. It wins over `style`, the caller's own keywords
            for `Axes.scatter`. Both may hold a value for each row.
        once : bool
            Return the artists that show these rows already, unless `user` has a style.
        crowd : int
            Size the markers as for this many rows.
        over_frame : bool
            Keep the frame from halving points that rest on it, as counts of zero do.
        """
        ax = self.ax
        user = user or {}
        n = len(xy)
        codes = np.zeros(n, dtype=np.intp) if codes is None else codes
        checksum = zlib.crc32(np.column_stack([xy, codes]).tobytes()) if once else None
        earlier = dict(recall(ax, _POINTS).values())
        if checksum in earlier and not user:
            return earlier[checksum]

        is_cloud = ax.name != "3d" and n > MOST_VECTORS
        width = marker_width(ax, crowd or n)
        style = {"zorder": 2, "rasterized": is_cloud} | style
        styles = {}
        by_code = {0: marks} if isinstance(marks, Mark) else marks
        for code, mark in by_code.items():
            # A few rows among very many would vanish at the size of the rest.
            few = marker_width(ax, round(np.count_nonzero(codes == code) / _RARE))
            own = max(width, min(few, _PLAIN_WIDTH))
            styles[code] = _style(self.paper, mark, own, style, user)
        drawn = _scatter(ax, xy, codes, styles, width, "zorder" in user)

        for artist in drawn.artists:
            if is_cloud and "rasterized" not in user:
                remember(ax, IN_POSTSCRIPT, artist, {"rasterized": False})
            if once:
                remember(ax, _POINTS, artist, (checksum, drawn))
        if drawn.n_drawn < n and self.notes:
            self.note(["Overlapping points are thinned"])
        if over_frame and drawn.artists:
            _lift_over_frame(ax, drawn.artists)
        return drawn

    def grey_points(
        self, xy: Points, color: Color, user: Style, **style: Any
    ) -> PointSet:
        """Draw rows in grey, once for all models; different sets take their `color`."""
        ax = self.ax
        grey = self.tint(self.ink, 0.55 if len(xy) < _DENSE_GREY else 0.35)
        drawn = self.points(xy, Mark(grey), None, user, once=True, **style)
        for artist in drawn.artists:
            if artist not in recall(ax, GREY_POINTS) and COLOR_KEYS.isdisjoint(user):
                remember(ax, GREY_POINTS, artist, self.tint(color, 0.7))
        sets = dict(recall(ax, _POINTS).values())
        if len(sets) > 1:
            for artist, own in recall(ax, GREY_POINTS).items():
                artist.set_facecolor(own)
        return drawn


def _scatter(
    ax: Axes,
    xy: Points,
    codes: Ints,
    styles: dict[int, Style],
    width: float,
    keeps_zorder: bool,
) -> PointSet:
    """Draw each class in its style, interleaved where they overlap.

    One colour a call is ten times as fast as a colour a point, but lets the last
    class bury the others. So crowded classes take turns, in ever thinner layers, and
    rare ones lie on top. Rows of several classes at one place share the first layer,
    where the bulkier marker lies below and shows round the other.
    """
    sizes = {code: np.count_nonzero(codes == code) for code in styles}
    present = [code for code in styles if sizes[code] or len(styles) == 1]
    rare = [code for code in present if sizes[code] < _RARE * max(sizes.values())]
    spared = [np.flatnonzero(codes == code) for code in rare]
    rows = visible_rows(ax, xy, spared)
    shown = codes[rows]
    are_several = len(present) > 1

    layers = np.zeros_like(rows)
    if are_several:
        layers = _layers(ax, xy[rows], shown, width, rare)

    drawn = PointSet([], {}, len(rows))
    for layer in range(layers.max(initial=0) + 1):
        for code in reversed(present) if layer % 2 else present:
            chosen = rows[(layers == layer) & (shown == code)]
            if layer and not len(chosen):
                continue
            style = _for_rows(styles[code], chosen, len(xy))
            if layer == 0 and are_several and not keeps_zorder:
                lift = 0.01 if code in rare else 0
                style["zorder"] += lift - 1e-3 * _BULK.get(str(style["marker"]), 0)
            artist = ax.scatter(*xy[chosen].T, **style)
            drawn.artists.append(artist)
            drawn.by_code.setdefault(code, artist)
    return drawn


def _lift_over_frame(ax: Axes, artists: list[PathCollection]) -> None:
    """Let markers show whole, if some rest on the frame and none lies beyond it."""
    shares = to_shares(ax, np.vstack([artist.get_offsets() for artist in artists]))
    from_frame = np.nanmin(np.minimum(shares, 1 - shares))
    if -1e-9 <= from_frame < 0.01:
        box = TransformedBbox(Bbox.unit().padded(0.02), ax.transAxes)
        for artist in artists:
            artist.set(clip_box=box, in_layout=False)
            if artist.get_zorder() < _FRAME_ZORDER:
                artist.set_zorder(artist.get_zorder() + 0.6)


def _style(
    paper: Color, mark: Mark, width: float, defaults: Style, user: Style
) -> Style:
    """Return the keywords for `Axes.scatter`: the mark's, the caller's, the user's."""
    if COLOR_KEYS & user.keys():
        defaults = _without(defaults, {*COLOR_KEYS, "cmap", "norm"})
    given = defaults | user
    area = (mark.size * width) ** 2 * _AREAS.get(str(mark.marker), 1)
    style: Style = {"marker": mark.marker, "s": area, "linewidth": 0}
    if not COLOR_KEYS & given.keys():
        style["color"] = mark.color
    if not has_filled_marker(style | given):
        style["linewidth"] = width / 5
    elif mark.hollow is not False and is_color_like((style | given).get("color")):
        color = to_rgb(given.pop("color", style.pop("color", mark.color)))
        faces = np.where(np.reshape(mark.hollow, (-1, 1)), paper, color)
        style["facecolor"] = "none" if mark.hollow is True else faces
        style |= {"edgecolor": color, "linewidth": width / 7}
    elif width >= _RIMMED_WIDTH:  # a rim would wash smaller points out
        style |= {"edgecolor": mark.rim or paper, "linewidth": width / 14}
    else:  # snapping to pixels would leave nothing of a tiny cross
        style["snap"] = False
    values = np.asarray(given.get("c", ""))
    if values.ndim == 1 and values.dtype.kind in "iuf" and "norm" not in given:
        # Or each class and layer would have a colour scale of its own.
        style |= {"vmin": np.nanmin(values), "vmax": np.nanmax(values)}
    return style | given


def _without(style: Style, keys: set[str]) -> Style:
    return {key: value for key, value in style.items() if key not in keys}


def _for_rows(style: Style, rows: Ints, n: int) -> Style:
    """Cut the keywords that hold a value for each of `n` rows down to some rows."""

    def is_by_row(key: str, value: ArrayLike) -> bool:
        is_one_color = "color" in key and is_color_like(value)
        return key in _ROW_KEYS and not is_one_color and np.shape(value)[:1] == (n,)

    return {
        key: np.asarray(value)[rows] if is_by_row(key, value) else value
        for key, value in style.items()
    }


def _cells(ax: Axes, xy: Points, width: float) -> Ints:
    """Number the square of `width` points in which each row is drawn."""
    counts = np.ceil(size_in_points(ax) / width)
    # Rows out of view keep cells of their own for a while, for those who zoom out.
    cells = (np.nan_to_num(to_shares(ax, xy)).clip(-1, 2) + 1) * counts
    column, row = cells.astype(np.intp).T
    return column * int(3 * counts[1] + 1) + row


def _is_tied(xy: Points, codes: Ints) -> Bools:
    """Flag the rows that lie exactly where one of another class does."""
    x, y = xy.T
    places = x + 1j * y  # one number each, which sorts quickly
    _, first, place = np.unique(places, return_index=True, return_inverse=True)
    return np.isin(place, place[codes != codes[first][place]])


def _layers(ax: Axes, xy: Points, codes: Ints, width: float, rare: list[int]) -> Ints:
    """Deal the rows into as many layers as the depth of their overlap calls for.

    Rows of `rare` classes, and those at one place with another class, take the first.
    """
    cells = _cells(ax, xy, width)
    on_top = np.empty(cells.max(initial=0) + 1, dtype=codes.dtype)
    on_top[cells] = codes
    is_buried = on_top[cells] != codes
    if is_buried.sum() <= _HARMLESS_OVERLAP * len(xy):
        return np.zeros_like(cells)
    depth = np.quantile(np.bincount(cells)[cells[is_buried]], 0.75)
    most = max(2, min(_MOST_LAYERS, _MOST_ARTISTS // len(np.unique(codes))))
    n_layers = min(most, round(2 * math.log2(depth)))
    dealt = np.random.default_rng(0).geometric(_LAYER_SHARE, len(xy))
    layers = np.minimum(dealt, n_layers) - 1
    layers[np.isin(codes, rare) | _is_tied(xy, codes)] = 0
    return layers
