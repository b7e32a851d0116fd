"""The display of a boundary, and the one call that makes it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Rectangle
from numpy.typing import ArrayLike

from fitplot._core.arrays import first_of
from fitplot._core.held_out import HeldOut
from fitplot._core.labels import Classes
from fitplot._core.names import by_name
from fitplot._core.options import shows_options
from fitplot._core.progress import shows_progress
from fitplot._core.prose import as_text
from fitplot._core.scale import Scale
from fitplot._core.types import (
    AskedLimits,
    At,
    Column,
    Estimator,
    Features,
    Label,
    Rows,
    Vector,
)
from fitplot._core.view.maps import Map
from fitplot._core.view.projection import AskedProjection
from fitplot._draw import axes
from fitplot._draw.axis_state import axis_states, check_scales
from fitplot._draw.canvas import Canvas
from fitplot._draw.display import Display
from fitplot._draw.limits import obey_limits
from fitplot._draw.memory import remember
from fitplot._draw.naming import Identity
from fitplot._draw.panels import check_panel_count, draw_panels
from fitplot._draw.paper import is_dark
from fitplot._draw.points import checked_point_style
from fitplot._draw.style import ByLabel, Colors, Marker, Style, checked_style
from fitplot._draw.undo import undone_if_stopped
from fitplot.boundary.agreement import UNJUDGED
from fitplot.boundary.compute import compute_for_axes
from fitplot.boundary.display import layers, regions, shading, texture, words
from fitplot.boundary.display.caption import Caption
from fitplot.boundary.display.earlier import (
    DRAWN_MODELS,
    DrawnModel,
    shown_view,
    widen_earlier,
)
from fitplot.boundary.display.looks import Palette, choose_palette
from fitplot.boundary.display.note import write_boundary_note
from fitplot.boundary.options import BoundaryOptions, RegionMethod
from fitplot.boundary.result import Boundary

_CALL = "plot_boundary(ax, estimator, X, y)"
_MOST_ENTRIES = 40  # past which a legend would be the whole figure
_MOST_GAPS = 5  # between ticks, from which no one reads a value off a map of classes


class _Choices(NamedTuple):
    """The checked keywords of `plot`, which hold for every panel."""

    palette: Palette
    titles: dict[str, str]  # escaped, by the names that the user has given
    fill: bool | None
    legend: bool | str
    note: bool
    fill_style: Style
    line_style: Style
    scatter_kwargs: Style | None


class BoundaryDisplay(Display):
    """A classifier's regions, borders and points on an Axes.

    Make one with :func:`plot_boundary` or :meth:`from_estimator`. The constructor only
    stores a result, which :meth:`plot` draws without calling the model.

    Parameters
    ----------
    boundary : Boundary, or dict of them by name
        From :func:`compute_boundary`. Several must have the same axes and rows.

    Attributes
    ----------
    boundaries : dict
        The geometry of each model, by its name.
    boundary : Boundary
        The first of those.
    ax_ : Axes
    figure_ : Figure
    regions_, hatches_ : dict
        A ``PathPatch`` for each label that is filled, or hatched. Where a fine texture
        is drawn as an image, these and ``borders_`` are empty, and set its colours.
    model_borders_ : dict
        A ``LineCollection`` for each model, by its name.
    borders_ : LineCollection
        The first of those.
    points_ : list of PathCollection
        One for each class, or several where classes overlap and are interleaved.
    test_points_ : list of PathCollection
    shade_ : ScalarMappable or None
        The scale of the shading. Given to ``figure.colorbar``, it makes a bar that
        takes the place of the default one, and of others that show probabilities.
    colorbar_ : Colorbar or None
    levels_ : list of ContourSet
    margins_ : LineCollection or None
    support_vectors_, errors_ : PathCollection or None
    curves_ : dict
        With one feature, a ``Line2D`` for each label whose probability is drawn.
    legend_ : Legend or None
    note_ : Text or None
        What is held, and how many of each model's predictions are reproduced.
    panels : dict
        On several Axes, the display of each panel, by its model's name or its level.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from sklearn.svm import SVC
    >>> from fitplot import BoundaryDisplay
    >>> X, y = make_moons(noise=0.2, random_state=0)
    >>> display = BoundaryDisplay.from_estimator(SVC().fit(X, y), X, y)
    >>> list(display.plot(hatches=True).hatches_)
    [0, 1]
    """

    def __init__(self, boundary: Boundary | Mapping[str, Boundary]) -> None:
        self._is_named = isinstance(boundary, Mapping)
        if isinstance(boundary, Boundary):
            boundary = {boundary._model.name: boundary}
        self.boundaries = dict(boundary) if isinstance(boundary, Mapping) else {}
        are_boundaries = (isinstance(own, Boundary) for own in self.boundaries.values())
        if not (self.boundaries and all(are_boundaries)):
            raise TypeError(
                "boundary must be a Boundary from compute_boundary, or a dict of them. "
                f"Got {boundary!r:.60}. To draw a model, call {_CALL}."
            )
        self._caption = Caption(self.boundaries, self.boundary._is_filled)

    @property
    def boundary(self) -> Boundary:
        """The first of ``boundaries``."""
        return first_of(self.boundaries.values())

    @shows_progress
    @undone_if_stopped
    def plot(
        self,
        ax: axes.AxesArgument = None,
        *,
        fill: bool | None = None,
        colors: Colors = None,
        markers: ByLabel[Marker] = None,
        hatches: ByLabel[str] | bool = None,
        class_names: ByLabel[str] = None,
        name: str | None = None,
        legend: bool | str = True,
        note: bool = True,
        colorbar: bool = True,
        fill_kwargs: Style | None = None,
        line_kwargs: Style | None = None,
        scatter_kwargs: Style | None = None,
    ) -> Self:
        """Draw the stored result. The keywords are those of :func:`plot_boundary`."""
        whole = self._start_plot(ax, _CALL, legend)
        check_scales(ax, self.boundary._view.scales)
        checked_point_style(scatter_kwargs, len(self.boundary.points))
        if name is not None and len(whole.boundaries) > 1:
            raise ValueError(
                f"name is for one model. Got {name!r} with by= or a dict, whose levels "
                "or keys are the names."
            )

        # Read all the styles before there is a figure, since any may be refused.
        named = whole.boundaries if name is None else {name: whole.boundary}
        is_named = whole._is_named or name is not None
        dark = is_dark(axes.first_axes(ax))
        choices = _Choices(
            palette=choose_palette(
                named.values(), dark, colors, markers, hatches, class_names
            ),
            titles={key: words.title(key, named[key]) for key in named if is_named},
            fill=fill,
            legend=legend,
            note=note,
            fill_style=checked_style(fill_kwargs, Rectangle((0, 0), 1, 1), "a region"),
            line_style=checked_style(line_kwargs, LineCollection([]), "the borders"),
            scatter_kwargs=scatter_kwargs,
        )

        if axes.is_grid(ax):
            check_panel_count(ax, len(named) if whole._is_named else 0)
            whole.boundaries = named
            return whole._draw_panels(ax, choices, colorbar)

        # A copy, since an earlier Axes may yet widen the boundaries in its own.
        self.boundaries = dict(named)
        self._draw(self._take_axes(ax), choices, [self.boundary], colorbar)
        return self

    @classmethod
    @shows_options(BoundaryOptions, plot)
    @shows_progress
    def from_estimator(
        cls,
        estimator: Estimator,
        X: Rows,
        y: Vector = None,
        *,
        ax: axes.AxesArgument = None,
        **keywords: Any,
    ) -> Self:
        """Compute and draw. The keywords are those of :func:`plot_boundary`."""
        axes.check_axes(ax, _CALL)
        if X is None:  # it may be, so that a forgotten Axes is named first
            raise TypeError(f"X is required. Got None. The call is {_CALL}.")
        options, style = BoundaryOptions.split(keywords)
        models = by_name(estimator, "estimator")
        names = [name for name in models if name is not None]
        _check_split(ax, len(names), options)
        states = axis_states(ax)
        shown = shown_view(axes.first_axes(ax))
        found = compute_for_axes([*models.values()], X, y, options, states, shown)

        first = found[0]
        levels = [as_text(own._level.value) for own in found if own._level]
        names = levels or names
        display = cls(dict(zip(names, found, strict=True)) if names else first)
        display = display.plot(ax, **style)

        limits = (options.xlim, options.ylim)
        asked = list(map(Scale.as_coordinates, first._view.scales, limits))
        obey_limits(display.ax_, asked, (first.xlim, first.ylim))
        return display

    def _sentences(self) -> list[str]:
        return self._caption.sentences()

    def _draw_panels(
        self, grid: axes.AxesGrid, choices: _Choices, colorbar: bool
    ) -> Self:
        """Give each boundary a display and an Axes; return the first display."""
        parts: dict[Label, Self] = {}
        for name, boundary in self.boundaries.items():
            _check_same_view(self.boundary, boundary, name)
            key = boundary._level.value if boundary._level else name
            parts[key] = type(self)({name: boundary})
        untitled = choices._replace(titles={})  # or the legend would repeat them

        def draw(part: Self, ax: Axes) -> None:
            # Only the panels of one model have scores that can be compared.
            owner = self if part.boundary._level else part
            part._draw(ax, untitled, owner.boundaries.values(), colorbar=False)

        def add_bar(panels: list[Axes]) -> None:
            bar = shading.draw_shade_bar([own.shade_ for own in parts.values()], panels)
            for part in parts.values():
                part.colorbar_ = bar

        titles = list(choices.titles.values())
        first = draw_panels(
            self, grid, parts, titles, draw, add_bar if colorbar else None
        )
        self._caption = replace(
            first._caption,
            boundaries=self.boundaries,
            is_thinned=any(part._caption.is_thinned for part in parts.values()),
            has_panels=True,
        )
        return first

    def _draw(
        self, ax: Axes, choices: _Choices, peers: Collection[Boundary], colorbar: bool
    ) -> None:
        """Draw on one Axes, from the bottom up. `peers` share sizes and shading."""
        boundary = self.boundary
        overlays = boundary._overlays
        palette = choices.palette
        looks = palette.of_regions(boundary)
        canvas = Canvas(ax, choices.note)
        canvas.frame((boundary.xlim, boundary.ylim), boundary._markers.xy, _MOST_GAPS)
        widen_earlier(ax, boundary._view.limits)

        # The regions: of the first model, and by default only if it is alone.
        is_alone = len(self.boundaries) == 1
        is_filled = choices.fill
        if is_filled is None:
            is_filled = boundary._is_filled and is_alone
        fill_style = choices.fill_style if is_filled else None
        line_style = choices.line_style
        is_image = is_alone and texture.suits(boundary, looks, fill_style, line_style)
        self.regions_, self.hatches_ = regions.draw_regions(
            canvas, boundary, looks, fill_style, is_image
        )
        self.shade_ = shading.draw_shading(
            canvas, boundary, peers, self.regions_, looks
        )
        self.colorbar_ = (
            shading.draw_shade_bar([self.shade_], [ax]) if colorbar else None
        )
        shading.remove_stale_bar(ax)
        layers.part_strips(canvas, boundary)
        if isinstance(boundary._view, Map) and boundary._view.is_veiled:
            line_style = layers.fade_empty_space(canvas, boundary._view) | line_style

        # The rows, and the borders over them.
        crowd = max(peer._markers.n_drawn for peer in peers)
        points, self.test_points_ = layers.draw_rows(
            canvas, boundary, palette.of_rows(boundary), choices.scatter_kwargs, crowd
        )
        self.points_ = points.artists
        self._draw_borders(canvas, choices, line_style, is_image)
        if is_image:
            image = texture.Texture(ax, boundary._shapes, self.regions_, self.borders_)
            ax.add_image(image)

        # The legend lists the classes, the models, and then the overlays.
        words.list_classes(canvas, boundary, palette, self._patches, points.by_code)
        names = words.list_models(canvas)
        crowd = crowd or len(boundary.points)
        self.levels_ = layers.draw_levels(canvas, overlays.levels or {}, looks)
        self.margins_ = layers.draw_margins(canvas, overlays.margins)
        self.support_vectors_, self.errors_ = layers.mark_rows(canvas, boundary, crowd)
        canvas.explain(self.test_points_, "Test rows")

        top = self._unexplained_top(peers)
        self.note_ = write_boundary_note(canvas, boundary, looks, names, top)
        words.name_axes(canvas, boundary, palette)
        has_room = len(palette.classes) + len(palette.groups) <= _MOST_ENTRIES
        self._legend = canvas.legend(choices.legend if has_room else False)
        self._caption = Caption(
            self.boundaries,
            is_filled=is_filled,
            is_thinned=points.n_drawn < boundary._markers.rows.size,
            class_names=palette.given_names,
        )

    @property
    def _patches(self) -> list[tuple[Label, PathPatch]]:
        """The fills and the hatches, each with its label."""
        return [*self.regions_.items(), *self.hatches_.items()]

    def _unexplained_top(self, peers: Collection[Boundary]) -> float | None:
        """Return the greatest score of a shading that no colorbar puts numbers to."""
        has_bar = self.colorbar_ or len(peers) > 1
        if not self.shade_ or self.shade_.is_probability or has_bar:
            return None
        return self.shade_.get_clim()[1]

    def _draw_borders(
        self, canvas: Canvas, choices: _Choices, style: Style, is_image: bool
    ) -> None:
        """Draw each model's borders, and along one feature its probabilities."""
        self.model_borders_: dict[str, LineCollection] = {}
        self.curves_: dict[Label, Line2D] = {}
        lanes = self.boundary._lanes
        is_alone = len(self.boundaries) == 1 and not canvas.n_looks
        patches = self._patches
        for name, boundary in self.boundaries.items():
            looks = choices.palette.of_regions(boundary)
            lines = regions.draw_borders(canvas, boundary, style, is_image)
            curves = boundary._overlays.curves
            if curves and lanes and lanes.has_curves:
                drawn = layers.draw_curves(canvas, curves, looks, lines, is_alone)
                self.curves_ = self.curves_ or drawn
            self.model_borders_[name] = lines

            canvas.add_model(lines)
            agreement = boundary._provenance.agreement if choices.note else UNJUDGED
            model = DrawnModel(
                name=name,
                boundaries=self.boundaries,
                patches=patches,
                looks=looks,
                identity=Identity(choices.titles.get(name), boundary._model),
                noted_agreement=agreement,
            )
            remember(canvas.ax, DRAWN_MODELS, lines, model)
            patches = []  # which were the first model's
        self.borders_ = first_of(self.model_borders_.values())


