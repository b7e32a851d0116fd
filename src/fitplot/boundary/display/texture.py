"""Regions too intricate for vectors, drawn as one image."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.transforms import Bbox, BboxTransform

from fitplot._core.types import Array, Bools, Floats, Ints, Label, Points
from fitplot._draw.axes import POINTS_PER_INCH, from_shares, size_in_points, to_shares
from fitplot._draw.paper import paper_color
from fitplot._draw.shapes import PRINTER_DPI
from fitplot._draw.style import Style
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.result import Boundary, Shapes

_USUAL_PIXELS = 1_700_000  # 300 dpi on a default Axes, and up to 200 kB of a PDF
_COLORS = {"color", "facecolor", "alpha"}
_BLANK = np.zeros((1, 1, 4), dtype=np.uint8)


def suits(boundary: Boundary, looks: Looks, fill: Style | None, line: Style) -> bool:
    """Whether the regions call for an image, and one can show them as asked."""
    has_hatches = any(look.hatch for look in looks.values())
    if fill is None or boundary._overlays.shading or has_hatches:
        return False
    are_colors = fill.keys() <= _COLORS and line.keys() <= {*_COLORS, "linewidth"}
    return are_colors and boundary._shapes.partition.tiling.is_texture


def corners_in_view(ax: Axes, limits: Floats) -> Points:
    """Return the lower and upper corner of what an Axes shows of `limits` (2, 2)."""
    lower, upper = np.sort([ax.get_xlim(), ax.get_ylim()]).T
    return limits.T.clip(lower, upper)


class Texture(AxesImage):
    """Shows the shapes in the colours of their artists, which are left empty.

    It is made at each draw, so it follows the limits, the size and any restyling.
    """

    def __init__(
        self,
        ax: Axes,
        shapes: Shapes,
        fills: dict[Label, PathPatch],
        borders: LineCollection,
    ) -> None:
        limits = shapes.partition.view.limits
        (left, right), (bottom, top) = limits
        extent = (left, right, bottom, top)
        super().__init__(ax, origin="lower", extent=extent, interpolation="none")
        zorder = min(fill.get_zorder() for fill in fills.values())
        self.set(zorder=zorder, data=_BLANK, in_layout=False, mouseover=False)
        self.set_resample(True)  # or a screen would show only some of the ink
        self._window = Bbox(limits.T)
        self._ax = ax
        self._shapes = shapes
        self._fills = fills
        self._borders = borders

    def draw(self, renderer: RendererBase, *_: object, **__: object) -> None:
        """Use a printer's dots up to a limit, but no fewer than `savefig` asks for."""
        ax = self._ax
        inches = size_in_points(ax) / POINTS_PER_INCH
        usual = min(PRINTER_DPI, (_USUAL_PIXELS / inches.prod()) ** 0.5)
        asked = ax.figure.dpi * renderer.get_image_magnification()
        dpi = max(usual, asked)

        # Only the part of the window that is in view gets pixels.
        corners = to_shares(ax, corners_in_view(ax, self._shapes.partition.view.limits))
        counts = np.rint(np.ptp(corners, axis=0) * inches * dpi).astype(int)
        if not counts.all():
            return

        x, y = (self._centres(corners, n, axis) for axis, n in enumerate(counts))
        codes = self._shapes.partition.tiling.scan.codes_on_grid(x, y)
        is_shrunk = dpi > asked and not renderer.option_scale_image()
        self.set(
            data=self._colored(codes, dpi),
            transform=BboxTransform(self._window, Bbox(corners)) + ax.transAxes,
            interpolation="auto" if is_shrunk else "none",
        )
        super().draw(renderer)
        self.set(data=_BLANK, interpolation="none")  # frees the pixels

    def _centres(self, corners: Points, count: int, axis: int) -> Floats:
        """Return the unit coordinates of pixels that are even on the page."""
        lower, upper = corners
        shares = np.linspace(lower, upper, 2 * count + 1)[1::2]
        scale = self._shapes.partition.view.scales[axis]
        return scale.to_unit(from_shares(self._ax, shares)[:, axis])

    def _colored(self, codes: Ints, dpi: float) -> Array:
        """Turn codes (y, x) into RGBA bytes (y, x, 4), with ink where they change."""
        paper = paper_color(self._ax)
        lines = self._borders
        # PostScript ignores alpha, so what is clear has the colour of the paper.
        colors = np.tile([*paper, 0.0], (len(self._shapes.labels), 1))
        for label, fill in self._fills.items():
            color = to_rgba(fill.get_facecolor())
            if _shows(fill) and color[3]:
                colors[self._shapes.codes[label]] = color

        # A second set of colours, for the same codes, is for pixels under a border.
        dots = np.max(lines.get_linewidth()) * dpi / POINTS_PER_INCH
        inks = np.asarray(lines.get_edgecolor())
        if _shows(lines) and dots and inks.size:
            *ink, alpha = inks[0]
            width = max(1, round(dots))
            codes[_is_border(codes, width)] += len(colors)
            # A thin line is paler. If opaque, it has one colour, which compresses best.
            under = np.where(alpha < 1, colors, [*paper, 1])
            strength = min(1, dots / width) * alpha
            colors = np.vstack([colors, under + strength * ([*ink, 1] - under)])

        # Taking whole pixels is four times as fast as taking their bytes.
        pixels = np.rint(255 * colors).astype(np.uint8).view(np.uint32).take(codes)
        return pixels.view(np.uint8).reshape(*codes.shape, 4)


def _shows(artist: Artist) -> bool:
    return artist.get_visible() and artist.axes is not None


def _is_border(codes: Ints, width: int) -> Bools:
    """Flag the pixels of a line of this `width`, wherever `codes` (y, x) change."""
    flags = np.zeros(codes.shape, dtype=bool)
    for own, along in (flags, codes), (flags.T, codes.T):
        # Pixels `width` apart that differ have the border halfway between them.
        differs = along[width:] != along[:-width]
        own[width // 2 :][: len(differs)] |= differs
    return flags
