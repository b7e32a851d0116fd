"""From an estimator and data to a Boundary."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fitplot._inputs.calling import keeping_random_state
from fitplot._inputs.estimator import runnable, unwrap
from fitplot._inputs.plane import Plane
from fitplot._inputs.table import sample_rows
from fitplot._inputs.window import AxisView, Span, Window, make_span, make_window
from fitplot._polynomial.fit import nodes
from fitplot.boundary.classifier import Classifier, known_classes, predictor
from fitplot.boundary.data import Data, read_data
from fitplot.boundary.geometry import Geometry
from fitplot.boundary.options import Options
from fitplot.boundary.result import Boundary
from fitplot.boundary.routes import find_geometry
from fitplot.boundary.scene import Scene, compute_overlays
from fitplot.boundary.subject import Subject

_MOST_ROWS = 10_000  # that the model is asked about
_LANE = 0.07  # between the classes' rows, under the probabilities along one feature
_SAMPLE = 2000  # in their place if there are more
_GUIDES = 1000  # rows that guide the tracing, where not all of them do


def compute_boundary(
    estimator: Any,
    X: Any,
    y: Any = None,
    method: str = "contourf",
    *,
    features: Any = None,
    at: Any = None,
    projection: str | None = None,
    xlim: Any = None,
    ylim: Any = None,
    resolution: int | None = None,
    shade: bool = False,
    levels: Any = None,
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
    options = Options(
        method,
        features,
        at,
        projection,
        xlim,
        ylim,
        resolution,
        shade,
        levels,
        margins,
        errors,
    )
    return compute_in_view(estimator, X, y, options)


@keeping_random_state()
def compute_in_view(
    estimator: Any,
    X: Any,
    y: Any,
    options: Options,
    views: Sequence[AxisView] = (),
    shown: Plane | None = None,
) -> Boundary:
    """Compute a boundary for an Axes with these `views`, which may show a plane."""
    estimator = runnable(estimator)
    predictor(estimator)  # a wrong model explains more than the wrong data it implies
    data = read_data(estimator, X, y, options, shown)
    subject = _make_subject(estimator, data, _make_window(data, options, views))
    if len(data.plane.names) == 1:
        subject = _with_lanes(subject, data, options.ylim, views)
    overlays = compute_overlays(subject, data, options)
    geometry, agreement = _judged_geometry(subject, data, options)
    classes, fills = subject.classifier.classes(), options.method == "contourf"
    scene = Scene(
        data.plane, classes, fills, data.rows, data.codes(classes), **overlays
    )
    return _make_boundary(
        geometry, subject.classifier.labels, data.points, agreement, scene
    )


def _judged_geometry(
    subject: Subject, data: Data, options: Options
) -> tuple[Geometry, float]:
    """Find the regions, and the share of the rows that lie in their prediction's."""
    in_view = data.rows[subject.window.contains(data.placed_points)]
    are_few = len(in_view) <= _MOST_ROWS
    asks_all = data.plane.is_whole and are_few
    rows = in_view if asks_all else sample_rows(in_view, _GUIDES)
    geometry, codes, holds_all = find_geometry(
        subject, data.points[rows], options.method, options.resolution
    )
    if not asks_all:  # other rows than those that have guided it, which flatter it
        rows = in_view if are_few else sample_rows(in_view, _SAMPLE, seed=1)
        codes = _real_codes(subject, data, rows)
    elif holds_all and len(rows):
        return geometry, 1.0
    else:
        geometry = geometry.holding(subject, data.points[rows], codes)
    return geometry, geometry.agreement(subject, data.points[rows], codes)


def _real_codes(subject: Subject, data: Data, rows: np.ndarray) -> np.ndarray:
    classifier = subject.classifier
    return (
        classifier.read(data.answers(classifier.predict, rows)) if len(rows) else rows
    )


def _make_window(data: Data, options: Options, views: Sequence[AxisView]) -> Window:
    """Frame the data. With one feature, the height is settled later."""
    points = data.placed_points[:, : len(data.plane.names)]
    window = make_window(points, (options.xlim, options.ylim), views)
    return Window((*window.spans, Span(0.0, 1.0))[:2])


def _with_lanes(
    subject: Subject, data: Data, ylim: Any, views: Sequence[AxisView]
) -> Subject:
    """With one feature, put each class's rows at a height, and frame those heights."""
    classes, has_curves = subject.classifier.classes(), subject.classifier.probability
    heights = np.arange(len(classes), dtype=float)
    if has_curves and len(classes) > 2:
        heights = -_LANE * (heights + 1)
    limits = (
        (heights.min() - _LANE, 1 + _LANE) if has_curves else (-0.5, heights[-1] + 0.5)
    )
    codes = data.codes(classes)
    data.points[:, 1] = np.append(heights, heights.mean())[
        -1 if codes is None else codes
    ]
    view = AxisView(fixed=(views[1].fixed if views else None) or limits)
    height = make_span(data.points[:, 1], ylim, view, "y")
    return replace(subject, window=Window((subject.window.spans[0], height)))


def _make_subject(estimator: Any, data: Data, window: Window) -> Subject:
    """Settle how to read the model, from its answers in the window and at the rows."""
    predict = predictor(estimator)
    if (known := known_classes(estimator)) and unwrap(estimator).is_familiar:
        answers = np.array(known, dtype=object)  # a library's predict returns these
    else:
        with window.blamed():
            answers = data.plane.evaluate(predict, nodes(window.limits))
        # Rows out of view tell of classes out of view, if the model can answer there.
        with suppress(Exception), np.errstate(all="ignore"):
            at_rows = data.answers(predict, sample_rows(data.rows, _SAMPLE))
            answers = np.concatenate([answers, at_rows])
    return Subject(Classifier(estimator, data.labels, answers), data.plane, window)


def _make_boundary(
    geometry: Geometry,
    labels: list[Any],
    points: np.ndarray,
    agreement: float,
    scene: Scene,
) -> Boundary:
    def rank(code: int) -> int:
        return scene.classes.index(labels[code])

    tiling, rule = geometry.tiling, geometry.rule
    codes = sorted(tiling.regions, key=rank)
    pairs = sorted(tiling.borders, key=lambda pair: sorted(map(rank, pair)))
    regions = geometry.to_data([tiling.regions[code] for code in codes])
    borders = geometry.to_data([tiling.borders[pair] for pair in pairs])
    ordered = (sorted(pair, key=rank) for pair in pairs)
    return Boundary(
        regions={labels[code]: v for code, v in zip(codes, regions, strict=True)},
        borders={
            (labels[a], labels[b]): v
            for (a, b), v in zip(ordered, borders, strict=True)
        },
        xlim=geometry.window.spans[0].limits,
        ylim=geometry.window.spans[1].limits,
        points=points,
        held=dict(scene.plane.held),
        agreement=agreement,
        exact=geometry.exact,
        polynomial=rule.between(0, 1).terms()
        if rule and len(rule.codes) == 2
        else None,
        _scene=scene,
        _rule=rule,
        _rule_labels=[labels[code] for code in rule.codes] if rule else [],
        _no_equation=geometry.no_equation,
    )