def _check_split(ax: axes.AxesArgument, n_named: int, options: BoundaryOptions) -> None:
    """Refuse Axes that do not suit `by`, or a dict of `n_named` models (0 if none)."""
    if options.by is not None:
        if n_named > 1:
            raise ValueError(
                f"by needs one model. Got a dict of {n_named}. Call once for each "
                "model, with a row of Axes."
            )
        if not axes.is_grid(ax):
            raise ValueError(
                f"by needs several Axes, one for each level. Got by={options.by!r:.40} "
                "and one Axes. Pass those of plt.subplots(1, n), or name one level in "
                "at."
            )
    elif axes.is_grid(ax):
        check_panel_count(ax, n_named)
    elif n_named > 1 and options.overlays:
        raise ValueError(
            "shade, levels, margins and errors show one model on an Axes. Got a dict "
            f"of {n_named}. Pass several Axes, as from plt.subplots(1, {n_named})."
        )


def _check_same_view(first: Boundary, other: Boundary, name: str) -> None:
    """Refuse a panel under whose shared labels the rows would lie elsewhere."""
    is_same = np.array_equal(first.points[:, 0], other.points[:, 0], equal_nan=True)
    if not is_same or first._view.labels != other._view.labels:
        raise ValueError(
            f"Panels must have the same axes and rows. Got others for {name!r}. Pass "
            "the dict of models to plot_boundary, which gives them one view."
        )


