"""The options that say what to compute."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fitplot._core.held_out import HeldOut
from fitplot._core.options import BaseOptions
from fitplot._core.types import AskedLimits, At, Column, Features, Label, Seed, Vector

BandKind = Literal["confidence", "prediction", None]


@dataclass(frozen=True)
class Options(BaseOptions):
    """See :func:`fitplot.plot_regression`."""

    features: Features = None
    at: At = None
    by: Column | None = None
    test: HeldOut = None
    pos_label: Label | None = None
    classes: Sequence[Label] | None = None
    xlim: AskedLimits = None
    ylim: AskedLimits = None
    band: BandKind = None
    level: float = 0.95
    sample_weight: Vector = None
    groups: Vector = None
    n_jobs: int | None = None
    random_state: Seed = 0
