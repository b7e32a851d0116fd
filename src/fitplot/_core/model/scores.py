"""Scores, and which class each of their columns is for."""

from copy import deepcopy
from typing import Literal, NamedTuple

import numpy as np

from fitplot._core.labels import as_array, as_numbers, listing, plain
from fitplot._core.model import Model
from fitplot._core.types import Array, Label, Rows

ResponseMethod = Literal["auto", "predict_proba", "decision_function"]


class Scores(NamedTuple):
    """Scores as they came, from a model, a function or an array."""

    values: Array  # a vector, or a matrix of at least two columns
    name: str  # what messages call them
    headings: list[Label]  # of a frame's columns

    @classmethod
    def read(cls, given: object, name: str) -> "Scores":
        values = squeezed(as_array(given))
        if values.ndim not in (1, 2):
            raise ValueError(
                f"{name} must have one score a row, or one column a class. Got "
                f"{type(given).__name__} of shape {values.shape}."
            )
        advice = "Pass predict_proba or decision_function, not predicted labels."
        headings = list(getattr(given, "columns", ()))
        return cls(as_numbers(values, name, advice), name, headings)

    def column_classes(
        self, stated: list[Label] | None, labels: list[Label]
    ) -> list[Label]:
        """Give the class of each column, and none for a vector.

        That is what the model or the user `stated`, else a frame's headings if they
        are the labels, and else the sorted labels.
        """
        if self.values.ndim == 1:
            return []
        is_headed = set(self.headings) == set(labels)
        guessed = self.headings if is_headed else labels
        classes = [plain(label) for label in (guessed if stated is None else stated)]
        if not len(classes) == len(set(classes)) == self.values.shape[1]:
            raise ValueError(
                f"{self.name} must have one column a class. Got {self.values.shape[1]} "
                f"columns for the classes {listing(classes)}. Pass classes=[...] with "
                "the class of each column, or a dict of scores by name for several "
                "models."
            )
        # The scores of two classes oppose each other; those of two models agree.
        is_unclear = stated is None and len(self.headings) == 2 and not is_headed
        if is_unclear and np.cov(self.values, rowvar=False)[0, 1] > 0:
            raise ValueError(
                f"{self.name} must have one column a class. Got "
                f"{listing(self.headings)}, which rise together as two models' scores "
                "do. Pass models as a dict by name, or say which class each column is "
                "for with classes=[...]."
            )
        return classes


def ask_scores(model: Model, X: Rows, response_method: ResponseMethod) -> Scores:
    """Score rows. An estimator, unlike a function, always gives a column a class."""
    if model.is_function:
        return Scores.read(ask_on_copy(model, "predict", X), "estimator(X)")
    both = ["predict_proba", "decision_function"]
    methods = both if response_method == "auto" else [response_method]
    if (method := next(filter(model.method, methods), None)) is None:
        raise TypeError(
            f"estimator must give scores. Got {model.name}, which has no "
            f"{' or '.join(methods)}. If it has another ranking of the rows, pass that "
            "as y_score, with the labels as y_true."
        )
    values, name, _ = Scores.read(
        ask_on_copy(model, method, X), f"{model.name}.{method}(X)"
    )
    values = as_columns(values, is_probability=method == "predict_proba")
    if method == "decision_function" and _scores_pairs(model, X, values):
        raise ValueError(
            "estimator must give one score a class. Got decision_function_shape='ovo', "
            "whose columns are pairs of classes. Use decision_function_shape='ovr'."
        )
    return Scores(values, name, [])


def ask_on_copy(model: Model, method: str, X: Rows) -> object:
    """Call a method, if it has one. Steps with `copy=False` write into their input."""
    ask = model.method(method)
    return ask and ask(deepcopy(X))


def squeezed(answers: Array) -> Array:
    """Read a single column as a vector."""
    return answers[:, 0] if answers.shape[1:] == (1,) else answers


def as_columns(values: Array, is_probability: bool) -> Array:
    """Give each class a column. By convention, a single score is for the second."""
    values = squeezed(values)
    if values.ndim == 2:
        return values
    return np.column_stack([float(is_probability) - values, values])


def leads(values: Array) -> Array:
    """Return each later class's lead over the first; only differences decide."""
    values = values.reshape(len(values), -1)
    with np.errstate(invalid="ignore"):
        return values if values.shape[1] == 1 else values[:, 1:] - values[:, :1]


def _scores_pairs(model: Model, X: Rows, values: Array) -> bool:
    """Whether the columns are pairs. Three classes have three, so shape cannot tell."""
    shapes = [v for name, v in model.parameters if name == "decision_function_shape"]
    if values.shape[1] == 2 or "ovo" not in shapes:
        return False
    is_svc = hasattr(model.final, "decision_function_shape")
    if is_svc or values.shape[1] != len(model.classes):
        return True
    # Some meta-estimators pass an inner SVC's columns on, and others make their own.
    best = np.asarray(model.classes)[values.argmax(axis=1)]
    return not np.array_equal(best, as_array(ask_on_copy(model, "predict", X)))
