"""Whether the size of the noise varies over the picture, and a model of that size."""

from functools import cached_property

import numpy as np
from scipy import special
from sklearn.linear_model import GammaRegressor

from fitplot._core.types import Floats, Ints
from fitplot._core.wald import critical_value
from fitplot.regression.bands.task import BandTask

_SIGNIFICANCE = 0.01  # strict, so that even noise seldom loses the textbook's band
_TEST = "Koenker's (1981) test of the absolute errors at the 1% level"
_ROUNDING = 1e-4  # errors below this share of y's deviation are those of an exact fit
_SMALLEST_SIZE = 1e-6  # of an error over the mean one, since a gamma is never 0


class Noise:
    """The `errors` of some `rows` of the task, both (n,), along the plotted features.

    Errors that are NaN do not count. Any `weights` (n,) are tested like a feature.
    """

    def __init__(
        self, task: BandTask, rows: Ints, errors: Floats, weights: Floats | None = None
    ) -> None:
        self._task = task
        table = task.data.X.take(rows)
        places = task.view.locate(table)
        is_known = np.isfinite(errors + places.sum(axis=1))
        self._errors = errors[is_known]
        self._places = places[is_known]
        self._subgroups = task.inputs.subgroup_of(table, task.kept[rows])[is_known]

        # Without y, or for an exact fit, there is no noise to judge.
        y = task.observed[rows[is_known]]
        can_tell = len(y) > 0 and self._errors.std() > _ROUNDING * y.std()
        self.is_varying = can_tell and task.options.noise == "varying"
        reason = "as set by the user" if can_tell else "without a test"
        if can_tell and task.options.noise == "auto":
            pvalue = self._test(None if weights is None else weights[is_known])
            self.is_varying = pvalue < _SIGNIFICANCE
            result = "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.2g}"
            reason = f"by {_TEST} ({result})"
        verdict = "varying" if self.is_varying else "constant"
        self.sentence = f"The noise is taken as {verdict}, {reason}."

    def margins(self) -> Floats:
        """Return how far below and above the fit a new row can fall, (2, m)."""
        at_rows, at_points = self._expected
        scaled = self._errors / at_rows
        level = self._task.options.level
        tail = self._task.tail
        if tail * (len(scaled) + 1) < 1:  # too few rows to have such a quantile
            high = critical_value(level, len(scaled)) * _root_mean_square(scaled)
            low = -high
        else:
            low, high = np.quantile(scaled, [tail, 1 - tail], method="weibull")
        return np.outer(np.maximum([-low, high], 0), at_points)

    def relative_size(self) -> Floats:
        """Return its size at each point over its root mean square in the rows, (m,)."""
        at_rows, at_points = self._expected
        return at_points / _root_mean_square(at_rows)

    def _test(self, weights: Floats | None) -> float:
        """Return the p-value of even noise, by n R² (Koenker 1981).

        It tests the errors' sizes, which find uneven noise in fewer rows than squares.
        """
        sizes, terms = self._sizes_and_terms
        if weights is not None:
            terms = np.hstack([terms, _rank_terms(weights, weights)])
        coefficients, _, rank, _ = np.linalg.lstsq(terms, sizes, rcond=None)
        if rank == 1 or sizes.std() <= _ROUNDING * sizes.mean():  # nothing varies
            return 1.0
        r_squared = np.var(terms @ coefficients) / np.var(sizes)
        return special.chdtrc(rank - 1, len(sizes) * r_squared)

    @cached_property
    def _sizes_and_terms(self) -> tuple[Floats, Floats]:
        """The rows' absolute errors (n,), and the columns (n, p) that explain them."""
        return np.abs(self._errors), self._terms(self._places, self._subgroups)

    @cached_property
    def _expected(self) -> tuple[Floats, Floats]:
        """The expected size of an error at the rows (n,), and at the fits' points (m,).

        It is a gamma regression with a log link: multiplicative noise (Harvey 1976).
        """
        sizes, terms = self._sizes_and_terms
        # A ridge worth one row keeps a level with few rows from a size near 0.
        gamma = GammaRegressor(alpha=1 / len(sizes), solver="newton-cholesky")
        gamma.fit(terms, np.maximum(sizes / sizes.mean(), _SMALLEST_SIZE))
        along = [
            gamma.predict(self._terms(fit.grid, np.full(len(fit.grid), k)))
            for k, fit in enumerate(self._task.fits)
        ]
        return gamma.predict(terms), np.concatenate(along)

    def _terms(self, places: Floats, subgroups: Ints) -> Floats:
        """Return the columns of the noise's model, for places (k, 1 or 2) on curves.

        Each curve has its own size, and so have the rows that are under no curve.
        """
        terms = [_level_terms(subgroups, self._subgroups)]
        axes = zip(self._task.view.scales, places.T, self._places.T, strict=False)
        for scale, values, known in axes:
            make_terms = _level_terms if scale.discrete else _rank_terms
            terms.append(make_terms(values, known))
        return np.hstack(terms)


def _level_terms(values: Floats | Ints, known: Floats | Ints) -> Floats:
    """Return a column of 0 and 1 for each level that is `known`."""
    return np.equal.outer(values, np.unique(known)).astype(float)


def _rank_terms(values: Floats, known: Floats) -> Floats:
    """Return the rank of each value among the `known`, from -1 to 1, and its square.

    Ranks are bounded, so a few rows far out cannot give the band a spike.
    """
    distinct, counts = np.unique(known, return_counts=True)
    middle_ranks = (2 * counts.cumsum() - counts) / len(known) - 1
    ranks = np.interp(values, distinct, middle_ranks)
    return np.column_stack([ranks, ranks**2])


def _root_mean_square(values: Floats) -> float:
    return np.sqrt(np.mean(values**2))
