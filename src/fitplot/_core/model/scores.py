"""Scores for the rows of y, read alike from an estimator, a function or an array."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from fitplot._core.data import Data, check_length, take_rows
from fitplot._core.labels import as_array, as_numbers, as_ranks
from fitplot._core.model import matching
from fitplot._core.model.matching import Reading
from fitplot._core.model.model import Model
from fitplot._core.model.probabilities import (
    ResponseMethod,
    are_in_unit_range,
    are_probabilities,
    are_two_logits,
    as_columns,
    from_logits,
    log_odds,
    log_odds_behind,
    squeezed,
)
from fitplot._core.model.probing import check_row_by_row
from fitplot._core.prose import listing
from fitplot._core.sampling import sample_range
from fitplot._core.types import Array, Ints, Label, Native, Rows

# One model, or those of several folds, each with the rows that it is to score.
Tested: TypeAlias = Sequence[tuple[Model, Rows]]

_MOST_ROWS = 100_000  # among which to look for rows of each class


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores, with all that is known of what they mean."""

    values: Array  # (rows,), or (rows, classes) with at least two columns
    name: str  # what messages call them
    headings: Sequence[Label] = ()  # of a frame's columns
    grades: Sequence[Label] = ()  # ordered categories, whose ranks the values are
    method: str = ""  # what a caption calls them, if a model gave them
    probabilities: Array | None = None  # if the values stand in for saturated ones

    @classmethod
    def read(cls, given: object, name: str) -> Self:
        """Check an array, a frame or ordered categories."""
        values, grades = as_ranks(given)
        values = squeezed(values)
        if values.ndim not in (1, 2):
            raise ValueError(
                f"{name} must have one score a row, or one column a class. Got "
                f"{type(given).__name__} of shape {values.shape}. For several models, "
                "pass a dict by name to a plot_ function or to from_predictions."
            )
        advice = (
            "Pass predict_proba, decision_function or ordered categories, not "
            "predicted labels."
        )
        headings = list(getattr(given, "columns", ()))
        return cls(as_numbers(values, name, advice), name, headings, grades)

    def take(self, rows: Ints | slice) -> Self:
        """Keep some rows, whose scores must be finite."""
        values = self.values[rows]
        n_bad = np.count_nonzero(~np.isfinite(values))
        if n_bad:
            n_missing = np.count_nonzero(np.isnan(values))
            raise ValueError(
                f"{self.name} must be finite. Got {n_missing} missing and "
                f"{n_bad - n_missing} infinite of {values.size} scores. Drop those "
                "rows, or give them scores."
            )
        risks = None if self.probabilities is None else self.probabilities[rows]
        return replace(self, values=values, probabilities=risks)

    def as_risks(self) -> Self:
        """Refuse all but probabilities."""
        values = self.values if self.probabilities is None else self.probabilities
        if not are_in_unit_range(values):
            raise ValueError(
                f"{self.name} must be probabilities from 0 to 1. Got "
                f"{values.min():.7g} to {values.max():.7g}. Pass predict_proba's, or "
                "wrap the model in CalibratedClassifierCV."
            )
        return replace(self, values=values.clip(0, 1), probabilities=None)

    def as_ranking(
        self, tested: Tested, data: Data, classes: list[Label], kept: Ints | slice
    ) -> Self:
        """Give the scores that rank the rows as the model itself does.

        These are for `data`, which holds the rows `kept` of those `tested`.
        """
        values = self.values
        if not self.method and are_two_logits(values):
            return replace(self, values=log_odds(values))
        can_decide = [model.method("decision_function") for model, _ in tested]
        if not (tested and all(can_decide)):
            return self

        # Probabilities may round to 1, which does harm if it ties rows of two classes.
        sure_rows, sure_of = np.nonzero(values == 1)
        is_harmless = (data.codes_in(classes)[sure_rows] == sure_of).all()
        if is_harmless or not are_probabilities(values):
            return self
        decisions = ask_scores(tested, "decision_function").values[kept]
        ranking = log_odds_behind(values, decisions)
        if ranking is None:
            return self
        method = "decision_function, since its probabilities round to 1"
        return replace(self, values=ranking, probabilities=values, method=method)

    def classes(self, model: Model | None, data: Data, sign: int) -> Reading:
        """Give the class of each column, and none for a vector.

        `sign` is -1 if low scores point to a column's class.
        """
        if self.values.ndim == 1:
            return Reading([])
        reading = self._plain_reading(model, data)
        matching.check_count(reading.labels, self.values.shape[1], self.name)
        unknown = [label for label in data.labels if label not in reading.labels]
        if unknown:
            raise ValueError(
                f"{data.y_name} must hold only the classes that were scored: "
                f"{listing(reading.labels)}. Got {listing(unknown)}. Encode "
                f"{data.y_name} as it was for fitting, or pass classes=[...] with each "
                "column's label."
            )
        if reading.is_guess:
            self._check_guess(reading.labels, data, sign)
        return reading

    def _plain_reading(self, model: Model | None, data: Data) -> Reading:
        """Match the columns to the labels of y, without a look at the rows."""
        labels = data.labels
        if data.classes:
            return Reading(data.classes)
        if model and model.classes:
            return Reading(model.classes)
        if set(self.headings) == set(labels):
            return Reading(list(self.headings))
        self._check_one_model()
        if model and model.is_detector and labels != [-1, 1]:
            return Reading(matching.outlier_labels(data) or labels, is_guess=True)
        return matching.plain_reading(data, [*range(len(labels))], are_named=False)

    def _check_one_model(self) -> None:
        """Refuse a frame of two columns that rise together, as no two classes' do."""
        if len(self.headings) == 2 and np.cov(self.values, rowvar=False)[0, 1] > 0:
            raise ValueError(
                f"{self.name} must have one column a class. Got "
                f"{listing(self.headings)}, which rise together as two models' scores "
                "do. Pass models as a dict by name, or say which class each column is "
                "for with classes=[...]."
            )

    def _check_guess(self, guess: list[Label], data: Data, sign: int) -> None:
        """Refuse what the rows refute. To choose by them would flatter the model."""
        some = sample_range(data.n_rows, _MOST_ROWS)
        rows = matching.judging_rows(data, some)
        values = sign * self.values[rows].astype(float)
        answers = matching.favoured(values, data.codes[rows])
        best = matching.best_classes(guess, answers, data, rows)
        if best != guess:
            raise ValueError(
                f"{self.name} must have its columns in the order {listing(guess)}. Got "
                f"scores that {data.y_name} plainly contradicts in that order. Say "
                f"which class each is for: the rows suggest classes={best!r}."
            )


