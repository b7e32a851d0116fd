"""The rows behind one curve, with their weights and groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitplot._core.types import Array, Bools, Floats, Ints, Label
from fitplot.curves.counts import Counts, count, dot


@dataclass(frozen=True, eq=False)
class Sample:
    """One class against the rest: rows of both, in their order, with no zero weight."""

    scores: Array  # high ones point to the class
    is_positive: Bools
    weights: Floats | None
    pos_label: Label | None  # None where the rows of all classes are pooled
    groups: Ints | None  # numbered from 0; None where rows are independent
    sign: int  # -1 if the scores are the user's, negated
    grades: Sequence[Label] = ()  # ordered categories, whose ranks the scores are

    @cached_property
    def counts(self) -> Counts:
        return count(self.scores, self.is_positive, self.weights, join_runs=True)

    @cached_property
    def counts_by_score(self) -> Counts:
        """With a step for every distinct score."""
        return count(self.scores, self.is_positive, self.weights, join_runs=False)

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of negative and of positive rows."""
        positives = int(np.count_nonzero(self.is_positive))
        return len(self.scores) - positives, positives

    @property
    def sides(self) -> list[Bools]:
        """Masks of the negative and of the positive rows."""
        return [~self.is_positive, self.is_positive]

    @property
    def is_plain(self) -> bool:
        """Whether the rows are independent and count alike."""
        return self.weights is None and self.groups is None

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.scores)) if self.weights is None else self.weights

    def in_user_units(self, thresholds: Floats) -> Floats:
        return thresholds if self.sign > 0 else 0.0 - thresholds

    def steps_in(self, counts: Counts) -> Ints:
        """The step that each row is in."""
        order, sizes = np.argsort(self.scores)[::-1], np.diff(counts.ends, prepend=-1)
        steps = np.empty_like(order)
        steps[order] = np.repeat(np.arange(len(sizes)), sizes)
        return steps

    def proportion(self, hits: Bools, among: Bools) -> float:
        """The weighted share of the rows `among` that are `hits`; NaN of none."""
        if not among.any():
            return np.nan
        if self.weights is None:
            return float(np.count_nonzero(hits & among) / np.count_nonzero(among))
        return float(self.weights[hits & among].sum() / self.weights[among].sum())

    def totals(self, values: Array) -> Array:
        """Weight a value of each row, and add up within each independent unit."""
        weighted = self.row_weights * values
        return weighted if self.groups is None else np.bincount(self.groups, weighted)

    def shares(self, rows: Bools) -> Floats:
        """Each unit's share of the weight of these rows."""
        totals = self.totals(rows)
        return totals / totals.sum()

    def effective_size(self, rows: Bools) -> float:
        """How many units of equal weight these rows are worth, by Kish's formula."""
        if self.is_plain:
            return float(np.count_nonzero(rows))
        shares = self.shares(rows)
        return 1 / dot(shares, shares)
