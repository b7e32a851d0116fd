"""Labelled rows with their scores, from a model, a function, an array or folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from fitplot._core.data import Data, check_length
from fitplot._core.labels import as_vector, encode, listing
from fitplot._core.messages import warn
from fitplot._core.model import Model
from fitplot._core.model.matching import with_classes
from fitplot._core.model.scores import (
    ResponseMethod,
    Scores,
    ask_on_copy,
    ask_scores,
    logit_differences,
    unsaturated,
)
from fitplot._core.types import Array, Bools, Ints, Label, Rows, Vector
from fitplot.curves.kind import C, Kind
from fitplot.curves.sample import Sample

Tested = Sequence[tuple[Model, Rows]]  # estimators, each with its test rows


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """One model's scores for the rows that count: those whose weight is not zero."""

    data: Data
    values: Array
    classes: list[Label]  # one for each column; empty for a vector
    pos_label: Label | None  # None asks for every class against the rest
    predicted: Array | None  # only for mark="model"
    sign: int  # that turns the values, so that high ones point to the class
    positions: Array | slice  # of these rows among those of the call
    folds: Ints | None = None  # in which each row was tested, from 1

    def sample(self, label: Label) -> Sample:
        """One class against the rest."""
        data, values = self.data, self.values
        if label not in data.labels:
            raise ValueError(
                f"pos_label must be one of the labels in {data.y_name}: "
                f"{listing(data.labels)}. Got {label!r}."
            )
        scores = values[:, self.classes.index(label)] if self.classes else values
        is_positive = data.codes == data.labels.index(label)
        groups = None if data.groups is None else data.units
        return Sample(self._turned(scores), is_positive, data.weights, label, groups)

    def micro_sample(self) -> Sample:
        """Every pair of a row and a class counts as a row, in that row's group."""
        n_classes, weights = len(self.classes), self.data.weights
        is_positive = self.data.codes_in(self.classes)[:, None] == np.arange(n_classes)
        weights = None if weights is None else np.repeat(weights, n_classes)
        scores, groups = self.values.ravel(), np.repeat(self.data.units, n_classes)
        return Sample(self._turned(scores), is_positive.ravel(), weights, None, groups)

    def _turned(self, scores: Array) -> Array:
        """Copy the scores, which the user may go on to change."""
        if self.sign > 0:
            return scores.copy()
        return -scores if scores.dtype.kind == "f" else -scores.astype(np.int64)

    def split(self, subgroups: Mapping[str, Bools]) -> dict[str, Self]:
        """The rows of each subgroup; with none, all rows under an empty name."""
        return {
            name: self._part(mask[self.positions], f"in the subgroup {name!r}")
            for name, mask in subgroups.items()
        } or {"": self}

    def split_folds(self) -> dict[int, Self]:
        folds = np.asarray(self.folds)
        return {k: self._part(folds == k, f"in fold {k}") for k in np.unique(folds)}

    def fold_sizes(self) -> Ints:
        """Count each fold's rows by class, or as positive and negative."""
        codes, labels = self.data.codes, self.data.labels
        if self.pos_label in labels:
            codes = (codes == labels.index(self.pos_label)).astype(int)
        folds = np.unique(np.asarray(self.folds), return_inverse=True)[1]
        sizes = np.zeros((folds.max() + 1, codes.max() + 1), dtype=int)
        np.add.at(sizes, (folds, codes), 1)
        return sizes

    def _part(self, mask: Bools, where: str) -> Self:
        data = replace(self.data, X=None, y_name=f"{self.data.y_name} {where}")
        data = _counted_rows(data.take(np.flatnonzero(mask)))[0]
        predicted = None if self.predicted is None else self.predicted[mask]
        folds = None if self.folds is None else self.folds[mask]
        return replace(
            self, data=data, values=self.values[mask], predicted=predicted, folds=folds
        )

    def predicted_as(self, label: Label | None) -> Bools:
        """Flag the rows that the model's own `predict` gives to a class."""
        if self.predicted is None or label is None:
            raise ValueError(
                "mark='model' needs an estimator with a predict method, and the curve "
                "of one class (pos_label=...). Or pass a threshold, as in mark=0.5."
            )
        labels, codes = encode(self.predicted)
        if unknown := [found for found in labels if found not in self.classes]:
            raise ValueError(
                f"mark='model' needs predict to return one of {listing(self.classes)}. "
                f"Got {listing(unknown)}. Pass the model's threshold instead."
            )
        return np.array([found == label for found in labels])[codes]


