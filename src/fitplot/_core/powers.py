"""Products of powers of the plotted columns."""

from functools import cache

import numpy as np

from fitplot._core.types import Ints


@cache
def exponents(n_axes: int, degree: int) -> Ints:
    """List the powers of every monomial up to a degree, lowest degree first."""
    powers = np.indices((degree + 1,) * n_axes).reshape(n_axes, -1).T
    powers = powers[powers.sum(axis=1) <= degree]
    return powers[np.argsort(powers.sum(axis=1), kind="stable")]
