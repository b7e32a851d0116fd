"""What every method is asked for, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fitplot._core.data import Data
from fitplot._core.model import Model
from fitplot._core.model.risk import Risk
from fitplot._core.types import Ask, Floats, Points
from fitplot._core.view import View
from fitplot.regression.options import Options

Curve = tuple[View, Points, Floats]  # or a surface: its grid, and the fit there


class Band(NamedTuple):
    """The edges at each point of the grid, and what a legend calls them."""

    lower: Floats
    upper: Floats
    name: str
    has_noise: bool  # whether it is known to be for new rows, rather than for the fit


@dataclass(frozen=True)
class BandTask:
    """One model's curves, which are handled end to end as one, and its own rows."""

    model: Model
    data: Data
    curves: Sequence[Curve]
    options: Options

    @property
    def has_noise(self) -> bool:
        return self.options.band == "prediction"

    @property
    def fit(self) -> Floats:
        return np.concatenate([fit for *_, fit in self.curves])

    @property
    def observed(self) -> Floats:
        """y, or for a risk curve whether each row is positive."""
        y = np.asarray(self.data.y)
        return 1.0 * (y == self.model.positive) if isinstance(self.model, Risk) else y

    def evaluate(self, function: Ask) -> Floats:
        """Call a function of rows at every point of the curves."""
        return np.concatenate(
            [v.evaluate(function, grid) for v, grid, _ in self.curves]
        )

    def band(self, lower: Floats, upper: Floats, kind: str, *methods: str) -> Band:
        """Name some edges, as in "95% confidence band (HC3)"."""
        method = ", ".join(filter(None, methods))
        name = f"{100 * self.options.level:g}% {kind}" + (method and f" ({method})")
        return Band(lower, upper, name, self.has_noise)

    def around(self, margins: Floats, kind: str, *methods: str) -> Band:
        """Like `band`, for distances from the fit: one row, or one for each side."""
        below, above = np.broadcast_to(margins, (2, len(self.fit)))
        return self.band(self.fit - below, self.fit + above, kind, *methods)
