"""Scatter plots that stay fair, quick and small however many rows there are."""

import math
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import Collection, PathCollection
from matplotlib.markers import MarkerStyle

from fitplot._drawing.axes import paper_color, size_in_points
from fitplot._drawing.markers import scatter
from fitplot._drawing.rasters import UnlessPostScript
from fitplot._drawing.shortcuts import keeping_view

MANY = 10_000  # rows past which points are thinned and rasterized
_MOST_LAYERS = 10
_MOST_ARTISTS = 60
_HARMLESS_OVERLAP = 0.1  # the share of rows that may lie under another class
# matplotlib fits each marker into one square, so that these look lighter or heavier.
_AREAS = {
    "s": 0.8,
    "D": 0.68,
    "P": 1.3,
    "X": 1.3,
    "p": 1.25,
    "h": 1.15,
} | dict.fromkeys("^v<>", 1.2)


def marker_width(ax: Axes, n: int) -> float:
    """Choose a diameter in points that shrinks as the Axes fills."""
    area = math.prod(size_in_points(ax))
    largest = 0.95 * mpl.rcParams["lines.markersize"]
    return min(largest, max(1.4, 1.05 * (area / max(n, 1)) ** 0.28))


def point_style(
    ax: Axes,
    n: int,
    color: Any,
    marker: Any = "o",
    user: dict[str, Any] | None = None,
    rim: Any = None,
) -> dict[str, Any]:
    """Return `scatter` keywords for one colour of `n` points, the user's winning."""
    style = normalize_kwargs(user or {}, Collection)
    width = marker_width(ax, n)
    area = width**2 * _AREAS.get(str(marker), 1)
    defaults = {"marker": marker, "s": area, "zorder": 2}
    defaults["rasterized"] = n > MANY and UnlessPostScript(ax)
    if not {"c", "color", "facecolor"} & style.keys():
        defaults["color"] = color
    if not MarkerStyle(style.get("marker", marker)).is_filled():
        defaults["linewidth"] = width / 5
    elif width < 2.5:  # a rim would wash such small points out
        defaults["linewidth"] = 0
    else:
        defaults |= {"linewidth": width / 14, "edgecolor": rim or paper_color(ax)}
    return defaults | style


def visible_rows(ax: Axes, xy: np.ndarray) -> np.ndarray:
    """Pick the rows to draw, in shuffled order if many.

    Of many rows, one at random stands for all that share half a marker's width, so
    that every outlier stays and each class shows in proportion.
    """
    if len(xy) <= MANY:
        return np.arange(len(xy))
    cells = _cells(ax, xy, marker_width(ax, len(xy)) / 2)
    order = np.random.default_rng(0).permutation(len(xy))
    winner = np.full(cells.max() + 1, -1)
    winner[cells[order]] = np.arange(len(xy))
    return order[np.sort(winner[winner >= 0])]


def scatter_classes(
    ax: Axes,
    xy: np.ndarray,
    codes: np.ndarray,
    styles: dict[int, dict[str, Any]],
    is_users: bool,
) -> list[tuple[int, PathCollection]]:
    """Draw each class in its style, interleaved where they overlap.

    One colour a call is ten times as fast as a colour a point, but lets the last
    class bury the others. So crowded classes take turns, in ever thinner layers.
    """
    rows = visible_rows(ax, xy)
    layers = _layers(ax, xy[rows], codes[rows], marker_width(ax, len(xy)))
    drawn = []
    with keeping_view(ax):
        for layer in range(layers.max() + 1):
            for code in list(styles)[:: -1 if layer % 2 else 1]:
                chosen = rows[(layers == layer) & (codes[rows] == code)]
                if len(chosen) or layer == 0:
                    style = for_rows(styles[code], chosen, len(xy))
                    drawn.append((code, scatter(ax, xy[chosen], style, is_users)))
    ax.update_datalim(xy[rows])
    return drawn


def for_rows(style: dict[str, Any], rows: np.ndarray, n: int) -> dict[str, Any]:
    """Cut the keywords that hold a value for each of `n` rows down to some rows."""
    return style | {
        key: np.asarray(style[key])[rows]
        for key in ("s", "c", "alpha", "linewidth")
        if np.shape(style.get(key, 0))[:1] == (n,)
    }


def _cells(ax: Axes, xy: np.ndarray, width: float) -> np.ndarray:
    """Number the square of `width` points in which each row is drawn."""
    ax.get_xlim(), ax.get_ylim()  # settles any pending autoscaling
    shares = (ax.transScale + ax.transLimits).transform(xy)
    counts = np.ceil(np.array(size_in_points(ax)) / width)
    # Rows out of view keep cells of their own for a while, for those who zoom out.
    cells = (np.nan_to_num(shares).clip(-1, 2) + 1) * counts
    column, row = cells.astype(np.intp).T
    return column * int(3 * counts[1] + 1) + row


def _layers(ax: Axes, xy: np.ndarray, codes: np.ndarray, width: float) -> np.ndarray:
    """Deal the rows into as many layers as the depth of their overlap calls for."""
    cells = _cells(ax, xy, width)
    on_top = np.empty(cells.max() + 1, dtype=codes.dtype)
    on_top[cells] = codes
    is_buried = on_top[cells] != codes
    if is_buried.mean() < _HARMLESS_OVERLAP:
        return np.zeros(len(xy), dtype=np.intp)
    depth = np.quantile(np.bincount(cells)[cells[is_buried]], 0.75)
    most = max(2, min(_MOST_LAYERS, _MOST_ARTISTS // len(np.unique(codes))))
    n_layers = min(most, round(2 * math.log2(depth)))
    return np.minimum(np.random.default_rng(0).geometric(0.4, len(xy)), n_layers) - 1
