"""What the kinds of picture share, and the artists that they hand to the display."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.contour import QuadContourSet
from matplotlib.lines import Line2D

from fitplot._draw.axes import obey_limits
from fitplot._draw.canvas import Canvas
from fitplot._draw.points import checked_point_style
from fitplot._draw.style import Style, checked_style
from fitplot.regression.result import Regression

Key = list[Artist]  # what takes a fit's label, and any stand-in for it in the legend


@dataclass(eq=False, repr=False)
class Artists:
    """See :class:`fitplot.RegressionDisplay`, which a `Picture` fills in."""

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


@dataclass
class Picture(ABC):
    """The fits of one call, and how the user wants them drawn."""

    canvas: Canvas
    drawn: Artists
    fits: list[Regression]
    style: Style
    scatter_kwargs: Style | None
    residuals: bool
    is_named: bool

    @staticmethod
    def checked(style: Style) -> Style:
        """Refuse keywords that the fit's artist does not take."""
        return checked_style(style, Line2D([], []), "a line")

    @abstractmethod
    def draw(self) -> list[Key]:
        """Draw each fit, with its band and its rows."""

    def point_style(self, *fits: Regression) -> Style:
        """Cut `scatter_kwargs` down to the rows of some fits."""
        rows = np.concatenate([fit.rows for fit in fits])
        return checked_point_style(self.scatter_kwargs, fits[0]._n_rows, rows)

    def has_own_rows(self, fit: Regression) -> bool:
        """Whether to draw its rows. Models share theirs, but not partial residuals."""
        return fit is self.fits[0] or fit._is_partial

    def obey_limits(self) -> None:
        """Fix the limits that the call gave."""
        ends = np.array([[scale.limits for scale in fit._frame] for fit in self.fits])
        limits = np.c_[ends.min(axis=(0, 2)), ends.max(axis=(0, 2))]
        obey_limits(self.canvas.ax, self.fits[0]._asked, limits.tolist())
