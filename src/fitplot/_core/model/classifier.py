"""A model's answers as classes, probabilities and scores, for pictures of X."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fitplot._core.arrays import look_up
from fitplot._core.data import Data
from fitplot._core.labels import Classes, sort_labels
from fitplot._core.model import matching
from fitplot._core.model.forms import FEW_VALUES, OneNumber, enlist, recognise
from fitplot._core.model.model import Model
from fitplot._core.model.probabilities import from_logits, without_overshoot
from fitplot._core.model.probing import attempt
from fitplot._core.prose import listing
from fitplot._core.sampling import spread
from fitplot._core.types import Array, Ask, Ints, Label, Points

_MOST_LABELS = 500  # that a model may return without listing them in classes_
_USUAL_LABELS = 100  # more are classes only if each has a few rows
_ROWS_A_LABEL = 3
_PROBES = 610  # a Fibonacci number, for an even lattice over the window


class Classifier:
    """A model's answers as codes, which are positions in `labels`.

    Two things are settled once, from a sample of `output` that starts with that at
    `rows`: its `form`, and `names`, the label that each of the form's answers stands
    for. A single score points to `pos_label`, if that is given.

    `labels` grows whenever a function gives an answer that it has not given before.
    """

    def __init__(
        self,
        model: Model,
        data: Data,
        rows: Ints,
        output: Array,
        pos_label: Label | None = None,
    ) -> None:
        self.model = model
        self.known = model.known_answers
        # Clusters, or inliers and outliers, are classes only if the user says so.
        is_labeller = model.is_clusterer or model.is_detector
        self.has_own_labels = is_labeller and not data.classes
        self._y_labels = [] if self.has_own_labels else data.labels
        # What a detector's -1 and 1 stand for in y, where its errors are asked for.
        self.outlier_labels: list[Label] = []
        if self.has_own_labels and model.is_detector:
            self.outlier_labels = matching.outlier_labels(data)

        self.form = recognise(model, data, rows, output, is_risk=pos_label is not None)
        self.guessed = ""  # a sentence on how its answers were matched to y, if unsure
        self.names = self._match(output[: len(rows)], data, rows, pos_label)

        # The labels whose order the user or the model has given.
        self._ordered = data.classes or (self.known if self.names == self.known else [])
        self.labels = list(self.names if self.known or data.classes else data.labels)
        self._codes(self.names)  # adds any that y lacks

    @property
    def remarks(self) -> list[str]:
        """Sentences for a caption: the model's limits, and how its answers are read."""
        sentences = [*self.model.remarks, self.form.describe(), self.guessed]
        return list(filter(None, sentences))

    def read(self, output: Array) -> Ints:
        """Turn the model's output into codes, with -1 where it gave no answer."""
        positions = self.form.decide(output)
        unforeseen = self.form.answers[len(self.names) :]  # which stand for themselves
        return look_up(self._codes([*self.names, *unforeseen]), positions)

    def column_codes(self, n_columns: int) -> Ints:
        """Return the code of the class that each column of scores stands for."""
        for labels in self.names, sort_labels({*self._y_labels, *self.names}):
            if len(labels) == n_columns:
                return self._codes(labels)
        return self._codes(list(range(n_columns)))

    def classes(self) -> list[Label]:
        """List every label: the model's own in its order, and then any others."""
        others = {*self.labels, *self._y_labels} - set(self._ordered)
        return [*self._ordered, *sort_labels(others)]

    @property
    def probability(self) -> Ask | None:
        """The function that gives probabilities, if there is one."""
        model = self.model
        if self.form.are_logits:
            return lambda rows: from_logits(model.predict(rows))
        ask = model.method("predict_proba")
        if self.form.is_probability:
            ask = ask or model.predict
        elif self.form.is_scored and self.known:
            # `predict` gives raw scores despite `classes_`, so `predict_proba` does.
            return None
        if ask is None:
            return None
        return lambda rows: without_overshoot(np.asarray(ask(rows)))

    @property
    def score(self) -> Ask | None:
        """The function that gives unbounded scores, zero on the border, if any does."""
        if self.form.is_unbounded:
            return lambda rows: np.asarray(self.model.predict(rows)) - self.form.cut
        return self.model.method("decision_function")

    def _match(
        self, output: Array, data: Data, rows: Ints, pos_label: Label | None
    ) -> list[Label]:
        """Return the label of each of the form's answers, given `output` at `rows`."""
        model = self.model
        form = self.form
        answers = list(form.answers)
        if self.has_own_labels:
            return answers
        self._check_count(data)

        # By convention, a network's single output is for the label 1.
        is_for_one = model.is_network and data.labels in matching.BINARY_CODES
        is_open = isinstance(form, OneNumber) and not (model.classes or is_for_one)
        high = pos_label if is_open else None
        plain = matching.plain_reading(data, answers, bool(model.classes), high)
        if not plain.is_guess:
            return plain.labels

        # Only now may the rows have a say.
        leanings = form.lean(output, data.codes[rows])
        names = matching.best_classes(plain.labels, leanings, data, rows)
        if names == model.classes:
            _check_shared(names, data.labels)
        if names != answers:
            self.guessed = matching.describe_guess(form.subject, plain.labels, names)
        return names

    def _check_count(self, data: Data) -> None:
        """Refuse `classes`, or a y, that cannot name each of the answers."""
        own = self.form.answers
        labels = data.labels
        is_scored = self.form.is_scored and not self.known
        if data.classes:
            matching.check_count(data.classes, len(own), "estimator")
        elif is_scored and len(labels) < len(own) and set(labels) - set(own):
            raise ValueError(
                f"y must have each of the {len(own)} classes that are scored, to tell "
                f"which is which. Got {listing(labels)}. Pass classes=[...]."
            )

    def _codes(self, labels: list[Label]) -> Ints:
        """Return the position of each label in `self.labels`, adding any new ones."""
        codes = enlist(self.labels, labels)
        if len(self.labels) > len(self.known) + _MOST_LABELS:
            raise ValueError(
                f"estimator must predict at most {_MOST_LABELS} different labels. Got "
                f"{len(self.labels)}. For a regressor, use plot_regression."
            )
        return codes


