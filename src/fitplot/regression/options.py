"""The options that say what to compute."""

from dataclasses import dataclass
from typing import Literal

from fitplot._core.options import BaseOptions
from fitplot._core.types import AskedLimits, At, Features, Seed

BandKind = Literal["confidence", "prediction", None]


@dataclass(frozen=True)
class Options(BaseOptions):
    """See :func:`fitplot.plot_regression`."""

    features: Features = None
    at: At = None
    xlim: AskedLimits = None
    ylim: AskedLimits = None
    band: BandKind = None
    level: float = 0.95
    n_jobs: int | None = None
    random_state: Seed = 0