def read_data(y: Vector, kind: Kind[C], X: Rows = None) -> Data:
    """Read the rows. Messages call the labels y beside X, and y_true beside scores."""
    y_name = "y_true" if X is None else "y"
    y = as_vector(y, y_name) if y is None else y  # None is refused, as no vector
    data = Data.read(X, y, kind.sample_weight, y_name, kind.groups)
    return replace(data, y_name=y_name)


def score_rows(
    source: Model | Vector,
    data: Data,
    kind: Kind[C],
    name: str = "y_score",
    folds: Tested = (),
) -> ScoredRows:
    """Take a model's scores, or given ones, and settle which class each is for.

    Scores that were stacked from `folds` come with the models that gave them.
    """
    counted, kept = _counted_rows(data)
    model = source if isinstance(source, Model) else None
    estimator = None if model is None or model.is_function else model
    if model is None:
        scores = Scores.read(source, name)
    else:
        scores = ask_scores(model, data.X, kind.response_method)
    check_length(scores.name, len(scores.values), data.y_name, data.n_rows)
    scores = scores._replace(values=scores.values[kept])
    _check_finite(scores)

    counted = with_classes(model, counted, kind.classes)
    values, classes = scores.values, scores.classes(model, counted, kind.sign)
    pos_label = kind.pos_label
    if pos_label is None and len(classes) <= 2:
        listed = classes if estimator and estimator.classes else counted.labels
        pos_label = listed[1] if estimator else _obvious_positive(counted)
    if kind.needs_probabilities:
        _check_probabilities(values, scores.name)
    else:
        values = logit_differences(values)
    marks_model = any(isinstance(r, str) and r == "model" for r in kind.mark_rules)
    predicted = None
    if estimator and marks_model:
        predicted = _predict(estimator, data, kept, classes)
    rows = ScoredRows(counted, values, classes, pos_label, predicted, kind.sign, kept)
    return _best_ranked(rows, [(estimator, data.X)] if estimator else folds, kind)


def score_folds(cv_results: Mapping[str, Any], data: Data, kind: Kind[C]) -> ScoredRows:
    """Score each fold's test rows with that fold's model, and stack them."""
    _check_folds(cv_results, kind)
    n_rows = data.X.shape[0] if hasattr(data.X, "shape") else len(data.X)
    check_length("y", data.n_rows, "X", n_rows)
    tests = cv_results["indices"]["test"]
    if (last := max(map(np.max, tests))) >= n_rows:
        raise ValueError(
            f"X and y must be those given to cross_validate. Got {n_rows} rows, but a "
            f"fold tests row {last}."
        )
    models = [Model(estimator) for estimator in cv_results["estimator"]]
    classes = models[0].classes
    if other := next((m.classes for m in models if m.classes != classes), None):
        raise ValueError(
            "The folds must all be trained on the same classes. Got "
            f"{listing(classes)} and {listing(other)}. Use a stratified split."
        )
    by_fold = [(m, data.take(test).X) for m, test in zip(models, tests, strict=True)]
    data = with_classes(models[0], data, kind.classes)
    classes = data.classes or classes
    if kind.pos_label is None and len(classes) == 2:
        kind = replace(kind, pos_label=classes[1])
    kind, tested = replace(kind, classes=classes), np.concatenate(tests)
    data, name = replace(data, X=None).take(tested), f"{models[0].name}'s scores"
    rows = score_rows(
        _stacked(by_fold, kind.response_method), data, kind, name, by_fold
    )
    folds = np.repeat(np.arange(len(tests)) + 1, [*map(len, tests)])
    return replace(rows, positions=tested[rows.positions], folds=folds[rows.positions])


def _stacked(tested: Tested, method: ResponseMethod) -> Array:
    return np.concatenate([ask_scores(model, X, method).values for model, X in tested])


def _best_ranked(rows: ScoredRows, tested: Tested, kind: Kind[C]) -> ScoredRows:
    """Let `decision_function` break ties, unless the call speaks of probabilities."""
    has_threshold = any(not isinstance(r, str | Mapping) for r in kind.mark_rules)
    is_free = not (kind.needs_probabilities or has_threshold)
    can_decide = tested and all(m.method("decision_function") for m, _ in tested)
    if is_free and can_decide and kind.response_method == "auto":
        true, kept = rows.data.codes_in(rows.classes), rows.positions
        values = unsaturated(
            rows.values, true, lambda: _stacked(tested, "decision_function")[kept]
        )
        rows = replace(rows, values=values)
    _warn_of_hard_labels(rows.values, rows.data.labels)
    return rows


