"""Adding a colorbar where it covers no data."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure, SubFigure

from fitplot._draw.memory import Register, recall, remember

_BESIDE_INSET = (1.04, 0, 0.06, 1)  # left, bottom, width and height, in its shares

# Colour scales that are no artists, each under the background of some Axes.
SCALES: Register[Artist, ScalarMappable] = Register("scale")


def add_colorbar(
    mappable: ScalarMappable, panels: Sequence[Axes], **style: Any
) -> Colorbar:
    """Add one bar beside an Axes or a grid. `style` is for `Figure.colorbar`."""
    first, *others = panels
    if others:
        style["ax"] = panels
    elif first.get_axes_locator() is None:
        style["ax"] = first
    else:  # An inset is located anew at each draw, so it cannot give up any room.
        style["cax"] = first.inset_axes(_BESIDE_INSET)
    bar = first.figure.colorbar(mappable, **style)
    if not isinstance(mappable, Artist):
        remember(bar.ax, SCALES, bar.ax.patch, mappable)
    return bar


def colorbar_axes(figure: Figure | SubFigure) -> set[Axes]:
    """Find the Axes of a figure's colorbars, through the scales that they show."""
    return {
        scale.colorbar.ax
        for ax in figure.axes
        for scale in (*ax.images, *ax.collections, *recall(ax, SCALES).values())
        if scale.colorbar
    }
