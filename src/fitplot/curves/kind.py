"""What a kind of score curve supplies, and the options that all kinds share.

A new kind is a `Curve` that holds its numbers, a `Kind` that computes and describes
them, and a `CurveDisplay` that names its axes. All else comes from the base.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Literal, TypeVar

from fitplot._core.model.scores import ResponseMethod
from fitplot._core.options import BaseOptions
from fitplot._core.types import Floats, Label, Limits, Vector
from fitplot.curves.intervals import Comparison, Interval
from fitplot.curves.polyline import Bounds, Polyline
from fitplot.curves.sample import OperatingPoint, Rule, Sample

Average = Literal["macro", "weighted", "micro", None]
MarkRule = Rule | Literal["model"]
MarkRules = MarkRule | Sequence[MarkRule] | Floats | None


@dataclass
class Statistic:
    """One number that a curve reports. The legend is worded from these alone."""

    name: str  # as the curve's member is called
    label: str  # as a figure calls it
    estimate: float
    interval: Interval | None = None
    deviation: float | None = None  # over folds
    comparison: Comparison | Literal["reference"] | None = None


@dataclass(eq=False, kw_only=True)
class Curve:
    """What the results of all kinds hold. The base fills it in."""

    name: str | None = None
    level: float = field(default=0.95, repr=False)
    pos_label: Label | None = field(default=None, repr=False)
    _sample: Sample | None = field(default=None, repr=False)  # None for a mean

    def _rows(self) -> Sample:
        if self._sample is None:
            raise ValueError(
                "A mean of several curves has no thresholds, so no operating point. "
                "Use the curve of one class (pos_label=...) or of one fold."
            )
        return self._sample


C = TypeVar("C", bound=Curve)


@dataclass(frozen=True)
class Kind(BaseOptions, ABC, Generic[C]):
    """A kind of curve. Its fields are its options; see :func:`fitplot.plot_roc`."""

    pos_label: Label | None = None
    sample_weight: Vector = None
    response_method: ResponseMethod = "auto"
    average: Average = "macro"
    classes: Sequence[Label] | None = None
    class_names: Sequence[str] | Mapping[Label, str] | None = None
    ci: str | None = None  # each kind narrows this to its own methods
    level: float = 0.95
    # A kind that has one of these declares it again, and defines the method named.
    band: str | None = field(default=None, init=False)  # bounds
    compare: bool = field(default=False, init=False)  # test
    mark: MarkRules = field(default=None, init=False)  # place

    y_range: ClassVar[Limits] = 0, 1  # that a curve cannot leave

    @property
    def mark_rules(self) -> list[MarkRule]:
        if isinstance(self.mark, Collection) and not isinstance(self.mark, str):
            return list(self.mark)
        return [] if self.mark is None else [self.mark]

    @abstractmethod
    def curve(self, sample: Sample) -> C:
        """Compute the curve of one class against the rest."""

    @abstractmethod
    def mean(self, curves: Sequence[C], weights: Floats) -> C:
        """Average curves, over classes or over folds."""

    @abstractmethod
    def statistics(self, curve: C) -> list[Statistic]:
        """List what a curve reports. The first is the one that `test` compares."""

    @abstractmethod
    def line(self, curve: C) -> Polyline:
        """Give the vertices to draw, which may be fewer than the curve has."""

    def bounds(self, curve: C) -> Bounds:
        """Compute the confidence band that `band` asks for."""
        raise NotImplementedError

    def test(self, curve: C, reference: C) -> Comparison:
        """Compare two curves of the same rows."""
        raise NotImplementedError

    def place(self, curve: C, point: OperatingPoint) -> tuple[float, float]:
        """Say where an operating point lies in the figure."""
        raise NotImplementedError
