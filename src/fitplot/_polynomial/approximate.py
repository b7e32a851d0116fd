"""Polynomials that are as good as a smooth function, and far cheaper to evaluate."""

import numpy as np
from numpy.polynomial import chebyshev

from fitplot._inputs.expansion import exponents
from fitplot._polynomial.series import HIGHEST_DEGREE, Polynomial

_SIDE = HIGHEST_DEGREE + 1
_LINES = chebyshev.chebpts1(_SIDE)
_TOLERANCE = 3e-6  # for all dropped terms together, as a share of the values' range


def lattice_nodes(limits: np.ndarray) -> np.ndarray:
    """Return the points of a window at which `approximate` needs values."""
    x, y = (low + (_LINES + 1) / 2 * (high - low) for low, high in limits)
    return np.column_stack([x.repeat(_SIDE), np.tile(y, _SIDE)])


def approximate(limits: np.ndarray, values: np.ndarray) -> list[Polynomial] | None:
    """Interpolate each column of `values`, or return None unless all are smooth."""
    if not np.isfinite(values).all():
        return None
    transform = chebyshev.chebvander(_LINES, HIGHEST_DEGREE).T * 2 / _SIDE
    transform[0] /= 2
    tables = transform @ values.T.reshape(-1, _SIDE, _SIDE) @ transform.T
    i, j = exponents(2, HIGHEST_DEGREE).T
    series = tables[:, i, j]
    dropped = np.abs(tables).sum(axis=(1, 2))[:, None] - np.abs(series).cumsum(axis=1)
    is_enough = (dropped < _TOLERANCE * np.ptp(values, axis=0)[:, None]).all(axis=0)
    if not is_enough.any():
        return None
    kept = i + j <= (i + j)[is_enough.argmax()]
    return [
        Polynomial(limits, own[kept], float(error))
        for own, error in zip(series, dropped[:, kept.sum() - 1], strict=True)
    ]
