"""Drawing on one Axes, in accord with what earlier calls have drawn there."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import FillBetweenPolyCollection, LineCollection
from matplotlib.lines import Line2D

from fitplot._core.types import Floats, Limits, Points
from fitplot._draw.labels import LabelsMixin
from fitplot._draw.legend import LegendMixin
from fitplot._draw.limits import show_limits
from fitplot._draw.memory import (
    COVERABLE,
    IN_POSTSCRIPT,
    STRAIGHT,
    Register,
    memory_of,
    recall,
    remember,
)
from fitplot._draw.points import PointsMixin
from fitplot._draw.shapes import bend
from fitplot._draw.style import Color, Style
from fitplot._draw.ticks import few_ticks

# Lines that all models share, such as that of chance, with their names.
_BASELINES: Register[Line2D, str] = Register("baseline")


class Canvas(PointsMixin, LabelsMixin, LegendMixin):
    """One Axes, with all that fitplot has drawn on it.

    The frame, lines and bands are here. Points, labels, notes and the legend each have
    a module of their own.

    Any number of canvases of one Axes agree, because the Axes holds their `Memory`.
    Making one changes nothing. Styles must have no aliases, as `checked_style` returns
    them. Frame the Axes first, since points are sized and thinned for the view. A note
    tells of thinning, unless `notes` is False.
    """

    def frame(self, limits: Sequence[Limits], xy: Points, most_gaps: int = 7) -> None:
        """Show the limits of x and y with no margin, even if `xy` lie beyond."""
        edges = memory_of(self.ax).sticky_edges
        for axis, sticky, ends in zip(
            (self.ax.xaxis, self.ax.yaxis), (edges.x, edges.y), limits, strict=True
        ):
            few_ticks(axis, min(most_gaps, max(3, axis.get_tick_space())))
            sticky.extend(ends)
        show_limits(self.ax, limits, xy)

    # ---- Lines and bands. None of them moves the view.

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
        self.note_roles(self.ax.add_artist(line), straight, coverable)
        return line

    def baseline(self, name: str, x: Floats, y: Floats, **style: Any) -> Line2D:
        """Draw a faint line that all models share, unless one has this `name`."""
        for line, known in recall(self.ax, _BASELINES).items():
            if known == name:
                return line
        faint: Style = {
            "color": self.tint(self.ink, 0.45),
            "linewidth": 0.55 * self.line_width,
            "linestyle": (0, (5, 4)),
            "marker": "None",
            "zorder": 1.8,
            "coverable": True,
        }
        line = self.line(x, y, straight=True, **faint | style)
        remember(self.ax, _BASELINES, line, name)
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
        self.note_roles(lines, straight, coverable)
        if style.get("rasterized"):
            remember(self.ax, IN_POSTSCRIPT, lines, {"rasterized": False})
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
        face = self.fade(color, strength)
        is_known = np.isfinite(upper - lower).tolist()
        own: Style = {"facecolor": face, "alpha": 0.5, "linewidth": 0, "zorder": 1.6}
        style = own | style
        band = FillBetweenPolyCollection("x", x, lower, upper, where=is_known, **style)
        self.ax.add_collection(band, autolim=False)
        return band

    def note_roles(self, artist: Artist, straight: bool, coverable: bool) -> None:
        """Remember if a log axis must bend an artist, and if a legend may hide it."""
        if straight:
            remember(self.ax, STRAIGHT, artist, None)
            self.ax.get_xlim()  # settles any pending autoscaling
            bend(artist, self.ax)
        if coverable:
            remember(self.ax, COVERABLE, artist, None)
