"""Polynomials of one or two axes, as Chebyshev series."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Self, TypeAlias

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from fitplot._core.arrays import EPSILON
from fitplot._core.types import Floats, Ints, Points

HIGHEST_DEGREE = 32
# Both count standard errors, and are far more than rounding ever gives.
_LEAST_REAL_TERM = 30
_MOST_REFIT_ERROR = 100

Terms: TypeAlias = dict[tuple[int, ...], float]  # each product of powers' coefficient


@dataclass(frozen=True)
class Polynomial:
    """A Chebyshev series on a window, which is stable where plain powers are not."""

    limits: Floats  # (low, high) for each axis
    series: Floats  # one coefficient for each row of `exponents`, up to the degree
    noise: float = 0.0  # the standard error of those coefficients

    @property
    def powers(self) -> Ints:
        """The degree of each term along each axis: (terms, axes)."""
        return exponents(len(self.limits), HIGHEST_DEGREE)[: len(self.series)]

    @property
    def degree(self) -> int:
        return int(self.powers[-1].sum())

    def __call__(self, points: Points) -> Floats:
        return basis(centred(points, self.limits), self.degree) @ self.series

    def __sub__(self, other: Self) -> "Polynomial":
        series = np.zeros(max(len(self.series), len(other.series)))
        series[: len(self.series)] = self.series
        series[: len(other.series)] -= other.series
        return Polynomial(self.limits, series, self.noise + other.noise)

    def __neg__(self) -> "Polynomial":
        return self.constant(0) - self

    def constant(self, value: float) -> "Polynomial":
        """Return a constant on the same window."""
        return Polynomial(self.limits, np.array([value]))

    def terms(self) -> Terms:
        """Return the coefficients of plain powers, without those that are noise."""
        to_powers = _to_powers(self.limits, self.powers)
        coefficients = to_powers @ self.series
        noise = self.noise + EPSILON * np.abs(self.series).max()
        errors = noise * np.linalg.norm(to_powers, axis=1)
        is_kept = np.abs(coefficients) > _LEAST_REAL_TERM * errors

        # Far from the origin the errors cancel each other, so the terms that stay
        # must make up for those that go. If they cannot, all stay.
        if is_kept.any() and not is_kept.all():
            to_series = np.linalg.inv(to_powers)[:, is_kept]
            sizes = np.linalg.norm(to_series, axis=0)
            refit = np.linalg.lstsq(to_series / sizes, self.series)[0] / sizes
            error = np.abs(to_series @ refit - self.series).max()
            if error <= _MOST_REFIT_ERROR * noise:
                coefficients[is_kept] = refit
            else:
                is_kept[:] = True

        powers = map(tuple, self.powers[is_kept].tolist())
        return dict(zip(powers, coefficients[is_kept].tolist(), strict=True))


@cache
def exponents(n_axes: int, degree: int) -> Ints:
    """List the powers of every term up to a degree, lowest first: (terms, axes)."""
    every = product(range(degree + 1), repeat=n_axes)
    kept = [powers for powers in every if sum(powers) <= degree]
    return np.array(sorted(kept, key=sum))


def centred(points: Points, limits: Floats) -> Floats:
    """Return the coordinates of a series, from -1 to 1 in the window: (axes, n)."""
    axes = zip(points.T, limits, strict=False)
    return np.array([(v - low) / (high - low) * 2 - 1 for v, (low, high) in axes])


def basis(coordinates: Floats, degree: int) -> Floats:
    """Evaluate every term up to a degree at `centred` points: (n, terms)."""
    by_axis = chebvander(coordinates, degree).mT  # (axes, degrees, n)
    powers = exponents(len(by_axis), degree).T
    terms = by_axis[0, powers[0]]
    if len(by_axis) == 2:
        terms *= by_axis[1, powers[1]]
    return terms.T


def _to_powers(limits: Floats, powers: Ints) -> Floats:
    """Return the matrix (terms, terms) from a series to coefficients of powers."""
    matrix = np.ones((len(powers), len(powers)))
    size = powers.max() + 2
    for (low, high), axis_powers in zip(limits, powers.T, strict=True):
        # Row k holds the Chebyshev polynomial T(k) in powers of the axis' own units.
        # T(0) is 1, T(1) the `centred` coordinate, and T(k) = 2 T(1) T(k-1) - T(k-2).
        coordinate = np.array([-(low + high), 2]) / (high - low)
        table = np.eye(size)
        table[1, :2] = coordinate
        for k in range(2, size):
            table[k] = 2 * np.convolve(table[k - 1], coordinate)[:size] - table[k - 2]
        matrix *= table[np.ix_(axis_powers, axis_powers)].T
    return matrix
