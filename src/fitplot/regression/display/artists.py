"""What each kind of picture hands back to the display."""

from collections.abc import Callable
from dataclasses import dataclass, field

from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.contour import QuadContourSet
from matplotlib.lines import Line2D

from fitplot._core.types import Ints
from fitplot._draw.style import Style

PointStyle = Callable[[Ints], Style]  # the user's scatter_kwargs, for some rows
Key = list[Artist]  # what takes a fit's label, and any stand-in for it in the legend


@dataclass(eq=False, repr=False)
class Artists:
    """See :class:`fitplot.RegressionDisplay`, which the drawing functions fill in."""

    lines_: list[Line2D] = field(default_factory=list)
    surface_: PolyCollection | None = None
    contours_: QuadContourSet | None = None
    colorbar_: Colorbar | None = None
    bands_: list[PolyCollection] = field(default_factory=list)
    band_edges_: LineCollection | None = None
    points_: list[PathCollection] = field(default_factory=list)
    test_points_: list[PathCollection] = field(default_factory=list)
    splits_: LineCollection | None = None
    stems_: LineCollection | None = None

    @property
    def line_(self) -> Line2D | None:
        return next(iter(self.lines_), None)

    @property
    def scatter_(self) -> PathCollection | None:
        return next(iter(self.points_), None)
