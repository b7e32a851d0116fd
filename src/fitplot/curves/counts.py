"""The table of counts, from which the curve, its area and its variance all come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitplot._core.arrays import neighbour_sums
from fitplot._core.types import Array, Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Counts:
    """How many rows of each class every step of the curve adds, from (0, 0) on.

    A step is a set of tied scores, or a run of untied scores of one class. Either
    way, its rows of one class all outrank the same share of the other class.
    """

    thresholds: Floats  # inf, then the lowest score of each step
    false: Floats  # negatives at or above each threshold
    true: Floats  # positives at or above each threshold
    single_score: Bools  # for each step: it is not a run of untied scores
    ends: Ints  # for each step: the rank of its last row

    @property
    def negatives(self) -> float:
        return self.false[-1]

    @property
    def positives(self) -> float:
        return self.true[-1]

    @property
    def prevalence(self) -> float:
        return float(self.positives / (self.positives + self.negatives))

    @cached_property
    def auc(self) -> float:
        """The share of (positive, negative) pairs in the right order; a tie is half."""
        # Summing right and wrong pairs apart keeps a weighted perfect curve at 1.
        right = dot(np.diff(self.false), neighbour_sums(self.true))
        wrong = dot(np.diff(self.true), neighbour_sums(self.false))
        return right / (right + wrong)

    @property
    def rates(self) -> tuple[Floats, Floats]:
        """The false and the true positive rate at each threshold."""
        return self.false / self.negatives, self.true / self.positives

    @cached_property
    def precision(self) -> Floats:
        """At each threshold; by convention 1 at the first, which calls no row."""
        with np.errstate(invalid="ignore"):
            precision = self.true / (self.true + self.false)
        precision[0] = 1
        return precision

    @cached_property
    def average_precision(self) -> float:
        """The mean of the precision at each positive's score."""
        area = dot(np.diff(self.true), self.precision[1:]) / self.positives
        return float(min(area, 1))  # which rounding may exceed

    def corners(self) -> Bools:
        """Mask of the thresholds that scikit-learn's ``roc_curve`` keeps."""
        keep = np.ones(len(self.thresholds), dtype=bool)
        between = np.flatnonzero(self.single_score[1:-1] & self.single_score[2:]) + 2
        keep[between] = _bends(self.false, between) | _bends(self.true, between)
        return keep


def dot(a: Floats, b: Floats | Bools) -> float:
    # Unlike ``@``, einsum wakes no BLAS threads, which cost more than this sum.
    return float(np.einsum("i,i", a, b))


def _bends(totals: Floats, at: Ints) -> Bools:
    """Tell, `at` some positions, whether running totals change their step there."""
    here = totals[at]
    return totals[at + 1] - here != here - totals[at - 1]


def count_unweighted(scores: Array, is_positive: Bools, join_runs: bool) -> Counts:
    """Tabulate rows of equal weight, with one sort. float64 must hold the scores."""
    scores, is_positive = _descending(scores, is_positive)

    # A step ends with its score, unless the next row goes on with the same run.
    ends_step = _last_of_its_score(scores)
    untied = ends_step.copy()
    untied[1:] &= ends_step[:-1]
    if join_runs:
        same_class = is_positive[1:-1] == is_positive[2:]
        ends_step[1:-1] &= ~(untied[1:-1] & untied[2:] & same_class)

    # The sums are made in place and in small integers, for speed.
    ends = np.flatnonzero(ends_step)
    thresholds = _led_by(np.inf, scores[ends])
    del scores  # Reusing its memory is much quicker than touching fresh pages.
    totals = is_positive.astype(np.min_scalar_type(len(is_positive)))
    true = _led_by(0, np.cumsum(totals, dtype=totals.dtype, out=totals)[ends])
    false = _led_by(-1, ends)
    false += 1  # the rows so far, of which all but the true ones are false
    false -= true
    return Counts(thresholds, false, true, ~untied[ends], ends)


def count_weighted(scores: Array, is_positive: Bools, weights: Floats) -> Counts:
    """Tabulate any scores, whose rows have positive weights. No runs are joined."""
    order = np.argsort(scores)[::-1]
    scores = scores[order]
    is_positive = is_positive[order]
    weights = weights[order]
    ends = np.flatnonzero(_last_of_its_score(scores))
    false = _led_by(0, np.cumsum(weights * ~is_positive)[ends])
    true = _led_by(0, np.cumsum(weights * is_positive)[ends])
    thresholds = _led_by(np.inf, scores[ends])
    return Counts(thresholds, false, true, np.ones_like(ends, bool), ends)


def _descending(scores: Array, is_positive: Bools) -> tuple[Array, Bools]:
    """Sort the rows from the highest score down. float64 must hold the scores."""
    below_zero = scores < 0
    if not below_zero.any():
        sizes, labels = _by_size(scores, is_positive)
        return sizes[::-1], labels[::-1].copy()
    rest = ~below_zero
    high, high_labels = _by_size(scores.compress(rest), is_positive.compress(rest))
    low, low_labels = _by_size(
        scores.compress(below_zero), is_positive.compress(below_zero)
    )
    np.negative(low, out=low)
    return np.append(high[::-1], low), np.append(high_labels[::-1], low_labels)


def _by_size(scores: Array, is_positive: Bools) -> tuple[Array, Bools]:
    """Return the sorted absolute values, and the label of each.

    Sorting values is several times as fast as sorting indices. The bits of a float
    order as its size does, and shifting out the sign makes room for the label.
    """
    keys = scores.astype(np.float64, copy=False).view(np.uint64) << 1
    keys |= is_positive
    keys.sort()
    labels = (keys.astype(np.uint8) & 1).view(bool)
    keys >>= 1
    return keys.view(np.float64), labels


def fits_float64(scores: Array) -> bool:
    """Whether float64 holds the scores exactly; its whole numbers end at 2⁵³."""
    if scores.dtype.kind == "f":
        return scores.itemsize <= 8
    return scores.min() >= -(2**53) and scores.max() <= 2**53


def _last_of_its_score(scores: Array) -> Bools:
    """Mask the last of each run of ties in sorted scores."""
    return np.append(scores[:-1] != scores[1:], True)


def _led_by(first: float, rest: Array) -> Floats:
    """Put one value before an array, and make floats of all in the same pass."""
    return np.concatenate([[first], rest], dtype=np.float64)
