"""From an estimator and data to a Boundary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fitplot._core.data import Data
from fitplot._core.held_out import HeldOut, read_test
from fitplot._core.labels import Classes
from fitplot._core.messages import warn
from fitplot._core.model.classifier import Classifier, read_classifier, read_labelled
from fitplot._core.model.model import Model
from fitplot._core.progress import shows_progress
from fitplot._core.prose import as_text, listing
from fitplot._core.scale import FREE, AxisState
from fitplot._core.types import (
    AskedLimits,
    At,
    Estimator,
    Features,
    Rows,
    Vector,
)
from fitplot._core.view.holding import has_levels, levels_at
from fitplot._core.view.projection import AskedProjection
from fitplot._core.view.view import Values, View
from fitplot.boundary.agreement import UNJUDGED, judged_regions
from fitplot.boundary.lanes import Lanes, make_lanes
from fitplot.boundary.options import BoundaryOptions, Overlay, RegionMethod
from fitplot.boundary.overlays import compute_overlays, possible_overlays
from fitplot.boundary.result import Boundary, Provenance, Shapes
from fitplot.boundary.rows import (
    Labelling,
    PlacedRows,
    Predictions,
    group_names,
    in_lanes,
    label_rows,
    place_markers,
)
from fitplot.boundary.views import Stratum, choose_views, read_strata


class _Setting(NamedTuple):
    """What the boundaries of all the models have in common, for one stratum."""

    options: BoundaryOptions
    stratum: Stratum
    view: View
    sets: list[PlacedRows]  # X, and any test rows
    lanes: Lanes | None  # along one feature
    named_levels: Values  # the categories that `at` names, by column
    is_view_ours: bool  # neither the user nor an earlier call has chosen it


@shows_progress
def compute_boundary(
    estimator: Estimator,
    X: Rows,
    y: Vector = None,
    method: RegionMethod = "contourf",
    *,
    features: Features = None,
    at: At = None,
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
    >>> from fitplot import compute_boundary
    >>> X, y = load_iris(return_X_y=True)
    >>> tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X[:, 2:], y)
    >>> boundary = compute_boundary(tree, X[:, 2:], y)
    >>> list(boundary.borders), boundary.exact
    ([(0, 1), (1, 2)], True)
    """
    options, _ = BoundaryOptions.split(locals())
    if isinstance(estimator, Mapping):
        raise TypeError(
            "estimator must be one model here. Got a dict. Call compute_boundary for "
            "each, or pass the dict to plot_boundary."
        )
    return compute_for_axes([estimator], X, y, options)[0]


def compute_for_axes(
    estimators: Sequence[Estimator],
    X: Rows,
    y: Vector,
    options: BoundaryOptions,
    states: Sequence[AxisState] = (FREE, FREE),
    shown: View | None = None,
) -> list[Boundary]:
    """Compute a boundary for each model, or each level of `by`, in one view and window.

    `states` are those of the Axes' x and y, where a view may be `shown` already.
    """
    inputs = [_read(estimator, X, y, options.classes) for estimator in estimators]
    # The view is the first model's, unless it leaves out columns that another needs.
    inputs_by_use = sorted(inputs, key=_n_unused_columns)
    model, data = inputs_by_use[0]
    named_levels = levels_at(model, data.X, options.at)
    strata = read_strata(data.X, named_levels, options)
    views = choose_views(inputs_by_use, strata, options, shown)

    first_view = views[0]
    sets = _place_rows(model, data, first_view, options)
    train, *test = sets
    placed = np.vstack([rows.points[rows.placed] for rows in sets])
    view = first_view.framed(placed, (options.xlim, options.ylim), states)

    classifiers = [_classifier(*own, view, train) for own in inputs]
    overlays = possible_overlays(classifiers, data, options)
    labellings = label_rows(classifiers, view, sets)

    # A single feature leaves y free, for probabilities or the classes' names.
    scales = view.scales
    lanes = None
    if view.has_one_feature:
        n_lanes = max(len(labelling.labels) for labelling in labellings)
        framed = [replace(own, scales=scales) for own in views]
        lanes = make_lanes(classifiers, framed, n_lanes, options.ylim, states[1])
        scales = (*scales, lanes.scale)

    is_view_ours = options.features is None and options.projection is None and not shown
    boundaries: list[Boundary] = []
    for stratum, own_view in zip(strata, views, strict=True):
        levels = named_levels | stratum.held
        own_sets = [train.showing(stratum.has_row)]
        own_sets += [rows.showing(has_levels(rows.data.X, levels)) for rows in test]
        own_view = replace(own_view, scales=scales)
        setting = _Setting(
            options, stratum, own_view, own_sets, lanes, named_levels, is_view_ours
        )
        compute = partial(_boundary, setting)
        boundaries += map(compute, classifiers, labellings, overlays)
    if is_view_ours:
        _warn_of_lost_classes(boundaries)
    return boundaries


