"""A classifier as a regressor of one class's probability."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitplot._core.data import Data
from fitplot._core.model.classifier import Classifier
from fitplot._core.model.forms import OneNumber
from fitplot._core.model.matching import judging_rows
from fitplot._core.model.model import Model
from fitplot._core.model.probabilities import as_columns, without_overshoot
from fitplot._core.prose import as_text, listing
from fitplot._core.types import Ask, Estimator, Floats, Ints, Label, Rows


class Risk(Model):
    """A model whose `values` are the probabilities of the class `label`."""

    def __init__(
        self,
        fit: Estimator,
        labels: list[Label],
        label: Label,
        ask: Ask | None = None,
        reading: Sequence[str] = (),
    ) -> None:
        super().__init__(fit)
        self.labels = labels  # of the columns, as y and the user write them
        self.label = label
        self._ask = ask or self.method("predict_proba") or self.predict
        self._reading = reading  # sentences on how its answers are read

    @property
    def remarks(self) -> list[str]:
        return [*super().remarks, *self._reading]

    @property
    def column(self) -> int:
        return self.labels.index(self.label)

    @property
    def positive(self) -> Label:
        """The class as the model itself writes it, which may be a code."""
        return (self.classes or self.labels)[self.column]

    def values(self, rows: Rows) -> Floats:
        answers = without_overshoot(np.asarray(self._ask(rows), dtype=float))
        if self.label not in self.labels:  # a resample can lack a rare class
            return np.zeros(len(answers))
        return as_columns(answers, is_probability=True)[:, self.column]

    def as_fitted(self, data: Data) -> Data:
        """Write y in the model's own labels, on which clones can be fitted."""
        if data.y is None:
            return data
        unknown = [label for label in data.labels if label not in self.labels]
        if unknown:
            raise ValueError(
                f"y must hold only the model's classes: {listing(self.labels)}. Got "
                f"{listing(unknown)}. Say what they stand for with classes=[...]."
            )
        own = np.array(self.classes or self.labels)
        codes = data.codes_in(self.labels)
        if -1 in codes:  # rows with no label take the last place
            own = np.append(own, np.array(None))
        return replace(data, y=own[codes])


def read_risks(
    model: Model, data: Data, rows: Ints, pos_label: Label | None
) -> list[Risk]:
    """Return a `Risk` for each class that is drawn.

    The model is asked about some of the `rows`, to learn what its answers are.
    """
    rows = judging_rows(data, rows)
    output = data.X.evaluate(model.predict, rows)
    classifier = Classifier(model, data, rows, output, pos_label)
    ask = classifier.probability
    if ask is None:
        raise ValueError(
            f"estimator must be a regressor, or give probabilities. Got {model.name}, "
            "which has none. Draw it with plot_boundary, or wrap a classifier in "
            "CalibratedClassifierCV."
        )

    labels = classifier.names
    classes = [label for label in classifier.classes() if label in labels]
    drawn = _drawn_classes(classes, pos_label)

    reading = [classifier.guessed] if classifier.guessed else []
    if classifier.form.are_logits:
        reading.append("The network's outputs are read as logits.")
    elif isinstance(classifier.form, OneNumber) and not (model.classes or data.classes):
        # Where y has not said whose probability it is, it is the drawn class's.
        if len(data.labels) != 2 and not model.is_network:
            labels = sorted(labels, key=lambda label: label in drawn)
        reading.append(
            f"The model's output is read as the probability of {as_text(labels[1])}."
        )
    return [Risk(model.estimator, labels, label, ask, reading) for label in drawn]


def _drawn_classes(classes: list[Label], pos_label: Label | None) -> list[Label]:
    """Pick `pos_label`, or else the second of two classes, or all of several."""
    if pos_label is None:
        return classes[1:] if len(classes) == 2 else classes
    if pos_label not in classes:
        raise ValueError(
            f"pos_label must be one of the model's classes: {listing(classes)}. Got "
            f"{pos_label!r}."
        )
    return [pos_label]
