"""A surface on a 3-D Axes, with its band, points and stems.

matplotlib sorts whole artists by depth, which hides points behind a surface that
lies below them. So the order is fixed, and a point's look tells its side.
"""

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import is_color_like, to_rgb
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection

from fitplot._core.types import Floats
from fitplot._draw.axes import obey_limits
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.points import Mark, marker_width
from fitplot._draw.style import Color, Style
from fitplot.regression.display.artists import Artists, Key
from fitplot.regression.display.box import arrange_box
from fitplot.regression.result import Regression
from fitplot.regression.sampling import mesh_lines

_LIGHT = np.array([-0.35, -0.55, 0.76])


def draw_surface(
    canvas: Canvas, fit: Regression, style: Style, points: Style, drawn: Artists
) -> Key:
    """Draw facets whose edges form a mesh, shaded by their height and slope."""
    ax, color = canvas.ax, style.pop("color", canvas.next_look().color)
    meshes = [_mesh(fit, z) for z in fit._heights]
    facets, width = _facets(meshes[0]), mpl.rcParams["lines.linewidth"]
    _frame(canvas, fit, facets)
    if (
        len(fit.rows)
        and (dots := _draw_points(canvas, fit, points)) not in drawn.points_
    ):
        drawn.points_.append(dots)
    if len(fit.test_points) and (fit._is_partial or not drawn.test_points_):
        # Triangles, as hollow circles lie below the fit.
        xyz, mark = (
            np.c_[fit.test_points, fit.test_observed],
            Mark(canvas.ink, "^", hollow=True),
        )
        drawn.test_points_ += canvas.points(xyz, mark, **_in_front(ax)).artists
    own: Style = {"edgecolor": (*to_rgb(color), 0.55), "zorder": 2}
    own["linewidth"] = width * min(0.25, 4 / max(meshes[0].shape))
    if "cmap" in style:
        heights = facets[..., 2].mean(axis=1)
        own |= {"array": heights, "alpha": 0.7, "edgecolor": canvas.paper}
    else:
        strength = _shades(ax, facets)[:, None]
        faces = strength * to_rgb(color) + (1 - strength) * canvas.paper
        own["facecolor"] = np.c_[faces, np.full(len(faces), 0.65)]
    surface = _add(ax, Poly3DCollection, facets, **own | style)
    drawn.surface_ = drawn.surface_ or surface
    canvas.add_model(surface)
    if meshes[1:]:
        _draw_band(canvas, meshes[1:], color, drawn)
    return [surface, Patch(facecolor=canvas.tint(color, 0.4), edgecolor=color, lw=0.5)]


def draw_stems(canvas: Canvas, fit: Regression) -> Line3DCollection:
    stems = np.stack([np.c_[fit.points, z] for z in (fit.fitted, fit.observed)], axis=1)
    color, width = canvas.tint(canvas.ink, 0.7), marker_width(canvas.ax, len(stems)) / 7
    return _add(canvas.ax, Line3DCollection, stems, color=color, lw=width, zorder=3)


def _frame(canvas: Canvas, fit: Regression, facets: Floats) -> None:
    ax: Axes3D = canvas.ax
    z = np.concatenate([*fit._heights, fit.observed, fit.test_observed, fit._span])
    had_data, ax.computed_zorder = ax.has_data(), False
    ax.auto_scale_xyz(*fit._limits, [np.nanmin(z), np.nanmax(z)], had_data)
    obey_limits(ax, fit._asked, fit._limits)
    if not had_data:
        arrange_box(canvas, _normals(ax, facets).sum(axis=0))


