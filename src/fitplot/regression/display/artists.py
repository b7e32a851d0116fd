"""What each kind of picture hands back to the display."""

from dataclasses import dataclass, field

from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.contour import QuadContourSet
from matplotlib.lines import Line2D

Key = list[Artist]  # what takes a fit's label, and any stand-in for it in the legend


@dataclass(eq=False, repr=False)
class Artists:
    """See :class:`fitplot.RegressionDisplay`, which the drawing functions fill in."""

    line_: Line2D | None = None
    surface_: PolyCollection | None = None
    contours_: QuadContourSet | None = None
    colorbar_: Colorbar | None = None
    bands_: list[PolyCollection] = field(default_factory=list)
    band_edges_: LineCollection | None = None
    scatter_: PathCollection | None = None
    stems_: LineCollection | None = None
