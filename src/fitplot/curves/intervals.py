"""Every interval and test of a score curve, from each row's influence on a statistic.

Influences are weighted and added within each group. The sum of their squares is the
variance: the sandwich, or Taylor linearisation. Averages and paired differences
combine the influences before they are squared.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from fitplot._core.types import Bools, Floats, Limits
from fitplot._core.wald import critical_value
from fitplot.curves.counts import dot
from fitplot.curves.sample import Sample

Interval = tuple[float, float]

_UNBOUNDED = -np.inf, np.inf
_SPREAD_POWER = 1 / 3  # set by simulation; at a binomial's 1/2, tests reject too often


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
    freedom: float  # of Student's t; infinite for independent rows of equal weight
    influence: Callable[[], Floats]  # of each group or row; dear, so found on demand
    samples: Sequence[Sample]

    def margin(self, level: float) -> float:
        return critical_value(level, self.freedom) * self.variance**0.5

    def interval(self, level: float, limits: Limits = _UNBOUNDED) -> Interval:
        """Wald's interval, within the values that the statistic can take."""
        margin = self.margin(level)
        low, high = np.clip([self.value - margin, self.value + margin], *limits)
        return float(low), float(high)


def why_no_inference(samples: Sequence[Sample]) -> str | None:
    """The reason that a curve's rows give no interval, band or test, if any."""
    if not samples:
        return "this is a mean over folds, which share training rows. Use a test set"
    for sample in samples:
        for side, rows in zip(("negative", "positive"), sample.sides, strict=True):
            if sample.effective_size(rows) < 1 + 1e-9:
                unit = "row" if sample.groups is None else "group"
                return f"there is only one {side} {unit}, and a variance needs two"
    return None


def check_inference(samples: Sequence[Sample], wanted: str) -> None:
    if reason := why_no_inference(samples):
        raise ValueError(f"There is no valid {wanted}: {reason}.")


def estimate(
    sample: Sample,
    value: float,
    influence: Callable[[], Floats],
    plain_variance: float,
    rests_on: list[Bools] | None = None,
) -> Estimate:
    """Find a statistic's error from `influence`, its derivative by each row's weight.

    Rows without groups and weights take the quicker `plain_variance` instead.
    A statistic of ranks `rests_on` one class or both; any other, on all rows alike.
    """
    strata = sample.sides if rests_on else [np.ones_like(sample.is_positive)]

    def of_units() -> Floats:
        of_rows = influence()
        return np.sum([_unit_influence(sample, of_rows, rows) for rows in strata], 0)

    if sample.is_plain:
        return Estimate(value, plain_variance, np.inf, of_units, [sample])
    units, freedom = of_units(), _freedom(sample, rests_on or sample.sides)
    return Estimate(value, dot(units, units), freedom, lambda: units, [sample])


def class_weights(samples: Sequence[Sample], by_size: bool) -> Floats:
    """How much each class counts in an average."""
    sizes = [dot(one.row_weights, one.is_positive) if by_size else 1 for one in samples]
    return np.array(sizes, dtype=float)


def average(
    samples: Sequence[Sample], statistic: Callable[[Sample], Estimate], by_size: bool
) -> Estimate:
    """Estimate a statistic of one sample, or its mean over the classes."""
    check_inference(samples, "test")
    if len(samples) == 1:
        return statistic(samples[0])
    sizes = class_weights(samples, by_size)
    shares = sizes / sizes.sum()
    classes = [statistic(sample) for sample in samples]
    value = float(np.average([one.value for one in classes], weights=shares))
    units = np.zeros(1)
    for share, one, sample in zip(shares, classes, samples, strict=True):
        units = units + share * one.influence()
        if by_size:  # The shares are estimates too.
            excess = (one.value - value) / sizes.sum()
            units += sample.totals(sample.is_positive) * excess
    freedom = min(one.freedom for one in classes)
    return Estimate(value, dot(units, units), freedom, lambda: units, samples)


def compare(a: Estimate, b: Estimate, paired: bool, level: float) -> Comparison:
    """Test the first estimate minus the second; for two AUCs, this is DeLong's test."""
    variance, freedom = _paired(a, b, level) if paired else _welch(a, b)
    difference, error = a.value - b.value, variance**0.5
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
    """The share of the rows `among` that are `hits`, with Wilson's interval."""
    if np.isnan(share := sample.proportion(hits, among)):
        return share, None
    size, weights = binomial_size(sample, hits, among, level), sample.weights
    if weights is not None:
        # The misses may all be heavy rows, of which the sample has too few. Allow for
        # one more, as Fay and Feuer's interval of a weighted rate does.
        heavy = np.quantile(weights[among], 0.95) / weights[among].sum()
        spread = share * (1 - share)
        size = min(size, (spread + heavy) / (spread / size + heavy**2))
    return share, wilson(share, size, level)


