"""Drawing regions, borders and points."""

from typing import Any

import matplotlib as mpl
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch, Rectangle
from matplotlib.path import Path
from matplotlib.transforms import Bbox, TransformedBbox

from fitplot._drawing.axes import ink_color, is_dark, paper_color
from fitplot._drawing.occupancy import allow_cover
from fitplot._drawing.palette import LINE_STYLES, default_color, tint
from fitplot._drawing.paths import BorderLines, RegionPatch, line_segments
from fitplot._drawing.points import (
    MANY,
    for_rows,
    marker_width,
    point_style,
    scatter_classes,
    visible_rows,
)
from fitplot._drawing.rasters import UnlessPostScript
from fitplot._drawing.shortcuts import add
from fitplot._drawing.styles import check_point_style, checked_style
from fitplot._inputs.plane import Plane
from fitplot.boundary.display_looks import UNLABELLED, Look
from fitplot.boundary.result import Boundary

FILL_ZORDER = 0.3  # under the grid and all else
_PLANE = "fitplot_plane"
_TINT = 0.22


def check_styles(boundary: Boundary, fill: Any, line: Any, scatter: Any) -> None:
    """Refuse bad keywords while the Axes is still as it was."""
    if fill:
        checked_style(fill, Rectangle((0, 0), 1, 1), "a region's patch")
    if line:
        checked_style(line, BorderLines([]), "the borders' LineCollection")
    if scatter:
        check_point_style(scatter, len(boundary.points))


def fill_style(ax: Axes, look: Look, user: dict[str, Any] | None) -> dict[str, Any]:
    """Return a region's keywords. It has no edge: the border is drawn once, on top."""
    style = normalize_kwargs(user or {}, Patch)
    paper = paper_color(ax)
    strength = 1.3 * _TINT if is_dark(ax) else _TINT
    color = look.color if "alpha" in style else tint(look.color, paper, strength)
    defaults = {"linewidth": 0, "zorder": FILL_ZORDER, "snap": False}
    return defaults | ({} if "color" in style else {"facecolor": color}) | style


def hatch_style(ax: Axes, look: Look) -> dict[str, Any]:
    """Hatches need a patch of their own to show in every viewer."""
    return {
        "facecolor": "none",
        "edgecolor": tint(look.color, paper_color(ax), 0.6),
        "linewidth": 0,
        "hatch": look.hatch,
        "zorder": FILL_ZORDER + 0.1,
    }


def draw_region(ax: Axes, path: Path, style: dict[str, Any]) -> RegionPatch:
    patch = RegionPatch(path, **style)
    add(ax, patch)
    return patch


def make_borders(
    ax: Axes, boundary: Boundary, user: dict[str, Any] | None
) -> BorderLines:
    """Give all borders one style, which differs from that of earlier models."""
    earlier = sum(hasattr(group, _PLANE) for group in ax.collections)
    segments = line_segments(list(boundary.borders.values()))
    sides = np.ptp([boundary.xlim, boundary.ylim], axis=1)
    in_windows = shapely.transform(list(boundary.borders.values()), lambda p: p / sides)
    length = shapely.length(in_windows).sum()
    # Full-width lines would black out a forest's slivers.
    width = (
        0.7
        * mpl.rcParams["lines.linewidth"]
        * np.clip(3 / max(length, 1), 0.04, 1) ** 0.55
    )
    style = normalize_kwargs(user or {}, Collection)
    defaults = {
        "linewidth": width * (1.25 if earlier else 1),
        "linestyle": [LINE_STYLES[earlier % len(LINE_STYLES)]],
        "joinstyle": "round",
        "zorder": 2.65,
        "snap": False,
    }
    if not {"color", "colors", "edgecolor"} & style.keys():
        defaults["color"] = default_color(ax, 2 + earlier) if earlier else ink_color(ax)
    lines = BorderLines(segments, **defaults | style)
    allow_cover(lines)
    setattr(lines, _PLANE, boundary._scene.plane)
    return lines


def shown_plane(ax: Axes | None) -> Plane | None:
    """Return the plane in which an earlier call has drawn on the Axes."""
    groups = () if ax is None else ax.collections
    return next((getattr(g, _PLANE) for g in groups if hasattr(g, _PLANE)), None)


def draw_points(
    ax: Axes, boundary: Boundary, looks: list[Look], user: dict[str, Any] | None
) -> list[tuple[int, PathCollection]]:
    """Draw the labelled rows; return each artist with its class's code."""
    scene = boundary._scene
    if scene.codes is None:
        return []
    xy, codes = boundary.points, scene.codes
    if len(scene.rows) < len(xy):
        user = for_rows(user or {}, scene.rows, len(xy))
        xy, codes = xy[scene.rows], codes[scene.rows]
    present = np.roll(np.arange(-1, len(looks)), -1)  # the unlabelled come last
    present = present[np.bincount(codes + 1, minlength=len(present))[present + 1] > 0]
    every = [*looks, UNLABELLED]
    styles = {
        code: _class_style(ax, len(xy), every[code], user) for code in present.tolist()
    }
    drawn = scatter_classes(ax, xy, codes, styles, bool(user))
    if _rests_on_the_frame(boundary, xy):
        room = TransformedBbox(Bbox([[-0.02, -0.02], [1.02, 1.02]]), ax.transAxes)
        for _, artist in drawn:
            artist.set(
                clip_box=room, zorder=max(artist.get_zorder(), 2.6), in_layout=False
            )
    return drawn


def draw_marks(
    ax: Axes, boundary: Boundary, rows: np.ndarray, marker: str, size: float
) -> PathCollection:
    """Mark some rows in ink, at `size` times a point's width."""
    width = marker_width(ax, len(boundary.points))
    xy = boundary.points[rows]
    x, y = xy[visible_rows(ax, xy)].T
    ink = ink_color(ax)
    colors: dict[str, Any] = (
        {"facecolor": "none", "edgecolor": ink} if marker == "o" else {"color": ink}
    )
    return ax.scatter(
        x,
        y,
        s=(size * width) ** 2,
        marker=marker,
        linewidth=width / (8 if marker == "o" else 5),
        zorder=2.7,
        rasterized=len(rows) > MANY and UnlessPostScript(ax),
        **colors,
    )


def _class_style(
    ax: Axes, n: int, look: Look, user: dict[str, Any] | None
) -> dict[str, Any]:
    """A darker rim keeps light colours visible on their own tint, and in grey."""
    rim = tint(look.color, to_rgb(ink_color(ax)), 0.55)
    return point_style(ax, n, look.color, look.marker, user, rim)


def _rests_on_the_frame(boundary: Boundary, xy: np.ndarray) -> bool:
    """Whether the frame would cut points in half, as it does counts of zero."""
    low, high = np.transpose([boundary.xlim, boundary.ylim])
    least, most = (np.array([end(v) for v in xy.T]) for end in (np.min, np.max))
    gap = (np.r_[least - low, high - most] / np.tile(high - low, 2)).min()
    return bool(0 <= gap < 0.01)
