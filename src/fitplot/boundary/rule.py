"""A classifier whose scores are polynomials of the picture's coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitplot._polynomial.series import Polynomial, as_tables, basis, table_values
from fitplot.boundary.scores import pairs

_VALUES_IN_BATCH = 200_000  # which stay in the processor's cache


@dataclass(frozen=True)
class Rule:
    """The class with the largest score wins, or else the one with the most votes."""

    codes: np.ndarray  # of the classes
    scores: list[Polynomial]  # for each class; or for each pair, for its second class
    votes: bool = False
    breaks_ties: bool = False  # by the sum of a class's scores, else for the first

    @cached_property
    def degree(self) -> int:
        return max(score.degree for score in self.scores)

    @cached_property
    def series(self) -> np.ndarray:
        """The scores' coefficients, a column each."""
        longest = max(len(score.series) for score in self.scores)
        columns = np.zeros((longest, len(self.scores)))
        for column, score in zip(columns.T, self.scores, strict=True):
            column[: len(score.series)] = score.series
        return columns

    @cached_property
    def tally(self) -> np.ndarray:
        """For each pair and class: +1 if the score is for the class, -1 if against."""
        one = np.eye(len(self.codes))
        return np.array([one[j] - one[i] for i, j in pairs(len(self.codes))])

    @property
    def voting_curves(self) -> np.ndarray:
        """The series of all the curves on which a vote can change the winner."""
        if not self.breaks_ties:
            return self.series
        return np.hstack([self.series, self.series @ self.tally @ self.tally.T])

    def terms_at(self, points: np.ndarray) -> np.ndarray:
        """Evaluate the terms that `series` multiplies."""
        return basis(points, self.scores[0].limits, self.degree)

    def values_at(self, points: np.ndarray) -> np.ndarray:
        """Evaluate the scores at points in the units of the axes."""
        if (tables := self._tables) is None:
            return self.terms_at(points) @ self.series
        return table_values(points, self.scores[0].limits, tables)

    @cached_property
    def _tables(self) -> np.ndarray | None:
        are_few = 2 * len(self.scores) < self.degree
        return as_tables(self.series, self.degree) if are_few else None

    def between(self, i: int, j: int) -> Polynomial:
        """Return the score that is zero on the border, and positive for class `j`."""
        if not self.votes:
            return self.scores[j] - self.scores[i]
        score = self.scores[pairs(len(self.codes)).index((min(i, j), max(i, j)))]
        return score if i < j else score.constant(0) - score

    def classify(self, points: np.ndarray) -> np.ndarray:
        """Return the code of the winner at points in the units of the axes."""
        batch = max(256, _VALUES_IN_BATCH // max(self.series.shape))
        return np.concatenate(
            [
                self.winners(self.values_at(points[start : start + batch]))
                for start in range(0, len(points) or 1, batch)
            ]
        )

    def winners(self, values: np.ndarray) -> np.ndarray:
        """Return the code of the winner for each row of scores."""
        if self.votes:
            sums = values @ self.tally if self.breaks_ties else 0
            values = np.copysign(1, values) @ self.tally + sums / (np.abs(sums) + 1) / 2
        return self.codes[values.argmax(axis=1)]
