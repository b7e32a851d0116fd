"""The display object of a boundary."""

from collections.abc import Iterator
from typing import Any, Self

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.patches import Rectangle

from fitplot._drawing.axes import check_flat_axes, get_axes
from fitplot._drawing.entries import Entry, add_entries
from fitplot._drawing.legend import show_legend
from fitplot._drawing.paths import region_paths
from fitplot._drawing.shortcuts import add
from fitplot._drawing.text import legend_label, purposeful
from fitplot._drawing.view import obey_limits, read_views, show_window
from fitplot._inputs.checks import split_options
from fitplot.boundary import display_captions as captions
from fitplot.boundary import display_layers as layers
from fitplot.boundary import display_shading as shading
from fitplot.boundary.compute import compute_in_view
from fitplot.boundary.display_looks import UNLABELLED, Look, choose_looks
from fitplot.boundary.options import Options
from fitplot.boundary.result import Boundary

CALL = "plot_boundary(ax, estimator, X, y)"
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

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any = None,
        *,
        ax: Axes | None = None,
        **keywords: Any,
    ) -> Self:
        """Compute and draw. The keywords are those of :func:`plot_boundary`."""
        check_flat_axes(ax, CALL)
        options, keywords = split_options(Options, keywords)
        boundary = compute_in_view(
            estimator, X, y, options, read_views(ax), layers.shown_plane(ax)
        )
        display = cls(boundary).plot(ax, **keywords)
        obey_limits(
            display.ax_, (options.xlim, options.ylim), (boundary.xlim, boundary.ylim)
        )
        return display

    def plot(
        self,
        ax: Axes | None = None,
        *,
        fill: bool | None = None,
        colors: Any = None,
        markers: Any = None,
        hatches: Any = None,
        class_names: Any = None,
        name: str | None = None,
        legend: bool = True,
        note: bool = True,
        fill_kwargs: dict[str, Any] | None = None,
        line_kwargs: dict[str, Any] | None = None,
        scatter_kwargs: dict[str, Any] | None = None,
    ) -> Self:
        """Draw the stored result. The keywords are those of :func:`plot_boundary`."""
        check_flat_axes(ax, CALL)
        boundary, scene = self.boundary, self.boundary._scene
        chosen = choose_looks(ax, scene.classes, colors, markers, hatches, class_names)
        layers.check_styles(boundary, fill_kwargs, line_kwargs, scatter_kwargs)
        label = None if name is None else legend_label(purposeful(name))
        looks = dict(zip(scene.classes, chosen, strict=True))
        self.ax_ = ax = get_axes(ax)
        self.figure_ = ax.get_figure(root=True)
        self.borders_ = layers.make_borders(ax, boundary, line_kwargs)
        is_filled = (scene.fills or scene.shading is not None) if fill is None else fill
        keys = self._draw_regions(looks, is_filled, fill_kwargs)
        anchor = ax.add_artist(Artist())  # holds the window's edges against margins
        show_window(
            ax, anchor, (boundary.xlim, boundary.ylim), boundary.points, _MOST_GAPS
        )
        points = layers.draw_points(ax, boundary, chosen, scatter_kwargs)
        add(ax, self.borders_)  # last, also in legends
        self.points_ = [artist for _, artist in points]
        self._draw_overlays(looks)
        entries = *self._class_entries(looks, keys, points), *self._other_entries(label)
        add_entries(ax, entries)
        captions.label_boundary_axes(ax, boundary, looks)
        self.note_ = captions.write_note(ax, boundary, name) if note else None
        self.legend_ = (
            show_legend(ax) if legend and len(looks) <= _MOST_ENTRIES else None
        )
        return self

    def _draw_regions(
        self, looks: dict[Any, Look], is_filled: bool, user: dict[str, Any] | None
    ) -> dict[Any, list[Artist]]:
        """Draw the fills and the hatches; return a sample of them for each class."""
        self.regions_: dict[Any, Any] = {}
        self.hatches_: dict[Any, Any] = {}
        keys: dict[Any, list[Artist]] = {label: [] for label in looks}
        regions = self.boundary.regions
        for label, path in zip(regions, region_paths([*regions.values()]), strict=True):
            look = looks[label]
            for is_wanted, drawn, style in (
                (is_filled, self.regions_, layers.fill_style(self.ax_, look, user)),
                (look.hatch, self.hatches_, layers.hatch_style(self.ax_, look)),
            ):
                if is_wanted:
                    drawn[label] = layers.draw_region(self.ax_, path, style)
                    keys[label].append(Rectangle((0, 0), 1, 1, **style))
            if look.hatch:  # an outline, or a few strokes would pass for a line's key
                keys[label][-1].set(linewidth=0.4)
        return keys

    def _draw_overlays(self, looks: dict[Any, Look]) -> None:
        ax, boundary, scene = self.ax_, self.boundary, self.boundary._scene
        self.shade_ = self.margins_ = self.support_vectors_ = self.errors_ = None
        if scene.shading and self.regions_:
            self.shade_ = shading.draw_shading(ax, scene.shading, self.regions_, looks)
        self.curves_ = (
            shading.draw_profile(ax, scene.profile, looks, self.borders_)
            if scene.profile
            else {}
        )
        self.levels_ = shading.draw_levels(ax, scene.levels, looks)
        if scene.margins:
            self.margins_ = shading.draw_margins(ax, scene.margins)
        if scene.support_rows is not None and len(scene.support_rows):
            self.support_vectors_ = layers.draw_marks(
                ax, boundary, scene.support_rows, "o", 1.9
            )
        if scene.error_rows is not None:
            self.errors_ = layers.draw_marks(ax, boundary, scene.error_rows, "x", 1.7)

    def _class_entries(
        self,
        looks: dict[Any, Look],
        keys: dict[Any, list[Artist]],
        points: list[tuple[int, PathCollection]],
    ) -> Iterator[Entry]:
        """Give each class one entry, in class order whatever the order of drawing."""
        markers = dict(reversed(points))
        entries = [*enumerate(looks.items()), (-1, (None, UNLABELLED))]
        for code, (label, look) in entries:
            layers_ = [
                *keys.get(label, ()),
                *([markers[code]] if code in markers else ()),
            ]
            if layers_:
                artist = (
                    markers.get(code)
                    or self.regions_.get(label)
                    or self.hatches_[label]
                )
                yield artist, look.name, layers_

    def _other_entries(self, border_label: str | None) -> Iterator[Entry]:
        for artist, label in (
            (self.borders_, border_label),
            (self.margins_, "margin"),
            (self.support_vectors_, "support vector"),
            (self.errors_, "misclassified"),
        ):
            if artist and label:
                yield artist, label, [artist]
