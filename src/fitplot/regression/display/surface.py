"""A surface on a 3-D Axes, with its band, points and stems.

matplotlib sorts whole artists by depth, which hides points behind a surface that
lies below them. So the order is fixed, and a point's look tells its side.
"""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import is_color_like, to_rgb, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection

from fitplot._core.types import Floats
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.points import Mark, has_filled_marker, marker_width
from fitplot._draw.style import Color, Style, checked_style
from fitplot.regression.display.box import arrange_box
from fitplot.regression.display.picture import EDGE_WIDTH, Key, Picture
from fitplot.regression.heights import extremes
from fitplot.regression.result import Regression
from fitplot.regression.sampling import mesh_lines

_LIGHT = np.array([-0.35, -0.55, 0.76])  # whence it comes: above, front and left
_IN_FRONT: Style = {"depthshade": False, "zorder": 4}  # for points

# A facet's share of the colour: the least, and what its height and its shadow add.
_PALEST = 0.18
_BY_HEIGHT = 0.42
_BY_SHADOW = 0.25
_TINY = 1e-300  # keeps the area of a facet from 0

# The legend's keys for the points above a surface, and for those below it.
_SIDES: Register[Line2D, None] = Register("sides")


class SurfacePicture(Picture):
    """Fits along two features."""

    @staticmethod
    def checked(style: Style) -> Style:
        return checked_style(style, PolyCollection([]), "a surface")

    def draw(self) -> list[Key]:
        self._frame()
        keys = [self._draw_surface(fit, dict(self.request.style)) for fit in self.fits]
        if recall(self.canvas.ax, _SIDES):
            self.sentences.append("Solid points lie above the fit, hollow ones below.")
        return keys

    def _frame(self) -> None:
        """Frame the fits of all panels, and look at each from one direction."""
        ax: Axes3D = self.canvas.ax
        fits = self.request.fits
        first = fits.first
        had_data = ax.has_data()
        ax.computed_zorder = False
        heights = [z for fit in fits for z in (*fit._heights, fit._row_heights)]
        ax.auto_scale_xyz(
            *first._view.limits, extremes(np.concatenate(heights)), had_data
        )
        self.obey_limits()
        if not had_data:
            facets = _facets(_mesh(first, first.prediction))
            arrange_box(self.canvas, _normals(ax, facets).sum(axis=0))

    def _draw_surface(self, fit: Regression, style: Style) -> Key:
        """Draw facets whose edges form a mesh, shaded by their height and slope."""
        canvas = self.canvas
        color = style.pop("color", self.look(fit).color)
        mesh, *sheets = (_mesh(fit, z) for z in fit._heights)
        facets = _facets(mesh)
        if self.fits.shows_classes:
            self.draw_class(fit, color, height=1, style=_IN_FRONT)
        else:
            self._draw_rows(fit)

        width = canvas.line_width * min(0.25, 4 / max(mesh.shape))
        rgb = to_rgb(color)
        own: Style = {"edgecolor": (*rgb, 0.55), "linewidth": width, "zorder": 2}
        if "cmap" in style:
            heights = facets[..., 2].mean(axis=1)
            own |= {"array": heights, "alpha": 0.7, "edgecolor": canvas.paper}
            if self.request.has_panels and "norm" not in style:
                own["clim"] = extremes(self.request.fits.prediction)
        else:
            strength = _shades(canvas.ax, facets)[:, None]
            faces = strength * rgb + (1 - strength) * canvas.paper
            own["facecolor"] = to_rgba_array(faces, alpha=0.65)
        surface = _add(canvas.ax, Poly3DCollection, facets, **own | style)
        self.add_model(fit, surface)
        self.drawn.surface_ = self.drawn.surface_ or surface

        if sheets:
            self._draw_band(fit, sheets, color)
        if self.request.residuals and len(fit.rows):
            self._draw_stems(fit)
        return [surface, Patch(fc=canvas.tint(color, 0.4), ec=color, lw=0.5)]

    def _draw_band(self, fit: Regression, meshes: list[Floats], color: Color) -> None:
        """Draw two sheets, under the surface so that opaque EPS shows that too."""
        ax = self.canvas.ax
        pale = {"facecolor": self.canvas.tint(color, 0.3), "alpha": 0.35, "lw": 0}
        for mesh in meshes:
            sheet = _add(ax, Poly3DCollection, _facets(mesh), zorder=1, **pale)
            self.drawn.bands_.append(sheet)
            self.bands.setdefault(fit, sheet)

        # Each rim is cut into pieces, so that a hole takes away only its own.
        rims = [np.vstack([m[0], m[:, -1], m[-1, ::-1], m[::-1, 0]]) for m in meshes]
        pieces = np.concatenate([np.stack([rim[:-1], rim[1:]], axis=1) for rim in rims])
        self.drawn.band_edges_ = _add(
            ax,
            Line3DCollection,
            pieces,
            color=self.canvas.tint(color, 0.6),
            linewidth=EDGE_WIDTH * self.canvas.line_width,
            zorder=2.1,
        )

    def _draw_stems(self, fit: Regression) -> None:
        canvas = self.canvas
        ends = [np.c_[fit.points, z] for z in (fit.fitted, fit.observed)]
        self.drawn.stems_ = _add(
            canvas.ax,
            Line3DCollection,
            np.stack(ends, axis=1),
            color=canvas.tint(canvas.ink, 0.7),
            linewidth=marker_width(canvas.ax, len(fit.rows)) / 7,
            zorder=3,
        )

    def _draw_rows(self, fit: Regression) -> None:
        """Draw points: solid above the surface, hollow below, triangles for `test`."""
        canvas = self.canvas
        own: Style = {"once": True, "axlim_clip": _is_cut(canvas.ax), **_IN_FRONT}

        if len(fit.rows):
            earlier = list(canvas.ax.collections)
            user = self.point_style(fit.rows) if self.has_own_rows(fit) else {}
            xyz = np.c_[fit.points, fit.observed]
            mark = Mark(canvas.ink, hollow=fit.observed < fit.fitted)
            (dots,) = canvas.points(
                xyz, mark, None, user, crowd=self.crowd, **own
            ).artists
            if dots not in self.drawn.points_:
                self.drawn.points_.append(dots)
            if dots not in earlier:
                self._explain_sides(user)
            else:  # between two surfaces, a point is on no one side
                for key in recall(canvas.ax, _SIDES):
                    dots.set_facecolor(key.get_markeredgecolor())
                    key.remove()

        if self.has_own_rows(fit):
            xyz = np.c_[fit.test_points, fit.test_observed]
            self.add_test_rows(xyz, Mark(canvas.ink, "^", hollow=True), **own)

    def _explain_sides(self, user: Style) -> None:
        """Give the legend a key for each side, if the user's style lets them differ."""
        canvas = self.canvas
        color = user.get("color", canvas.ink)
        is_filled = has_filled_marker(user)
        is_plain = is_color_like(color) and not {"c", "facecolor"} & user.keys()
        if not (is_plain and is_filled) or recall(canvas.ax, _SIDES):
            return
        size = 0.7 * canvas.marker_size
        for side, face in ("Above", color), ("Below", canvas.paper):
            key = canvas.line(np.empty(0), np.empty(0), label=f"{side} the fit")
            key.set(ls="", marker="o", mec=color, mfc=face, ms=size, mew=size / 7)
            remember(canvas.ax, _SIDES, key, None)


