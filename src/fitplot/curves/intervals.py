"""Every interval and test of a score curve, from each row's influence on a statistic.

Influences are weighted and added within each independent unit: a group, or else a row.
The sum of their squares is the variance: the sandwich, or Taylor linearisation.
Averages and differences combine the influences before they are squared.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit, logit, stdtr

from fitplot._core.types import Bools, Floats, Limits
from fitplot._core.wald import critical_value
from fitplot.curves.counts import dot
from fitplot.curves.sample import Sample

Interval: TypeAlias = tuple[float, float]

SHARES = 0.0, 1.0  # the limits of an area or a rate
_UNBOUNDED = -np.inf, np.inf
_SIDES = np.array([-1, 1])
_NO_VARIANCE = 1e-24  # what rounding leaves where all groups are alike


class Comparison(NamedTuple):
    """The first estimate minus the second, with its interval and two-sided test."""

    difference: float
    ci: Interval
    statistic: float
    pvalue: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """A statistic with its sampling error."""

    value: float
    variance: float
    plain_variance: float  # if the rows were independent; read only for the AUC
    freedom: float  # of Student's t; infinite for independent rows
    influence: Callable[[], Floats]  # of each unit; costly, so found on demand
    samples: Sequence[Sample]

    @property
    def has_logit(self) -> bool:
        """Whether `logit_interval` exists. It does not for separated or tied scores."""
        return self.variance > _NO_VARIANCE and 0 < self.value < 1

    @property
    def design_effect(self) -> float:
        """How many times the variance exceeds that of independent rows; at least 1."""
        return max(self.variance / self.plain_variance, 1) if self.plain_variance else 1

    def margin(self, level: float) -> float:
        """Half of Wald's interval."""
        return critical_value(level, self.freedom) * float(self.variance) ** 0.5

    def interval(self, level: float, limits: Limits = _UNBOUNDED) -> Interval:
        """Wald's interval, within the values that the statistic can take."""
        margin = self.margin(level)
        least, most = limits
        return max(self.value - margin, least), min(self.value + margin, most)

    def log_interval(self, level: float) -> Interval:
        """Wald's interval of a positive statistic, on the log scale."""
        factor = float(np.exp(self.margin(level) / self.value))
        return self.value / factor, self.value * factor

    def logit_interval(self, level: float) -> Interval:
        """Wald's interval of a statistic between 0 and 1, on the logit scale."""
        margin = self.margin(level) / (self.value * (1 - self.value))
        low, high = expit(logit(self.value) + _SIDES * margin).tolist()
        return low, high


def why_no_inference(samples: Sequence[Sample]) -> str:
    """Give a reason that a curve's rows have no interval, band or test, or else ""."""
    if not samples:
        return "this is a mean over folds, which share training rows. Use a test set"
    return next((one.why_no_variance for one in samples if one.why_no_variance), "")


def check_inference(samples: Sequence[Sample], wanted: str) -> None:
    """Refuse what is `wanted`, such as a "test", where the rows cannot give it."""
    reason = why_no_inference(samples)
    if reason:
        raise ValueError(f"There is no valid {wanted}: {reason}.")


def estimate(
    sample: Sample,
    value: float,
    influence: Callable[[], Floats],
    plain_variance: float,
    of_ranks: bool = False,
) -> Estimate:
    """Find a statistic's error from `influence`, its derivative by each row's weight.

    Rows without groups and weights take the quicker `plain_variance` instead. In a
    statistic `of_ranks`, a unit's leverage is its share of each class, not of all rows.
    """
    of_units = partial(_units, sample, influence, of_ranks)
    if sample.is_plain:
        return Estimate(
            value, plain_variance, plain_variance, np.inf, of_units, [sample]
        )
    units = of_units()
    freedom = sample.freedom(sample.all_rows)
    variance = dot(units, units)
    return Estimate(value, variance, plain_variance, freedom, units.copy, [sample])


def class_weights(samples: Sequence[Sample], by_size: bool) -> Floats:
    """Give how much each class counts in an average."""
    sizes = [one.weight_of(one.is_positive) if by_size else 1 for one in samples]
    return np.array(sizes, dtype=float)


