"""Small operations on arrays that all the routes share."""

import numpy as np

from fitplot._core.types import Bools, Floats, Ints, Points


def flagged(flags: Bools) -> tuple[Ints, ...]:
    """Do what `np.nonzero` does, by a flat search, which is far faster."""
    return np.unravel_index(np.flatnonzero(flags), flags.shape)


def lengths(vectors: Points) -> Floats:
    """Return the length of each of some vectors (n, 2)."""
    return np.hypot(*vectors.T)


def turned_right(vectors: Floats) -> Floats:
    """Turn vectors (..., 2) clockwise by a right angle."""
    return vectors[..., ::-1] * (1, -1)


def onto_frame(unit: Floats, reach: float) -> Floats:
    """Round the coordinates that are within `reach` of 0 or 1."""
    rounded = unit.round()
    return np.where(np.abs(unit - rounded) < reach, rounded, unit)
