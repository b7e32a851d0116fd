"""The rows behind one curve, and where a threshold on their scores lands."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from fitplot._core.types import Array, Bools, Floats, Ints, Label
from fitplot.curves.counts import Counts, count, count_weighted

Rule = Literal["youden", "closest"] | float


class OperatingPoint(NamedTuple):
    """Where the rule ``score >= threshold`` lands."""

    threshold: float
    fpr: float
    tpr: float


@dataclass(frozen=True, eq=False)
class Sample:
    """One class against the rest: rows of both, in their order, with no zero weight."""

    scores: Array
    is_positive: Bools
    weights: Floats | None
    pos_label: Label | None  # None where the rows of all classes are pooled
    groups: Ints | None = None  # numbered from 0; None where rows are independent

    @cached_property
    def counts(self) -> Counts:
        if self.weights is None:
            return count(self.scores, self.is_positive)
        return count_weighted(self.scores, self.is_positive, self.weights)

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of negative and of positive rows."""
        positives = int(np.count_nonzero(self.is_positive))
        return len(self.scores) - positives, positives

    def rates(self, called: Bools) -> list[float]:
        """The FPR and TPR of calling these rows positive."""
        return [
            self._total(called & rows) / self._total(rows)
            for rows in (~self.is_positive, self.is_positive)
        ]

    def operating_point(self, rule: Rule) -> OperatingPoint:
        if isinstance(rule, str) and rule in ("youden", "closest"):
            return self._best_point(rule)
        if not isinstance(rule, Real) or isinstance(rule, bool) or rule != rule:
            raise ValueError(
                "An operating point must be 'youden', 'closest' or a threshold "
                f"(mark= also takes 'model', given an estimator). Got {rule!r}."
            )
        return OperatingPoint(float(rule), *self.rates(self.scores >= float(rule)))

    def _best_point(self, rule: Rule) -> OperatingPoint:
        counts = self.counts
        fpr, tpr = counts.false / counts.false[-1], counts.true / counts.true[-1]
        loss = fpr - tpr if rule == "youden" else np.hypot(fpr, 1 - tpr)
        # Rounding must not decide between thresholds that are equally good.
        best = np.argmax(loss <= loss.min() + 1e-14)
        return OperatingPoint(*(float(v[best]) for v in (counts.thresholds, fpr, tpr)))

    def _total(self, rows: Bools) -> float:
        weights = self.weights
        return float(np.count_nonzero(rows) if weights is None else weights[rows].sum())
