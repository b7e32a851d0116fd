"""The keywords that say what to compute for a boundary, and their checks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fitplot._core.held_out import HeldOut
from fitplot._core.labels import Classes
from fitplot._core.options import BaseOptions, check_choice
from fitplot._core.types import AskedLimits, At, Column, Features, Vector
from fitplot._core.view.projection import AskedProjection, ProjectionName
from fitplot.boundary.regions.trace import MOST_RESOLUTION

RegionMethod = Literal["contourf", "contour", "analytic"]
Overlay = Literal["shade", "levels", "margins", "errors"]  # by its keyword


@dataclass(frozen=True)
class BoundaryOptions(BaseOptions):
    """The keywords of `plot_boundary` that say what to compute."""

    method: RegionMethod = "contourf"
    features: Features = None
    at: At = None
    by: Column | Vector = None
    projection: AskedProjection = None
    xlim: AskedLimits = None
    ylim: AskedLimits = None
    resolution: int | None = None
    shade: bool = False
    levels: ArrayLike | None = None
    margins: bool = False
    errors: bool = False
    classes: Classes = None
    test: HeldOut = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.projection, str):
            check_choice("projection", self.projection, ProjectionName)
        if self.projection is not None and self.features is not None:
            raise ValueError(
                "features and projection both choose the axes. Got "
                f"{self.features!r} and {self.projection!r:.40}. Pass one of them."
            )
        if self.resolution is not None:
            _check_resolution(self.resolution)
        if self.levels is not None:
            _check_levels(self.levels)

    @property
    def overlays(self) -> list[Overlay]:
        """Those that are asked for."""
        is_asked: dict[Overlay, bool] = {
            "shade": self.shade,
            "levels": self.levels is not None,
            "margins": self.margins,
            "errors": self.errors,
        }
        return [keyword for keyword in is_asked if is_asked[keyword]]

    @property
    def sorted_levels(self) -> list[float]:
        """Each of `levels` once."""
        return [] if self.levels is None else np.unique(self.levels).tolist()

    @property
    def needs_scores(self) -> bool:
        """Whether anything is drawn from the model's probabilities or scores."""
        return self.shade or self.margins or self.levels is not None


def _check_resolution(cells: object) -> None:
    if not isinstance(cells, int | np.integer) or not 2 <= cells <= MOST_RESOLUTION:
        raise ValueError(
            f"resolution must be a whole number from 2 to {MOST_RESOLUTION}, or "
            f"None to let the model decide. Got {cells!r}. For finer detail, "
            "narrow xlim and ylim."
        )


def _check_levels(levels: ArrayLike) -> None:
    values = np.asarray(levels)
    if values.dtype.kind not in "if" or not np.isfinite(values).all():
        raise ValueError(
            f"levels must be probabilities or scores. Got {levels!r}. Pass a list "
            "such as [0.1, 0.9]."
        )
