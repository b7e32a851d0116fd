"""Reading what a model returns as classes, probabilities and scores."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, Self

import numpy as np

from fitplot._core.data import Data
from fitplot._core.labels import Classes, encode, listing, sort_labels
from fitplot._core.model import Model, several_outputs
from fitplot._core.model.matching import (
    best_classes,
    check_count,
    has_rare_label,
    judging_rows,
    plain_classes,
    with_classes,
)
from fitplot._core.model.scores import are_probabilities, squeezed
from fitplot._core.sampling import spread
from fitplot._core.table import Table
from fitplot._core.types import Array, Ask, Floats, Ints, Label, Points
from fitplot._core.view import View

_MOST_LABELS = 500  # that a model may return without listing them in classes_
_FEW_VALUES = 20
_PROBES = 610  # all over the window, whose answers show what the model returns
_TWO_VALUES: list[list[Label]] = [[0, 1], [-1, 1]]  # a sigmoid's ends, or a sign's


def read_labelled(model: Model, data: Data, classes: Classes) -> Data:
    """Read `classes`, and refuse a y that holds no class labels."""
    data = with_classes(model, data, classes)
    unknown = set(data.labels) - set(data.classes or _own_classes(model))
    is_fractional = any(isinstance(label, float) and label % 1 for label in unknown)
    most = _FEW_VALUES if is_fractional else max(100, data.n_rows // 3)
    if len(unknown) > min(most, _MOST_LABELS):
        raise ValueError(
            f"y must hold class labels. Got {len(unknown)} different values that the "
            "model does not list as classes. For a continuous target, use "
            "plot_regression with a regressor."
        )
    return data


class Classifier:
    """A model's answers as codes, which are positions in `labels`.

    Two things are settled once, from a sample of `answers` that starts with those at
    `rows`. The first is their form: labels, a column for each class (the largest
    wins), or one number that is cut in two. That gives the model's own few answers,
    such as False and True. The second is `names`: the label that each stands for.
    One number is presumed to point to `pos_label`, or else to the second label.
    """

    def __init__(
        self,
        model: Model,
        data: Data,
        rows: Ints,
        answers: Array,
        pos_label: Label | None = None,
    ) -> None:
        self.model, self._y_labels, self._pos_label = model, data.labels, pos_label
        self.known = _own_classes(model)
        self._cut, self._is_probability, self._is_saturated = 0.0, False, False
        answers = squeezed(answers)
        self.output, self._own = self._recognise(answers, data)
        if self.output == "number" and not self._is_probability and not self.known:
            self._cut = _better_cut(answers[: len(rows)], data, rows) or self._cut
        self.names = self._name(answers[: len(rows)], data, rows)
        self._listed = data.classes or (self.known if self.names == self._own else [])
        is_listed = self.known or data.classes
        self.labels = list(self.names if is_listed else data.labels)
        self._add(self.names)

    @classmethod
    def sampled(cls, model: Model, view: View, data: Data, rows: Ints) -> Self:
        """Settle the reading from answers at some rows, and all over the window."""
        own = model.classes if data.labels else _own_classes(model)
        # With an objective of the user's, LightGBM predicts raw scores.
        is_custom = any(k == "objective" and callable(v) for k, v in model.parameters)
        is_shared = own and set(data.labels) <= set(own)
        if is_shared and model.follows_conventions and not is_custom:
            return cls(model, data, rows[:0], np.array(own, dtype=object))
        towards_edges = (1 - np.cos(np.pi * spread(_PROBES))) / 2
        answers = view.evaluate(model.predict, view.to_data(towards_edges))
        chosen, rows = judging_rows(data, rows), rows[:0]
        # The model may have no answer at rows that are out of view.
        with suppress(Exception), np.errstate(all="ignore"):
            at_rows = view.answers(model.predict, data.X, chosen)
            answers, rows = np.concatenate([at_rows, answers]), chosen
        return cls(model, data, rows, answers)

    @classmethod
    def at_rows(
        cls, model: Model, data: Data, rows: Ints, pos_label: Label | None = None
    ) -> Self:
        """Settle the reading from the answers at some of these rows."""
        rows = judging_rows(data, rows)
        return cls(model, data, rows, data.X.evaluate(model.predict, rows), pos_label)

    def codes_at(self, view: View, points: Points) -> Ints:
        """Predict at points in the units of the axes."""
        if not len(points):
            return np.empty(0, dtype=np.intp)
        codes = self.read(view.evaluate(self.model.predict, points))
        if (codes < 0).any():
            x, y = points[codes.argmin()]
            raise ValueError(
                "estimator must give every point of the window a class. Got NaN or "
                f"None at ({x:.6g}, {y:.6g}) in {view.window}. Pass limits within "
                "which the model is defined."
            )
        return codes

    def codes_of(self, view: View, table: Table, rows: Ints) -> Ints:
        """Predict real rows, not their places in the picture; -1 where it cannot."""
        if not len(rows):
            return rows
        return self.read(view.answers(self.model.predict, table, rows))

    def read(self, output: Array) -> Ints:
        """Turn the model's answers into codes, with -1 where it gave none."""
        found, positions = self._decide(squeezed(output))
        names = dict(zip(self._own, self.names, strict=True))
        return np.append(self._add(names.get(a, a) for a in found), -1)[positions]

    def column_codes(self, n_columns: int) -> Ints:
        """Return the code of the class that each column of scores stands for."""
        choices = self.names, sort_labels({*self._y_labels, *self.names})
        fitting = (labels for labels in choices if len(labels) == n_columns)
        return self._add(next(fitting, range(n_columns)))

    def classes(self) -> list[Label]:
        """List every label: the model's own in its order, and then any others."""
        others = {*self.labels, *self._y_labels} - set(self._listed)
        return [*self._listed, *sort_labels(others)]

    @property
    def probability(self) -> Ask | None:
        """The function that gives probabilities, if there is one."""
        if self._is_probability:
            return self.model.method("predict_proba") or self.model.predict
        # Where `predict` gives raw scores despite `classes_`, so does `predict_proba`.
        is_raw = self.known and self.output != "labels"
        return None if is_raw else self.model.method("predict_proba")

    @property
    def score(self) -> Ask | None:
        """The function that gives unbounded scores, zero on the border, if any does."""
        if self.output == "labels" or self._is_probability or self._is_saturated:
            return self.model.method("decision_function")
        return lambda rows: np.asarray(self.model.predict(rows)) - self._cut

    def _decide(self, output: Array) -> tuple[list[Label], Ints]:
        """List the model's own answers, and find each row's among them (-1 if none)."""
        if (output.ndim > 1) != (self.output == "columns"):
            raise several_outputs()
        if self.output == "labels":
            return encode(output)
        if self.output == "columns":
            has_nan = np.isnan(output).any(axis=1)
            return self._own, np.where(has_nan, -1, output.argmax(axis=1))
        output, others = output.astype(float), list[Label]()
        sides = np.where(np.isnan(output), -1, output > self._cut)
        if self._is_saturated:  # the sample looked like two labels; there may be more
            is_other = (abs(output - self._cut) > 1) & (output == output.round())
            others, positions = encode(output[is_other])
            sides[is_other] = 2 + positions
        return [*self._own, *others], sides

    def _recognise(
        self, answers: Array, data: Data
    ) -> tuple[Literal["labels", "columns", "number"], list[Label]]:
        """Tell the form of the answers, and list those that the model can give."""
        expected = data.classes or self.known or data.labels
        if answers.ndim > 1:
            self._check_columns(answers)
            self._is_probability = are_probabilities(answers)
            return "columns", self.known or list(range(answers.shape[1]))
        seen = encode(answers)[0]
        ends = next((ends for ends in _TWO_VALUES if set(seen) <= set(ends)), None)
        is_named = set(seen) <= {*expected, *self.known}
        if answers.dtype.kind == "f":
            is_sign = not is_named or set(expected) == set(ends or ())
            if ends and len(expected) <= 2 and is_sign:
                self._cut, self._is_saturated = float(np.mean(np.array(ends))), True
                return "number", self.known or ends
            if not is_named and self._is_score(answers[~np.isnan(answers)], expected):
                return "number", self.known or [0, 1]
        if answers.dtype.kind == "b" and not self.known:
            return "labels", [False, True] if len(expected) == 2 else seen
        if self.known or (is_named and not data.classes):
            return "labels", self.known or seen
        # Codes, though not all of them need have been seen.
        for codes in list(range(len(expected))), [-1, 1], data.classes:
            if set(seen) <= set(codes) and len(codes) == len(expected):
                return "labels", list(codes)
        return "labels", seen

    def _is_score(self, values: Floats, expected: list[Label]) -> bool:
        """Tell a float that is cut in two from a label, and set the plain cut."""
        if (values == values.round()).all():
            return False
        is_probability = are_probabilities(values)
        cut = 0.5 * is_probability
        is_stepped = 1 < len(np.unique(values)) <= _FEW_VALUES
        if is_stepped and not expected and not values.min() <= cut < values.max():
            return False
        if len(expected) > 2:
            raise ValueError(
                "estimator must return labels, or a column for each class. Got one "
                f"continuous number a row for the classes {listing(expected)}. "
                "For a regressor, use plot_regression."
            )
        self._cut, self._is_probability = cut, is_probability
        return True

    def _name(self, answers: Array, data: Data, rows: Ints) -> list[Label]:
        """Say which label each of the model's own answers stands for."""
        own, labels, model = self._own, data.labels, self.model
        if data.classes:
            check_count(data.classes, len(own), "estimator")
            return data.classes
        is_detector = model.kind == "outlier_detector"
        are_labels = self.output == "labels" or self._is_saturated or model.classes
        is_shared = are_labels and set(own) == set(labels) and not is_detector
        if is_shared or (self.known and not model.classes and not is_detector):
            return own  # a clusterer's numbers are arbitrary, so they are not matched
        if len(labels) != len(own):
            is_scored = self.output != "labels" and not self.known
            if is_scored and len(labels) < len(own) and set(labels) - set(own):
                raise ValueError(
                    f"y must have each of the {len(own)} classes that are scored, to "
                    f"tell which is which. Got {listing(labels)}. Pass classes=[...]."
                )
            return own
        found, positions = self._decide(answers)
        places = [own.index(answer) if answer in own else -1 for answer in found]
        are_codes = own in (list(range(len(own))), [-1, 1]) and not model.classes
        # Two classes of like size are seldom the inliers and outliers of a detector.
        is_unrelated = is_detector and not has_rare_label(data)
        guess = plain_classes(model, data) if are_codes and not is_unrelated else own
        if self.output == "number" and are_codes:
            guess = sorted(guess, key=lambda label: label == self._pos_label)
        names = best_classes(guess, np.array([*places, -1])[positions], data, rows)
        is_shifted = own == list(range(len(own))) and labels == [*own[1:], len(own)]
        if names == model.classes and (is_shifted or not set(own) & set(labels)):
            raise ValueError(
                f"y must use the model's labels, {listing(own)}. Got "
                f"{listing(labels)}, and the rows do not show which is which. Pass y "
                "as it was in the fit, or classes=[...] with its label for each."
            )
        return names

    def _check_columns(self, answers: Array) -> None:
        if answers.ndim > 2 or answers.dtype.kind not in "biuf":
            raise several_outputs()
        is_classifier = self.model.kind == "classifier"
        if np.isin(answers, (0, 1)).all():  # one-hot, or else multi-label
            is_several = is_classifier or not are_probabilities(answers)
        else:
            is_several = is_classifier and answers.shape[1] != len(self.known)
        if is_several:
            raise several_outputs()

    def _add(self, labels: Iterable[Label]) -> Ints:
        """Return the codes of labels, some of which may be new."""
        codes = {label: code for code, label in enumerate(self.labels)}
        found = [codes.setdefault(label, len(codes)) for label in labels]
        self.labels[:] = codes
        if len(codes) > len(self.known) + _MOST_LABELS:
            raise ValueError(
                f"estimator must predict at most {_MOST_LABELS} different labels. Got "
                f"{len(codes)}. For a regressor, use plot_regression."
            )
        return np.array(found, dtype=np.intp)


