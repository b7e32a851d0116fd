"""What is computed besides the regions: shading, levels, margins and marked rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from fitplot._core.data import Data
from fitplot._core.model.classifier import Classifier
from fitplot._core.model.model import Model, pairs
from fitplot._core.model.probabilities import as_columns
from fitplot._core.prose import listing
from fitplot._core.scale import Scale
from fitplot._core.types import Array, Ask, Floats, Ints, Label, Points, Rows
from fitplot._core.view.view import View
from fitplot.boundary.options import BoundaryOptions, Overlay
from fitplot.boundary.regions.grid import level_lines
from fitplot.boundary.rows import PlacedRows, Predictions

_GRID_NODES = 129  # a side
_CURVE_NODES = 2049  # enough to show a step as a step
_FINGERPRINT = 3  # random projections of a row, which two rows will not share by chance
_ROUNDING = 30  # times the rows' precision, which the model's own steps may add up to
_LEAST_TOLERANCE = 1e-10  # for the rounding of the projection itself

# By class and then by level: the lines on which that class has that value.
Contours = dict[Label, dict[float, list[Points]]]


class ValueGrid(NamedTuple):
    """A probability or a score for each class, at the nodes of a grid."""

    x: Floats
    y: Floats
    values: dict[Label, Floats]  # each indexed [x, y]
    is_probability: bool

    @property
    def drawn_labels(self) -> list[Label]:
        """The labels that get a line: of two, the second says it all."""
        labels = list(self.values)
        return labels[1:] if len(labels) == 2 else labels

    @property
    def greatest(self) -> float:
        return float(np.nanmax(list(self.values.values())))


@dataclass
class Overlays:
    """Plain data, each part None unless it was asked for and the model has it."""

    quantity: Literal["probability", "score"] = "score"  # of the shading and the levels
    shading: ValueGrid | None = None
    curves: ValueGrid | None = None  # probabilities along a single feature
    levels: Contours | None = None
    margins: Contours | None = None
    support_rows: Ints | None = None  # None too if X has none of them
    error_rows: Ints | None = None  # test rows are numbered on from those of X


@dataclass(frozen=True)
class Confidence:
    """A number for each class over the window. All its uses share one grid.

    A "margin" is zero on its class's own border; scores count only by comparison.
    """

    classifier: Classifier
    view: View
    function: Ask
    kind: Literal["probability", "score", "margin"]

    def on_grid(self, *shape: int) -> ValueGrid:
        """Return the values on a grid with so many nodes along x and y."""
        stops = [np.linspace(0, 1, n) for n in shape]
        nodes = np.reshape(np.meshgrid(*stops, indexing="ij"), (2, -1)).T
        values = {label: own.reshape(shape) for label, own in self._at(nodes).items()}
        x, y = map(Scale.to_data, self.view.scales, stops)
        return ValueGrid(x, y, values, self.kind == "probability")

    def shading(self) -> ValueGrid:
        """Return the values over the window; of several scores, each one's lead."""
        values = self._grid.values
        if self.kind == "score" and len(values) > 2:
            *_, runner_up, best = np.sort([*values.values()], axis=0)
            values = {
                label: own - np.where(own == best, runner_up, best)
                for label, own in values.items()
            }
        return self._grid._replace(values=values)

    def contours(self, levels: list[float]) -> Contours:
        """Trace the levels of each class, or of the second if there are two."""
        return {
            label: {level: self._lines(label, level) for level in levels}
            for label in self._grid.drawn_labels
        }

    @cached_property
    def _grid(self) -> ValueGrid:
        return self.on_grid(_GRID_NODES, _GRID_NODES)

    def _at(self, unit: Points) -> dict[Label, Floats]:
        """Return each class's values (m,) at points (m, 2) of the unit square."""
        values = self.view.evaluate_unit(self.function, unit)
        if self.kind == "score" and values.shape[1:] == (2,):
            values = np.diff(values)
        columns = as_columns(values.astype(float), self.kind == "probability").T
        codes = self.classifier.column_codes(len(columns))
        labels = self.classifier.labels
        return {labels[code]: own for code, own in zip(codes, columns, strict=True)}

    def _lines(self, label: Label, level: float) -> list[Points]:
        """Trace one level of one class, in the units of the axes."""
        values = self._grid.values[label]
        lines = level_lines(lambda unit: self._at(unit)[label], values, level)
        return [self.view.to_data(line) for line in lines]


def possible_overlays(
    classifiers: list[Classifier], data: Data, options: BoundaryOptions
) -> list[list[Overlay]]:
    """List those asked for that each model can have. Refuse one that none can."""
    asked = options.overlays
    for keyword in asked:
        reasons = [_why_not(keyword, own, data, options) for own in classifiers]
        if all(reasons):
            raise ValueError(reasons[0])
    return [
        [keyword for keyword in asked if not _why_not(keyword, own, data, options)]
        for own in classifiers
    ]