def plot_boundary(
    ax: axes.AxesArgument,
    estimator: Estimator,
    X: Rows = None,
    y: Vector = None,
    method: RegionMethod = "contourf",
    *,
    features: Features = None,
    at: At = None,
    by: Column | Vector = None,
    projection: AskedProjection = None,
    xlim: AskedLimits = None,
    ylim: AskedLimits = None,
    resolution: int | None = None,
    shade: bool = False,
    levels: ArrayLike | None = None,
    margins: bool = False,
    errors: bool = False,
    classes: Classes = None,
    test: HeldOut = None,
    fill: bool | None = None,
    colors: Colors = None,
    markers: ByLabel[Marker] = None,
    hatches: ByLabel[str] | bool = None,
    class_names: ByLabel[str] = None,
    name: str | None = None,
    legend: bool | str = True,
    note: bool = True,
    colorbar: bool = True,
    fill_kwargs: Style | None = None,
    line_kwargs: Style | None = None,
    scatter_kwargs: Style | None = None,
) -> BoundaryDisplay:
    """Draw the regions that a fitted classifier predicts, their borders and the data.

    Parameters
    ----------
    ax : Axes, list or array of Axes, or None
        Where to draw; ``None`` makes a figure. Its scales, labels and fixed limits
        are kept. Several Axes get a panel for each model of a dict, or each level of
        ``by``, with one view, one legend and one colorbar.
    estimator : object with ``predict``, function of ``X``, or dict of them by name
        A classifier, clusterer or outlier detector. If it returns several columns,
        the largest wins. One fractional number a row is a probability cut at 0.5 if
        all lie within [0, 1], and otherwise a score cut at 0.
        On one Axes, a dict draws each model's borders, with one set of points and no
        fill.
    X : array, nested list, sparse matrix or data frame
        Rows with all the model's features. They set the window.
    y : sequence, optional
        Labels of any type. With them, the rows are drawn as points. Without them, a
        clusterer's or an outlier detector's rows are drawn by what it predicts.
    method : {"contourf", "contour", "analytic"}, default="contourf"
        Regions and borders; borders only; or borders only that must be exact. The
        first two are also exact where the model allows it, and traced otherwise.
    features : one or two column names or positions, optional
        Draw a slice along these: numbers, dates or categories, which get a strip for
        each level. Columns that are functions of them follow, and the others are held.
    at : dict, row or "trend", optional
        Values to hold other columns at. Where the dict names a category, only its
        rows are drawn and judged. With ``"trend"``, the other numeric columns follow
        their linear trend on the plotted ones.
    by : column name or position, or a value for each row, optional
        A category, which needs several Axes. Each panel holds one level, and shows
        its rows.
    projection : {"discriminant", "pca", "tsne"} or array of shape (n, 2), optional
        The view of more than two features: a plane, a t-SNE map, or a map of the rows
        at your own coordinates. By default, the simplest view that shows the model:
        the one or two numbers of ``X``, else a plane of all its columns, else a map.
    xlim, ylim : pair of float, optional
        The window. By default it is the data, padded.
    resolution : int, optional
        Cells a side of the finest tracing lattice, at most 4096, rounded up to a power
        of two. By default 256 for smooth borders and 512 for rough ones. Exact
        borders need none, but very large forests are sampled at it, or at 1600.
    shade : bool, default=False
        Shade by the probability of the predicted class, or else by its score. Each
        model's scores have a scale of their own.
    levels : sequence of float, optional
        Probabilities at which to draw labelled lines; or scores, for a model that has
        no probabilities.
    margins : bool, default=False
        Draw a support vector machine's margins, and ring its support vectors. In
        panels, a model that lacks this, or one of the other three, is drawn without.
    errors : bool, default=False
        Cross the rows that the model gets wrong, judged on all their features.
    classes : sequence, optional
        The labels that the model's columns or codes stand for, in order. By default
        they are its ``classes_``, or the labels of ``y`` in the order that fits it.
    test : pair (X, y), optional
        More rows, which are drawn hollow. ``errors`` crosses them too.
    fill : bool, optional
        Whether to fill the regions, of the first model if there are several. By
        default ``method`` decides.
    colors, markers, hatches, class_names : sequence or dict, optional
        In class order, or by label. ``colors`` may also be a colormap, and
        ``hatches`` may be ``True``. Beside the classes of ``y``, clusters are styled
        by name, as in ``{"Cluster 0": "red"}``.
    name : str, optional
        The border's legend entry, for comparing models on one Axes.
    legend : bool or str, default=True
        Whether to draw a legend, or a matplotlib location for it. There is none past
        40 classes.
    note : bool, default=True
        Whether to state what is held, how many of the model's predictions a slice or
        projection reproduces, and that points are thinned.
    colorbar : bool, default=True
        Give ``shade=True`` a colorbar, with a stripe for each class.
    fill_kwargs, line_kwargs, scatter_kwargs : dict, optional
        For the regions' patches, the borders' ``LineCollection`` and ``scatter``.

    Returns
    -------
    BoundaryDisplay
        The artists, and the geometry as ``boundary``. Of several panels it is the
        first, and has them all in ``panels``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from fitplot import plot_boundary
    >>> X, y = load_iris(return_X_y=True)
    >>> model = KNeighborsClassifier(15).fit(X[:, 2:], y)
    >>> display = plot_boundary(None, model, X[:, 2:], y)
    >>> list(display.boundary.regions)
    [0, 1, 2]
    """
    return BoundaryDisplay.from_estimator(**locals())