def average(
    samples: Sequence[Sample], statistic: Callable[[Sample], Estimate], by_size: bool
) -> Estimate:
    """Estimate a statistic of one sample, or its mean over a sample for each class."""
    check_inference(samples, "test")
    classes = [statistic(sample) for sample in samples]
    first = classes[0]
    if len(classes) == 1:
        return first

    sizes = class_weights(samples, by_size)
    total = sizes.sum()
    plain_variance = 0.0
    value = float(np.average([one.value for one in classes], weights=sizes))
    units = np.zeros(1)
    for size, one, sample in zip(sizes, classes, samples, strict=True):
        share = size / total
        units = units + share * one.influence()
        plain_variance += share**2 * one.plain_variance
        if by_size:  # The sizes are estimates too.
            units += sample.totals(sample.is_positive) * (one.value - value) / total
    variance = dot(units, units)
    return Estimate(value, variance, plain_variance, first.freedom, units.copy, samples)


def compare(a: Estimate, b: Estimate, is_linked: bool, level: float) -> Comparison:
    """Test the first estimate minus the second; for two AUCs, this is DeLong's test.

    They are linked if they share rows or groups, within which their influences add.
    """
    if is_linked:
        change = a.influence() - b.influence()
        variance = dot(change, change)
        freedom = max(a.freedom, b.freedom)
    else:
        variance = a.variance + b.variance
        spread = sum(one.variance**2 / _welch_freedom(one) for one in (a, b))
        freedom = variance**2 / spread if spread else np.inf

    difference = a.value - b.value
    error = variance**0.5
    if error > 0:
        statistic = difference / error
    else:
        statistic = float(np.copysign(np.inf, difference)) if difference else 0.0
    margin = error * critical_value(level, freedom)
    ci = difference - margin, difference + margin
    pvalue = 2 * float(stdtr(freedom, -abs(statistic)))
    return Comparison(difference, ci, statistic, pvalue)


def proportion(
    sample: Sample, hits: Bools, among: Bools, level: float
) -> tuple[float, Interval | None]:
    """Give the share of the rows `among` that are `hits`, with Wilson's interval.

    Under groups or weights it takes Korn and Graubard's size: the number of
    independent rows that would give the share its robust variance.
    """
    share = sample.proportion(hits, among)
    if np.isnan(share):
        return share, None
    size = sample.kish_size(among)
    if not sample.is_plain and sample.n_units(among) > 1:
        influence = (hits - share) / sample.weight_of(among)
        units = _unit_influence(sample, influence, among)
        variance = dot(units, units)
        if variance > _NO_VARIANCE:
            size = 1 + share * (1 - share) / variance
        size = discounted(size, level, sample.freedom(among))
    return share, wilson(share, size, level)


def discounted(size: float, level: float, freedom: float) -> float:
    """Give the size at which the normal quantile has the margin of Student's t."""
    return size * (critical_value(level) / critical_value(level, freedom)) ** 2


def wilson(share: float, size: float, level: float) -> Interval:
    """Give Wilson's score interval of a share of `size` independent rows."""
    pull = critical_value(level) ** 2 / size
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    bounds = (share + pull / 2 + _SIDES * margin) / (1 + pull)
    low, high = bounds.clip([0, share], [share, 1]).tolist()  # against rounding
    return low, high


def _units(sample: Sample, influence: Callable[[], Floats], of_ranks: bool) -> Floats:
    """Give the influence of each unit. The arguments are those of `estimate`."""
    strata = sample.sides if of_ranks else [sample.all_rows]
    of_rows = influence()
    return np.sum([_unit_influence(sample, of_rows, rows) for rows in strata], 0)


def _unit_influence(sample: Sample, influence: Floats, rows: Bools) -> Floats:
    """Add up the influences of some `rows` by unit, as the jackknife scales them.

    This is the CR3 variance, whose leverages are the units' shares of the weight. It is
    exact for a mean, and for n equal rows the usual division by n - 1.
    """
    weights = sample.totals(rows)
    left_out = sample.totals(influence * rows) / (1 - weights / weights.sum())
    return left_out * np.sqrt(1 - 1 / np.count_nonzero(weights))


def _welch_freedom(estimate: Estimate) -> float:
    """Give the degrees of freedom of one of two independent samples, as pROC does."""
    return min(estimate.freedom, len(estimate.samples[0].scores) - 1)
