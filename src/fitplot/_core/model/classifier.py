"""Reading what a model returns as classes, probabilities and scores."""

from contextlib import suppress
from typing import Literal, Self

import numpy as np

from fitplot._core.data import Data
from fitplot._core.labels import encode, listing, sort_labels
from fitplot._core.model import Model, several_outputs
from fitplot._core.model.scores import squeezed
from fitplot._core.sampling import sample_rows, spread
from fitplot._core.table import Table
from fitplot._core.types import Array, Ask, Ints, Label, Points
from fitplot._core.view import View

MOST_LABELS = 500  # that a model may return without listing them in classes_
_FEW_VALUES = 20
_PROBES, _ROWS = 610, 2000  # whose answers settle the reading


def known_classes(model: Model) -> list[Label]:
    """List the classes or clusters that the model says it has, if it does."""
    if model.classes:
        return model.classes
    if model.kind == "outlier_detector":
        return [-1, 1]
    final = model.final
    centres = getattr(final, "cluster_centers_", getattr(final, "means_", ()))
    return list(range(len(centres)))


class Classifier:
    """A model's answers as codes, which are positions in `labels`.

    How to read the answers is settled once, from a sample of them:

    - several columns are one score for each class, and the largest wins;
    - text, integers, booleans, whole floats and known labels are labels, except that
      False and True (or 0 and 1) stand for the two labels of y;
    - other floats are a probability cut at 0.5 if they all lie within [0, 1], and
      else a signed score cut at 0.
    """

    def __init__(self, model: Model, y_labels: list[Label], sample: Array) -> None:
        self.model = model
        self.known = known_classes(model)
        self.labels = list(self.known or y_labels)
        self._y_labels = y_labels
        self._seen: list[Label] = []
        self._cut: float | None = None
        self._ends: tuple[int, int] | None = None
        self.output = self._recognise(squeezed(sample))
        if self.output == "labels":
            self._seen = encode(squeezed(sample))[0]
            self._add(self._seen)
        else:
            self._check_names(sample.shape[1] if self.output == "columns" else 2)

    @classmethod
    def sampled(cls, model: Model, view: View, data: Data, rows: Ints) -> Self:
        """Settle the reading from answers all over the window, and at some rows."""
        if (known := known_classes(model)) and model.follows_conventions:
            return cls(model, data.labels, np.array(known, dtype=object))
        towards_edges = (1 - np.cos(np.pi * spread(_PROBES))) / 2
        answers = view.evaluate(model.predict, view.to_data(towards_edges))
        # Rows out of view tell of classes out of view, if the model can answer there.
        with suppress(Exception), np.errstate(all="ignore"):
            at_rows = view.answers(model.predict, data.X, sample_rows(rows, _ROWS))
            answers = np.concatenate([answers, at_rows])
        return cls(model, data.labels, answers)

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
        output = squeezed(output)
        if (output.ndim > 1) != (self.output == "columns"):
            raise several_outputs()
        if self.output == "labels":
            return self._encode(output)
        if self.output == "columns":
            codes = self.column_codes(output.shape[1])[output.argmax(axis=1)]
            return np.where(np.isnan(output).any(axis=1), -1, codes)
        output = output.astype(float)
        codes = self.column_codes(2)[(output > self._cut).astype(int)]
        if self._ends:  # the sample looked like two labels, and there may be a third
            low, high = self._ends
            third = ((output < low) | (output > high)) & (output == output.round())
            codes[third] = self._encode(output[third])
        return np.where(np.isnan(output), -1, codes)

    def column_codes(self, n_columns: int) -> Ints:
        """Return the code of the class that each column of scores stands for."""
        both = sort_labels({*self._y_labels, *self._seen})
        choices = (self.known, self._seen, both, list(self._ends or ()))
        labels = next((c for c in choices if len(c) == n_columns), range(n_columns))
        return self._add(list(labels))

    def classes(self) -> list[Label]:
        """List every label: the model's own in its order, and then any others."""
        others = {*self.labels, *self._y_labels} - set(self.known)
        return [*self.known, *sort_labels(others)]

    @property
    def probability(self) -> Ask | None:
        """The function that gives probabilities, if there is one."""
        own = self.model.predict if self._returns_probability else None
        return self.model.method("predict_proba") or own

    @property
    def score(self) -> Ask | None:
        """The function that gives unbounded scores, if there is one."""
        is_score = self.output != "labels" and not (
            self._returns_probability or self._ends
        )
        own = self.model.predict if is_score else None
        return self.model.method("decision_function") or own

    def _recognise(self, sample: Array) -> Literal["labels", "columns", "number"]:
        self._returns_probability = False
        if sample.ndim > 1:
            self._check_columns(sample)
            return "columns"
        if self._answers_yes_or_no(sample):
            self._cut, self._ends = 0.5, (0, 1)
            return "number"
        if sample.dtype.kind != "f":
            return "labels"
        values = np.unique(sample[~np.isnan(sample)])
        self._cut = self._find_cut(values)
        if self._cut is None:
            return "labels"
        if len(self.labels) > 2:
            raise ValueError(
                "estimator must return labels, or a column for each class. Got one "
                f"continuous number a row for the classes {listing(self.labels)}. "
                "For a regressor, use plot_regression."
            )
        self._returns_probability = self._cut == 0.5 and not self._ends
        return "number"

    def _answers_yes_or_no(self, sample: Array) -> bool:
        """Whether False and True, or 0 and 1, stand for two other labels in y."""
        if self.known or len(self.labels) != 2 or set(self.labels) == {0, 1}:
            return False
        if sample.dtype.kind in "iu":
            return set(np.unique(sample).tolist()) == {0, 1}
        return sample.dtype.kind == "b"

    def _find_cut(self, values: Array) -> float | None:
        """Return where one float a row is cut in two, or None if it is a label."""
        names, found = set(self.labels), set(values.tolist()[: MOST_LABELS + 1])
        for ends in ((0, 1), (-1, 1)):  # a saturated sigmoid or tanh, or a sign
            is_named_otherwise = found <= names and names != set(ends)
            if found <= set(ends) and len(names) <= 2 and not is_named_otherwise:
                self._ends = ends
                return sum(ends) / 2
        if found <= names or (values == values.round()).all():
            return None
        cut = 0.5 if values[0] >= -1e-6 and values[-1] <= 1 + 1e-6 else 0.0
        is_uncut = not values[0] <= cut < values[-1]
        is_stepped = 1 < len(values) <= _FEW_VALUES
        return None if is_uncut and is_stepped and not names else cut

    def _check_names(self, n_columns: int) -> None:
        named = {self.labels[code] for code in self.column_codes(n_columns)}
        if (
            not self.known
            and len(self._y_labels) < n_columns
            and set(self._y_labels) - named
        ):
            raise ValueError(
                f"y must have each of the {n_columns} classes that are scored, "
                f"to tell which is which. Got {listing(self._y_labels)}. Pass a "
                "function that returns the labels."
            )

    def _check_columns(self, sample: Array) -> None:
        if sample.ndim > 2 or sample.dtype.kind not in "biuf":
            raise several_outputs()
        sums_to_one = np.allclose(sample.sum(axis=1), 1, atol=1e-3)
        is_indicator = np.isin(sample, (0, 1)).all() and not sums_to_one
        if is_indicator or self.model.kind == "classifier":
            raise several_outputs()
        self._returns_probability = bool(sums_to_one and sample.min() >= 0)

    def _encode(self, output: Array) -> Ints:
        labels, positions = encode(output)
        return np.append(self._add(labels), -1)[positions]

    def _add(self, labels: list[Label]) -> Ints:
        """Return the codes of labels, some of which may be new."""
        codes = {label: code for code, label in enumerate(self.labels)}
        self.labels += [label for label in labels if label not in codes]
        if len(self.labels) > len(self.known) + MOST_LABELS:
            raise ValueError(
                f"estimator must predict at most {MOST_LABELS} different labels. Got "
                f"{len(self.labels)}. For a regressor, use plot_regression."
            )
        codes = {label: code for code, label in enumerate(self.labels)}
        return np.array([codes[label] for label in labels], dtype=np.intp)
