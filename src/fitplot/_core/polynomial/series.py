"""Polynomials of one or two axes, as Chebyshev series."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from fitplot._core.powers import exponents
from fitplot._core.types import Floats, Ints, Points

HIGHEST_DEGREE = 32

Terms = dict[tuple[int, ...], float]  # a coefficient for each product of powers


@dataclass(frozen=True)
class Polynomial:
    """A Chebyshev series on a window, which is stable where plain powers are not."""

    limits: Floats  # (low, high) for each axis
    series: Floats  # one coefficient for each row of `exponents`, up to the degree
    noise: float = 0.0  # the standard error of those coefficients

    @property
    def powers(self) -> Ints:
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

    def constant(self, value: float) -> "Polynomial":
        """Return a constant on the same window."""
        return Polynomial(self.limits, np.array([value]))

    def terms(self) -> Terms:
        """Return the coefficients of plain powers, without those that are noise."""
        change = _to_powers(self.limits, self.powers)
        coefficients = change @ self.series
        noise = self.noise + np.finfo(float).eps * np.abs(self.series).max()
        real = np.abs(coefficients) > 30 * noise * np.linalg.norm(change, axis=1)
        if real.any() and not real.all():
            # Far from the origin the errors cancel each other, so the terms that stay
            # must make up for those that go. If they cannot, all stay.
            back = np.linalg.inv(change)[:, real]
            sizes = np.linalg.norm(back, axis=0)
            refit = np.linalg.lstsq(back / sizes, self.series)[0] / sizes
            if np.abs(back @ refit - self.series).max() <= 100 * noise:
                coefficients[real] = refit
            else:
                real[:] = True
        powers = map(tuple, self.powers[real].tolist())
        return dict(zip(powers, coefficients[real].tolist(), strict=True))


def centred(points: Points, limits: Floats) -> Floats:
    """Return the coordinates of a series, from -1 to 1, as a row for each axis."""
    axes = zip(points.T, limits, strict=False)
    return np.array([(v - low) / (high - low) * 2 - 1 for v, (low, high) in axes])


def basis(coordinates: Floats, degree: int) -> Floats:
    """Evaluate every term up to a degree at `centred` points: (points, terms)."""
    single = chebvander(coordinates, degree).transpose(0, 2, 1)
    powers = exponents(len(single), degree).T
    terms = single[0][powers[0]]
    if len(single) == 2:
        terms *= single[1][powers[1]]
    return terms.T


def _to_powers(limits: Floats, powers: Ints) -> Floats:
    """Return the matrix that turns a series into coefficients of plain powers."""
    change = np.ones((len(powers), len(powers)))
    size = powers.max() + 2
    for (low, high), axis_powers in zip(limits, powers.T, strict=True):
        line = np.array([-(low + high), 2]) / (high - low)
        table = np.zeros((size, size))  # row k: the kth Chebyshev term, in powers
        table[0, 0], table[1, :2] = 1, line
        for k in range(2, size):
            table[k] = 2 * np.convolve(table[k - 1], line)[:size] - table[k - 2]
        change *= table[np.ix_(axis_powers, axis_powers)].T
    return change
