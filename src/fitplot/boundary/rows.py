"""The rows in the picture: where they lie, and under which labels they are drawn."""

from typing import NamedTuple, Self

import numpy as np

from fitplot._core.data import Data
from fitplot._core.model.classifier import Classifier
from fitplot._core.prose import as_text
from fitplot._core.sampling import sample_rows
from fitplot._core.types import Bools, Ints, Label, Points
from fitplot._core.view.view import View, placed_rows
from fitplot.boundary.lanes import Lanes

_COMPARED_ROWS = 1000  # at which y is compared with a clusterer's own numbers
_UNASKED = -2  # since -1 is the code for no answer
_NO_ROWS = np.empty(0, dtype=np.intp)


class PlacedRows(NamedTuple):
    """X and y, or the test rows, in the picture."""

    data: Data
    points: Points  # (rows, axes)
    placed: Ints  # the rows that have coordinates, which set the window
    shown: Ints  # those of them that have the levels which `at` and `by` name
    n_missing: int  # rows that have those levels, but no coordinates

    @classmethod
    def locate(cls, view: View, data: Data) -> Self:
        """Place all the rows, and warn of any that have no place."""
        points = view.locate(data.X)
        placed = placed_rows(points, view.names)
        return cls(data, points, placed, placed, 0)

    def showing(self, is_own: Bools) -> Self:
        """Show only the rows that are flagged."""
        shown = self.placed[is_own[self.placed]]
        return self._replace(shown=shown, n_missing=int(is_own.sum()) - shown.size)

    def n_beyond(self, view: View) -> int:
        """Count the rows that would be shown, but lie outside the window."""
        return int(np.sum(~view.contains(self.points[self.shown])))


class Labelling(NamedTuple):
    """The labels under which the rows of X, and then any test rows, are drawn."""

    labels: list[Label]
    codes: Ints  # (rows,): the position of each row's label, or -1 if it has none
    are_groups: bool = False  # the labels are the model's own, as in `group_names`
    are_predicted: bool = False  # by the model, for want of a y


class Markers(NamedTuple):
    """The rows of X and then any test rows, as they are drawn."""

    xy: Points  # (rows, 2), spread out inside a category's levels
    labelling: Labelling
    rows: Ints  # those of X that are drawn
    test_rows: Ints  # likewise, numbered on from those of X

    @property
    def n_drawn(self) -> int:
        return self.rows.size + self.test_rows.size


class Predictions:
    """A model's codes for some rows, about none of which it is asked twice."""

    def __init__(self, classifier: Classifier, view: View, rows: PlacedRows) -> None:
        self.classifier = classifier
        self.view = view
        self.rows = rows
        self.codes = np.full(rows.data.n_rows, _UNASKED)

    def of(self, rows: Ints) -> Ints:
        """Return the codes of these rows, given all their features; -1 for none."""
        new = rows[self.codes[rows] == _UNASKED]
        if new.size:
            predict = self.classifier.model.predict
            answers = self.view.answers(predict, self.rows.data.X, new)
            self.codes[new] = self.classifier.read(answers)
        return self.codes[rows]


def group_names(classifier: Classifier) -> dict[Label, str]:
    """Name a clusterer's or a detector's answers, unless they stand for classes."""
    if not classifier.has_own_labels:
        return {}
    labels = classifier.classes()
    if classifier.model.is_detector:
        return {label: "outlier" if label == -1 else "inlier" for label in labels}
    return {label: f"Cluster {as_text(label)}" for label in labels}


def label_rows(
    classifiers: list[Classifier], view: View, sets: list[PlacedRows]
) -> list[Labelling]:
    """Label the rows for each model. Those that show y share one list of classes."""
    classes: list[Label] = []
    for classifier in classifiers:
        if not classifier.has_own_labels:
            classes += classifier.classes()
    given = [label for rows in sets for label in rows.data.labels]
    by_class = _labelled(list(dict.fromkeys([*classes, *given])), sets)
    return [_as_groups(own, view, sets, given) or by_class for own in classifiers]


def _labelled(
    labels: list[Label], sets: list[PlacedRows], are_groups: bool = False
) -> Labelling:
    """Label the rows by their y."""
    codes = [rows.data.codes_in(labels) for rows in sets]
    return Labelling(labels, np.concatenate(codes), are_groups)


def _as_groups(
    classifier: Classifier, view: View, sets: list[PlacedRows], given: list[Label]
) -> Labelling | None:
    """Label the rows by a model's own groups, unless y has `given` other labels."""
    groups = classifier.classes()
    if not classifier.has_own_labels or set(given).difference(groups):
        return None
    train = sets[0]
    predictions = Predictions(classifier, view, train)
    if not given:
        predictions.of(train.placed)
        codes = predictions.codes.clip(-1)  # a row with no place gets no label
        labels = list(classifier.labels)
        return Labelling(labels, codes, are_groups=True, are_predicted=True)
    if classifier.model.is_clusterer:
        # Classes are often numbered as clusters are. Only `labels_` agree throughout.
        rows = sample_rows(train.placed, _COMPARED_ROWS)
        y_codes = train.data.codes_in(classifier.labels)[rows]
        if not np.array_equal(predictions.of(rows), y_codes):
            return None
    return _labelled(groups, sets, are_groups=True)


def in_lanes(
    sets: list[PlacedRows], labelling: Labelling, lanes: Lanes
) -> list[PlacedRows]:
    """Give each row, which lies along one feature, the height of its label."""
    codes = np.split(labelling.codes, [sets[0].data.n_rows])
    return [
        rows._replace(points=lanes.place(rows.points[:, 0], own_codes))
        for rows, own_codes in zip(sets, codes, strict=False)
    ]


def place_markers(
    view: View, sets: list[PlacedRows], labelling: Labelling, lanes: Lanes | None
) -> Markers:
    """Spread the rows out within any levels, and pick those that are drawn."""
    points = np.vstack([rows.points for rows in sets])
    x_scale, y_scale = view.scales
    x = points[:, 0]
    if lanes:  # along a category, rows spread up their lane too
        offsets = np.nan_to_num(x_scale.spread(x, 1) - x)
        xy = lanes.place(x_scale.spread(x), labelling.codes, offsets)
    else:
        xy = np.column_stack([x_scale.spread(x), y_scale.spread(points[:, 1], 1)])
    train, *test = sets
    has_labels = train.data.y is not None or labelling.are_predicted
    return Markers(
        xy=xy,
        labelling=labelling,
        rows=train.shown if has_labels else _NO_ROWS,
        test_rows=train.data.n_rows + test[0].shown if test else _NO_ROWS,
    )
