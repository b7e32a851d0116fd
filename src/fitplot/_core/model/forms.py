"""The form of a model's answers: labels, a column a class, or one number cut in two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.stats import rankdata

from fitplot._core.arrays import finite_rows, look_up
from fitplot._core.data import Data
from fitplot._core.labels import encode
from fitplot._core.model.anatomy import SEVERAL_OUTPUTS
from fitplot._core.model.cut import find_cut
from fitplot._core.model.matching import BINARY_CODES, favoured
from fitplot._core.model.model import Model
from fitplot._core.model.probabilities import are_probabilities, as_columns, squeezed
from fitplot._core.model.probing import stays_in_unit_range
from fitplot._core.prose import as_text, listing, series
from fitplot._core.types import Array, Floats, Ints, Label

FEW_VALUES = 20  # that floats may take and still be labels


@dataclass(frozen=True)
class Form:
    """How the output of `predict` comes down to a few answers, such as 0 and 1.

    In this plainest form, the output is the answers. Subclasses read scores.
    """

    answers: list[Label]  # one for each label, column or side of the cut
    is_probability: bool = False
    are_logits: bool = False  # a network's, which give its probabilities
    cut: float = 0.0
    is_scored: ClassVar[bool] = False
    n_dimensions: ClassVar[int] = 1

    @property
    def subject(self) -> str:
        """What a caption calls the answers."""
        return f"The model's answers {series(map(as_text, self.answers))}"

    @property
    def is_unbounded(self) -> bool:
        """Whether the output is a score that is not kept between two ends."""
        return self.is_scored and not self.is_probability

    def describe(self) -> str:
        """Say for a caption how scores become classes; nothing for labels."""
        return ""

    def decide(self, output: Array) -> Ints:
        """Find each row's position in `answers`, which grows as needed; -1 for none."""
        output = squeezed(output)
        if output.ndim != self.n_dimensions:
            raise ValueError(SEVERAL_OUTPUTS)
        return self._decide(output)

    def lean(self, output: Array, codes: Ints) -> Ints:
        """Like `decide`, but with the answer that scores favour, though it may lose.

        `codes` holds each row's label in y, or -1.
        """
        positions = self.decide(output)
        if not self.is_scored:
            return positions
        if self.n_dimensions == 1:  # by rank, since odds have a long tail
            output = rankdata(output, nan_policy="omit")
        scores = as_columns(output.astype(float), self.is_probability)
        usable = finite_rows(scores) & (codes >= 0)
        if usable.any():
            positions[usable] = favoured(scores[usable], codes[usable])
        return positions

    def _decide(self, output: Array) -> Ints:
        labels, codes = encode(output)
        return look_up(enlist(self.answers, labels), codes)


class Columns(Form):
    """A score for each class, of shape (rows, classes)."""

    is_scored = True
    n_dimensions = 2
    subject = "The model's columns"

    def describe(self) -> str:
        return "The class with the largest output wins."

    def _decide(self, output: Array) -> Ints:
        return np.where(np.isnan(output).any(axis=1), -1, output.argmax(axis=1))


class OneNumber(Form):
    """A score for each row, which gives the second answer above the `cut`."""

    is_scored = True
    subject = "The model's low and high values"

    def describe(self) -> str:
        if self.is_probability:
            return "The model's output is read as a probability, and cut at 0.5."
        if self.cut:
            return (
                f"The model's output is cut at {self.cut:.3g}, which the rows show to "
                "stand for even chances."
            )
        return "The model's output is read as a signed score, and cut at 0."

    def _decide(self, output: Array) -> Ints:
        output = output.astype(float)
        return np.where(np.isnan(output), -1, output > self.cut)


class TwoEnds(OneNumber):
    """Floats that were only ever 0 and 1, or -1 and 1: labels, or a steep sigmoid."""

    is_unbounded = False

    def describe(self) -> str:
        return ""

    def _decide(self, output: Array) -> Ints:
        output = output.astype(float)
        positions = super()._decide(output)
        # A whole number beyond the ends is one more label.
        is_label = (abs(output - self.cut) > 1) & (output == output.round())
        positions[is_label] = Form._decide(self, output[is_label])
        return positions


