"""Recognising the polynomials under probabilities, which saturate at 0 and 1."""

import numpy as np
from scipy.special import expit

from fitplot._core.model.model import Model
from fitplot._core.model.probabilities import as_columns, leads
from fitplot._core.polynomial.fit import chebyshev_nodes, fit_polynomials
from fitplot._core.polynomial.series import Polynomial
from fitplot._core.roots import bisect
from fitplot._core.types import Ask, Bools, Floats, Points
from fitplot._core.view.view import View

_SATURATED = 1e-6  # a probability whose logarithm has lost too many digits
_ABOVE_UNDERFLOW = 1e10  # times the smallest float, near which digits are lost too
# Points that are not saturated. A fit has 190 terms, and needs more to see its noise.
_ENOUGH = 350
_FEWEST = 0.85 * _ENOUGH
_TARGETS = expit(np.linspace(-9, 9, _ENOUGH))  # even log-odds, well short of saturation
_BISECTIONS = 12


def fit_log_odds(model: Model, view: View, probability: Ask) -> list[Polynomial] | None:
    """Return each later class's log-odds against the first, if all are polynomials."""

    def shares_at(points: Points) -> Floats:
        return as_columns(view.evaluate(probability, points), is_probability=True)

    def is_above_target(points: Points) -> Bools:
        return shares_at(points)[:, 1] > _TARGETS.repeat(len(points) // _ENOUGH)

    points = chebyshev_nodes(view.limits)
    shares = shares_at(points)
    if shares.dtype.kind != "f":
        return None

    # A steep probability is neither 0 nor 1 only in a narrow band. Bisect for points
    # in it, between random nodes on its two sides.
    is_high = shares[:, -1] > 0.5
    is_steep = np.count_nonzero(_weights(shares)) < _ENOUGH
    if shares.shape[1] == 2 and is_steep and 0 < is_high.mean() < 1:
        generator = np.random.default_rng(0)
        high = generator.choice(points[is_high], _ENOUGH)
        low = generator.choice(points[~is_high], _ENOUGH)
        in_band = bisect(is_above_target, True, high, low, _BISECTIONS)
        points = np.vstack([points, in_band])
        shares = shares_at(points)

    weights = _weights(shares)
    usable = np.flatnonzero(weights)
    if len(usable) < _FEWEST:
        return None
    log_odds = leads(np.log(shares[usable]))
    return fit_polynomials(model, view, log_odds, (points[usable], weights[usable]))


def _weights(shares: Floats) -> Floats:
    """Tell how precise the log-odds of shares (n, classes) are; 0 if saturated."""
    if shares.shape[1] == 2:  # one is 1 minus the other, so the smaller loses digits
        return np.where(shares > _SATURATED, shares, 0).min(axis=1).astype(float)
    smallest = _ABOVE_UNDERFLOW * np.finfo(shares.dtype).tiny
    return (shares > smallest).all(axis=1).astype(float)
