"""Recognising a polynomial from its values, with no list of estimators.

Terms are fitted in order of degree. A polynomial leaves nothing but rounding noise
after its own degree, while what is left of any other function dies away gradually.
"""

from functools import cache

import numpy as np

from fitplot._inputs.expansion import exponents
from fitplot._inputs.window import spread
from fitplot._polynomial.series import Polynomial, basis, scaled_basis

MOST_DEGREE = 15
_FITTED_DEGREE = MOST_DEGREE + 3  # the spare degrees show that only noise is left
N_NODES = 610
_EPSILON = float(np.finfo(float).eps)


def nodes(limits: np.ndarray) -> np.ndarray:
    """Return points that cover the window and crowd towards its edges."""
    low, high = limits.T
    return low + (_nodes(len(limits)) + 1) / 2 * (high - low)


def fit_polynomials(
    limits: np.ndarray,
    values: np.ndarray,
    precision: float,
    expected: bool = False,
    weighted: tuple[np.ndarray, np.ndarray] | None = None,
) -> list[Polynomial] | None:
    """Recognise each column of `values`, taken at `nodes(limits)`, or return None.

    `precision` is the relative rounding error of the values. If a polynomial is
    `expected`, its highest terms may be as faint as they like. `weighted` gives other
    points to use, and how precise the value at each is.
    """
    if weighted is None:
        q, r = _factors(len(limits))
    else:
        points, weights = weighted
        q, r = np.linalg.qr(basis(points, limits, _FITTED_DEGREE) * weights[:, None])
        values = values * weights[:, None]
    if not np.isfinite(values).all():
        return None
    degrees = exponents(len(limits), _FITTED_DEGREE).sum(axis=1)
    values = values.astype(float)
    all_parts, sizes = q.T @ values, np.abs(values).max(axis=0)
    left = np.linalg.norm(values - q @ all_parts, axis=0) / np.sqrt(len(q) - len(q.T))
    # A weighted fit passes through the few heavy points, hiding their noise.
    noises = np.maximum(left, 2 * _EPSILON * sizes) * (40 if weighted else 1)
    if (noises > max(1e-8, 1000 * precision) * sizes).any():
        return None
    found = []
    for parts, noise in zip(all_parts.T, noises, strict=True):
        if (degree := _degree(parts, degrees, noise, expected)) is None:
            return None
        n = int(np.count_nonzero(degrees <= degree))
        inverse = np.linalg.inv(r[:n, :n])
        error = noise * np.linalg.norm(inverse, axis=1).max()
        found.append(Polynomial(limits, inverse @ parts[:n], float(error)))
    return found


def _degree(
    parts: np.ndarray, degrees: np.ndarray, noise: float, expected: bool
) -> int | None:
    """Find the degree after which the orthogonal `parts` fall off a cliff to noise."""
    sizes = np.zeros(_FITTED_DEGREE + 1)
    np.maximum.at(sizes, degrees, np.abs(parts))
    floor = 40 * noise
    degree = int(np.flatnonzero(sizes > floor).max(initial=0))
    if degree > MOST_DEGREE:
        return None
    if degree <= 2 or expected:
        return degree
    # A wide kernel also reaches the noise, but its last step down is no steeper
    # than the steps before.
    step_before = max(1.0, sizes[degree - 2 : degree].max() / sizes[degree])
    return degree if sizes[degree] / floor > 100 * step_before else None


@cache
def _nodes(n_axes: int) -> np.ndarray:
    """Chebyshev nodes that share no coordinate, so their rounding errors differ."""
    return np.cos(np.pi * spread(N_NODES)[:, :n_axes])


@cache
def _factors(n_axes: int) -> tuple[np.ndarray, np.ndarray]:
    return np.linalg.qr(scaled_basis(_nodes(n_axes).T, _FITTED_DEGREE))
