"""Drawing on one Axes, in accord with what earlier calls have drawn there."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.collections import (
    FillBetweenPolyCollection,
    LineCollection,
    QuadMesh,
)
from matplotlib.colors import Colormap, Normalize
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch

from fitplot._core.types import Floats, Limits, Points
from fitplot._draw import axes
from fitplot._draw.labels import LabelsMixin
from fitplot._draw.legend import LegendMixin
from fitplot._draw.memory import memory_of, recall, remember
from fitplot._draw.points import PointsMixin
from fitplot._draw.shapes import bend, line_vertices, region_path
from fitplot._draw.style import LINE_STYLES, Color, Style, default_look

_FILL_ZORDER = 0.3  # under the grid and all else
_DEEP_LOOKS = (3, 13, 5, 14, 11)  # whose colours stand out on the pale regions


class Canvas(PointsMixin, LabelsMixin, LegendMixin):
    """One Axes, with all that fitplot has drawn on it.

    The frame, lines and fills are here. Points, labels, notes and the legend each have
    a module of their own.

    Any number of canvases of one Axes agree, because the Axes holds their `Memory`.
    Making one changes nothing. Styles must have no aliases, as `checked_style` returns
    them. Frame the Axes first, since points are sized and thinned for the view. A note
    tells of thinning, unless `notes` is False.
    """

    dot: Floats | None = None  # to which regions and borders are thinned

    def frame(
        self, limits: Sequence[Limits], xy: Points | None = None, most_gaps: int = 7
    ) -> None:
        """Show the limits of x and y with no margin, even if `xy` lie beyond."""
        edges = memory_of(self.ax).sticky_edges
        for axis, sticky, ends in zip(
            (self.ax.xaxis, self.ax.yaxis), (edges.x, edges.y), limits, strict=True
        ):
            axes.few_ticks(axis, min(most_gaps, max(3, axis.get_tick_space())))
            sticky.extend(ends)
        axes.show_limits(self.ax, limits, xy)

    # ---- Lines and fills. None of them moves the view.

    def line(
        self,
        x: Floats,
        y: Floats,
        *,
        straight: bool = False,
        coverable: bool = False,
        **style: Any,
    ) -> Line2D:
        """Draw a line. A `straight` one has pieces that a log axis must bend."""
        line = Line2D(x, y, **style)
        self._note_roles(self.ax.add_artist(line), straight, coverable)
        return line

    def baseline(self, name: str, x: Floats, y: Floats, **style: Any) -> Line2D:
        """Draw a faint line that all models share, unless one has this `name`."""
        for line, known in recall(self.ax, "baseline").items():
            if known == name:
                return line
        faint: Style = {
            "color": self.tint(self.ink, 0.45),
            "linewidth": 0.55 * mpl.rcParams["lines.linewidth"],
            "linestyle": (0, (5, 4)),
            "marker": "None",
            "zorder": 1.8,
            "coverable": True,
        }
        line = self.line(x, y, straight=True, **faint | style)
        remember(self.ax, "baseline", line, name)
        return line

    def lines(
        self,
        vertices: Iterable[Points],
        *,
        straight: bool = False,
        coverable: bool = False,
        **style: Any,
    ) -> LineCollection:
        """Draw many lines as one artist. If `rasterized`, they are not so in EPS."""
        lines = LineCollection(list(vertices), **style)
        self.ax.add_collection(lines, autolim=False)
        self._note_roles(lines, straight, coverable)
        if style.get("rasterized"):
            remember(self.ax, "postscript", lines, {"rasterized": False})
        return lines

    def band(
        self,
        x: Floats,
        lower: Floats,
        upper: Floats,
        color: Color,
        strength: float = 0.5,
        **style: Any,
    ) -> FillBetweenPolyCollection:
        """Fill between two curves, with gaps where either is not finite.

        A light colour at half opacity still shows the curve in EPS, which is opaque.
        """
        face, is_known = self.fade(color, strength), np.isfinite(upper - lower).tolist()
        own: Style = {"facecolor": face, "alpha": 0.5, "linewidth": 0, "zorder": 1.6}
        style = own | style
        band = FillBetweenPolyCollection("x", x, lower, upper, where=is_known, **style)
        self.ax.add_collection(band, autolim=False)
        return band

    def region(self, shape: shapely.Geometry, color: Color, user: Style) -> PathPatch:
        """Fill polygons with a pale colour, or with the colour at the user's alpha."""
        style: Style = {"linewidth": 0, "zorder": _FILL_ZORDER, "snap": False}
        if "color" not in user:
            pale = self.tint(color, 0.286 if self.is_dark else 0.22)
            style["facecolor"] = color if "alpha" in user else pale
        patch = self._patch(shape, style | user)
        is_opaque = mpl.colors.to_rgba(patch.get_facecolor())[3] == 1
        if is_opaque and not {"edgecolor", "linewidth", "hatch"} & user.keys():
            # Anti-aliasing would let the paper show between neighbours.
            patch.set(edgecolor=patch.get_facecolor(), linewidth=0.5, joinstyle="round")
        return patch

    def hatch(self, shape: shapely.Geometry, color: Color, pattern: str) -> PathPatch:
        """Hatch polygons. Only a patch of their own shows hatches in every viewer."""
        style = {
            "facecolor": "none",
            "edgecolor": self.tint(color, 0.6),
            "linewidth": 0,
        }
        return self._patch(
            shape, style | {"hatch": pattern, "zorder": _FILL_ZORDER + 0.1}
        )

    def borders(
        self, shapes: Iterable[shapely.Geometry], limits: Sequence[Limits], user: Style
    ) -> LineCollection:
        """Draw a model's borders: in ink for the first model, and then in colours."""
        shapes, sides, n = list(shapes), np.ptp(limits, axis=1), self.n_looks
        length = shapely.length(shapely.transform(shapes, lambda xy: xy / sides)).sum()
        # Full-width lines would black out a forest's slivers.
        thinning = np.clip(3 / max(length, 1), 0.04, 1) ** 0.55
        # Dashes need more weight than a solid line to be as plain, and dots still more.
        weight = 0.7 if n == 0 else 1.3 if n % len(LINE_STYLES) == 2 else 0.875
        style: Style = {
            "linewidth": weight * mpl.rcParams["lines.linewidth"] * thinning,
            "linestyle": [self.next_look().linestyle],
            "joinstyle": "round",
            "zorder": 2.65,
            "snap": False,
        }
        if not {"color", "colors", "edgecolor"} & user.keys():
            look = default_look(_DEEP_LOOKS[(n - 1) % len(_DEEP_LOOKS)], self.is_dark)
            style["color"] = look.color if n else self.ink
        return self.lines(
            line_vertices(shapes, self.dot), straight=True, **style | user
        )

    def shade(
        self,
        x: Floats,
        y: Floats,
        values: Floats,
        colors: Colormap,
        norm: Normalize,
        region: PathPatch,
    ) -> AxesImage | QuadMesh:
        """Shade a region by smooth `values`, which have a row for each x."""
        ax, zorder = self.ax, _FILL_ZORDER + 0.05
        image: AxesImage | QuadMesh
        if all(np.allclose(np.diff(v), v[1] - v[0], rtol=1e-3, atol=0) for v in (x, y)):
            dx, dy = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
            extent = (x[0] - dx, x[-1] + dx, y[0] - dy, y[-1] + dy)
            image = AxesImage(
                ax, origin="lower", extent=extent, interpolation="bilinear"
            )
            image.set_data(values.T)
            remember(ax, "postscript", ax.add_image(image), {"interpolation": "none"})
        else:  # computed for a log axis, so evenly spaced only on the page
            image = ax.pcolormesh(x, y, values.T, shading="gouraud", rasterized=True)
        image.set(cmap=colors, norm=norm, zorder=zorder, clip_path=region)
        image.set_clip_box(ax.bbox)
        return image

    def _patch(self, shape: shapely.Geometry, style: Style) -> PathPatch:
        patch = PathPatch(region_path(shape, self.dot), **style)
        self.ax.add_artist(patch)  # add_patch would visit each edge for the limits
        self._note_roles(patch, straight=True, coverable=False)
        return patch

    def _note_roles(self, artist: Artist, straight: bool, coverable: bool) -> None:
        if straight:
            remember(self.ax, "straight", artist)
            self.ax.get_xlim()  # settles any pending autoscaling
            bend(artist, self.ax)
        if coverable:
            remember(self.ax, "coverable", artist)