def _draw_band(
    canvas: Canvas, meshes: list[Floats], color: Color, drawn: Artists
) -> None:
    """Draw two sheets, under the surface so that opaque EPS shows that too."""
    ax, width = canvas.ax, 0.4 * mpl.rcParams["lines.linewidth"]
    pale = {"facecolor": canvas.tint(color, 0.3), "alpha": 0.35, "lw": 0, "zorder": 1}
    drawn.bands_ += [_add(ax, Poly3DCollection, _facets(m), **pale) for m in meshes]
    rims = [np.vstack([m[0], m[:, -1], m[-1, ::-1], m[::-1, 0]]) for m in meshes]
    pieces = np.concatenate([np.stack([rim[:-1], rim[1:]], axis=1) for rim in rims])
    thin = {"color": canvas.tint(color, 0.6), "lw": width, "zorder": 2.1}
    drawn.band_edges_ = _add(ax, Line3DCollection, pieces, **thin)


def _draw_points(canvas: Canvas, fit: Regression, user: Style) -> PathCollection:
    """Draw solid points above the surface, and hollow ones below it."""
    ax, earlier = canvas.ax, list(canvas.ax.collections)
    xyz = np.c_[fit.points, fit.observed]
    mark = Mark(canvas.ink, hollow=fit.observed < fit.fitted)
    (dots,) = canvas.points(xyz, mark, None, user, **_in_front(ax)).artists
    if dots in earlier:  # between two surfaces, a point is on no one side
        for key in recall(ax, "side"):
            dots.set_facecolor(key.get_markeredgecolor())
            key.remove()
    elif not recall(ax, "side") and not {"c", "facecolor"} & user.keys():
        color = user.get("color", canvas.ink)
        if is_color_like(color) and MarkerStyle(user.get("marker", "o")).is_filled():
            _explain_sides(canvas, color)
    return dots


def _in_front(ax: Axes3D) -> Style:
    return {"once": True, "depthshade": False, "axlim_clip": _is_cut(ax), "zorder": 4}


def _explain_sides(canvas: Canvas, color: Color) -> None:
    size = 0.7 * mpl.rcParams["lines.markersize"]
    for label, face in ("Above the fit", color), ("Below the fit", canvas.paper):
        key = canvas.line(np.empty(0), np.empty(0), label=label, linestyle="")
        key.set(marker="o", mec=color, mfc=face, ms=size, mew=size / 7)
        remember(canvas.ax, "side", key)


def _mesh(fit: Regression, z: Floats) -> Floats:
    """Return (x, y, z) at the crossings of the lattice lines that are drawn."""
    lattice = np.c_[fit.grid, z].reshape(*fit.shape, 3)
    return lattice[np.ix_(*mesh_lines(lattice[..., 2]))]


def _facets(mesh: Floats) -> Floats:
    """Return the corners of each cell that has all four, anticlockwise."""
    corners = [mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]]
    return _complete(np.stack(corners, axis=2).reshape(-1, 4, 3))


def _complete(shapes: Floats) -> Floats:
    return shapes[~np.isnan(shapes).any(axis=(1, 2))]


def _add(
    ax: Axes3D, kind: type, shapes: Floats, **style: object
) -> Poly3DCollection | Line3DCollection:
    collection = kind(_complete(shapes), axlim_clip=_is_cut(ax))
    collection.set(**style)
    ax.add_collection(collection, autolim=False)
    return collection


def _is_cut(ax: Axes3D) -> bool:
    """Whether the user has fixed z limits, past which nothing should stick out."""
    return not ax.get_autoscalez_on()


def _normals(ax: Axes3D, facets: Floats) -> Floats:
    """Return each facet's normal in the Axes' box, as long as the facet is large."""
    sides = np.ptp([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()], axis=1)
    boxed = facets / sides * ax.get_box_aspect()
    return np.cross(boxed[:, 2] - boxed[:, 0], boxed[:, 3] - boxed[:, 1])


def _shades(ax: Axes3D, facets: Floats) -> Floats:
    """Darken facets with their height, and as they turn from the light (Lambert)."""
    normals, (low, high) = _normals(ax, facets), ax.get_zlim()
    light = normals @ _LIGHT / np.linalg.norm(normals, axis=1).clip(1e-300)
    height = ((facets[..., 2].mean(axis=1) - low) / (high - low)).clip(0, 1)
    return 0.18 + 0.42 * height + 0.25 * (1 - light.clip(0, 1))