def read_labelled(model: Model, data: Data, classes: Classes) -> Data:
    """Read `classes` and rows with no label, and refuse a y that holds no classes."""
    if model.is_semi_supervised and -1 in data.labels:
        y = np.asarray(data.y)
        data = replace(data, y=np.where(y == -1, np.array(None), y))
    data = matching.with_classes(model, data, classes)

    # Many labels that the model does not list, or some fractions, mean a continuous y.
    unknown = set(data.labels) - set(data.classes or model.known_answers)
    most = np.clip(data.n_rows // _ROWS_A_LABEL, _USUAL_LABELS, _MOST_LABELS)
    if any(isinstance(label, float) and label % 1 for label in unknown):
        most = FEW_VALUES
    if len(unknown) > most:
        raise ValueError(
            f"y must hold class labels. Got {len(unknown)} different values that the "
            "model does not list as classes. For a continuous target, use "
            "plot_regression with a regressor."
        )
    return data


def read_classifier(
    model: Model,
    data: Data,
    rows: Ints,
    in_view: Ints,
    floats: list[int],
    ask_window: Callable[[Points], Array],
) -> Classifier:
    """Settle the reading from answers at some `rows`, and all over a window.

    `in_view` are those of the rows that lie in the window, and `floats` the columns
    that vary over it. `ask_window` predicts at points of its unit square.
    """
    # A known library's answers need no sample. But with an objective of the user's,
    # LightGBM predicts raw scores.
    is_custom = callable(model.final_parameters.get("objective"))
    known = model.known_answers
    is_matched = not model.classes or set(data.labels) <= set(known)
    if model.follows_conventions and known and is_matched and not is_custom:
        return Classifier(model, data, rows[:0], np.array(known, dtype=object))

    # Scores are most extreme at the edges, so points are denser there.
    towards_edges = (1 - np.cos(np.pi * spread(_PROBES))) / 2
    in_window = ask_window(towards_edges)

    def predict(chosen: Ints) -> Array:
        return data.X.evaluate(model.predict, chosen, floats)

    # Rows out of view count too, so that no zoom changes the reading. But the window
    # may have been narrowed because the model has no answer for them.
    chosen = matching.judging_rows(data, rows)
    at_rows = attempt(predict, chosen)
    if at_rows is None:
        chosen = matching.judging_rows(data, in_view)
        at_rows = predict(chosen) if len(chosen) else in_window[:0]
    return Classifier(model, data, chosen, np.concatenate([at_rows, in_window]))


def _check_shared(own: list[Label], labels: list[Label]) -> None:
    """Refuse `labels` of y that have none of the model's `own`, or count from 1."""
    n = len(own)
    is_shifted = own == [*range(n)] and labels == [*range(1, n + 1)]
    if is_shifted or set(own).isdisjoint(labels):
        raise ValueError(
            f"y must use the model's labels, {listing(own)}. Got {listing(labels)}, "
            "and the rows do not show which is which. Pass y as it was in the fit, or "
            "classes=[...] with its label for each."
        )
