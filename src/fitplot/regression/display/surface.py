"""A surface on a 3-D Axes, with its band, points and stems.

matplotlib sorts whole artists by depth, which hides points behind a surface that
lies below them. So the order is fixed, and a point's look tells its side.
"""

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import is_color_like, to_rgb
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection

from fitplot._core.types import Floats
from fitplot._draw.memory import recall, remember
from fitplot._draw.points import Mark, marker_width
from fitplot._draw.style import Color, Style, checked_style
from fitplot.regression.display.box import arrange_box
from fitplot.regression.display.picture import Key, Picture
from fitplot.regression.result import Regression
from fitplot.regression.sampling import mesh_lines

_LIGHT = np.array([-0.35, -0.55, 0.76])


class Surfaces(Picture):
    """Fits along two features."""

    @staticmethod
    def checked(style: Style) -> Style:
        return checked_style(style, PolyCollection([]), "a surface")

    def draw(self) -> list[Key]:
        return [self._draw_surface(fit, dict(self.style)) for fit in self.fits]

    def _draw_surface(self, fit: Regression, style: Style) -> Key:
        """Draw facets whose edges form a mesh, shaded by their height and slope."""
        canvas, drawn, ax = self.canvas, self.drawn, self.canvas.ax
        color = style.pop("color", canvas.next_look().color)
        mesh, *sheets = (_mesh(fit, z) for z in fit._heights)
        self._frame(fit, facets := _facets(mesh))
        self._draw_rows(fit)
        width = mpl.rcParams["lines.linewidth"] * min(0.25, 4 / max(mesh.shape))
        own: Style = {"edgecolor": (*to_rgb(color), 0.55), "linewidth": width}
        own["zorder"] = 2
        if "cmap" in style:
            heights = facets[..., 2].mean(axis=1)
            own |= {"array": heights, "alpha": 0.7, "edgecolor": canvas.paper}
        else:
            strength = _shades(ax, facets)[:, None]
            faces = strength * to_rgb(color) + (1 - strength) * canvas.paper
            own["facecolor"] = np.c_[faces, np.full(len(faces), 0.65)]
        canvas.add_model(surface := _add(ax, Poly3DCollection, facets, **own | style))
        drawn.surface_ = drawn.surface_ or surface
        if sheets:
            self._draw_band(sheets, color)
        if self.residuals and len(fit.rows):
            stems = [np.c_[fit.points, z] for z in (fit.fitted, fit.observed)]
            own = {"color": canvas.tint(canvas.ink, 0.7), "zorder": 3}
            own["linewidth"] = marker_width(ax, len(fit.rows)) / 7
            drawn.stems_ = _add(ax, Line3DCollection, np.stack(stems, axis=1), **own)
        return [surface, Patch(fc=canvas.tint(color, 0.4), ec=color, lw=0.5)]

    def _frame(self, fit: Regression, facets: Floats) -> None:
        ax: Axes3D = self.canvas.ax
        z = np.concatenate([*fit._heights, fit._row_heights])
        had_data, ax.computed_zorder = ax.has_data(), False
        ax.auto_scale_xyz(*fit._view.limits, [np.nanmin(z), np.nanmax(z)], had_data)
        self.obey_limits()
        if not had_data:
            arrange_box(self.canvas, _normals(ax, facets).sum(axis=0))

    def _draw_band(self, meshes: list[Floats], color: Color) -> None:
        """Draw two sheets, under the surface so that opaque EPS shows that too."""
        ax, tint, drawn = self.canvas.ax, self.canvas.tint, self.drawn
        pale = {"facecolor": tint(color, 0.3), "alpha": 0.35, "lw": 0, "zorder": 1}
        drawn.bands_ += [_add(ax, Poly3DCollection, _facets(m), **pale) for m in meshes]
        rims = [np.vstack([m[0], m[:, -1], m[-1, ::-1], m[::-1, 0]]) for m in meshes]
        pieces = np.concatenate([np.stack([rim[:-1], rim[1:]], axis=1) for rim in rims])
        thin = {"color": tint(color, 0.6), "lw": 0.4 * mpl.rcParams["lines.linewidth"]}
        drawn.band_edges_ = _add(ax, Line3DCollection, pieces, zorder=2.1, **thin)

    def _draw_rows(self, fit: Regression) -> None:
        """Draw points: solid above the surface, hollow below, triangles for `test`."""
        canvas, drawn, ax = self.canvas, self.drawn, self.canvas.ax
        own: Style = {"once": True, "depthshade": False, "zorder": 4}
        own["axlim_clip"], earlier = _is_cut(ax), list(ax.collections)
        if len(xyz := np.c_[fit.points, fit.observed]):
            user = self.point_style(fit) if self.has_own_rows(fit) else {}
            mark = Mark(canvas.ink, hollow=fit.observed < fit.fitted)
            (dots,) = canvas.points(xyz, mark, None, user, **own).artists
            drawn.points_ += [dots] * (dots not in drawn.points_)
            if dots not in earlier:
                self._explain_sides(user)
            # Between two surfaces, a point is on no one side.
            for key in recall(ax, "side") if dots in earlier else ():
                dots.set_facecolor(key.get_markeredgecolor())
                key.remove()
        if len(fit.test_points) and self.has_own_rows(fit):
            xyz = np.c_[fit.test_points, fit.test_observed]
            mark = Mark(canvas.ink, "^", hollow=True)
            drawn.test_points_ += canvas.points(xyz, mark, **own).artists

    def _explain_sides(self, user: Style) -> None:
        """Give the legend a key for each side, if the user's style lets them differ."""
        canvas, size = self.canvas, 0.7 * mpl.rcParams["lines.markersize"]
        color = user.get("color", canvas.ink)
        is_filled = MarkerStyle(user.get("marker", "o")).is_filled()
        is_plain = is_color_like(color) and not {"c", "facecolor"} & user.keys()
        if is_plain and is_filled and not recall(canvas.ax, "side"):
            for side, face in ("Above", color), ("Below", canvas.paper):
                key = canvas.line(np.empty(0), np.empty(0), label=f"{side} the fit")
                key.set(ls="", marker="o", mec=color, mfc=face, ms=size, mew=size / 7)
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
