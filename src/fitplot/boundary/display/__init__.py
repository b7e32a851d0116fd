"""The display of a boundary, and the one call that makes it."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from fitplot._core.options import shows_options
from fitplot._core.types import AskedLimits, At, Estimator, Features, Ints, Rows, Vector
from fitplot._draw import axes
from fitplot._draw.canvas import Canvas, shown_view
from fitplot._draw.legend import check_legend
from fitplot._draw.points import Mark, checked_point_style
from fitplot._draw.style import Marker, Style, checked_style, tint
from fitplot._draw.text import legend_label, with_math
from fitplot.boundary.compute import Method, Options, ProjectionName, compute_for_axes
from fitplot.boundary.display import layers
from fitplot.boundary.display.looks import (
    UNLABELLED,
    ByClass,
    Colors,
    Looks,
    choose_looks,
)
from fitplot.boundary.result import Boundary

_CALL = "plot_boundary(ax, estimator, X, y)"
_MOST_ENTRIES = 40  # past which a legend would be the whole figure
_MOST_GAPS = 5  # between ticks, from which no one reads a value off a map of classes


class BoundaryDisplay:
    """A classifier's regions, borders and points on an Axes.

    Make one with :func:`plot_boundary` or :meth:`from_estimator`. The constructor only
    stores a result, which :meth:`plot` draws without calling the model.

    Parameters
    ----------
    boundary : Boundary
        From :func:`compute_boundary`.

    Attributes
    ----------
    boundary : Boundary
        The geometry.
    ax_ : Axes
    figure_ : Figure
    regions_, hatches_ : dict
        A ``PathPatch`` for each label that is filled, or hatched.
    borders_ : LineCollection
    points_ : list of PathCollection
        One for each class, or several where classes overlap and are interleaved.
    shade_ : ScalarMappable or None
        The scale of the shading, for ``figure.colorbar``.
    levels_ : list of ContourSet
    margins_ : LineCollection or None
    support_vectors_, errors_ : PathCollection or None
    curves_ : dict
        With one feature, a ``Line2D`` for each label whose probability is drawn.
    legend_ : Legend or None
    note_ : Text or None
        The line that says what is held, and the agreement.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from sklearn.svm import SVC
    >>> X, y = make_moons(noise=0.2, random_state=0)
    >>> display = BoundaryDisplay.from_estimator(SVC().fit(X, y), X, y)
    >>> list(display.plot(hatches=True).hatches_)
    [0, 1]
    """

    def __init__(self, boundary: Boundary) -> None:
        self.boundary = boundary

    def plot(
        self,
        ax: Axes | None = None,
        *,
        fill: bool | None = None,
        colors: Colors = None,
        markers: ByClass[Marker] = None,
        hatches: ByClass[str] | bool = None,
        class_names: ByClass[str] = None,
        name: str | None = None,
        legend: bool | str = True,
        note: bool = True,
        fill_kwargs: Style | None = None,
        line_kwargs: Style | None = None,
        scatter_kwargs: Style | None = None,
    ) -> Self:
        """Draw the stored result. The keywords are those of :func:`plot_boundary`."""
        boundary, view = self.boundary, self.boundary._view
        axes.check_axes(ax, _CALL)
        check_legend(legend)
        looks = choose_looks(
            boundary._classes, axes.is_dark(ax), colors, markers, hatches, class_names
        )
        rows = np.flatnonzero(~np.isnan(boundary.points.sum(axis=1)))
        fill_style = checked_style(fill_kwargs, Rectangle((0, 0), 1, 1), "a region")
        line_style = checked_style(line_kwargs, LineCollection([]), "the borders")
        point_style = checked_point_style(scatter_kwargs, len(boundary.points), rows)
        label = None if name is None else legend_label(with_math(name))

        self.ax_ = axes.get_axes(ax)
        self.figure_ = self.ax_.get_figure(root=True)
        canvas, limits = Canvas(self.ax_), (boundary.xlim, boundary.ylim)
        canvas.frame(limits, boundary.points, _MOST_GAPS)
        is_filled = boundary._is_filled if fill is None else fill
        self._draw_regions(canvas, looks, fill_style if is_filled else None)
        points = self._draw_points(canvas, looks, rows, point_style)
        self.borders_ = canvas.borders(boundary.borders.values(), limits, line_style)
        canvas.add_model(self.borders_, view)
        self._draw_overlays(canvas, looks)
        self._add_entries(canvas, looks, points, label)
        layers.name_axes(canvas, boundary, looks)
        self.note_ = layers.write_note(canvas, boundary, name) if note else None
        self.legend_ = canvas.legend(len(looks) <= _MOST_ENTRIES and legend)
        return self

    @classmethod
    @shows_options(Options, plot)
    def from_estimator(
        cls,
        estimator: Estimator,
        X: Rows,
        y: Vector = None,
        *,
        ax: Axes | None = None,
        **keywords: Any,
    ) -> Self:
        """Compute and draw. The keywords are those of :func:`plot_boundary`."""
        axes.check_axes(ax, _CALL)
        options, style = Options.split(keywords)
        states, shown = axes.axis_states(ax), shown_view(ax)
        boundary = compute_for_axes(estimator, X, y, options, states, shown)
        display = cls(boundary).plot(ax, **style)
        asked, limits = (options.xlim, options.ylim), (boundary.xlim, boundary.ylim)
        axes.obey_limits(display.ax_, asked, limits)
        return display

    def _draw_regions(self, canvas: Canvas, looks: Looks, fill: Style | None) -> None:
        self.regions_, self.hatches_ = {}, {}
        for label, region in self.boundary.regions.items():
            look = looks[label]
            if fill is not None:
                self.regions_[label] = canvas.region(region, look.color, fill)
            if look.hatch:
                self.hatches_[label] = canvas.hatch(region, look.color, look.hatch)

    def _draw_points(
        self, canvas: Canvas, looks: Looks, rows: Ints, style: Style
    ) -> dict[int, PathCollection]:
        """Draw the rows if they have labels; return an artist for each class's code."""
        self.points_: list[PathCollection] = []
        if (codes := self.boundary._codes) is None:
            return {}
        # A darker rim keeps light colours visible on their own tint, and in grey.
        marks = {
            code: Mark(look.color, look.marker, tint(look.color, canvas.ink, 0.55))
            for code, look in [*enumerate(looks.values()), (-1, UNLABELLED)]
        }
        xy = self.boundary.points[rows]
        drawn = canvas.points(xy, marks, codes[rows], style, over_frame=True)
        self.points_ = drawn.artists
        return drawn.by_code

    def _draw_overlays(self, canvas: Canvas, looks: Looks) -> None:
        boundary, overlays = self.boundary, self.boundary._overlays
        self.shade_ = self.margins_ = self.support_vectors_ = self.errors_ = None
        self.curves_ = {}
        if (grid := overlays.shading) and self.regions_:
            self.shade_ = layers.draw_shading(canvas, grid, self.regions_, looks)
        if overlays.curves:
            # Borders of the colour "none" have no colours at all.
            color: Any = next(iter(self.borders_.get_edgecolor()), canvas.ink)
            self.curves_ = layers.draw_curves(canvas, overlays.curves, looks, color)
        self.levels_ = layers.draw_levels(canvas, overlays.levels or {}, looks)
        if overlays.margins:
            self.margins_ = layers.draw_margins(canvas, overlays.margins)
        if (rows := overlays.support_rows) is not None and len(rows):
            ring = Mark(canvas.ink, hollow=True, size=1.9)
            self.support_vectors_ = layers.mark_rows(canvas, boundary, rows, ring)
        if (rows := overlays.error_rows) is not None:
            cross = Mark(canvas.ink, "x", size=1.7)
            self.errors_ = layers.mark_rows(canvas, boundary, rows, cross)

    def _add_entries(
        self,
        canvas: Canvas,
        looks: Looks,
        points: dict[int, PathCollection],
        name: str | None,
    ) -> None:
        """List each class once, with its fill, hatch and marker; and then the rest."""
        classes = [*enumerate(looks.items()), (-1, (None, UNLABELLED))]
        for code, (label, look) in classes:
            parts = self.regions_.get(label), self.hatches_.get(label), points.get(code)
            if key := [part for part in parts if part]:
                artist, topic = points.get(code, key[0]), f"class: {look.name}"
                canvas.entry(artist, legend_label(look.name), *key, topic=topic)
        for other, text in (
            (self.borders_, name),
            (self.margins_, "margin"),
            (self.support_vectors_, "support vector"),
            (self.errors_, "misclassified"),
        ):
            if other and text:
                canvas.entry(other, text, topic=text)


