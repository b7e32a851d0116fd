"""One model's scored rows: their parts, and the curve that stands for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self

import numpy as np

from fitplot._core import prose
from fitplot._core.data import Data, take_rows
from fitplot._core.labels import read_class_names
from fitplot._core.messages import warn
from fitplot._core.types import Array, Bools, Ints, Label
from fitplot.curves.intervals import class_weights
from fitplot.curves.kind import C, CurveKind
from fitplot.curves.sample import Sample

_BY_ROW = "values", "folds", "predicted", "probabilities"


@dataclass(frozen=True, eq=False)
class ScoredRows(Generic[C]):
    """One model's scores for the rows that count: those whose weight is not zero."""

    kind: CurveKind[C]
    data: Data
    values: Array
    classes: list[Label]  # one for each column; empty for a vector
    pos_label: Label | None  # None asks for every class against the rest
    positions: Array | slice  # of these rows among those of the call
    grades: Sequence[Label] = ()  # as in `Sample`
    name: str | None = None
    from_data: str = ""  # the end of the name that is a class or a subgroup
    folds: Ints | None = None  # in which each row was tested, from 1
    predicted: Array | None = None  # column; only for mark="model"
    probabilities: Array | None = None  # if the values stand in for saturated ones
    remarks: Sequence[str] = ()  # sentences on how the scores were read
    origin: str = ""  # the model in words, or the name of a column of scores
    n_groups: int = 0  # as in `Sample`
    source: str | None = None  # the model's key in a dict
    level: Label | None = None  # the subgroup, or the class in a figure of classes

    @cached_property
    def sample(self) -> Sample:
        """The positive class against the rest, or else all pairs of row and class."""
        data = self.data
        scores = self.values
        label = self.pos_label
        weights = data.weights
        groups = data.groups
        if label is None:  # A pair counts as a row, in its row's group.
            n = len(self.classes)
            true_columns = data.codes_in(self.classes)
            is_positive = np.equal.outer(true_columns, np.arange(n)).ravel()
            weights = None if weights is None else np.repeat(weights, n)
            groups = np.repeat(data.units if groups is None else groups, n)
        elif label in data.labels:
            scores = scores[:, self.classes.index(label)] if self.classes else scores
            is_positive = data.codes == data.labels.index(label)
        else:
            raise ValueError(
                f"pos_label must be one of the labels in {data.y_name}: "
                f"{prose.listing(data.labels)}. Got {label!r}."
            )
        scores = scores.flatten()  # a copy, as the user may change theirs
        sign = self.kind.sign
        if sign < 0:  # Booleans and unsigned integers cannot be negated as they are.
            scores = -scores if scores.dtype.kind == "f" else -scores.astype(np.int64)
        return Sample(
            scores,
            is_positive,
            weights,
            label,
            groups,
            self.n_groups,
            sign,
            self.grades,
            self.kind.joins_runs,
        )

    @cached_property
    def curve(self) -> C:
        """That of the positive class, or the average, as yet with no intervals."""
        kind = self.kind
        if self.pos_label is not None or kind.average == "micro":
            return self.described(kind.curve(self.sample), [self.sample])
        if kind.average is None:
            raise ValueError(
                "average must be 'macro', 'weighted' or 'micro' for one curve to stand "
                "for several classes. Got None. For one class, pass pos_label."
            )
        samples = [one.sample for one in self.by_class]
        weights = class_weights(samples, by_size=kind.average == "weighted")
        mean = kind.mean([one.curve for one in self.by_class], weights)
        return self.described(mean, samples)

    def described(self, curve: C, samples: list[Sample]) -> C:
        """Fill in what any curve of these rows tells of itself."""
        label = self.pos_label
        curve.name = self.name
        curve.level = self.kind.level
        curve.pos_label = label
        curve._samples = samples
        curve._by_size = self.kind.average == "weighted"
        curve._tally = self.tally
        curve._readings = list(self.remarks)
        if self.data.weights is not None:
            curve._remarks = ["weighted rows"]
            curve._readings.append("Rows count by their sampling weights.")
        if label is not None:
            labels = self.classes or self.data.labels
            is_plain = label == 1 and set(labels) == {0, 1}
            names = read_class_names(self.kind.class_names, labels)
            curve._positive = names.get(label, "" if is_plain else prose.as_text(label))
        return curve

    @property
    def tally(self) -> str:
        """The rows in words, such as "300 rows (85 positive) in 10 groups"."""
        data = self.data
        noun = "row" if self.folds is None else "held-out prediction"
        text = prose.count(data.n_rows, noun)
        if self.pos_label is None:
            text += f" of {len(data.labels)} classes"
        else:
            text += f" ({np.count_nonzero(self.sample.is_positive):,} positive)"
        if data.groups is not None:
            n_groups = int(np.count_nonzero(np.bincount(data.groups)))
            text += f" in {prose.count(n_groups, 'group')}"
        return text

    @cached_property
    def by_class(self) -> list[Self]:
        """The same rows for each class against the rest, under its name."""
        given = read_class_names(self.kind.class_names, self.classes)
        rows = self
        absent = [label for label in self.classes if label not in self.data.labels]
        if absent:
            remark = f"no rows of the class {prose.listing(absent)}"
            rows = replace(self, remarks=[*self.remarks, f"There are {remark}."])
            warn(
                f"{self.data.y_name} has {remark}, which therefore has no curve and "
                "no part in a macro or weighted average."
            )
        parts = []
        for label in self.classes:
            if label not in absent:
                name = given.get(label, prose.as_text(label))
                parts.append(
                    replace(
                        rows, pos_label=label, level=label, name=name, from_data=name
                    )
                )
        return parts

    def by_fold(self) -> list[Self]:
        """Split the rows by the fold in which they were tested."""
        folds = np.asarray(self.folds)
        return [self.part(folds == k, f"Fold {k}") for k in np.unique(folds)]

    @property
    def outcomes(self) -> Array:
        """Each row's side, or its class where all classes have a curve."""
        return self.data.codes if self.pos_label is None else self.sample.is_positive

    def part(self, mask: Bools, name: str) -> Self:
        """Take some of these rows, as a subgroup or a fold of this `name`."""
        kept = np.flatnonzero(mask)
        y_name = f"{self.data.y_name} in {name!r}"
        data = replace(self.data, X=None, y_name=y_name).take(kept)
        own = {key: take_rows(getattr(self, key), kept) for key in _BY_ROW}
        full_name = prose.joined(", ", [self.name, name])
        return replace(self, data=data, name=full_name, from_data=name, **own)


def check_classes(data: Data) -> None:
    """Refuse rows that lack a label, or that hold only one class."""
    missing = np.count_nonzero(data.codes < 0)
    if missing:
        raise ValueError(
            f"{data.y_name} must have a label for every row. Got {missing} missing of "
            f"{data.n_rows}. Drop those rows."
        )
    if len(data.labels) < 2:
        got = (
            f"only one class, {prose.listing(data.labels)}"
            if data.labels
            else "no rows"
        )
        among = "" if data.weights is None else " with a weight above zero"
        raise ValueError(
            f"{data.y_name} must hold at least two classes. Got {got}{among}. A curve "
            "needs positive and negative rows, which a stratified split keeps."
        )