def ask_scores(tested: Tested, response_method: ResponseMethod) -> Scores:
    """Score each model's rows, and stack them."""
    each = [_ask(model, X, response_method) for model, X in tested]
    if len(each) == 1:  # which spares a copy
        return each[0]
    return replace(each[0], values=np.concatenate([own.values for own in each]))


def predicted_columns(model: Model, data: Data, classes: list[Label]) -> Ints | None:
    """Find the column of the class that `predict` gives to each row, if it has one."""
    if model.method("predict") is None:
        return None
    answers = Data.read(None, _call(model, "predict", data.X), argument="predict(X)")
    check_length("predict(X)", answers.n_rows, data.y_name, data.n_rows)
    known = model.classes or classes
    unknown = [label for label in answers.labels if label not in known]
    if unknown:
        raise ValueError(
            f"mark='model' needs predict to return one of {listing(known)}. "
            f"Got {listing(unknown)}. Pass the model's threshold instead."
        )
    return answers.codes_in(known)


def _ask(model: Model, X: Rows, response_method: ResponseMethod) -> Scores:
    """Score rows. An estimator, unlike a function, always gives a column a class."""
    if model.is_function:
        method = "predict"
        name = "estimator(X)"
    else:
        method = _choose_method(model, response_method)
        name = f"{model.name}.{method}(X)"
    found = Scores.read(_call(model, method, X), name)

    def ask_rows(rows: Ints) -> Native:
        return _call(model, method, take_rows(X, rows))

    if model.runs_users_code:
        check_row_by_row(model.name, ask_rows, np.arange(len(found.values)))

    if model.is_network:
        return _of_network(found, model, X, response_method)
    if model.is_function:
        return found
    values = as_columns(found.values, is_probability=method == "predict_proba")
    if method == "decision_function" and _scores_pairs(model, X, values):
        raise ValueError(
            "estimator must give one score a class. Got decision_function_shape='ovo', "
            "whose columns are pairs of classes. Use decision_function_shape='ovr'."
        )
    return Scores(values, name, method=method)


def _choose_method(model: Model, response_method: ResponseMethod) -> str:
    """Name the method to ask for scores: probabilities, where there is a choice."""
    both = ["predict_proba", "decision_function"]
    wanted = both if response_method == "auto" else [response_method]
    offered = list(filter(model.method, wanted))
    if offered:
        return offered[0]
    raise TypeError(
        f"estimator must give scores. Got {model.name}, which has no "
        f"{' or '.join(wanted)}. If it has another ranking of the rows, pass that "
        "as y_score, with the labels as y_true."
    )


def _of_network(
    outputs: Scores, model: Model, X: Rows, response_method: ResponseMethod
) -> Scores:
    """Turn a network's logits into probabilities, unless those would tie at 1."""
    if not model.gives_logits(outputs.values, X):
        return replace(outputs, method="outputs, which are probabilities")
    logits = replace(outputs, values=log_odds(outputs.values), method="logits")
    if response_method == "decision_function":
        return logits
    risks = from_logits(outputs.values)
    if response_method == "auto" and (risks == 1).any():
        return replace(logits, probabilities=risks)
    return replace(outputs, values=risks, method="logits, turned into probabilities")


def _call(model: Model, method: str, X: Rows) -> Native:
    """Call a method on a copy, since steps with `copy=False` write into their input."""
    ask = model.method(method)
    assert ask
    return ask(deepcopy(X))


def _scores_pairs(model: Model, X: Rows, values: Array) -> bool:
    """Whether the columns are pairs. Three classes have three, so shape cannot tell."""
    if (
        values.shape[1] == 2
        or ("decision_function_shape", "ovo") not in model.parameters
    ):
        return False
    is_svc = hasattr(model.final, "decision_function_shape")
    if is_svc or values.shape[1] != len(model.classes):
        return True
    # Some meta-estimators pass an inner SVC's columns on, and others make their own.
    best = np.asarray(model.classes)[values.argmax(axis=1)]
    return not np.array_equal(best, as_array(_call(model, "predict", X)))