def plot_boundary(
    ax: Axes | None,
    estimator: Estimator,
    X: Rows = None,
    y: Vector = None,
    method: Method = "contourf",
    *,
    features: Features = None,
    at: At = None,
    projection: ProjectionName = None,
    xlim: AskedLimits = None,
    ylim: AskedLimits = None,
    resolution: int | None = None,
    shade: bool = False,
    levels: ArrayLike | None = None,
    margins: bool = False,
    errors: bool = False,
    fill: bool | None = None,
    colors: Colors = None,
    markers: ByClass[Marker] = None,
    hatches: ByClass[str] | bool = None,
    class_names: ByClass[str] = None,
    name: str | None = None,
    legend: bool | str = True,
    note: bool = True,
    fill_kwargs: Style | None = None,
    line_kwargs: Style | None = None,
    scatter_kwargs: Style | None = None,
) -> BoundaryDisplay:
    """Draw the regions that a fitted classifier predicts, their borders and the data.

    Parameters
    ----------
    ax : Axes or None
        Where to draw; ``None`` makes a figure. Its scales, labels and fixed limits
        are kept.
    estimator : object with ``predict``, or function of ``X``
        A classifier, clusterer or outlier detector. If it returns several columns,
        the largest wins. One fractional number a row is a probability cut at 0.5 if
        all lie within [0, 1], and otherwise a score cut at 0.
    X : array, nested list, sparse matrix or data frame
        Rows with all the model's features. They set the window.
    y : sequence, optional
        Labels of any type. With them, the rows are drawn as points.
    method : {"contourf", "contour", "analytic"}, default="contourf"
        Regions and borders; borders only; or borders only that must be exact. The
        first two are also exact where the model allows it, and traced otherwise.
    features : one or two column names or positions, optional
        Draw a slice along these. Columns that are products of their powers follow
        them, and the others are held at a median or the commonest category.
    at : dict or row, optional
        Values to hold other columns at.
    projection : {"discriminant", "pca"}, optional
        The plane for more than two features. By default, the one that agrees best
        with the model.
    xlim, ylim : pair of float, optional
        The window. By default it is the data, padded.
    resolution : int, optional
        Cells a side of the finest tracing lattice, at most 4096, rounded up to a power
        of two. By default 256 for smooth borders and 512 for rough ones. Exact
        borders need none.
    shade : bool, default=False
        Shade by the probability of the predicted class, or else by its score.
    levels : sequence of float, optional
        Probabilities at which to draw labelled lines.
    margins : bool, default=False
        Draw a support vector machine's margins, and ring its support vectors.
    errors : bool, default=False
        Cross the rows that the model gets wrong, judged on all their features.
    fill : bool, optional
        Whether to fill the regions. By default ``method`` decides.
    colors, markers, hatches, class_names : sequence or dict, optional
        In class order, or by label. ``colors`` may also be a colormap, and
        ``hatches`` may be ``True``.
    name : str, optional
        The border's legend entry, for comparing models on one Axes.
    legend : bool or str, default=True
        Whether to draw a legend, or a matplotlib location for it. There is none past
        40 classes.
    note : bool, default=True
        Whether a slice or projection states what is held and how well it agrees.
    fill_kwargs, line_kwargs, scatter_kwargs : dict, optional
        For the regions' patches, the borders' ``LineCollection`` and ``scatter``.

    Returns
    -------
    BoundaryDisplay
        The artists, and the geometry as ``boundary``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = KNeighborsClassifier(15).fit(X[:, 2:], y)
    >>> display = plot_boundary(None, model, X[:, 2:], y)
    >>> list(display.boundary.regions)
    [0, 1, 2]
    """
    axes.check_axes(ax, _CALL)
    if X is None:  # it has a default only so that a forgotten Axes is named first
        raise TypeError(f"X is required. Got None. The call is {_CALL}.")
    return BoundaryDisplay.from_estimator(**locals())