def _mesh(fit: Regression, z: Floats) -> Floats:
    """Return (x, y, z) where the drawn lines of a lattice cross: (rows, columns, 3)."""
    lattice = np.c_[fit.grid, z].reshape(*fit.shape, 3)
    return lattice[np.ix_(*mesh_lines(lattice[..., 2]))]


def _facets(mesh: Floats) -> Floats:
    """Return the corners of each cell that has all four, anticlockwise: (k, 4, 3)."""
    corners = [mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]]
    return _complete(np.stack(corners, axis=2).reshape(-1, 4, 3))


def _complete(shapes: Floats) -> Floats:
    """Keep the shapes, of an array (k, corners, 3), that have no unknown corner."""
    return shapes[~np.isnan(shapes).any(axis=(1, 2))]


def _add(
    ax: Axes3D, kind: type, shapes: Floats, **style: object
) -> Poly3DCollection | Line3DCollection:
    """Draw `shapes` (k, corners, 3) as a collection that leaves the view alone."""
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
    normals = _normals(ax, facets)
    low, high = ax.get_zlim()
    light = normals @ _LIGHT / np.linalg.norm(normals, axis=1).clip(_TINY)
    height = ((facets[..., 2].mean(axis=1) - low) / (high - low)).clip(0, 1)
    return _PALEST + _BY_HEIGHT * height + _BY_SHADOW * (1 - light.clip(0, 1))
