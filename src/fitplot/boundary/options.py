"""The keywords that say what to compute, checked before any work is done."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fitplot._inputs.checks import check_choice
from fitplot.boundary.projection import PROJECTIONS
from fitplot.boundary.refining import COARSEST
from fitplot.boundary.trace import MOST_RESOLUTION

_METHODS = ("contourf", "contour", "analytic")


@dataclass(frozen=True)
class Options:
    """See `plot_boundary`."""

    method: str = "contourf"
    features: Any = None
    at: Any = None
    projection: str | None = None
    xlim: Any = None
    ylim: Any = None
    resolution: int | None = None
    shade: bool = False
    levels: Any = None
    margins: bool = False
    errors: bool = False

    def __post_init__(self) -> None:
        check_choice("method", self.method, _METHODS)
        check_choice("projection", self.projection, (*PROJECTIONS, None))
        if self.projection and self.features is not None:
            raise ValueError(
                "features and projection both choose the axes. Got "
                f"{self.features!r} and {self.projection!r}. Pass one of them."
            )
        if self.resolution is not None:
            _check_resolution(self.resolution)
        if self.levels is not None:
            _check_levels(self.levels)


def _check_resolution(resolution: Any) -> None:
    is_whole = isinstance(resolution, int | np.integer)
    if not is_whole or not 2 <= resolution <= MOST_RESOLUTION:
        raise ValueError(
            f"resolution must be a whole number from 2 to {MOST_RESOLUTION}, or None "
            f"to let the model decide. Got {resolution!r}. It is rounded up to a power "
            f"of two, {COARSEST} at least; for finer detail, narrow xlim and ylim."
        )


def _check_levels(levels: Any) -> None:
    values = np.asarray(levels)
    if values.dtype.kind not in "if" or not ((values > 0) & (values < 1)).all():
        raise ValueError(
            f"levels must be probabilities between 0 and 1. Got {levels!r}. "
            "Pass a list such as [0.1, 0.9]."
        )
