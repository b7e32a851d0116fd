"""A sample of X with the models' answers, on which projections are made and judged."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from fitplot._core.arrays import finite_rows
from fitplot._core.data import Data
from fitplot._core.model.classifier import Classifier
from fitplot._core.model.model import Model
from fitplot._core.model.probabilities import as_columns
from fitplot._core.prose import count
from fitplot._core.sampling import sample_by_class, sample_range
from fitplot._core.table import Table
from fitplot._core.types import At, Bools, Ints, Points
from fitplot._core.view.directions import Cloud, LinearScores
from fitplot._core.view.encoding import make_encoding
from fitplot._core.view.holding import has_named_levels, hold, is_whole_row
from fitplot._core.view.projection import bulk_of
from fitplot._core.view.view import Values, View

# Each model, with X and y as it reads them.
ModelsWithData = Sequence[tuple[Model, Data]]

_MOST_ROWS = 3000  # that a view is fitted on
_MOST_CELLS = 10_000_000  # in those rows: 80 MB
_LEAST_ROWS = 50  # that are sampled, however wide they are
_EXTRA_PART = 10  # the sample grows by a tenth, with as many rows of each class
_MOST_JUDGED = 1000  # rows, which measure a share to about three points
_WILD = 10  # widths of the bulk, or about 30 standard deviations of a normal column
_FEW = 0.05  # of the rows; more far ones are the shape of the data, as with counts
_LEAST_CLASS = 5  # rows, with fewer of which a class would sway the average by chance


class Survey:
    """What all the planes and maps of one figure are made from.

    `rows` are the sample's rows in X, `cloud` has their features, and `codes` has each
    model's predictions for them.
    """

    def __init__(
        self,
        inputs: ModelsWithData,
        free: set[int],
        levelled: set[int],
        at: At,
        also: Values,
    ) -> None:
        """Sample X. The `free` columns vary, and the `levelled` are categories."""
        if is_whole_row(at):
            raise ValueError(
                "at can be a whole row only for a slice. Got a row and no features. "
                "Pass features=, or give at as a dict of the columns to hold."
            )
        (model, data), *_ = inputs
        self.table = data.X

        # A view is judged on the rows that have the levels which it holds.
        is_shown = has_named_levels(model, self.table, at, also)
        rows = _sampled_rows(data, np.flatnonzero(is_shown))
        self.encoding = make_encoding(self.table.take(rows), free, levelled)
        self.held = hold(model, self.table, set(self.encoding.columns), at, also)
        self._ask(inputs, rows, is_shown)

        is_wild = _are_wild(self.cloud, self.codes)
        if 0 < is_wild.mean() <= _FEW:
            self._ask(inputs, rows[~is_wild], is_shown)
            self.cloud.description += f", leaving out {count(is_wild.sum(), 'far row')}"

    def _ask(self, inputs: ModelsWithData, rows: Ints, is_shown: Bools) -> None:
        """Take these rows of X as the sample, and ask the models about them."""
        self.rows = rows
        self.sample = self.table.take(rows)
        self.cloud = Cloud(self.sample, self.encoding)
        self.judges = [Judge(*own, rows, self.sample, is_shown[rows]) for own in inputs]
        self.codes = [judge.codes for judge in self.judges]
        # Those of the models that predict more than one class.
        self.discerning = [judge for judge in self.judges if judge.codes.any()]

    def agreement(self, view: View) -> float:
        """Return the share of the average class that is reproduced, over the models."""
        points = view.fair_places(self.sample, self.rows)
        return fmean(judge.agreement(view, points) for judge in self.judges)


class Judge:
    """One model's answers on a sample of X. Rows are counted within the sample."""

    def __init__(
        self, model: Model, data: Data, rows: Ints, sample: Table, is_shown: Bools
    ) -> None:
        """Ask about `sample`, which is X at `rows`. Only rows that are shown judge."""
        self.model = model
        self._sample = sample
        self._shown = np.flatnonzero(is_shown)

        answers = sample.evaluate(model.predict)
        self._classifier = Classifier(model, data, rows, answers)
        self._predicted = self._classifier.read(answers)
        # The predicted classes, numbered from 0 with no gaps.
        self.codes: Ints
        _, self.codes = np.unique(self._predicted, return_inverse=True)

        class_sizes = np.bincount(self.codes, is_shown)[self.codes]
        is_common = class_sizes >= min(_LEAST_CLASS, class_sizes.max())
        fair = np.flatnonzero(is_shown & is_common)
        most = sample.afford(_MOST_JUDGED)
        self._judged = sample_by_class(fair, self.codes[fair], most)

    def linear_scores(self, cloud: Cloud) -> LinearScores | None:
        """Return the model's scores, or else its log-probabilities, if linear."""
        # Any scores are linear in about as many features as there are rows, so then
        # the model must say that it is.
        n_shown = self._shown.size
        has_rows = n_shown >= 2 * cloud.mean.size
        is_declared = self.model.has_coefficients and n_shown == self._sample.n_rows
        score = self._classifier.score
        function = score or self._classifier.probability
        if not (function and (has_rows or is_declared)):
            return None

        answers = self._sample.evaluate(function, self._shown).astype(float)
        scores = as_columns(answers, is_probability=score is None)
        with np.errstate(all="ignore"):  # a probability of 0 gives no finite score
            scores = scores if score else np.log(scores)
        return cloud.linear_scores(self._shown, scores)

    def agreement(self, view: View, points: Points) -> float:
        """Return the share of the average class that a view reproduces.

        `points` are the places of the sample's rows in it, or NaN for those left out.
        """
        rows = self._judged[finite_rows(points[self._judged])]
        if not rows.size:
            return 0.0
        answers = view.evaluate(self.model.predict, points[rows])
        is_hit = self._classifier.read(answers) == self._predicted[rows]
        return average_class(is_hit, self.codes[rows])


def average_class(is_hit: Bools, codes: Ints) -> float:
    """Average each class's share of hits, given every row's class."""
    return np.average(is_hit, weights=compute_sample_weight("balanced", codes))


def _are_wild(cloud: Cloud, codes: list[Ints]) -> Bools:
    """Flag rows so far from every class's bulk that they alone would set the axes."""
    if cloud.is_sparse:
        return np.zeros(codes[0].size, dtype=bool)
    low, high = bulk_of(cloud.rows, codes)
    reach = np.where(high > low, _WILD * (high - low), np.inf)
    return ((cloud.rows < low - reach) | (cloud.rows > high + reach)).any(axis=1)


def _sampled_rows(data: Data, shown: Ints) -> Ints:
    """Return a fair sample, with enough of any rare class and of the `shown` rows."""
    table = data.X
    # Wide rows are slow to predict, but least squares needs more rows than columns.
    most = np.clip(2 * table.n_columns, table.afford(_MOST_ROWS), _MOST_ROWS)
    if not table.is_sparse:
        most = np.clip(_MOST_CELLS // table.n_columns, _LEAST_ROWS, most)
    extra = sample_by_class(shown, data.codes[shown], most // _EXTRA_PART)
    return np.union1d(extra, sample_range(data.n_rows, most))
