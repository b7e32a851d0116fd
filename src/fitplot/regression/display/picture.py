"""What the kinds of picture share, and the artists that they hand to the display."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.contour import QuadContourSet
from matplotlib.lines import Line2D

from fitplot._core.arrays import first_or
from fitplot._core.types import Ints, Points
from fitplot._draw.canvas import Canvas
from fitplot._draw.limits import obey_limits
from fitplot._draw.memory import remember
from fitplot._draw.points import Mark, PointSet, checked_point_style
from fitplot._draw.style import MARKERS, Color, Look, Style, checked_style, cycled
from fitplot.regression.display.looks import COLOURED_BY, FitLook
from fitplot.regression.fit_set import FitSet
from fitplot.regression.result import Regression

EDGE_WIDTH = 0.4  # of a band's outline, as a share of the usual line's
Key = list[Artist]  # what takes a fit's label, and any stand-in for it in the legend


class Artists:
    """See :class:`fitplot.RegressionDisplay`, which a `Picture` fills in."""

    def __init__(self) -> None:
        self.lines_: list[Line2D] = []
        self.surface_: PolyCollection | None = None
        self.contours_: QuadContourSet | None = None
        self.colorbar_: Colorbar | None = None
        self.bands_: list[PolyCollection] = []
        self.band_edges_: LineCollection | None = None
        self.points_: list[PathCollection] = []
        self.test_points_: list[PathCollection] = []
        self.splits_: LineCollection | None = None
        self.stems_: LineCollection | None = None

    @property
    def line_(self) -> Line2D | None:
        return first_or(self.lines_, None)

    @property
    def scatter_(self) -> PathCollection | None:
        return first_or(self.points_, None)


@dataclass(frozen=True)
class PictureRequest:
    """The fits of one call, and how the user wants them drawn, on one Axes or more."""

    panels: list[FitSet]  # the fits of each Axes
    has_panels: bool = False  # whether their first tag gives them their Axes
    looks: dict[Regression, FitLook] = field(default_factory=dict)
    style: Style = field(default_factory=dict)
    scatter_kwargs: Style | None = None
    name: str | None = None  # escaped
    residuals: bool = False
    summary: bool = False
    legend: bool | str = True
    note: bool = True
    colorbar: bool = True  # whether filled contours are drawn, and get one
    # What the pictures add to the caption as they draw, since only they know it.
    sentences: list[str] = field(default_factory=list)

    @cached_property
    def fits(self) -> FitSet:
        return FitSet(chain(*self.panels))

    @property
    def firsts(self) -> FitSet:
        """The first fit of each Axes, which is the one that contours fill."""
        return FitSet(panel.first for panel in self.panels)


@dataclass
class Picture(ABC):
    """Draws the `fits` of one Axes, and lists the artists in `drawn`."""

    canvas: Canvas
    drawn: Artists
    fits: FitSet
    request: PictureRequest

    def __post_init__(self) -> None:
        self.first_look = self.canvas.n_looks  # earlier calls have used those before it
        self.sentences = self.request.sentences
        self.bands: dict[Regression, Artist] = {}  # what the legend shows of each

    @staticmethod
    def checked(style: Style) -> Style:
        """Refuse keywords that the fit's artist does not take."""
        return checked_style(style, Line2D([], []), "a line")

    @abstractmethod
    def draw(self) -> list[Key]:
        """Draw each fit, with its band and its rows."""

    def point_style(self, rows: Ints) -> Style:
        """Cut `scatter_kwargs` down to some rows of X."""
        n_rows = self.fits.first._n_given
        return checked_point_style(self.request.scatter_kwargs, n_rows, rows)

    def has_own_rows(self, fit: Regression) -> bool:
        """Whether to draw its rows. Models share theirs, but not partial residuals."""
        firsts = {(own._by_tag, own.pos_label): own for own in reversed(self.fits)}
        return fit._is_partial or fit in firsts.values()

    def look(self, fit: Regression) -> Look:
        """Return a fit's colour, dash and marker on this Axes."""
        own = self.request.looks[fit]
        usual = self.canvas.look(self.first_look + own.tag.number).color
        return Look(
            color=usual if own.color is None else own.color,
            linestyle=self.canvas.look(self.first_look + own.dash).linestyle,
            marker=cycled(MARKERS, own.tag.number),
        )

    def add_model(self, fit: Regression, artist: Artist) -> None:
        """Use up a fit's look, and let other panels of the figure learn of it."""
        tag = self.request.looks[fit].tag
        self.canvas.add_model(artist, self.first_look + tag.number)
        remember(self.canvas.ax, COLOURED_BY, artist, tag)

    @property
    def crowd(self) -> int:
        """The rows of the fullest panel, for which all panels' markers are sized."""
        return max(panel.counts.drawn for panel in self.request.panels)

    def add_rows(
        self,
        xy: Points,
        marks: Mark | Mapping[int, Mark],
        rows: Ints,
        codes: Ints | None = None,
        **style: Any,
    ) -> PointSet:
        """Draw some `rows` of X at `xy`, in any style that the user has for them."""
        user = self.point_style(rows)
        dots = self.canvas.points(xy, marks, codes, user, crowd=self.crowd, **style)
        self.drawn.points_ += dots.artists
        return dots

    def add_test_rows(
        self,
        xy: Points,
        marks: Mark | Mapping[int, Mark],
        codes: Ints | None = None,
        **style: Any,
    ) -> None:
        """Draw the rows of `test` at `xy`, if there are any."""
        if len(xy):
            rings = self.canvas.points(xy, marks, codes, crowd=self.crowd, **style)
            self.drawn.test_points_ += rings.artists

    def draw_class(
        self, fit: Regression, color: Color, height: float, style: Style
    ) -> None:
        """Draw only the rows of a fit's own class, in its colour and at one height."""

        def raised(points: Points) -> Points:
            return np.c_[points, np.full(len(points), height)]

        is_own = fit.observed == 1
        if is_own.any():
            places = raised(fit.points[is_own])
            self.add_rows(places, Mark(color), fit.rows[is_own], once=True, **style)
            self.sentences.append("Marks at the top are the rows of each class.")
        test = raised(fit.test_points[fit.test_observed == 1])
        self.add_test_rows(test, Mark(color, hollow=True), once=True)

    def obey_limits(self) -> None:
        """Fix the limits that the call gave, as all its fits have read them."""
        fits = self.request.fits
        ends = np.array([[scale.limits for scale in fit._frame] for fit in fits])
        limits = np.c_[ends.min(axis=(0, 2)), ends.max(axis=(0, 2))]
        obey_limits(self.canvas.ax, fits.first._asked, limits.tolist())
