"""Polynomials that stand in for smooth scores, by interpolation at the Padua points.

Those are every other node of a Chebyshev grid, one for each term.
"""

from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts2
from scipy.linalg import lu_factor, lu_solve

from fitplot._core.polynomial.series import HIGHEST_DEGREE, Polynomial, basis, exponents
from fitplot._core.types import Ask, Floats, Ints
from fitplot._core.view.view import View

_SAMPLED_DEGREE = HIGHEST_DEGREE + 3  # the spare degrees show how much is dropped
_TOLERANCE = 3e-6  # for all dropped terms together, as a share of the values' range


def padua_polynomials(view: View, function: Ask) -> list[Polynomial] | None:
    """Return a polynomial close to each column of a function, if all are smooth."""
    coordinates, factors = _padua_points()
    values = view.linear().evaluate_unit(function, coordinates.T / 2 + 0.5)
    if not np.isfinite(values).all():
        return None
    series = lu_solve(factors, values)  # (terms, columns)

    # Keep the lowest degree after which the terms of every column add up to little.
    degrees = exponents(2, _SAMPLED_DEGREE).sum(axis=1)
    sizes = np.abs(series)
    later_terms = sizes.sum(axis=0) - sizes.cumsum(axis=0)
    is_enough = (later_terms < _TOLERANCE * np.ptp(values, axis=0)).all(axis=1)
    degree = degrees.min(where=is_enough, initial=_SAMPLED_DEGREE)
    if degree > HIGHEST_DEGREE:
        return None
    return [Polynomial(view.limits, own) for own in series[degrees <= degree].T]


@cache
def _padua_points() -> tuple[Floats, tuple[Floats, Ints]]:
    """Return their `centred` coordinates (2, n), and the LU factors of their terms."""
    x = chebpts2(_SAMPLED_DEGREE + 1)
    y = chebpts2(_SAMPLED_DEGREE + 2)
    grid = np.reshape(np.meshgrid(x, y, indexing="ij"), (2, -1))
    coordinates = grid[:, 1::2]  # like a chessboard, as `y` has an odd length
    return coordinates, lu_factor(basis(coordinates, _SAMPLED_DEGREE))