def binomial_size(sample: Sample, hits: Bools, among: Bools, level: float) -> float:
    """How many independent rows know a share as well (Korn and Graubard's size)."""
    size, weights = sample.effective_size(among), sample.row_weights * among
    if sample.is_plain or size < 1 + 1e-9:
        return size
    weights /= weights.sum()
    # With no hit or no miss, nothing shows that the rows of a group ever differ.
    if hits[among].any() and not hits[among].all():
        share, total = dot(weights, hits), dot(sample.row_weights, among)
        units = _unit_influence(sample, (hits - share) / total, among)
        size = 1 + share * (1 - share) / max(dot(units, units), 1e-300)
        size = min(size, 1 / dot(weights, weights))  # Groups must not add to it.
    return discounted(size, level, _freedom(sample, [among]))


def discounted(size: float, level: float, freedom: float) -> float:
    """The size at which the normal quantile gives the margin of Student's t."""
    return size * (critical_value(level) / critical_value(level, freedom)) ** 2


def wilson(share: float, size: float, level: float) -> Interval:
    """Wilson's score interval of a share of `size` independent rows."""
    pull = critical_value(level) ** 2 / size
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    low, high = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return float(np.clip(low, 0, share)), float(np.clip(high, share, 1))


def _unit_influence(sample: Sample, influence: Floats, rows: Bools) -> Floats:
    """Add up some rows' influences by unit, and undo each unit's pull on the estimate.

    This is Bell and McCaffrey's correction. For n equal rows it is the usual n - 1.
    """
    return sample.totals(influence * rows) / np.sqrt(1 - sample.shares(rows))


def _freedom(sample: Sample, sides: list[Bools]) -> float:
    """Degrees of freedom for the units that groups and weights cost, and no more.

    Each side counts alike. Independent rows of equal weight keep the normal quantile.
    """
    shares = np.mean([sample.shares(rows) for rows in sides], axis=0)
    plain = np.mean([1 / np.count_nonzero(rows) for rows in sides]) / len(sides)
    lost = dot(shares, shares) - plain
    return float(max(1 / lost - len(sides), 1)) if lost > 1e-12 else np.inf


def _paired(a: Estimate, b: Estimate, level: float) -> tuple[float, float]:
    """The variance of a paired difference, and its degrees of freedom."""
    for name, part in ("labels", "is_positive"), ("weights",) * 2, ("groups",) * 2:
        first, second = ([getattr(s, part) for s in one.samples] for one in (a, b))
        if not np.array_equal(first, second):
            sizes = (one.samples[0].sizes for one in (a, b))
            got = "; ".join(f"{own[1]} positive of {sum(own)} rows" for own in sizes)
            raise ValueError(
                "A paired test needs the same rows in the same order, with the same "
                f"positive class or average, but the {name} of these curves differ "
                f"({got}). For independent samples, pass paired=False."
            )
    change = a.influence() - b.influence()
    if np.isfinite(a.freedom) and a.variance and b.variance:
        # Near 1, the luckier of two estimates also has the smaller error, which blunts
        # a test on few units. As a score test does, take both errors where the
        # estimates would lie at the end of the interval that is nearest to zero.
        margin = critical_value(level, a.freedom) * dot(change, change) ** 0.5
        step = np.clip(a.value - b.value, -margin, margin) / 2
        change = _influence_at(a, a.value - step) - _influence_at(b, b.value + step)
    return dot(change, change), a.freedom


def _influence_at(estimate: Estimate, value: float) -> Floats:
    """Scale the influences on a statistic from 0 to 1 to another value of it."""
    spread = estimate.value * (1 - estimate.value)
    ratio = value * (1 - value) / spread if spread > 0 else 1
    return estimate.influence() * ratio**_SPREAD_POWER


def _welch(a: Estimate, b: Estimate) -> tuple[float, float]:
    """The variance of an unpaired difference, and Welch's degrees of freedom."""
    spread = sum(
        one.variance**2 * (1 / (len(one.samples[0].scores) - 1) + 1 / one.freedom)
        for one in (a, b)
    )
    variance = a.variance + b.variance
    return variance, variance**2 / spread if spread else np.inf
