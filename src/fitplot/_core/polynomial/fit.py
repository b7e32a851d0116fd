"""Recognising a polynomial from its values, with no list of estimators.

Terms are fitted in order of degree, by a QR decomposition. A polynomial leaves nothing
but rounding noise after its own degree, while what is left of any other function dies
away gradually.
"""

from functools import cache

import numpy as np

from fitplot._core.arrays import EPSILON, epsilon_of
from fitplot._core.model.model import Model
from fitplot._core.polynomial.series import Polynomial, basis, centred, exponents
from fitplot._core.sampling import spread
from fitplot._core.types import Ask, Floats, Ints, Points
from fitplot._core.view.view import View

MOST_DEGREE = 15
_FITTED_DEGREE = MOST_DEGREE + 3  # the spare degrees show that only noise is left
# Chebyshev nodes that share no coordinate, so that their rounding errors differ.
_NODES = np.cos(np.pi * spread(610))

# A model's rounding errors add up, so a fit may miss by so many of them, or else by a
# small share of the largest value. Single points miss by more than the mean does.
_MEAN_ROUNDINGS = 1000
_MEAN_SHARE = 1e-8
_SINGLE_ROUNDINGS = 3000
_SINGLE_SHARE = 1e-7

_HIDDEN_NOISE = 40  # times more: a weighted fit passes through its few heavy points
_NOISE_FLOOR = 40  # standard errors, under which a term counts as absent
_CLIFF = 100  # times steeper than the steps before is a polynomial's last step down


def chebyshev_nodes(limits: Floats) -> Points:
    """Return points (n, axes) that cover the window and crowd towards its edges."""
    low, high = limits.T
    return low + (_NODES[:, : len(limits)] + 1) / 2 * (high - low)


def recognise_polynomials(
    model: Model, view: View, function: Ask, known: tuple[Points, Floats] | None = None
) -> list[Polynomial] | None:
    """Return a polynomial for each column of a model's `function`, if all are that.

    The first must also match any `known` points and values, which may have met a
    narrow peak or gap between the nodes.
    """
    nodes = view.snapped(chebyshev_nodes(view.limits))  # dates may be whole days
    values = view.evaluate(function, nodes).reshape(len(nodes), -1)
    has_dates = any(scale.is_date for scale in view.scales)
    moved = (nodes, np.ones(len(nodes))) if has_dates else None
    found = fit_polynomials(model, view, values, moved)
    if not found or known is None:
        return found

    first = found[0]
    if has_dates and first.degree >= max(2, len(np.unique(nodes, axis=0)) - 1):
        return None  # any values on so few days lie on such a polynomial
    points, expected = known
    share = max(_SINGLE_SHARE, _SINGLE_ROUNDINGS * _precision(view, values))
    matches = np.abs(first(points) - expected) <= share * np.abs(values).max()
    return found if matches.all() else None


def fit_polynomials(
    model: Model,
    view: View,
    values: Floats,
    weighted: tuple[Points, Floats] | None = None,
) -> list[Polynomial] | None:
    """Return a polynomial for each column of `values` (n, columns), if all are that.

    The values are at the Chebyshev nodes, unless `weighted` gives other points, and
    how precise the value at each is.
    """
    if not np.isfinite(values).all():
        return None
    allowed = max(_MEAN_SHARE, _MEAN_ROUNDINGS * _precision(view, values))
    n_axes = len(view.limits)
    if weighted:
        points, weights = weighted
        weights = weights[:, None]
        q, r = _factors(centred(points, view.limits), weights)
        values = values * weights
        hidden = _HIDDEN_NOISE
    else:
        q, r = _factors_at_nodes(n_axes)
        hidden = 1

    # Each term's part of the values is what it adds to the terms before it.
    parts = q.T @ values
    sizes = np.abs(values).max(axis=0).astype(float)
    n_points, n_terms = q.shape
    noises = np.linalg.norm(values - q @ parts, axis=0) / np.sqrt(n_points - n_terms)
    noises = hidden * np.maximum(noises, 2 * EPSILON * sizes)
    if (noises > allowed * sizes).any():
        return None

    degrees = exponents(n_axes, _FITTED_DEGREE).sum(axis=1)
    is_expected = model.expects_polynomial or view.has_powers
    found = []
    for own_parts, noise in zip(parts.T, noises, strict=True):
        degree = _degree(own_parts, degrees, noise, is_expected)
        if degree is None:
            return None
        n = len(exponents(n_axes, degree))
        inverse = np.linalg.inv(r[:n, :n])
        error = noise * np.linalg.norm(inverse, axis=1).max()
        found.append(Polynomial(view.limits, inverse @ own_parts[:n], float(error)))
    return found


def _precision(view: View, values: Floats) -> float:
    """Return the relative rounding error of a model's answers."""
    return max(view.precision, epsilon_of(values.dtype))


def _degree(
    parts: Floats, degrees: Ints, noise: float, is_expected: bool
) -> int | None:
    """Find the degree after which the terms' `parts` fall off a cliff to noise, if any.

    `degrees` are those of the terms. Where a polynomial is expected, its highest terms
    may be as faint as they like.
    """
    sizes = np.zeros(_FITTED_DEGREE + 1)  # of the largest part of each degree
    np.maximum.at(sizes, degrees, np.abs(parts))
    floor = _NOISE_FLOOR * noise
    degree = int(np.flatnonzero(sizes > floor).max(initial=0))
    if degree > MOST_DEGREE:
        return None
    if degree <= 2 or is_expected:
        return degree

    # A wide kernel also reaches the noise, but its last step down is no steeper
    # than the steps before.
    last = sizes[degree]
    step_before = max(1.0, sizes[degree - 2 : degree].max() / last)
    return degree if last / floor > _CLIFF * step_before else None


def _factors(coordinates: Floats, weights: Floats | float) -> tuple[Floats, Floats]:
    """Return Q (n, terms) and R of the weighted terms at `centred` points."""
    return np.linalg.qr(basis(coordinates, _FITTED_DEGREE) * weights)


@cache
def _factors_at_nodes(n_axes: int) -> tuple[Floats, Floats]:
    return _factors(_NODES.T[:n_axes], 1)
