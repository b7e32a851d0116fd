"""Scores, and which class each of their columns is for."""

import numpy as np

from fitplot._core.types import Array


def squeezed(answers: Array) -> Array:
    """Read a single column as a vector."""
    return answers[:, 0] if answers.shape[1:] == (1,) else answers


def as_columns(values: Array, is_probability: bool) -> Array:
    """Give each class a column. By convention, a single score is for the second."""
    values = squeezed(values)
    if values.ndim == 2:
        return values
    return np.column_stack([1 - values if is_probability else -values, values])


def leads(values: Array) -> Array:
    """Return each later class's lead over the first; only differences decide."""
    values = values.reshape(len(values), -1)
    with np.errstate(invalid="ignore"):
        return values if values.shape[1] == 1 else values[:, 1:] - values[:, :1]
