"""The rows behind one curve, with their weights and groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from fitplot._core.types import Array, Bools, Floats, Ints, Label
from fitplot.curves.counts import (
    Counts,
    count_unweighted,
    count_weighted,
    dot,
    fits_float64,
)

OneOrMany = TypeVar("OneOrMany", float, Floats)  # one number, or an array of them


@dataclass(frozen=True, eq=False)
class Sample:
    """One class against the rest: rows of both, in their order, with no zero weight.

    Arrays, and the masks that methods take, have a value for each row.
    """

    scores: Array  # high ones point to the class
    is_positive: Bools
    weights: Floats | None
    pos_label: Label | None  # None where the rows of all classes are pooled
    groups: Ints | None  # None where rows are independent
    n_groups: int  # of the whole figure, whose subgroups all number them alike
    sign: int  # -1 if the scores are the user's, negated
    grades: Sequence[Label]  # any ordered categories, whose ranks the scores are
    joins_runs: bool  # in its `counts`, which is quicker where the curve allows it

    @cached_property
    def counts(self) -> Counts:
        if self.weights is None and fits_float64(self.scores):
            return count_unweighted(self.scores, self.is_positive, self.joins_runs)
        return count_weighted(self.scores, self.is_positive, self.row_weights)

    @cached_property
    def why_no_variance(self) -> str:
        """The reason that these rows give no interval, band or test; "" if they do."""
        unit = "row" if self.groups is None else "group"
        for side, rows in zip(("negative", "positive"), self.sides, strict=True):
            if self.n_units(rows) < 2:
                return f"there is only one {side} {unit}, and a variance needs two"
        return ""

    @property
    def sides(self) -> list[Bools]:
        """Masks of the negative and of the positive rows."""
        return [~self.is_positive, self.is_positive]

    @property
    def all_rows(self) -> Bools:
        return np.ones_like(self.is_positive)

    @property
    def is_plain(self) -> bool:
        """Whether the rows are independent and count alike."""
        return self.weights is None and self.groups is None

    @property
    def row_weights(self) -> Floats:
        if self.weights is None:  # A view, which takes no memory.
            return np.broadcast_to(1.0, self.scores.shape)
        return self.weights

    @property
    def mean_weights(self) -> list[float]:
        """The mean weight of a negative and of a positive row."""
        if self.weights is None:
            return [1, 1]
        return [self.weights.mean(where=rows) for rows in self.sides]

    def in_user_units(self, thresholds: OneOrMany) -> OneOrMany:
        """Undo the `sign`. Unlike negation, subtraction gives no -0.0."""
        return thresholds if self.sign > 0 else 0.0 - thresholds

    def steps(self) -> Ints:
        """Find the step of `counts` that each row is in."""
        order = np.argsort(self.scores)[::-1]
        sizes = np.diff(self.counts.ends, prepend=-1)
        steps = np.empty_like(order)
        steps[order] = np.repeat(np.arange(len(sizes)), sizes)
        return steps

    def weight_of(self, rows: Bools) -> float:
        """Add up the weights of some rows; without weights, count them."""
        if self.weights is None:
            return float(np.count_nonzero(rows))
        return dot(self.weights, rows)

    def proportion(self, hits: Bools, among: Bools) -> float:
        """Give the weighted share of the rows `among` that are `hits`; NaN of none."""
        total = self.weight_of(among)
        return self.weight_of(hits & among) / total if total else np.nan

    def totals(self, values: Array) -> Array:
        """Weight a value of each row, and add up within each group, if any."""
        weighted = values if self.weights is None else self.weights * values
        if self.groups is None:
            return weighted
        return np.bincount(self.groups, weighted, self.n_groups)

    def n_units(self, rows: Bools) -> int:
        """Count the groups that hold some of these rows, or else the rows."""
        return int(np.count_nonzero(rows if self.groups is None else self.totals(rows)))

    def freedom(self, rows: Bools) -> float:
        """Give Student's degrees of freedom. Independent rows keep the normal."""
        n_units = self.n_units(rows)
        return n_units - 1 if n_units < np.count_nonzero(rows) else np.inf

    def kish_size(self, rows: Bools) -> float:
        """Give how many rows of equal weight these are worth (Kish 1965)."""
        total = self.weight_of(rows)
        if self.weights is None:
            return total
        shares = self.weights * rows / total
        return 1 / dot(shares, shares)