def enlist(labels: list[Label], found: list[Label]) -> Ints:
    """Return the position of each of `found` in `labels`, appending the new ones."""
    codes = {label: code for code, label in enumerate(labels)}
    positions = [codes.setdefault(label, len(codes)) for label in found]
    labels[:] = codes
    return np.array(positions, dtype=np.intp)


def recognise(
    model: Model, data: Data, rows: Ints, output: Array, is_risk: bool
) -> Form:
    """Tell the form from a sample of `output` that starts with that at `rows`.

    If the user asks for it as a risk (`is_risk`), any number in [0, 1] is one.
    """
    output = squeezed(output)
    known = list(model.known_answers)  # a copy, since a form's answers can grow
    are_logits = model.is_network and model.gives_logits(output, data.X.few_rows.native)
    if output.ndim > 1:
        _check_columns(model, output)
        answers = known or list(range(output.shape[1]))
        if model.is_network:
            return Columns(answers, not are_logits, are_logits)
        return Columns(answers, are_probabilities(output))

    expected = data.classes or known or data.labels
    seen, _ = encode(output)
    distinct = set(seen)
    are_expected = distinct <= {*expected, *known}

    if output.dtype.kind == "f":
        # The two ends of a sigmoid, or of a sign, may be all that the sample shows.
        for ends, cut in zip(BINARY_CODES, (0.5, 0.0), strict=True):
            are_other_labels = are_expected and set(expected) != set(ends)
            if distinct.issubset(ends) and len(expected) <= 2 and not are_other_labels:
                return TwoEnds(known or list(ends), cut=cut)

        if not are_expected and _is_score(np.array(seen), expected):
            sides = known or [0, 1]
            if are_logits or model.name == "decision_function":
                return OneNumber(sides, are_logits=are_logits)
            if are_probabilities(output) and (is_risk or _is_bounded(model, data)):
                return OneNumber(sides, is_probability=True, cut=0.5)
            return OneNumber(sides, cut=0 if known else find_cut(output, data, rows))

    are_booleans = output.dtype == bool
    if known or (are_expected and not data.classes and not are_booleans):
        return Form(known or seen)
    return Form(_all_codes(seen, are_booleans, data))


def _all_codes(seen: list[Label], are_booleans: bool, data: Data) -> list[Label]:
    """List the booleans or codes that a function returns, `seen` or not."""
    n_classes = len(data.classes or data.labels)
    codes: Sequence[Label] = [False, True] if are_booleans else range(n_classes)
    for choice in codes, [-1, 1], data.classes:
        if len(choice) == n_classes and set(seen) <= set(choice):
            return list(choice)
    return seen


def _is_bounded(model: Model, data: Data) -> bool:
    """Whether numbers in [0, 1] are probabilities, and no margin that happens to be.

    With no y, nothing else could tell where to cut them, so they are taken to be.
    """
    if model.is_network or not data.labels:
        return True
    return stays_in_unit_range(model.predict, data.X)


def _check_columns(model: Model, output: Array) -> None:
    """Refuse columns that are outputs of their own, and not the classes of one."""
    if output.ndim > 2 or output.dtype.kind not in "biuf":
        raise ValueError(SEVERAL_OUTPUTS)
    is_classifier = model.estimator_type == "classifier"
    if np.isin(output, (0, 1)).all():  # one-hot, or else multi-label
        is_several = is_classifier or not are_probabilities(output)
    else:
        is_several = is_classifier and output.shape[1] != len(model.classes)
    if is_several:
        raise ValueError(SEVERAL_OUTPUTS)


def _is_score(distinct: Floats, expected: list[Label]) -> bool:
    """Whether the `distinct` floats of an output are to be cut in two, or are labels.

    Whole numbers are labels. So are a few others that the usual cut would not part, if
    no classes are `expected`.
    """
    if (distinct == distinct.round()).all():
        return False
    cut = 0.5 if are_probabilities(distinct) else 0
    is_parted = distinct.min() <= cut < distinct.max()
    if 1 < len(distinct) <= FEW_VALUES and not (expected or is_parted):
        return False
    if len(expected) > 2:
        raise ValueError(
            "estimator must return labels, or a column for each class. Got one "
            f"continuous number a row for the classes {listing(expected)}. "
            "For a regressor, use plot_regression."
        )
    return True
