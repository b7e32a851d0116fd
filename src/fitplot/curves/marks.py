"""Operating points: the threshold that a rule picks, and how well it classifies."""

from collections.abc import Mapping, Sequence
from math import isnan
from numbers import Real
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from fitplot._core.types import Bools, Floats
from fitplot.curves.counts import Counts
from fitplot.curves.sample import Sample

RateTarget: TypeAlias = Mapping[
    Literal["sensitivity", "specificity", "precision"], float
]
ThresholdRule: TypeAlias = Literal["youden", "closest"] | float | RateTarget
MarkRule: TypeAlias = ThresholdRule | Literal["model"]
MarkRules: TypeAlias = MarkRule | Sequence[MarkRule] | Floats | None

ROUNDING = 1e-14  # must not decide between thresholds that are equally good
OPTIMA = "youden", "closest"
TARGETS = "sensitivity", "specificity", "precision"


class Criterion(NamedTuple):
    """A rule for an operating point, once it has been checked."""

    name: str  # one of `OPTIMA` or of `TARGETS`, or "threshold" or "model"
    value: float = 0  # the target, or the threshold in the user's units


BY_MODEL = Criterion("model")


class OperatingPoint(NamedTuple):
    """Where the rule ``score >= threshold`` lands; ``<=`` for ``direction="low"``."""

    threshold: float
    fpr: float
    tpr: float


class Cutoff(NamedTuple):
    """An operating point of a figure: the rows of a sample that it calls positive."""

    criterion: Criterion
    sample: Sample
    called: Bools
    threshold: float = np.nan  # in the user's units

    @property
    def point(self) -> OperatingPoint:
        negatives, positives = self.sample.sides
        fpr = self.sample.proportion(self.called, among=negatives)
        tpr = self.sample.proportion(self.called, among=positives)
        return OperatingPoint(self.threshold, fpr, tpr)


def read_rule(rule: MarkRule, names: Sequence[str] = OPTIMA) -> Criterion:
    """Check a rule: a threshold, a dict of one target, or one of some `names`."""
    if isinstance(rule, Real) and not isinstance(rule, bool) and not isnan(rule):
        return Criterion("threshold", float(rule))
    if isinstance(rule, str) and rule in names:
        return Criterion(rule)
    if not isinstance(rule, Mapping) or len(rule) != 1:
        raise ValueError(
            "An operating point must be 'youden', 'closest', a threshold or one target "
            "such as {'sensitivity': 0.9} (mark= also takes 'model', given an "
            f"estimator, and a list of these). Got {rule!r}."
        )
    ((name, target),) = rule.items()
    if name in TARGETS and isinstance(target, Real) and 0 < target <= 1:
        return Criterion(name, target)
    raise ValueError(
        "A target must be a 'sensitivity', 'specificity' or 'precision' above 0 "
        f"and at most 1. Got {rule!r}."
    )


def find_cutoff(sample: Sample, criterion: Criterion) -> Cutoff:
    """Find the threshold that a criterion picks, and the rows that reach it."""
    name, value = criterion
    if name in OPTIMA:
        threshold = _best_threshold(sample.counts, name)
    elif name in TARGETS:
        threshold = _threshold_reaching(sample.counts, name, value)
    else:
        threshold = sample.sign * value
    called = sample.scores >= threshold
    return Cutoff(criterion, sample, called, sample.in_user_units(threshold))


def _best_threshold(counts: Counts, name: str) -> float:
    """Find the strictest threshold that is best by "youden" or "closest"."""
    fpr, tpr = counts.rates
    loss = fpr - tpr if name == "youden" else np.hypot(fpr, 1 - tpr)
    return float(counts.thresholds[np.argmax(loss <= loss.min() + ROUNDING)])


def _threshold_reaching(counts: Counts, name: str, target: float) -> float:
    """Of the thresholds that reach a target, take the best in the other rate."""
    fpr, tpr = counts.rates
    reached = {
        "sensitivity": tpr,
        "specificity": 1 - fpr,
        "precision": np.append(0, counts.precision[1:]),  # To call no row is no answer.
    }[name]
    steps = np.flatnonzero(reached >= target - ROUNDING)
    if not steps.size:
        raise ValueError(
            f"No threshold reaches a {name} of {target:g}. The highest is "
            f"{reached.max():.4g}: ask for less."
        )
    alarms = counts.false[steps]
    misses = counts.positives - counts.true[steps]
    # The other rate decides, and its own breaks ties: lexsort's last key leads.
    keys = [misses, alarms] if name == "sensitivity" else [alarms, misses]
    best = steps[np.lexsort(keys)[0]]
    return float(counts.thresholds[best])
