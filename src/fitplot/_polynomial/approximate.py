"""Polynomials that are as good as a smooth function, and far cheaper to evaluate."""

import numpy as np
from numpy.polynomial import chebyshev

from fitplot._inputs.expansion import exponents
from fitplot._polynomial.series import HIGHEST_DEGREE, Polynomial

_DEGREE = HIGHEST_DEGREE + 3  # the spare degrees show how much is dropped
# Padua points: every other node of a Chebyshev lattice, one for each term.
_LINES = chebyshev.chebpts2(_DEGREE + 1), chebyshev.chebpts2(_DEGREE + 2)
_NODES = np.nonzero(np.indices((_DEGREE + 1, _DEGREE + 2)).sum(axis=0) % 2)
_TOLERANCE = 3e-6  # for all dropped terms together, as a share of the values' range


def lattice_nodes(limits: np.ndarray) -> np.ndarray:
    """Return the points of a window at which `approximate` needs values."""
    low, high = limits.T
    scaled = np.column_stack([_LINES[axis][_NODES[axis]] for axis in (0, 1)])
    return (low + (scaled + 1) / 2 * (high - low)).clip(low, high)


def approximate(limits: np.ndarray, values: np.ndarray) -> list[Polynomial] | None:
    """Interpolate each column of `values`, or return None unless all are smooth."""
    if not np.isfinite(values).all():
        return None
    tables = np.zeros((values.shape[1], *map(len, _LINES)))
    tables[:, _NODES[0], _NODES[1]] = 2 * values.T
    i, j = exponents(2, _DEGREE).T
    series = (_transform(_LINES[0]) @ tables @ _transform(_LINES[1]).T)[:, i, j]
    dropped = np.abs(series).sum(axis=1)[:, None] - np.abs(series).cumsum(axis=1)
    is_enough = (dropped < _TOLERANCE * np.ptp(values, axis=0)[:, None]).all(axis=0)
    is_enough &= i + j <= HIGHEST_DEGREE
    if not is_enough.any():
        return None
    kept = i + j <= (i + j)[is_enough.argmax()]
    return [
        Polynomial(limits, own[kept], float(error))
        for own, error in zip(series, dropped[:, kept.sum() - 1], strict=True)
    ]


def _transform(lines: np.ndarray) -> np.ndarray:
    """Return the matrix from values on Chebyshev lines to a series."""
    matrix = chebyshev.chebvander(lines, len(lines) - 1).T * 2 / (len(lines) - 1)
    matrix[[0, -1]] /= 2
    matrix[:, [0, -1]] /= 2
    return matrix