def _counted_rows(data: Data) -> tuple[Data, Array | slice]:
    """Leave out rows of no weight. The rest need labels, of two classes or more."""
    kept: Array | slice = slice(None)
    if data.weights is not None and not data.weights.all():
        kept = np.flatnonzero(data.weights)
        data = replace(data, X=None).take(kept)
    if missing := np.count_nonzero(data.codes < 0):
        raise ValueError(
            f"{data.y_name} must have a label for every row. Got {missing} missing of "
            f"{data.n_rows}. Drop those rows."
        )
    if len(data.labels) < 2:
        got = f"only one class, {listing(data.labels)}" if data.labels else "no rows"
        among = "" if data.weights is None else " with a weight above zero"
        raise ValueError(
            f"{data.y_name} must hold at least two classes. Got {got}{among}. A curve "
            "needs positive and negative rows, which a stratified split keeps."
        )
    return data, kept


def _check_finite(scores: Scores) -> None:
    if not (finite := np.isfinite(scores.values)).all():
        missing = np.count_nonzero(np.isnan(scores.values))
        raise ValueError(
            f"{scores.name} must be finite. Got {missing} missing and "
            f"{np.count_nonzero(~finite) - missing} infinite of {finite.size} scores. "
            "Drop those rows, or give them scores."
        )


def _check_probabilities(values: Array, name: str) -> None:
    if values.min() < 0 or values.max() > 1:
        raise ValueError(
            f"{name} must be probabilities from 0 to 1. Got {values.min():.3g} to "
            f"{values.max():.3g}. Pass predict_proba's, or wrap the model in "
            "CalibratedClassifierCV."
        )


def _obvious_positive(data: Data) -> Label:
    if data.labels in ([0, 1], [-1, 1]):
        return data.labels[1]
    advice = (
        " For all classes at once, give one column of scores a class. If these are no "
        f"labels, note that {data.y_name} comes before the scores."
    )
    raise ValueError(
        "pos_label must say which class high scores point to, unless the labels are "
        f"0 and 1, -1 and 1, or booleans. Got the labels {listing(data.labels)}. Pass, "
        f"for example, pos_label={data.labels[-1]!r}.{advice * (len(data.labels) > 2)}"
    )


def _warn_of_hard_labels(values: Array, labels: list[Label]) -> None:
    """Warn where the scores hold no ranking, only each row's predicted class."""
    hard: list[float] = [-1, 0, 1]
    if values.ndim == 1:
        hard += [label for label in labels if isinstance(label, int | float)]
    # The first rows clear nearly all real scores, without a pass over the rest.
    if all(np.isin(part, hard).all() for part in (values[:64], values)):
        warn(
            "The scores are only hard labels, so the curve is straight lines through "
            "one operating point and its area understates what a ranking would give. "
            "Use predict_proba or decision_function, not predict (a fully grown tree "
            "has no other scores)."
        )


def _predict(
    model: Model, data: Data, kept: Array | slice, classes: list[Label]
) -> Array | None:
    if (answers := ask_on_copy(model, "predict", data.X)) is None:
        return None
    predicted = as_vector(answers, "predict(X)")
    check_length("predict(X)", len(predicted), data.y_name, data.n_rows)
    names = dict(zip(model.classes, classes, strict=False))  # as classes= has them
    return np.array([names.get(a, a) for a in predicted[kept].tolist()], dtype=object)


def _check_folds(cv_results: object, kind: Kind[C]) -> None:
    keys = list(cv_results) if isinstance(cv_results, Mapping) else []
    if not isinstance(cv_results, Mapping) or {"estimator", "indices"} - set(keys):
        got = f"the keys {keys}" if keys else type(cv_results).__name__
        raise ValueError(
            f"cv_results must hold 'estimator' and 'indices'. Got {got}. Pass what "
            "cross_validate(..., return_estimator=True, return_indices=True) returns."
        )
    if len(cv_results["estimator"]) < 2:
        raise ValueError(
            "cv_results must hold at least two folds. Got one. For a single test set, "
            "use from_estimator."
        )
    if (kind.band and not type(kind).band) or kind.compare:  # but not by default
        raise ValueError(
            "There is no valid confidence band or test over folds: they share training "
            "rows, so they are not independent. Their spread is drawn instead. For "
            "band or compare, use a held-out test set."
        )
    if kind.mark_rules:
        raise ValueError(
            "mark needs one model, but each fold has its own, with its own thresholds. "
            "Use from_estimator on a held-out test set."
        )
