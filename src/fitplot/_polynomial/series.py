"""Polynomials of one or two axes, as Chebyshev series."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fitplot._inputs.expansion import exponents

HIGHEST_DEGREE = 32
_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Polynomial:
    """A Chebyshev series on a window, which is stable where plain powers are not."""

    limits: np.ndarray  # (low, high) for each axis
    series: np.ndarray  # one coefficient for each row of `exponents`, up to the degree
    noise: float  # the standard error of those coefficients

    @property
    def powers(self) -> np.ndarray:
        return exponents(len(self.limits), HIGHEST_DEGREE)[: len(self.series)]

    @property
    def degree(self) -> int:
        return int(self.powers[-1].sum())

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return basis(points, self.limits, self.degree) @ self.series

    def __sub__(self, other: Self) -> "Polynomial":
        series = np.zeros(max(len(self.series), len(other.series)))
        series[: len(self.series)] = self.series
        series[: len(other.series)] -= other.series
        return Polynomial(self.limits, series, self.noise + other.noise)

    def constant(self, value: float) -> "Polynomial":
        """Return a constant on the same window."""
        return Polynomial(self.limits, np.array([value]), 0.0)

    def terms(self) -> dict[tuple[int, ...], float]:
        """Return the coefficients of plain powers, without those that are noise."""
        powers = self.powers
        change = _to_powers(self.limits, powers)
        coefficients = change @ self.series
        noise = self.noise + _EPSILON * np.abs(self.series).max()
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
        kept = zip(powers[real].tolist(), coefficients[real].tolist(), strict=True)
        return {tuple(power): coefficient for power, coefficient in kept}


def basis(points: np.ndarray, limits: np.ndarray, degree: int) -> np.ndarray:
    """Evaluate every Chebyshev term up to a degree at some points: (points, terms)."""
    return scaled_basis(_scaled(points, limits), degree)


def scaled_basis(scaled: np.ndarray, degree: int) -> np.ndarray:
    """Like `basis`, from a row for each axis of coordinates between -1 and 1."""
    single = single_terms(scaled, degree)
    if len(scaled) == 1:
        return single[:, 0].T
    terms = np.empty(((degree + 1) * (degree + 2) // 2, scaled.shape[1]))
    for total in range(degree + 1):
        start = total * (total + 1) // 2
        own = terms[start : start + total + 1]
        np.multiply(single[: total + 1, 0], single[total::-1, 1], out=own)
    return terms.T


def as_tables(columns: np.ndarray, degree: int) -> np.ndarray:
    """Lay out each column's series of two axes by power of x and of y."""
    i, j = exponents(2, degree).T
    tables = np.zeros((columns.shape[1], degree + 1, degree + 1))
    tables[:, i, j] = columns.T
    return tables


def table_values(
    points: np.ndarray, limits: np.ndarray, tables: np.ndarray
) -> np.ndarray:
    """Evaluate tables as (points, tables). For a few, this beats making every term."""
    x, y = single_terms(_scaled(points, limits), tables.shape[1] - 1).swapaxes(0, 1)
    return np.einsum("kin,in->nk", tables @ y, x)


def _scaled(points: np.ndarray, limits: np.ndarray) -> np.ndarray:
    axes = zip(points.T, limits, strict=False)
    return np.array([(v - low) / (high - low) * 2 - 1 for v, (low, high) in axes])


def single_terms(scaled: np.ndarray, degree: int) -> np.ndarray:
    """This is `chebvander`, whose checks and copies cost more than its work here."""
    terms, doubled = np.empty((degree + 2, *scaled.shape)), 2 * scaled
    terms[0], terms[1] = 1, scaled
    for k in range(2, degree + 1):
        np.multiply(terms[k - 1], doubled, out=terms[k])
        terms[k] -= terms[k - 2]
    return terms[:-1]


def _to_powers(limits: np.ndarray, powers: np.ndarray) -> np.ndarray:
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
