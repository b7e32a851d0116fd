"""What every method for a band is given, and how it answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitplot._core.data import Data
from fitplot._core.model.model import Model
from fitplot._core.model.risk import Risk
from fitplot._core.prose import percent
from fitplot._core.sampling import in_batches, sample_range
from fitplot._core.types import Ask, Floats, Ints, Points
from fitplot._core.view.view import View
from fitplot.regression.bands.methods import AVERAGED, BandMethod
from fitplot.regression.fit_set import FitSet
from fitplot.regression.inputs import Inputs, RegressionOptions
from fitplot.regression.result import Regression

SIDES = np.array([[-1], [1]])  # turns margins into moves down and up
MOST_SAMPLED = 10_000  # rows that are enough to tell how the noise varies


@dataclass(frozen=True)
class BandTask:
    """One model's own rows, and its fits, whose m points are handled end to end."""

    inputs: Inputs
    data: Data
    kept: Ints  # where the rows of `data` are in X
    fits: FitSet
    options: RegressionOptions

    @property
    def model(self) -> Model:
        return self.inputs.model

    @property
    def view(self) -> View:
        """That of the first fit. The others have the same axes."""
        return self.fits.first._view

    @property
    def has_noise(self) -> bool:
        """Whether the band is for a new row, and not for the fit alone."""
        return self.options.band == "prediction"

    @property
    def tail(self) -> float:
        """The share that the band leaves out on each side."""
        return (1 - self.options.level) / 2

    @property
    def n_units(self) -> int:
        """How many groups there are, or else rows."""
        return self.data.units.max() + 1

    @property
    def observed(self) -> Floats:
        """y, or for a risk curve whether each row is positive. NaN without a y."""
        if self.data.y is None:
            return np.full(self.data.n_rows, np.nan)
        if isinstance(self.model, Risk):
            return np.where(self.data.y == self.model.positive, 1.0, 0.0)
        return self.data.y

    @cached_property
    def sample(self) -> Ints:
        """The rows from which the noise is judged."""
        return sample_range(self.data.n_rows, MOST_SAMPLED)

    @cached_property
    def errors(self) -> Floats:
        """y less the model's answer, for each row of the `sample`."""
        fitted = self.data.X.evaluate(self.model.values, self.sample)
        return self.observed[self.sample] - fitted

    def evaluate(
        self,
        function: Ask,
        reduce: Callable[[Floats], Floats] = np.asarray,
        width: int = 1,
    ) -> Floats:
        """Call a function of rows at every point of the fits.

        If it gives `width` values for a row, `reduce` turns a batch of points' values
        into fewer. That step is apart because an average over rows comes before it.
        """

        def along(fit: Regression) -> Floats:
            def ask(points: Points) -> Floats:
                return reduce(fit._view.evaluate(function, points))

            return in_batches(ask, fit.grid, width)

        return np.concatenate([along(fit) for fit in self.fits])

    def around(
        self,
        margins: Floats,
        method: BandMethod,
        *remarks: str,
        kind: str | None = None,
    ) -> FitSet:
        """Like `between`, for distances from the fit: (m,), or (2, m) for each side."""
        edges = self.fits.prediction + SIDES * margins
        return self.between(edges, method, *remarks, kind=kind)

    def between(
        self, edges: Floats, method: BandMethod, *remarks: str, kind: str | None = None
    ) -> FitSet:
        """Give the fits their edges (2, m), and words for the legend and caption.

        `kind` is what to call the band, if not a confidence or prediction band.
        """
        kind = kind or f"{self.options.band} band"
        if self.fits.first._is_categorical:
            kind = kind.replace("band", "interval")
        title = f"{percent(self.options.level)} {kind}"
        name = f"{title} ({method.label})" if method.label else title
        first = method.sentence.format(band=f"pointwise {title}", n_units=self.n_units)
        words = (first, *remarks)
        if self.view.is_average:
            words = (*words, AVERAGED)

        # A falling link, such as the gamma family's, turns the edges round.
        edges = np.sort(edges, axis=0)
        ends = np.cumsum([len(fit.grid) for fit in self.fits])
        return FitSet(
            replace(fit, lower=low, upper=high, band_name=name, _band_sentences=words)
            for fit, (low, high) in zip(self.fits, np.hsplit(edges, ends), strict=False)
        )