def _why_not(
    keyword: Overlay, classifier: Classifier, data: Data, options: BoundaryOptions
) -> str:
    """Say why a model cannot have an overlay, or return "" if it can."""
    model = classifier.model
    has_only_labels = not (classifier.probability or classifier.score)
    needs_more = (
        f"needs probabilities or scores. Got {model.name}, which has neither "
        "predict_proba nor decision_function."
    )
    match keyword:
        case "shade" if has_only_labels:
            return f"shade=True {needs_more}"
        case "levels" if has_only_labels:
            return f"levels {needs_more}"
        case "levels" if classifier.probability:
            if not all(0 < level < 1 for level in options.sorted_levels):
                return (
                    f"levels must be probabilities between 0 and 1, since {model.name} "
                    f"gives probabilities. Got {options.levels!r}. Pass a list such as "
                    "[0.1, 0.9]."
                )
        case "margins" if not (model.has_margin and classifier.score):
            return (
                f"margins=True needs a support vector machine. Got {model.name}. Use "
                "levels= instead."
            )
        case "errors" if data.y is None:
            return "errors=True needs the true labels. Got y=None. Pass y."
        case "errors" if not _predicts_labels(classifier, data.labels):
            return (
                "errors=True needs a model that predicts the labels of y. Got "
                f"{model.name}, whose labels {listing(classifier.labels)} do not stand "
                f"for {listing(data.labels)}. If they do, pass classes= in that order."
            )
    return ""


def _predicts_labels(classifier: Classifier, labels: list[Label]) -> bool:
    """Whether its answers can be compared with these labels of y."""
    if not classifier.has_own_labels:
        return not set(labels).isdisjoint(classifier.labels)
    if classifier.model.is_detector:
        return bool(classifier.outlier_labels) or set(labels) <= set(classifier.labels)
    return False  # a cluster's number is arbitrary


def compute_overlays(
    train: Predictions,
    test: list[Predictions],
    possible: list[Overlay],
    levels: list[float],
) -> Overlays:
    """Compute the `possible` overlays, and the probabilities along a single feature."""
    classifier = train.classifier
    view = train.view
    found = Overlays()
    score = confidence = _scores(classifier, view)
    if classifier.probability:
        found.quantity = "probability"
        confidence = Confidence(classifier, view, classifier.probability, "probability")
        if view.has_one_feature:
            found.curves = confidence.on_grid(_CURVE_NODES, 1)

    for keyword in possible:
        match keyword:
            case "shade" if confidence:
                found.shading = confidence.shading()
            case "levels" if confidence:
                found.levels = confidence.contours(levels)
            case "margins" if score:
                if classifier.model.classes:  # a one-class machine has no margin
                    sides = [1.0] if score.kind == "margin" else [-1.0, 1.0]
                    found.margins = score.contours(sides)
                found.support_rows = _support_rows(classifier.model, view, train.rows)
            case "errors":
                later = (train.rows.data.n_rows + _error_rows(own) for own in test)
                found.error_rows = np.concatenate([_error_rows(train), *later])
    return found


def _scores(classifier: Classifier, view: View) -> Confidence | None:
    """Return the model's scores. Where pairs vote, a class's is its least lead."""
    by_pair = classifier.model.pairwise_scores
    if by_pair is None:
        function = classifier.score
        return Confidence(classifier, view, function, "score") if function else None

    n_classes = len(classifier.model.classes)
    first, second = np.transpose(pairs(n_classes))

    def least_leads(rows: Rows) -> Floats:
        for_second = by_pair(rows).T
        # Indexed [class, rival, row]. No class is its own rival.
        leads = np.full((n_classes, n_classes, for_second.shape[1]), np.inf)
        leads[second, first] = for_second
        leads[first, second] = -for_second
        return leads.min(axis=1).T

    return Confidence(classifier, view, least_leads, "margin")


def _support_rows(model: Model, view: View, train: PlacedRows) -> Ints | None:
    """Find the support vectors among the rows by value: X may not be the training set.

    A random projection to a few numbers identifies a row, however wide it is.
    """
    vectors = model.support_vectors
    if vectors is None:
        return None

    # Weigh each column by its size, so that all count alike.
    if sparse.issparse(vectors):
        centre = np.zeros(1)
        sizes = np.ravel(abs(vectors).max(axis=0).toarray())
    else:
        centre = vectors.mean(axis=0)
        sizes = np.ptp(vectors, axis=0)
    sizes = np.where(sizes, sizes, 1)
    directions = np.random.default_rng(0).normal(size=(len(sizes), _FINGERPRINT))
    weights = directions / sizes[:, None]

    def project(seen: Array | sparse.sparray) -> Floats:
        if sparse.issparse(seen):
            return seen @ weights
        return (np.asarray(seen, float) - centre) @ weights

    rows = train.shown
    projected = train.data.X.evaluate(lambda part: project(model.transform(part)), rows)
    distances = KDTree(project(vectors)).query(projected)[0]
    rounding = _ROUNDING * view.epsilon * (1 + np.abs(centre) / sizes)
    matches = rows[distances < _LEAST_TOLERANCE + np.linalg.norm(rounding)]
    return matches if matches.size else None


def _error_rows(predictions: Predictions) -> Ints:
    """Find the labelled rows that the model gets wrong, given all their features."""
    rows = predictions.rows.shown
    predicted = predictions.of(rows)
    classifier = predictions.classifier
    labels = classifier.outlier_labels or classifier.labels  # of y, for each code
    true = predictions.rows.data.codes_in(labels)[rows]
    return rows[(true != predicted) & (true != -1)]