def _read(
    estimator: Estimator, X: Rows, y: Vector, classes: Classes
) -> tuple[Model, Data]:
    """Wrap a model and its rows. Refuse a regressor and a continuous y."""
    model = Model(estimator)
    if model.estimator_type == "regressor":
        raise TypeError(
            f"estimator must predict classes. Got the regressor {model.name}. Use "
            "plot_regression to draw its fit."
        )
    return model, read_labelled(model, Data.read(model.read_table(X), y), classes)


def _n_unused_columns(inputs: tuple[Model, Data]) -> int:
    model, data = inputs
    return len(model.unused_columns(data.X))


def _place_rows(
    model: Model, data: Data, view: View, options: BoundaryOptions
) -> list[PlacedRows]:
    """Place the rows of X in the view, and then the test rows, if there are any."""
    train = PlacedRows.locate(view, data)
    held_out = read_test(options.test, model, data.X)
    if held_out is None:
        return [train]
    labelled = read_labelled(model, held_out, options.classes)
    return [train, PlacedRows.locate(view, labelled)]


def _classifier(model: Model, data: Data, view: View, rows: PlacedRows) -> Classifier:
    """Read a model's answers as classes, from those at the rows and over the window."""
    in_view = np.flatnonzero(view.contains(rows.points))
    in_window = partial(view.evaluate_unit, model.predict)
    return read_classifier(model, data, rows.placed, in_view, view.floats, in_window)


def _boundary(
    setting: _Setting,
    classifier: Classifier,
    labelling: Labelling,
    possible: list[Overlay],
) -> Boundary:
    """Compute the boundary of one model, for the rows of one stratum."""
    options, stratum, view, sets, lanes, named_levels, is_view_ours = setting
    model = classifier.model
    markers = place_markers(view, sets, labelling, lanes)
    if lanes:
        sets = in_lanes(sets, labelling, lanes)

    train, *test = (Predictions(classifier, view, rows) for rows in sets)
    partition, agreement = judged_regions(train, options)
    overlays = compute_overlays(train, test, possible, options.sorted_levels)

    # Only now are all the labels known, since a function lists none beforehand.
    classes = list(dict.fromkeys([*classifier.classes(), *sets[-1].data.labels]))
    shares = agreement.by_label
    by = {view.template.keys[j]: value for j, value in stratum.held.items()}
    polynomial = None
    if partition.rule and len(partition.rule.codes) == 2:
        polynomial = partition.rule.between(0, 1).terms()
    is_plane = view.is_affine and not view.has_one_feature
    x_scale, y_scale = view.scales
    return Boundary(
        xlim=x_scale.limits,
        ylim=y_scale.limits,
        points=train.rows.points,
        held=by | view.held,
        agreement=agreement.overall,
        class_agreement={label: shares[label] for label in classes if label in shares},
        exact=partition.exact,
        polynomial=polynomial,
        _shapes=Shapes(partition, classifier.labels, classes),
        _view=view,
        _markers=markers,
        _lanes=lanes,
        _model=model.description,
        _groups=group_names(classifier),
        _is_clustering=classifier.has_own_labels and model.is_clusterer,
        _level=stratum.level,
        _overlays=overlays,
        _provenance=Provenance(
            remarks=_remarks(classifier, options),
            agreement=agreement if shares and not view.is_whole else UNJUDGED,
            n_rows=train.rows.shown.size,
            named_levels=[
                f"{view.template.name(j)} = {as_text(level)}"
                for j, level in named_levels.items()
            ],
            n_missing=sum(rows.n_missing for rows in sets),
            n_beyond=sum(rows.n_beyond(view) for rows in sets),
            is_view_ours=is_view_ours,
        ),
        _is_filled=options.method == "contourf" or options.shade,
        _is_rule_global=is_plane and not options.needs_scores and model.is_polynomial,
    )


def _remarks(classifier: Classifier, options: BoundaryOptions) -> list[str]:
    """Say how the model is read, and where a wrapper cuts its probability or score."""
    remarks = classifier.remarks
    threshold = classifier.model.threshold
    if threshold is not None:
        what = "probability" if threshold.is_probability else "score"
        remarks.append(f"The border lies at a {what} of {threshold.value:.3g}.")
    if options.errors and classifier.outlier_labels:
        rarer = as_text(classifier.outlier_labels[0])
        remarks.append(
            f"Outliers are taken to be the rarer label of y, {rarer} (inferred from "
            "the rows)."
        )
    return remarks


def _warn_of_lost_classes(boundaries: list[Boundary]) -> None:
    """Warn once, of the first boundary whose view does not show some class."""
    for boundary in boundaries:
        lost = boundary._provenance.agreement.lost
        if lost:
            warn(
                f"The default view loses the class(es) {listing(lost)}: it reproduces "
                f"under half of those predictions of {boundary._model.name}. Pass "
                "features=[a, b] with the columns that matter most, and at= with "
                "values of the others at which they occur; or try another view, with "
                "projection='discriminant', 'pca' or 'tsne'."
            )
            return
