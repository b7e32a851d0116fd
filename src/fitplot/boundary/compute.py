"""From an estimator and data to a Boundary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fitplot._core.data import Data
from fitplot._core.labels import listing
from fitplot._core.model import Model
from fitplot._core.model.classifier import MOST_LABELS, Classifier, known_classes
from fitplot._core.options import BaseOptions
from fitplot._core.sampling import sample_rows
from fitplot._core.scale import FREE, AxisState, Scale
from fitplot._core.types import (
    AskedLimits,
    At,
    Estimator,
    Features,
    Floats,
    Ints,
    Points,
    Rows,
    Vector,
)
from fitplot._core.view import View, placed_rows
from fitplot._core.view.projection import Projection, choose_projection
from fitplot._core.view.slicing import choose_slice, make_slice
from fitplot.boundary import overlays
from fitplot.boundary.regions import MOST_RESOLUTION, Partition, find_regions
from fitplot.boundary.result import Boundary

Method = Literal["contourf", "contour", "analytic"]
ProjectionName = Literal["discriminant", "pca", None]

_MOST_ROWS = 10_000  # that the model is asked about
_JUDGED_ROWS = 2000  # that stand for them if there are more
_GUIDING_ROWS = 1000  # that guide the tracing, where not all of them do
_MOST_FRACTIONAL_LABELS = 20
_LANE = 0.07  # between the classes' rows, under the probabilities along one feature


@dataclass(frozen=True)
class Options(BaseOptions):
    """The keywords of `plot_boundary` that say what to compute."""

    method: Method = "contourf"
    features: Features = None
    at: At = None
    projection: ProjectionName = None
    xlim: AskedLimits = None
    ylim: AskedLimits = None
    resolution: int | None = None
    shade: bool = False
    levels: ArrayLike | None = None
    margins: bool = False
    errors: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.projection and self.features is not None:
            raise ValueError(
                "features and projection both choose the axes. Got "
                f"{self.features!r} and {self.projection!r}. Pass one of them."
            )
        cells = MOST_RESOLUTION if self.resolution is None else self.resolution
        if not isinstance(cells, int | np.integer) or not 2 <= cells <= MOST_RESOLUTION:
            raise ValueError(
                f"resolution must be a whole number from 2 to {MOST_RESOLUTION}, or "
                f"None to let the model decide. Got {cells!r}. For finer detail, "
                "narrow xlim and ylim."
            )
        levels = np.asarray([] if self.levels is None else self.levels)
        if levels.dtype.kind not in "if" or not ((levels > 0) & (levels < 1)).all():
            raise ValueError(
                f"levels must be probabilities between 0 and 1. Got {self.levels!r}. "
                "Pass a list such as [0.1, 0.9]."
            )


def compute_boundary(
    estimator: Estimator,
    X: Rows,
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
) -> Boundary:
    """Compute a classifier's regions and borders, without drawing them.

    The arguments are those of :func:`plot_boundary` that say what to compute.

    Returns
    -------
    Boundary
        The geometry, which :class:`BoundaryDisplay` can draw later.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X[:, 2:], y)
    >>> boundary = compute_boundary(tree, X[:, 2:], y)
    >>> list(boundary.borders), boundary.exact
    ([(0, 1), (1, 2)], True)
    """
    return compute_for_axes(estimator, X, y, Options.split(locals())[0])


def compute_for_axes(
    estimator: Estimator,
    X: Rows,
    y: Vector,
    options: Options,
    states: Sequence[AxisState] = (FREE, FREE),
    shown: View | None = None,
) -> Boundary:
    """Compute for an Axes in these `states`, where a view may be `shown` already."""
    model, data = _read(estimator, X, y)
    view = _choose_view(model, data, options, shown)
    points = view.locate(data.X)
    rows = placed_rows(points, view.names)
    placed = points if len(rows) == len(points) else points[rows]
    view = view.framed(placed, (options.xlim, options.ylim), states)
    classifier = Classifier.sampled(model, view, data, rows)
    if len(view.names) == 1:
        heights, scale = _lanes(classifier, data, options.ylim, states[1])
        view = replace(view, scales=(*view.scales, scale))
        points = np.column_stack([points, heights])
    extras = _overlays(classifier, view, data, rows, options)
    partition, agreement = _judged_regions(classifier, view, data, points, options)

    # The codes are in the order in which the labels were met; users get class order.
    labels, classes, rule = classifier.labels, classifier.classes(), partition.rule
    ranks = [classes.index(label) for label in labels]
    regions = {ranks[code]: region for code, region in partition.regions.items()}
    borders = {
        tuple(sorted([ranks[a], ranks[b]])): border
        for (a, b), border in partition.borders.items()
    }
    scored = [labels[code] for code in rule.codes] if rule else []
    return Boundary(
        regions={classes[k]: regions[k] for k in sorted(regions)},
        borders={(classes[a], classes[b]): borders[a, b] for a, b in sorted(borders)},
        xlim=view.scales[0].limits,
        ylim=view.scales[1].limits,
        points=points,
        held=dict(view.held),
        agreement=agreement,
        exact=partition.exact,
        polynomial=rule.between(0, 1).terms() if rule and len(scored) == 2 else None,
        _view=view,
        _classes=classes,
        _codes=None if y is None else data.codes_in(classes),
        _is_filled=options.method == "contourf" or options.shade,
        _overlays=extras,
        _rule=rule,
        _rule_labels=scored,
        _no_equation=partition.no_equation,
    )


def _read(estimator: Estimator, X: Rows, y: Vector) -> tuple[Model, Data]:
    """Refuse a regressor, a continuous y, and labels that are not the model's."""
    model = Model(estimator)
    if model.kind == "regressor":
        raise TypeError(
            f"estimator must predict classes. Got the regressor {model.name}. Use "
            "plot_regression to draw its fit."
        )
    data, known = Data.read(model.read_table(X), y), known_classes(model)
    unknown = set(data.labels) - set(known)
    if model.classes and len(unknown) == len(data.labels) == len(known) > 1:
        raise ValueError(
            f"y must use the model's labels, {listing(known)}. Got "
            f"{listing(data.labels)}. Pass y as it was in the fit, and name the "
            "classes with class_names=."
        )
    is_fractional = any(isinstance(label, float) and label % 1 for label in unknown)
    most = _MOST_FRACTIONAL_LABELS if is_fractional else max(100, data.n_rows // 3)
    if len(unknown) > min(most, MOST_LABELS):
        raise ValueError(
            f"y must hold class labels. Got {len(unknown)} different values that the "
            "model does not list as classes. For a continuous target, use "
            "plot_regression."
        )
    return model, data


def _choose_view(
    model: Model, data: Data, options: Options, shown: View | None
) -> View:
    """Slice or project, keeping every row where an earlier model has put it."""
    table, features, at, kind = data.X, options.features, options.at, options.projection
    if shown is None or list(shown.template.keys) != list(table.keys):
        view = None if kind else choose_slice(model, table, features, at)
        return view or choose_projection(model, data, kind, at)
    if isinstance(shown, Projection):
        if kind in (None, shown.kind) and features is None and at is None:
            return shown
    elif kind is None:
        view = None if features is None else choose_slice(model, table, features, at)
        if view is None or view.names == shown.names:
            return view or make_slice(table, shown.columns[: len(shown.names)], at)
    raise ValueError(
        f"ax already shows X along {listing(shown.names)}. Got features={features!r}, "
        f"projection={kind!r} and at={at!r}, which would put its rows elsewhere. Leave "
        "those out, or use another Axes."
    )


def _lanes(
    classifier: Classifier, data: Data, ylim: AskedLimits, state: AxisState
) -> tuple[Floats, Scale]:
    """Along one feature, give each class's rows a height, and frame those heights."""
    classes, has_curves = classifier.classes(), classifier.probability is not None
    lanes = np.arange(len(classes), dtype=float)
    if has_curves and len(classes) > 2:
        lanes = -_LANE * (lanes + 1)
    limits = (lanes.min() - _LANE, 1 + _LANE) if has_curves else (-0.5, lanes[-1] + 0.5)
    heights = np.append(lanes, lanes.mean())[data.codes_in(classes)]  # -1: no label
    return heights, Scale().framed(heights, ylim, AxisState(state.fixed or limits), "y")


def _overlays(
    classifier: Classifier, view: View, data: Data, rows: Ints, options: Options
) -> overlays.Overlays:
    """Compute what was asked for besides the regions."""
    model, found = classifier.model, overlays.Overlays()
    probability = overlays.probabilities(classifier, view)
    score = overlays.scores(classifier, view)
    if options.shade:
        found.shading = overlays.shading(model, probability or score)
    if options.levels is not None:
        found.levels = overlays.probability_lines(model, probability, options.levels)
    if options.margins:
        found.margins = overlays.margin_lines(model, score)
        found.support_rows = overlays.support_rows(model, view, data, rows)
    if options.errors:
        found.error_rows = overlays.error_rows(classifier, view, data, rows)
    if len(view.names) == 1 and probability:
        found.curves = probability.along_x()
    return found


def _judged_regions(
    classifier: Classifier, view: View, data: Data, points: Points, options: Options
) -> tuple[Partition, float]:
    """Find the regions, and the share of rows that lie in that of their prediction."""
    in_view = np.flatnonzero(view.contains(points))
    are_few = len(in_view) <= _MOST_ROWS
    all_guide = view.is_whole and are_few
    rows = in_view if all_guide else sample_rows(in_view, _GUIDING_ROWS)
    partition = find_regions(
        classifier,
        view,
        points[rows],
        options.method,
        options.resolution,
    )
    codes = partition.codes
    if not all_guide:  # another sample, since the guiding rows would flatter it
        rows = in_view if are_few else sample_rows(in_view, _JUDGED_ROWS, seed=1)
        codes = classifier.codes_of(view, data.X, rows)
    holds = partition.holds(points[rows], codes)
    return partition, float(holds.mean()) if len(rows) else np.nan
