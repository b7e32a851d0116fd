"""Several fits together: those of a model, of an Axes or of a whole figure."""

from functools import cached_property

import numpy as np

from fitplot._core.types import Floats, Label
from fitplot.regression.result import Regression, RowCounts


class FitSet(tuple[Regression, ...]):
    """Some fits along the same features, and what is true of them as a whole."""

    @property
    def first(self) -> Regression:
        """It speaks for all about their axes, their rows and their kinds of tag."""
        return self[0]

    @cached_property
    def subgroups(self) -> list[Regression]:
        """One fit for each value of `by`, as models and classes share their rows."""
        return list({fit._by_tag: fit for fit in self}.values())

    @cached_property
    def counts(self) -> RowCounts:
        """The totals of the subgroups, in which each row counts once."""
        each = (fit._counts for fit in self.subgroups)
        return RowCounts(*map(sum, zip(*each, strict=True)))

    @property
    def classes(self) -> list[Label]:
        """The class of each risk, once. Other fits have the one class None."""
        return list(dict.fromkeys(fit.pos_label for fit in self))

    @property
    def shows_classes(self) -> bool:
        return len(self.classes) > 1

    @property
    def is_partial(self) -> bool:
        """Whether the points of any are partial residuals."""
        return any(fit._is_partial for fit in self)

    @property
    def banded(self) -> "FitSet":
        """Those that have a band."""
        return FitSet(fit for fit in self if fit.band_name)

    @property
    def prediction(self) -> Floats:
        """All their predictions, end to end."""
        return np.concatenate([fit.prediction for fit in self])