def _own_classes(model: Model) -> list[Label]:
    """List the classes or clusters that the model says it has, if it does."""
    if model.classes:
        return model.classes
    if model.kind == "outlier_detector":
        return [-1, 1]
    final = model.final
    centres = getattr(final, "cluster_centers_", getattr(final, "means_", ()))
    return list(range(len(centres)))


def _better_cut(scores: Floats, data: Data, rows: Ints) -> float | None:
    """Find the midpoint, if scores estimate 0 and 1, percentages or y's own numbers.

    Such scores have little bias and an R-squared above 0, which a logit or a margin
    has not. The midpoint must also get more rows right than a 0 that parts them.
    """
    is_known = (data.codes[rows] >= 0) & np.isfinite(scores)
    scores, codes = scores[is_known], data.codes[rows[is_known]]
    if len(data.labels) != 2 or len(set(codes)) < 2:
        return None
    share = np.mean(data.codes[data.codes >= 0])
    # The rows were sampled by class, so they are weighted back.
    weights = np.where(codes, share, 1 - share) / np.bincount(codes)[codes]
    variance = share * (1 - share)

    def accuracy(cut: float) -> float:  # above one half, whichever class is high
        return abs(weights @ ((scores > cut) == codes) - 0.5)

    numbers = [label for label in data.labels if isinstance(label, int | float)]
    for low, high in [(0, 1), (0, 100), *([numbers] if len(numbers) == 2 else [])]:
        for targets in codes, 1 - codes:
            errors, middle = (scores - low) / (high - low) - targets, (low + high) / 2
            is_close = max(weights @ errors**2, 2 * abs(weights @ errors)) < variance
            if is_close and (scores.min() > 0 or accuracy(middle) > accuracy(0)):
                return middle
    return None
