"""What a kind of score curve supplies, and the options that all kinds share.

A new kind is a `Curve` that holds its numbers, a `CurveKind` that computes and
describes them, and a `CurveDisplay` that names its axes. All else comes from the base.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from fitplot._core.model.probabilities import ResponseMethod
from fitplot._core.options import BaseOptions
from fitplot._core.types import Column, Floats, Label, Limits, Seed, Vector
from fitplot.curves.intervals import Comparison, Estimate, Interval, average
from fitplot.curves.marks import (
    OPTIMA,
    Criterion,
    MarkRules,
    OperatingPoint,
    ThresholdRule,
    find_cutoff,
    read_rule,
)
from fitplot.curves.methods import GROUPS, INDEPENDENT, WEIGHTS, Method
from fitplot.curves.polyline import Bounds, Polyline
from fitplot.curves.sample import Sample

ClassAverage: TypeAlias = Literal["macro", "weighted", "micro", None]
Direction: TypeAlias = Literal["high", "low"]


class Comparer(NamedTuple):
    """How `compare` tests a statistic."""

    method: Method
    estimate: Callable[..., Estimate | None]  # from a curve; None if it has no error


@dataclass
class Statistic:
    """One number that a curve reports. Legend and table are made from these alone."""

    name: str  # as the curve's member is called
    estimate: float
    interval: Interval | None = None
    label: str = ""  # as a legend calls it
    threshold: float | None = None
    deviation: float | None = None  # over folds
    more_digits: int = 0  # than the figure's `digits`
    is_share: bool = True  # for which 1 means perfect, and is not rounded to
    method: Method | None = None  # of the interval
    comparer: Comparer | None = None  # if `compare` tests it
    test: Comparison | None = None  # against the reference
    is_reference: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Curve:
    """What the results of all kinds hold. The base fills it in."""

    name: str | None = None
    level: float = field(default=0.95, repr=False)
    pos_label: Label | None = field(default=None, repr=False)
    # One, or one for each class of an average; none for a mean over folds.
    _samples: Sequence[Sample] = field(default=(), repr=False)
    _by_size: bool = field(default=False, repr=False)  # is how classes are averaged
    # What a figure calls the positive class: "" for a plain 1, None among all classes.
    _positive: str | None = field(default=None, repr=False)
    _remarks: Sequence[str] = field(default=(), repr=False)  # such as "weighted rows"
    # For a caption: "300 rows (85 positive)", and sentences on how they were read.
    _tally: str = field(default="", repr=False)
    _readings: list[str] = field(default_factory=list, repr=False)

    def __repr__(self) -> str:
        shown = {f.name: getattr(self, f.name) for f in fields(self) if f.repr}
        parts = [
            f"{name}={_brief(value)}"
            for name, value in shown.items()
            if value is not None and not isinstance(value, np.ndarray)
        ]
        return f"{type(self).__name__}({', '.join(parts)})"

    @property
    def _variance_method(self) -> Method:
        """How its intervals and tests allow for groups or weights."""
        sample = self._samples[0]
        if sample.n_groups:
            return GROUPS
        return INDEPENDENT if sample.weights is None else WEIGHTS

    def _only_sample(self) -> Sample:
        """Give the rows of a curve that is no mean of several."""
        if len(self._samples) != 1:
            raise ValueError(
                "A mean of several curves has no thresholds, so no operating point. "
                "Use the curve of one class (pos_label=...) or of one fold."
            )
        return self._samples[0]

    def _estimate(self, statistic: Callable[[Sample], Estimate]) -> Estimate:
        """Estimate a statistic with its error, for one class or for an average."""
        return average(self._samples, statistic, self._by_size)


class RankCurve(Curve):
    """A curve that a threshold traces as it moves through the scores."""

    def operating_point(self, rule: ThresholdRule) -> OperatingPoint:
        """Return the ``threshold``, ``fpr`` and ``tpr`` that a rule picks.

        Parameters
        ----------
        rule : {"youden", "closest"}, float or dict
            ``"youden"`` maximises TPR - FPR, and ``"closest"`` minimises the distance
            to the ROC's top left corner; of equally good thresholds the strictest is
            taken. A number is a threshold: scores at or above it are called positive,
            or at or below it for ``direction="low"``. ``{"sensitivity": 0.9}`` takes
            the most specific threshold that reaches it, and ``{"specificity": ...}``
            or ``{"precision": ...}`` the most sensitive one.

        Examples
        --------
        >>> from fitplot import compute_roc
        >>> roc = compute_roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> roc.operating_point(0.3)
        OperatingPoint(threshold=0.3, fpr=0.5, tpr=1.0)
        >>> roc.operating_point({"specificity": 0.9})
        OperatingPoint(threshold=0.8, fpr=0.0, tpr=0.5)
        """
        return find_cutoff(self._only_sample(), read_rule(rule)).point


C = TypeVar("C", bound=Curve)


@dataclass(frozen=True)
class CurveKind(BaseOptions, ABC, Generic[C]):
    """A kind of curve. Its fields are its options; see :func:`fitplot.plot_roc`."""

    pos_label: Label | None = None
    sample_weight: Vector = None
    groups: Column | Vector = None
    by: Column | Vector = None
    response_method: ResponseMethod = "auto"
    average: ClassAverage = "macro"
    classes: Sequence[Label] | None = None
    class_names: Sequence[str] | Mapping[Label, str] | None = None
    ci: Literal["auto", None] = "auto"
    level: float = 0.95
    # A kind that offers one of these declares it again. For `band` it then defines
    # `bounds` and `band_sentence`, and for `mark` it defines `place`.
    band: str | bool | None = field(default=None, init=False)
    compare: bool = field(default=False, init=False)
    mark: MarkRules = field(default=None, init=False)
    direction: Direction = field(default="high", init=False)
    random_state: Seed = field(default=0, init=False)

    y_range: ClassVar[Limits] = 0, 1  # that a curve cannot leave
    needs_probabilities: ClassVar[bool] = False
    accepts_hard_labels: ClassVar[bool] = False  # or they are warned of
    joins_runs: ClassVar[bool] = True  # or else each distinct score needs its own step
    least_in_fold: ClassVar[int] = 2  # rows of each class, or the folds are pooled

    @property
    def criteria(self) -> list[Criterion]:
        """The rules of the option `mark`, checked."""
        mark = self.mark
        if mark is None:
            return []
        is_list = isinstance(mark, Collection) and not isinstance(mark, str | Mapping)
        rules: Any = mark if is_list else [mark]
        return [read_rule(rule, [*OPTIMA, "model"]) for rule in rules]

    @property
    def is_band_asked(self) -> bool:
        """Whether the user has asked for a band that the kind has not by default."""
        return bool(self.band) and not type(self).band

    @property
    def sign(self) -> int:
        """What the user's scores are multiplied by, for high to mean positive."""
        return -1 if self.direction == "low" else 1

    @abstractmethod
    def curve(self, sample: Sample) -> C:
        """Compute the curve of one class against the rest."""

    @abstractmethod
    def mean(self, curves: Sequence[C], weights: Floats) -> C:
        """Average curves, over classes or over folds."""

    @abstractmethod
    def statistics(self, curve: C) -> list[Statistic]:
        """List what a curve reports, in the legend and the table."""

    @abstractmethod
    def line(self, curve: C) -> Polyline:
        """Give the vertices to draw, which may be fewer than the curve has."""

    @abstractmethod
    def add_intervals(self, curve: C) -> None:
        """Fill in the intervals. `ci` asks for them, and the rows can give them."""

    def details(self, curve: C) -> list[Statistic]:
        """List further numbers, which only the table shows."""
        return []

    def sentences(self, curves: Sequence[C]) -> list[str]:
        """Say how the curves were made, and which of the kind's limits apply."""
        return []

    def bounds(self, curve: C) -> Bounds | None:
        """Compute the confidence band that `band` asks for."""
        raise NotImplementedError

    def band_sentence(self, curve: C) -> str:
        """Name the method of that band, with {level} for its level."""
        raise NotImplementedError

    def place(self, curve: C, point: OperatingPoint) -> tuple[float, float]:
        """Say where an operating point lies in the figure."""
        raise NotImplementedError


def _brief(value: object) -> str:
    """Write a value as `repr` does, but floats with four digits."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_brief, value))})"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)
